/* Values that can be computed again after a pause: arithmetic, and what an item asks about itself. */
#include "lanes.h"

static LLVMValueRef parameter(const emitter *e, unsigned index)
{
    return LLVMGetParam(e->function, index);
}

LLVMValueRef load_geometry(const ir *m, LLVMValueRef geometry, LLVMTypeRef type, size_t field, unsigned axis)
{
    const unsigned bytes = ir_bits(m, type) / 8;
    return ir_load(m, type, ir_offset_by(m, geometry, (int64_t)(field + (size_t)axis * bytes)), bytes);
}

LLVMValueRef group_extent(const emitter *e, unsigned axis)
{
    const uint32_t declared = e->f->unit->kernel->limits.group_size[axis];
    if (declared && !(axis == 0 && e->layout->strip_columns)) return ir_int(e->m->i32, declared);
    LLVMValueRef extent = parameter(e, PARAMETER_GROUP_SIZE + axis);
    /* This changes nothing, but lets LLVM see that no sub-group is partial. */
    const bool is_whole = axis == 0 && e->layout->always_full;
    return is_whole ? LLVMBuildAnd(e->b, extent, ir_int(e->m->i32, -(int64_t)e->layout->columns), "")
                    : extent;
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
    for (unsigned below = 0; below < axis; below++) id = divide(e, LLVMSDiv, id, group_extent(e, below));
    return axis == 2 ? id : divide(e, LLVMSRem, id, group_extent(e, axis));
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
    const unsigned axis = query->axis;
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

static LLVMValueRef compute_part(emitter *e, const value *v, unsigned row)
{
    if (v->primitive) return answer_query(e, v, row);
    if (v->shape.kind == VARYING) return widen(e, v);
    LLVMValueRef *operands = NEW(LLVMValueRef, v->operand_count);
    for (unsigned i = 0; i < v->operand_count; i++) operands[i] = base_of(e, v->operands[i], row);
    return is_uniform(v) && may_copy(v) ? copy_instruction(e, v, operands) : rebuild(e, v, operands);
}

void compute(emitter *e, const value *v)
{
    if (v->lazy_steps) return;
    form result = {0};
    for (unsigned row = 0; row < part_count(e, v); row++) result.parts[row] = compute_part(e, v, row);
    if (v->type != e->m->none) define(e, v, result);
}

LLVMValueRef vector_ahead(emitter *e, const value *v, const value *place)
{
    if (!v->node || v->index < place->index) return vector_of(e, v);
    if (is_query(v->primitive)) {
        form answers = {0};
        for (unsigned row = 0; row < part_count(e, v); row++) answers.parts[row] = answer_query(e, v, row);
        return vector_from(e, v, answers);
    }
    LLVMValueRef operands[3] = {0};
    for (unsigned i = 0; i < v->operand_count; i++) operands[i] = vector_ahead(e, v->operands[i], place);
    if (v->opcode != LLVMLoad) return rebuild(e, v, operands);
    operands[0] = LLVMBuildExtractElement(e->b, operands[0], ir_int(e->m->i32, 0), "");
    return ir_splat(e->m, copy_instruction(e, v, operands), e->lanes);
}
