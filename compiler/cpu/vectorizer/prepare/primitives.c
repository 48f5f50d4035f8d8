/* Recognises the primitives, and replaces those whose answers are known before the launch. */
#include "prepare.h"

#include <string.h>

static const char *const names[] = {
    [LOCAL_ID] = "gw_impl_local_id",
    [GROUP_ID] = "gw_impl_group_id",
    [NUM_GROUPS] = "gw_impl_num_groups",
    [GROUP_SIZE] = "gw_impl_group_size",
    [FULL_GROUP_SIZE] = "gw_impl_full_group_size",
    [GLOBAL_ID] = "gw_impl_global_id",
    [GLOBAL_SIZE] = "gw_impl_global_size",
    [DYNAMIC_SHARED] = "gw_impl_dynamic_shared",
    [FAULT_RECORD] = "gw_impl_fault",
    [STATIC_SHARED] = "gw.static_shared",
    [PRIVATE_BASE] = "gw.private_base",
    [VECTOR_LANES] = "gw.vector_lanes",
    [VECTOR_LANE] = "gw.vector_lane",
    [SUBGROUP_SIZE] = "gw_impl_subgroup_size",
    [SUBGROUP_ID] = "gw_impl_subgroup_id",
    [SUBGROUP_LANE] = "gw_impl_lane",
    [SYNC_LANES] = "gw_impl_sync_lanes",
    [BALLOT] = "gw_impl_ballot",
    [SHUFFLE] = "gw_impl_shuffle",
    [BARRIER] = "gw_impl_barrier",
    [GRID_BARRIER] = "gw_impl_grid_barrier",
    [EXIT_ITEM] = "gw_impl_exit_item",
};

primitive primitive_of(LLVMValueRef instruction)
{
    if (!ir_calls(instruction, "gw")) return NOT_PRIMITIVE;
    const char *callee = ir_callee_name(instruction);
    for (primitive which = LOCAL_ID; which <= EXIT_ITEM; which++)
        if (strcmp(callee, names[which]) == 0) return which;
    return NOT_PRIMITIVE;
}

LLVMValueRef call_primitive(const ir *m, primitive which, LLVMTypeRef result, LLVMValueRef axis)
{
    const unsigned count = axis ? 1 : 0;
    return ir_call(m, ir_pure_function(m, names[which], result, (LLVMTypeRef[]){m->i32}, count), &axis,
                   count);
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

void answer_known_queries(const ir *m, unit *u)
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
