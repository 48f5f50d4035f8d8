#include "prepare/prepare.h"

#include "prepare/primitives.h"

#include <stdio.h>

/* Left out on purpose: instcombine turns index arithmetic into shifts and masks, and jump threading and
 * unswitching reshape the control flow that says which items meet. */
#define TIDY "sroa,early-cse,sccp,simplifycfg,instsimplify,adce"
static const char inline_passes[] =
    "function(lower-expect,sroa,early-cse),always-inline,globaldce,function(" TIDY ")";
static const char simplify_passes[] =
    "function(" TIDY ",loop-mssa(loop-rotate,licm),loop(loop-unroll-full)," TIDY
    ",loop(loop-unroll-full)," TIDY ")";
static const char scalarize_passes[] = "function(sroa,scalarizer,early-cse<memssa>,instsimplify,adce)";
static const char trim_passes[] = "function(early-cse,instsimplify,adce)";
static const char normalize_passes[] = "function(mergereturn,fix-irreducible,loop-simplify,lcssa)";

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

static bool inline_helpers(const ir *m, const vectorizer_job *job, LLVMValueRef *items)
{
    FOR_EACH_FUNCTION (function, m->module) {
        if (!LLVMIsDeclaration(function)) make_inlinable(m, function);
        free_pure_calls(m, function);
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(m->module); global; global = LLVMGetNextGlobal(global))
        if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
            LLVMSetLinkage(global, LLVMInternalLinkage);
    for (size_t i = 0; i < job->kernel_count; i++) {
        items[i] = LLVMGetNamedFunction(m->module, job->kernels[i].item_function);
        if (!items[i]) {
            fprintf(stderr, "gwcc: clang's bitcode lacks %s\n", job->kernels[i].item_function);
            return false;
        }
        LLVMSetLinkage(items[i], LLVMExternalLinkage);
    }
    return ir_run_passes(m, inline_passes);
}

static bool uses_subgroups(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (needs_subgroups(primitive_of(instruction))) return true;
    return false;
}

static size_t add_units(const ir *m, vectorizer_kernel *kernel, LLVMValueRef item, unit *units)
{
    const unsigned required = kernel->limits.subgroup_size;
    size_t count = 0;
    if (!uses_subgroups(item))
        units[count++] = (unit){.kernel = kernel, .function = wrap(m, item)};
    else
        for (unsigned size = 32; size <= 64; size *= 2)
            if (!required || required == size)
                units[count++] = (unit){.kernel = kernel, .function = wrap(m, item), .subgroup_size = size};
    LLVMSetLinkage(item, LLVMInternalLinkage);
    return count;
}

/* What a query is known to give, or NULL. */
static LLVMValueRef known_answer(const ir *m, const unit *u, LLVMValueRef query)
{
    const primitive which = primitive_of(query);
    if (which == SUBGROUP_SIZE) return ir_int(m->i32, u->subgroup_size);
    if (!takes_axis(which) || !LLVMIsAConstantInt(LLVMGetOperand(query, 0))) return NULL;
    const uint64_t axis = LLVMConstIntGetZExtValue(LLVMGetOperand(query, 0));
    const uint32_t declared = axis < 3 ? u->kernel->limits.group_size[axis] : 0;
    if (which == LOCAL_ID && declared == 1) return ir_int(m->i32, 0);
    return (which == GROUP_SIZE || which == FULL_GROUP_SIZE) && declared ? ir_int(m->i32, declared) : NULL;
}

static LLVMValueRef wide_query(const ir *m, primitive which, LLVMValueRef axis)
{
    return LLVMBuildZExt(m->builder, call_primitive(m, which, m->i32, axis), m->i64, "");
}

static void answer_queries(const ir *m, const unit *u)
{
    FOR_EACH_INSTRUCTION (instruction, u->function) {
        if (primitive_of(instruction) != GLOBAL_ID) continue;
        LLVMValueRef axis = LLVMGetOperand(instruction, 0);
        LLVMPositionBuilderBefore(m->builder, instruction);
        LLVMValueRef group = wide_query(m, GROUP_ID, axis);
        LLVMValueRef first = LLVMBuildMul(m->builder, group, wide_query(m, FULL_GROUP_SIZE, axis), "");
        ir_replace(instruction, LLVMBuildAdd(m->builder, first, wide_query(m, LOCAL_ID, axis), ""));
    }
    FOR_EACH_INSTRUCTION (instruction, u->function) {
        LLVMValueRef answer = known_answer(m, u, instruction);
        if (answer) ir_replace(instruction, answer);
    }
}

/* Drops what speaks only to the optimiser, and makes every way out of the kernel a return. */
static void drop_hints(const ir *m, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsAUnreachableInst(instruction)) {
            LLVMPositionBuilderBefore(m->builder, instruction);
            LLVMBuildRetVoid(m->builder);
            LLVMInstructionEraseFromParent(instruction);
        } else if (primitive_of(instruction) == EXIT_ITEM || ir_calls(instruction, "llvm.assume") ||
                   ir_calls(instruction, "llvm.dbg.")) {
            LLVMInstructionEraseFromParent(instruction);
        }
    }
}

static void lower(ir *m, unit *u)
{
    /* Unrolling may have made an axis constant. */
    answer_queries(m, u);
    drop_hints(m, u->function);
    narrow_sums(m, u->function);
    flatten_addresses(m, u->function);
    place_shared_arrays(m, u);
    place_private_arrays(m, u);
    if (u->private_bytes > u->kernel->private_bytes) u->kernel->private_bytes = u->private_bytes;
}

bool prepare(ir *m, const vectorizer_job *job, unit *units, size_t *unit_count)
{
    LLVMValueRef *items = IR_NEW(m, LLVMValueRef, job->kernel_count);
    if (!inline_helpers(m, job, items)) return false;
    size_t count = 0;
    for (size_t i = 0; i < job->kernel_count; i++)
        count += add_units(m, &job->kernels[i], items[i], units + count);
    *unit_count = count;
    if (!ir_run_passes(m, "always-inline,globaldce")) return false;

    for (size_t i = 0; i < count; i++) {
        unpack_fields(units[i].function);
        answer_queries(m, &units[i]);
    }
    if (!ir_run_passes(m, simplify_passes)) return false;

    for (size_t i = 0; i < count; i++) {
        split_block_copies(m, units[i].function);
        split_pair_calls(m, units[i].function);
        split_compound_values(m, units[i].function);
    }
    if (!ir_run_passes(m, scalarize_passes)) return false;

    for (size_t i = 0; i < count; i++) lower(m, &units[i]);
    if (!ir_run_passes(m, trim_passes) || !ir_lower_switches(m) || !ir_run_passes(m, normalize_passes))
        return false;

    for (size_t i = 0; i < count; i++) {
        hide_powers(m, units[i].function);
        restore_conversions(m, units[i].function);
        units[i].saturates = job->saturates;
        refuse_unsupported(m, &units[i]);
        units[i].joins_groups = can_join_groups(&units[i]);
    }
    LLVMSetCurrentDebugLocation2(m->builder, NULL);
    return true;
}
