/* Gives each kernel a function of its own for each sub-group size, with every helper inlined. */
#include "prepare.h"

static void make_inlinable(const ir *m, LLVMValueRef function)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_remove_attribute(function, WHOLE_FUNCTION, "noinline");
    ir_remove_attribute(function, WHOLE_FUNCTION, "optnone");
    ir_add_attribute(m, function, WHOLE_FUNCTION, "alwaysinline");
    /* Otherwise a load through a restrict pointer is reused across a barrier. */
    for (unsigned i = 0; i < LLVMCountParams(function); i++) ir_remove_attribute(function, i + 1, "noalias");
}

/* clang takes every call for convergent, which would pin ids and maths where they stand. */
static void free_pure_calls(const ir *m, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (call, function) {
        if (!LLVMIsACallInst(call) || !ir_is_pure_call(call)) continue;
        LLVMValueRef callee = LLVMGetCalledValue(call);
        ir_remove_attribute(call, WHOLE_FUNCTION, "convergent");
        ir_remove_attribute(callee, WHOLE_FUNCTION, "convergent");
        /* A branch is worth keeping where it may skip a square root for a whole vector. */
        if (ir_calls(call, "llvm.sqrt.")) ir_remove_attribute(callee, WHOLE_FUNCTION, "speculatable");
        if (is_query(primitive_of(call))) ir_add_attribute(m, callee, WHOLE_FUNCTION, "speculatable");
    }
}

/* A function that only calls `callee`. Inlining turns it into a copy, which the C API cannot make. */
static LLVMValueRef wrap(const ir *m, LLVMValueRef callee)
{
    LLVMValueRef wrapper = ir_add_function(m, "gw.unit", m->none, (LLVMTypeRef[]){m->pointer}, 1);
    ir_move_to(m, LLVMAppendBasicBlockInContext(m->context, wrapper, ""));
    ir_call(m, callee, (LLVMValueRef[]){LLVMGetParam(wrapper, 0)}, 1);
    LLVMBuildRetVoid(m->builder);
    return wrapper;
}

bool mark_for_inlining(compilation *c)
{
    const ir *m = &c->ir;
    const vectorizer_job *job = c->job;
    FOR_EACH_FUNCTION (function, m->module) {
        if (!LLVMIsDeclaration(function)) make_inlinable(m, function);
        free_pure_calls(m, function);
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(m->module); global; global = LLVMGetNextGlobal(global))
        if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
            LLVMSetLinkage(global, LLVMInternalLinkage);
    for (size_t i = 0; i < job->kernel_count; i++) {
        LLVMValueRef item = LLVMGetNamedFunction(m->module, job->kernels[i].item_function);
        if (!item) {
            fprintf(stderr, "gwcc: clang's bitcode lacks %s\n", job->kernels[i].item_function);
            return false;
        }
        LLVMSetLinkage(item, LLVMExternalLinkage);
    }
    return true;
}

static bool uses_subgroups(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (needs_subgroups(primitive_of(instruction))) return true;
    return false;
}

static void add_unit(compilation *c, vectorizer_kernel *kernel, LLVMValueRef item, unsigned subgroup_size)
{
    c->units[c->unit_count++] = (unit){c->job, kernel, wrap(&c->ir, item), .subgroup_size = subgroup_size};
}

bool make_units(compilation *c)
{
    c->units = NEW(unit, c->job->kernel_count * MAX_UNITS_PER_KERNEL);
    for (size_t i = 0; i < c->job->kernel_count; i++) {
        vectorizer_kernel *const kernel = &c->job->kernels[i];
        LLVMValueRef item = LLVMGetNamedFunction(c->ir.module, kernel->item_function);
        const unsigned fixed = c->job->fixed_subgroup_size,
                       required = fixed ? fixed : kernel->limits.subgroup_size;
        if (!uses_subgroups(item))
            add_unit(c, kernel, item, 0);
        else
            for (unsigned size = 32; size <= 64; size *= 2)
                if (!required || required == size) add_unit(c, kernel, item, size);
        LLVMSetLinkage(item, LLVMInternalLinkage);
    }
    return true;
}

/* Drops what speaks only to the optimiser, and makes every way out of the kernel a return. */
void drop_hint(const ir *m, LLVMValueRef instruction)
{
    if (LLVMIsAUnreachableInst(instruction)) {
        LLVMBuildRetVoid(m->builder);
        LLVMInstructionEraseFromParent(instruction);
    } else if (primitive_of(instruction) == EXIT_ITEM || ir_calls(instruction, "llvm.assume") ||
               ir_calls(instruction, "llvm.dbg.")) {
        LLVMInstructionEraseFromParent(instruction);
    }
}
