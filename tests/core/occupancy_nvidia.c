/* Compares with the CUDA Toolkit's occupancy calculator. It is given the limits, so it checks the formula. */
#include "fixtures.h"

#ifndef HAVE_CUDA_OCCUPANCY
TEST(occupancy_equals_cuda_occupancy_h)
{
    test_skip("the CUDA Toolkit's cuda_occupancy.h was not found");
}
#else
#include <cuda_occupancy.h>

typedef struct nvidia_gpu {
    const char *target;
    int major, minor, items;
    size_t shared_kib, opt_in_bytes, reserved_bytes;
} nvidia_gpu;

static const nvidia_gpu gpus[] = {
    {"sm_75", 7, 5, 1024, 64, 65536, 0},        {"sm_80", 8, 0, 2048, 164, 166912, 1024},
    {"sm_86", 8, 6, 1536, 100, 101376, 1024},   {"sm_89", 8, 9, 1536, 100, 101376, 1024},
    {"sm_90", 9, 0, 2048, 228, 232448, 1024},   {"sm_100", 10, 0, 2048, 228, 232448, 1024},
    {"sm_103", 10, 3, 2048, 228, 232448, 1024}, {"sm_120", 12, 0, 1536, 100, 101376, 1024},
    {"sm_121", 12, 1, 1536, 100, 101376, 1024},
};

typedef struct subject {
    const char *target;
    gw_device *device;
    const gw_kernel *kernel;
    cudaOccDeviceProp properties;
    cudaOccFuncAttributes attributes;
    cudaOccDeviceState state;
} subject;

static subject make_subject(const nvidia_gpu *gpu, uint32_t registers, uint32_t static_bytes)
{
    gw_device *device = like(gpu->target);
    return (subject){
        .target = gpu->target,
        .device = device,
        .kernel = KERNEL_FOR(gpu->target,
                             .resources = {.registers = registers, .static_shared_bytes = static_bytes}),
        .properties = {.computeMajor = gpu->major,
                       .computeMinor = gpu->minor,
                       .maxThreadsPerBlock = 1024,
                       .maxThreadsPerMultiprocessor = gpu->items,
                       .regsPerBlock = 65536,
                       .regsPerMultiprocessor = 65536,
                       .warpSize = 32,
                       .sharedMemPerBlock = 49152,
                       .sharedMemPerMultiprocessor = gpu->shared_kib * 1024,
                       .numSms = (int)info_of(device).processors,
                       .sharedMemPerBlockOptin = gpu->opt_in_bytes,
                       .reservedSharedMemPerBlock = gpu->reserved_bytes},
        .attributes = {.maxThreadsPerBlock = 1024,
                       .numRegs = (int)registers,
                       .sharedSizeBytes = static_bytes,
                       .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                       .maxDynamicSharedSizeBytes = gpu->opt_in_bytes - static_bytes,
                       .numBlockBarriers = 1},
        .state.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT,
    };
}

static unsigned factor_named(const char *resource)
{
    return strcmp(resource, "item slots") == 0    ? OCC_LIMIT_WARPS
           : strcmp(resource, "group slots") == 0 ? OCC_LIMIT_BLOCKS
           : strcmp(resource, "registers") == 0   ? OCC_LIMIT_REGISTERS
                                                  : OCC_LIMIT_SHARED_MEMORY;
}

static void compare_occupancy(const subject *it, int items, size_t dynamic_bytes)
{
    cudaOccResult want = {0};
    CHECK_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&want, &it->properties, &it->attributes, &it->state,
                                                     items, dynamic_bytes),
             CUDA_OCC_SUCCESS);
    gw_plan plan = {0};
    const gw_launch launch = {
        .num_groups = GW_DIM(1), .group_size = GW_DIM(items), .shared_bytes = dynamic_bytes};
    const gw_status status = gw_plan_launch(it->kernel, it->device, launch, &plan);
    CHECK_MSG((int)plan.resident_groups == want.activeBlocksPerMultiprocessor &&
                  (status == GW_OK) == (plan.resident_groups > 0),
              "%s, %d items, %d registers, %zu + %zu bytes: %u groups, not %d", it->target, items,
              it->attributes.numRegs, it->attributes.sharedSizeBytes, dynamic_bytes, plan.resident_groups,
              want.activeBlocksPerMultiprocessor);
    if (status == GW_OK) CHECK(want.limitingFactors & factor_named(plan.limited_by));
}

TEST(occupancy_equals_cuda_occupancy_h)
{
    /* 9 targets and 256 register counts, so 147,456 cases at the least. */
    const int cases_each = test_full() ? 4096 : 64;
    uint64_t seed = 90;
    for (const nvidia_gpu *gpu = gpus; gpu < gpus + COUNT(gpus); gpu++) {
        for (uint32_t registers = 0; registers < 256; registers++) {
            const subject it = make_subject(
                gpu, registers, (uint32_t)(test_random(&seed) % 49153 >> test_random(&seed) % 18));
            for (int i = 0; i < cases_each; i++) {
                const int items = 1 + (int)(test_random(&seed) % 1040 >> test_random(&seed) % 4);
                compare_occupancy(&it, items, test_random(&seed) % 240000 >> test_random(&seed) % 12);
            }
            compare_occupancy(&it, 32, it.attributes.maxDynamicSharedSizeBytes);
            compare_occupancy(&it, 32, it.attributes.maxDynamicSharedSizeBytes + 1);
        }
    }
}

static size_t fixed_bytes, bytes_per_item;

static size_t growing_bytes(int items)
{
    return fixed_bytes + bytes_per_item * (size_t)items;
}

TEST(filling_the_device_equals_cuda_occupancy_h)
{
    uint64_t seed = 91;
    for (int i = 0; i < (test_full() ? 100000 : 5000); i++) {
        const subject it =
            make_subject(&gpus[test_random(&seed) % COUNT(gpus)], (uint32_t)(16 + test_random(&seed) % 240),
                         (uint32_t)(test_random(&seed) % 20000 >> test_random(&seed) % 16));
        fixed_bytes = test_random(&seed) % 20000 >> test_random(&seed) % 20;
        bytes_per_item = test_random(&seed) % 512 >> test_random(&seed) % 12;
        int groups = 0, items = 0;
        CHECK_EQ(cudaOccMaxPotentialOccupancyBlockSize(&groups, &items, &it.properties, &it.attributes,
                                                       &it.state, growing_bytes, 0),
                 CUDA_OCC_SUCCESS);
        const gw_plan plan =
            plan_of(it.kernel, it.device,
                    LAUNCH(.shared_bytes = fixed_bytes, .shared_bytes_per_item = bytes_per_item,
                           .flags = GW_FILL_DEVICE));
        CHECK_MSG((int)plan.group_size[0] == items && (int)plan.num_groups[0] == groups,
                  "case %d: %u groups of %u, not %d of %d", i, plan.num_groups[0], plan.group_size[0], groups,
                  items);
    }
}
#endif
