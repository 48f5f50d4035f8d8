/* Set by collective by type by operator by group shape, against a plain C model. */
#include "all_sets.gw.h"
#include "sets.gw.h"
#include "suite.h"
#include "values.h"

#include <math.h>

/* ---- Which items make up each set ---- */

/* A positive kind is the size of a fixed-size group. */
enum { GROUP = -1, SUBGROUP = -2, BALLOT_GROUP = -3 };

typedef struct shape {
    size_t global[3], group[3];
} shape;

/* All but the first and the multiple of 64 end in short groups. */
static const shape shapes[] = {
    {{3, 1, 1}, {1, 1, 1}},       {{69, 1, 1}, {31, 1, 1}},  {{98, 1, 1}, {33, 1, 1}},
    {{256, 1, 1}, {128, 1, 1}},   {{178, 1, 1}, {65, 1, 1}}, {{263, 1, 1}, {100, 1, 1}},
    {{1121, 1, 1}, {1024, 1, 1}}, {{21, 13, 1}, {16, 8, 1}}, {{9, 7, 4}, {5, 5, 3}},
};

typedef struct set {
    const size_t *items; /* by rank, their linear global ids */
    size_t size, index, count;
    size_t subgroup; /* of its first member */
} set;

typedef struct layout {
    gw_launch launch;
    int kind;
    size_t items;
    const bool *sides;
    set *sets;
    size_t set_count;
    size_t *members; /* of all sets, one after another */
    size_t member_count;
} layout;

/* Adds a set of those candidates that are on `side`, or of all if that is negative. */
static void add_set(layout *all, const size_t *candidates, size_t count, int side, set added)
{
    added.items = &all->members[all->member_count];
    for (size_t i = 0; i < count; i++)
        if (side < 0 || all->sides[candidates[i]] == side)
            all->members[all->member_count + added.size++] = candidates[i];
    all->member_count += added.size;
    if (added.size > 0) all->sets[all->set_count++] = added;
}

static size_t group_of(const shape *s, size_t item)
{
    size_t group = 0, groups = 1;
    for (int axis = 0; axis < 3; axis++) {
        group += item % s->global[axis] / s->group[axis] * groups;
        groups *= divide_up(s->global[axis], s->group[axis]);
        item /= s->global[axis];
    }
    return group;
}

/* Stretches of 64 items split evenly, rarely, or not at all. */
static const bool *random_flags(size_t count, uint64_t *state)
{
    bool *const flags = host_zeros(count);
    uint32_t percent = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % 64 == 0) percent = (const uint32_t[]){50, 50, 3, 97, 0, 100}[random_between(state, 0, 5)];
        flags[i] = random_between(state, 0, 99) < percent;
    }
    return flags;
}

static layout lay_out(const shape *s, int kind, uint64_t *state)
{
    const size_t items = s->global[0] * s->global[1] * s->global[2], groups = group_of(s, items - 1) + 1;
    const size_t width = device_info.subgroup_size, run = kind > 0 ? (size_t)kind : width;
    layout all = {.launch = {.global_size = GW_DIM(s->global[0], s->global[1], s->global[2]),
                             .group_size = GW_DIM(s->group[0], s->group[1], s->group[2])},
                  .kind = kind,
                  .items = items,
                  .sides = random_flags(items, state),
                  .sets = host_zeros(items * sizeof(set)),
                  .members = host_zeros(items * sizeof(size_t))};
    for (size_t group = 0; group < groups; group++) {
        size_t in_group[MAX_ITEMS], size = 0;
        for (size_t item = 0; item < items; item++)
            if (group_of(s, item) == group) in_group[size++] = item;
        if (kind == GROUP) add_set(&all, in_group, size, -1, (set){.index = group, .count = groups});
        for (size_t first = 0; kind != GROUP && first < size; first += run) {
            const size_t count = smaller(run, size - first), subgroup = first / width;
            if (kind != BALLOT_GROUP)
                add_set(&all, in_group + first, count, -1,
                        (set){.index = first / run, .count = divide_up(size, run), .subgroup = subgroup});
            for (int side = 0; kind == BALLOT_GROUP && side < 2; side++)
                add_set(&all, in_group + first, count, side,
                        (set){.index = (size_t)side, .count = 2, .subgroup = subgroup});
        }
    }
    return all;
}

/* ---- One collective ---- */

static const char *const collective_names[COLLECTIVES] = {
    "reduce",       "inclusive scan",  "exclusive scan",  "rank",
    "size",         "index in parent", "count in parent", "any",
    "all",          "broadcast",       "shuffle",         "shuffle up",
    "shuffle down", "shuffle xor",     "ballot"};

typedef struct trial {
    collective which;
    value_type type;
    operation op;
    uint64_t *values;
    int32_t *operands;
} trial;

static bool is_vote(collective which)
{
    return which == ANY || which == ALL || which == BALLOT;
}

/* Only a reduction promises its order, so only it gets values that round, and NaNs to pass over. */
static uint64_t choose_value(const trial *t, size_t rank, uint64_t *state)
{
    if (t->which != REDUCE || !is_real(t->type)) return random_value(state, t->type, t->op);
    const double fraction = ldexp((double)(test_random(state) >> 11), -53) - 0.5;
    if (t->op >= MIN && rank % 2 && random_between(state, 0, 3) == 0) return from_real(t->type, NAN);
    return from_real(t->type, t->op == MUL ? 1 + fraction / 4 : fraction * 1000);
}

static void choose_inputs(const trial *t, const set *s, uint64_t *state)
{
    const int32_t size = (int32_t)s->size, common = (int32_t)random_between(state, 0, 4 * s->size) - size;
    for (size_t rank = 0; rank < s->size; rank++) {
        const size_t item = s->items[rank];
        if (!is_vote(t->which)) t->values[item] = choose_value(t, rank, state);
        const size_t farthest = random_between(state, 0, 3) ? s->size : 130;
        switch (t->which) {
        case BROADCAST: t->operands[item] = common; break;
        case SHUFFLE: t->operands[item] = (int32_t)random_between(state, 0, 260) - 130; break;
        case SHUFFLE_XOR: t->operands[item] = (int32_t)(rank ^ random_between(state, 0, s->size - 1)); break;
        default: t->operands[item] = (int32_t)random_between(state, 0, farthest);
        }
    }
}

static uint64_t reduce_as_tree(const trial *t, const set *s)
{
    uint64_t partial[MAX_ITEMS] = {0};
    for (size_t rank = 0; rank < s->size; rank++) partial[rank] = t->values[s->items[rank]];
    for (size_t step = 1; step < s->size; step *= 2)
        for (size_t rank = 0; rank + step < s->size; rank += 2 * step)
            partial[rank] = combine(t->type, t->op, partial[rank], partial[rank + step]);
    return partial[0];
}

static size_t source_rank(collective which, int rank, int operand, int size)
{
    if (which == BROADCAST || which == SHUFFLE) return (size_t)((operand % size + size) % size);
    const int source = which == SHUFFLE_UP     ? rank - operand
                       : which == SHUFFLE_DOWN ? rank + operand
                                               : rank ^ operand;
    return (size_t)(source >= 0 && source < size ? source : rank);
}

static void model(const trial *t, const set *s, uint64_t *want)
{
    const uint64_t reduced = t->which == REDUCE ? reduce_as_tree(t, s) : 0;
    uint64_t before = identity(t->type, t->op), ballot = 0;
    size_t votes = 0;
    for (size_t rank = 0; rank < s->size; rank++)
        if (t->values[s->items[rank]]) votes++, ballot |= UINT64_C(1) << rank % 64;
    for (size_t rank = 0; rank < s->size; rank++) {
        const size_t item = s->items[rank];
        const uint64_t through = combine(t->type, t->op, before, t->values[item]);
        const uint64_t answers[COLLECTIVES] = {[REDUCE] = reduced,
                                               [SCAN_INCLUSIVE] = through,
                                               [SCAN_EXCLUSIVE] = before,
                                               [RANK] = rank,
                                               [SIZE] = s->size,
                                               [INDEX_IN_PARENT] = s->index,
                                               [COUNT_IN_PARENT] = s->count,
                                               [ANY] = votes > 0,
                                               [ALL] = votes == s->size,
                                               [BALLOT] = ballot};
        want[item] =
            t->which >= BROADCAST && t->which <= SHUFFLE_XOR
                ? t->values[s->items[source_rank(t->which, (int)rank, t->operands[item], (int)s->size)]]
                : answers[t->which];
        before = through;
    }
}

typedef gw_status collective_launcher(gw_queue *, gw_launch, collective_call);

static void check_collective(collective_launcher *launch, const layout *all, trial t, uint64_t *state)
{
    const size_t mark = resource_mark(), n = all->items, bytes = n * sizeof(uint64_t);
    set_case("%s (%s) of %s on set kind %d, groups of %" PRId64 "x%" PRId64, collective_names[t.which],
             operation_names[t.op], type_names[t.type], all->kind, all->launch.group_size.x,
             all->launch.group_size.y);
    t.values = host_zeros(bytes);
    t.operands = host_zeros(n * sizeof *t.operands);
    const bool *const flags = random_flags(n, state);
    for (size_t i = 0; i < n; i++) t.values[i] = flags[i];
    uint64_t *const want = host_zeros(bytes);
    for (size_t i = 0; i < all->set_count; i++) {
        choose_inputs(&t, &all->sets[i], state);
        model(&t, &all->sets[i], want);
    }
    const collective_call call = {device_copy_of(t.values, bytes),
                                  device_copy_of(t.operands, n * sizeof *t.operands),
                                  device_copy_of(all->sides, n),
                                  device_unwritten(bytes),
                                  t.which,
                                  t.type,
                                  t.op};
    CHECK_OK(launch(queue, all->launch, call));
    CHECK_ARRAY(call.results, want);
    release_since(mark);
}

static void check_set(collective_launcher *launch, int kind, value_type first_type, value_type last_type)
{
    uint64_t state = (uint64_t)kind;
    for (const shape *s = shapes; s < shapes + COUNT(shapes); s++) {
        const layout all = lay_out(s, kind, &state);
        for (collective which = REDUCE; which <= (kind == GROUP ? BROADCAST : BALLOT); which++)
            for (value_type type = first_type; type <= last_type; type++) {
                const operation last_op = which > SCAN_EXCLUSIVE ? ADD : is_real(type) ? MAX : XOR;
                for (operation op = ADD; op <= last_op; op++)
                    check_collective(launch, &all, (trial){.which = which, .type = type, .op = op}, &state);
                if (which >= RANK && which <= COUNT_IN_PARENT) break;
            }
        release_all();
    }
}

TEST(collectives_on_the_group)
{
    check_set(int32_on_group_launch, GROUP, INT32, INT32);
}

TEST(collectives_on_subgroups)
{
    check_set(float_on_subgroup_launch, SUBGROUP, FLOAT, FLOAT);
}

TEST(collectives_on_ballot_groups)
{
    check_set(uint32_on_ballot_group_launch, BALLOT_GROUP, UINT32, UINT32);
}

TEST(collectives_on_fixed_size_groups)
{
    check_set(on_2_launch, 2, INT32, DOUBLE);
}

TEST(collectives_of_every_type_on_every_set)
{
    if (!BUILT_ALL_SETS && strcmp(device_info.engine, "scalar") != 0)
        test_skip("slow to build for this engine; configure with -DGW_CONFORMANCE_ALL_SETS=ON");
    check_set(on_group_launch, GROUP, INT32, DOUBLE);
    check_set(on_subgroup_launch, SUBGROUP, INT32, DOUBLE);
    check_set(on_ballot_group_launch, BALLOT_GROUP, INT32, DOUBLE);
    check_set(on_8_launch, 8, INT32, DOUBLE);
    check_set(double_on_1_launch, 1, DOUBLE, DOUBLE);
    check_set(uint32_on_4_launch, 4, UINT32, UINT32);
    check_set(float_on_16_launch, 16, FLOAT, FLOAT);
    check_set(int64_on_32_launch, 32, INT64, INT64);
}

/* ---- Divergence ---- */

static void model_divergence(const set *s, uint32_t *data)
{
    const uint32_t trips = data[s->items[0]] % 4;
    for (uint32_t trip = 0; trip < trips; trip++) {
        const uint32_t of_last = data[s->items[s->size - 1]];
        uint32_t sum = 0, parity = 0;
        for (size_t rank = 0; rank < s->size; rank++) {
            uint32_t *const value = &data[s->items[rank]];
            sum += *value;
            *value = (s->index + trip) % 2 ? sum : *value * 3 + of_last;
            parity ^= *value;
        }
        if (parity % 4 == 0) break;
    }
}

typedef gw_status diverge_launcher(gw_queue *, gw_launch, const bool *sides, int only_subgroup,
                                   uint32_t *data);

static void check_divergence(diverge_launcher *launch, int kind, int only_subgroup)
{
    uint64_t state = 5;
    for (size_t round = 0; round < 4 * COUNT(shapes); round++) {
        const layout all = lay_out(&shapes[round / 4], kind, &state);
        set_case("set kind %d, groups of %" PRId64 "x%" PRId64, kind, all.launch.group_size.x,
                 all.launch.group_size.y);
        uint32_t *const want = host_random(all.items, round), *const data = device_copy_of(
                                                                  want, all.items * sizeof *want);
        for (const set *s = all.sets; s < all.sets + all.set_count; s++)
            if (only_subgroup == EVERY_SUBGROUP || s->subgroup == (size_t)only_subgroup)
                model_divergence(s, want);
        CHECK_OK(launch(queue, all.launch, device_copy_of(all.sides, all.items), only_subgroup, data));
        CHECK_ARRAY(data, want);
        release_all();
    }
}

TEST(collectives_in_divergent_branches_and_loops)
{
    check_divergence(diverge_group_launch, GROUP, EVERY_SUBGROUP);
    check_divergence(diverge_subgroup_launch, SUBGROUP, EVERY_SUBGROUP);
    check_divergence(diverge_ballot_group_launch, BALLOT_GROUP, EVERY_SUBGROUP);
    check_divergence(diverge_4_launch, 4, EVERY_SUBGROUP);
}

TEST(collectives_with_one_subgroup_taking_part)
{
    check_divergence(diverge_subgroup_launch, SUBGROUP, 1);
    check_divergence(diverge_ballot_group_launch, BALLOT_GROUP, 0);
    check_divergence(diverge_4_launch, 4, 1);
}
