// Kernels of ../cases, statement for statement, in CUDA's spelling.
#include "../cases/bench_kernel.h"

__global__ BENCH_GROUP_SIZE(256) void triad(const float *__restrict__ a, const float *__restrict__ b,
                                            float *__restrict__ out, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[i] + 3.0f * b[i];
}

__global__ BENCH_GROUP_SIZE(16, 16) void stencil(const float *__restrict__ in, float *__restrict__ out, int n)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
              i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ BENCH_GROUP_SIZE(256) void reduce(const float *__restrict__ in, float *__restrict__ out, int n)
{
    __shared__ float sums[256];
    const int local = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[local] = i < n ? in[i] : 0.0f;
    __syncthreads();
    for (int offset = 128; offset > 0; offset >>= 1) {
        if (local < offset) sums[local] += sums[local + offset];
        __syncthreads();
    }
    if (local == 0) out[blockIdx.x] = sums[0];
}

__device__ float warp_sum(float value)
{
    for (int offset = warpSize / 2; offset > 0; offset >>= 1)
        value += __shfl_xor_sync(0xffffffff, value, offset);
    return value;
}

__global__ BENCH_GROUP_SIZE(256) void subgroup(const float *__restrict__ in, float *__restrict__ out, int n)
{
    __shared__ float part[256 / 32];
    const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % warpSize,
              index = threadIdx.x / warpSize;
    float value = warp_sum(i < n ? in[i] : 0.0f);
    if (lane == 0) part[index] = value;
    __syncthreads();
    if (index == 0) {
        value = warp_sum(lane < 256 / warpSize ? part[lane] : 0.0f);
        if (threadIdx.x == 0) out[blockIdx.x] = value;
    }
}

__global__ BENCH_GROUP_SIZE(16, 16) void matmul(const float *__restrict__ a, const float *__restrict__ b,
                                                float *__restrict__ out, int n)
{
    __shared__ float tile_a[16][16], tile_b[16][16];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        tile_a[y][x] = a[row * n + t + x];
        tile_b[y][x] = b[(t + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

__global__ BENCH_GROUP_SIZE(16, 16) void transpose(const float *__restrict__ in, float *__restrict__ out,
                                                   int n)
{
    __shared__ float tile[16][17];
    const int x = threadIdx.x, y = threadIdx.y;
    const int x0 = (int)blockIdx.x * 16, y0 = (int)blockIdx.y * 16;
    tile[y][x] = in[(y0 + y) * n + x0 + x];
    __syncthreads();
    out[(x0 + y) * n + y0 + x] = tile[x][y];
}

__global__ BENCH_GROUP_SIZE(256) void scan(const int *__restrict__ in, int *__restrict__ out)
{
    __shared__ int sums[256];
    const int local = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[local] = in[i];
    __syncthreads();
    for (int offset = 1; offset < 256; offset <<= 1) {
        const int earlier = local >= offset ? sums[local - offset] : 0;
        __syncthreads();
        sums[local] += earlier;
        __syncthreads();
    }
    out[i] = sums[local];
}

__global__ BENCH_GROUP_SIZE(256) void histogram(const int *__restrict__ in, int *__restrict__ out, int m)
{
    __shared__ int bins[256];
    const int local = threadIdx.x, base = (int)blockIdx.x * 256 * m + local;
    bins[local] = 0;
    __syncthreads();
    for (int k = 0; k < m; k++) atomicAdd(&bins[in[base + k * 256] & 255], 1);
    __syncthreads();
    atomicAdd(&out[local], bins[local]);
}

__global__ BENCH_GROUP_SIZE(256) void nbody(const float4 *__restrict__ body, float4 *__restrict__ out, int n)
{
    __shared__ float4 tile[256];
    const int local = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 p = body[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int t = 0; t < n; t += 256) {
        tile[local] = body[t + local];
        __syncthreads();
        for (int j = 0; j < 256; j++) {
            const float4 q = tile[j];
            const float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
            const float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), f = q.w * r * r * r;
            ax += dx * f, ay += dy * f, az += dz * f;
        }
        __syncthreads();
    }
    out[i] = make_float4(ax, ay, az, 0.0f);
}

__global__ BENCH_GROUP_SIZE(16, 16) void mandelbrot(int *__restrict__ out, int n, int m)
{
    const int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    const float step = 3.0f / n, cx = px * step - 2.0f, cy = py * step - 1.5f;
    float x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < m && x * x + y * y <= 4.0f) {
        const float next_x = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next_x;
        count++;
    }
    out[py * n + px] = count;
}

__device__ float normal_cdf(float d)
{
    const float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    const float p =
        k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    const float c = 0.39894228f * __expf(-0.5f * d * d) * p;
    return d > 0.0f ? 1.0f - c : c;
}

__global__ BENCH_GROUP_SIZE(256) void blackscholes(const float *__restrict__ price,
                                                   const float *__restrict__ strike,
                                                   const float *__restrict__ years, float *__restrict__ out,
                                                   int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float s = price[i], x = strike[i], t = years[i], v = 0.3f * sqrtf(t);
    const float d = (logf(s / x) + 0.065f * t) / v, e = x * exp(-0.02f * t);
    const float c1 = normal_cdf(d), c2 = normal_cdf(d - v);
    out[i] = s * c1 - e * c2;
    out[n + i] = e * (1.0f - c2) - s * (1.0f - c1);
}

__global__ BENCH_GROUP_SIZE(256) void gridstride(const float *__restrict__ a, const float *__restrict__ b,
                                                 float *__restrict__ out, int n)
{
    __shared__ float sums[256];
    const int local = threadIdx.x;
    float sum = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        sum += a[i] * b[i];
    sums[local] = sum;
    __syncthreads();
    for (int offset = 128; offset > 0; offset >>= 1) {
        if (local < offset) sums[local] += sums[local + offset];
        __syncthreads();
    }
    if (local == 0) out[blockIdx.x] = sums[0];
}
