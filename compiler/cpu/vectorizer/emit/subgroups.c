/* Collectives within a sub-group, which is one vector. Its lanes run in step, so a sync is nothing. */
#include "emit.h"

#define SHUFFLE_FUNCTION "gw.shuffle."

static LLVMValueRef pick_lanes(const emitter *e, LLVMValueRef values, LLVMValueRef sources)
{
    LLVMValueRef buffers[] = {ir_slot(e->m, mask_type(e)), ir_slot(e->m, mask_type(e))};
    ir_write(e->m, buffers[0], values);
    ir_write(e->m, buffers[1], sources);
    for (unsigned lane = 0; lane < e->lanes; lane++) {
        LLVMValueRef place = ir_offset_by(e->m, buffers[1], (int64_t)(lane * sizeof(uint32_t)));
        LLVMValueRef source = ir_load(e->m, e->m->i32, place, sizeof(uint32_t));
        LLVMValueRef from = LLVMBuildGEP2(e->b, e->m->i32, buffers[0], &source, 1, "");
        ir_store(e->m, ir_load(e->m, e->m->i32, from, sizeof(uint32_t)), place, sizeof(uint32_t));
    }
    return ir_read(e->m, buffers[1]);
}

/* Shuffles by any pattern. Calls that turn out to have a constant one are replaced by lower_shuffle(). */
static LLVMValueRef shuffle_function(const emitter *e)
{
    const char *const name = format_text(SHUFFLE_FUNCTION "%s.%u", e->target->name, e->lanes);
    LLVMValueRef function = LLVMGetNamedFunction(e->m->module, name);
    if (function) return function;

    LLVMBasicBlockRef here = LLVMGetInsertBlock(e->b);
    function = add_machine_function(e->m, e->target, name, mask_type(e),
                                    (LLVMTypeRef[]){mask_type(e), mask_type(e)}, 2);
    ir_add_attribute(e->m, function, WHOLE_FUNCTION, "memory");
    ir_add_attribute(e->m, function, WHOLE_FUNCTION, "willreturn");
    LLVMValueRef values = LLVMGetParam(function, 0),
                 last = ir_splat(e->m, ir_int(e->m->i32, e->lanes - 1), e->lanes);
    LLVMValueRef sources = LLVMBuildAnd(e->b, ir_freeze(e->m, LLVMGetParam(function, 1)), last, "");
    LLVMBuildRet(e->b, e->target->isa == GW_ISA_BASELINE ? pick_lanes(e, values, sources)
                                                         : permute_registers(e, values, sources));
    ir_move_to(e->m, here);
    return function;
}

static bool read_pattern(LLVMValueRef sources, unsigned *picks)
{
    const unsigned lanes = ir_lane_count(sources);
    for (unsigned lane = 0; lane < lanes; lane++) {
        LLVMValueRef pick = LLVMIsConstant(sources) ? LLVMGetAggregateElement(sources, lane) : NULL;
        if (!pick || !LLVMIsAConstantInt(pick)) return false;
        picks[lane] = (unsigned)LLVMConstIntGetZExtValue(pick) % lanes;
    }
    return true;
}

void lower_shuffle(const ir *m, LLVMValueRef call)
{
    unsigned picks[MAX_LANES];
    if (!ir_calls(call, SHUFFLE_FUNCTION) || !read_pattern(LLVMGetOperand(call, 1), picks)) return;
    ir_replace(call, ir_shuffle(m, LLVMGetOperand(call, 0), NULL, picks, ir_lane_count(call)));
}

static LLVMValueRef shuffle(emitter *e, const value *call)
{
    const value *data = call->operands[1], *source = call->operands[2];
    if (is_uniform(data)) return base_of(e, data, 0);
    LLVMValueRef values = vector_of(e, data);
    if (e->mask) values = ir_freeze(e->m, values);
    if (!is_uniform(source))
        return ir_call(e->m, shuffle_function(e), (LLVMValueRef[]){values, vector_of(e, source)}, 2);
    LLVMValueRef lane = LLVMBuildAnd(e->b, base_of(e, source, 0), ir_int(e->m->i32, e->lanes - 1), "");
    return LLVMBuildExtractElement(e->b, values, lane, "");
}

static LLVMValueRef ballot(emitter *e, const value *call)
{
    LLVMValueRef votes = mask_of(e, call->operands[1]);
    LLVMValueRef bits = bits_of(e, e->mask ? LLVMBuildAnd(e->b, votes, e->mask, "") : votes);
    if (is_uniform(call)) return LLVMBuildAnd(e->b, bits, base_of(e, call->operands[0], 0), "");
    return LLVMBuildAnd(e->b, ir_splat(e->m, bits, e->lanes), vector_of(e, call->operands[0]), "");
}

void emit_collective(emitter *e, const value *call)
{
    if (call->primitive != SYNC_LANES)
        define_one(e, call, call->primitive == BALLOT ? ballot(e, call) : shuffle(e, call));
}
