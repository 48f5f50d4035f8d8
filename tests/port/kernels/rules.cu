// The corners of CUDA's rules. Each thread writes a row of results.
#include "rules.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

namespace cg = cooperative_groups;
constexpr unsigned ALL = 0xffffffffu;

__global__ void shuffles(long long (*out)[ROW])
{
    const int t = threadIdx.y * blockDim.x + threadIdx.x;
    long long *row = out[t];
    *row++ = __shfl_sync(ALL, t, t + 13, 8);
    *row++ = __shfl_up_sync(ALL, t, 3, 16);
    *row++ = __shfl_down_sync(ALL, (long long)t << 33, 5) >> 33;
    *row++ = __shfl_xor_sync(ALL, (double)t, 9, 8);
    *row++ = __ballot_sync(ALL, t % 3 == 0);
    *row++ = __match_any_sync(ALL, t % 5);
    *row++ = __all_sync(ALL, t < 40) + 2 * __any_sync(ALL, t == 40);
    *row++ = t % 2 ? __ballot_sync(0xaaaaaaaa, t % 4 == 1) : 0;
    // Threads that have returned may stay in a mask.
    if (t % 32 >= 20) return;
    *row++ = __ballot_sync(ALL, 1);
    *row++ = __shfl_sync(ALL, t, 7);
    *row++ = __syncthreads_count(t % 2);
    *row++ = __syncthreads_and(t != 19) + 2 * __syncthreads_and(t != 20);
}

#ifdef __GRIDWORK__
__device__ unsigned those_here()
{
    return __ballot(1);
}

// Who is active inside and after branches, loops and calls.
__global__ void active_lanes(long long (*out)[ROW])
{
    const int t = threadIdx.x, lane = t % 32;
    long long *row = out[t];
    if (lane % 2)
        row[0] = __activemask(), row[11] = those_here();
    else
        row[0] = __activemask(), row[11] = those_here();
    row[1] = those_here();
    for (int trip = 0; trip < 2; trip++) {
        row[2 + trip] = __activemask();
        if (lane < 4) row[4] = those_here();
    }
    for (int trip = 0; trip <= lane / 8; trip++) row[5] = __activemask();
    row[6] = lane < 9 ? __any(lane == 8) : 2;
    row[7] = __shfl_xor(t, 16) + __shfl_down(t, 1) + __shfl_up(t, 1) + __shfl(t, 0) + __all(t < 32);
    if (lane % 3 != 0) return;
    const cg::coalesced_group present = cg::coalesced_threads();
    row[8] = present.size() * 100 + present.thread_rank();
    row[9] = present.shfl(t, 2);
#if __CUDA_ARCH__ >= 800
    row[10] = __reduce_add_sync(0x49249249, lane);
#else
    row[10] = cg::reduce(present, lane, cg::plus<int>());
#endif
}
#endif

// `zero` keeps the compilers from working the answers out.
__global__ void integer_intrinsics(long long *out, int zero){
#define X(expression, value) *out++ = (expression);
    INTEGER_CASES(X)
#undef X
}

__global__ void real_intrinsics(double *out, float one){
#define X(expression, value) *out++ = (expression);
    REAL_CASES(X)
#undef X
}

__global__ void atomics(unsigned *counters, unsigned long long *wide, double *sum, half *halves)
{
    const unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
    atomicInc(&counters[0], 6);
    atomicDec(&counters[1], 6);
    atomicSub(&counters[2], 2);
    atomicXor(&counters[3], t * t);
    atomicMin_block((int *)&counters[4 + blockIdx.x], -(int)t);
    atomicMax(wide, (unsigned long long)t << 40);
    atomicAdd(sum, 0.5);
    atomicAdd(&halves[t % 2], __float2half(1 + t % 2));
}

// The old way to end a reduction, which assumes that a warp runs in step.
__global__ void lockstep_sum(const int *in, int *out, int *racing_line)
{
    __shared__ volatile int sums[64];
    const int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    if (t == 0) *racing_line = __LINE__ + 2;
    for (int offset = 32; offset > 0 && t < 32; offset /= 2) {
        sums[t] += sums[t + offset];
    }
    if (t == 0) *out = sums[0];
}
