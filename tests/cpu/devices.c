/* Device options, the choice of code, and memory. */
#include "fixture.h"
#include "stand_in.h"

#include <stdio.h>
#include <stdlib.h>

static gw_device_info info_of(const char *name)
{
    gw_device_info info;
    CHECK_OK(gw_device_get_info(gw_device_find(name), &info));
    return info;
}

TEST(options_show_in_the_device_info)
{
    CHECK_CONTAINS(info_of("cpu").engine, BUILT_WITH_LLVM ? "vector" : "scalar");
    CHECK_CONTAINS(info_of("cpu,engine=scalar").engine, "scalar");
    CHECK_EQ(info_of("cpu,threads=3").processors, 3);
    CHECK(!strstr(info_of("cpu,isa=baseline").target, "-v"));
    CHECK(*info_of("cpu").product);
}

TEST(bad_options_are_refused_by_name)
{
    const char *const cases[][2] = {
        {"cpu,engine=fast", "vector and scalar"},
        {"cpu,threads=0", "1 to 1024"},
        {"cpu,threads=1025", "1 to 1024"},
        {"cpu,threads=-1", "threads=-1"},
        {"cpu,threads=2x", "threads=2x"},
        {"cpu,threads=18446744073709551617", "1 to 1024"},
        {"cpu,isa=avx", "x86-64-v3"},
        {"cpu,thread=1", "'thread' is unknown"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_MSG(!gw_device_find(cases[i][0]), "%s was accepted", cases[i][0]);
        CHECK_CONTAINS(gw_last_error(), cases[i][1]);
    }
}

TEST(only_a_device_that_names_the_vector_engine_refuses_to_fall_back)
{
    static stand_in storage;
    const gw_kernel *kernel = stand_in_with(&storage, NULL);
    unsigned *count = zeros(sizeof *count);
    gw_plan plan;
    CHECK_OK(gw_plan_launch(kernel, gw_device_find("cpu"), GROUPS(1, 5), &plan));
    CHECK_CONTAINS(plan.engine, "scalar");
    CHECK_OK(stand_in_launch(queue_on("cpu"), kernel, GROUPS(1, 5), count));
    CHECK_EQ(*count, 5);

    if (BUILT_WITH_LLVM) {
        CHECK_FAILS(stand_in_launch(queue_on("cpu,engine=vector"), kernel, GROUPS(1, 5), count),
                    GW_ERROR_IMAGE, "count_items has no vector code");
    } else {
        CHECK(!gw_device_find("cpu,engine=vector"));
        CHECK_CONTAINS(gw_last_error(), "without LLVM");
    }
}

VECTOR_FUNCTION(run_baseline, unsigned *)
{
    *data = 100;
}

VECTOR_FUNCTION(run_v3_at_32, unsigned *)
{
    *data = 332;
}

VECTOR_FUNCTION(run_v3_at_64, unsigned *)
{
    *data = 364;
}

VECTOR_FUNCTION(run_v4_at_32, unsigned *)
{
    *data = 432;
}

static unsigned build_that_runs_on(const char *device)
{
    static const gw_vector_code builds[] = {{run_v3_at_64, 0, GW_ISA_X86_64_V3, 64, 0},
                                            {run_v4_at_32, 0, GW_ISA_X86_64_V4, 32, 0},
                                            {run_baseline, 0, GW_ISA_BASELINE, 0, 0},
                                            {run_v3_at_32, 0, GW_ISA_X86_64_V3, 32, 0},
                                            {0}};
    static stand_in storage;
    if (!gw_device_find(device)) test_skip("%s", gw_last_error());
    unsigned *ran = zeros(sizeof *ran);
    CHECK_OK(stand_in_launch(queue_on(device), stand_in_with(&storage, builds), GROUPS(1, 7), ran));
    return *ran;
}

TEST(the_best_build_for_the_isa_and_the_width_runs)
{
    CHECK_EQ(build_that_runs_on("cpu,engine=scalar"), 7);
    CHECK_EQ(build_that_runs_on("cpu,isa=baseline"), 100);
    CHECK_EQ(build_that_runs_on("cpu,isa=x86-64-v3"), 332);
    CHECK_EQ(build_that_runs_on("cpu,isa=x86-64-v3,like=gfx90a"), 364);
    CHECK_EQ(build_that_runs_on("cpu,like=gfx90a"), 364);
    CHECK_EQ(build_that_runs_on("cpu"), gw_device_find("cpu,isa=x86-64-v4") ? 432 : 332);
}

enum { HUGE_SCRATCH = 1 << 30 };

VECTOR_FUNCTION(touch_both_ends, uintptr_t *)
{
    call->scratch[0] = call->scratch[HUGE_SCRATCH - 1] = 1;
    memset(call->dynamic_shared - 256, 1, 256 + call->geometry->dynamic_shared_bytes + 256);
    data[0] = (uintptr_t)call->scratch;
    data[1] = (uintptr_t)call->dynamic_shared;
}

TEST(a_thread_keeps_its_aligned_scratch_and_padded_shared_memory)
{
    static const gw_vector_code builds[] = {{.run = touch_both_ends, .scratch_bytes = HUGE_SCRATCH}, {0}};
    static stand_in storage;
    const gw_kernel *kernel = stand_in_with(&storage, builds);
    gw_queue *queue = queue_on("cpu");
    uintptr_t *cold = zeros(2 * sizeof *cold), *warm = zeros(2 * sizeof *warm);
    const size_t sizes[] = {0, 1, 65024, 65536, 250000};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        gw_launch launch = GROUPS(1, 1);
        launch.shared_bytes = sizes[i];
        CHECK_OK(stand_in_launch(queue, kernel, launch, cold));
        CHECK_OK(stand_in_launch(queue, kernel, launch, warm));
        CHECK(cold[0] % 256 == 0 && cold[1] % 256 == 0);
        CHECK(cold[0] == warm[0] && cold[1] == warm[1]);
    }
}

TEST(scratch_that_cannot_be_mapped_is_an_error)
{
    static const gw_vector_code builds[] = {{.run = run_baseline, .scratch_bytes = UINT64_C(1) << 60}, {0}};
    static stand_in storage;
    CHECK_FAILS(stand_in_launch(queue_on("cpu"), stand_in_with(&storage, builds), GROUPS(9, 1), zeros(4)),
                GW_ERROR_MEMORY, "count_items: cannot map");
}

/* Whether the mapping that holds `address` was advised to use huge pages. */
static bool wants_huge_pages(const void *address)
{
    FILE *maps = fopen("/proc/self/smaps", "r");
    CHECK(maps);
    bool inside = false, wants = false;
    for (char line[512], *end; fgets(line, sizeof line, maps);) {
        const uintptr_t from = strtoul(line, &end, 16);
        if (*end == '-')
            inside = from <= (uintptr_t)address && (uintptr_t)address < strtoul(end + 1, NULL, 16);
        if (inside && strncmp(line, "VmFlags:", 8) == 0) wants = strstr(line, " hg");
    }
    fclose(maps);
    return wants;
}

TEST(large_allocations_are_staggered_and_ask_for_huge_pages)
{
    enum { BYTES = 4 << 20 };
    const char *first = zeros(BYTES), *second = zeros(BYTES);
    CHECK((uintptr_t)first % 256 == 0 && (uintptr_t)second % 256 == 0);
    CHECK((uintptr_t)first % 4096 != (uintptr_t)second % 4096);

    FILE *setting = fopen("/sys/kernel/mm/transparent_hugepage/enabled", "r");
    if (!setting) test_skip("this system has no transparent huge pages");
    fclose(setting);
    CHECK(wants_huge_pages(first) && wants_huge_pages(second));
}
