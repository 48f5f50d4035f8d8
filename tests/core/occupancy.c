#include "fixtures.h"

#include <stdio.h>

static gw_plan occupancy_on(gw_device *device, const char *target, uint32_t items, gw_resources resources)
{
    return plan_of(KERNEL_FOR(target, .resources = resources), device,
                   LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(items)));
}

TEST(the_plan_names_the_resource_that_runs_out_first)
{
    static const struct {
        const char *target, *limited_by;
        uint32_t items, groups;
        gw_resources resources;
    } cases[] = {
        {"sm_90", "item slots", 256, 8, {.registers = 32}},
        {"sm_90", "registers", 256, 6, {.registers = 40}},
        {"sm_86", "group slots", 32, 16, {.registers = 32}},
        {"sm_86", "shared memory", 128, 4, {.registers = 32, .static_shared_bytes = 20000}},
        {"gfx90a", "shared memory", 256, 3, {.registers = 100, .static_shared_bytes = 20000}},
        {"gfx90a", "shared memory", 64, 25, {.registers = 8, .static_shared_bytes = 2049}},
        {"gfx950", "shared memory", 256, 4, {.registers = 64, .static_shared_bytes = 32768}},
        {"gfx950", "shared memory", 256, 5, {.registers = 64, .static_shared_bytes = 32000}},
        {"gfx950", "shared memory", 256, 1, {.registers = 64, .static_shared_bytes = 163840}},
        {"gfx950", "registers", 256, 4, {.registers = 100}},
        {"gfx1100", "registers", 256, 6, {.registers = 100, .static_shared_bytes = 20000}},
        {"gfx906", "scalar registers", 256, 7, {.registers = 8, .scalar_registers = 102}},
        {"gfx906", "group slots", 128, 16, {.registers = 8}},
        {"gfx906", "item slots", 64, 40, {.registers = 8}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const gw_plan plan =
            occupancy_on(like(cases[i].target), cases[i].target, cases[i].items, cases[i].resources);
        CHECK_EQ(plan.resident_groups, cases[i].groups);
        CHECK_TEXT(plan.limited_by, cases[i].limited_by);
    }
}

TEST(the_plan_has_the_compilers_figures_only_for_their_own_target)
{
    const gw_resources resources = {
        .registers = 40, .scalar_registers = 20, .private_bytes = 64, .spill_bytes = 8};
    gw_plan plan = occupancy_on(like("mi210"), "gfx90a:xnack-", 256, resources);
    CHECK_TEXT(plan.compiled_for, "gfx90a");
    CHECK(plan.registers == 40 && plan.scalar_registers == 20 && plan.private_bytes == 64 &&
          plan.spill_bytes == 8);
    plan = occupancy_on(device_named("mockgpu,target=sm_90"), "sm_90", 128, resources);
    CHECK(plan.resident_groups == 12 && plan.occupancy == 0.75F);

    const char *const others[] = {"sm_80", "compute_90", "sm_900"};
    for (size_t i = 0; i < COUNT(others); i++) {
        plan = occupancy_on(like("h100"), others[i], 256, resources);
        CHECK_TEXT(plan.compiled_for, "");
        CHECK(plan.registers == 0 && plan.spill_bytes == 0);
    }
}

TEST(an_unknown_gpu_is_judged_by_the_limits_that_it_reports)
{
    gw_device *device = device_named("mockgpu");
    CHECK_EQ(occupancy_on(device, "odd", 100, (gw_resources){.registers = 40}).resident_groups, 6);
    CHECK_EQ(occupancy_on(device, "odd", 100, (gw_resources){.static_shared_bytes = 6000}).resident_groups,
             3);
}

TEST(an_rdna_part_with_no_profile_has_the_shared_memory_of_a_wgp)
{
    const char *const targets[] = {"gfx1010", "gfx1035", "gfx1103", "gfx1151",
                                   "gfx1200", "gfx90c",  "gfx1250"};
    for (size_t i = 0; i < COUNT(targets); i++) {
        char name[32];
        snprintf(name, sizeof name, "mockgpu,target=%s", targets[i]);
        gw_device *device = device_named(name);
        const bool is_rdna = i < 5;
        CHECK_EQ(info_of(device).shared_bytes_per_processor, is_rdna ? 131072 : 20000);
        CHECK_EQ(occupancy_on(device, targets[i], 32, (gw_resources){.static_shared_bytes = 10000})
                     .resident_groups,
                 is_rdna ? 13 : 2);
    }
}
