/* Where emitted values are kept, and how one form becomes another. */
#include "lanes.h"

enum { MAX_PLAIN_OPERANDS = 3, MAX_LOGIC_DEPTH = 5 };

unsigned part_count(const emitter *e, const value *v)
{
    return v->shape.kind == AFFINE ? e->layout->rows : 1;
}

static bool is_kept_as_mask(const emitter *e, const value *v)
{
    return v->shape.kind == VARYING && v->type == e->m->i1;
}

LLVMTypeRef stored_type(const emitter *e, const value *v)
{
    if (is_kept_as_mask(e, v)) return mask_type(e);
    return v->shape.kind == VARYING ? vector_type(e, v->type) : v->type;
}

uint64_t part_bytes(const emitter *e, const value *v)
{
    return LLVMABISizeOfType(e->m->data, stored_type(e, v));
}

unsigned part_alignment(const emitter *e, const value *v)
{
    const uint64_t grain = part_bytes(e, v) & -part_bytes(e, v);
    return grain && grain < CONTEXT_ALIGNMENT ? (unsigned)grain : CONTEXT_ALIGNMENT;
}

static LLVMValueRef slot_of(emitter *e, const value *v, unsigned part)
{
    LLVMValueRef *slot = &e->held[v->index].slots.parts[part];
    if (!*slot) *slot = ir_slot(e->m, stored_type(e, v));
    return *slot;
}

bool is_at_hand(const emitter *e, const value *v)
{
    return e->held[v->index].visit == e->visit;
}

bool shows_operands(const emitter *e, const value *v)
{
    return v->node && (v->recomputed || is_at_hand(e, v));
}

void define_stored(emitter *e, const value *v, form stored)
{
    for (unsigned i = 0; i < part_count(e, v); i++) ir_write(e->m, slot_of(e, v, i), stored.parts[i]);
}

void define(emitter *e, const value *v, form defined)
{
    e->held[v->index].latest = defined;
    e->held[v->index].visit = e->visit;
    if (v->escapes) define_stored(e, v, stored_form(e, v));
}

void define_one(emitter *e, const value *v, LLVMValueRef only_part)
{
    if (only_part && v->type != e->m->none) define(e, v, (form){{only_part}});
}

form stored_form(emitter *e, const value *v)
{
    form stored = e->held[v->index].latest;
    if (!is_at_hand(e, v))
        for (unsigned i = 0; i < part_count(e, v); i++) stored.parts[i] = ir_read(e->m, slot_of(e, v, i));
    else if (is_kept_as_mask(e, v))
        stored.parts[0] = mask_of(e, v);
    return stored;
}

static form form_of(emitter *e, const value *v)
{
    if (LLVMIsPoison(v->ir)) return (form){{LLVMGetUndef(v->type)}};
    if (!v->node)
        return (form){{LLVMIsAArgument(v->ir) ? LLVMGetParam(e->function, PARAMETER_ARGUMENTS) : v->ir}};
    if (is_at_hand(e, v)) return e->held[v->index].latest;
    const form stored = stored_form(e, v);
    return is_kept_as_mask(e, v) ? (form){{truths_of(e, stored.parts[0])}} : stored;
}

void forget(emitter *e, const value *first, const value *end)
{
    for (const value *v = first; v < end; v++)
        for (unsigned i = 0; i < part_count(e, v) && v->escapes && !v->lazy_steps; i++)
            ir_write(e->m, slot_of(e, v, i), LLVMGetUndef(stored_type(e, v)));
}

LLVMValueRef base_of(emitter *e, const value *v, unsigned row)
{
    return form_of(e, v).parts[is_uniform(v) ? 0 : row];
}

static LLVMValueRef spread(const emitter *e, const value *v, form bases)
{
    const unsigned columns = e->layout->columns;
    LLVMValueRef rows[MAX_ROWS], steps[MAX_LANES];
    for (unsigned row = 0; row < e->layout->rows; row++)
        rows[row] = ir_splat(e->m, bases.parts[row], columns);
    LLVMValueRef level = ir_concatenate(e->m, rows, e->layout->rows);
    if (v->shape.stride == 0) return level;
    for (unsigned lane = 0; lane < e->lanes; lane++)
        steps[lane] = ir_int(step_type(e, v->type), v->shape.stride * (lane % columns));
    return advance(e, level, LLVMConstVector(steps, e->lanes));
}

LLVMValueRef vector_from(const emitter *e, const value *v, form parts)
{
    if (is_uniform(v)) return ir_splat(e->m, parts.parts[0], e->lanes);
    return v->shape.kind == AFFINE ? spread(e, v, parts) : parts.parts[0];
}

LLVMValueRef vector_of(emitter *e, const value *v)
{
    return v->lazy_steps ? widen(e, v) : vector_from(e, v, form_of(e, v));
}

LLVMValueRef widen(emitter *e, const value *v)
{
    LLVMValueRef operands[MAX_PLAIN_OPERANDS] = {0};
    for (unsigned i = 0; i < v->operand_count; i++) {
        const bool may_be_scalar =
            i == 0 ? v->opcode == LLVMSelect || v->opcode == LLVMGetElementPtr : is_division(v);
        const value *const operand = v->operands[i];
        operands[i] = may_be_scalar && is_uniform(operand) ? base_of(e, operand, 0) : vector_of(e, operand);
    }
    return rebuild(e, v, operands);
}

/* Logic is done on masks too, as LLVM may turn a choice between truth vectors into a branch. */
static LLVMValueRef mask_of_logic(emitter *e, const value *condition, unsigned depth)
{
    if (is_uniform(condition))
        return ir_splat(e->m, LLVMBuildSExt(e->b, base_of(e, condition, 0), e->m->i32, ""), e->lanes);
    if (!condition->lazy_steps && !is_at_hand(e, condition)) return stored_form(e, condition).parts[0];
    if (!is_logic(condition) || depth == 0) return mask_from(e, vector_of(e, condition));

    LLVMValueRef masks[3] = {0};
    for (unsigned i = 0; i < condition->operand_count; i++)
        masks[i] = mask_of_logic(e, condition->operands[i], depth - 1);
    if (condition->opcode != LLVMSelect) return rebuild(e, condition, masks);
    /* Unlike a select, logic would spread poison from the side that is not chosen. */
    for (unsigned i = 1; i < 3; i++) masks[i] = ir_freeze(e->m, masks[i]);
    LLVMValueRef chosen = LLVMBuildAnd(e->b, masks[0], masks[1], "");
    return LLVMBuildOr(e->b, chosen, LLVMBuildAnd(e->b, LLVMBuildNot(e->b, masks[0], ""), masks[2], ""), "");
}

LLVMValueRef mask_of(emitter *e, const value *condition)
{
    LLVMValueRef mask = mask_of_logic(e, condition, MAX_LOGIC_DEPTH);
    return e->mask ? ir_freeze(e->m, mask) : mask;
}

form *read_phis(emitter *e, const node *from, const node *to)
{
    form *incoming = NEW(form, to->phi_count);
    for (unsigned i = 0; i < to->phi_count; i++) {
        const value *phi = &to->values[i], *source = incoming_value(phi, from);
        if (is_kept_as_mask(e, phi))
            incoming[i].parts[0] = mask_of(e, source);
        else if (phi->shape.kind == VARYING)
            incoming[i].parts[0] = vector_of(e, source);
        else
            for (unsigned row = 0; row < part_count(e, phi); row++)
                incoming[i].parts[row] = base_of(e, source, row);
    }
    return incoming;
}

void write_phis(emitter *e, const node *to, const form *incoming)
{
    for (unsigned i = 0; i < to->phi_count; i++) {
        const value *phi = &to->values[i];
        form merged = incoming[i];
        /* Only lanes that came earlier need protecting: any that take another way will write again if they
         * come. Lanes that have left a loop took what they need with them, so a header has nothing to keep.
         */
        if (phi->shape.kind == VARYING && !is_header(to))
            merged.parts[0] = where_on(e, merged.parts[0], ir_read(e->m, slot_of(e, phi, 0)));
        define_stored(e, phi, merged);
    }
}
