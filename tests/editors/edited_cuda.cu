/* What an editor has to accept. Each line that ends in "wrong" is what it has to report. */
#include <cooperative_groups.h>
#include <cuda_fp16.h>

__constant__ float scale;

template <class T> __device__ __forceinline__ T doubled(T value)
{
    return value + __shfl_xor_sync(~0U, value, warpSize / 2);
}

template <class T> __global__ void __launch_bounds__(64) spread(const __half *__restrict__ in, T *out)
{
    extern __shared__ float staged[];
    staged[threadIdx.x] = __half2float(in[blockIdx.x * blockDim.x]) * scale;
    cooperative_groups::this_thread_block().sync();
    atomicAdd(out, doubled(staged[0]));
#ifdef MISTAKES
    *out = threadIdx.w; /* wrong */
#endif
}
GW_INSTANCE(spread_float, spread<float>);
