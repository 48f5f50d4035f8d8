/* What an item asks about itself: ids, sizes and where its memory is. */
#include "lanes/lanes.h"

static LLVMValueRef parameter(const emitter *e, unsigned index)
{
    return LLVMGetParam(e->function, index);
}

static LLVMValueRef geometry_field(const emitter *e, LLVMTypeRef type, size_t field, unsigned axis)
{
    return load_geometry(e->m, parameter(e, PARAMETER_GEOMETRY), type, field, axis);
}

static LLVMValueRef linear_local_id(const emitter *e, unsigned axis)
{
    LLVMValueRef lanes[MAX_LANES];
    for (unsigned lane = 0; lane < e->lanes; lane++) lanes[lane] = ir_int(e->m->i32, lane);
    LLVMValueRef id = advance(e, ir_splat(e->m, e->first_id[0], e->lanes), LLVMConstVector(lanes, e->lanes));
    for (unsigned below = 0; below < axis; below++)
        id = divide(e, LLVMSDiv, id, ir_splat(e->m, group_extent(e, below), e->lanes));
    return axis == 2 ? id : divide(e, LLVMSRem, id, ir_splat(e->m, group_extent(e, axis), e->lanes));
}

static LLVMValueRef private_base(const emitter *e)
{
    LLVMValueRef base = parameter(e, PARAMETER_PRIVATE);
    if (!e->f->has_barriers) return base;
    LLVMValueRef index = LLVMBuildZExt(e->b, e->vector_index, e->m->i64, "");
    LLVMValueRef size = ir_int(e->m->i64, (int64_t)(e->f->unit->private_bytes * e->lanes));
    return ir_offset(e->m, base, LLVMBuildMul(e->b, index, size, ""));
}

LLVMValueRef answer_query(const emitter *e, const value *query, unsigned row)
{
    int64_t given_axis = 0;
    if (takes_axis(query->primitive)) constant_of(query->operands[0], &given_axis);
    const unsigned axis = (unsigned)given_axis;
    switch (query->primitive) {
    case LOCAL_ID:
        if (e->layout->linear) return linear_local_id(e, axis);
        return advance(e, e->first_id[axis], ir_int(e->m->i32, axis == 1 ? row : 0));
    case GROUP_ID: return parameter(e, PARAMETER_GROUP_ID + axis);
    case GROUP_SIZE: return group_extent(e, axis);
    case NUM_GROUPS: return geometry_field(e, e->m->i32, offsetof(gw_geometry, num_groups), axis);
    case FULL_GROUP_SIZE: return geometry_field(e, e->m->i32, offsetof(gw_geometry, group_size), axis);
    case GLOBAL_SIZE: return geometry_field(e, e->m->i64, offsetof(gw_geometry, global_size), axis);
    case DYNAMIC_SHARED: return parameter(e, PARAMETER_DYNAMIC_SHARED);
    case FAULT_RECORD: return parameter(e, PARAMETER_FAULT);
    case STATIC_SHARED: return parameter(e, PARAMETER_STATIC_SHARED);
    case PRIVATE_BASE: return private_base(e);
    case SUBGROUP_ID: return e->vector_index;
    case VECTOR_LANE:
    case SUBGROUP_LANE: return ir_int(query->type, (int64_t)row * e->layout->columns);
    default: return ir_int(query->type, e->lanes);
    }
}

void emit_query(emitter *e, const value *query)
{
    form answers = {0};
    for (unsigned row = 0; row < part_count(e, query); row++)
        answers.parts[row] = answer_query(e, query, row);
    define(e, query, answers);
}
