// Kernels in the manner of scientific benchmark suites.
#include "graph.h"
#include <assert.h>
#include <cuda.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef float fp;
#define IN_RANGE(x, min, max) ((x) >= (min) && (x) <= (max))

static int blocks_for(int n, int threads)
{
    return (n + threads - 1) / threads;
}

__host__ __device__ inline int neighbour(int i, int n, edge_rule rule)
{
    return IN_RANGE(i, 0, n - 1) ? i : rule == WRAP_EDGES ? (i + n) % n : i < 0 ? 0 : n - 1;
}

__global__ void diffuse(const plate p, const fp *before, fp *after)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= p.columns || y >= p.rows) return;
    auto at = [&](int dx, int dy) {
        return before[neighbour(y + dy, p.rows, p.rule) * p.columns + neighbour(x + dx, p.columns, p.rule)];
    };
    after[y * p.columns + x] =
        at(0, 0) + p.conductance * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
}

__global__ void widen_frontier(const node *nodes, const int *edges, int *distance, bool *has_grown, int level,
                               int n)
{
    const int tid = blockIdx.x * blockDim.x + threadIdx.x;
    bool grew = false;
    if (tid < n && atomicAdd(&distance[tid], 0) == level)
        for (int e = nodes[tid].first_edge; e < nodes[tid].first_edge + nodes[tid].edge_count; e++) {
            assert(edges[e] < n);
            grew |= atomicCAS(&distance[edges[e]], -1, level + 1) == -1;
        }
    const int any = __syncthreads_or(grew);
    if (threadIdx.x == 0) has_grown[blockIdx.x] = any;
}

// The cheapest path down a wall, with one block for its whole width.
__global__ void cheapest_path(const int (*wall)[64], int rows, int *cost)
{
    __shared__ int previous[64], next[64];
    int tx = threadIdx.x;
    previous[tx] = wall[0][tx];
    for (int row = 1; row < rows; row++) {
        __syncthreads();
        next[tx] = wall[row][tx] +
                   min(previous[tx], min(previous[max(tx - 1, 0)], previous[min(tx + 1, blockDim.x - 1)]));
        __syncthreads();
        previous[tx] = next[tx];
    }
    cost[tx] = previous[tx];
}

inline __host__ __device__ float3 operator-(float3 a, float3 b)
{
    return make_float3(a.x - b.x, a.y - b.y, a.z - b.z);
}

inline __host__ __device__ float3 fabs(float3 v)
{
    return make_float3(fabs(v.x), fabs(v.y), fabs(v.z));
}

namespace physics
{
struct Softening {
    float squared;
    Softening(float length) : squared{length * length} {}
    Softening() = default;
};

struct Settings {
    char label[3];
    double gravity;
    Softening softening;
    int bodies;
};

static __device__ __constant__ float3 wind = {0.f, 0.f, 1.f};

class Sum
{
    float3 total;

  public:
    __device__ Sum() : total{0, 0, 0} {}
    __device__ void add(const float3 &direction, float scale);
    __device__ operator float3() const
    {
        return total;
    }
};

__device__ void Sum::add(const float3 &direction, float scale)
{
    total.x += direction.x * scale, total.y += direction.y * scale, total.z += direction.z * scale;
}

__global__ void accelerate(const float4 *bodies, float3 *accelerations, Settings settings)
{
    extern __shared__ float4 tile[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float3 own = *reinterpret_cast<const float3 *>(&bodies[i]);
    Sum sum;
    for (int first = 0; first < settings.bodies; first += blockDim.x) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 4
        for (unsigned j = 0; j < blockDim.x; j++) {
            const float3 d = make_float3(tile[j].x, tile[j].y, tile[j].z) - own;
            const float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + settings.softening.squared);
            sum.add(d, settings.gravity * tile[j].w * inverse * inverse * inverse);
        }
        __syncthreads();
    }
    sum.add(fabs(wind), 1);
    accelerations[i] = sum;
}
} // namespace physics

__device__ float atomicMax(float *address, float value)
{
    int *bits = (int *)address, seen = atomicOr(bits, 0), expected;
    do {
        expected = seen;
        seen = atomicCAS(bits, expected, __float_as_int(fmaxf(value, __int_as_float(expected))));
    } while (seen != expected);
    return __int_as_float(seen);
}

__constant__ const float feature_weights[2] = {1.0f, 2.0f};
__constant__ float2 centres[8];
__device__ float farthest, unused_total;

// Its own blockDim and warpSize are not CUDA's.
__global__ void assign_clusters(const float2 *points, int *cluster, int blockDim, int n)
{
    const int i = blockIdx.x * blockDim + threadIdx.x, warpSize = 8;
    if (i >= n) return;
    float best = FLT_MAX;
    for (int c = 0; c < warpSize; c++) {
        const float distance = feature_weights[0] * abs(points[i].x - centres[c].x) +
                               feature_weights[1] * abs(points[i].y - centres[c].y);
        if (distance < best) best = distance, cluster[i] = c;
    }
    atomicMax(&farthest, best);
}
