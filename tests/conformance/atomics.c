/* Every atomic on every type, in shared and in global memory; and the algorithms that need fences. */
#include "groups.gw.h"
#include "suite.h"
#include "values.h"

#include <stdlib.h>

enum { GROUP = 100, ITEMS = 4 * GROUP + 33, GROUPS = 5 };

static int compare_bits(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

typedef struct history {
    uint64_t read[ITEMS + 1], written[ITEMS + 1];
    size_t count;
    uint64_t in_item_order;
} history;

/* Whatever the order, each value that a slot held was read once: by the next atomic, or at the end. */
static void check_history(history *slot, uint64_t first, uint64_t last, operation op)
{
    CHECK_MSG(op == EXCHANGE || last == slot->in_item_order,
              "%s: a slot ends as 0x%" PRIx64 ", not 0x%" PRIx64, this_case(), last, slot->in_item_order);
    slot->written[slot->count] = first;
    slot->read[slot->count] = last;
    qsort(slot->read, slot->count + 1, sizeof(uint64_t), compare_bits);
    qsort(slot->written, slot->count + 1, sizeof(uint64_t), compare_bits);
    CHECK_MSG(memcmp(slot->read, slot->written, (slot->count + 1) * sizeof(uint64_t)) == 0,
              "%s: the old values fit no order of the items", this_case());
}

/* `host_slots` is NULL, or where the slots go instead of device memory. */
static void check_atomic(bool in_shared, uint64_t *host_slots, bool one_slot, value_type type, operation op)
{
    set_case("%s of %s at %s", operation_names[op], type_names[type],
             one_slot ? "one address" : "several addresses");
    uint64_t values[ITEMS], firsts[GROUPS * ATOMIC_SLOTS], state = (uint64_t)type * OPERATIONS + op;
    history *const histories = host_zeros(COUNT(firsts) * sizeof *histories);
    for (size_t i = 0; i < ITEMS; i++) values[i] = random_value(&state, type, op);
    for (size_t i = 0; i < COUNT(firsts); i++)
        histories[i].in_item_order = firsts[i] = random_value(&state, type, op);

    const atomic_call call = {device_copy_of(values, sizeof values), device_unwritten(sizeof values),
                              host_slots ? memcpy(host_slots, firsts, sizeof firsts)
                                         : device_copy_of(firsts, sizeof firsts),
                              type, op};
    const gw_launch launch = {.global_size = GW_DIM(ITEMS),
                              .group_size = GW_DIM(GROUP),
                              .params = one_slot ? "ONE_SLOT=1" : "ONE_SLOT=0"};
    CHECK_OK((in_shared ? shared_atomics_launch : global_atomics_launch)(queue, launch, call));
    const uint64_t *const olds = download(call.olds), *const lasts =
                                                          host_slots ? host_slots : download(call.slots);

    for (size_t i = 0; i < ITEMS; i++) {
        if (i % 7 == 6) continue;
        history *const slot = &histories[(in_shared ? i / GROUP * ATOMIC_SLOTS : 0) +
                                         (one_slot ? 0 : i % GROUP % ATOMIC_SLOTS)];
        slot->read[slot->count] = olds[i];
        slot->written[slot->count++] = combine(type, op, olds[i], values[i]);
        slot->in_item_order = combine(type, op, slot->in_item_order, values[i]);
    }
    for (size_t i = 0; i < COUNT(firsts); i++) check_history(&histories[i], firsts[i], lasts[i], op);
    release_all();
}

static void check_all_atomics(bool in_shared, uint64_t *host_slots)
{
    for (value_type type = INT32; type < VALUE_TYPES; type++)
        for (operation op = ADD; op < OPERATIONS; op++) {
            if (op == MUL || (is_real(type) && is_bitwise(op))) continue;
            check_atomic(in_shared, host_slots, false, type, op);
            if (!host_slots) check_atomic(in_shared, NULL, true, type, op);
        }
}

TEST(atomics_in_global_memory)
{
    check_all_atomics(false, NULL);
}

TEST(atomics_in_shared_memory)
{
    check_all_atomics(true, NULL);
}

static void check_atomics_in(void *(*allocate)(gw_device *, size_t))
{
    uint64_t *const slots = allocate(device, sizeof *slots * GROUPS * ATOMIC_SLOTS);
    CHECK_MSG(slots, "%s", gw_last_error());
    check_all_atomics(false, slots);
    CHECK_OK(gw_free(slots));
}

TEST(atomics_in_pinned_memory)
{
    check_atomics_in(gw_alloc_host);
}

TEST(atomics_in_managed_memory)
{
    check_atomics_in(gw_alloc_managed);
}

TEST(only_a_gpus_global_float_add_may_flush_subnormals)
{
    const uint64_t least = 1;
    for (int in_shared = 0; in_shared < 2; in_shared++) {
        const atomic_call call = {device_copy_of(&least, sizeof least), device_unwritten(sizeof least),
                                  device_zeros(ATOMIC_SLOTS * sizeof least), FLOAT, ADD};
        const gw_launch launch = {
            .global_size = GW_DIM(1), .group_size = GW_DIM(GROUP), .params = "ONE_SLOT=1"};
        CHECK_OK((in_shared ? shared_atomics_launch : global_atomics_launch)(queue, launch, call));
        const uint64_t sum = *(uint64_t *)download(call.slots);
        if (!in_shared && strcmp(device_info.backend, "cuda") == 0)
            CHECK_EQ(sum, 0);
        else
            CHECK(sum == least || (sum == 0 && !in_shared && !on_host()));
    }
}

/* Enough groups to keep several processors busy at once. */
static size_t contended_items(size_t group_size)
{
    return smaller(300 * group_size, 30000) + group_size / 2;
}

TEST(contended_histogram)
{
    for (size_t s = 0; s < COUNT(awkward_sizes); s++) {
        const size_t size = awkward_sizes[s], n = contended_items(size);
        set_case("groups of %zu", size);
        const uint32_t *const in = host_random(n, s);
        uint32_t want[HISTOGRAM_BINS] = {0}, *const bins = device_zeros(sizeof want);
        float want_total = 0, *const total = device_zeros(sizeof *total);
        for (size_t i = 0; i < n; i++) {
            const uint32_t bin = in[i] % HISTOGRAM_BINS;
            want[bin]++;
            if (bin % 2) want_total += (float)bin;
        }
        CHECK_OK(histogram_launch(queue, LAUNCH(.global_size = GW_DIM(n), .group_size = GW_DIM(size)),
                                  device_copy_of(in, n * sizeof *in), bins, total));
        CHECK_ARRAY(bins, want);
        CHECK_ARRAY(total, &want_total);
    }
}

TEST(single_pass_scan_by_acquire_and_release)
{
    for (size_t s = 0; s < COUNT(awkward_sizes); s++) {
        const size_t size = awkward_sizes[s], n = contended_items(size),
                     per_group = divide_up(n, size) * sizeof(uint32_t);
        set_case("groups of %zu", size);
        uint32_t *const want = host_random(n, s), *const data = device_copy_of(want, n * sizeof *want);
        for (size_t i = 1; i < n; i++) want[i] += want[i - 1];
        CHECK_OK(single_pass_scan_launch(
            queue, LAUNCH(.min_global_size = GW_DIM(n), .group_size = GW_DIM(size)), n, data,
            device_zeros(sizeof(uint32_t)), device_zeros(per_group), device_unwritten(per_group)));
        CHECK_ARRAY(data, want);
    }
}

TEST(a_subgroup_looks_back_at_earlier_groups)
{
    enum { TILES = 200 };
    uint32_t *const want = host_random(TILES, 1), *const data = device_copy_of(want, TILES * sizeof *want);
    for (size_t i = 1; i < TILES; i++) want[i] += want[i - 1];
    CHECK_OK(look_back_launch(queue, LAUNCH(.num_groups = GW_DIM(TILES)), data,
                              device_zeros(sizeof(uint32_t)), device_zeros(TILES * sizeof(uint64_t))));
    CHECK_ARRAY(data, want);
}

TEST(last_group_reduction_by_fences)
{
    for (size_t s = 0; s < COUNT(awkward_sizes); s++) {
        const size_t size = awkward_sizes[s], n = contended_items(size);
        set_case("groups of %zu", size);
        const uint32_t *const in = host_random(n, s);
        uint32_t want = 0, *const total = device_zeros(sizeof *total);
        for (size_t i = 0; i < n; i++) want += in[i];
        CHECK_OK(last_group_sums_launch(queue, LAUNCH(.global_size = GW_DIM(n), .group_size = GW_DIM(size)),
                                        device_copy_of(in, n * sizeof *in),
                                        device_unwritten(divide_up(n, size) * sizeof(uint32_t)),
                                        device_zeros(sizeof(uint32_t)), total));
        CHECK_ARRAY(total, &want);
    }
}
