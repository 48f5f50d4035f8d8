/* What C++ adds to the runtime API: typed pointers, kernels and symbols. Part of api.h. */
#ifndef GRIDWORK_RUNTIME_OVERLOADS_H
#define GRIDWORK_RUNTIME_OVERLOADS_H

/* Programs include the API inside extern "C". */
extern "C++" {
// clang-format off
#define GW_IMPL_TYPED template <class T> static inline cudaError_t

static inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{ return cudaEventCreateWithFlags(event, flags); }

/* ---- Memory ---- */

GW_IMPL_TYPED cudaMalloc(T **pointer, size_t bytes)
{ return cudaMalloc((void **)pointer, bytes); }
GW_IMPL_TYPED cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)
{ return cudaMallocPitch((void **)pointer, pitch, width, height); }
GW_IMPL_TYPED cudaMallocManaged(T **pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal)
{ return cudaMallocManaged((void **)pointer, bytes, flags); }
GW_IMPL_TYPED cudaHostAlloc(T **pointer, size_t bytes, unsigned flags = 0)
{ return cudaHostAlloc((void **)pointer, bytes, flags); }
GW_IMPL_TYPED cudaMallocHost(T **pointer, size_t bytes, unsigned flags = 0)
{ return cudaHostAlloc((void **)pointer, bytes, flags); }
GW_IMPL_TYPED cudaHostGetDevicePointer(T **on_device, void *on_host, unsigned flags)
{ return cudaHostGetDevicePointer((void **)on_device, on_host, flags); }
GW_IMPL_TYPED cudaMallocAsync(T **pointer, size_t bytes, cudaStream_t stream)
{ return cudaMallocAsync((void **)pointer, bytes, stream); }
GW_IMPL_TYPED cudaMallocAsync(T **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
{ return cudaMallocFromPoolAsync((void **)pointer, bytes, pool, stream); }
GW_IMPL_TYPED cudaMallocFromPoolAsync(T **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
{ return cudaMallocFromPoolAsync((void **)pointer, bytes, pool, stream); }
GW_IMPL_TYPED cudaStreamAttachMemAsync(cudaStream_t stream, T *pointer, size_t bytes = 0,
                                       unsigned flags = cudaMemAttachSingle)
{ return cudaStreamAttachMemAsync(stream, (void *)pointer, bytes, flags); }

/* As CUDA 13 declares them. */
static inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, cudaMemLocation location,
                                               unsigned flags, cudaStream_t stream = 0)
{ return cudaMemPrefetchAsync_v2(pointer, bytes, location, flags, stream); }
static inline cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice,
                                        cudaMemLocation location)
{ return cudaMemAdvise_v2(pointer, bytes, advice, location); }

/* ---- Symbols ---- */

/* A variable names itself. A temporary pointer, such as &variable, holds the name. */
template <class T> static inline const void *gw_impl_symbol(T &variable)
{ return (const void *)__builtin_addressof(variable); }
template <class T> static inline const void *gw_impl_symbol(T *&&address)
{ return (const void *)address; }
#define GW_IMPL_SYMBOL gw_impl_symbol(static_cast<T &&>(symbol))

GW_IMPL_TYPED cudaGetSymbolAddress(void **address, T &&symbol)
{ return cudaGetSymbolAddress(address, GW_IMPL_SYMBOL); }
GW_IMPL_TYPED cudaGetSymbolSize(size_t *bytes, T &&symbol)
{ return cudaGetSymbolSize(bytes, GW_IMPL_SYMBOL); }
GW_IMPL_TYPED cudaMemcpyToSymbol(T &&symbol, const void *from, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{ return cudaMemcpyToSymbol(GW_IMPL_SYMBOL, from, bytes, offset, kind); }
GW_IMPL_TYPED cudaMemcpyFromSymbol(void *to, T &&symbol, size_t bytes, size_t offset = 0,
                                   cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{ return cudaMemcpyFromSymbol(to, GW_IMPL_SYMBOL, bytes, offset, kind); }
GW_IMPL_TYPED cudaMemcpyToSymbolAsync(T &&symbol, const void *from, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0)
{ return cudaMemcpyToSymbolAsync(GW_IMPL_SYMBOL, from, bytes, offset, kind, stream); }
GW_IMPL_TYPED cudaMemcpyFromSymbolAsync(void *to, T &&symbol, size_t bytes, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0)
{ return cudaMemcpyFromSymbolAsync(to, GW_IMPL_SYMBOL, bytes, offset, kind, stream); }

/* ---- Kernels ---- */

GW_IMPL_TYPED cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                               cudaStream_t stream = 0)
{ return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream); }
GW_IMPL_TYPED cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                          size_t shared_bytes = 0, cudaStream_t stream = 0)
{ return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream); }

template <class... Parameters>
static inline cudaError_t gw_impl_launch_with(const cudaLaunchConfig_t *launch, const void *kernel,
                                              Parameters... values)
{
    void *arguments[] = {(void *)__builtin_addressof(values)..., 0};
    return cudaLaunchKernelExC(launch, kernel, arguments);
}
template <class... Parameters, class... Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *launch, void (*kernel)(Parameters...),
                                             Arguments &&...values)
{
    cudaError_t (*const converted)(const cudaLaunchConfig_t *, const void *, Parameters...) =
        gw_impl_launch_with<Parameters...>;
    return converted(launch, (const void *)kernel, static_cast<Arguments &&>(values)...);
}

GW_IMPL_TYPED cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel)
{ return cudaFuncGetAttributes(attributes, (const void *)kernel); }
GW_IMPL_TYPED cudaFuncGetName(const char **name, T *kernel)
{ return cudaFuncGetName(name, (const void *)kernel); }
GW_IMPL_TYPED cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value)
{ return cudaFuncSetAttribute((const void *)kernel, attribute, value); }
GW_IMPL_TYPED cudaFuncSetCacheConfig(T *kernel, cudaFuncCache preference)
{ return cudaFuncSetCacheConfig((const void *)kernel, preference); }
GW_IMPL_TYPED cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig banks)
{ return cudaFuncSetSharedMemConfig((const void *)kernel, banks); }

GW_IMPL_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int size,
                                                            size_t shared_bytes)
{ return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, size, shared_bytes); }
GW_IMPL_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel, int size,
                                                                     size_t shared_bytes, unsigned)
{ return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, size, shared_bytes); }
GW_IMPL_TYPED cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, T *kernel, int blocks, int size)
{ return cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, (const void *)kernel, blocks, size); }
GW_IMPL_TYPED cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, T kernel,
                                                 size_t shared_bytes = 0, int largest = 0, unsigned = 0)
{
    return gw_runtime_best_block_size(grid_size, block_size, (const void *)kernel, shared_bytes, 0, 0,
                                      largest);
}
#define cudaOccupancyMaxPotentialBlockSizeWithFlags cudaOccupancyMaxPotentialBlockSize

template <class Rule> static inline size_t gw_impl_apply_rule(void *rule, int block_size)
{ return (size_t)(*static_cast<Rule *>(rule))(block_size); }
template <class Rule, class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid_size, int *block_size,
                                                                         T kernel, Rule rule, int largest = 0,
                                                                         unsigned = 0)
{
    return gw_runtime_best_block_size(grid_size, block_size, (const void *)kernel, 0,
                                      gw_impl_apply_rule<Rule>, &rule, largest);
}
#define cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags cudaOccupancyMaxPotentialBlockSizeVariableSMem
// clang-format on
}

#endif
