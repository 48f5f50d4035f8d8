/* CUDA's runtime API, for C, C++ and CUDA files. hip.h spells HIP's over it. Programs include it by the
 * vendors' names, such as <cuda_runtime.h>. */
#ifndef GRIDWORK_RUNTIME_API_H
#define GRIDWORK_RUNTIME_API_H

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are the vendor's
#define CUDART_VERSION 12080
#define __CUDART_API_VERSION CUDART_VERSION
/* Programs test for the vendor's include guards. */
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

/* Headers that kernels share with plain files use these. */
#ifndef __CUDA__
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __shared__
#define __shared__
#endif
#ifndef __constant__
#define __constant__
#endif
#ifndef __managed__
#define __managed__
#endif
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif
#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#endif
#ifndef __builtin_align__
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#endif

#include <gridwork/runtime/types.h>
/* Programs rely on the vendor's header for these. */
#include <limits.h>
#include <stdlib.h>

#define GW_IMPL_EXPORT __attribute__((visibility("default")))
#define GW_IMPL_CALL GW_IMPL_EXPORT cudaError_t
#ifdef __cplusplus
#define GW_IMPL_OR(value) = value
extern "C" {
#else
#define GW_IMPL_OR(value)
#endif
#define GW_IMPL_STREAM cudaStream_t stream GW_IMPL_OR(0)

/* ---- Errors ---- */

GW_IMPL_CALL cudaGetLastError(void);
GW_IMPL_CALL cudaPeekAtLastError(void);
GW_IMPL_EXPORT const char *cudaGetErrorName(cudaError_t error);
GW_IMPL_EXPORT const char *cudaGetErrorString(cudaError_t error);

/* ---- Devices ---- */

GW_IMPL_CALL cudaDriverGetVersion(int *version);
GW_IMPL_CALL cudaRuntimeGetVersion(int *version);
GW_IMPL_CALL cudaGetDeviceCount(int *count);
GW_IMPL_CALL cudaGetDevice(int *device);
GW_IMPL_CALL cudaSetDevice(int device);
GW_IMPL_CALL cudaInitDevice(int device, unsigned device_flags, unsigned flags);
GW_IMPL_CALL cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted);
/* A file that was compiled with the vendor's header has a smaller struct, and must fail to link. */
GW_IMPL_CALL cudaGetDeviceProperties(struct cudaDeviceProp *properties,
                                     int device) __asm__("gw_runtime_device_properties");
GW_IMPL_CALL cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);
GW_IMPL_CALL cudaDeviceGetPCIBusId(char *text, int bytes, int device);
GW_IMPL_CALL cudaDeviceGetByPCIBusId(int *device, const char *text);
GW_IMPL_CALL cudaSetDeviceFlags(unsigned flags);
GW_IMPL_CALL cudaGetDeviceFlags(unsigned *flags);
GW_IMPL_CALL cudaDeviceSetLimit(enum cudaLimit limit, size_t value);
GW_IMPL_CALL cudaDeviceGetLimit(size_t *value, enum cudaLimit limit);
GW_IMPL_CALL cudaDeviceSetCacheConfig(enum cudaFuncCache preference);
GW_IMPL_CALL cudaDeviceGetCacheConfig(enum cudaFuncCache *preference);
GW_IMPL_CALL cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks);
GW_IMPL_CALL cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks);
GW_IMPL_CALL cudaDeviceCanAccessPeer(int *can, int device, int peer);
GW_IMPL_CALL cudaDeviceEnablePeerAccess(int peer, unsigned flags);
GW_IMPL_CALL cudaDeviceDisablePeerAccess(int peer);
GW_IMPL_CALL cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device, int peer);
GW_IMPL_CALL cudaCtxResetPersistingL2Cache(void);
GW_IMPL_CALL cudaDeviceSynchronize(void);
GW_IMPL_CALL cudaDeviceReset(void);
GW_IMPL_CALL cudaProfilerStart(void);
GW_IMPL_CALL cudaProfilerStop(void);

/* Older names. */
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig

/* ---- Streams and events ---- */

GW_IMPL_CALL cudaStreamCreate(cudaStream_t *stream);
GW_IMPL_CALL cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
GW_IMPL_CALL cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority);
GW_IMPL_CALL cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
GW_IMPL_CALL cudaStreamDestroy(cudaStream_t stream);
GW_IMPL_CALL cudaStreamGetFlags(cudaStream_t stream, unsigned *flags);
GW_IMPL_CALL cudaStreamGetPriority(cudaStream_t stream, int *priority);
GW_IMPL_CALL cudaStreamGetDevice(cudaStream_t stream, int *device);
GW_IMPL_CALL cudaStreamGetId(cudaStream_t stream, unsigned long long *id);
GW_IMPL_CALL cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                    const cudaStreamAttrValue *value);
GW_IMPL_CALL cudaStreamSynchronize(cudaStream_t stream);
GW_IMPL_CALL cudaStreamQuery(cudaStream_t stream);
GW_IMPL_CALL cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags GW_IMPL_OR(0));
GW_IMPL_CALL cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t call, void *data,
                                   unsigned flags);
GW_IMPL_CALL cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t call, void *data);

GW_IMPL_CALL cudaEventCreate(cudaEvent_t *event);
GW_IMPL_CALL cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
GW_IMPL_CALL cudaEventDestroy(cudaEvent_t event);
GW_IMPL_CALL cudaEventRecord(cudaEvent_t event, GW_IMPL_STREAM);
GW_IMPL_CALL cudaEventRecordWithFlags(cudaEvent_t event, GW_IMPL_STREAM, unsigned flags GW_IMPL_OR(0));
GW_IMPL_CALL cudaEventQuery(cudaEvent_t event);
GW_IMPL_CALL cudaEventSynchronize(cudaEvent_t event);
GW_IMPL_CALL cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

/* ---- Memory ---- */

GW_IMPL_CALL cudaMalloc(void **pointer, size_t bytes);
GW_IMPL_CALL cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
GW_IMPL_CALL cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent);
GW_IMPL_CALL cudaMallocManaged(void **pointer, size_t bytes, unsigned flags GW_IMPL_OR(cudaMemAttachGlobal));
GW_IMPL_CALL cudaMallocHost(void **pointer, size_t bytes);
GW_IMPL_CALL cudaHostAlloc(void **pointer, size_t bytes, unsigned flags);
GW_IMPL_CALL cudaFree(void *pointer);
GW_IMPL_CALL cudaFreeHost(void *pointer);
GW_IMPL_CALL cudaHostRegister(void *pointer, size_t bytes, unsigned flags);
GW_IMPL_CALL cudaHostUnregister(void *pointer);
GW_IMPL_CALL cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags);
GW_IMPL_CALL cudaHostGetFlags(unsigned *flags, void *pointer);
GW_IMPL_CALL cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer);
GW_IMPL_CALL cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
GW_IMPL_CALL cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device, GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemPrefetchAsync_v2(const void *pointer, size_t bytes, struct cudaMemLocation location,
                                     unsigned flags, GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice, int device);
GW_IMPL_CALL cudaMemAdvise_v2(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                              struct cudaMemLocation location);
GW_IMPL_CALL cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes GW_IMPL_OR(0),
                                      unsigned flags GW_IMPL_OR(cudaMemAttachSingle));

GW_IMPL_CALL cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream);
GW_IMPL_CALL cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream);
GW_IMPL_CALL cudaFreeAsync(void *pointer, cudaStream_t stream);
GW_IMPL_CALL cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device);
GW_IMPL_CALL cudaDeviceGetMemPool(cudaMemPool_t *pool, int device);
GW_IMPL_CALL cudaDeviceSetMemPool(int device, cudaMemPool_t pool);
GW_IMPL_CALL cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties);
GW_IMPL_CALL cudaMemPoolDestroy(cudaMemPool_t pool);
GW_IMPL_CALL cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
GW_IMPL_CALL cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
GW_IMPL_CALL cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes);

/* ---- Copies and sets ---- */

GW_IMPL_CALL cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);
GW_IMPL_CALL cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                             GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes);
GW_IMPL_CALL cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                                 GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                          size_t height, enum cudaMemcpyKind kind);
GW_IMPL_CALL cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                               size_t height, enum cudaMemcpyKind kind, GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemcpy3D(const struct cudaMemcpy3DParms *copy);
GW_IMPL_CALL cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *copy);
GW_IMPL_CALL cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *copy, GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemset(void *pointer, int byte, size_t bytes);
GW_IMPL_CALL cudaMemsetAsync(void *pointer, int byte, size_t bytes, GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemset2D(void *pointer, size_t pitch, int byte, size_t width, size_t height);
GW_IMPL_CALL cudaMemset2DAsync(void *pointer, size_t pitch, int byte, size_t width, size_t height,
                               GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemset3D(struct cudaPitchedPtr pointer, int byte, struct cudaExtent extent);
GW_IMPL_CALL cudaMemset3DAsync(struct cudaPitchedPtr pointer, int byte, struct cudaExtent extent,
                               GW_IMPL_STREAM);

/* ---- Symbols ---- */

GW_IMPL_CALL cudaGetSymbolAddress(void **address, const void *symbol);
GW_IMPL_CALL cudaGetSymbolSize(size_t *bytes, const void *symbol);
GW_IMPL_CALL cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes,
                                size_t offset GW_IMPL_OR(0),
                                enum cudaMemcpyKind kind GW_IMPL_OR(cudaMemcpyHostToDevice));
GW_IMPL_CALL cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset GW_IMPL_OR(0),
                                  enum cudaMemcpyKind kind GW_IMPL_OR(cudaMemcpyDeviceToHost));
GW_IMPL_CALL cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                     enum cudaMemcpyKind kind, GW_IMPL_STREAM);
GW_IMPL_CALL cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                       enum cudaMemcpyKind kind, GW_IMPL_STREAM);

/* ---- Kernels ---- */

GW_IMPL_CALL cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                              size_t shared_bytes, cudaStream_t stream);
GW_IMPL_CALL cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                         size_t shared_bytes, cudaStream_t stream);
GW_IMPL_CALL cudaLaunchKernelExC(const cudaLaunchConfig_t *launch, const void *kernel, void **arguments);
/* The compiler calls these two for <<<...>>>. */
GW_IMPL_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes GW_IMPL_OR(0),
                                                    GW_IMPL_STREAM);
GW_IMPL_CALL __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void *stream);

GW_IMPL_CALL cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel);
GW_IMPL_CALL cudaFuncGetName(const char **name, const void *kernel);
GW_IMPL_CALL cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value);
GW_IMPL_CALL cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache preference);
GW_IMPL_CALL cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig banks);
GW_IMPL_CALL cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int block_size,
                                                           size_t shared_bytes);
GW_IMPL_CALL cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                    int block_size, size_t shared_bytes,
                                                                    unsigned flags);
GW_IMPL_CALL cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *kernel, int blocks,
                                                       int block_size);
/* A block needs `shared_bytes`, or what `shared_bytes_for` gives where that is not NULL. */
GW_IMPL_CALL gw_runtime_best_block_size(int *grid_size, int *block_size, const void *kernel,
                                        size_t shared_bytes,
                                        size_t (*shared_bytes_for)(void *data, int block_size), void *data,
                                        int largest);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#ifdef __cplusplus
}
#endif

static __inline__ struct cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t x, size_t y)
{
    const struct cudaPitchedPtr made = {start, pitch, x, y};
    return made;
}

static __inline__ struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
    const struct cudaExtent made = {width, height, depth};
    return made;
}

static __inline__ struct cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
    const struct cudaPos made = {x, y, z};
    return made;
}

#ifdef __cplusplus
#include <gridwork/runtime/overloads.h>
#endif
#include <gridwork/runtime/graphs.h>
#include <gridwork/runtime/refused.h>
#include <gridwork/runtime/textures.h>
#ifdef GW_IMPL_TARGET_NEUTRAL
#include <gridwork/runtime/heap.h>
#endif

#endif
