// A .hip file, whose warp is as wide as the device's sub-group.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

constexpr int THREADS = 128;

extern "C" {
__global__ void __launch_bounds__(THREADS, 4) wave_sums(const int *in, int *sums, unsigned long long *ballots)
{
    __shared__ int of_wave[THREADS / warpSize];
    int value = in[hipThreadIdx_x];
    const unsigned long long odd = __ballot(value & 1);
    for (int offset = warpSize / 2; offset > 0; offset >>= 1) value += __shfl_down(value, offset);
    if (__lane_id() == 0) of_wave[threadIdx.x / warpSize] = value;
    ballots[threadIdx.x] = odd ^ __ballot_sync(0xffffffff, threadIdx.x % 2);
    __syncthreads();
    if (threadIdx.x < THREADS / warpSize) sums[threadIdx.x] = of_wave[threadIdx.x];
}
}

__global__ void blend(float4 *colours, const __half *weights, float *brightest)
{
    HIP_DYNAMIC_SHARED(float4, mirrored)
    mirrored[blockDim.x - 1 - threadIdx.x] = colours[threadIdx.x];
    __syncthreads();
    colours[threadIdx.x] +=
        (mirrored[threadIdx.x] - colours[threadIdx.x]) * __half2float(weights[threadIdx.x]);
    atomicMax(brightest, colours[threadIdx.x].w);
}
