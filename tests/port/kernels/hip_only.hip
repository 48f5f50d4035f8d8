#include "hip_only.h"
#include <hip/hip_runtime.h>

__global__ void hip_results(unsigned long long *out, const int *zeros){WRITE_ROW(HIP_CASES)}

__global__ void lane_masks(unsigned long long (*out)[LANE_RESULTS])
{
    unsigned long long *const row = out[threadIdx.x];
    row[0] = __lanemask_eq();
    row[1] = __mbcnt_hi(0xaaaaaaaa, __mbcnt_lo(0xaaaaaaaa, 100));
    row[2] = __hip_ds_bpermute(4 * (__lane_id() ^ 1), threadIdx.x);
    if (__lane_id() % 2) return;
    row[3] = __lanemask_lt();
    row[4] = __lanemask_gt();
    row[5] = __ballot64(__lane_id() % 4 == 0);
}

// The last block to finish adds up what the others wrote plainly.
__global__ void ordered_atomics(unsigned *counters, unsigned *parts, double *product)
{
    const unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
    __hip_atomic_fetch_sub(&counters[0], 2, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
    __hip_atomic_fetch_max(&counters[1], t, __ATOMIC_SEQ_CST, __HIP_MEMORY_SCOPE_AGENT);
    __hip_atomic_fetch_or(&counters[2], 1u << t % 8, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    double seen = __hip_atomic_load(product, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
    while (!__hip_atomic_compare_exchange_weak(product, &seen, 2 * seen, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                               __HIP_MEMORY_SCOPE_AGENT)) {
    }
    if (threadIdx.x != 0) return;
    __builtin_nontemporal_store(blockIdx.x + 10, &parts[blockIdx.x]);
    if (__hip_atomic_fetch_add(&counters[3], 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT) != gridDim.x - 1)
        return;
    unsigned sum = 0;
    for (unsigned block = 0; block < gridDim.x; block++) sum += __builtin_nontemporal_load(&parts[block]);
    __hip_atomic_store(&counters[4], sum, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
}
