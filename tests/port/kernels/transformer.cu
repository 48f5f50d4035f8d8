// Kernels in the manner of hand-written transformer layers.
#include <algorithm>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits>

namespace cg = cooperative_groups;
typedef __nv_bfloat16 floatX;
constexpr int WARP = 32;

// No kernel that is built calls this, so it does no harm.
__device__ unsigned lane_from_ptx()
{
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

__global__ void layernorm(float *__restrict__ out, const float *__restrict__ in, int rows, int channels)
{
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    const int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
    if (row >= rows) return;
    const float *x = in + row * channels;
    float sum = 0.0f, squares = 0.0f;
    for (int i = warp.thread_rank(); i < channels; i += warp.size()) sum += x[i];
    const float mean = cg::reduce(warp, sum, cg::plus<float>{}) / channels;
    for (int i = warp.thread_rank(); i < channels; i += warp.size()) squares += (x[i] - mean) * (x[i] - mean);
    const float scale = rsqrtf(cg::reduce(warp, squares, cg::plus<float>()) / channels + 1e-5f);
    for (int i = warp.thread_rank(); i < channels; i += warp.size())
        __stcs(out + row * channels + i, scale * (__ldcs(x + i) - mean));
}

__device__ inline float warp_sum(float x)
{
#pragma unroll
    for (int mask = WARP / 2; mask > 0; mask >>= 1) x += __shfl_xor_sync(0xFFFFFFFF, x, mask, WARP);
    return x;
}

__device__ inline float warp_max(float x)
{
    for (int mask = WARP / 2; mask > 0; mask >>= 1) x = fmaxf(x, __shfl_xor_sync(~0u, x, mask));
    return x;
}

using reduction = float (*)(float);

template <reduction across_warp> __device__ inline float block_reduce(float x, float absent)
{
    __shared__ float of_warp[WARP];
    const int lane = threadIdx.x % WARP;
    x = across_warp(x);
    __syncthreads();
    if (lane == 0) of_warp[threadIdx.x / WARP] = x;
    __syncthreads();
    return across_warp(lane < blockDim.x / WARP ? of_warp[lane] : absent);
}

constexpr float lowest = std::numeric_limits<float>::lowest();

__global__ void __launch_bounds__(256, 2) softmax(float *out, const float *in, const int channels)
{
    in += blockIdx.x * channels, out += blockIdx.x * channels;
    float most = lowest, sum = 0;
    for (int i = threadIdx.x; i < channels; i += blockDim.x) most = max(most, in[i]);
    most = block_reduce<warp_max>(most, -INFINITY);
    for (int i = threadIdx.x; i < channels; i += blockDim.x) sum += __expf(in[i] - most);
    sum = block_reduce<warp_sum>(sum, 0);
    for (int i = threadIdx.x; i < channels; i += blockDim.x) out[i] = __fdividef(expf(in[i] - most), sum);
}

template <class Element> struct alignas(16) Packed {
    static constexpr size_t size = sizeof(int4) / sizeof(Element);
    Element payload[size];

    Packed() = default;
    __device__ explicit Packed(int4 bits)
    {
        static_assert(sizeof(bits) == sizeof(payload), "one wide load");
        memcpy(&payload, &bits, sizeof(bits));
    }
    __device__ Element &operator[](int index)
    {
        return payload[index];
    }
};

__global__ void gelu(floatX *out, const floatX *in)
{
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * Packed<floatX>::size;
    Packed<floatX> x{__ldcs(reinterpret_cast<const int4 *>(in + first))};
    for (int k = 0; k < x.size; ++k) {
        const float v = (float)x[k];
        x[k] = (floatX)(0.5f * v * (1.0f + tanhf(sqrtf(2.0f / M_PI) * (v + 0.044715f * v * v * v))));
    }
    *reinterpret_cast<Packed<floatX> *>(out + first) = x;
}

template <typename T, bool doubles>
static __global__ void rms_norm(const T *x, T *dst, const int columns, const float epsilon = 0)
{
    float squares = 0.0f;
    for (int c = threadIdx.x; c < columns; c += WARP) {
        const float v = x[blockIdx.x * columns + c];
        squares += v * v;
    }
    float scale = rsqrt(warp_sum(squares) / columns + epsilon);
    if constexpr (doubles) scale *= 2;
    for (int c = threadIdx.x; c < columns; c += WARP)
        dst[blockIdx.x * columns + c] = T(scale * static_cast<float>(x[blockIdx.x * columns + c]));
}
template __global__ void rms_norm<half, true>(const half *, half *, int, float);

typedef struct {
    half scale;
    int8_t quants[32];
} block_q8;
static_assert(sizeof(block_q8) == 34, "no padding");

static __device__ __forceinline__ int four_quants(const int8_t *quants, int index)
{
    union {
        uint16_t halves[2];
        int whole;
    } word;
    word.halves[0] = ((const uint16_t *)quants)[2 * index];
    word.halves[1] = ((const uint16_t *)quants)[2 * index + 1];
    return word.whole;
}

// Eight threads for each pair of blocks.
__global__ void quantized_dot(const block_q8 *a, const void *vb, float *out)
{
    const block_q8 *b = (const block_q8 *)vb;
    const int pair = (blockIdx.x * blockDim.x + threadIdx.x) / 8, part = threadIdx.x % 8;
#if __CUDA_ARCH__ >= 610
    int sum = __dp4a(four_quants(a[pair].quants, part), four_quants(b[pair].quants, part), 0);
#else
    int sum = 0;
#endif
    for (int offset = 4; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset, 8);
    if (part == 0) out[pair] = sum * __half2float(a[pair].scale * b[pair].scale);
}

__global__ void rotate(half2 *pairs, int pairs_in_row, float base)
{
    float sine, cosine;
    sincosf(blockIdx.x * powf(base, -(float)threadIdx.x / pairs_in_row), &sine, &cosine);
    half2 &pair = pairs[blockIdx.x * pairs_in_row + threadIdx.x];
    const float2 v = __half22float2(pair);
    pair = __hmul2(__floats2half2_rn(v.x * cosine - v.y * sine, v.x * sine + v.y * cosine),
                   __float2half2_rn(2.0f));
}

struct Candidate {
    float score;
    int index;
};

// The best of each 16 scores, and the running count of the positive ones.
__global__ void argmax(const float *scores, int *best, int *positive_before)
{
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    const int i = cg::this_grid().thread_rank();
    const Candidate winner = cg::reduce(tile, Candidate{scores[i], i}, [](Candidate a, Candidate b) {
        return b.score > a.score || (b.score == a.score && b.index < a.index) ? b : a;
    });
    if (tile.thread_rank() == 0) best[i / tile.size()] = winner.index;
    positive_before[i] = cg::exclusive_scan(tile, scores[i] > 0 ? 1 : 0);
}
