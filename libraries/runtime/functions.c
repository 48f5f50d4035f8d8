/* A kernel's attributes and occupancy. */
#include "units.h"

static cudaError_t find(const void *kernel, context **owner, symbol_state **state)
{
    TRY(gw_rt_result(gw_rt_current(owner)));
    return gw_rt_result(gw_rt_find_kernel(*owner, kernel, state, NULL));
}

/* All zeros where it does not fit. */
static gw_plan plan_block(const context *owner, const symbol_state *state, int items, size_t shared_bytes)
{
    const gw_launch launch = {
        .num_groups = GW_DIM(1), .group_size = GW_DIM(items), .shared_bytes = shared_bytes};
    gw_plan plan;
    const bool fits = shared_bytes <= state->allowed_shared_bytes &&
                      gw_plan_launch(state->kernel, owner->device, launch, &plan) == GW_OK;
    return fits ? plan : (gw_plan){0};
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    context *owner;
    symbol_state *state;
    REQUIRE(attributes);
    TRY(find(kernel, &owner, &state));
    struct cudaDeviceProp device;
    TRY(cudaGetDeviceProperties(&device, owner->ordinal));
    const gw_plan plan = plan_block(owner, state, 1, 0);
    *attributes = (struct cudaFuncAttributes){.sharedSizeBytes = state->static_shared_bytes,
                                              .localSizeBytes = plan.private_bytes,
                                              .maxThreadsPerBlock = (int)state->max_items,
                                              /* Programs divide by it. */
                                              .numRegs = plan.registers ? (int)plan.registers : 1,
                                              .ptxVersion = device.major * 10 + device.minor,
                                              .binaryVersion = device.major * 10 + device.minor,
                                              .maxDynamicSharedSizeBytes = (int)state->allowed_shared_bytes,
                                              .preferredShmemCarveout = state->carveout};
    return cudaSuccess;
}

cudaError_t cudaFuncGetName(const char **name, const void *kernel)
{
    context *owner;
    symbol_state *state;
    REQUIRE(name);
    TRY(find(kernel, &owner, &state));
    *name = gw_kernel_name(state->kernel);
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    context *owner;
    symbol_state *state;
    TRY(find(kernel, &owner, &state));
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        REQUIRE(value >= 0 && (uint32_t)value <= state->shared_room);
        state->allowed_shared_bytes = (uint32_t)value;
    } else {
        REQUIRE(attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
                value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
        state->carveout = value;
    }
    return cudaSuccess;
}

/* Both are hints. */
cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache preference)
{
    context *owner;
    symbol_state *state;
    REQUIRE(preference <= cudaFuncCachePreferEqual);
    return find(kernel, &owner, &state);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig banks)
{
    REQUIRE(banks <= cudaSharedMemBankSizeEightByte);
    return cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferNone);
}

/* ---- Occupancy ---- */

uint64_t gw_rt_resident_blocks(const context *owner, const symbol_state *state, int items,
                               size_t shared_bytes)
{
    return (uint64_t)plan_block(owner, state, items, shared_bytes).resident_groups * owner->info.processors;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int block_size,
                                                          size_t shared_bytes)
{
    context *owner;
    symbol_state *state;
    REQUIRE(blocks && block_size > 0);
    TRY(find(kernel, &owner, &state));
    *blocks = (int)plan_block(owner, state, block_size, shared_bytes).resident_groups;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int block_size, size_t shared_bytes,
                                                                   unsigned flags)
{
    REQUIRE(flags <= cudaOccupancyDisableCachingOverride);
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, block_size, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *kernel, int blocks,
                                                      int block_size)
{
    context *owner;
    symbol_state *state;
    REQUIRE(shared_bytes && blocks > 0 && block_size > 0);
    TRY(find(kernel, &owner, &state));
    REQUIRE(plan_block(owner, state, block_size, 0).resident_groups >= (uint32_t)blocks);
    size_t fits = 0;
    for (size_t too_many = (size_t)state->allowed_shared_bytes + 1; too_many - fits > 1;) {
        const size_t middle = (fits + too_many) / 2;
        *(plan_block(owner, state, block_size, middle).resident_groups >= (uint32_t)blocks ? &fits
                                                                                           : &too_many) =
            middle;
    }
    *shared_bytes = fits;
    return cudaSuccess;
}

/* The largest of the sizes that keep the most items resident. */
cudaError_t gw_runtime_best_block_size(int *grid_size, int *block_size, const void *kernel,
                                       size_t shared_bytes,
                                       size_t (*shared_bytes_for)(void *data, int block_size), void *data,
                                       int largest)
{
    context *owner;
    symbol_state *state;
    REQUIRE(grid_size && block_size && largest >= 0);
    TRY(find(kernel, &owner, &state));
    if (largest == 0 || largest > (int)state->max_items) largest = (int)state->max_items;
    const int width = (int)owner->info.subgroup_size;
    int most_items = *grid_size = *block_size = 0;
    for (int size = largest; size > 0; size = (size - 1) / width * width) {
        if (shared_bytes_for) shared_bytes = shared_bytes_for(data, size);
        const int blocks = (int)plan_block(owner, state, size, shared_bytes).resident_groups;
        if (blocks * size <= most_items) continue;
        most_items = blocks * size;
        *block_size = size;
        *grid_size = blocks * (int)owner->info.processors;
    }
    return cudaSuccess;
}
