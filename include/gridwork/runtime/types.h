/* The types and constants of the runtime API. An enumerator that CUDA and HIP share has both names. */
#ifndef GRIDWORK_RUNTIME_TYPES_H
#define GRIDWORK_RUNTIME_TYPES_H

#include <gridwork/port/vector_types.h>
#include <gridwork/runtime/tables.h>
#include <stddef.h>
#include <stdint.h>

// clang-format off
#define GW_IMPL_BOTH(name, value) cuda##name = (value), hip##name = (value)

#define GW_IMPL_ERROR(name, value) GW_IMPL_BOTH(Error##name, value),
#define GW_IMPL_HIP_ERROR(name, value) hipError##name = (value),
typedef enum cudaError {
    GW_IMPL_ERRORS(GW_IMPL_ERROR) GW_IMPL_HIP_ERRORS(GW_IMPL_HIP_ERROR) GW_IMPL_BOTH(Success, 0)
} cudaError_t;

/* ---- Devices ---- */

#define GW_IMPL_DEVICE_ATTRIBUTE(name, value, field) cudaDevAttr##name = (value),
enum cudaDeviceAttr { GW_IMPL_DEVICE_ATTRIBUTES(GW_IMPL_DEVICE_ATTRIBUTE) };
enum cudaDeviceP2PAttr {
    cudaDevP2PAttrPerformanceRank = 1, cudaDevP2PAttrAccessSupported, cudaDevP2PAttrNativeAtomicSupported,
    cudaDevP2PAttrCudaArrayAccessSupported
};
enum cudaComputeMode {
    GW_IMPL_BOTH(ComputeModeDefault, 0), GW_IMPL_BOTH(ComputeModeExclusive, 1),
    GW_IMPL_BOTH(ComputeModeProhibited, 2), GW_IMPL_BOTH(ComputeModeExclusiveProcess, 3)
};
enum cudaLimit {
    GW_IMPL_BOTH(LimitStackSize, 0), GW_IMPL_BOTH(LimitPrintfFifoSize, 1),
    GW_IMPL_BOTH(LimitMallocHeapSize, 2), cudaLimitDevRuntimeSyncDepth, cudaLimitDevRuntimePendingLaunchCount,
    cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize
};
enum cudaFuncCache {
    GW_IMPL_BOTH(FuncCachePreferNone, 0), GW_IMPL_BOTH(FuncCachePreferShared, 1),
    GW_IMPL_BOTH(FuncCachePreferL1, 2), GW_IMPL_BOTH(FuncCachePreferEqual, 3)
};
enum cudaSharedMemConfig {
    GW_IMPL_BOTH(SharedMemBankSizeDefault, 0), GW_IMPL_BOTH(SharedMemBankSizeFourByte, 1),
    GW_IMPL_BOTH(SharedMemBankSizeEightByte, 2)
};

#define cudaDeviceScheduleAuto 0x00
#define cudaDeviceScheduleSpin 0x01
#define cudaDeviceScheduleYield 0x02
#define cudaDeviceScheduleBlockingSync 0x04
#define cudaDeviceBlockingSync 0x04
#define cudaDeviceScheduleMask 0x07
#define cudaDeviceMapHost 0x08
#define cudaDeviceLmemResizeToMax 0x10
#define cudaDeviceSyncMemops 0x80
#define cudaDeviceMask 0xff
#define cudaInitDeviceFlagsAreValid 0x01
#define cudaPeerAccessDefault 0x00
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

typedef struct CUuuid_st { char bytes[16]; } cudaUUID_t;

typedef struct gw_impl_hip_features {
    unsigned hasGlobalInt32Atomics : 1, hasGlobalFloatAtomicExch : 1, hasSharedInt32Atomics : 1,
        hasSharedFloatAtomicExch : 1, hasFloatAtomicAdd : 1, hasGlobalInt64Atomics : 1,
        hasSharedInt64Atomics : 1, hasDoubles : 1, hasWarpVote : 1, hasWarpBallot : 1, hasWarpShuffle : 1,
        hasFunnelShift : 1, hasThreadFenceSystem : 1, hasSyncThreadsExt : 1, hasSurfaceFuncs : 1,
        has3dGrid : 1, hasDynamicParallelism : 1;
} gw_impl_hip_features;

struct cudaDeviceProp {
    char name[256];
    cudaUUID_t uuid;
    char luid[8];
    size_t totalGlobalMem, sharedMemPerBlock, memPitch, totalConstMem, textureAlignment,
        texturePitchAlignment, surfaceAlignment, sharedMemPerMultiprocessor, sharedMemPerBlockOptin,
        reservedSharedMemPerBlock;
    unsigned luidDeviceNodeMask, gpuDirectRDMAFlushWritesOptions, memoryPoolSupportedHandleTypes,
        gpuPciDeviceID, gpuPciSubsystemID;
    int major, minor, multiProcessorCount, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3],
        maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock, regsPerMultiprocessor;
    int maxTexture1D, maxTexture1DMipmap, maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3],
        maxTexture2DGather[2], maxTexture3D[3], maxTexture3DAlt[3], maxTextureCubemap, maxTexture1DLayered[2],
        maxTexture2DLayered[3], maxTextureCubemapLayered[2], maxSurface1D, maxSurface2D[2], maxSurface3D[3],
        maxSurface1DLayered[2], maxSurface2DLayered[3], maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
    int integrated, canMapHostMemory, concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID,
        tccDriver, asyncEngineCount, unifiedAddressing, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize,
        streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported, managedMemory,
        isMultiGpuBoard, multiGpuBoardGroupID, hostNativeAtomicSupported, pageableMemoryAccess,
        concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem,
        cooperativeLaunch, pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost,
        accessPolicyMaxWindowSize, hostRegisterSupported, sparseCudaArraySupported,
        hostRegisterReadOnlySupported, timelineSemaphoreInteropSupported, memoryPoolsSupported,
        gpuDirectRDMASupported, gpuDirectRDMAWritesOrdering, deferredMappingCudaArraySupported,
        ipcEventSupported, clusterLaunch, unifiedFunctionPointers, deviceNumaConfig, deviceNumaId, mpsEnabled,
        hostNumaId, hostNumaMultinodeIpcSupported;
    /* CUDA 13 removed these. */
    int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode, maxTexture1DLinear,
        singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch;
    /* Only HIP has these. */
    char gcnArchName[256];
    size_t maxSharedMemoryPerMultiProcessor;
    unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
    gw_impl_hip_features arch;
    int gcnArch, clockInstructionRate, isLargeBar, asicRevision, imageSupport,
        cooperativeMultiDeviceUnmatchedFunc, cooperativeMultiDeviceUnmatchedGridDim,
        cooperativeMultiDeviceUnmatchedBlockDim, cooperativeMultiDeviceUnmatchedSharedMem;
    int reserved[32];
};

/* ---- Streams and events ---- */

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
#define CUDART_CB
#define CUDARTAPI
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

#define cudaStreamDefault 0x00
#define cudaStreamNonBlocking 0x01
#define cudaStreamLegacy ((cudaStream_t)0x1)
#define cudaStreamPerThread ((cudaStream_t)0x2)
#define cudaEventDefault 0x00
#define cudaEventBlockingSync 0x01
#define cudaEventDisableTiming 0x02
#define cudaEventInterprocess 0x04
#define cudaEventRecordDefault 0x00
#define cudaEventRecordExternal 0x01
#define cudaEventWaitDefault 0x00
#define cudaEventWaitExternal 0x01

enum cudaStreamCaptureStatus {
    GW_IMPL_BOTH(StreamCaptureStatusNone, 0), GW_IMPL_BOTH(StreamCaptureStatusActive, 1),
    GW_IMPL_BOTH(StreamCaptureStatusInvalidated, 2)
};
enum cudaAccessProperty {
    GW_IMPL_BOTH(AccessPropertyNormal, 0), GW_IMPL_BOTH(AccessPropertyStreaming, 1),
    GW_IMPL_BOTH(AccessPropertyPersisting, 2)
};
struct cudaAccessPolicyWindow {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    enum cudaAccessProperty hitProp, missProp;
};
enum cudaSynchronizationPolicy {
    cudaSyncPolicyAuto = 1, cudaSyncPolicySpin, cudaSyncPolicyYield, cudaSyncPolicyBlockingSync
};

/* ---- Memory ---- */

enum cudaMemcpyKind {
    GW_IMPL_BOTH(MemcpyHostToHost, 0), GW_IMPL_BOTH(MemcpyHostToDevice, 1),
    GW_IMPL_BOTH(MemcpyDeviceToHost, 2), GW_IMPL_BOTH(MemcpyDeviceToDevice, 3), GW_IMPL_BOTH(MemcpyDefault, 4)
};
enum cudaMemoryType {
    GW_IMPL_BOTH(MemoryTypeUnregistered, 0), GW_IMPL_BOTH(MemoryTypeHost, 1),
    GW_IMPL_BOTH(MemoryTypeDevice, 2), GW_IMPL_BOTH(MemoryTypeManaged, 3)
};
enum cudaMemoryAdvise {
    GW_IMPL_BOTH(MemAdviseSetReadMostly, 1), GW_IMPL_BOTH(MemAdviseUnsetReadMostly, 2),
    GW_IMPL_BOTH(MemAdviseSetPreferredLocation, 3), GW_IMPL_BOTH(MemAdviseUnsetPreferredLocation, 4),
    GW_IMPL_BOTH(MemAdviseSetAccessedBy, 5), GW_IMPL_BOTH(MemAdviseUnsetAccessedBy, 6),
    hipMemAdviseSetCoarseGrain = 100, hipMemAdviseUnsetCoarseGrain
};
enum cudaMemLocationType {
    GW_IMPL_BOTH(MemLocationTypeInvalid, 0), GW_IMPL_BOTH(MemLocationTypeDevice, 1), cudaMemLocationTypeHost,
    cudaMemLocationTypeHostNuma, cudaMemLocationTypeHostNumaCurrent
};
struct cudaMemLocation { enum cudaMemLocationType type; int id; };

#define cudaHostAllocDefault 0x00
#define cudaHostAllocPortable 0x01
#define cudaHostAllocMapped 0x02
#define cudaHostAllocWriteCombined 0x04
#define cudaHostRegisterDefault 0x00
#define cudaHostRegisterPortable 0x01
#define cudaHostRegisterMapped 0x02
#define cudaHostRegisterIoMemory 0x04
#define cudaHostRegisterReadOnly 0x08
#define cudaMemAttachGlobal 0x01
#define cudaMemAttachHost 0x02
#define cudaMemAttachSingle 0x04

struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
    /* Of HIP, and of CUDA before 11. */
    enum cudaMemoryType memoryType;
    int isManaged;
    unsigned allocationFlags;
};

typedef struct cudaArray *cudaArray_t;
typedef const struct cudaArray *cudaArray_const_t;
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaMemcpy3DParms {
    cudaArray_t srcArray;
    struct cudaPos srcPos;
    struct cudaPitchedPtr srcPtr;
    cudaArray_t dstArray;
    struct cudaPos dstPos;
    struct cudaPitchedPtr dstPtr;
    struct cudaExtent extent;
    enum cudaMemcpyKind kind;
};
struct cudaMemcpy3DPeerParms {
    cudaArray_t srcArray;
    struct cudaPos srcPos;
    struct cudaPitchedPtr srcPtr;
    int srcDevice;
    cudaArray_t dstArray;
    struct cudaPos dstPos;
    struct cudaPitchedPtr dstPtr;
    int dstDevice;
    struct cudaExtent extent;
};

typedef struct CUmemPoolHandle_st *cudaMemPool_t;
enum cudaMemPoolAttr {
    GW_IMPL_BOTH(MemPoolReuseFollowEventDependencies, 1), GW_IMPL_BOTH(MemPoolReuseAllowOpportunistic, 2),
    GW_IMPL_BOTH(MemPoolReuseAllowInternalDependencies, 3), GW_IMPL_BOTH(MemPoolAttrReleaseThreshold, 4),
    GW_IMPL_BOTH(MemPoolAttrReservedMemCurrent, 5), GW_IMPL_BOTH(MemPoolAttrReservedMemHigh, 6),
    GW_IMPL_BOTH(MemPoolAttrUsedMemCurrent, 7), GW_IMPL_BOTH(MemPoolAttrUsedMemHigh, 8)
};
enum cudaMemAllocationType {
    GW_IMPL_BOTH(MemAllocationTypeInvalid, 0), GW_IMPL_BOTH(MemAllocationTypePinned, 1)
};
enum cudaMemAllocationHandleType {
    GW_IMPL_BOTH(MemHandleTypeNone, 0), GW_IMPL_BOTH(MemHandleTypePosixFileDescriptor, 1)
};
struct cudaMemPoolProps {
    enum cudaMemAllocationType allocType;
    enum cudaMemAllocationHandleType handleTypes;
    struct cudaMemLocation location;
    void *win32SecurityAttributes;
    size_t maxSize;
    unsigned short usage;
    unsigned char reserved[54];
};

/* ---- Kernels ---- */

struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes,
        preferredShmemCarveout, clusterDimMustBeSet, requiredClusterWidth, requiredClusterHeight,
        requiredClusterDepth, clusterSchedulingPolicyPreference, nonPortableClusterSizeAllowed, reserved[16];
};
enum cudaFuncAttribute {
    GW_IMPL_BOTH(FuncAttributeMaxDynamicSharedMemorySize, 8),
    GW_IMPL_BOTH(FuncAttributePreferredSharedMemoryCarveout, 9)
};
enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1 = 0, cudaSharedmemCarveoutMaxShared = 100
};
#define cudaOccupancyDefault 0x00
#define cudaOccupancyDisableCachingOverride 0x01

/* All but the cooperative one are hints. */
typedef enum cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore = 0, cudaLaunchAttributeAccessPolicyWindow = 1,
    GW_IMPL_BOTH(LaunchAttributeCooperative, 2),
    cudaLaunchAttributeSynchronizationPolicy = 3, cudaLaunchAttributeProgrammaticStreamSerialization = 6,
    cudaLaunchAttributePriority = 8, cudaLaunchAttributePreferredSharedMemoryCarveout = 14
} cudaLaunchAttributeID;
typedef union cudaLaunchAttributeValue {
    char pad[64];
    struct cudaAccessPolicyWindow accessPolicyWindow;
    enum cudaSynchronizationPolicy syncPolicy;
    int cooperative, programmaticStreamSerializationAllowed, priority;
    unsigned sharedMemCarveout;
} cudaLaunchAttributeValue;
typedef struct cudaLaunchAttribute_st {
    cudaLaunchAttributeID id;
    cudaLaunchAttributeValue val;
} cudaLaunchAttribute;
typedef struct cudaLaunchConfig_st {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attrs;
    unsigned numAttrs;
} cudaLaunchConfig_t;
#define cudaStreamAttrID cudaLaunchAttributeID
#define cudaStreamAttrValue cudaLaunchAttributeValue
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaStreamAttributeSynchronizationPolicy cudaLaunchAttributeSynchronizationPolicy
#define cudaStreamAttributePriority cudaLaunchAttributePriority

/* ---- What libraries share ---- */

typedef enum cudaDataType_t {
    CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I, CUDA_C_32F, CUDA_C_64F, CUDA_C_16F, CUDA_C_8I, CUDA_R_8U,
    CUDA_C_8U, CUDA_R_32I, CUDA_C_32I, CUDA_R_32U, CUDA_C_32U, CUDA_R_16BF, CUDA_C_16BF, CUDA_R_8F_E4M3 = 28,
    CUDA_R_8F_E5M2
} cudaDataType, cudaDataType_t;
typedef enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL } libraryPropertyType;
// clang-format on

#endif
