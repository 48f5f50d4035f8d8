/* Where kernels written for one sub-group width break on the other, and collectives that are misused. */
#include "sets.gw.h"
#include "suite.h"

static gw_launch one_group_of(size_t size)
{
    return LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(size));
}

static void check_compaction(const bool *passes, size_t n)
{
    uint32_t *const want = host_unwritten(n * sizeof *want), *const out = device_unwritten(n * sizeof *out);
    for (uint32_t i = 0, kept = 0; i < n; i++)
        if (passes[i]) want[kept++] = i;
    CHECK_OK(compact_launch(queue, one_group_of(n), device_copy_of(passes, n), out));
    CHECK_ARRAY(out, want);
}

TEST(a_ballot_has_64_bits)
{
    bool passes[1000] = {[40] = true};
    check_compaction(passes, 64);
    uint64_t state = 1;
    for (size_t i = 0; i < COUNT(passes); i++) passes[i] = test_random(&state) % 2;
    check_compaction(passes, COUNT(passes));
}

TEST(shuffles_stay_within_their_set)
{
    const uint32_t width = device_info.subgroup_size;
    uint32_t want[4 * 256], *const out = device_unwritten(sizeof want);
    for (uint32_t i = 0; i < 256; i++) {
        want[i] = i / 8 * 8 + (i + 4) % 8;
        want[256 + i] = i % width + 16 < width ? i + 16 : i;
        want[512 + i] = i % 8 >= 3 ? i - 3 : i;
        want[768 + i] = (i ^ 21) - (i < 128 ? 0 : 256);
    }
    CHECK_OK(shuffle_edges_launch(queue, one_group_of(256), out));
    CHECK_ARRAY(out, want);
}

TEST(partial_subgroups_count_only_launched_items)
{
    const uint32_t sizes[] = {1, 16, 33, 65, 100}, width = device_info.subgroup_size;
    for (size_t s = 0; s < COUNT(sizes); s++) {
        const uint32_t n = sizes[s];
        set_case("a group of %" PRIu32, n);
        uint32_t want[3 * 100], *const out = device_unwritten(n * sizeof(uint32_t[3]));
        for (uint32_t i = 0; i < n; i++) {
            want[i] = (uint32_t)smaller(width, n - i / width * width);
            want[n + i] = 200 * n;
            want[2 * n + i] = width;
        }
        CHECK_OK(sum_ones_launch(queue, one_group_of(n), out));
        CHECK_ARRAY(out, want);
    }
}

enum { ITEMS = 20 };

/* Each item's value is its id, and each has the same operand. */
static collective_call call_of(collective which, value_type type, operation op, int32_t operand)
{
    uint64_t values[ITEMS];
    int32_t operands[ITEMS];
    for (size_t i = 0; i < ITEMS; i++) values[i] = i, operands[i] = operand;
    return (collective_call){device_copy_of(values, sizeof values),
                             device_copy_of(operands, sizeof operands),
                             NULL,
                             device_unwritten(sizeof values),
                             which,
                             type,
                             op};
}

static bool is_checking(void)
{
    return strcmp(device_info.backend, "check") == 0;
}

TEST(misuse_xor_with_an_absent_item_gives_the_own_value)
{
    const collective_call call = call_of(SHUFFLE_XOR, FLOAT, ADD, 8);
    uint64_t want[ITEMS];
    for (size_t i = 0; i < ITEMS; i++) want[i] = i < 16 ? i ^ 8 : i;
    CHECK_OK(float_on_subgroup_launch(queue, one_group_of(ITEMS), call));
    if (is_checking()) CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "xor shuffle from an absent item");
    CHECK_ARRAY(call.results, want);
}

TEST(misuse_of_a_set_or_an_operator_fails_the_launch)
{
    (void)int32_on_group_launch(queue, one_group_of(ITEMS), call_of(SHUFFLE, INT32, ADD, 0));
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "sub-group");
    (void)float_on_subgroup_launch(queue, one_group_of(ITEMS), call_of(REDUCE, FLOAT, XOR, 0));
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "integers");
}

TEST(misuse_returning_before_a_collective_names_the_missing_items)
{
    if (!on_host()) test_skip("a GPU cannot tell");
    gw_plan plan;
    CHECK_OK(gw_plan_launch(&return_before_reduce_kernel, device, one_group_of(128), &plan));
    (void)return_before_reduce_launch(queue, one_group_of(128), 100,
                                      device_unwritten(128 * sizeof(uint32_t)));
    const gw_status status = gw_queue_wait(queue);
    if (strcmp(plan.engine, "vector") == 0 && status == GW_OK)
        test_skip("the launch ended, but only the scalar engine keeps track of who is missing");
    CHECK_FAILS(status, GW_ERROR_KERNEL, "return_before_reduce");
    CHECK_NAMES_NUMBER(100);
    if (is_checking())
        CHECK_CONTAINS(gw_last_error(), "collective that a member never reaches: collective at ");
}
