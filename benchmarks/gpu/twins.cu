// The kernels of twins.gw.c, as they are written for nvcc and hipcc alone.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#ifdef __GFX9__
constexpr unsigned WARP = 64;
#else
constexpr unsigned WARP = 32;
#endif
typedef unsigned long long lane_mask;
#define BALLOT __ballot
#define COUNT_LANES __popcll
#define SHUFFLE __shfl
#define SHUFFLE_UP __shfl_up
#define SHUFFLE_XOR __shfl_xor
#else
constexpr unsigned WARP = 32;
typedef unsigned lane_mask;
#define BALLOT(...) __ballot_sync(~0u, __VA_ARGS__)
#define COUNT_LANES __popc
#define SHUFFLE(...) __shfl_sync(~0u, __VA_ARGS__)
#define SHUFFLE_UP(...) __shfl_up_sync(~0u, __VA_ARGS__)
#define SHUFFLE_XOR(...) __shfl_xor_sync(~0u, __VA_ARGS__)
#endif

#define KERNEL extern "C" __global__ void

enum { TILE = 16, GROUP = 256, BINS = 64, SUMS = 1024 };

KERNEL saxpy(unsigned side, const float *in, float *out)
{
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    out[i] += (float)side * in[i];
}

KERNEL stencil(unsigned side, const float *__restrict__ in, float *__restrict__ out)
{
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const unsigned i = y * side + x;
    if (x == 0 || y == 0 || x >= side - 1 || y >= side - 1) return;
    out[i] = in[i - side] + in[i - 1] + in[i + 1] + in[i + side] - 4 * in[i];
}

KERNEL __launch_bounds__(GROUP) transpose(unsigned side, const float *in, float *out)
{
    __shared__ float tile[TILE][TILE + 1];
    const unsigned x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    tile[y][x] = in[(top + y) * side + left + x];
    __syncthreads();
    out[(left + y) * side + top + x] = tile[x][y];
}

KERNEL __launch_bounds__(GROUP) matmul(unsigned side, const float *in, float *out)
{
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    const unsigned x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x,
                   row = blockIdx.y * TILE + y;
    float sum = 0;
    for (unsigned start = 0; start < side; start += TILE) {
        a[y][x] = in[row * side + start + x];
        b[y][x] = in[(start + y) * side + column];
        __syncthreads();
        for (unsigned k = 0; k < TILE; k++) sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    out[row * side + column] = sum;
}

KERNEL __launch_bounds__(GROUP) histogram(unsigned side, const float *in, unsigned *out)
{
    __shared__ unsigned counts[BINS];
    const unsigned me = threadIdx.x;
    if (me < BINS) counts[me] = 0;
    __syncthreads();
    atomicAdd(&counts[((unsigned)in[blockIdx.x * GROUP + me] + side) % BINS], 1u);
    __syncthreads();
    if (me < BINS) atomicAdd(&out[me], counts[me]);
}

KERNEL __launch_bounds__(GROUP) tree_sum(unsigned side, const float *in, float *out)
{
    __shared__ float part[GROUP];
    const unsigned me = threadIdx.x;
    part[me] = in[blockIdx.x * GROUP + me];
    __syncthreads();
    for (unsigned half = GROUP / 2; half > 0; half /= 2) {
        if (me < half) part[me] += part[me + half];
        __syncthreads();
    }
    if (me == 0) atomicAdd(&out[(blockIdx.x + side) % SUMS], part[0]);
}

static __device__ float sum_of_lanes(float value, unsigned lanes)
{
    for (unsigned mask = 1; mask < lanes; mask *= 2) value += SHUFFLE_XOR(value, mask);
    return value;
}

KERNEL __launch_bounds__(GROUP) subgroup_sum(unsigned side, const float *in, float *out)
{
    const float sum = sum_of_lanes(in[blockIdx.x * GROUP + threadIdx.x], WARP);
    if (threadIdx.x % WARP == 0) atomicAdd(&out[(blockIdx.x + side) % SUMS], sum);
}

static __device__ float scan_of_lanes(float value)
{
    for (unsigned distance = 1; distance < WARP; distance *= 2) {
        const float below = SHUFFLE_UP(value, distance);
        if (threadIdx.x % WARP >= distance) value += below;
    }
    return value;
}

KERNEL __launch_bounds__(GROUP) subgroup_scan(unsigned side, const float *in, float *out)
{
    const unsigned i = blockIdx.x * GROUP + threadIdx.x;
    out[i] = scan_of_lanes(in[i]) + (float)side;
}

KERNEL __launch_bounds__(GROUP) compact(unsigned side, const float *in, unsigned *out)
{
    const unsigned i = blockIdx.x * GROUP + threadIdx.x, lane = threadIdx.x % WARP;
    const bool passes = in[i] > 2;
    const lane_mask passing = BALLOT(passes);
    unsigned first = 0;
    if (lane == 0) first = atomicAdd(out, (unsigned)COUNT_LANES(passing));
    first = SHUFFLE(first, 0);
    if (passes) out[1 + first + COUNT_LANES(passing & (((lane_mask)1 << lane) - 1))] = i + side;
}

// The sum is gw_reduce's to the bit: runs of 32 at either width, each of which gets the total in its own
// slot.
KERNEL __launch_bounds__(GROUP) group_sum(unsigned side, const float *in, float *out)
{
    constexpr unsigned RUN = 32, RUNS = GROUP / RUN;
    __shared__ float slots[RUNS];
    const unsigned me = threadIdx.x, run = me / RUN, rank = me % RUN, i = blockIdx.x * GROUP + me;
    const float value = in[i] + (float)side;
    float sum = sum_of_lanes(value, RUN);
    if (rank == 0) slots[run] = sum;
    __syncthreads();
    if (run == 0) {
        sum = sum_of_lanes(rank < RUNS ? slots[rank] : -0.0f, RUNS);
        if (rank < RUNS) slots[rank] = sum;
    }
    __syncthreads();
    out[i] = value - slots[run] / GROUP;
}

KERNEL __launch_bounds__(GROUP) team_sum(unsigned side, const float *in, float *out)
{
    const unsigned i = blockIdx.x * GROUP + threadIdx.x;
    out[i] = sum_of_lanes(in[i], 16) + (float)side;
}

KERNEL any_team_sum(unsigned side, const float *in, float *out)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = sum_of_lanes(in[i], 16) + (float)side;
}

KERNEL any_scan(unsigned side, const float *in, float *out)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = scan_of_lanes(in[i]) + (float)side;
}
