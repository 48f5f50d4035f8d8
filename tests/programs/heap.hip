/* malloc, free, new and delete in kernels. It also holds the little that HIP's textures and surfaces do not
 * share with CUDA's, which saves building another program. */
#define NDEBUG
#include <assert.h>
#include <hip/hip_runtime.h>
#include <stdio.h>

static int failures;

#define EXPECT(...) ((__VA_ARGS__) ? 0 : (failures++, printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))
#define OK(...) EXPECT((__VA_ARGS__) == hipSuccess)

enum { HEAP_BYTES = 1 << 16, ITEMS = 96 };

struct Tally {
    int *blocks[ITEMS];
    int refused, spoilt;
};

/* Only an assert calls it, so it need not be defined. */
__device__ bool is_valid(int index);

__global__ void asserts_with_what_is_missing()
{
    assert(is_valid(threadIdx.x));
}

/* Each round checks and frees the item's block, and takes one of another size, which may be memory that
 * another group has just freed. */
__global__ void churn(Tally *tally, int rounds, int least_words, bool keeps_last)
{
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    int *block = tally->blocks[id];
    for (int round = 0; round < rounds; round++) {
        for (int i = 1; block && i < block[0]; i += 3)
            if (block[i] != id) atomicAdd(&tally->spoilt, 1);
        delete[] block;
        block = NULL;
        if (round == rounds - 1 && !keeps_last) break;
        const int words = least_words + (id * 7 + round * 13) % 90;
        block = (int *)malloc(words * sizeof(int));
        if (!block) atomicAdd(&tally->refused, 1);
        if ((size_t)block % 16) atomicAdd(&tally->spoilt, 1);
        for (int i = 1; block && i < words; i += 3) block[i] = id;
        if (block) block[0] = words;
    }
    tally->blocks[id] = block;
}

static void test_heap()
{
    OK(hipDeviceSetLimit(hipLimitMallocHeapSize, HEAP_BYTES));
    Tally *tally;
    OK(hipMallocManaged(&tally, sizeof *tally));
    *tally = {};
    const auto refusals = [&](int groups, int size, int rounds, int least_words, bool keeps_last) {
        tally->refused = 0;
        churn<<<groups, size>>>(tally, rounds, least_words, keeps_last);
        OK(hipDeviceSynchronize());
        return tally->refused;
    };
    /* Together, these take more than the heap holds. */
    EXPECT(refusals(2, ITEMS / 2, 6, 1, true) == 0);
    EXPECT(refusals(2, ITEMS / 2, 2, 1, false) == 0);
    /* What was freed has merged again. */
    EXPECT(refusals(1, 1, 2, HEAP_BYTES / 4 - 4, false) == 0);
    EXPECT(refusals(1, 1, 2, HEAP_BYTES / 4, false) == 1);
    EXPECT(refusals(1, 8, 1, HEAP_BYTES / 4 * 2 / 7, true) == 5);
    EXPECT(refusals(1, 8, 1, 0, false) == 0);
    EXPECT(tally->spoilt == 0);
    EXPECT(hipDeviceSetLimit(hipLimitMallocHeapSize, 2 * HEAP_BYTES) == hipErrorInvalidValue);
    OK(hipFree(tally));
}

texture<short, hipTextureType1D> numbers;

/* Past its edge, a surface gives zero where CUDA's would trap. */
__global__ void read_all(int *out, hipTextureObject_t object, hipSurfaceObject_t cells)
{
    short cell;
    surf1Dread(&cell, cells, 2 * threadIdx.x);
    out[threadIdx.x] = 100 * tex1D<short>(object, threadIdx.x) + 10 * cell + tex1Dfetch(numbers, 0);
}

static void test_textures()
{
    const hipChannelFormatDesc format = hipCreateChannelDesc<short>();
    const short texels[] = {1, 2};
    hipResourceDesc resource = {hipResourceTypeArray};
    hipArray *&array = resource.res.array.array;
    OK(hipMallocArray(&array, &format, 2, 0, hipArraySurfaceLoadStore));
    OK(hipMemcpy2DToArray(array, 0, 0, texels, 4, 4, 1, hipMemcpyHostToDevice));
    const hipTextureDesc desc = {{hipAddressModeClamp}};
    hipTextureObject_t object = nullptr;
    hipSurfaceObject_t cells = nullptr;
    OK(hipCreateTextureObject(&object, &resource, &desc, nullptr));
    OK(hipCreateSurfaceObject(&cells, &resource));
    OK(hipBindTextureToArray(numbers, array));
    int *out;
    OK(hipMallocManaged(&out, 3 * sizeof *out));
    read_all<<<1, 3>>>(out, object, cells);
    OK(hipDeviceSynchronize());
    EXPECT(out[0] == 111 && out[1] == 221 && out[2] == 201);
    OK(hipDestroyTextureObject(object));
    OK(hipDestroySurfaceObject(cells));
    OK(hipFreeArray(array));
    OK(hipFree(out));
}

/* This ends the device's work, so it comes last. */
static void test_freeing_twice()
{
    Tally *tally;
    OK(hipMallocManaged(&tally, sizeof *tally));
    *tally = {};
    churn<<<1, 1>>>(tally, 1, 1, true);
    OK(hipDeviceSynchronize());
    int *const block = tally->blocks[0];
    churn<<<1, 1>>>(tally, 1, 1, false);
    OK(hipDeviceSynchronize());
    tally->blocks[0] = block;
    churn<<<1, 1>>>(tally, 1, 1, false);
    EXPECT(hipDeviceSynchronize() == hipErrorAssert);
}

int main()
{
    test_heap();
    test_textures();
    test_freeing_twice();
    return failures != 0;
}
