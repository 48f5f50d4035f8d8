/* Finds each value's shape, and where lanes part and meet again. All shapes start unknown and only ever get
 * less regular, so loops settle. */
#include "analyse.h"

enum {
    MAX_LAZY_STEPS = 24,
    MAX_BOUNDS_DEPTH = 8,
    MAX_SOURCE_DEPTH = 8,
    /* Keeps stride arithmetic, and bounds arithmetic, far from overflow. */
    MAX_STRIDE = 1 << 24,
    MAX_BOUND = 1 << 29
};

static const shape unknown = {UNKNOWN, 0}, uniform = {UNIFORM, 0}, varying = {VARYING, 0};

typedef struct bounds {
    int64_t low, high;
} bounds;

static bool fits(const value *v, bounds b)
{
    const unsigned bits = LLVMGetIntTypeWidth(v->type);
    const int64_t limit = bits > 31 ? MAX_BOUND : ((int64_t)1 << bits) / 4;
    return b.low >= -limit && b.high < limit;
}

/* Small bounds that hold in every lane, on or off, where ids and constants alone decide them. */
static bool find_bounds(const value *v, unsigned depth, bounds *found)
{
    int64_t number = 0;
    if (constant_of(v, &number)) return fits(v, *found = (bounds){number, number});
    if (v->primitive == LOCAL_ID || v->primitive == SUBGROUP_LANE || v->primitive == SUBGROUP_ID)
        return fits(v, *found = (bounds){0, MAX_STRIP_COLUMNS + MAX_LANES});
    bounds a = {0}, b = {0};
    if (depth == 0 || !is_cheap(v) || !find_bounds(v->operands[0], depth - 1, &a)) return false;
    if (v->operand_count == 2 && !find_bounds(v->operands[1], depth - 1, &b)) return false;
    const bool natural = a.low >= 0 && b.low >= 0;
    switch (v->opcode) {
    case LLVMAdd: return fits(v, *found = (bounds){a.low + b.low, a.high + b.high});
    case LLVMSub: return fits(v, *found = (bounds){a.low - b.high, a.high - b.low});
    case LLVMMul: return natural && fits(v, *found = (bounds){a.low * b.low, a.high * b.high});
    case LLVMShl: return natural && b.high < 16 && fits(v, *found = (bounds){a.low, a.high << b.high});
    case LLVMZExt: return natural && fits(v, *found = a);
    case LLVMSExt:
    case LLVMTrunc: return fits(v, *found = a);
    default: return natural && (is_quotient(v) || is_remainder(v)) && fits(v, *found = (bounds){0, a.high});
    }
}

static shape strided(const ir *m, const value *v, shape_kind kind, int64_t stride)
{
    const unsigned bits = ir_bits(m, v->type);
    const int64_t limit = bits > 31 ? MAX_STRIDE : ((int64_t)1 << bits) / 2 / MAX_LANES;
    return bits <= 64 && stride >= -limit && stride <= limit ? (shape){kind, stride} : varying;
}

static shape product_shape(const ir *m, const value *v, shape_kind kind)
{
    const bool swapped = v->opcode == LLVMMul && is_uniform(v->operands[0]);
    int64_t factor = 0;
    if (!constant_of(v->operands[swapped ? 0 : 1], &factor)) return varying;
    if (v->opcode == LLVMShl) factor = factor >= 0 && factor < 32 ? (int64_t)1 << factor : INT64_MAX;
    if (factor < -MAX_STRIDE || factor > MAX_STRIDE) return varying;
    return strided(m, v, kind, v->operands[swapped ? 1 : 0]->shape.stride * factor);
}

/* Widening breaks a stride in a row that straddles the narrow type's end. */
static shape extension_shape(const value *v)
{
    const value *narrow = v->operands[0];
    bounds b = {0};
    const bool safe = find_bounds(narrow, MAX_BOUNDS_DEPTH, &b) && (v->opcode == LLVMSExt || b.low >= 0);
    return (shape){safe ? narrow->shape.kind : LIKELY, narrow->shape.stride};
}

/* A row starts at a multiple of its length, so it never straddles a period that is one too. */
static bool divides_whole_rows(const value *v, int64_t period, const layout *l)
{
    return v->operands[0]->primitive == LOCAL_ID && !l->strip_columns && period < MAX_BOUND &&
           (period + (v->opcode == LLVMAnd)) % l->columns == 0;
}

/* In a row that lies within one period, the quotient is fixed and the remainder keeps the stride. */
static shape division_shape(const value *v, const layout *l)
{
    const int64_t stride = v->operands[0]->shape.stride;
    const bool is_shift = v->opcode == LLVMLShr || v->opcode == LLVMAShr;
    int64_t period = INT64_MAX;
    if (stride <= 0 || !is_uniform(v->operands[1])) return varying;
    if (constant_of(v->operands[1], &period)) {
        if (is_shift) period = period >= 0 && period < 32 ? (int64_t)1 << period : INT64_MAX;
    } else if (is_shift) {
        return varying;
    }
    if (period < stride * l->columns - (v->opcode == LLVMAnd)) return varying;
    if (!divides_whole_rows(v, period, l)) return (shape){LIKELY, is_quotient(v) ? 0 : stride};
    return !is_quotient(v) ? (shape){AFFINE, stride} : l->rows > 1 ? (shape){AFFINE, 0} : uniform;
}

/* For an operation on operands of which the least regular is of `kind`, which is AFFINE or LIKELY. */
static shape affine_shape(const ir *m, const value *v, shape_kind kind, const layout *l)
{
    bool level = true;
    for (unsigned i = 0; i < v->operand_count; i++) level &= v->operands[i]->shape.stride == 0;
    if (v->type == m->i1 || v->opcode == LLVMCall || v->opcode == LLVMFRem) return varying;
    if (level) return is_division(v) || (kind == LIKELY && !is_cheap(v)) ? varying : (shape){kind, 0};

    const int64_t first = v->operands[0]->shape.stride;
    switch (v->opcode) {
    case LLVMAdd:
    case LLVMGetElementPtr: return strided(m, v, kind, first + v->operands[1]->shape.stride);
    case LLVMSub: return strided(m, v, kind, first - v->operands[1]->shape.stride);
    case LLVMMul:
    case LLVMShl: return product_shape(m, v, kind);
    case LLVMTrunc: return strided(m, v, kind, first);
    case LLVMZExt:
    case LLVMSExt: return ir_bits(m, v->type) <= 64 ? extension_shape(v) : varying;
    default: return is_quotient(v) || is_remainder(v) ? division_shape(v, l) : varying;
    }
}

/* Where `l` is NULL the lanes are all the items of a group. */
static shape primitive_shape(const value *v, const layout *l)
{
    switch (v->primitive) {
    case LOCAL_ID:
        if (!l || l->linear) return varying;
        if (v->axis == 0) return (shape){AFFINE, 1};
        return v->axis == 1 && l->rows > 1 ? (shape){AFFINE, 0} : uniform;
    case VECTOR_LANE:
    case SUBGROUP_LANE: return l ? (shape){AFFINE, 1} : varying;
    case PRIVATE_BASE:
    case SUBGROUP_ID: return l ? uniform : varying;
    case BALLOT: return l && is_uniform(v->operands[0]) ? uniform : varying;
    case SHUFFLE: return l && (is_uniform(v->operands[1]) || is_uniform(v->operands[2])) ? uniform : varying;
    default: return uniform;
    }
}

/* The most regular shape that covers both. */
static shape cover(shape a, shape b)
{
    if (a.kind == UNKNOWN || b.kind == UNKNOWN) return a.kind == UNKNOWN ? b : a;
    return a.stride == b.stride ? (a.kind > b.kind ? a : b) : varying;
}

static shape phi_shape(const value *phi)
{
    shape s = unknown;
    for (unsigned i = 0; i < phi->operand_count; i++)
        if (!LLVMIsUndef(phi->operands[i]->ir)) s = cover(s, phi->operands[i]->shape);
    return phi->node->joins || s.kind == LIKELY ? varying : s;
}

static shape shape_of(const ir *m, const value *v, const layout *l)
{
    if (v->opcode == LLVMPHI) return phi_shape(v);
    shape_kind worst = UNIFORM;
    for (unsigned i = 0; i < v->operand_count; i++) {
        const shape_kind kind = v->operands[i]->shape.kind;
        if (kind == UNKNOWN) return unknown;
        if (kind > worst) worst = kind;
    }
    if (v->primitive) return primitive_shape(v, l);
    switch (v->opcode) {
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return varying;
    case LLVMCall:
        if (!ir_is_pure_call(v->ir)) return varying;
        break;
    case LLVMLoad:
        /* Vectors load at different times, and another group may store in between. */
        if (!l) return loads_argument(v) && worst == UNIFORM ? uniform : varying;
        if (worst != UNIFORM &&
            (worst != AFFINE || v->operands[0]->shape.stride || !ir_is_plain_access(v->ir)))
            return varying;
        break;
    case LLVMStore: return worst == UNIFORM ? uniform : varying;
    default: break;
    }
    return worst == UNIFORM ? uniform : worst == VARYING ? varying : affine_shape(m, v, worst, l);
}

/* A LIKELY value is built where it is used, since an address and a vector are built differently. So is a
 * comparison of regular values, which a branch can often decide with scalars. */
static unsigned count_lazy_steps(const value *v)
{
    if (v->shape.kind != LIKELY && (v->shape.kind != VARYING || (v->opcode != LLVMICmp && !is_logic(v))))
        return 0;
    unsigned steps = 1;
    for (unsigned i = 0; i < v->operand_count; i++) {
        if (v->operands[i]->shape.kind == VARYING && !v->operands[i]->lazy_steps) return 0;
        steps += v->operands[i]->lazy_steps;
    }
    return steps <= MAX_LAZY_STEPS ? steps : 0;
}

static bool update(const ir *m, value *v, const layout *l)
{
    const shape old = v->shape;
    v->shape = cover(old, shape_of(m, v, l));
    v->lazy_steps = count_lazy_steps(v);
    if (v->shape.kind == LIKELY && !v->lazy_steps) v->shape = varying;
    return v->shape.kind != old.kind;
}

/* ---- Divergence. Each way out of a branch gets a label, labels flow down the order, and a node that gets
 * two is a join ---- */

typedef struct parting {
    flow *f;
    const node *branch;
    unsigned *labels; /* by node; 0 where no lane goes */
    unsigned last_label;
    unsigned pending; /* labelled nodes still ahead */
    bool passes_barrier;
} parting;

static void send(parting *w, node *to, unsigned label)
{
    unsigned *held = &w->labels[to->index];
    if (*held == 0) {
        *held = label;
        w->pending++;
    } else if (*held != label) {
        *held = ++w->last_label;
        to->joins = true;
    }
}

/* Some lanes go round again while others have left, so any lane may yet leave by any exit. */
static void diverge_loop(parting *w, loop *l)
{
    l->divergent = true;
    for (const node *n = l->header; n <= l->latch; n++) {
        w->passes_barrier |= n->ends_at_barrier;
        for (unsigned i = 0; i < n->next_count; i++) {
            if (loop_contains(l, n->next[i])) continue;
            send(w, n->next[i], ++w->last_label);
            n->next[i]->joins = true;
        }
    }
}

static void leave(parting *w, const node *n)
{
    for (unsigned i = 0; i < n->next_count; i++)
        if (!is_back_edge(n, n->next[i]))
            send(w, n->next[i], n == w->branch ? ++w->last_label : w->labels[n->index]);
    if (n->loop && n->loop->latch == n && loop_contains(n->loop, w->branch)) diverge_loop(w, n->loop);
}

/* Follows the lanes that part at `branch` until they meet. Returns whether some may reach a barrier first. */
static bool spread_divergence(flow *f, node *branch)
{
    parting w = {.f = f, .branch = branch, .labels = NEW(unsigned, f->node_count)};
    branch->divergent = true;
    leave(&w, branch);
    const node *n = branch + 1, *const end = f->nodes + f->node_count;
    for (; n < end; n++) {
        if (!w.labels[n->index]) continue;
        /* Lanes inside a later loop may still be going round it. */
        if (w.pending == 1 && (!n->loop || loop_contains(n->loop, branch))) break;
        w.pending--;
        w.passes_barrier |= n->ends_at_barrier;
        leave(&w, n);
    }
    branch->meet = n < end && !w.passes_barrier ? n : NULL;

    const value *first = branch->values + branch->value_count;
    for (const loop *l = branch->loop; l && !(branch->meet && loop_contains(l, branch->meet)); l = l->parent)
        first = l->header->values;
    branch->parted_size =
        (unsigned)((branch->meet ? branch->meet->values : f->values + f->value_count) - first);
    return w.passes_barrier;
}

/* ---- Shapes and divergence feed each other ---- */

/* Returns whether lanes may part on their way to a barrier. */
static bool settle(flow *f, const layout *l)
{
    for (unsigned i = 0; i < f->value_count; i++) f->values[i].shape = unknown;
    for (unsigned i = 0; i < f->node_count; i++) f->nodes[i].divergent = f->nodes[i].joins = false;
    for (unsigned i = 0; i < f->loop_count; i++) f->loops[i].divergent = false;

    bool parts_at_barrier = false;
    for (bool changed = true; changed;) {
        changed = false;
        for (node *n = f->nodes; n < f->nodes + f->node_count; n++) {
            for (unsigned i = 0; i < n->value_count; i++) changed |= update(f->m, &n->values[i], l);
            if (n->condition && !n->divergent && n->condition->shape.kind > UNIFORM) {
                parts_at_barrier |= spread_divergence(f, n);
                changed = true;
            }
        }
        /* What is still unknown depends on undefined values alone. */
        for (unsigned i = 0; i < f->value_count && !changed; i++)
            if (f->values[i].shape.kind == UNKNOWN) {
                f->values[i].shape = uniform;
                changed = true;
            }
    }
    return parts_at_barrier;
}

void find_group_uniforms(flow *f)
{
    f->loses_items = settle(f, NULL);
    for (unsigned i = 0; i < f->value_count; i++) f->values[i].group_uniform = is_uniform(&f->values[i]);
    for (unsigned i = 0; i < f->loop_count; i++) f->loops[i].parts_group = f->loops[i].divergent;
}

void find_shapes(build *code)
{
    settle(code->flow, code->by_items ? NULL : code->layout);
}

/* How the ids and the data that a value is worked out from may make it run along the lanes. */
enum { RISES = 1, STAYS = 2, JUMPS = 4 };

static unsigned course_of(const value *v, unsigned depth)
{
    if (v->shape.kind != VARYING) return v->shape.stride ? RISES : v->shape.kind == LIKELY ? STAYS : 0;
    if (v->primitive == LOCAL_ID) return v->axis ? STAYS : RISES;
    if (v->opcode == LLVMLoad) return depth > 0 && course_of(v->operands[0], depth - 1) & RISES ? JUMPS : 0;
    const bool passes_on =
        is_cheap(v) || is_division(v) || v->opcode == LLVMPHI || (v->opcode == LLVMCall && !v->primitive);
    unsigned course = 0;
    for (unsigned i = v->opcode == LLVMSelect; i < v->operand_count && passes_on && depth > 0; i++)
        course |= course_of(v->operands[i], depth - 1);
    if (is_quotient(v))
        return course & JUMPS ? JUMPS : course & STAYS || (course && v->operands[1]->node) ? STAYS : 0;
    /* A factor is seldom 1. */
    return v->opcode == LLVMMul && v->operands[0]->node && v->operands[1]->node ? course & ~(unsigned)RISES
                                                                                : course;
}

bool may_follow_lanes(const value *v)
{
    return course_of(v, MAX_SOURCE_DEPTH) & RISES;
}

bool may_be_level(const value *v)
{
    return course_of(v, MAX_SOURCE_DEPTH + 2) == STAYS;
}

bool may_jump(const value *v)
{
    return course_of(v, MAX_SOURCE_DEPTH + 2) & JUMPS;
}
