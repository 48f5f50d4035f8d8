#include "prepare/primitives.h"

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
