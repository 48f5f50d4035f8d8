/* A whole program for GPUs, in CUDA's spelling or in HIP's. It prints one line from a kernel, and then its
 * verdict. NVIDIA's nvcc accepts it too. */
#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>
#define API(name) hip##name
#define BALLOT(vote) __ballot(vote)
#define SHUFFLE_DOWN(value, distance) __shfl_down(value, distance)
#else
#include <cooperative_groups.h>
#define API(name) cuda##name
#define BALLOT(vote) __ballot_sync(~0U, vote)
#define SHUFFLE_DOWN(value, distance) __shfl_down_sync(~0U, value, distance)
#endif

#undef NDEBUG
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

static int failures;
#define EXPECT(condition) ((condition) ? 0 : (failures++, printf("FAIL line %d: %s\n", __LINE__, #condition)))
#define CALL(call) EXPECT(API(call) == API(Success))

enum { BLOCKS = 2, THREADS = 128, COUNT = BLOCKS * THREADS, REALS = 6, INTEGERS = 8 };

struct line {
    char tag;
    double slope;
    int offsets[3];
};

struct results {
    int mirrored[COUNT];
    int odd_count, greatest, least, first_block;
    long long total;
    float weight;
    float reals[REALS];
    double wide;
    int integers[INTEGERS];
    bool time_passed;
};

__constant__ int scale[2];
__device__ int visits = 40;
__device__ int *counter = &visits;

/* It changes only its own copy. */
__device__ int height(line own, int x)
{
    own.offsets[x % 3] += own.tag;
    return (int)(own.slope * x) + own.offsets[x % 3];
}

__device__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

template <class T, class Function> __global__ void gather(results *__restrict__ out, line given, Function f)
{
    __shared__ T tile[THREADS];
    extern __shared__ int partial[];
    const int rank = threadIdx.y * blockDim.x + threadIdx.x, i = blockIdx.x * THREADS + rank;
    tile[rank] = f(height(given, i)) + height(given, 0);
    __syncthreads();
    out->mirrored[i] = tile[THREADS - 1 - rank];

    int sum = i * scale[1];
    for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += SHUFFLE_DOWN(sum, distance);
    const int odd = __popcll(BALLOT(i % 2));
    if (rank % warpSize == 0) {
        partial[rank / warpSize] = sum;
        atomicAdd(&out->odd_count, odd);
    }
    __syncthreads();
    if (rank < THREADS / warpSize) atomicAdd((unsigned long long *)&out->total, partial[rank]);
    atomicMax(&out->greatest, i - 5);
    atomicMin(&out->least, i - 5);
    atomicAdd(&out->weight, 0.5f);
    if (rank == 0) atomicAdd(counter, 1), atomicCAS(&out->first_block, 0, 7);
}

/* x is 0.75, and `near_one` is 1 + 2^-12. */
__global__ void __launch_bounds__(64) compute(results *out, float x, float near_one, int n)
{
    const long long start = clock64();
    float *const real = out->reals;
    int *const integer = out->integers;
    real[0] = sinf(x * 1e5f);
    real[1] = erfcf(x) + expf(x) / sqrtf(x);
    real[2] = fmodf(1e10f, x * 4);
    real[3] = frexpf(x * 64, &integer[0]);
    real[4] = near_one * near_one - 1;
    real[5] = __fmul_rn(near_one, near_one) - 1;
    out->wide = log((double)x);
    integer[1] = (int)(x * 1e20f);
    integer[2] = (int)(unsigned)-(x * 4);
    integer[3] = (int)(x * -1e20);
    integer[4] = (int)sqrtf(-x);
    integer[5] = fibonacci(n);
    integer[6] = (int)lroundf(x * 2);
    integer[7] = (int)BALLOT(x > 0); /* in a warp of one */
    printf("%s %c%d%% %zu %.2f\n", "kernel:", 'n', -n, sizeof(line) << 32, x);
    out->time_passed = clock64() != start;
}

__global__ void insist(int limit)
{
    assert(threadIdx.x < limit);
}

__global__ void reverse(int *values)
{
    const int i = blockIdx.x * THREADS + threadIdx.x, opposite = values[COUNT - 1 - i];
    cooperative_groups::this_grid().sync();
    values[i] = opposite + 1;
}

static void negate(void *value)
{
    *(int *)value *= -1;
}

/* `values` starts with `first`. */
static void replay_a_grid(int *values, int first)
{
    API(Stream_t) stream;
    API(Graph_t) graph;
    API(GraphExec_t) ready;
    void *arguments[] = {&values};
    int last = 0;
    CALL(StreamCreate(&stream));
    CALL(StreamBeginCapture(stream, API(StreamCaptureModeGlobal)));
    CALL(LaunchCooperativeKernel((void *)reverse, BLOCKS, THREADS, arguments, 0, stream));
    CALL(MemcpyAsync(&last, values + COUNT - 1, sizeof last, API(MemcpyDeviceToHost), stream));
    CALL(LaunchHostFunc(stream, negate, &last));
    CALL(StreamEndCapture(stream, &graph));
    CALL(GraphInstantiate(&ready, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 3; i++) CALL(GraphLaunch(ready, stream));
    CALL(StreamSynchronize(stream));
    EXPECT(last == -(first + 3));
}

static bool is_near(double got, double wanted, double error = 1e-6)
{
    return fabs(got - wanted) <= error * fabs(wanted);
}

int main()
{
    static results got;
    results *out = nullptr;
    const int factors[] = {0, 3}, step = 2;
    const line given = {5, 1.5, {10, 20, 30}};
    CALL(Malloc(&out, sizeof got));
    CALL(Memset(out, 0, sizeof got));
    CALL(MemcpyToSymbol(scale, factors, sizeof factors));
    const auto twice = [step] __device__(int x) { return x * step; };
    gather<short><<<BLOCKS, dim3(THREADS / 2, 2), THREADS / 32 * sizeof(int)>>>(out, given, twice);
    compute<<<1, 1>>>(out, 0.75f, 1 + 0x1p-12f, 10);
    insist<<<1, 4>>>(4);
    CALL(GetLastError());
    CALL(Memcpy(&got, out, sizeof got, API(MemcpyDeviceToHost)));

    int wrong = 0, visited = 0;
    for (int i = 0; i < COUNT; i++) {
        const int from = i ^ (THREADS - 1);
        wrong += got.mirrored[i] != (from * 3 / 2 + given.offsets[from % 3] + 5) * step + 15;
    }
    EXPECT(wrong == 0);
    EXPECT(got.total == 3 * COUNT * (COUNT - 1) / 2 && got.odd_count == COUNT / 2);
    EXPECT(got.least == -5 && got.greatest == COUNT - 6 && got.weight == COUNT / 2 && got.first_block == 7);
    CALL(MemcpyFromSymbol(&visited, visits, sizeof visited));
    EXPECT(visited == 40 + BLOCKS);

    EXPECT(is_near(got.reals[0], sin(75000.0)) && is_near(got.wide, log(0.75), 1e-15));
    EXPECT(is_near(got.reals[1], erfc(0.75) + exp(0.75) / sqrt(0.75)));
    EXPECT(got.reals[2] == 1 && got.reals[3] == 0.75f && got.integers[0] == 6);
    const bool was_fused = got.reals[4] == 0x1p-11f + 0x1p-24f;
    EXPECT((was_fused || got.reals[4] == 0x1p-11f) && got.reals[5] == 0x1p-11f);
    EXPECT(got.integers[1] == INT_MAX && got.integers[2] == 0 && got.integers[3] == INT_MIN);
    EXPECT(got.integers[4] == 0 && got.integers[5] == 55 && got.integers[6] == 2);
    EXPECT(got.integers[7] == 1 && got.time_passed);

    replay_a_grid(out->mirrored, got.mirrored[0]);

    insist<<<1, 4>>>(3);
    EXPECT(API(DeviceSynchronize)() == API(ErrorAssert));
    puts(failures ? "FAILED" : was_fused ? "passed, with fused multiply-adds" : "passed, unfused");
    return failures != 0;
}
