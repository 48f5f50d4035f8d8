/* Static and dynamic shared memory: ownership, alignment and limits. */
#include "groups.gw.h"
#include "suite.h"

#include <pthread.h>

TEST(each_group_has_its_own_shared_memory)
{
    uint32_t want[64 * 2], *const out = device_unwritten(sizeof want);
    for (uint32_t i = 0; i < COUNT(want); i++) want[i] = i / 2;
    CHECK_OK(read_sibling_launch(queue, LAUNCH(.num_groups = GW_DIM(64), .group_size = GW_DIM(2)), out));
    CHECK_ARRAY(out, want);
}

TEST(tiled_transpose_with_short_groups)
{
    const size_t cases[][4] = {
        {64, 32, TILE, TILE}, {101, 37, TILE, TILE}, {1, 50, TILE, TILE}, {23, 29, 7, 5}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        const size_t width = cases[c][0], height = cases[c][1], bytes = width * height * sizeof(float);
        set_case("%zux%zu", width, height);
        float *const in = host_zeros(bytes), *const want = host_zeros(bytes),
                     *const out = device_unwritten(bytes);
        for (size_t i = 0; i < width * height; i++) in[i] = want[i % width * height + i / width] = (float)i;
        const gw_launch launch = {.global_size = GW_DIM(width, height),
                                  .group_size = GW_DIM(cases[c][2], cases[c][3])};
        CHECK_OK(transpose_launch(queue, launch, device_copy_of(in, bytes), out));
        CHECK_ARRAY(out, want);
    }
}

TEST(tree_reduction)
{
    enum { N = 3001 };
    const uint32_t *const in = host_random(N, 1);
    for (size_t block = 8; block <= 256; block *= 32) {
        const size_t bytes = divide_up(N, block) * sizeof(uint32_t);
        uint32_t *const want = host_zeros(bytes), *const sums = device_unwritten(bytes);
        for (size_t i = 0; i < N; i++) want[i / block] += in[i];
        CHECK_OK(tree_sum_launch(queue, LAUNCH(.min_global_size = GW_DIM(N), .group_size = GW_DIM(block)), N,
                                 device_copy_of(in, N * sizeof *in), sums));
        CHECK_ARRAY(sums, want);
    }
}

TEST(wide_shared_data_after_narrow_is_aligned)
{
    const uint64_t want[] = {3322, 2233, 1111, 22, 0, 0};
    uint64_t *const out = device_unwritten(sizeof want);
    CHECK_OK(carve_shared_launch(
        queue,
        LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(4), .shared_bytes = 32 + 4 * sizeof(double)),
        out));
    CHECK_ARRAY(out, want);
}

enum { GROUPS = 3, SUMS_BYTES = GROUPS * sizeof(uint32_t) };

static gw_launch with_dynamic(size_t bytes)
{
    return LAUNCH(.num_groups = GW_DIM(GROUPS), .group_size = GW_DIM(100), .shared_bytes = bytes);
}

static void check_sums(const uint32_t *sums, uint32_t words)
{
    uint32_t want[GROUPS] = {0};
    for (uint32_t group = 0; group < GROUPS; group++)
        for (uint32_t k = 0; k < words; k++) want[group] += (words - 1 - k + group) * k;
    set_case("%" PRIu32 " dynamic words", words);
    CHECK_ARRAY(sums, want);
}

static void check_dynamic(gw_launch launch, uint32_t bytes)
{
    uint32_t *const sums = device_unwritten(SUMS_BYTES);
    CHECK_OK(sum_dynamic_shared_launch(queue, launch, bytes / 4, sums));
    check_sums(sums, bytes / 4);
}

static uint32_t most_dynamic_bytes(void)
{
    gw_kernel_limits limits;
    CHECK_OK(gw_kernel_get_limits(&sum_dynamic_shared_kernel, device, NULL, &limits));
    /* Four static bytes, padded at most to the dynamic block's alignment. */
    CHECK(limits.static_shared_bytes >= 4 && limits.static_shared_bytes <= 16);
    CHECK(limits.max_dynamic_shared_bytes + limits.static_shared_bytes <= device_info.max_shared_bytes);
    CHECK(limits.max_dynamic_shared_bytes + 16 >= device_info.max_shared_bytes);
    return limits.max_dynamic_shared_bytes;
}

TEST(dynamic_shared_memory_up_to_the_limit)
{
    const uint32_t most = most_dynamic_bytes();
    check_dynamic(with_dynamic(0), 0);
    check_dynamic(with_dynamic(4), 4);
    check_dynamic(with_dynamic(most), most);
    CHECK_REFUSED(sum_dynamic_shared_launch(queue, with_dynamic(most + 1), 0, NULL), GW_ERROR_LIMIT,
                  "shared_bytes");
    CHECK_NAMES_NUMBER(most + 1);
    CHECK_REFUSED(sum_dynamic_shared_launch(queue, with_dynamic(SIZE_MAX), 0, NULL), GW_ERROR_LIMIT,
                  "shared_bytes");
}

TEST(dynamic_shared_memory_grows_with_a_chosen_group_size)
{
    enum { PER_ITEM = 500 };
    gw_launch launch = {.global_size = GW_DIM(100000), .shared_bytes = 8, .shared_bytes_per_item = PER_ITEM};
    gw_plan plan;
    CHECK_OK(gw_plan_launch(&sum_dynamic_shared_kernel, device, launch, &plan));
    CHECK_EQ(plan.dynamic_shared_bytes, 8 + PER_ITEM * plan.group_size[0]);
    launch.global_size = GW_DIM(GROUPS * plan.group_size[0]);
    launch.group_size = GW_DIM(plan.group_size[0]);
    check_dynamic(launch, plan.dynamic_shared_bytes);
}

TEST(static_and_dynamic_together_pass_48_kib)
{
    if (most_dynamic_bytes() < 49152)
        test_skip("the device allows %" PRIu32 " shared bytes", device_info.max_shared_bytes);
    check_dynamic(with_dynamic(49152), 49152);
}

typedef struct launcher {
    gw_queue *queue;
    uint32_t *sums;
    uint32_t bytes;
} launcher;

static void *launch_often(void *context)
{
    const launcher *const own = context;
    for (int i = 0; i < 20; i++)
        (void)sum_dynamic_shared_launch(own->queue, with_dynamic(own->bytes), own->bytes / 4, own->sums);
    return NULL;
}

TEST(a_small_launch_does_not_lower_the_limit_under_a_large_one)
{
    launcher small = {new_queue(false), device_unwritten(SUMS_BYTES), 4};
    launcher large = {new_queue(false), device_unwritten(SUMS_BYTES),
                      (uint32_t)smaller(65536, most_dynamic_bytes())};
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, launch_often, &large), 0);
    launch_often(&small);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_OK(gw_queue_wait(small.queue));
    CHECK_OK(gw_queue_wait(large.queue));
    check_sums(small.sums, small.bytes / 4);
    check_sums(large.sums, large.bytes / 4);
}
