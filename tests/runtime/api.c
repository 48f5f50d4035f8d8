/* The runtime API from C. On check, work runs only when something waits for it, so order that is missing
 * shows. */
#include "checks.h"

#include <gridwork/runtime/blas.h>
#include <gridwork/runtime/hip.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void reset(void)
{
    cudaDeviceReset();
}

__attribute__((constructor)) static void set_up(void)
{
    test_clean_up = reset;
}

static struct cudaDeviceProp properties(void)
{
    struct cudaDeviceProp found;
    OK(cudaGetDeviceProperties(&found, 0));
    return found;
}

static bool is_an_a100(void)
{
    return strstr(properties().name, " as A100");
}

TEST(a_cpu_answers_as_an_a100)
{
    if (!is_an_a100()) test_skip("the device is %s", properties().name);
    const struct cudaDeviceProp found = properties();
    CHECK(found.major == 8 && found.minor == 0 && found.multiProcessorCount == 108 && found.warpSize == 32);
    CHECK(found.sharedMemPerBlock == 49152 && found.sharedMemPerBlockOptin == 166912);
    int value;
    OK(cudaGetDeviceCount(&value));
    CHECK_EQ(value, 1);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxBlockDimZ, 0));
    CHECK_EQ(value, 64);
    OK(hipDeviceGetAttribute(&value, hipDeviceAttributeMaxSharedMemoryPerBlock, 0));
    CHECK_EQ(value, 49152);
    REFUSED(cudaDeviceGetAttribute(&value, (enum cudaDeviceAttr)44, 0), cudaErrorInvalidValue);
    REFUSED(cudaSetDevice(1), cudaErrorInvalidDevice);

    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, &add_name, 256, 0));
    CHECK_EQ(value, 8);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, &add_name, 256, 40000));
    CHECK_EQ(value, 4);
    size_t bytes;
    OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, &add_name, 4, 256));
    CHECK_EQ(bytes, 164 * 1024 / 4 - 1024);
}

TEST(errors_have_names_in_both_spellings)
{
    CHECK(strcmp(cudaGetErrorName(cudaErrorMemoryAllocation), "cudaErrorMemoryAllocation") == 0);
    CHECK(strcmp(hipGetErrorName(hipErrorMemoryAllocation), "hipErrorOutOfMemory") == 0);
    CHECK(strcmp(hipGetErrorName(hipErrorInvalidValue), "hipErrorInvalidValue") == 0);
    CHECK(strcmp(cudaGetErrorString(cudaErrorInvalidValue), "invalid argument") == 0);
}

static cudaError_t launch_shaped(int *data, dim3 grid, dim3 block, size_t shared_bytes)
{
    return cudaLaunchKernel(&add_name, grid, block, (void *[]){&(char){1}, (void *)&data, &(short){1}},
                            shared_bytes, NULL);
}

TEST(a_refusal_is_not_sticky_and_stops_no_later_work)
{
    int *const data = new_zeros(), host[2 * ITEMS] = {0};
    const dim3 one = {1, 1, 1}, all = {ITEMS, 1, 1};
    OK(add_on(NULL, data, 2));
    REFUSED(launch_shaped(data, one, (dim3){1025, 1, 1}, 0), cudaErrorInvalidConfiguration);
    REFUSED(launch_shaped(data, one, (dim3){64, 32, 1}, 0), cudaErrorInvalidConfiguration);
    REFUSED(launch_shaped(data, (dim3){0, 1, 1}, one, 0), cudaErrorInvalidConfiguration);
    REFUSED(launch_shaped(data, (dim3){1, 65536, 1}, one, 0), cudaErrorInvalidConfiguration);
    REFUSED(launch_shaped(data, one, all, 49153), cudaErrorInvalidValue);
    REFUSED(cudaLaunchKernel(data, one, one, NULL, 0, NULL), cudaErrorInvalidDeviceFunction);
    REFUSED(cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    REFUSED(cudaMemcpy(data, data + 1, BYTES / 2, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
    REFUSED(cudaMemcpy(data, host, 4, (enum cudaMemcpyKind)9), cudaErrorInvalidMemcpyDirection);
    REFUSED(cudaMemset(data + 1, 0, BYTES), cudaErrorInvalidValue);
    REFUSED(cudaFree(data + 1), cudaErrorInvalidValue);
    REFUSED(cudaMemcpyToSymbol(host, host, 4, 0, cudaMemcpyHostToDevice), cudaErrorInvalidSymbol);
    REFUSED(cudaMalloc(&(void *){NULL}, SIZE_MAX / 2), cudaErrorMemoryAllocation);
    REFUSED(cudaFuncSetAttribute(&add_name, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20),
            cudaErrorInvalidValue);
    OK(cudaFuncSetAttribute(&add_name, cudaFuncAttributeMaxDynamicSharedMemorySize, 49153));
    OK(launch_shaped(data, one, all, 49153));
    CHECK_EQ(last_of(data), 3);
    OK(cudaFree(data));
    REFUSED(cudaFree(data), cudaErrorInvalidValue);
}

TEST(a_blocking_copy_hears_of_a_failure_on_a_blocking_stream)
{
    int *data = new_zeros(), value;
    OK(cudaLaunchKernel(&expect_name, (dim3){1, 1, 1}, (dim3){1, 1, 1}, (void *[]){(void *)&data, &(int){1}},
                        0, new_stream(cudaStreamDefault)));
    CHECK_EQ(cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost), cudaErrorAssert);
}

TEST(a_failed_assert_is_printed_and_sticks_until_a_reset)
{
    int *data = new_zeros();
    OK(cudaMemset(data + 37, 1, 1));
    FILE *const log = tmpfile();
    const int saved = dup(STDERR_FILENO);
    CHECK(log && saved >= 0);
    dup2(fileno(log), STDERR_FILENO);
    const cudaError_t launched = cudaLaunchKernel(&expect_name, (dim3){2, 1, 1}, (dim3){32, 1, 1},
                                                  (void *[]){(void *)&data, &(int){0}}, 0, NULL);
    const cudaError_t waited = cudaDeviceSynchronize();
    dup2(saved, STDERR_FILENO);
    close(saved);
    char text[1024] = "";
    CHECK(pread(fileno(log), text, sizeof text - 1, 0) > 0);
    fclose(log);
    CHECK_CONTAINS(text, "kernels.gw.c:10: expect: block: [1,0,0], thread: [5,0,0] Assertion "
                         "`data[gw_global_id(0)] == wanted` failed.\n");
    OK(launched);
    CHECK_EQ(waited, cudaErrorAssert);
    CHECK_EQ(cudaGetLastError(), cudaErrorAssert);
    CHECK_EQ(cudaGetLastError(), cudaErrorAssert);
    CHECK_EQ(add_on(NULL, data, 2), cudaErrorAssert);
    OK(cudaDeviceReset());
    REFUSED(cudaFree(data), cudaErrorInvalidValue);
    CHECK_EQ(last_of(new_zeros()), 0);
}

TEST(the_legacy_stream_is_ordered_with_blocking_ones)
{
    int *const data = new_zeros(), *const pinned = new_pinned();
    cudaStream_t first = new_stream(cudaStreamDefault), second = new_stream(cudaStreamDefault);
    OK(add_on(first, data, 2));
    OK(add_on(NULL, data, 4));
    OK(add_on(cudaStreamPerThread, data, 8));
    OK(add_on(cudaStreamLegacy, data, 16));
    OK(cudaMemcpyAsync(pinned, data, BYTES, cudaMemcpyDeviceToHost, second));
    OK(cudaStreamSynchronize(second));
    CHECK_EQ(pinned[0], 30);
    OK(add_on(first, data, 2));
    CHECK_EQ(last_of(data), 32);
    OK(cudaStreamDestroy(first));
    REFUSED(add_on(first, data, 2), cudaErrorInvalidResourceHandle);
}

static void note_first(void *pinned)
{
    ((int *)pinned)[1] = -((int *)pinned)[0];
}

TEST(events_queries_and_host_functions_order_work)
{
    int *const data = new_zeros(), *const pinned = new_pinned();
    cudaStream_t first = new_stream(cudaStreamNonBlocking), second = new_stream(cudaStreamNonBlocking);
    cudaEvent_t start, end;
    float milliseconds = -1;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventQuery(start));
    REFUSED(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
    OK(add_on(first, data, 2));
    OK(cudaEventRecord(start, first));
    OK(cudaStreamWaitEvent(second, start, 0));
    OK(cudaMemcpyAsync(pinned, data, BYTES, cudaMemcpyDefault, second));
    OK(cudaEventRecord(end, second));
    while (cudaEventQuery(end) == cudaErrorNotReady) continue;
    CHECK_EQ(pinned[0], 2);
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    CHECK(milliseconds >= 0);

    OK(add_on(first, pinned, 2));
    while (cudaStreamQuery(first) == cudaErrorNotReady) continue;
    OK(cudaGetLastError());
    CHECK_EQ(pinned[0], 4);
    OK(add_on(first, pinned, 2));
    OK(cudaLaunchHostFunc(first, note_first, pinned));
    OK(add_on(first, pinned, 2));
    OK(cudaStreamSynchronize(first));
    CHECK_EQ(pinned[1], -4);
    OK(cudaEventDestroy(start));
    OK(cudaEventDestroy(end));
    REFUSED(cudaEventRecord(end, NULL), cudaErrorInvalidResourceHandle);
}

TEST(pageable_memory_is_the_programs_again_when_a_copy_returns)
{
    int *const data = new_zeros(), host[ITEMS] = {[ITEMS - 1] = 5};
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    OK(cudaMemcpyAsync(data, host, BYTES, cudaMemcpyHostToDevice, stream));
    host[ITEMS - 1] = 100;
    OK(add_on(stream, data, 2));
    OK(cudaMemcpyAsync(host, data, BYTES, cudaMemcpyDeviceToHost, stream));
    CHECK_EQ(host[ITEMS - 1], 7);
}

TEST(kernels_reach_registered_memory_by_either_pointer)
{
    static int host[2 * ITEMS];
    void *mapped;
    REFUSED(cudaHostGetDevicePointer(&mapped, host, 0), cudaErrorInvalidValue);
    OK(cudaHostRegister(host, sizeof host, cudaHostRegisterMapped));
    REFUSED(cudaHostRegister(host + 1, 4, 0), cudaErrorHostMemoryAlreadyRegistered);
    OK(cudaHostGetDevicePointer(&mapped, host + ITEMS, 0));
    host[ITEMS] = 1;
    OK(add_on(NULL, mapped, 2));
    host[0] = 10;
    OK(add_on(NULL, host, 4));
    OK(cudaDeviceSynchronize());
    CHECK(host[0] == 14 && host[ITEMS] == 3);
    host[2 * ITEMS - 1] = 9;
    CHECK_EQ(last_of(mapped), 9);
    OK(cudaHostUnregister(host));
    REFUSED(cudaHostUnregister(host), cudaErrorHostMemoryNotRegistered);
}

TEST(boxes_are_set_and_copied)
{
    struct cudaPitchedPtr cube;
    OK(cudaMalloc3D(&cube, make_cudaExtent(5, 4, 3)));
    CHECK_EQ(cube.pitch, 512);
    OK(cudaMemset3D(cube, 7, make_cudaExtent(5, 4, 3)));
    char block[2][2][3] = {{"ab", "cd"}, {"ef", "gh"}}, whole[3][4][5];
    OK(cudaMemcpy3DAsync(&(struct cudaMemcpy3DParms){.srcPtr = {block, 3, 3, 2},
                                                     .dstPtr = cube,
                                                     .dstPos = {3, 1, 1},
                                                     .extent = {2, 2, 2},
                                                     .kind = cudaMemcpyHostToDevice},
                         NULL));
    OK(cudaMemcpy2D(whole, 5, cube.ptr, cube.pitch, 5, 12, cudaMemcpyDeviceToHost));
    CHECK(whole[1][1][3] == 'a' && whole[2][2][4] == 'h' && whole[2][3][4] == 7 && whole[1][1][2] == 7);
    REFUSED(cudaMemcpy2D(whole, 4, cube.ptr, cube.pitch, 5, 2, cudaMemcpyDefault),
            cudaErrorInvalidPitchValue);
}

TEST(a_peer_copy_follows_all_work)
{
    int *const from = new_zeros(), *const to = new_zeros();
    OK(add_on(new_stream(cudaStreamNonBlocking), from, 2));
    OK(cudaMemcpyPeer(to, 0, from, 0, BYTES));
    CHECK_EQ(last_of(to), 2);
    REFUSED(cudaMemcpyPeer(to, 99, from, 0, BYTES), cudaErrorInvalidDevice);
}

TEST(memory_is_described_and_counted)
{
    size_t before, after, total;
    void *pooled, *managed;
    cudaMemPool_t pool;
    uint64_t used;
    OK(cudaMemGetInfo(&before, &total));
    OK(cudaMallocAsync(&pooled, 1 << 20, NULL));
    OK(cudaMemGetInfo(&after, &total));
    CHECK(before <= total && before - after == 1 << 20);
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    CHECK_EQ(used, 1 << 20);

    OK(cudaMallocManaged(&managed, BYTES, cudaMemAttachGlobal));
    const void *const by_type[] = {&used, new_pinned() + 1, (char *)pooled + 9, managed};
    for (int type = 0; type < 4; type++) {
        struct cudaPointerAttributes found;
        OK(cudaPointerGetAttributes(&found, by_type[type]));
        CHECK_EQ(found.type, type);
    }
    OK(cudaMemPrefetchAsync(managed, BYTES, cudaCpuDeviceId, NULL));
    REFUSED(cudaMemPrefetchAsync(pooled, BYTES, 0, NULL), cudaErrorInvalidValue);
    OK(cudaFreeAsync(pooled, NULL));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    CHECK_EQ(used, 0);
}

static void *add_often(void *data)
{
    for (int i = 0; i < 50; i++) add_on(i % 5 ? cudaStreamPerThread : NULL, data, 2);
    return NULL;
}

TEST(threads_share_the_device)
{
    pthread_t threads[3];
    int *const data[] = {new_zeros(), new_zeros(), new_zeros()};
    for (int i = 0; i < 3; i++) CHECK_EQ(pthread_create(&threads[i], NULL, add_often, data[i]), 0);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < 3; i++) CHECK_EQ(last_of(data[i]), 100);
}

TEST(a_blas_handle_keeps_its_settings)
{
    cublasHandle_t handle;
    cublasMath_t mode;
    CHECK_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
    CHECK_EQ(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH), CUBLAS_STATUS_SUCCESS);
    CHECK_EQ(cublasGetMathMode(handle, &mode), CUBLAS_STATUS_SUCCESS);
    CHECK_EQ(mode, CUBLAS_TF32_TENSOR_OP_MATH);
    CHECK_EQ(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);
}
