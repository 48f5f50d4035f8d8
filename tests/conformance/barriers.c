/* Barriers in every kind of control flow, and what items carry across them. */
#include "groups.gw.h"
#include "suite.h"

/* Turns the data of one group, in place, into what the kernel should leave. */
typedef void group_model(uint32_t *data, size_t size, uint32_t group);
typedef gw_status group_launcher(gw_queue *, gw_launch, uint32_t *data);

/* Eight whole groups of each awkward size and, where there is room, a short one. */
static void check_groups(group_model *model, group_launcher *launch)
{
    for (size_t i = 0; i < COUNT(awkward_sizes); i++) {
        const size_t size = awkward_sizes[i], n = 8 * size + size / 3;
        set_case("%zu items in groups of %zu", n, size);
        uint32_t *const want = host_random(n, i), *const data = device_copy_of(want, n * sizeof *want);
        for (size_t first = 0; first < n; first += size)
            model(want + first, smaller(size, n - first), (uint32_t)(first / size));
        CHECK_OK(launch(queue, LAUNCH(.global_size = GW_DIM(n), .group_size = GW_DIM(size)), data));
        CHECK_ARRAY(data, want);
    }
}

/* next[i] is the value of the item after i, round the group. `next` may be `values`. */
static void pass_round(uint32_t *next, const uint32_t *values, size_t size)
{
    if (size == 0) return;
    const uint32_t first = values[0];
    memmove(next, values + 1, (size - 1) * sizeof *values);
    next[size - 1] = first;
}

TEST(items_that_returned_do_not_count_at_a_barrier)
{
    const size_t cases[][2] = {{100, 64}, {1, 1024}, {130, 100}, {1000, 256}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        const size_t n = cases[c][0], size = cases[c][1];
        set_case("%zu items in groups of %zu", n, size);
        const uint32_t *const in = host_random(n, c);
        uint32_t *const want = host_zeros(n * sizeof *want), *const data = device_copy_of(in, n * sizeof *in);
        for (size_t i = 0; i < n; i++) want[i] = in[smaller(n, i / size * size + size) - 1 - i % size];
        CHECK_OK(return_before_barrier_launch(
            queue, LAUNCH(.min_global_size = GW_DIM(n), .group_size = GW_DIM(size)), n, data));
        CHECK_ARRAY(data, want);
    }
}

static void model_return_inside_loop(uint32_t *data, size_t size, uint32_t group)
{
    (void)group;
    uint32_t slots[MAX_ITEMS], next[MAX_ITEMS], trips[MAX_ITEMS];
    for (size_t i = 0; i < size; i++) slots[i] = data[i], trips[i] = data[i] % 5;
    for (uint32_t trip = 0; trip < 5; trip++) {
        pass_round(next, slots, size);
        for (size_t i = 0; i < size; i++) {
            if (trip <= trips[i]) data[i] = next[i];
            if (trip < trips[i]) slots[i] += next[i] + trip;
        }
    }
}

TEST(items_return_from_a_loop_of_barriers)
{
    check_groups(model_return_inside_loop, return_inside_barrier_loop_launch);
}

enum { ROUNDS = 3 };

static void model_nested_loops(uint32_t *data, size_t size, uint32_t group)
{
    uint32_t total = group, counter = 0, next[MAX_ITEMS];
    for (uint32_t outer = 0; outer < ROUNDS + group % 2; outer++) {
        total = total * 3 + data[outer % size];
        for (uint32_t inner = 0; inner <= outer; inner++, counter += 2) {
            pass_round(next, data, size);
            for (size_t i = 0; i < size; i++)
                if (i % 3 != inner % 3) data[i] += next[i] + total + counter;
        }
    }
}

static gw_status launch_nested_loops(gw_queue *on, gw_launch launch, uint32_t *data)
{
    return barriers_in_nested_loops_launch(on, launch, ROUNDS, data);
}

TEST(barriers_in_nested_loops)
{
    check_groups(model_nested_loops, launch_nested_loops);
}

static void model_branches(uint32_t *data, size_t size, uint32_t way)
{
    if (way % 4 == 3) return;
    if (way % 4 != 2) pass_round(data, data, size);
    if (way % 4 != 2)
        for (size_t i = 0; i < size; i++) data[i] = way % 4 == 0 ? data[i] + 1 : data[i] * 3;
    for (uint32_t trip = 0; way % 4 != 0 && trip < way && trip <= 4; trip++) {
        if (trip == 1) continue;
        pass_round(data, data, size);
        for (size_t i = 0; i < size; i++) data[i] ^= trip;
    }
}

static gw_status launch_branches(gw_queue *on, gw_launch launch, uint32_t *data)
{
    const size_t n = (size_t)launch.global_size.x;
    uint32_t *const ways = host_zeros(n * sizeof *ways);
    for (size_t i = 0; i < n; i++) ways[i] = (uint32_t)(i / (size_t)launch.group_size.x);
    return barriers_in_branches_launch(on, launch, device_copy_of(ways, n * sizeof *ways), data);
}

TEST(barriers_in_branches_that_differ_between_groups)
{
    check_groups(model_branches, launch_branches);
}

static void model_values_across(uint32_t *data, size_t size, uint32_t group)
{
    (void)group;
    uint32_t next[MAX_ITEMS];
    pass_round(next, data, size);
    for (size_t i = 0; i < size; i++) {
        const uint32_t x = data[i], chosen = x + x % 6 * (x % 6) + (next[i] % 6 == x % 6 ? next[i] : 0);
        uint32_t trips = 0;
        while (trips < 20 && x >> trips & 3) trips++;
        data[i] = (x & 1 ? trips : x >> 8 & 0xff) + x / 4 + (uint32_t)((uint64_t)x * x >> 32) + chosen;
    }
}

TEST(private_values_survive_a_barrier)
{
    check_groups(model_values_across, values_across_barrier_launch);
}

static void model_global_memory(uint32_t *data, size_t size, uint32_t group)
{
    (void)group;
    for (size_t i = size; i-- > 0;) data[i] += data[0] * 4 + 1;
}

TEST(a_barrier_orders_global_memory)
{
    check_groups(model_global_memory, barrier_orders_global_memory_launch);
}

TEST(flag_in_a_partly_active_group_with_an_exit_never_taken)
{
    enum { LIVE = 16, GROUPS = 2 * LIVE };
    uint32_t want[GROUPS * LIVE], *const seen = device_unwritten(sizeof want);
    for (size_t i = 0; i < COUNT(want); i++) want[i] = i / LIVE < LIVE;
    CHECK_OK(flag_in_partly_active_group_launch(
        queue, LAUNCH(.num_groups = GW_DIM(GROUPS), .group_size = GW_DIM(256)), LIVE, seen));
    CHECK_ARRAY(seen, want);
}

static void check_private_array(uint32_t kib, bool may_be_refused)
{
    if (!on_host()) test_skip("only CPU devices promise this much private memory");
    enum { STRIDE = 1021 };
    char params[16];
    (void)snprintf(params, sizeof params, "KIB=%" PRIu32, kib);
    uint32_t want[MAX_ITEMS] = {0}, *const out = device_unwritten(sizeof want);
    for (uint32_t i = 0; i < MAX_ITEMS; i++)
        for (uint32_t k = kib * 256 - 1; k < kib * 256; k -= STRIDE) want[i] = want[i] * 3 + i * k;
    const gw_launch launch = {.num_groups = GW_DIM(1), .group_size = GW_DIM(MAX_ITEMS), .params = params};
    (void)large_private_array_launch(queue, launch, STRIDE, out);
    if (may_be_refused && gw_queue_wait(queue) != GW_OK)
        CHECK_CONTAINS(gw_last_error(), "large_private_array");
    else
        CHECK_ARRAY(out, want);
}

TEST(each_of_1024_items_keeps_32_kib_across_a_barrier)
{
    check_private_array(32, false);
}

TEST(more_private_data_works_or_fails_naming_the_kernel)
{
    check_private_array(64, true);
}
