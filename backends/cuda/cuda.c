/* NVIDIA GPUs, through the driver API of CUDA 12 and later. */
#include "../gpu/gpu.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define SYMBOLS(X) \
    X(cuInit) X(cuGetErrorName) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) \
    X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) X(cuCtxPushCurrent) \
    X(cuCtxPopCurrent) X(cuMemAlloc) X(cuMemHostAlloc) X(cuMemAllocManaged) X(cuMemFree) \
    X(cuMemFreeHost) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) \
    X(cuFuncGetAttribute) \
    X(cuFuncSetAttribute) X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamQuery) \
    X(cuStreamWaitEvent) X(cuMemcpyAsync) X(cuMemsetD8Async) X(cuLaunchKernel) X(cuEventCreate) \
    X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) X(cuCtxGetCurrent) X(cuCtxSetCurrent) \
    X(cuStreamGetCtx) X(cuMemcpy3DAsync) X(cuCtxEnablePeerAccess) X(cuLaunchCooperativeKernel) \
    X(cuLaunchHostFunc) X(cuEventQuery) X(cuThreadExchangeStreamCaptureMode) X(cuStreamBeginCapture) \
    X(cuStreamEndCapture) X(cuGraphDestroy) X(cuGraphInstantiateWithFlags) X(cuGraphExecDestroy) \
    X(cuGraphLaunch)
/* clang-format on */

static struct {
    SYMBOLS(GPU_SYMBOL_FIELD)
    GPU_SYMBOL_FIELD(cuEventElapsedTime)
} api;

static gw_status load(void)
{
    static const char *const libraries[] = {"libcuda.so.1", NULL};
    static const gpu_symbol symbols[] = {/* New headers rename this one to a symbol that drivers before 12.8
                                            lack; its arguments are the same. */
                                         {"cuEventElapsedTime", &api.cuEventElapsedTime},
                                         SYMBOLS(GPU_SYMBOL_ROW)};
    void *library = NULL;
    const gw_status status = gw_gpu_open_library(libraries, &library);
    return status != GW_OK ? status : gw_gpu_find_symbols(library, symbols, sizeof symbols / sizeof *symbols);
}

static gpu_error classify(int code)
{
    /* CUDA 12.0's header has no names for these. */
    enum { ERROR_CONTAINED = 226, ERROR_TENSOR_MEMORY_LEAK = 721 };
    switch (code) {
    case CUDA_ERROR_NOT_READY: return GPU_ERROR_NOT_READY;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY: return GPU_ERROR_NO_DEVICE;
    case CUDA_ERROR_OUT_OF_MEMORY: return GPU_ERROR_MEMORY;
    case CUDA_ERROR_NOT_FOUND:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return GPU_ERROR_IMAGE;
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION: return GPU_ERROR_IMAGE_TOO_NEW;
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE: return GPU_ERROR_GRID_TOO_LARGE;
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED: return GPU_ERROR_CANNOT_CAPTURE;
    case ERROR_CONTAINED:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE: return GPU_ERROR_STICKY;
    default: return GPU_ERROR_OTHER;
    }
}

static const char *error_name(int code)
{
    /* The toolkit's link-time stub fails even this call. */
    if (code == CUDA_ERROR_STUB_LIBRARY) return "CUDA_ERROR_STUB_LIBRARY";
    const char *name = NULL;
    return api.cuGetErrorName((CUresult)code, &name) == CUDA_SUCCESS ? name : NULL;
}

/* 90 for "sm_90" or "compute_90a". `suffix` gets what follows the number. */
static unsigned capability_of(const char *target, const char **suffix)
{
    const char *const digits = target + strcspn(target, "0123456789");
    *suffix = digits + strspn(digits, "0123456789");
    return (unsigned)strtoul(digits, NULL, 10);
}

/* Code runs on its own capability and later ones: a cubin only within its major version, as does the PTX of a
 * family target ("f"), and an architecture-specific target ("a") on no later one. */
static unsigned rank_image(const gpu_description *device, const gw_image *image)
{
    enum { CUBIN_BONUS = 1 << 16 };
    const bool is_cubin = strcmp(image->format, "cubin") == 0;
    if (!is_cubin && strcmp(image->format, "ptx") != 0) return 0;
    const char *suffix = NULL;
    const unsigned present = capability_of(device->target, &suffix);
    const unsigned built = capability_of(image->target, &suffix);
    if (built > present || (*suffix == 'a' && built != present)) return 0;
    if ((is_cubin || *suffix == 'f') && built / 10 != present / 10) return 0;
    return (is_cubin ? CUBIN_BONUS : 0) + 2 * built + (*suffix != '\0');
}

static gpu_result start(int *device_count)
{
    const gpu_result result = GPU_CALL(cuInit, 0);
    return result.code != 0 ? result : GPU_CALL(cuDeviceGetCount, device_count);
}

static gpu_result describe(int index, gpu_description *description, gw_device_info *info)
{
    uint32_t major = 0, minor = 0, has_grids = 0;
    const struct {
        CUdevice_attribute attribute;
        uint32_t *value;
    } queries[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &info->max_groups_per_dispatch[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &info->max_groups_per_dispatch[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &info->max_groups_per_dispatch[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &info->max_group_size[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &info->max_group_size[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &info->max_group_size[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_group_items},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &info->max_shared_bytes},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &info->subgroup_size},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->processors},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &info->max_items_per_processor},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &info->shared_bytes_per_processor},
        {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, &has_grids},
    };
    CUdevice device = 0;
    size_t memory_bytes = 0;
    gpu_result result = GPU_CALL(cuDeviceGet, &device, index);
    if (result.code == 0)
        result =
            GPU_CALL(cuDeviceGetName, description->product, (int)sizeof description->product - 1, device);
    if (result.code == 0) result = GPU_CALL(cuDeviceTotalMem, &memory_bytes, device);
    for (size_t i = 0; result.code == 0 && i < sizeof queries / sizeof *queries; i++)
        result = GPU_CALL(cuDeviceGetAttribute, (int *)queries[i].value, queries[i].attribute, device);
    if (!has_grids) description->why_no_grids = "its driver offers none";
    info->memory_bytes = memory_bytes;
    info->max_items_per_dispatch = UINT64_MAX;
    snprintf(description->target, sizeof description->target, "sm_%u%u", major, minor);
    return result;
}

static gpu_result retain_context(int index, void **context)
{
    CUdevice device = 0;
    CUcontext primary = NULL;
    gpu_result result = GPU_CALL(cuDeviceGet, &device, index);
    if (result.code == 0) result = GPU_CALL(cuDevicePrimaryCtxRetain, &primary, device);
    *context = primary;
    return result;
}

static gpu_result enter(int index, void *context, int *pushed)
{
    (void)index;
    CUcontext current = NULL;
    const gpu_result result = GPU_CALL(cuCtxGetCurrent, &current);
    *pushed = current != context;
    return result.code != 0 || !*pushed ? result : GPU_CALL(cuCtxPushCurrent, context);
}

static gpu_result leave(int index, int pushed)
{
    (void)index;
    CUcontext popped = NULL;
    return pushed ? GPU_CALL(cuCtxPopCurrent, &popped) : GPU_SUCCESS;
}

static gpu_result make_current(int index, void *context)
{
    (void)index;
    return GPU_CALL(cuCtxSetCurrent, context);
}

/* 64-bit hosts have unified addressing, so a device address is a pointer. */
static gpu_result allocate(gw_memory_kind kind, size_t bytes, void **pointer)
{
    if (kind == GW_MEMORY_HOST)
        return GPU_CALL(cuMemHostAlloc, pointer, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr address = 0;
    const gpu_result result = kind == GW_MEMORY_MANAGED
                                  ? GPU_CALL(cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL)
                                  : GPU_CALL(cuMemAlloc, &address, bytes);
    _Static_assert(sizeof address == sizeof *pointer, "CUDA needs a 64-bit host");
    memcpy((void *)pointer, &address, sizeof address);
    return result;
}

static gpu_result release(void *pointer)
{
    return GPU_CALL(cuMemFree, (CUdeviceptr)pointer);
}

static gpu_result release_host(void *pointer)
{
    return GPU_CALL(cuMemFreeHost, pointer);
}

static void reach_peer(int index, int peer, void *peer_context)
{
    (void)index, (void)peer;
    api.cuCtxEnablePeerAccess(peer_context, 0);
}

static gpu_result load_module(const void *image, void **module)
{
    CUmodule loaded = NULL;
    const gpu_result result = GPU_CALL(cuModuleLoadData, &loaded, image);
    *module = loaded;
    return result;
}

static gpu_result unload_module(void *module)
{
    return GPU_CALL(cuModuleUnload, module);
}

static gpu_result find_variable(void *module, const char *name, void **address, size_t *bytes)
{
    CUdeviceptr found = 0;
    const gpu_result result = GPU_CALL(cuModuleGetGlobal, &found, bytes, module, name);
    *address = (void *)(uintptr_t)found; // NOLINT(performance-no-int-to-ptr): the driver's form of a pointer
    return result;
}

static gpu_result find_function(void *module, const char *name, void **function)
{
    CUfunction found = NULL;
    const gpu_result result = GPU_CALL(cuModuleGetFunction, &found, module, name);
    *function = found;
    return result;
}

static gpu_result measure_function(void *function, gw_resources *resources)
{
    const struct {
        CUfunction_attribute attribute;
        uint32_t *value;
    } queries[] = {
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &resources->max_group_items},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &resources->static_shared_bytes},
        {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &resources->private_bytes},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, &resources->registers},
    };
    gpu_result result = GPU_SUCCESS;
    for (size_t i = 0; result.code == 0 && i < sizeof queries / sizeof *queries; i++)
        result = GPU_CALL(cuFuncGetAttribute, (int *)queries[i].value, queries[i].attribute, function);
    return result;
}

static gpu_result allow_dynamic_shared(void *function, uint32_t bytes)
{
    return GPU_CALL(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    (int)bytes);
}

/* A non-blocking stream neither waits for the legacy stream nor has its graph capture broken by it. */
static gpu_result create_stream(void **stream)
{
    CUstream created = NULL;
    const gpu_result result = GPU_CALL(cuStreamCreate, &created, CU_STREAM_NON_BLOCKING);
    *stream = created;
    return result;
}

static gpu_result destroy_stream(void *stream)
{
    return GPU_CALL(cuStreamDestroy, stream);
}

static gpu_result owns_stream(void *stream, bool *is_own)
{
    CUcontext current = NULL, owner = NULL;
    gpu_result result = GPU_CALL(cuCtxGetCurrent, &current);
    if (result.code == 0) result = GPU_CALL(cuStreamGetCtx, stream, &owner);
    *is_own = owner == current;
    return result;
}

static gpu_result wait_stream(void *stream)
{
    return GPU_CALL(cuStreamSynchronize, stream);
}

static gpu_result poll_stream(void *stream)
{
    return GPU_CALL(cuStreamQuery, stream);
}

static gpu_result copy(void *stream, void *to, const void *from, size_t bytes)
{
    return GPU_CALL(cuMemcpyAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
}

/* Not cuMemcpy2DAsync, which may refuse pitches that cuMemAllocPitch did not choose. */
static gpu_result copy_rows(void *stream, const gw_rows *rows)
{
    const CUDA_MEMCPY3D box = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                               .srcDevice = (CUdeviceptr)rows->from,
                               .srcPitch = rows->from_pitch,
                               .srcHeight = rows->count,
                               .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                               .dstDevice = (CUdeviceptr)rows->to,
                               .dstPitch = rows->to_pitch,
                               .dstHeight = rows->count,
                               .WidthInBytes = rows->bytes,
                               .Height = rows->count,
                               .Depth = 1};
    return GPU_CALL(cuMemcpy3DAsync, &box, stream);
}

static gpu_result fill(void *stream, void *pointer, unsigned char byte, size_t bytes)
{
    return GPU_CALL(cuMemsetD8Async, (CUdeviceptr)pointer, byte, bytes, stream);
}

static gpu_result launch(void *stream, void *function, const gpu_launch *shape)
{
    return GPU_CALL(cuLaunchKernel, function, shape->blocks[0], shape->blocks[1], shape->blocks[2],
                    shape->threads[0], shape->threads[1], shape->threads[2], shape->shared_bytes, stream,
                    shape->arguments, NULL);
}

static gpu_result launch_grid(void *stream, void *function, const gpu_launch *shape)
{
    return GPU_CALL(cuLaunchCooperativeKernel, function, shape->blocks[0], shape->blocks[1], shape->blocks[2],
                    shape->threads[0], shape->threads[1], shape->threads[2], shape->shared_bytes, stream,
                    shape->arguments);
}

static gpu_result call(void *stream, void (*function)(void *context), void *context)
{
    return GPU_CALL(cuLaunchHostFunc, stream, function, context);
}

static gpu_result create_event(void **event)
{
    CUevent created = NULL;
    const gpu_result result = GPU_CALL(cuEventCreate, &created, CU_EVENT_DEFAULT);
    *event = created;
    return result;
}

static gpu_result destroy_event(void *event)
{
    return GPU_CALL(cuEventDestroy, event);
}

static gpu_result record_event(void *stream, void *event)
{
    return GPU_CALL(cuEventRecord, event, stream);
}

static gpu_result wait_event(void *event)
{
    return GPU_CALL(cuEventSynchronize, event);
}

static gpu_result poll_event(void *event)
{
    return GPU_CALL(cuEventQuery, event);
}

static gpu_result stream_wait_event(void *stream, void *event)
{
    return GPU_CALL(cuStreamWaitEvent, stream, event, CU_EVENT_WAIT_DEFAULT);
}

static gpu_result elapsed(void *first, void *last, float *milliseconds)
{
    return GPU_CALL(cuEventElapsedTime, milliseconds, first, last);
}

static gpu_result relax_capture_mode(int *saved)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    const gpu_result result = GPU_CALL(cuThreadExchangeStreamCaptureMode, &mode);
    *saved = (int)mode;
    return result;
}

static gpu_result restore_capture_mode(int saved)
{
    CUstreamCaptureMode mode = (CUstreamCaptureMode)saved;
    return GPU_CALL(cuThreadExchangeStreamCaptureMode, &mode);
}

static gpu_result begin_capture(void *stream)
{
    return GPU_CALL(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
}

static gpu_result end_capture(void *stream, void **captured)
{
    CUgraph ended = NULL;
    const gpu_result result = GPU_CALL(cuStreamEndCapture, stream, &ended);
    *captured = ended;
    return result;
}

static gpu_result destroy_captured(void *captured)
{
    return GPU_CALL(cuGraphDestroy, captured);
}

static gpu_result instantiate(void *captured, void **graph)
{
    CUgraphExec created = NULL;
    const gpu_result result = GPU_CALL(cuGraphInstantiateWithFlags, &created, captured, 0);
    *graph = result.code == 0 ? created : NULL;
    return result;
}

static gpu_result destroy_graph(void *graph)
{
    return GPU_CALL(cuGraphExecDestroy, graph);
}

static gpu_result launch_graph(void *stream, void *graph)
{
    return GPU_CALL(cuGraphLaunch, graph, stream);
}

static const gpu_driver driver = {
    .name = "cuda",
    .target_setting = "GW_CUDA_ARCHS (gwcc --cuda-arch)",
    .load = load,
    .classify = classify,
    .error_name = error_name,
    .rank_image = rank_image,
    .start = start,
    .describe = describe,
    .retain_context = retain_context,
    .enter = enter,
    .leave = leave,
    .make_current = make_current,
    .allocate = allocate,
    .release = release,
    .release_host = release_host,
    .reach_peer = reach_peer,
    .load_module = load_module,
    .unload_module = unload_module,
    .find_function = find_function,
    .find_variable = find_variable,
    .measure_function = measure_function,
    .allow_dynamic_shared = allow_dynamic_shared,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .owns_stream = owns_stream,
    .wait_stream = wait_stream,
    .poll_stream = poll_stream,
    .copy = copy,
    .copy_rows = copy_rows,
    .fill = fill,
    .launch = launch,
    .launch_grid = launch_grid,
    .call = call,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record_event = record_event,
    .wait_event = wait_event,
    .poll_event = poll_event,
    .stream_wait_event = stream_wait_event,
    .elapsed = elapsed,
    .relax_capture_mode = relax_capture_mode,
    .restore_capture_mode = restore_capture_mode,
    .begin_capture = begin_capture,
    .end_capture = end_capture,
    .destroy_captured = destroy_captured,
    .instantiate = instantiate,
    .destroy_graph = destroy_graph,
    .launch_graph = launch_graph,
};

GPU_DEFINE_BACKEND(cuda, driver);
