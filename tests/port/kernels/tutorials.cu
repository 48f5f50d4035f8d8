// Kernels in the manner of vendor tutorials.
#include "cuda_runtime.h"
#include "device_launch_parameters.h"
#include <cooperative_groups.h>
#include <cstdio>
#include <iostream>

namespace cg = cooperative_groups;

#define TILE 16
#define RADIUS 3
constexpr int TAPS = 2 * RADIUS + 1;

extern "C" __global__ void vector_add(const float *a, const float *b, float *c, int n)
{
    int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

void __global__ strided_saxpy(size_t n, float a, const float *__restrict__ x, float *__restrict__ y)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        y[i] = a * __ldg(&x[i]) + y[i];
}

__global__ void transpose(float *out, const float *in, int width, int height)
{
    cg::thread_block block = cg::this_thread_block();
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
    cg::sync(block);
    x = block.group_index().y * TILE + block.thread_index().x;
    y = block.group_index().x * TILE + block.thread_index().y;
    if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}

struct Matrix {
    int width;
    float *elements;

    __device__ float &at(int row, int column) const
    {
        return elements[row * width + column];
    }
    void allocate()
    {
        cudaMalloc(&elements, sizeof(float) * width * width);
    }
};

template <int BLOCK> __global__ void __launch_bounds__(BLOCK *BLOCK) matmul(Matrix a, Matrix b, Matrix c)
{
    __shared__ float tile_a[BLOCK][BLOCK];
    static __shared__ float tile_b[BLOCK][BLOCK];
    const int row = blockIdx.y * BLOCK + threadIdx.y, column = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int t = 0; t < a.width; t += BLOCK) {
        tile_a[threadIdx.y][threadIdx.x] = a.at(row, t + threadIdx.x);
        tile_b[threadIdx.y][threadIdx.x] = b.at(t + threadIdx.y, column);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < BLOCK; ++k) sum += tile_a[threadIdx.y][k] * tile_b[k][threadIdx.x];
        __syncthreads();
    }
    c.at(row, column) = sum;
}
template __global__ void matmul<8>(Matrix, Matrix, Matrix);

template <class T> struct DynamicShared {
    __device__ inline operator T *()
    {
        extern __shared__ __align__(sizeof(T)) unsigned char bytes[];
        return reinterpret_cast<T *>(bytes);
    }
};

template <class T, unsigned int threads> __global__ void tree_sum(const T *in, T *out, unsigned int n)
{
    T *sums = DynamicShared<T>();
    const unsigned int tid = threadIdx.x, i = blockIdx.x * threads + tid;
    sums[tid] = i < n ? in[i] : T(0);
    __syncthreads();
    for (unsigned int s = threads / 2; s >= 32; s >>= 1) {
        if (tid < s) sums[tid] += sums[tid + s];
        __syncthreads();
    }
    if (tid >= 32) return;
    for (unsigned int s = 16; s > 0; s >>= 1) {
        const T other = sums[tid + s];
        __syncwarp();
        sums[tid] += other;
        __syncwarp();
    }
    if (tid == 0) out[blockIdx.x] = sums[0];
}
template __global__ void tree_sum<int, 128>(const int *, int *, unsigned int);
#ifdef __GRIDWORK__
GW_INSTANCE(tree_sum_double, tree_sum<double, 64>);
#endif

__inline__ __device__ int warp_sum(int value)
{
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void shuffle_sum(const int *in, int *total, int n)
{
    static __shared__ int partial[32];
    const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    int value = warp_sum(i < n ? in[i] : 0);
    if (lane == 0) partial[warp] = value;
    __syncthreads();
    value = threadIdx.x < blockDim.x / warpSize ? partial[lane] : 0;
    if (warp == 0) value = warp_sum(value);
    if (threadIdx.x == 0) atomicAdd(total, value);
}

extern __shared__ unsigned int scratch[];

__device__ void sweep_up(int items)
{
    for (int stride = 1; stride < items; stride *= 2) {
        __syncthreads();
        const int right = (threadIdx.x + 1) * stride * 2 - 1;
        if (right < items) scratch[right] += scratch[right - stride];
    }
}

__global__ void exclusive_scan(const unsigned int *in, unsigned int *out)
{
    const int items = 2 * blockDim.x, base = blockIdx.x * items;
    for (int i = threadIdx.x; i < items; i += blockDim.x) scratch[i] = in[base + i];
    sweep_up(items);
    __syncthreads();
    if (threadIdx.x == 0) *(scratch + items - 1) = 0;
    for (int stride = items / 2; stride > 0; stride /= 2) {
        __syncthreads();
        const int right = (threadIdx.x + 1) * stride * 2 - 1;
        if (right >= items) continue;
        unsigned int *pair = scratch, scratch = pair[right - stride];
        pair[right - stride] = pair[right];
        pair[right] += scratch;
    }
    __syncthreads();
    for (int i = threadIdx.x; i < items; i += blockDim.x) out[base + i] = scratch[i];
}

__global__ void histogram(const uchar4 *pixels, int n, unsigned int bins[256])
{
    __shared__ unsigned int local[256];
    for (int i = threadIdx.x; i < 256; i += blockDim.x) local[i] = 0;
    __syncthreads();
    for (int i = __umul24(blockIdx.x, blockDim.x) + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        const uchar4 p = pixels[i];
        atomicAdd(&local[max(p.x, max(p.y, p.z))], 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += blockDim.x) atomicAdd(bins + i, local[i]);
}

__constant__ float weights[TAPS];

__global__ void convolve(const float *in, float *out, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0.f;
#pragma unroll TAPS
    for (int k = -RADIUS; k <= RADIUS; k++) sum += weights[RADIUS + k] * in[min(max(i + k, 0), n - 1)];
    out[i] = sum;
}

namespace
{
template <typename T> __device__ __forceinline__ void order(T &a, T &b, bool ascending)
{
    if ((a > b) == ascending) {
        const T kept = a;
        a = b;
        b = kept;
    }
}

__device__ unsigned int blocks_done = 0;
} // namespace

static __global__ void bitonic_sort(unsigned int *keys)
{
    extern __shared__ unsigned int sorted[];
    const unsigned int tid = threadIdx.x;
    sorted[tid] = keys[blockIdx.x * blockDim.x + tid];
    for (unsigned int k = 2; k <= blockDim.x; k <<= 1)
        for (unsigned int j = k >> 1; j > 0; j >>= 1) {
            __syncthreads();
            if ((tid ^ j) > tid) order(sorted[tid], sorted[tid ^ j], (tid & k) == 0);
        }
    __syncthreads();
    keys[blockIdx.x * blockDim.x + tid] = sorted[tid];
}

// The last block to finish adds up what the others wrote.
__global__ void last_block_sum(volatile int *partial, int *total)
{
    if (threadIdx.x != 0) return;
    partial[blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    if (atomicInc(&blocks_done, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    *total = 0;
    for (unsigned int block = 0; block < gridDim.x; block++) *total += partial[block];
}

__device__ int take_ticket(int *counter)
{
    const unsigned int active = __activemask(), lane = threadIdx.x & 31;
    const int leader = __ffs(active) - 1;
    int first = 0;
    if (lane == leader) first = atomicAdd(counter, __popc(active));
    return __shfl_sync(active, first, leader) + __popc(active & ((1u << lane) - 1));
}

__global__ void keep_odd(int *out, int *count, const int *in, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    if (in[i] & 1) out[take_ticket(count)] = in[i];
}
