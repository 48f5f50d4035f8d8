/* Loop interchange for grid-stride loops. A vector that ran such a loop to its end would touch a few cache
 * lines in each of many distant places. Instead the vectors take turns, a trip each, and so read along
 * memory.
 *
 * A vector pauses only with all its lanes on, and once they part it runs on as usual. */
#include "tune.h"

enum { MAX_STEP_DEPTH = 6, MAX_STATE_BYTES = 4096 };

/* Where vectors pause in one loop. */
typedef struct pause {
    LLVMValueRef waiting_slot; /* bit k is vector k */
    LLVMBasicBlockRef resumption;
} pause;

typedef struct rota {
    pause *pauses; /* by loop */
    LLVMValueRef is_later_slot;
    LLVMBasicBlockRef round, resume;
    uint64_t offset; /* of the paused vectors' states, in the context */
} rota;

/* ---- Finding the loops ---- */

static bool grows_with_grid(const value *v, unsigned depth)
{
    if (v->primitive == NUM_GROUPS || v->primitive == GLOBAL_SIZE) return true;
    for (unsigned i = 0; i < v->operand_count && depth > 0 && is_cheap(v); i++)
        if (grows_with_grid(v->operands[i], depth - 1)) return true;
    return false;
}

static bool steps_by_grid(const value *phi)
{
    const value *const step = counter_step_of(phi);
    return step && grows_with_grid(step, MAX_STEP_DEPTH);
}

void find_turns(flow *f)
{
    if (f->may_wait) return;
    /* Without barriers the vectors would share one set of private arrays. */
    if (f->unit->private_bytes && !f->has_barriers) return;
    for (loop *l = f->loops; l < f->loops + f->loop_count; l++) {
        for (unsigned i = 0; i < l->header->phi_count && !l->parent; i++)
            l->takes_turns |= steps_by_grid(&l->header->values[i]);
        for (const node *n = l->header; n <= l->latch; n++) l->takes_turns &= !n->ends_at_barrier;
        f->has_turns |= l->takes_turns;
    }
}

/* ---- A paused vector's state ---- */

static bool is_state(const loop *l, const value *v)
{
    return l->header->live_at_turn[v->index] && !v->recomputed;
}

/* Gives the place of a value's first part, and moves `used` past its last. */
static uint64_t place_state(const emitter *e, const value *v, uint64_t *used)
{
    const uint64_t offset = align_up(*used, part_alignment(e, v));
    *used = offset + part_count(e, v) * part_bytes(e, v);
    return offset;
}

static uint64_t state_bytes(const emitter *e, const loop *l)
{
    uint64_t used = 0;
    for (const value *v = e->f->values; v < e->f->values + e->f->value_count; v++)
        if (is_state(l, v)) place_state(e, v, &used);
    return align_up(used, CONTEXT_ALIGNMENT);
}

static bool pauses_in(const emitter *e, const loop *l)
{
    return l->takes_turns && e->layout->has_all_on && state_bytes(e, l) <= MAX_STATE_BYTES;
}

static uint64_t most_state_bytes(const emitter *e)
{
    uint64_t most = 0;
    for (const loop *l = e->f->loops; l < e->f->loops + e->f->loop_count; l++)
        if (pauses_in(e, l) && state_bytes(e, l) > most) most = state_bytes(e, l);
    return most;
}

static void move_state(emitter *e, const loop *l, bool is_saving)
{
    const ir *m = e->m;
    LLVMValueRef start = LLVMBuildMul(e->b, LLVMBuildZExt(e->b, e->vector_index, m->i64, ""),
                                      ir_int(m->i64, (int64_t)most_state_bytes(e)), "");
    LLVMValueRef state = ir_offset(m, LLVMGetParam(e->function, PARAMETER_CONTEXT), start);
    uint64_t used = e->rota->offset;
    for (const value *v = e->f->values; v < e->f->values + e->f->value_count; v++) {
        if (!is_state(l, v)) continue;
        const uint64_t offset = place_state(e, v, &used);
        form stored = is_saving ? stored_form(e, v) : (form){0};
        for (unsigned i = 0; i < part_count(e, v); i++) {
            LLVMValueRef address = ir_offset_by(m, state, (int64_t)(offset + i * part_bytes(e, v)));
            if (is_saving)
                ir_store(m, stored.parts[i], address, part_alignment(e, v));
            else
                stored.parts[i] = ir_load(m, stored_type(e, v), address, part_alignment(e, v));
        }
        if (!is_saving) define_stored(e, v, stored);
    }
}

/* ---- Rounds ---- */

uint64_t plan_turns(emitter *e, uint64_t offset)
{
    const uint64_t bytes = most_state_bytes(e) * MAX_TURNS;
    if (bytes == 0) return 0;
    e->rota = NEW(rota, 1);
    *e->rota = (rota){.is_later_slot = ir_slot(e->m, e->m->i1), .offset = offset};
    return bytes;
}

void begin_rounds(emitter *e)
{
    rota *const t = e->rota;
    if (!t) return;
    t->pauses = NEW(pause, e->f->loop_count);
    t->round = NULL;
    for (unsigned i = 0; i < e->f->loop_count; i++) {
        if (!e->reaches[e->f->loops[i].header->index] || !pauses_in(e, &e->f->loops[i])) continue;
        t->pauses[i].waiting_slot = ir_slot(e->m, e->m->i64);
        ir_write(e->m, t->pauses[i].waiting_slot, ir_int(e->m->i64, 0));
        if (!t->round) t->round = ir_block(e->m, "round");
    }
    if (!t->round) return;
    ir_write(e->m, t->is_later_slot, ir_int(e->m->i1, 0));
    LLVMBuildBr(e->b, t->round);
    ir_move_to(e->m, t->round);
}

void begin_turn(const emitter *e)
{
    rota *const t = e->rota;
    if (!t || !t->round) return;
    LLVMBasicBlockRef first = ir_block(e->m, "first.turn");
    t->resume = ir_block(e->m, "later.turn");
    LLVMBuildCondBr(e->b, ir_read(e->m, t->is_later_slot), t->resume, first);
    ir_move_to(e->m, first);
}

/* Zero for a vector past those that take turns. */
static LLVMValueRef bit_of_vector(const emitter *e)
{
    LLVMTypeRef i64 = e->m->i64;
    LLVMValueRef index = LLVMBuildZExt(e->b, e->vector_index, i64, "");
    return LLVMBuildSelect(e->b, LLVMBuildICmp(e->b, LLVMIntULT, index, ir_int(i64, MAX_TURNS), ""),
                           LLVMBuildShl(e->b, ir_int(i64, 1), index, ""), ir_int(i64, 0), "");
}

void go_round(emitter *e, const loop *l, LLVMBasicBlockRef header)
{
    pause *const p = e->rota ? &e->rota->pauses[l - e->f->loops] : NULL;
    if (!p || !p->waiting_slot) {
        LLVMBuildBr(e->b, header);
        return;
    }
    LLVMBasicBlockRef pausing = ir_block(e->m, "pause");
    LLVMValueRef bit = bit_of_vector(e);
    ir_branch_likely(e->m, LLVMBuildIsNotNull(e->b, bit, ""), pausing, header);
    ir_move_to(e->m, pausing);
    move_state(e, l, true);
    ir_write(e->m, p->waiting_slot, LLVMBuildOr(e->b, ir_read(e->m, p->waiting_slot), bit, ""));
    LLVMBuildBr(e->b, e->vector_done);
    p->resumption = header;
}

static void resume_if_waiting(emitter *e, const loop *l, const pause *p)
{
    LLVMBasicBlockRef resuming = ir_block(e->m, "resume"), otherwise = ir_block(e->m, "not.here");
    LLVMValueRef waiting = ir_read(e->m, p->waiting_slot);
    LLVMValueRef bit = LLVMBuildAnd(e->b, waiting, bit_of_vector(e), "");
    LLVMBuildCondBr(e->b, LLVMBuildIsNotNull(e->b, bit, ""), resuming, otherwise);
    ir_move_to(e->m, resuming);
    ir_write(e->m, p->waiting_slot, LLVMBuildXor(e->b, waiting, bit, ""));
    e->visit++;
    e->mask = NULL;
    move_state(e, l, false);
    for (const value *v = e->f->values; v < e->f->values + e->f->value_count; v++)
        if (l->header->live_at_turn[v->index] && v->recomputed) compute(e, v);
    LLVMBuildBr(e->b, p->resumption);
    ir_move_to(e->m, otherwise);
}

void end_turn(emitter *e)
{
    const rota *const t = e->rota;
    if (!t || !t->round) return;
    ir_move_to(e->m, t->resume);
    for (unsigned i = 0; i < e->f->loop_count; i++)
        if (t->pauses[i].resumption) resume_if_waiting(e, &e->f->loops[i], &t->pauses[i]);
    LLVMBuildBr(e->b, e->vector_done);
}

void end_rounds(const emitter *e)
{
    const rota *const t = e->rota;
    if (!t || !t->round) return;
    LLVMValueRef waiting = ir_int(e->m->i64, 0);
    for (const pause *p = t->pauses; p < t->pauses + e->f->loop_count; p++)
        if (p->waiting_slot) waiting = LLVMBuildOr(e->b, waiting, ir_read(e->m, p->waiting_slot), "");
    ir_write(e->m, t->is_later_slot, ir_int(e->m->i1, 1));
    LLVMBasicBlockRef done = ir_block(e->m, "rounds.done");
    LLVMBuildCondBr(e->b, LLVMBuildIsNotNull(e->b, waiting, ""), t->round, done);
    ir_move_to(e->m, done);
}
