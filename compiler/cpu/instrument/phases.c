/* Lets a kernel run in phases, where its items meet at barriers alone: it becomes a coroutine, which returns
 * at each barrier and keeps only what it needs. That costs a fraction of what a stack for each item does. */
#include "instrument.h"

#include <stddef.h>
#include <string.h>

#define FRAME_MARK "gw.frame"

/* Past this, private data needs the guard below a stack. */
enum { MOST_PRIVATE_BYTES = 32 * 1024 };

static bool can_run_in_phases(const ir *m, LLVMValueRef body)
{
    uint64_t private_bytes = 0;
    FOR_EACH_INSTRUCTION (instruction, body) {
        if (LLVMIsAAllocaInst(instruction)) {
            if (size_of_variable(m, instruction) == 0) return false;
            private_bytes += size_of_variable(m, instruction);
        }
        if (calls_hook(m, instruction, offsetof(gw_check_link, meet)) ||
            (*ir_callee_name(instruction) && !LLVMIsDeclaration(LLVMGetCalledValue(instruction))))
            return false;
        LLVMValueRef meeting = calls_hook(m, instruction, offsetof(gw_check_link, barrier))
                                   ? LLVMGetOperand(instruction, 1)
                                   : NULL;
        if (meeting && (!LLVMIsAConstantInt(meeting) ||
                        (LLVMConstIntGetZExtValue(meeting) & UINT8_MAX) != GW_MEET_BARRIER))
            return false;
    }
    return private_bytes <= MOST_PRIVATE_BYTES &&
           !(code_field(m, body, CODE_TRAITS, 0) & GW_CHECK_CALLS_POINTERS);
}

static LLVMValueRef no_token(const ir *m)
{
    return LLVMConstNull(LLVMTokenTypeInContext(m->context));
}

static void begin_coroutine(const ir *m, LLVMValueRef body, LLVMBasicBlockRef end)
{
    LLVMValueRef none = LLVMConstNull(m->pointer);
    build_past_allocas(m, ir_first_instruction(body));
    LLVMValueRef promise = ir_slot(m, m->i8); /* LLVM crashes on C++ code that has none */
    LLVMValueRef id =
        ir_intrinsic(m, "llvm.coro.id", NULL, 0,
                     (LLVMValueRef[]){ir_int(m->i32, GW_CHECK_FRAME_ALIGNMENT), promise, none, none}, 4);
    LLVMValueRef size = ir_intrinsic(m, "llvm.coro.size", (LLVMTypeRef[]){m->i64}, 1, NULL, 0);
    LLVMValueRef frame = call_named(m, FRAME_MARK, m->pointer, &size, 1);
    LLVMValueRef handle = ir_intrinsic(m, "llvm.coro.begin", NULL, 0, (LLVMValueRef[]){id, frame}, 2);
    LLVMPositionBuilderBefore(m->builder, LLVMGetFirstInstruction(end));
    ir_intrinsic(m, "llvm.coro.end", NULL, 0, (LLVMValueRef[]){handle, ir_int(m->i1, 0), no_token(m)}, 3);
    ir_add_attribute(m, body, WHOLE_FUNCTION, "presplitcoroutine");
}

/* An item that fails an assert returns too, as the hook that would end it cannot. */
static void prepare(const ir *m, LLVMValueRef body)
{
    code_field(m, body, CODE_TRAITS, GW_CHECK_RUNS_IN_PHASES);
    LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(m->context, body, "end");
    bool has_barrier = false;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(body); block != end;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
            next = LLVMGetNextInstruction(at);
            if (LLVMIsAReturnInst(at) || LLVMIsAUnreachableInst(at)) {
                build_before(m, at);
                LLVMBuildBr(m->builder, end);
                LLVMInstructionEraseFromParent(at);
            } else if (ir_calls(at, HELPER "in_phases")) {
                ir_replace(at, ir_int(m->i8, 1));
                has_barrier = true;
            } else if (ir_calls(at, HELPER "pauses")) {
                build_before(m, at);
                LLVMValueRef outcome = ir_intrinsic(m, "llvm.coro.suspend", NULL, 0,
                                                    (LLVMValueRef[]){no_token(m), ir_int(m->i1, 0)}, 2);
                ir_replace(at, outcome);
            }
        }
    ir_move_to(m, end);
    LLVMBuildRetVoid(m->builder);
    if (has_barrier) begin_coroutine(m, body, end);
}

static void note_frame(const ir *m, LLVMValueRef call)
{
    if (!ir_calls(call, FRAME_MARK)) return;
    LLVMValueRef body = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    code_field(m, body, CODE_FRAME_BYTES, LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)));
    ir_replace(call, load_from_link(m, offsetof(gw_check_link, frame)));
    /* The frame starts with the addresses of these two, of which the backend calls the first. */
    LLVMValueRef resume = LLVMGetNamedFunction(m->module, format_text("%s.resume", ir_name(body)));
    LLVMValueRef destroy = LLVMGetNamedFunction(m->module, format_text("%s.destroy", ir_name(body)));
    if (resume) LLVMSetFunctionCallConv(resume, LLVMCCallConv);
    if (destroy) LLVMReplaceAllUsesWith(destroy, LLVMConstNull(m->pointer));
}

static void never_pause(const ir *m, LLVMValueRef call)
{
    if (ir_calls(call, HELPER "pauses") || ir_calls(call, HELPER "in_phases"))
        ir_replace(call, ir_int(m->i8, 0));
    else if (ir_calls(call, HELPER "leave"))
        LLVMInstructionEraseFromParent(call);
}

void split_into_phases(const ir *m)
{
    FOR_EACH_FUNCTION (function, m->module) {
        if (starts_with(ir_name(function), BODY) && can_run_in_phases(m, function)) prepare(m, function);
        ir_rewrite(m, function, never_pause);
    }
    run_passes(m, "function(simplifycfg),coro-early,cgscc(coro-split),coro-cleanup");
    FOR_EACH_FUNCTION (function, m->module) ir_rewrite(m, function, note_frame);
}
