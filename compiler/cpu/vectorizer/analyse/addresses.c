/* Reads addresses as sums, to tell which accesses are neighbours and which can never meet. */
#include "analyse.h"

enum { MAX_DEPTH = 10, MAX_FACTOR = 1 << 24 };

static bool is_small_constant(const value *v, int64_t *number)
{
    return constant_of(v, number) && -MAX_FACTOR < *number && *number < MAX_FACTOR;
}

/* What a product or a shift multiplies by, or 0. `other` becomes what it multiplies. */
static int64_t factor_of(const value *v, const value **other)
{
    int64_t number = 0;
    const bool is_shift = v->opcode == LLVMShl;
    for (unsigned i = is_shift; i < 2 && (is_shift || v->opcode == LLVMMul); i++) {
        if (!is_small_constant(v->operands[i], &number) || number < 0) continue;
        *other = v->operands[1 - i];
        return !is_shift ? number : number < 24 ? INT64_C(1) << number : 0;
    }
    return 0;
}

/* A power of two that divides `v`. */
static int64_t grain_of(const value *v, unsigned depth)
{
    const value *other = NULL;
    const int64_t factor = factor_of(v, &other);
    if (factor) return factor & -factor;
    if (depth == 0 || v->opcode != LLVMAdd) return 1;
    const int64_t left = grain_of(v->operands[0], depth - 1), right = grain_of(v->operands[1], depth - 1);
    return left < right ? left : right;
}

static bool add_term(address_sum *sum, term added)
{
    if (sum->count == MAX_TERMS) return false;
    sum->terms[sum->count++] = added;
    return true;
}

/* An access is undefined where a step to its address breaks a promise not to overflow, so those hold. */
static bool add_value(address_sum *sum, term t, unsigned depth)
{
    const value *const v = t.v, *other = v;
    int64_t number = 0;
    if (is_small_constant(v, &number) && (number >= 0 || t.widening != LLVMZExt)) {
        sum->offset += number * t.scale;
        return true;
    }
    if (depth-- == 0) return add_term(sum, t);
    if (v->opcode == LLVMZExt || (v->opcode == LLVMSExt && t.widening != LLVMZExt))
        return add_value(sum, (term){v->operands[0], v->opcode, t.scale}, depth);
    const int64_t factor = factor_of(v, &other);
    const bool is_sum = v->opcode == LLVMAdd || v->opcode == LLVMSub || v->opcode == LLVMGetElementPtr;
    if (!is_sum && (!factor || t.scale > MAX_FACTOR || t.scale < -MAX_FACTOR)) return add_term(sum, t);
    if (t.widening && !(t.widening == LLVMSExt ? LLVMGetNSW(v->ir) : LLVMGetNUW(v->ir))) {
        /* 4 * i + 3 may wrap, but only where 4 * i does. */
        if (v->opcode == LLVMAdd && is_small_constant(v->operands[1], &number) && number >= 0 &&
            number < grain_of(v->operands[0], depth)) {
            sum->offset += number * t.scale;
            t.v = v->operands[0];
        }
        return add_term(sum, t);
    }
    if (factor) return add_value(sum, (term){other, t.widening, t.scale * factor}, depth);
    return add_value(sum, (term){v->operands[0], t.widening, t.scale}, depth) &&
           add_value(sum, (term){v->operands[1], t.widening, v->opcode == LLVMSub ? -t.scale : t.scale},
                     depth);
}

address_sum sum_of(const value *pointer)
{
    const term whole = {pointer, .scale = 1};
    address_sum sum = {0};
    return add_value(&sum, whole, MAX_DEPTH) ? sum : (address_sum){{whole}, 1, 0};
}

bool have_same_terms(const address_sum *a, const address_sum *b)
{
    bool same = a->count == b->count;
    for (unsigned i = 0; i < a->count && same; i++)
        same = a->terms[i].v->ir == b->terms[i].v->ir && a->terms[i].widening == b->terms[i].widening &&
               a->terms[i].scale == b->terms[i].scale;
    return same;
}

bool may_be_contiguous(const value *pointer, int64_t bytes)
{
    const address_sum sum = sum_of(pointer);
    bool follows = false;
    if (may_jump(pointer)) return false;
    for (const term *t = sum.terms; t < sum.terms + sum.count; t++)
        follows |= // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every counted term has a value
            (t->scale == bytes || t->v->opcode == LLVMPHI) && t->scale <= bytes && may_follow_lanes(t->v);
    return follows;
}

typedef enum memory_kind {
    ANY_MEMORY,
    GLOBAL_MEMORY,
    SHARED_MEMORY,
    PRIVATE_MEMORY,
    FIXED_MEMORY
} memory_kind;

static memory_kind kind_of(const value *pointer)
{
    const value *const root = root_of(pointer);
    if (is_shared(root)) return SHARED_MEMORY;
    if (root->primitive == PRIVATE_BASE) return PRIVATE_MEMORY;
    if (LLVMIsAArgument(root->ir) || (LLVMIsAGlobalVariable(root->ir) && LLVMIsGlobalConstant(root->ir)))
        return FIXED_MEMORY;
    return loads_argument(root) || LLVMIsAGlobalVariable(root->ir) ? GLOBAL_MEMORY : ANY_MEMORY;
}

bool may_clash(const value *access, const value *store)
{
    const memory_kind one = kind_of(pointer_of(access)), other = kind_of(pointer_of(store));
    return one != FIXED_MEMORY && (one == other || one == ANY_MEMORY || other == ANY_MEMORY);
}

bool can_compute_at(const value *v, const value *place)
{
    enum { MAX_STEPS = 64 };
    const value *ahead[MAX_STEPS] = {v};
    for (unsigned done = 0, count = 1; done < count; done++) {
        const value *const next = ahead[done];
        if (!next->node || next->index < place->index || is_query(next->primitive)) continue;
        if ((!is_cheap(next) && !(loads_argument(next) && next->group_uniform)) ||
            count + next->operand_count > MAX_STEPS)
            return false;
        for (unsigned i = 0; i < next->operand_count; i++) ahead[count++] = next->operands[i];
    }
    return true;
}

static void mark_index(value *v)
{
    if (!v->node || v->is_index) return;
    v->is_index = true;
    const bool is_linear = v->opcode == LLVMAdd || v->opcode == LLVMSub || v->opcode == LLVMMul ||
                           v->opcode == LLVMShl || v->opcode == LLVMSExt || v->opcode == LLVMZExt ||
                           v->opcode == LLVMPHI;
    for (unsigned i = 0; i < v->operand_count && is_linear; i++) mark_index(v->operands[i]);
}

void find_indices(flow *f)
{
    for (value *v = f->values; v < f->values + f->value_count; v++)
        if (v->opcode == LLVMGetElementPtr) mark_index(v->operands[1]);
}
