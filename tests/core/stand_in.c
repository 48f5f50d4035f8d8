/* Real kernels on the CPU, standing in for each GPU. */
#include "fixtures.h"
#include "stand_in.gw.h"

#include <stdio.h>

static gw_queue *cpu_like(const char *profile)
{
    char name[64];
    snprintf(name, sizeof name, "cpu,like=%s", profile);
    return queue_on(device_named(name));
}

static void check_tally(gw_queue *queue, gw_launch launch)
{
    static unsigned counters[1 << 19];
    const gw_plan plan = plan_of(&tally_kernel, gw_queue_device(queue), launch);
    const size_t items = plan.global_size[0] * plan.global_size[1] * plan.global_size[2];
    CHECK(items < COUNT(counters));
    memset(counters, 0, (items + 1) * sizeof counters[0]);
    tally_launch(queue, launch, info_of(gw_queue_device(queue)).subgroup_size, counters);
    CHECK_OK(gw_queue_wait(queue));
    for (size_t i = 0; i < items; i++) CHECK_EQ(counters[i], 111);
    CHECK_EQ(counters[items], 0);
}

TEST(random_launches_run_each_item_once_with_its_ids)
{
    uint64_t seed = 5;
    for (size_t p = 0; gw_profile_name_at(p); p++) {
        gw_queue *queue = cpu_like(gw_profile_name_at(p));
        for (int i = 0; i < (test_full() ? 300 : 6); i++) {
            const gw_dim total =
                GW_DIM(1 + test_random(&seed) % 150, 1 + test_random(&seed) % 20, 1 + test_random(&seed) % 5);
            gw_launch launch = i % 2 ? LAUNCH(.global_size = total) : LAUNCH(.min_global_size = total);
            if (i % 3)
                launch.group_size = GW_DIM(1 + test_random(&seed) % 70, 1 + test_random(&seed) % 4,
                                           1 + test_random(&seed) % 3);
            check_tally(queue, launch);
        }
    }
}

TEST(a_split_grid_has_the_ids_of_a_whole_one)
{
    check_tally(cpu_like("h100"), LAUNCH(.num_groups = GW_DIM(1, 70000), .group_size = GW_DIM(1)));
    check_tally(cpu_like("mi300x"),
                LAUNCH(.global_size = GW_DIM(3, 1, 140001), .group_size = GW_DIM(2, 1, 2)));
}

TEST(all_of_a_gpus_shared_memory_can_be_used)
{
    gw_queue *queue = cpu_like("h100");
    gw_kernel_limits limits;
    CHECK_OK(gw_kernel_get_limits(&last_shared_word_kernel, gw_queue_device(queue), NULL, &limits));
    const unsigned words = limits.max_dynamic_shared_bytes / sizeof(unsigned);
    CHECK(words > 226 * 256);
    unsigned out = 0;
    last_shared_word_launch(queue,
                            LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(2),
                                   .shared_bytes = limits.max_dynamic_shared_bytes),
                            words, &out);
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(out, words);
}

TEST(on_amd_a_cooperative_grid_keeps_to_hips_own_model_of_occupancy)
{
    const gw_launch launch = {.group_size = GW_DIM(256), .flags = GW_FILL_DEVICE};
    CHECK_EQ(plan_of(&meet_kernel, device_named("cpu,like=mi100"), launch).max_cooperative_groups, 8 * 120);
    const gw_launch with_shared = {.group_size = GW_DIM(256), .shared_bytes = 20000, .flags = GW_FILL_DEVICE};
    CHECK_EQ(plan_of(&meet_kernel, device_named("cpu,like=rx6900xt"), with_shared).num_groups[0], 3 * 40);
}
