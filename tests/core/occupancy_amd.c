/* Compares with the occupancy that clang 19 prints for kernels made to use a given amount of each resource.
 */
#include "fixtures.h"

#ifndef CLANG_19
TEST(occupancy_equals_clang_19)
{
    test_skip("clang-19 was not found");
}
#else
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOURCE "occupancy_sweep.cl"
#define ASSEMBLY "occupancy_sweep.s"

enum { PARTITIONS = 4, MAX_KERNELS = 1024 };

typedef struct sweep {
    FILE *source;
    uint32_t items[MAX_KERNELS];
    size_t count;
} sweep;

/* Clobbering a register makes the kernel use all those below it. */
static void add_kernel(sweep *kernels, uint32_t items, char register_file, uint32_t registers,
                       uint32_t shared_bytes)
{
    CHECK(kernels->count < MAX_KERNELS);
    fprintf(kernels->source, "kernel __attribute__((reqd_work_group_size(%u, 1, 1))) void k%zu(void) {\n",
            items, kernels->count);
    if (shared_bytes > 0)
        fprintf(kernels->source, "volatile local char bytes[%u]; bytes[0] = 0;\n", shared_bytes);
    fprintf(kernels->source, "__asm__ volatile(\"\" ::: \"%c%u\"); }\n", register_file, registers - 1);
    kernels->items[kernels->count++] = items;
}

static void write_sweep(sweep *kernels, const char *target, uint32_t subgroup_size)
{
    kernels->source = fopen(SOURCE, "w");
    CHECK(kernels->source);
    const bool has_accumulators = subgroup_size == 64 && strcmp(target, "gfx906") != 0;
    /* Registers are granted four or more at a time, so the slice has both sides of every step. */
    for (uint32_t registers = 1; registers <= 256; registers++) {
        if (!test_full() && registers % 4 > 1) continue;
        add_kernel(kernels, subgroup_size, 'v', registers, 0);
        if (has_accumulators && (test_full() || registers % 16 <= 1))
            add_kernel(kernels, subgroup_size, 'a', registers, 0);
    }
    for (uint32_t registers = 72; registers <= 102; registers++)
        add_kernel(kernels, subgroup_size, 's', registers, 0);
    /* clang does not round shared memory up to the hardware's step. */
    for (uint32_t bytes = 512; bytes <= 65536; bytes += test_full() ? 512 : 4096)
        add_kernel(kernels, 256, 'v', 2, bytes);
    for (uint32_t items = 128; items <= 1024; items += 128) add_kernel(kernels, items, 'v', 2, 0);
    CHECK_EQ(fclose(kernels->source), 0);
}

static void compile(const char *target)
{
    char processor[32];
    snprintf(processor, sizeof processor, "-mcpu=%s", target);
    const char *const command[] = {CLANG_19,
                                   "--target=amdgcn-amd-amdhsa",
                                   processor,
                                   "-nogpulib",
                                   "-cl-no-stdinc",
                                   "-O1",
                                   "-w",
                                   "-S",
                                   SOURCE,
                                   "-o",
                                   ASSEMBLY,
                                   NULL};
    pid_t child;
    int status;
    CHECK_EQ(posix_spawn(&child, command[0], NULL, NULL, (char *const *)command, environ), 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static bool read_figure(const char *line, const char *label, uint32_t *figure)
{
    if (strncmp(line, label, strlen(label)) != 0) return false;
    *figure = (uint32_t)strtoul(line + strlen(label), NULL, 10);
    return true;
}

static void compare_target(const char *target)
{
    static sweep kernels;
    kernels.count = 0;
    gw_device *device = like(target);
    const uint32_t subgroup_size = info_of(device).subgroup_size;
    write_sweep(&kernels, target, subgroup_size);
    compile(target);

    FILE *assembly = fopen(ASSEMBLY, "r");
    CHECK(assembly);
    gw_resources used = {0};
    size_t compared = 0;
    for (char line[256]; fgets(line, sizeof line, assembly);) {
        uint32_t waves;
        read_figure(line, "; NumVGPRsForWavesPerEU:", &used.registers);
        read_figure(line, "; NumSGPRsForWavesPerEU:", &used.scalar_registers);
        read_figure(line, "; LDSByteSize:", &used.static_shared_bytes);
        if (!read_figure(line, "; Occupancy:", &waves)) continue;
        const uint32_t items = kernels.items[compared++];
        const gw_plan plan = plan_of(KERNEL_FOR(target, .resources = used), device,
                                     LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(items)));
        /* clang counts the waves on the fullest SIMD. */
        const uint32_t ours = (plan.resident_groups * (items / subgroup_size) + PARTITIONS - 1) / PARTITIONS;
        CHECK_MSG(ours == waves, "%s, %u items, %u + %u registers, %u bytes: %u waves, not %u", target, items,
                  used.registers, used.scalar_registers, used.static_shared_bytes, ours, waves);
    }
    fclose(assembly);
    CHECK_EQ(compared, kernels.count);
}

TEST(occupancy_equals_clang_19)
{
    const char *target;
    for (size_t i = 0; (target = gw_profile_name_at(i)); i++)
        if (strncmp(target, "gfx", 3) == 0 && strcmp(target, "gfx950") != 0) /* which came with clang 20 */
            compare_target(target);
}
#endif
