/* Finds runs: accesses by one item to neighbouring bytes, such as the fields of a record, that are better
 * made as one. The loads of a run all happen at its first, and the stores at its last. */
#include "analyse.h"

enum { MAX_SCANNED = 128, MAX_MATES = 64 };

typedef struct site {
    value *v;
    address_sum sum;
    int64_t bytes; /* 0 where nothing may move past it */
} site;

typedef struct sites {
    site *all;
    unsigned count;
    bool may_test; /* whether accesses that may clash can pass each other, subject to a test */
} sites;

static const value *effective(const site *s)
{
    return s->v->run ? s->v->run->leader : s->v;
}

static bool may_overlap(const site *a, const site *b)
{
    if (!a->bytes || !b->bytes) return true;
    if (a->v->opcode == LLVMLoad && b->v->opcode == LLVMLoad) return false;
    if (!have_same_terms(&a->sum, &b->sum))
        return b->v->opcode == LLVMStore ? may_clash(a->v, b->v) : may_clash(b->v, a->v);
    return a->sum.offset < b->sum.offset + b->bytes && b->sum.offset < a->sum.offset + a->bytes;
}

static bool may_pass(const sites *node_sites, const site *a, const site *b)
{
    return !may_overlap(a, b) || (node_sites->may_test && !have_same_terms(&a->sum, &b->sum));
}

/* Whether the lanes' addresses lie too far apart to be had as one vector. */
static bool is_apart(const ir *m, const site *s)
{
    if (!s->bytes || s->bytes > 8) return false;
    const value *const pointer = pointer_of(s->v);
    LLVMTypeRef type = accessed_type(s->v);
    if (type == m->pointer || ir_bits(m, type) != 8 * s->bytes) return false;
    if (pointer->shape.kind != VARYING)
        return pointer->shape.stride > s->bytes || pointer->shape.stride < -s->bytes;
    return !may_be_contiguous(pointer, s->bytes) && !may_be_level(pointer);
}

/* The accesses that may join `first`, by address. */
static unsigned find_mates(const ir *m, const sites *s, site *first, site **mates)
{
    unsigned count = 0;
    const bool loads = first->v->opcode == LLVMLoad;
    for (site *next = first; next < s->all + s->count && next < first + MAX_SCANNED; next++) {
        if (!next->bytes || count == MAX_MATES) break;
        bool is_free = true;
        for (const site *passed = first; passed < next && loads; passed++)
            is_free &= may_pass(s, next, passed);
        for (unsigned i = 0; i < count && !loads; i++)
            if (!may_pass(s, mates[i], next)) return count;
        if (!is_free || next->v->run || next->v->opcode != first->v->opcode ||
            !have_same_terms(&first->sum, &next->sum) || !is_apart(m, next))
            continue;
        unsigned place = count++;
        for (; place > 0 && mates[place - 1]->sum.offset > next->sum.offset; place--)
            mates[place] = mates[place - 1];
        mates[place] = next;
    }
    return count;
}

/* How many of `mates` fill so many bytes: to the last, and for stores with no gap. 0 where they do not. */
static unsigned count_filling(site *const *mates, unsigned count, int64_t bytes)
{
    int64_t covered = 0;
    unsigned taken = 0;
    for (; taken < count && taken < MAX_RUN_BYTES && covered < bytes; taken++) {
        const site *const s = mates[taken];
        const int64_t offset = s->sum.offset - mates[0]->sum.offset;
        if (offset % (s->bytes < 4 ? s->bytes : 4) || (s->v->opcode == LLVMStore && offset != covered))
            return 0;
        if (offset + s->bytes > covered) covered = offset + s->bytes;
    }
    return covered == bytes && taken > 1 && mates[0]->bytes < bytes ? taken : 0;
}

/* Records of two to four equal fields, which the lanes store back to back, are woven whole. */
static unsigned count_woven(site *const *mates, unsigned count)
{
    const shape s = pointer_of(mates[0]->v)->shape;
    const int64_t fields = s.stride / mates[0]->bytes;
    if (mates[0]->v->opcode != LLVMStore || s.kind == VARYING || fields > MAX_WIDE_STEP || fields > count ||
        count_filling(mates, count, s.stride) != fields)
        return 0;
    for (int64_t i = 1; i < fields; i++)
        if (mates[i]->bytes != mates[0]->bytes) return 0;
    return fields > 0 ? (unsigned)fields : 0;
}

/* Makes a run of the first few, if it can. Returns how many it has dealt with. */
static unsigned take_run(site *const *mates, unsigned count)
{
    const shape s = pointer_of(mates[0]->v)->shape;
    const bool loads = mates[0]->v->opcode == LLVMLoad;
    run found = {.count = count_woven(mates, count), .bytes = (unsigned)s.stride};
    found.is_woven = found.count > 0;
    for (unsigned bytes = MAX_RUN_BYTES; bytes > 1 && !found.count; bytes /= 2) {
        /* Whole vectors and shuffles load such short records faster, unless the run is all of one. */
        if (loads && s.stride > bytes && s.stride <= MAX_WIDE_STEP * mates[0]->bytes) break;
        found.count = count_filling(mates, count, bytes);
        found.bytes = bytes;
    }
    if (!found.count) return 1;
    const site *leader = mates[0];
    run *const r = NEW(run, 1);
    for (unsigned i = 0; i < found.count; i++) {
        if (loads ? mates[i] < leader : mates[i] > leader) leader = mates[i];
        found.members[i] = mates[i]->v;
        found.offsets[i] = (unsigned)(mates[i]->sum.offset - mates[0]->sum.offset);
        mates[i]->v->run = r;
    }
    found.leader = leader->v;
    found.start = mates[0]->sum.offset - leader->sum.offset;
    *r = found;
    return r->count;
}

static void make_runs(const ir *m, const sites *s)
{
    site *mates[MAX_MATES];
    for (unsigned i = 0; i < s->count; i++) s->all[i].v->run = NULL;
    for (site *first = s->all; first < s->all + s->count; first++) {
        const unsigned count = first->v->run || !is_apart(m, first) ? 0 : find_mates(m, s, first, mates);
        for (unsigned done = 0; done < count;) done += take_run(mates + done, count - done);
    }
}

/* Widens the test of the same two arrays, or adds one. */
static bool add_clash(trial *t, const site **tested, const site *a, const site *b)
{
    size_t i = 0;
    while (i < t->count && !(have_same_terms(&tested[2 * i]->sum, &a->sum) &&
                             have_same_terms(&tested[2 * i + 1]->sum, &b->sum)))
        i++;
    if (i == MAX_CLASHES || have_same_terms(&a->sum, &b->sum)) return false;
    if (i == t->count) {
        t->clashes[t->count++] = (clash){pointer_of(a->v), pointer_of(b->v), INT64_MAX, INT64_MIN};
        tested[2 * i] = a;
        tested[2 * i + 1] = b;
    }
    clash *const c = &t->clashes[i];
    const int64_t meeting =
        b->sum.offset - tested[2 * i + 1]->sum.offset - (a->sum.offset - tested[2 * i]->sum.offset);
    if (meeting - a->bytes + 1 < c->low) c->low = meeting - a->bytes + 1;
    if (meeting + b->bytes - 1 > c->high) c->high = meeting + b->bytes - 1;
    return can_compute_at(c->pointer, t->first) && can_compute_at(c->other, t->first);
}

/* Looks at every pair whose order the runs have changed. False where no test can vouch for them all. */
static bool plan_trial(const sites *s, trial *t)
{
    const site *tested[2 * MAX_CLASHES], *const end = s->all + s->count;
    *t = (trial){0};
    for (const site *a = s->all; a < end; a++) {
        if (a->v->run && !t->first) t->first = a->v;
        if (a->v->run) t->last = a->v;
    }
    for (const site *a = s->all; a < end; a++)
        for (const site *b = a + 1; b < end && b < a + 2 * (size_t)MAX_SCANNED; b++)
            if (effective(b) < effective(a) && may_overlap(a, b) && !add_clash(t, tested, a, b)) return false;
    return true;
}

static void find_runs_in(const ir *m, node *n)
{
    sites s = {0};
    for (value *v = n->values; v < n->values + n->value_count; v++) {
        if (!touches_memory(v) || loads_argument(v)) continue;
        site *const added = APPEND(s.all, s.count);
        added->v = v;
        if ((v->opcode != LLVMLoad && v->opcode != LLVMStore) || !ir_is_plain_access(v->ir)) continue;
        added->sum = sum_of(pointer_of(v));
        added->bytes = (int64_t)LLVMABISizeOfType(m->data, accessed_type(v));
    }
    if (s.count < 2) return;
    s.may_test = true;
    make_runs(m, &s);
    if (plan_trial(&s, &n->trial)) return;
    s.may_test = false;
    make_runs(m, &s);
    if (plan_trial(&s, &n->trial) && !n->trial.count) return;
    n->trial.count = 0;
    for (unsigned i = 0; i < s.count; i++) s.all[i].v->run = NULL;
}

void find_runs(build *code)
{
    const flow *const f = code->flow;
    for (unsigned i = 0; i < f->value_count; i++) f->values[i].run = NULL;
    for (node *n = f->nodes; n < f->nodes + f->node_count; n++) {
        n->trial.count = 0;
        if (code->target->tuned && !code->by_items) find_runs_in(f->m, n);
    }
}
