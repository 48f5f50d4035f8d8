/* Where emitted values are kept, and how one form becomes another. */
#include "lanes/lanes.h"

#include <stdio.h>
#include <stdlib.h>

LLVMTypeRef vector_type(const emitter *e, LLVMTypeRef element)
{
    return LLVMVectorType(element, e->lanes);
}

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
    return part_bytes(e, v) < CONTEXT_ALIGNMENT ? (unsigned)part_bytes(e, v) : CONTEXT_ALIGNMENT;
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

form form_of(emitter *e, const value *v)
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

LLVMTypeRef step_type(const emitter *e, LLVMTypeRef type)
{
    return type == e->m->pointer ? e->m->i64 : type;
}

LLVMValueRef advance(const emitter *e, LLVMValueRef base, LLVMValueRef steps)
{
    LLVMTypeRef type = LLVMTypeOf(base);
    if (LLVMIsNull(steps)) return base;
    if (ir_has_kind(type, LLVMVectorTypeKind)) type = LLVMGetElementType(type);
    return type == e->m->pointer ? ir_offset(e->m, base, steps) : LLVMBuildAdd(e->b, base, steps, "");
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

LLVMValueRef vector_of(emitter *e, const value *v)
{
    if (v->lazy_steps) return widen(e, v);
    const form parts = form_of(e, v);
    if (is_uniform(v)) return ir_splat(e->m, parts.parts[0], e->lanes);
    return v->shape.kind == AFFINE ? spread(e, v, parts) : parts.parts[0];
}

form *read_phis(emitter *e, const node *from, const node *to)
{
    form *incoming = IR_NEW(e->m, form, to->phi_count);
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

void remark(const emitter *e, const value *v, const char *text)
{
    if (!e->remarks || v->remarked) return;
    e->f->values[v->index].remarked = true;
    char *description = ir_describe(e->m, v->ir, text);
    fprintf(stderr, "%s\n", description);
    free(description);
}
