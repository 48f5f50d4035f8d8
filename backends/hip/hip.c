/* AMD GPUs, through the module API of ROCm 5, 6 and 7. Whichever's headers built this, it runs on all three:
 * the calls and constants used here are the same in each that has them. */
#include "../gpu/gpu.h"

#include <dlfcn.h>
#include <errno.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
#define SYMBOLS(X) \
    X(hipGetErrorName) X(hipGetDeviceCount) X(hipDeviceGetName) X(hipDeviceGetAttribute) \
    X(hipDeviceTotalMem) X(hipGetDevice) X(hipSetDevice) X(hipMalloc) X(hipHostMalloc) \
    X(hipMallocManaged) X(hipFree) X(hipHostFree) X(hipModuleLoadData) X(hipModuleUnload) \
    X(hipModuleGetFunction) X(hipFuncGetAttribute) X(hipStreamCreateWithFlags) X(hipStreamDestroy) \
    X(hipStreamSynchronize) X(hipStreamQuery) X(hipStreamWaitEvent) X(hipMemcpyAsync) X(hipMemsetAsync) \
    X(hipModuleLaunchKernel) X(hipEventCreate) X(hipEventDestroy) X(hipEventRecord) \
    X(hipEventSynchronize) X(hipEventElapsedTime) X(hipGetStreamDeviceId) X(hipMemcpy2DAsync) \
    X(hipModuleGetGlobal) X(hipDeviceCanAccessPeer) X(hipDeviceEnablePeerAccess) X(hipEventQuery) \
    X(hipRuntimeGetVersion) X(hipStreamAddCallback) X(hipStreamIsCapturing)
/* Not looked for before ROCm 6.2, whose change log has the fix for calls that a capture let through. */
#define GRAPH_SYMBOLS(X) \
    X(hipLaunchHostFunc) X(hipThreadExchangeStreamCaptureMode) X(hipStreamBeginCapture) \
    X(hipStreamEndCapture) X(hipGraphDestroy) X(hipGraphInstantiateWithFlags) X(hipGraphExecDestroy) \
    X(hipGraphLaunch)
/* clang-format on */

static struct {
    SYMBOLS(GPU_SYMBOL_FIELD)
    GRAPH_SYMBOLS(GPU_SYMBOL_FIELD)
    hipError_t (*get_properties)(void *properties, int device);
    /* NULL before ROCm 5.5, whose header is the first to declare it. */
    hipError_t (*hipModuleLaunchCooperativeKernel)(hipFunction_t function, unsigned blocks_x,
                                                   unsigned blocks_y, unsigned blocks_z, unsigned threads_x,
                                                   unsigned threads_y, unsigned threads_z,
                                                   unsigned shared_bytes, hipStream_t stream,
                                                   void **arguments);
} api;

static void *library;
static bool has_graphs;

/* Only hipDeviceProp_t has the target's name, and ROCm 6 moved it. The symbol decides the layout. */
enum { TARGET_OFFSET_R0000 = 396, TARGET_OFFSET_R0600 = 1160, PROPERTIES_BYTES = 4096 };
_Static_assert(offsetof(hipDeviceProp_t, gcnArchName) ==
                   (HIP_VERSION_MAJOR >= 6 ? TARGET_OFFSET_R0600 : TARGET_OFFSET_R0000),
               "hipDeviceProp_t has an unknown layout");
static size_t target_offset;

static gw_status load(void)
{
    /* ROCm's own packages do not always put their folder on the loader's path. */
    static const char *const libraries[] = {"libamdhip64.so.7",
                                            "libamdhip64.so.6",
                                            "libamdhip64.so.5",
                                            "/opt/rocm/lib/libamdhip64.so.7",
                                            "/opt/rocm/lib/libamdhip64.so.6",
                                            "/opt/rocm/lib/libamdhip64.so.5",
                                            NULL};
    static const gpu_symbol symbols[] = {SYMBOLS(GPU_SYMBOL_ROW)};
    gw_status status = gw_gpu_open_library(libraries, &library);
    if (status == GW_OK) status = gw_gpu_find_symbols(library, symbols, sizeof symbols / sizeof *symbols);
    if (status != GW_OK) return status;

    static const gpu_symbol cooperative[] = {GPU_SYMBOL_ROW(hipModuleLaunchCooperativeKernel)};
    gw_gpu_find_optional_symbols(library, cooperative, 1);

    gpu_symbol properties = {"hipGetDevicePropertiesR0600", &api.get_properties};
    target_offset = TARGET_OFFSET_R0600;
    if (!dlsym(library, properties.name)) {
        properties.name = "hipGetDeviceProperties";
        target_offset = TARGET_OFFSET_R0000;
    }
    return gw_gpu_find_symbols(library, &properties, 1);
}

/* hipErrorLaunchFailure is not sticky: HIP also returns it for a launch that it merely refused. */
static gpu_error classify(int code)
{
    switch (code) {
    case hipErrorNotReady: return GPU_ERROR_NOT_READY;
    case hipErrorNoDevice: return GPU_ERROR_NO_DEVICE;
    case hipErrorOutOfMemory: return GPU_ERROR_MEMORY;
    case hipErrorNotFound:
    case hipErrorInvalidImage:
    case hipErrorInvalidKernelFile:
    case hipErrorNoBinaryForGpu:
    case hipErrorSharedObjectInitFailed: return GPU_ERROR_IMAGE;
    case hipErrorCooperativeLaunchTooLarge: return GPU_ERROR_GRID_TOO_LARGE;
    case hipErrorNotSupported:
    case hipErrorStreamCaptureUnsupported:
    case hipErrorStreamCaptureInvalidated: return GPU_ERROR_CANNOT_CAPTURE;
    case hipErrorIllegalAddress:
    case hipErrorLaunchTimeOut:
    case hipErrorAssert: return GPU_ERROR_STICKY;
    default: return GPU_ERROR_OTHER;
    }
}

static const char *error_name(int code)
{
    return api.hipGetErrorName((hipError_t)code);
}

static const char *hidden_device_reason(void)
{
    if (access("/dev/kfd", R_OK | W_OK) == 0 || errno != EACCES) return NULL;
    return "this user may not open /dev/kfd; join the group that owns it, usually 'render'";
}

/* A code object serves one processor. Any feature that it names, such as ":xnack-", must be the device's. */
static unsigned rank_image(const gpu_description *device, const gw_image *image)
{
    const size_t length = strcspn(image->target, ":");
    if (strcmp(image->format, "hsaco") != 0 || length != strlen(device->target) ||
        strncmp(image->target, device->target, length) != 0)
        return 0;
    unsigned rank = 1;
    for (const char *feature = image->target + length; *feature; rank++) {
        const size_t feature_length = 1 + strcspn(feature + 1, ":");
        if (!memmem(device->features, strlen(device->features), feature, feature_length)) return 0;
        feature += feature_length;
    }
    return rank;
}

/* This starts the runtime too. hipInit would blur "no device" into hipErrorInvalidDevice on ROCm 5. */
static gpu_result start(int *device_count)
{
    enum { ROCM_6_2 = 60200000 };
    static const gpu_symbol symbols[] = {GRAPH_SYMBOLS(GPU_SYMBOL_ROW)};
    int version = 0;
    gpu_result result = GPU_CALL(hipGetDeviceCount, device_count);
    if (result.code == 0) result = GPU_CALL(hipRuntimeGetVersion, &version);
    has_graphs = version >= ROCM_6_2 &&
                 gw_gpu_find_optional_symbols(library, symbols, sizeof symbols / sizeof *symbols);
    return result;
}

static gpu_result read_target(int index, gpu_description *description)
{
    _Alignas(max_align_t) char properties[PROPERTIES_BYTES] = {0};
    const gpu_result result = {(int)api.get_properties(properties, index), "hipGetDeviceProperties"};
    const char *const name = properties + target_offset;
    const size_t length = strcspn(name, ":");
    snprintf(description->target, sizeof description->target, "%.*s", (int)length, name);
    snprintf(description->features, sizeof description->features, "%.*s",
             (int)sizeof description->features - 1, name + length);
    return result;
}

/* The opt-in shared size and hipDeviceAttributeSharedMemPerMultiprocessor are errors or nonsense before
 * ROCm 7, so neither is read. AMD has no opt-in tier. */
static gpu_result describe(int index, gpu_description *description, gw_device_info *info)
{
    uint32_t has_grids = 0;
    const struct {
        hipDeviceAttribute_t attribute;
        uint32_t *value;
    } queries[] = {
        {hipDeviceAttributeMaxBlockDimX, &info->max_group_size[0]},
        {hipDeviceAttributeMaxBlockDimY, &info->max_group_size[1]},
        {hipDeviceAttributeMaxBlockDimZ, &info->max_group_size[2]},
        {hipDeviceAttributeMaxThreadsPerBlock, &info->max_group_items},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, &info->max_shared_bytes},
        {hipDeviceAttributeWarpSize, &info->subgroup_size},
        {hipDeviceAttributeMultiprocessorCount, &info->processors},
        {hipDeviceAttributeMaxThreadsPerMultiProcessor, &info->max_items_per_processor},
        {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, &info->shared_bytes_per_processor},
        {hipDeviceAttributeCooperativeLaunch, &has_grids},
    };
    size_t memory_bytes = 0;
    gpu_result result = read_target(index, description);
    if (result.code == 0)
        result =
            GPU_CALL(hipDeviceGetName, description->product, (int)sizeof description->product - 1, index);
    if (result.code == 0) result = GPU_CALL(hipDeviceTotalMem, &memory_bytes, index);
    for (size_t i = 0; result.code == 0 && i < sizeof queries / sizeof *queries; i++)
        result = GPU_CALL(hipDeviceGetAttribute, (int *)queries[i].value, queries[i].attribute, index);
    if (!has_grids) description->why_no_grids = "its driver offers none";
    if (!api.hipModuleLaunchCooperativeKernel) description->why_no_grids = "they need ROCm 5.5 or later";
    info->memory_bytes = memory_bytes;
    /* A dispatch counts items in 32 bits, and the runtime truncates y and z silently. The grid limits that it
     * reports vary by release; these hold in all. */
    info->max_items_per_dispatch = UINT32_MAX;
    info->max_groups_per_dispatch[0] = INT32_MAX;
    info->max_groups_per_dispatch[1] = info->max_groups_per_dispatch[2] = UINT16_MAX;
    return result;
}

static gpu_result enter(int index, void *context, int *saved)
{
    (void)context;
    const gpu_result result = GPU_CALL(hipGetDevice, saved);
    return result.code != 0 || *saved == index ? result : GPU_CALL(hipSetDevice, index);
}

static gpu_result leave(int index, int saved)
{
    return saved == index ? GPU_SUCCESS : GPU_CALL(hipSetDevice, saved);
}

static gpu_result make_current(int index, void *context)
{
    (void)context;
    return GPU_CALL(hipSetDevice, index);
}

static gpu_result allocate(gw_memory_kind kind, size_t bytes, void **pointer)
{
    switch (kind) {
    case GW_MEMORY_HOST:
        return GPU_CALL(hipHostMalloc, pointer, bytes,
                        hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
    case GW_MEMORY_MANAGED: return GPU_CALL(hipMallocManaged, pointer, bytes, hipMemAttachGlobal);
    default: return GPU_CALL(hipMalloc, pointer, bytes);
    }
}

static gpu_result release(void *pointer)
{
    return GPU_CALL(hipFree, pointer);
}

static gpu_result release_host(void *pointer)
{
    return GPU_CALL(hipHostFree, pointer);
}

/* It asks first, as a refusal would stay in the application's hipGetLastError. */
static void reach_peer(int index, int peer, void *peer_context)
{
    (void)peer_context;
    int can_reach = 0;
    if (api.hipDeviceCanAccessPeer(&can_reach, index, peer) == hipSuccess && can_reach)
        (void)api.hipDeviceEnablePeerAccess(peer, 0);
}

static gpu_result load_module(const void *image, void **module)
{
    hipModule_t loaded = NULL;
    const gpu_result result = GPU_CALL(hipModuleLoadData, &loaded, image);
    *module = result.code == 0 ? loaded : NULL;
    return result;
}

static gpu_result unload_module(void *module)
{
    return GPU_CALL(hipModuleUnload, module);
}

static gpu_result find_variable(void *module, const char *name, void **address, size_t *bytes)
{
    return GPU_CALL(hipModuleGetGlobal, address, bytes, module, name);
}

static gpu_result find_function(void *module, const char *name, void **function)
{
    hipFunction_t found = NULL;
    const gpu_result result = GPU_CALL(hipModuleGetFunction, &found, module, name);
    *function = found;
    return result;
}

/* The rest comes from the code object's metadata, which gwcc has read. */
static gpu_result measure_function(void *function, gw_resources *resources)
{
    return GPU_CALL(hipFuncGetAttribute, (int *)&resources->max_group_items,
                    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
}

static gpu_result create_stream(void **stream)
{
    hipStream_t created = NULL;
    const gpu_result result = GPU_CALL(hipStreamCreateWithFlags, &created, hipStreamNonBlocking);
    *stream = created;
    return result;
}

static gpu_result destroy_stream(void *stream)
{
    return GPU_CALL(hipStreamDestroy, stream);
}

/* hipStreamGetDevice is not in early ROCm 5. */
static gpu_result owns_stream(void *stream, bool *is_own)
{
    int current = 0;
    const gpu_result result = GPU_CALL(hipGetDevice, &current);
    *is_own = api.hipGetStreamDeviceId(stream) == current;
    return result;
}

static gpu_result wait_stream(void *stream)
{
    return GPU_CALL(hipStreamSynchronize, stream);
}

static gpu_result poll_stream(void *stream)
{
    return GPU_CALL(hipStreamQuery, stream);
}

static gpu_result copy(void *stream, void *to, const void *from, size_t bytes)
{
    return GPU_CALL(hipMemcpyAsync, to, from, bytes, hipMemcpyDefault, stream);
}

/* ROCm 5's pitched copy has no route between devices, and between two ranges that it does not know it copies
 * at once, ahead of the stream's work. Its plain copy has neither fault. */
static gpu_result copy_rows(void *stream, const gw_rows *rows)
{
    if (rows->is_local)
        return GPU_CALL(hipMemcpy2DAsync, rows->to, rows->to_pitch, rows->from, rows->from_pitch, rows->bytes,
                        rows->count, hipMemcpyDefault, stream);
    gpu_result result = GPU_SUCCESS;
    for (size_t row = 0; row < rows->count && result.code == 0; row++)
        result = copy(stream, (char *)rows->to + row * rows->to_pitch,
                      (const char *)rows->from + row * rows->from_pitch, rows->bytes);
    return result;
}

static gpu_result fill(void *stream, void *pointer, unsigned char byte, size_t bytes)
{
    return GPU_CALL(hipMemsetAsync, pointer, byte, bytes, stream);
}

/* ROCm 5's header calls the array of pointers unimplemented, but its runtime implements it. */
static gpu_result launch(void *stream, void *function, const gpu_launch *shape)
{
    return GPU_CALL(hipModuleLaunchKernel, function, shape->blocks[0], shape->blocks[1], shape->blocks[2],
                    shape->threads[0], shape->threads[1], shape->threads[2], shape->shared_bytes, stream,
                    shape->arguments, NULL);
}

/* Comes before a call that ignores a capture, and would run at once. */
static gpu_result refuse_if_capturing(void *stream, const char *refused)
{
    hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
    const gpu_result result = GPU_CALL(hipStreamIsCapturing, stream, &capture);
    if (result.code != 0 || capture == hipStreamCaptureStatusNone) return result;
    return (gpu_result){hipErrorStreamCaptureUnsupported, refused};
}

static gpu_result launch_grid(void *stream, void *function, const gpu_launch *shape)
{
    const gpu_result result = refuse_if_capturing(stream, "hipModuleLaunchCooperativeKernel");
    if (result.code != 0) return result;
    return GPU_CALL(hipModuleLaunchCooperativeKernel, function, shape->blocks[0], shape->blocks[1],
                    shape->blocks[2], shape->threads[0], shape->threads[1], shape->threads[2],
                    shape->shared_bytes, stream, shape->arguments);
}

typedef struct host_call {
    void (*function)(void *context);
    void *context;
} host_call;

static void run_callback(hipStream_t stream, hipError_t error, void *pending)
{
    (void)stream;
    const host_call called = *(const host_call *)pending;
    free(pending);
    if (error == hipSuccess) called.function(called.context);
}

static gpu_result call(void *stream, void (*function)(void *context), void *context)
{
    if (has_graphs) return GPU_CALL(hipLaunchHostFunc, stream, function, context);
    gpu_result result = refuse_if_capturing(stream, "hipStreamAddCallback");
    if (result.code != 0) return result;
    host_call *const pending = malloc(sizeof *pending);
    if (!pending) return (gpu_result){hipErrorOutOfMemory, "malloc"};
    *pending = (host_call){function, context};
    result = GPU_CALL(hipStreamAddCallback, stream, run_callback, pending, 0);
    if (result.code != 0) free(pending);
    return result;
}

static gpu_result create_event(void **event)
{
    hipEvent_t created = NULL;
    const gpu_result result = GPU_CALL(hipEventCreate, &created);
    *event = created;
    return result;
}

static gpu_result destroy_event(void *event)
{
    return GPU_CALL(hipEventDestroy, event);
}

static gpu_result record_event(void *stream, void *event)
{
    return GPU_CALL(hipEventRecord, event, stream);
}

static gpu_result wait_event(void *event)
{
    return GPU_CALL(hipEventSynchronize, event);
}

static gpu_result poll_event(void *event)
{
    return GPU_CALL(hipEventQuery, event);
}

static gpu_result stream_wait_event(void *stream, void *event)
{
    return GPU_CALL(hipStreamWaitEvent, stream, event, 0);
}

static gpu_result elapsed(void *first, void *last, float *milliseconds)
{
    return GPU_CALL(hipEventElapsedTime, milliseconds, first, last);
}

/* With branches, ROCm 6.2 may end a replay before they have all ended, and it recurses without end in a
 * capture where two have waited for each other. */
static bool can_capture(size_t streams)
{
    return has_graphs && streams == 1;
}

static gpu_result relax_capture_mode(int *saved)
{
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    const gpu_result result = GPU_CALL(hipThreadExchangeStreamCaptureMode, &mode);
    *saved = (int)mode;
    return result;
}

static gpu_result restore_capture_mode(int saved)
{
    hipStreamCaptureMode mode = (hipStreamCaptureMode)saved;
    return GPU_CALL(hipThreadExchangeStreamCaptureMode, &mode);
}

static gpu_result begin_capture(void *stream)
{
    return GPU_CALL(hipStreamBeginCapture, stream, hipStreamCaptureModeRelaxed);
}

static gpu_result end_capture(void *stream, void **captured)
{
    hipGraph_t ended = NULL;
    const gpu_result result = GPU_CALL(hipStreamEndCapture, stream, &ended);
    *captured = ended;
    return result;
}

static gpu_result destroy_captured(void *captured)
{
    return GPU_CALL(hipGraphDestroy, captured);
}

static gpu_result instantiate(void *captured, void **graph)
{
    hipGraphExec_t created = NULL;
    const gpu_result result = GPU_CALL(hipGraphInstantiateWithFlags, &created, captured, 0);
    *graph = result.code == 0 ? created : NULL;
    return result;
}

static gpu_result destroy_graph(void *graph)
{
    return GPU_CALL(hipGraphExecDestroy, graph);
}

static gpu_result launch_graph(void *stream, void *graph)
{
    return GPU_CALL(hipGraphLaunch, graph, stream);
}

static const gpu_driver driver = {
    .name = "hip",
    .target_setting = "GW_HIP_ARCHS (gwcc --hip-arch)",
    .load = load,
    .classify = classify,
    .error_name = error_name,
    .hidden_device_reason = hidden_device_reason,
    .rank_image = rank_image,
    .start = start,
    .describe = describe,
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
    .can_capture = can_capture,
    .relax_capture_mode = relax_capture_mode,
    .restore_capture_mode = restore_capture_mode,
    .begin_capture = begin_capture,
    .end_capture = end_capture,
    .destroy_captured = destroy_captured,
    .instantiate = instantiate,
    .destroy_graph = destroy_graph,
    .launch_graph = launch_graph,
};

GPU_DEFINE_BACKEND(hip, driver);
