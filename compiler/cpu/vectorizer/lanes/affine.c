/* Answers questions about all of a row's lanes from its first and last. */
#include "lanes.h"

static LLVMValueRef either(const emitter *e, LLVMValueRef left, LLVMValueRef right)
{
    return LLVMBuildSelect(e->b, left, ir_int(e->m->i1, 1), right, "");
}

static int64_t span_of(const emitter *e, const value *v)
{
    return v->shape.stride * (e->layout->columns - 1);
}

static LLVMValueRef last_of(const emitter *e, const value *v, LLVMValueRef base)
{
    return v->shape.stride ? advance(e, base, ir_int(step_type(e, v->type), span_of(e, v))) : base;
}

static bool promises_no_wrap(const value *v, bool is_signed)
{
    const bool can_promise =
        v->opcode == LLVMAdd || v->opcode == LLVMSub || v->opcode == LLVMMul || v->opcode == LLVMShl;
    return can_promise && v->recomputed && (is_signed ? LLVMGetNSW(v->ir) : LLVMGetNUW(v->ir));
}

/* How many steps back from a value its promises are believed. */
enum { NO_TRUST = 0, FULL_TRUST = 6 };

static affine affine_of(emitter *e, const value *v, unsigned trust);

/* Whether each row of the integer `v` stays on one side of its type's end. Where the source promises as much
 * of every lane, asking it of the operands instead gives a test that LLVM can hoist, or often prove. */
static LLVMValueRef stays_in_range(emitter *e, const value *v, bool is_signed, unsigned trust)
{
    LLVMValueRef stays = ir_int(e->m->i1, 1);
    if (v->shape.stride == 0) return stays;
    if (trust > NO_TRUST && promises_no_wrap(v, is_signed))
        return both(e, stays_in_range(e, v->operands[0], is_signed, trust - 1),
                    stays_in_range(e, v->operands[1], is_signed, trust - 1));

    const affine a = affine_of(e, v, trust);
    const int64_t span = span_of(e, v);
    const uint64_t lowest = is_signed ? UINT64_C(1) << (ir_bits(e->m, v->type) - 1) : 0;
    LLVMValueRef limit = ir_int(v->type, (int64_t)(lowest - (span > 0) - (uint64_t)span));
    const LLVMIntPredicate within =
        span > 0 ? (is_signed ? LLVMIntSLE : LLVMIntULE) : (is_signed ? LLVMIntSGE : LLVMIntUGE);
    for (unsigned row = 0; row < e->layout->rows; row++)
        stays = both(e, stays, LLVMBuildICmp(e->b, within, a.bases[row], limit, ""));
    return stays;
}

static affine affine_division(emitter *e, const value *v, unsigned trust)
{
    const value *dividend = v->operands[0];
    const bool is_signed = v->opcode == LLVMSDiv || v->opcode == LLVMSRem || v->opcode == LLVMAShr;
    affine a = affine_of(e, dividend, trust);
    a.holds = both(e, a.holds, stays_in_range(e, dividend, is_signed, NO_TRUST));
    LLVMValueRef divisor = base_of(e, v->operands[1], 0);
    for (unsigned row = 0; row < e->layout->rows; row++) {
        LLVMValueRef first = a.bases[row];
        LLVMValueRef last = rebuild(e, v, (LLVMValueRef[]){last_of(e, dividend, first), divisor});
        a.bases[row] = rebuild(e, v, (LLVMValueRef[]){first, divisor});
        a.holds = both(e, a.holds, LLVMBuildICmp(e->b, LLVMIntEQ, last, last_of(e, v, a.bases[row]), ""));
    }
    return a;
}

static affine affine_of(emitter *e, const value *v, unsigned trust)
{
    affine a = {.holds = ir_int(e->m->i1, 1)};
    if (v->shape.kind != LIKELY) {
        for (unsigned row = 0; row < e->layout->rows; row++) a.bases[row] = base_of(e, v, row);
        return a;
    }
    if ((is_quotient(v) || is_remainder(v)) && v->operands[0]->shape.stride)
        return affine_division(e, v, trust);

    LLVMValueRef operands[MAX_ROWS][3];
    for (unsigned i = 0; i < v->operand_count; i++) {
        const affine operand = affine_of(e, v->operands[i], trust);
        a.holds = both(e, a.holds, operand.holds);
        for (unsigned row = 0; row < e->layout->rows; row++) operands[row][i] = operand.bases[row];
    }
    if (v->opcode == LLVMSExt || v->opcode == LLVMZExt)
        a.holds = both(e, a.holds, stays_in_range(e, v->operands[0], v->opcode == LLVMSExt, trust));
    for (unsigned row = 0; row < e->layout->rows; row++) a.bases[row] = rebuild(e, v, operands[row]);
    return a;
}

affine affine_address(emitter *e, const value *pointer)
{
    return affine_of(e, pointer, e->mask ? NO_TRUST : FULL_TRUST);
}

/* Two straight lines are equal in all lanes if they are at both ends, and in none if one is above at both. */
static verdict judge_row(const emitter *e, LLVMIntPredicate predicate, const LLVMValueRef *firsts,
                         const LLVMValueRef *lasts)
{
    LLVMBuilderRef b = e->b;
    LLVMValueRef at_first = LLVMBuildICmp(b, predicate, firsts[0], firsts[1], "");
    LLVMValueRef at_last = LLVMBuildICmp(b, predicate, lasts[0], lasts[1], "");
    if (predicate != LLVMIntEQ && predicate != LLVMIntNE)
        return (verdict){both(e, at_first, at_last), LLVMBuildNot(b, either(e, at_first, at_last), "")};

    const verdict equal = {
        both(e, LLVMBuildICmp(b, LLVMIntEQ, firsts[0], firsts[1], ""),
             LLVMBuildICmp(b, LLVMIntEQ, lasts[0], lasts[1], "")),
        either(e, judge_row(e, LLVMIntSLT, firsts, lasts).all, judge_row(e, LLVMIntSGT, firsts, lasts).all)};
    return predicate == LLVMIntEQ ? equal : (verdict){equal.none, equal.all};
}

static verdict judge_comparison(emitter *e, const value *comparison, unsigned trust)
{
    const LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison->ir);
    const bool is_signed = predicate < LLVMIntUGT || predicate > LLVMIntULE;
    affine sides[2];
    LLVMValueRef holds = ir_int(e->m->i1, 1);
    for (unsigned i = 0; i < 2; i++) {
        sides[i] = affine_of(e, comparison->operands[i], trust);
        holds = both(e, holds,
                     both(e, sides[i].holds, stays_in_range(e, comparison->operands[i], is_signed, trust)));
    }
    verdict whole = {holds, holds};
    for (unsigned row = 0; row < e->layout->rows; row++) {
        const LLVMValueRef firsts[] = {sides[0].bases[row], sides[1].bases[row]};
        const LLVMValueRef lasts[] = {last_of(e, comparison->operands[0], firsts[0]),
                                      last_of(e, comparison->operands[1], firsts[1])};
        const verdict part = judge_row(e, predicate, firsts, lasts);
        whole = (verdict){both(e, whole.all, part.all), both(e, whole.none, part.none)};
    }
    return whole;
}

static verdict judge_choice(const emitter *e, verdict test, verdict yes, verdict no)
{
    return (verdict){
        either(e, both(e, test.all, yes.all), both(e, either(e, test.none, yes.all), no.all)),
        either(e, both(e, test.all, yes.none), both(e, either(e, test.none, yes.none), no.none))};
}

static verdict judge(emitter *e, const value *condition, unsigned trust)
{
    LLVMValueRef yes = ir_int(e->m->i1, 1), no = ir_int(e->m->i1, 0);
    const verdict always = {yes, no}, never = {no, yes}, undecided = {no, no};
    if (is_uniform(condition)) {
        LLVMValueRef truth = ir_freeze(e->m, base_of(e, condition, 0));
        return (verdict){truth, LLVMBuildNot(e->b, truth, "")};
    }
    value *const *operands = condition->operands;
    if (condition->opcode == LLVMICmp) {
        if (operands[0]->type == e->m->pointer || operands[0]->type == e->m->i1) return undecided;
        const verdict v = judge_comparison(e, condition, trust);
        return (verdict){ir_freeze(e->m, v.all), ir_freeze(e->m, v.none)};
    }
    /* The later operands of && and || are idle wherever the first one decides. */
    const verdict first = judge(e, operands[0], trust), second = judge(e, operands[1], NO_TRUST);
    switch (condition->opcode) {
    case LLVMAnd: return judge_choice(e, first, second, never);
    case LLVMOr: return judge_choice(e, first, always, second);
    case LLVMXor: return judge_choice(e, first, (verdict){second.none, second.all}, second);
    default: return judge_choice(e, first, second, judge(e, operands[2], NO_TRUST));
    }
}

verdict judge_branch(emitter *e, const value *condition)
{
    return judge(e, condition, FULL_TRUST);
}
