/* The last error, errors' names, and what Gridwork's failures mean in CUDA's terms. */
#include "runtime.h"

#include <gridwork/internal/check_log.h>
#include <gridwork/runtime/hip.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local cudaError_t last_error;

void gw_rt_keep_error(cudaError_t error)
{
    last_error = error;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error == cudaSuccess ? gw_rt_sticky_error() : last_error;
}

cudaError_t cudaGetLastError(void)
{
    const cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

/* ---- Gridwork's failures ---- */

/* Rewords the message of gw_fail_assert, or check's, as CUDA prints a failed assert. */
static bool print_assert(const char *message)
{
    static const char by_check[] = ": failed assertion: call", opening[] = "assert(";
    const char *const title = strstr(message, by_check);
    const char *const call = strstr(title ? title : message, opening);
    const char *const end = call ? strstr(call, ") failed") : NULL;
    const char *const item = end ? strstr(title ? title : end, "item (") : NULL;
    if (!item) return false;

    const char *name = title ? title : message;
    while (name > message && name[-1] != '\n') name--;
    const char *const name_end = strstr(name, ": ");
    const char *const place = title ? title + strlen(by_check) + strlen(" at ") : name_end + strlen(": ");
    const char *place_end = title ? item - strlen(" by ") : call - strlen(": ");
    const char *const callers = strstr(place, " (called from ");
    if (callers && callers < place_end) place_end = callers;

    unsigned long ids[6];
    char *next = (char *)item;
    for (size_t i = 0; i < COUNT(ids); i++) ids[i] = strtoul(next + strcspn(next, "0123456789"), &next, 10);
    const char *const expression = call + strlen(opening);
    fflush(stdout);
    fprintf(stderr, "%.*s: %.*s: block: [%lu,%lu,%lu], thread: [%lu,%lu,%lu] Assertion `%.*s` failed.\n",
            place_end > place ? (int)(place_end - place) : 0, place, (int)(name_end - name), name, ids[3],
            ids[4], ids[5], ids[0], ids[1], ids[2], (int)(end - expression), expression);
    return true;
}

static cudaError_t explained(cudaError_t error)
{
    fprintf(stderr, "gridwork: %s\n", gw_last_error());
    return error;
}

static cudaError_t kernel_failure(const context *owner)
{
    if (print_assert(gw_last_error())) return cudaErrorAssert;
    /* `gridwork check` gives the report itself, and finds more if the program goes on. */
    const char *const log = owner->is_check ? getenv(GW_CHECK_LOG_VARIABLE) : NULL;
    return log && *log ? cudaSuccess : explained(cudaErrorLaunchFailure);
}

cudaError_t gw_rt_error_of(context *owner, gw_status status)
{
    switch (status) {
    case GW_OK: return cudaSuccess;
    case GW_NOT_READY: return cudaErrorNotReady;
    case GW_ERROR_INVALID: return cudaErrorInvalidValue;
    case GW_ERROR_LIMIT: return explained(cudaErrorLaunchOutOfResources);
    case GW_ERROR_NO_DEVICE: return explained(cudaErrorNoDevice);
    case GW_ERROR_MEMORY: return explained(cudaErrorMemoryAllocation);
    case GW_ERROR_IMAGE: return explained(cudaErrorNoKernelImageForDevice);
    case GW_ERROR_KERNEL:
    case GW_ERROR_DEVICE_LOST:
        if (owner->sticky_error == cudaSuccess) {
            const cudaError_t error = kernel_failure(owner);
            if (error != cudaSuccess) owner->sticky_error = error;
        }
        return owner->sticky_error;
    case GW_ERROR_DRIVER: break;
    }
    return explained(cudaErrorUnknown);
}

/* ---- Names ---- */

#define UNRECOGNIZED "unrecognized error code"

const char *cudaGetErrorName(cudaError_t error)
{
#define NAME(name, value) \
    case value: return "cudaError" #name;
    switch ((int)error) {
    case cudaSuccess: return "cudaSuccess"; GW_IMPL_ERRORS(NAME)
    default: return UNRECOGNIZED;
    }
#undef NAME
}

const char *gw_runtime_hip_error_name(cudaError_t error)
{
#define NAME(name, value) {value, "hipError" #name},
    static const struct {
        int value;
        const char *name;
    } names[] = {{0, "hipSuccess"}, GW_IMPL_HIP_ERRORS(NAME) GW_IMPL_ERRORS(NAME)};
#undef NAME
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i].value == (int)error) return names[i].name;
    return "hipErrorUnknown";
}

/* Scripts match the commonest of these. An error that this runtime never returns is described by its name. */
const char *cudaGetErrorString(cudaError_t error)
{
    switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInitializationError: return "initialization error";
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    case cudaErrorInvalidPitchValue: return "invalid pitch argument";
    case cudaErrorInvalidSymbol: return "invalid device symbol";
    case cudaErrorInvalidDevicePointer: return "invalid device pointer";
    case cudaErrorInvalidTexture: return "invalid texture reference";
    case cudaErrorInvalidChannelDescriptor: return "invalid channel descriptor";
    case cudaErrorInvalidMemcpyDirection: return "invalid copy direction for memcpy";
    case cudaErrorMissingConfiguration: return "the launch has no configuration";
    case cudaErrorInvalidDeviceFunction: return "invalid device function";
    case cudaErrorNoDevice: return "no CUDA-capable device is detected";
    case cudaErrorInvalidDevice: return "invalid device ordinal";
    case cudaErrorNoKernelImageForDevice: return "no kernel image is available for execution on the device";
    case cudaErrorUnsupportedLimit: return "unsupported limit";
    case cudaErrorPeerAccessUnsupported: return "peer access is not supported";
    case cudaErrorPeerAccessNotEnabled: return "peer access has not been enabled";
    case cudaErrorInvalidResourceHandle: return "invalid resource handle";
    case cudaErrorNotReady: return "device not ready";
    case cudaErrorIllegalAddress: return "an illegal memory access was encountered";
    case cudaErrorLaunchOutOfResources: return "too many resources requested for launch";
    case cudaErrorAssert: return "device-side assert triggered";
    case cudaErrorHostMemoryAlreadyRegistered: return "the memory is already registered";
    case cudaErrorHostMemoryNotRegistered: return "the memory is not registered";
    case cudaErrorLaunchFailure: return "unspecified launch failure";
    case cudaErrorCooperativeLaunchTooLarge: return "too many blocks in cooperative launch";
    case cudaErrorStreamCaptureUnsupported: return "operation not permitted when stream is capturing";
    case cudaErrorStreamCaptureInvalidated: return "an earlier error has spoilt the capture";
    case cudaErrorStreamCaptureMerge: return "the wait would merge two captures";
    case cudaErrorStreamCaptureUnmatched: return "the capture began on another stream";
    case cudaErrorStreamCaptureUnjoined: return "the capture has work that its first stream does not follow";
    case cudaErrorStreamCaptureIsolation: return "the event was recorded outside the capture";
    case cudaErrorStreamCaptureImplicit: return "the legacy stream cannot follow one that is being captured";
    case cudaErrorStreamCaptureWrongThread: return "the capture began on another thread";
    case cudaErrorCapturedEvent: return "the event was last recorded in a capture";
    case cudaErrorGraphExecUpdateFailure: return "the graph is too unlike the executable to update it";
    case cudaErrorIllegalState: return "the operation is not possible in the present state";
    case cudaErrorOperatingSystem: return "a call to the operating system failed";
    case cudaErrorNotSupported: return "operation not supported";
    case cudaErrorUnknown: return "unknown error";
    default: return cudaGetErrorName(error);
    }
}
