/* HIP's runtime API, as other names for api.h's. The enumerators that the two share are in types.h. */
#ifndef GRIDWORK_RUNTIME_HIP_H
#define GRIDWORK_RUNTIME_HIP_H

#include <gridwork/runtime/api.h>
#include <gridwork/runtime/graphs_hip.h>
#include <gridwork/runtime/textures_hip.h>
/* Programs rely on HIP's header for this. */
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the vendor's
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 2
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_AMD__ 1
#endif
// NOLINTEND(bugprone-reserved-identifier)

/* ---- Types ---- */

// clang-format off
typedef cudaError_t hipError_t;
typedef cudaStream_t hipStream_t;
typedef cudaEvent_t hipEvent_t;
typedef cudaMemPool_t hipMemPool_t;
typedef cudaHostFn_t hipHostFn_t;
typedef cudaStreamCallback_t hipStreamCallback_t;
typedef cudaUUID_t hipUUID;
typedef cudaLaunchConfig_t hipLaunchConfig_t;
typedef cudaLaunchAttribute hipLaunchAttribute;
typedef gw_impl_hip_features hipDeviceArch_t;
typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef struct cudaDeviceProp hipDeviceProp_t;
typedef struct cudaPointerAttributes hipPointerAttribute_t;
typedef enum cudaLimit hipLimit_t;
typedef enum cudaMemcpyKind hipMemcpyKind;
typedef enum cudaFuncCache hipFuncCache_t;
typedef enum cudaMemoryType hipMemoryType;
typedef enum cudaMemoryAdvise hipMemoryAdvise;
typedef enum cudaComputeMode hipComputeMode;
typedef enum cudaFuncAttribute hipFuncAttribute;
typedef struct cudaFuncAttributes hipFuncAttributes;
typedef enum cudaSharedMemConfig hipSharedMemConfig;
typedef enum cudaStreamCaptureStatus hipStreamCaptureStatus;
typedef struct cudaPitchedPtr hipPitchedPtr;
typedef struct cudaExtent hipExtent;
typedef struct cudaPos hipPos;
typedef struct cudaMemcpy3DParms hipMemcpy3DParms;
typedef struct cudaMemLocation hipMemLocation;
typedef enum cudaMemPoolAttr hipMemPoolAttr;
typedef struct cudaMemPoolProps hipMemPoolProps;

#define GW_IMPL_HIP_DEVICE_ATTRIBUTE(name, value, field) hipDeviceAttribute##name = (value),
typedef enum hipDeviceAttribute_t {
    GW_IMPL_HIP_DEVICE_ATTRIBUTES(GW_IMPL_HIP_DEVICE_ATTRIBUTE)
} hipDeviceAttribute_t;
typedef enum hipDeviceP2PAttr {
    hipDevP2PAttrPerformanceRank, hipDevP2PAttrAccessSupported, hipDevP2PAttrNativeAtomicSupported,
    hipDevP2PAttrHipArrayAccessSupported
} hipDeviceP2PAttr;
// clang-format on

/* As numbers, since programs define CUDA's names as these. */
#define hipDeviceScheduleAuto 0x00
#define hipDeviceScheduleSpin 0x01
#define hipDeviceScheduleYield 0x02
#define hipDeviceScheduleBlockingSync 0x04
#define hipDeviceScheduleMask 0x07
#define hipDeviceMapHost 0x08
#define hipDeviceLmemResizeToMax 0x10
#define hipCpuDeviceId (-1)
#define hipInvalidDeviceId (-2)
#define hipStreamDefault 0x00
#define hipStreamNonBlocking 0x01
#define hipStreamLegacy ((hipStream_t)0x1)
#define hipStreamPerThread ((hipStream_t)0x2)
#define hipEventDefault 0x00
#define hipEventBlockingSync 0x01
#define hipEventDisableTiming 0x02
#define hipEventInterprocess 0x04
#define hipEventRecordDefault 0x00
#define hipEventRecordExternal 0x01
#define hipEventWaitDefault 0x00
#define hipEventWaitExternal 0x01
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000
#define hipEventReleaseToSystem 0x80000000
#define hipHostMallocDefault 0x00
#define hipHostMallocPortable 0x01
#define hipHostMallocMapped 0x02
#define hipHostMallocWriteCombined 0x04
#define hipHostMallocNumaUser 0x20000000
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipHostAllocDefault 0x00
#define hipHostAllocPortable 0x01
#define hipHostAllocMapped 0x02
#define hipHostAllocWriteCombined 0x04
#define hipHostRegisterDefault 0x00
#define hipHostRegisterPortable 0x01
#define hipHostRegisterMapped 0x02
#define hipHostRegisterIoMemory 0x04
#define hipHostRegisterReadOnly 0x08
#define hipMemAttachGlobal 0x01
#define hipMemAttachHost 0x02
#define hipMemAttachSingle 0x04
#define hipOccupancyDefault 0x00

/* ---- The calls that are CUDA's ---- */

#define hipGetLastError cudaGetLastError
#define hipPeekAtLastError cudaPeekAtLastError
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetDevice cudaGetDevice
#define hipSetDevice cudaSetDevice
#define hipChooseDevice cudaChooseDevice
#define hipGetDeviceProperties cudaGetDeviceProperties
#define hipDeviceGetPCIBusId cudaDeviceGetPCIBusId
#define hipDeviceGetByPCIBusId cudaDeviceGetByPCIBusId
#define hipSetDeviceFlags cudaSetDeviceFlags
#define hipGetDeviceFlags cudaGetDeviceFlags
#define hipDeviceSetLimit cudaDeviceSetLimit
#define hipDeviceGetLimit cudaDeviceGetLimit
#define hipDeviceSetCacheConfig cudaDeviceSetCacheConfig
#define hipDeviceGetCacheConfig cudaDeviceGetCacheConfig
#define hipDeviceSetSharedMemConfig cudaDeviceSetSharedMemConfig
#define hipDeviceGetSharedMemConfig cudaDeviceGetSharedMemConfig
#define hipDeviceCanAccessPeer cudaDeviceCanAccessPeer
#define hipDeviceEnablePeerAccess cudaDeviceEnablePeerAccess
#define hipDeviceDisablePeerAccess cudaDeviceDisablePeerAccess
#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipDeviceReset cudaDeviceReset
#define hipProfilerStart cudaProfilerStart
#define hipProfilerStop cudaProfilerStop
#define hipStreamCreate cudaStreamCreate
#define hipStreamCreateWithFlags cudaStreamCreateWithFlags
#define hipStreamCreateWithPriority cudaStreamCreateWithPriority
#define hipDeviceGetStreamPriorityRange cudaDeviceGetStreamPriorityRange
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamGetFlags cudaStreamGetFlags
#define hipStreamGetPriority cudaStreamGetPriority
#define hipStreamGetDevice cudaStreamGetDevice
#define hipStreamGetId cudaStreamGetId
#define hipStreamSynchronize cudaStreamSynchronize
#define hipStreamQuery cudaStreamQuery
#define hipStreamWaitEvent cudaStreamWaitEvent
#define hipStreamAddCallback cudaStreamAddCallback
#define hipLaunchHostFunc cudaLaunchHostFunc
#define hipEventCreate cudaEventCreate
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDestroy cudaEventDestroy
#define hipEventRecord cudaEventRecord
#define hipEventRecordWithFlags cudaEventRecordWithFlags
#define hipEventQuery cudaEventQuery
#define hipEventSynchronize cudaEventSynchronize
#define hipEventElapsedTime cudaEventElapsedTime
#define hipMalloc cudaMalloc
#define hipMallocPitch cudaMallocPitch
#define hipMalloc3D cudaMalloc3D
#define hipMallocManaged cudaMallocManaged
#define hipMallocHost cudaMallocHost
#define hipHostAlloc cudaHostAlloc
#define hipFree cudaFree
#define hipFreeHost cudaFreeHost
#define hipHostRegister cudaHostRegister
#define hipHostUnregister cudaHostUnregister
#define hipHostGetDevicePointer cudaHostGetDevicePointer
#define hipHostGetFlags cudaHostGetFlags
#define hipPointerGetAttributes cudaPointerGetAttributes
#define hipMemGetInfo cudaMemGetInfo
#define hipMemPrefetchAsync cudaMemPrefetchAsync
#define hipMemAdvise cudaMemAdvise
#define hipStreamAttachMemAsync cudaStreamAttachMemAsync
#define hipMallocAsync cudaMallocAsync
#define hipMallocFromPoolAsync cudaMallocFromPoolAsync
#define hipFreeAsync cudaFreeAsync
#define hipDeviceGetDefaultMemPool cudaDeviceGetDefaultMemPool
#define hipDeviceGetMemPool cudaDeviceGetMemPool
#define hipDeviceSetMemPool cudaDeviceSetMemPool
#define hipMemPoolCreate cudaMemPoolCreate
#define hipMemPoolDestroy cudaMemPoolDestroy
#define hipMemPoolSetAttribute cudaMemPoolSetAttribute
#define hipMemPoolGetAttribute cudaMemPoolGetAttribute
#define hipMemPoolTrimTo cudaMemPoolTrimTo
#define hipMemcpy cudaMemcpy
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyPeer cudaMemcpyPeer
#define hipMemcpyPeerAsync cudaMemcpyPeerAsync
#define hipMemcpy2D cudaMemcpy2D
#define hipMemcpy2DAsync cudaMemcpy2DAsync
#define hipMemcpy3D cudaMemcpy3D
#define hipMemcpy3DAsync cudaMemcpy3DAsync
#define hipMemset cudaMemset
#define hipMemsetAsync cudaMemsetAsync
#define hipMemset2D cudaMemset2D
#define hipMemset2DAsync cudaMemset2DAsync
#define hipMemset3D cudaMemset3D
#define hipMemset3DAsync cudaMemset3DAsync
#define hipGetSymbolAddress cudaGetSymbolAddress
#define hipGetSymbolSize cudaGetSymbolSize
#define hipMemcpyToSymbol cudaMemcpyToSymbol
#define hipMemcpyFromSymbol cudaMemcpyFromSymbol
#define hipMemcpyToSymbolAsync cudaMemcpyToSymbolAsync
#define hipMemcpyFromSymbolAsync cudaMemcpyFromSymbolAsync
#define hipLaunchKernel cudaLaunchKernel
#define hipLaunchCooperativeKernel cudaLaunchCooperativeKernel
#define hipLaunchKernelExC cudaLaunchKernelExC
#define hipFuncGetAttributes cudaFuncGetAttributes
#define hipFuncSetAttribute cudaFuncSetAttribute
#define hipFuncSetCacheConfig cudaFuncSetCacheConfig
#define hipFuncSetSharedMemConfig cudaFuncSetSharedMemConfig
#define hipOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxActiveBlocksPerMultiprocessor
#define hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags \
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
#define hipGetErrorString cudaGetErrorString
#define hipLaunchKernelEx cudaLaunchKernelEx
#define hipOccupancyMaxPotentialBlockSize cudaOccupancyMaxPotentialBlockSize
#define hipOccupancyMaxPotentialBlockSizeVariableSMem cudaOccupancyMaxPotentialBlockSizeVariableSMem
#define hipOccupancyMaxPotentialBlockSizeWithFlags cudaOccupancyMaxPotentialBlockSize
#define hipExtGetLastError cudaGetLastError
#define hipHostMalloc cudaHostAlloc
#define hipHostFree cudaFreeHost
#define make_hipPitchedPtr make_cudaPitchedPtr
#define make_hipExtent make_cudaExtent
#define make_hipPos make_cudaPos

/* ---- The others ---- */

#define hipGetErrorName gw_runtime_hip_error_name
#define hipDeviceGetAttribute gw_runtime_hip_attribute
#define hipDriverGetVersion hipRuntimeGetVersion
#define hipMemcpyHtoD(to, from, bytes) cudaMemcpy(to, from, bytes, hipMemcpyHostToDevice)
#define hipMemcpyDtoH(to, from, bytes) cudaMemcpy(to, from, bytes, hipMemcpyDeviceToHost)
#define hipMemcpyDtoD(to, from, bytes) cudaMemcpy(to, from, bytes, hipMemcpyDeviceToDevice)
#define hipMemcpyHtoDAsync(to, from, bytes, on) cudaMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, on)
#define hipMemcpyDtoHAsync(to, from, bytes, on) cudaMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, on)
#define hipMemcpyDtoDAsync(to, from, bytes, on) cudaMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, on)
#define hipMemAllocHost cudaMallocHost
#define hipMemsetD8 cudaMemset
#define hipMemsetD8Async cudaMemsetAsync

#ifndef HIP_KERNEL_NAME
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#endif
#define HIP_SYMBOL(variable) variable
#ifndef HIP_DYNAMIC_SHARED
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#endif
// clang-format off
/* In two steps, so that a macro may supply several arguments. */
#define hipLaunchKernelGGL(kernel, ...) GW_IMPL_LAUNCH((kernel), __VA_ARGS__)
#define GW_IMPL_LAUNCH(kernel, grid, block, shared_bytes, on, ...) \
    do { kernel<<<(grid), (block), (shared_bytes), (on)>>>(__VA_ARGS__); } while (0)
// clang-format on

#ifdef __cplusplus
extern "C" {
#endif
GW_IMPL_EXPORT const char *gw_runtime_hip_error_name(hipError_t error);
GW_IMPL_CALL gw_runtime_hip_attribute(int *value, hipDeviceAttribute_t attribute, int device);
#ifndef gw_runtime_EXPORTS
/* Tells the library that a program with no kernel is HIP's. */
extern GW_IMPL_EXPORT char gw_runtime_uses_hip;
__attribute__((weak)) char gw_runtime_uses_hip;
#endif

#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif
// clang-format off
GW_IMPL_UNUSABLE("the driver API") typedef int hipModule_t, hipFunction_t, hipCtx_t;
GW_IMPL_UNUSABLE_CALL("the driver API") hipError_t hipModuleLoad GW_IMPL_ANY, hipModuleLoadData GW_IMPL_ANY,
    hipModuleLoadDataEx GW_IMPL_ANY, hipModuleGetFunction GW_IMPL_ANY, hipModuleGetGlobal GW_IMPL_ANY,
    hipModuleLaunchKernel GW_IMPL_ANY, hipModuleUnload GW_IMPL_ANY, hipCtxCreate GW_IMPL_ANY,
    hipCtxDestroy GW_IMPL_ANY, hipMemCreate GW_IMPL_ANY, hipMemAddressReserve GW_IMPL_ANY,
    hipMemMap GW_IMPL_ANY, hipMemsetD16 GW_IMPL_ANY, hipMemsetD32 GW_IMPL_ANY,
    hipMemsetD16Async GW_IMPL_ANY, hipMemsetD32Async GW_IMPL_ANY, hipMemcpyParam2D GW_IMPL_ANY,
    hipMemAllocPitch GW_IMPL_ANY, hipMemGetAddressRange GW_IMPL_ANY, hipPointerGetAttribute GW_IMPL_ANY,
    hipFuncGetAttribute GW_IMPL_ANY, hipCtxGetCurrent GW_IMPL_ANY, hipCtxSetCurrent GW_IMPL_ANY,
    hipCtxSynchronize GW_IMPL_ANY, hipDevicePrimaryCtxRetain GW_IMPL_ANY;
GW_IMPL_UNUSABLE_CALL("AMD's extensions") hipError_t hipExtMallocWithFlags GW_IMPL_ANY,
    hipExtLaunchKernel GW_IMPL_ANY, hipExtStreamCreateWithCUMask GW_IMPL_ANY,
    hipStreamWaitValue32 GW_IMPL_ANY, hipStreamWriteValue32 GW_IMPL_ANY;
// clang-format on
#pragma GCC diagnostic pop
#ifdef __cplusplus
}
#endif

static __inline__ hipError_t hipInit(unsigned flags)
{
    int count;
    return flags == 0 ? cudaGetDeviceCount(&count) : hipErrorInvalidValue;
}

static __inline__ hipError_t hipRuntimeGetVersion(int *version)
{
    if (version) *version = HIP_VERSION;
    return version ? hipSuccess : hipErrorInvalidValue;
}

static __inline__ hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                                                 hipStream_t on)
{
    const hipError_t error = cudaMemcpyAsync(to, from, bytes, kind, on);
    return error == hipSuccess ? cudaStreamSynchronize(on) : error;
}

static __inline__ hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute, int device,
                                                      int peer)
{
    return cudaDeviceGetP2PAttribute(value, (enum cudaDeviceP2PAttr)(attribute + 1), device, peer);
}

#define GW_IMPL_FROM_PROPERTIES(head, statement)                          \
    static __inline__ hipError_t head                                     \
    {                                                                     \
        hipDeviceProp_t found;                                            \
        const hipError_t error = cudaGetDeviceProperties(&found, device); \
        if (error == hipSuccess) (void)(statement);                       \
        return error;                                                     \
    }
GW_IMPL_FROM_PROPERTIES(hipDeviceGet(hipDevice_t *handle, int device), *handle = device)
GW_IMPL_FROM_PROPERTIES(hipDeviceTotalMem(size_t *bytes, int device), *bytes = found.totalGlobalMem)
GW_IMPL_FROM_PROPERTIES(hipDeviceGetUuid(hipUUID *uuid, int device), *uuid = found.uuid)
GW_IMPL_FROM_PROPERTIES(hipDeviceComputeCapability(int *major_part, int *minor_part, int device),
                        (*major_part = found.major, *minor_part = found.minor))
GW_IMPL_FROM_PROPERTIES(hipDeviceGetName(char *name, int bytes, int device),
                        __builtin_snprintf(name, bytes > 0 ? (size_t)bytes : 0, "%s", found.name))

#endif
