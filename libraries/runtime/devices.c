/* Choosing, configuring, waiting for and resetting devices. */
#include "captures.h"

cudaError_t cudaRuntimeGetVersion(int *version)
{
    REQUIRE(version);
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return cudaRuntimeGetVersion(version);
}

/* GW_TRACE records the whole run. */
cudaError_t cudaProfilerStart(void)
{
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void)
{
    return cudaSuccess;
}

/* ---- Choosing ---- */

cudaError_t cudaGetDeviceCount(int *count)
{
    context *first;
    REQUIRE(count);
    *count = 0;
    TRY(gw_rt_result(gw_rt_context_at(0, &first)));
    while (gw_rt_opened(*count)) ++*count;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    context *self;
    REQUIRE(device);
    TRY(gw_rt_result(gw_rt_selected(&self)));
    *device = self->ordinal;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    return gw_rt_result(gw_rt_select(device));
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    context *self;
    REQUIRE(device_flags <= cudaDeviceMask);
    TRY(gw_rt_result(gw_rt_context_at(device, &self)));
    if (flags & cudaInitDeviceFlagsAreValid) self->flags = device_flags;
    return cudaSuccess;
}

/* ---- Settings, which are kept for the program to read back. Only the heap's size changes anything. ---- */

#define DEFINE_SETTING(setter, getter, type, field, most) \
    cudaError_t setter(type value)                        \
    {                                                     \
        context *self;                                    \
        REQUIRE(value <= (most));                         \
        TRY(gw_rt_result(gw_rt_current(&self)));          \
        self->field = value;                              \
        return cudaSuccess;                               \
    }                                                     \
    cudaError_t getter(__typeof__(type) *value)           \
    {                                                     \
        context *self;                                    \
        REQUIRE(value);                                   \
        TRY(gw_rt_result(gw_rt_current(&self)));          \
        *value = self->field;                             \
        return cudaSuccess;                               \
    }
DEFINE_SETTING(cudaSetDeviceFlags, cudaGetDeviceFlags, unsigned, flags, cudaDeviceMask)
DEFINE_SETTING(cudaDeviceSetCacheConfig, cudaDeviceGetCacheConfig, enum cudaFuncCache, cache_preference,
               cudaFuncCachePreferEqual)
DEFINE_SETTING(cudaDeviceSetSharedMemConfig, cudaDeviceGetSharedMemConfig, enum cudaSharedMemConfig,
               bank_size, cudaSharedMemBankSizeEightByte)

static cudaError_t find_owner_of_limit(enum cudaLimit limit, context **found)
{
    TRY(gw_rt_result(gw_rt_current(found)));
    return limit < COUNT((*found)->limits) ? cudaSuccess : gw_rt_result(cudaErrorUnsupportedLimit);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    context *self;
    TRY(find_owner_of_limit(limit, &self));
    REQUIRE(limit != cudaLimitMallocHeapSize || value == self->limits[limit] || !gw_rt_has_heap(self));
    self->limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    context *self;
    REQUIRE(value);
    TRY(find_owner_of_limit(limit, &self));
    *value = self->limits[limit];
    return cudaSuccess;
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    context *self;
    return gw_rt_result(gw_rt_current(&self));
}

/* ---- Peers: copies go between devices, but Gridwork promises kernels only their own memory ---- */

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    context *found;
    REQUIRE(can);
    TRY(gw_rt_result(gw_rt_context_at(device, &found)));
    TRY(gw_rt_result(gw_rt_context_at(peer, &found)));
    *can = 0;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device, int peer)
{
    REQUIRE(attribute <= cudaDevP2PAttrCudaArrayAccessSupported);
    return device == peer ? gw_rt_result(cudaErrorInvalidDevice)
                          : cudaDeviceCanAccessPeer(value, device, peer);
}

static cudaError_t refuse_peer(int peer, cudaError_t reason)
{
    context *self, *other;
    TRY(gw_rt_current(&self));
    TRY(gw_rt_context_at(peer, &other));
    return self == other ? cudaErrorInvalidDevice : reason;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    REQUIRE(flags == cudaPeerAccessDefault);
    return gw_rt_result(refuse_peer(peer, cudaErrorPeerAccessUnsupported));
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    return gw_rt_result(refuse_peer(peer, cudaErrorPeerAccessNotEnabled));
}

/* ---- Waiting and resetting ---- */

cudaError_t cudaDeviceSynchronize(void)
{
    context *self;
    TRY(gw_rt_result(gw_rt_current(&self)));
    TRY(gw_rt_result(gw_rt_check_device_wait(self)));
    return gw_rt_result(gw_rt_wait_for_device(self));
}

cudaError_t cudaDeviceReset(void)
{
    context *self;
    TRY(gw_rt_result(gw_rt_selected(&self)));
    gw_rt_wait_for_device(self);
    self->sticky_error = cudaSuccess;
    gw_rt_free_live_blocks(self);
    gw_rt_release_extensions(self);
    gw_rt_destroy_streams(self);
    gw_rt_free_all_memory(self);
    gw_rt_restore_settings(self);
    cudaGetLastError();
    return cudaSuccess;
}
