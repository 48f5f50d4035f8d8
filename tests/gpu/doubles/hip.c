/* A double of libamdhip64, built once for each ROCM_MAJOR: as ROCm 5.2, 6.2 and 7.2. */
#include "model.h"

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { SHARED_BYTES = 64 << 10, MAX_THREADS = 1024 };

static _Thread_local int current_device;

int vendor_current_device(void)
{
    return current_device;
}

void vendor_set_current_device(int device)
{
    current_device = device;
}

int vendor_check_image(byte_span image, const char *device, char target[64])
{
    /* The ABI byte is the code object's version less 2. Version 6 needs ROCm 6.3. */
    enum { OLDEST_ABI = 2, NEWEST_ABI = ROCM_MAJOR >= 7 ? 4 : 3 };
    const char *const triple = "amdgcn-amd-amdhsa--";
    const byte_span built = metadata_text(metadata_member(code_object_metadata(image), "amdhsa.target"));
    if (built.size <= strlen(triple) || image.data[EI_ABIVERSION] < OLDEST_ABI ||
        image.data[EI_ABIVERSION] > NEWEST_ABI)
        return hipErrorInvalidImage;
    snprintf(target, 64, "%.*s", (int)(built.size - strlen(triple)),
             (const char *)built.data + strlen(triple));
    const size_t length = strcspn(target, ":");
    const bool same_processor = length == strcspn(device, ":") && strncmp(target, device, length) == 0;
    return same_processor && strstr(device, target + length) ? hipSuccess : hipErrorNoBinaryForGpu;
}

int vendor_read_function(byte_span image, const char *name, model_function *function)
{
    const byte_span kernel = code_object_kernel(image, name), arguments = metadata_member(kernel, ".args");
    if (!kernel.data) return hipErrorNotFound;
    double_entry *const entry = &function->entry;
    entry->max_threads = metadata_number(metadata_member(kernel, ".max_flat_workgroup_size"));
    entry->static_shared_bytes = metadata_number(metadata_member(kernel, ".group_segment_fixed_size"));
    function->max_dynamic_shared_bytes = SHARED_BYTES - entry->static_shared_bytes;
    for (uint32_t i = 0; i < DOUBLE_MAX_PARAMETERS; i++) {
        const byte_span argument = metadata_element(arguments, i);
        const byte_span kind = metadata_text(metadata_member(argument, ".value_kind"));
        /* The runtime's own arguments follow. */
        if (!span_is(kind, "by_value") && !span_is(kind, "global_buffer")) break;
        entry->offsets[i] = metadata_number(metadata_member(argument, ".offset"));
        entry->sizes[i] = metadata_number(metadata_member(argument, ".size"));
        entry->parameter_count++;
    }
    return hipSuccess;
}

/* The real runtime checks the 32-bit item count on x, and on y and z silently runs too few. */
int vendor_check_launch(const launch_shape *shape)
{
    for (int axis = 0; axis < 3; axis++)
        if ((uint64_t)shape->blocks[axis] * shape->threads[axis] > UINT32_MAX ||
            shape->blocks[axis] > (axis == 0 ? INT32_MAX : UINT16_MAX))
            return hipErrorInvalidValue;
    return hipSuccess;
}

static bool is_gfx9(int device)
{
    return gw_double_control.devices[device][strlen("gfx")] == '9';
}

/* With the register files of gfx90a and gfx1030. HIP counts only half of a WGP's shared memory. */
unsigned vendor_resident_blocks(const double_entry *entry, unsigned threads, unsigned shared_bytes)
{
    enum { SIMDS = 4 };
    const byte_span kernel = code_object_kernel(entry->module->image, entry->name);
    const unsigned vectors = MAX(metadata_number(metadata_member(kernel, ".vgpr_count")), 1);
    const unsigned scalars = MAX(metadata_number(metadata_member(kernel, ".sgpr_count")), 1);
    const unsigned blocks = is_gfx9(current_device)
                                ? SIMDS *
                                      MIN(8, MIN(512 / roundup(vectors, 8U), 800 / roundup(scalars, 16U))) /
                                      howmany(threads, 64)
                                : SIMDS * MIN(16, 1024 / roundup(vectors, 16U)) / howmany(threads, 32);
    return MIN(blocks, SHARED_BYTES / MAX(shared_bytes, 1));
}

static int answer(int *to, int value)
{
    *to = value;
    return hipSuccess;
}

static int count_devices(int *count)
{
    const int code = model_start();
    *count = code == hipSuccess ? model_device_count() : 0;
    return code;
}

static int device_attribute(int *value, hipDeviceAttribute_t attribute, int device)
{
    switch (attribute) {
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY:
    case hipDeviceAttributeMaxBlockDimZ:
    case hipDeviceAttributeMaxThreadsPerBlock: return answer(value, MAX_THREADS);
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: return answer(value, SHARED_BYTES);
    case hipDeviceAttributeWarpSize: return answer(value, is_gfx9(device) ? 64 : 32);
    case hipDeviceAttributeMultiprocessorCount: return answer(value, (int)gw_double_control.processors);
    case hipDeviceAttributeCooperativeLaunch:
        return answer(value, !gw_double_control.lacks_cooperative_launch);
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return answer(value, 2048);
    case hipDeviceAttributeSharedMemPerBlockOptin:
        return ROCM_MAJOR == 5 ? hipErrorInvalidValue : answer(value, 0);
    default: return hipErrorInvalidValue;
    }
}

static int device_name(char *name, int bytes)
{
    return snprintf(name, (size_t)bytes, "HIP test double") < 0;
}

/* All but the target's name is noise, so that reading the wrong layout shows. */
static int properties(char *to, size_t bytes, size_t target_offset, int device)
{
    memset(to, 'x', bytes);
    return snprintf(to + target_offset, 256, "%s", gw_double_control.devices[device]) < 0;
}

static int function_attribute(int *value, hipFunction_attribute attribute, const model_function *function)
{
    if (model_check_function(function) != hipSuccess) return hipErrorInvalidHandle;
    return attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
               ? answer(value, (int)function->entry.max_threads)
               : hipErrorInvalidValue;
}

/* ROCm 6.0 to 6.2 reopen the file that an image is mapped from, by a name that ends at its first space. */
static bool is_in_unreadable_file(const void *image)
{
    FILE *const maps = fopen("/proc/self/maps", "r");
    bool is_unreadable = false;
    for (char line[4096], *rest = NULL; maps && fgets(line, sizeof line, maps);) {
        const uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);
        char *const path = strchr(line, '/');
        if (path && start <= (uintptr_t)image && (uintptr_t)image < end)
            is_unreadable = access(strtok_r(path, " \n", &rest), R_OK) != 0;
    }
    if (maps) fclose(maps);
    return is_unreadable;
}

typedef struct added_callback {
    hipStreamCallback_t function;
    hipStream_t stream;
    void *context;
} added_callback;

static void run_callback(void *added)
{
    const added_callback called = *(const added_callback *)added;
    free(added);
    called.function(called.stream, hipSuccess, called.context);
}

static int add_callback(const added_callback *wanted)
{
    if (model_is_capturing(wanted->stream)) return hipErrorStreamCaptureUnsupported;
    added_callback *const added = malloc(sizeof *added);
    if (!added) return hipErrorOutOfMemory;
    *added = *wanted;
    const int code = model_call(wanted->stream, run_callback, added);
    if (code != hipSuccess) free(added);
    return code;
}

#define NAMED(code) \
    case code: return #code
#define ON_DEVICE(device, code) (model_check_index(device) ? model_check_index(device) : (code))

/* ---- The HIP API, with the header's parameter names ---- */

/* Whichever of these the header declares, each is exported under its own name. */
EXPORTED hipError_t old_properties(void *to, int device) __asm__("hipGetDeviceProperties");
hipError_t old_properties(void *to, int device)
{
    const int gate = model_begin("hipGetDeviceProperties");
    return (hipError_t)model_end(gate != 0 ? gate : ON_DEVICE(device, properties(to, 792, 396, device)));
}

#if ROCM_MAJOR >= 6
EXPORTED hipError_t new_properties(void *to, int device) __asm__("hipGetDevicePropertiesR0600");
hipError_t new_properties(void *to, int device)
{
    const int gate = model_begin("hipGetDeviceProperties");
    return (hipError_t)model_end(gate != 0 ? gate : ON_DEVICE(device, properties(to, 1472, 1160, device)));
}
#endif

const char *hipGetErrorName(hipError_t hip_error)
{
    switch (hip_error) {
        NAMED(hipErrorInvalidValue);
        NAMED(hipErrorOutOfMemory);
        NAMED(hipErrorNotInitialized);
        NAMED(hipErrorNoDevice);
        NAMED(hipErrorInvalidDevice);
        NAMED(hipErrorInvalidImage);
        NAMED(hipErrorNoBinaryForGpu);
        NAMED(hipErrorInvalidHandle);
        NAMED(hipErrorNotFound);
        NAMED(hipErrorIllegalAddress);
        NAMED(hipErrorLaunchOutOfResources);
        NAMED(hipErrorLaunchFailure);
        NAMED(hipErrorCooperativeLaunchTooLarge);
        NAMED(hipErrorStreamCaptureUnsupported);
    default: return "hipErrorUnknown";
    }
}

hipError_t hipGetDeviceCount(int *count)
{
    MODEL_CALL(hipError_t, count_devices(count));
}

hipError_t hipRuntimeGetVersion(int *runtimeVersion)
{
    MODEL_CALL(hipError_t, answer(runtimeVersion, ROCM_MAJOR * 10000000 + 200000));
}

hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device)
{
    MODEL_CALL(hipError_t, ON_DEVICE(device, device_name(name, len)));
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device)
{
    MODEL_CALL(hipError_t, ON_DEVICE(device, (*bytes = gw_double_control.memory_bytes, hipSuccess)));
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId)
{
    MODEL_CALL(hipError_t, ON_DEVICE(deviceId, device_attribute(pi, attr, deviceId)));
}

hipError_t hipGetDevice(int *deviceId)
{
    MODEL_CALL(hipError_t, answer(deviceId, current_device));
}

hipError_t hipSetDevice(int deviceId)
{
    MODEL_CALL(hipError_t, ON_DEVICE(deviceId, answer(&current_device, deviceId)));
}

hipError_t hipDeviceCanAccessPeer(int *canAccessPeer, int deviceId, int peerDeviceId)
{
    MODEL_CALL(hipError_t,
               ON_DEVICE(peerDeviceId, answer(canAccessPeer, model_can_reach(deviceId, peerDeviceId))));
}

hipError_t hipDeviceEnablePeerAccess(int peerDeviceId, unsigned int flags)
{
    MODEL_DEVICE_CALL(hipError_t, flags != 0 ? hipErrorInvalidValue
                                             : model_enable_peer(peerDeviceId, hipErrorInvalidDevice));
}

hipError_t hipMalloc(void **ptr, size_t size)
{
    MODEL_DEVICE_CALL(hipError_t, model_allocate(MEMORY_DEVICE, size, ptr));
}

hipError_t hipMallocManaged(void **dev_ptr, size_t size, unsigned int flags)
{
    MODEL_DEVICE_CALL(hipError_t, flags != hipMemAttachGlobal
                                      ? hipErrorInvalidValue
                                      : model_allocate(MEMORY_MANAGED, size, dev_ptr));
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned int flags)
{
    MODEL_DEVICE_CALL(hipError_t, flags & hipHostMallocMapped ? model_allocate(MEMORY_PINNED, size, ptr)
                                                              : hipErrorInvalidValue);
}

hipError_t hipFree(void *ptr)
{
    MODEL_DEVICE_CALL(hipError_t, model_free(ptr, false));
}

hipError_t hipHostFree(void *ptr)
{
    MODEL_DEVICE_CALL(hipError_t, model_free(ptr, true));
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    MODEL_DEVICE_CALL(hipError_t, ROCM_MAJOR == 6 && is_in_unreadable_file(image)
                                      ? hipErrorFileNotFound
                                      : model_load_module(image, (void **)module));
}

hipError_t hipModuleUnload(hipModule_t module)
{
    MODEL_DEVICE_CALL(hipError_t, model_unload_module(module));
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname)
{
    MODEL_DEVICE_CALL(hipError_t, model_find_function(module, kname, (void **)function));
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *dptr, size_t *bytes, hipModule_t hmod, const char *name)
{
    MODEL_DEVICE_CALL(hipError_t, model_find_variable(hmod, name, dptr, bytes));
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attrib, hipFunction_t hfunc)
{
    MODEL_DEVICE_CALL(hipError_t, function_attribute(value, attrib, (model_function *)hfunc));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags)
{
    MODEL_DEVICE_CALL(hipError_t, model_create_stream((void **)stream, flags == hipStreamNonBlocking));
}

hipError_t hipStreamDestroy(hipStream_t stream)
{
    MODEL_DEVICE_CALL(hipError_t, model_destroy_stream(stream));
}

int hipGetStreamDeviceId(hipStream_t stream)
{
    return model_stream_device(stream);
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    MODEL_DEVICE_CALL(hipError_t, model_wait_stream(stream));
}

hipError_t hipStreamQuery(hipStream_t stream)
{
    MODEL_DEVICE_CALL(hipError_t, model_poll_stream(stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned int flags)
{
    MODEL_DEVICE_CALL(hipError_t, flags != 0 ? hipErrorInvalidValue : model_stream_wait_event(stream, event));
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind,
                          hipStream_t stream)
{
    MODEL_DEVICE_CALL(hipError_t, kind != hipMemcpyDefault ? hipErrorInvalidValue
                                                           : model_copy(stream, dst, src, sizeBytes));
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                            size_t height, hipMemcpyKind kind, hipStream_t stream)
{
    const gw_rows rows = {dst, src, dpitch, spitch, width, height, false};
    MODEL_DEVICE_CALL(hipError_t, kind != hipMemcpyDefault ? hipErrorInvalidValue
                                                           : model_copy_rows(stream, &rows, ROCM_MAJOR == 5));
}

hipError_t hipMemsetAsync(void *dst, int value, size_t sizeBytes, hipStream_t stream)
{
    MODEL_DEVICE_CALL(hipError_t, model_fill(stream, dst, (unsigned char)value, sizeBytes));
}

hipError_t hipEventCreate(hipEvent_t *event)
{
    MODEL_DEVICE_CALL(hipError_t, model_create_event((void **)event));
}

hipError_t hipEventDestroy(hipEvent_t event)
{
    MODEL_DEVICE_CALL(hipError_t, model_destroy_event(event));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    MODEL_DEVICE_CALL(hipError_t, model_record_event(stream, event));
}

hipError_t hipEventSynchronize(hipEvent_t event)
{
    MODEL_DEVICE_CALL(hipError_t, model_wait_event(event));
}

hipError_t hipEventQuery(hipEvent_t event)
{
    MODEL_DEVICE_CALL(hipError_t, model_poll_event(event));
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop)
{
    MODEL_DEVICE_CALL(hipError_t, model_elapsed(start, stop, ms));
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned int gridDimX, unsigned int gridDimY,
                                 unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                                 unsigned int blockDimZ, unsigned int sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra)
{
    const launch_shape shape = {.blocks = {gridDimX, gridDimY, gridDimZ},
                                .threads = {blockDimX, blockDimY, blockDimZ},
                                .shared_bytes = sharedMemBytes};
    MODEL_DEVICE_CALL(hipError_t,
                      extra ? hipErrorInvalidValue : model_launch(stream, f, &shape, kernelParams));
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *userData,
                                unsigned int flags)
{
    MODEL_DEVICE_CALL(hipError_t, flags != 0 ? hipErrorInvalidValue
                                             : add_callback(&(added_callback){callback, stream, userData}));
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *pCaptureStatus)
{
    MODEL_DEVICE_CALL(hipError_t, (*pCaptureStatus = model_is_capturing(stream) ? hipStreamCaptureStatusActive
                                                                                : hipStreamCaptureStatusNone,
                                   hipSuccess));
}

/* ROCm 5.2 lacks the first two, and the backend must leave its graphs alone. */
#if ROCM_MAJOR >= 6
/* NOLINTNEXTLINE(readability-redundant-declaration): older headers lack it */
EXPORTED hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t f, unsigned int gridDimX,
                                                     unsigned int gridDimY, unsigned int gridDimZ,
                                                     unsigned int blockDimX, unsigned int blockDimY,
                                                     unsigned int blockDimZ, unsigned int sharedMemBytes,
                                                     hipStream_t stream, void **kernelParams);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t f, unsigned int gridDimX, unsigned int gridDimY,
                                            unsigned int gridDimZ, unsigned int blockDimX,
                                            unsigned int blockDimY, unsigned int blockDimZ,
                                            unsigned int sharedMemBytes, hipStream_t stream,
                                            void **kernelParams)
{
    const launch_shape shape = {.blocks = {gridDimX, gridDimY, gridDimZ},
                                .threads = {blockDimX, blockDimY, blockDimZ},
                                .shared_bytes = sharedMemBytes,
                                .is_cooperative = true,
                                .ignores_capture = ROCM_MAJOR == 6};
    MODEL_DEVICE_CALL(hipError_t, gw_double_control.lacks_cooperative_launch
                                      ? hipErrorLaunchFailure
                                      : model_launch(stream, f, &shape, kernelParams));
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t fn, void *userData)
{
    MODEL_DEVICE_CALL(hipError_t, model_call(stream, fn, userData));
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
    MODEL_CALL(hipError_t, model_exchange_capture_mode(mode));
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
{
    MODEL_DEVICE_CALL(hipError_t, model_begin_capture(stream, mode));
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *pGraph)
{
    MODEL_DEVICE_CALL(hipError_t, model_end_capture(stream, (void **)pGraph));
}

hipError_t hipGraphDestroy(hipGraph_t graph)
{
    MODEL_DEVICE_CALL(hipError_t, model_destroy_captured(graph));
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *pGraphExec, hipGraph_t graph,
                                        unsigned long long flags)
{
    MODEL_DEVICE_CALL(hipError_t,
                      flags != 0 ? hipErrorInvalidValue : model_instantiate(graph, (void **)pGraphExec));
}

hipError_t hipGraphExecDestroy(hipGraphExec_t graphExec)
{
    MODEL_DEVICE_CALL(hipError_t, model_destroy_graph(graphExec));
}

hipError_t hipGraphLaunch(hipGraphExec_t graphExec, hipStream_t stream)
{
    MODEL_DEVICE_CALL(hipError_t, model_launch_graph(stream, graphExec, false));
}
#endif
