/* A double of libcuda.so.1, with the symbols of CUDA 12.0. Every device has an A100's limits. */
#include "model.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#undef cuEventElapsedTime
/* NOLINTNEXTLINE(readability-redundant-declaration): it is new where the header renames the function */
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);
#pragma GCC visibility pop

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_CONTEXT_DEPTH = 16, PROCESSOR_SHARED_BYTES = 164 << 10 };
static const unsigned max_threads[3] = {1024, 1024, 64}, max_blocks[3] = {INT32_MAX, 65535, 65535};

struct CUctx_st {
    bool is_retained;
};
static struct CUctx_st primary_contexts[DOUBLE_MAX_DEVICES];
static _Thread_local CUcontext context_stack[MAX_CONTEXT_DEPTH];
static _Thread_local size_t context_depth;

int vendor_current_device(void)
{
    return context_depth == 0 ? -1 : (int)(context_stack[context_depth - 1] - primary_contexts);
}

void vendor_set_current_device(int device)
{
    context_depth = 0;
    if (device >= 0) context_stack[context_depth++] = &primary_contexts[device];
}

int vendor_check_launch(const launch_shape *shape)
{
    for (int axis = 0; axis < 3; axis++)
        if (shape->threads[axis] > max_threads[axis] || shape->blocks[axis] > max_blocks[axis])
            return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

/* Registers count only for PTX, as they are not read from a cubin. */
unsigned vendor_resident_blocks(const double_entry *entry, unsigned threads, unsigned shared_bytes)
{
    enum {
        BLOCK_SLOTS = 32,
        RESERVED_BYTES = 1024,
        WARPS_FOR_REGISTERS = 2048 / ((DOUBLE_REGISTERS + 7) / 8 * 8)
    };
    const unsigned warps = strncmp(entry->target, "sm_", strlen("sm_")) == 0 ? 64 : WARPS_FOR_REGISTERS;
    return MIN(MIN(warps / howmany(threads, 32), BLOCK_SLOTS),
               PROCESSOR_SHARED_BYTES / roundup(shared_bytes + RESERVED_BYTES, 128U));
}

static int answer(int *to, unsigned value)
{
    *to = (int)value;
    return CUDA_SUCCESS;
}

static int device_attribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    const unsigned capability =
        (unsigned)strtoul(gw_double_control.devices[device] + strlen("sm_"), NULL, 10);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, capability / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, capability % 10);
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
        return answer(value, max_blocks[attribute - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X]);
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
        return answer(value, max_threads[attribute - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X]);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return answer(value, 1024);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return answer(value, 48 << 10);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return answer(value, DOUBLE_OPT_IN_BYTES);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
        return answer(value, PROCESSOR_SHARED_BYTES);
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return answer(value, 32);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return answer(value, gw_double_control.processors);
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
        return answer(value, !gw_double_control.lacks_cooperative_launch);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return answer(value, 2048);
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

static int device_name(char *name, int bytes)
{
    return snprintf(name, (size_t)bytes, "CUDA test double") < 0;
}

static int retain(CUcontext *context, CUdevice device)
{
    *context = &primary_contexts[device];
    gw_double_control.contexts += !(*context)->is_retained;
    (*context)->is_retained = true;
    return CUDA_SUCCESS;
}

static int push(CUcontext context)
{
    if (!context || !context->is_retained || context_depth == MAX_CONTEXT_DEPTH)
        return CUDA_ERROR_INVALID_CONTEXT;
    context_stack[context_depth++] = context;
    return CUDA_SUCCESS;
}

static int pop(CUcontext *context)
{
    if (context_depth == 0) return CUDA_ERROR_INVALID_CONTEXT;
    *context = context_stack[--context_depth];
    return CUDA_SUCCESS;
}

static int get_current(CUcontext *context)
{
    *context = context_depth > 0 ? context_stack[context_depth - 1] : NULL;
    return CUDA_SUCCESS;
}

/* It replaces the top of the stack. */
static int set_current(CUcontext context)
{
    context_depth -= context_depth > 0;
    return context ? push(context) : CUDA_SUCCESS;
}

static int stream_context(CUstream stream, CUcontext *context)
{
    const int device = model_stream_device(stream);
    if (device < 0) return CUDA_ERROR_INVALID_HANDLE;
    *context = &primary_contexts[device];
    return CUDA_SUCCESS;
}

static int allocate(memory_kind kind, size_t bytes, CUdeviceptr *address)
{
    void *pointer = NULL;
    const int code = model_allocate(kind, bytes, &pointer);
    if (code == CUDA_SUCCESS) *address = (CUdeviceptr)pointer;
    return code;
}

static void *pointer_to(CUdeviceptr address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): the API's addresses are integers */
}

static int copy_box(const CUDA_MEMCPY3D *box, CUstream stream)
{
    if (box->srcMemoryType != CU_MEMORYTYPE_UNIFIED || box->dstMemoryType != CU_MEMORYTYPE_UNIFIED ||
        box->Depth != 1)
        return CUDA_ERROR_INVALID_VALUE;
    const gw_rows rows = {pointer_to(box->dstDevice),
                          pointer_to(box->srcDevice),
                          box->dstPitch,
                          box->srcPitch,
                          box->WidthInBytes,
                          box->Height,
                          false};
    return model_copy_rows(stream, &rows, false);
}

static int get_function_attribute(int *value, CUfunction_attribute attribute, const model_function *function)
{
    if (model_check_function(function) != CUDA_SUCCESS) return CUDA_ERROR_INVALID_HANDLE;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return answer(value, function->entry.max_threads);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return answer(value, function->entry.static_shared_bytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return answer(value, 0);
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return answer(value, DOUBLE_REGISTERS);
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

static int set_function_attribute(model_function *function, CUfunction_attribute attribute, int value)
{
    if (model_check_function(function) != CUDA_SUCCESS) return CUDA_ERROR_INVALID_HANDLE;
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
        (uint32_t)value + function->entry.static_shared_bytes > DOUBLE_OPT_IN_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    gw_double_control.shared_limits_lowered += (uint32_t)value < function->max_dynamic_shared_bytes;
    function->max_dynamic_shared_bytes = (uint32_t)value;
    return CUDA_SUCCESS;
}

#define NAMED(code) \
    case code: *pStr = #code; return CUDA_SUCCESS
#define ON_DEVICE(device, code) (model_check_index(device) ? model_check_index(device) : (code))

/* ---- The driver API, with the header's parameter names ---- */

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    switch (error) {
        NAMED(CUDA_ERROR_INVALID_VALUE);
        NAMED(CUDA_ERROR_OUT_OF_MEMORY);
        NAMED(CUDA_ERROR_NOT_INITIALIZED);
        NAMED(CUDA_ERROR_NO_DEVICE);
        NAMED(CUDA_ERROR_INVALID_DEVICE);
        NAMED(CUDA_ERROR_INVALID_IMAGE);
        NAMED(CUDA_ERROR_INVALID_CONTEXT);
        NAMED(CUDA_ERROR_NO_BINARY_FOR_GPU);
        NAMED(CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
        NAMED(CUDA_ERROR_INVALID_HANDLE);
        NAMED(CUDA_ERROR_NOT_FOUND);
        NAMED(CUDA_ERROR_ILLEGAL_ADDRESS);
        NAMED(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
        NAMED(CUDA_ERROR_MISALIGNED_ADDRESS);
        NAMED(CUDA_ERROR_LAUNCH_FAILED);
        NAMED(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
        NAMED(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
        NAMED(CUDA_ERROR_UNKNOWN);
    default: *pStr = NULL; return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuInit(unsigned int Flags)
{
    MODEL_CALL(CUresult, Flags != 0 ? CUDA_ERROR_INVALID_VALUE : model_start());
}

CUresult cuDeviceGetCount(int *count)
{
    MODEL_CALL(CUresult, ON_DEVICE(0, answer(count, (unsigned)model_device_count())));
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    MODEL_CALL(CUresult, ON_DEVICE(ordinal, answer(device, (unsigned)ordinal)));
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    MODEL_CALL(CUresult, ON_DEVICE(dev, device_name(name, len)));
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    MODEL_CALL(CUresult, ON_DEVICE(dev, (*bytes = gw_double_control.memory_bytes, CUDA_SUCCESS)));
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    MODEL_CALL(CUresult, ON_DEVICE(dev, device_attribute(pi, attrib, dev)));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    MODEL_CALL(CUresult, ON_DEVICE(dev, retain(pctx, dev)));
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    MODEL_CALL(CUresult, push(ctx));
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    MODEL_CALL(CUresult, pop(pctx));
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    MODEL_CALL(CUresult, get_current(pctx));
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    MODEL_CALL(CUresult, set_current(ctx));
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned int Flags)
{
    MODEL_DEVICE_CALL(CUresult, Flags != 0 || !peerContext
                                    ? CUDA_ERROR_INVALID_VALUE
                                    : model_enable_peer((int)(peerContext - primary_contexts),
                                                        CUDA_ERROR_PEER_ACCESS_UNSUPPORTED));
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    MODEL_DEVICE_CALL(CUresult, allocate(MEMORY_DEVICE, bytesize, dptr));
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned int flags)
{
    MODEL_DEVICE_CALL(CUresult, flags != CU_MEM_ATTACH_GLOBAL ? CUDA_ERROR_INVALID_VALUE
                                                              : allocate(MEMORY_MANAGED, bytesize, dptr));
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int Flags)
{
    MODEL_DEVICE_CALL(CUresult, Flags & CU_MEMHOSTALLOC_DEVICEMAP
                                    ? model_allocate(MEMORY_PINNED, bytesize, pp)
                                    : CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    MODEL_DEVICE_CALL(CUresult, model_free(pointer_to(dptr), false));
}

CUresult cuMemFreeHost(void *p)
{
    MODEL_DEVICE_CALL(CUresult, model_free(p, true));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    MODEL_DEVICE_CALL(CUresult, model_load_module(image, (void **)module));
}

CUresult cuModuleUnload(CUmodule hmod)
{
    MODEL_DEVICE_CALL(CUresult, model_unload_module(hmod));
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    MODEL_DEVICE_CALL(CUresult, model_find_function(hmod, name, (void **)hfunc));
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    MODEL_DEVICE_CALL(CUresult, model_find_variable(hmod, name, (void **)dptr, bytes));
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    MODEL_DEVICE_CALL(CUresult, get_function_attribute(pi, attrib, (model_function *)hfunc));
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    MODEL_DEVICE_CALL(CUresult, set_function_attribute((model_function *)hfunc, attrib, value));
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags)
{
    MODEL_DEVICE_CALL(CUresult, model_create_stream((void **)phStream, Flags == CU_STREAM_NON_BLOCKING));
}

CUresult cuStreamDestroy(CUstream hStream)
{
    MODEL_DEVICE_CALL(CUresult, model_destroy_stream(hStream));
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    MODEL_DEVICE_CALL(CUresult, stream_context(hStream, pctx));
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    MODEL_DEVICE_CALL(CUresult, model_wait_stream(hStream));
}

CUresult cuStreamQuery(CUstream hStream)
{
    MODEL_DEVICE_CALL(CUresult, model_poll_stream(hStream));
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned int Flags)
{
    MODEL_DEVICE_CALL(CUresult, Flags != CU_EVENT_WAIT_DEFAULT ? CUDA_ERROR_INVALID_VALUE
                                                               : model_stream_wait_event(hStream, hEvent));
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
    MODEL_DEVICE_CALL(CUresult, model_copy(hStream, pointer_to(dst), pointer_to(src), ByteCount));
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *pCopy, CUstream hStream)
{
    MODEL_DEVICE_CALL(CUresult, copy_box(pCopy, hStream));
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    MODEL_DEVICE_CALL(CUresult, model_fill(hStream, pointer_to(dstDevice), uc, N));
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags)
{
    MODEL_DEVICE_CALL(CUresult, Flags != CU_EVENT_DEFAULT ? CUDA_ERROR_INVALID_VALUE
                                                          : model_create_event((void **)phEvent));
}

CUresult cuEventDestroy(CUevent hEvent)
{
    MODEL_DEVICE_CALL(CUresult, model_destroy_event(hEvent));
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    MODEL_DEVICE_CALL(CUresult, model_record_event(hStream, hEvent));
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    MODEL_DEVICE_CALL(CUresult, model_wait_event(hEvent));
}

CUresult cuEventQuery(CUevent hEvent)
{
    MODEL_DEVICE_CALL(CUresult, model_poll_event(hEvent));
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    MODEL_DEVICE_CALL(CUresult, model_elapsed(hStart, hEnd, pMilliseconds));
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY, unsigned int gridDimZ,
                        unsigned int blockDimX, unsigned int blockDimY, unsigned int blockDimZ,
                        unsigned int sharedMemBytes, CUstream hStream, void **kernelParams, void **extra)
{
    const launch_shape shape = {.blocks = {gridDimX, gridDimY, gridDimZ},
                                .threads = {blockDimX, blockDimY, blockDimZ},
                                .shared_bytes = sharedMemBytes};
    MODEL_DEVICE_CALL(CUresult,
                      extra ? CUDA_ERROR_INVALID_VALUE : model_launch(hStream, f, &shape, kernelParams));
}

CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                                   unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                                   unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                                   void **kernelParams)
{
    const launch_shape shape = {.blocks = {gridDimX, gridDimY, gridDimZ},
                                .threads = {blockDimX, blockDimY, blockDimZ},
                                .shared_bytes = sharedMemBytes,
                                .is_cooperative = true};
    MODEL_DEVICE_CALL(CUresult, gw_double_control.lacks_cooperative_launch
                                    ? CUDA_ERROR_NOT_SUPPORTED
                                    : model_launch(hStream, f, &shape, kernelParams));
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData)
{
    MODEL_DEVICE_CALL(CUresult, model_call(hStream, fn, userData));
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    MODEL_CALL(CUresult, model_exchange_capture_mode(mode));
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    MODEL_DEVICE_CALL(CUresult, model_begin_capture(hStream, mode));
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    MODEL_DEVICE_CALL(CUresult, model_end_capture(hStream, (void **)phGraph));
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    MODEL_DEVICE_CALL(CUresult, model_destroy_captured(hGraph));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    MODEL_DEVICE_CALL(CUresult, flags != 0 ? CUDA_ERROR_INVALID_VALUE
                                           : model_instantiate(hGraph, (void **)phGraphExec));
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    MODEL_DEVICE_CALL(CUresult, model_destroy_graph(hGraphExec));
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    MODEL_DEVICE_CALL(CUresult, model_launch_graph(hStream, hGraphExec, true));
}
