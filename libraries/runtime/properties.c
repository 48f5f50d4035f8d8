/* What a device says of itself. Gridwork gives the limits. Clocks, caches and buses are nominal. */
#include "runtime.h"

#include <ctype.h>
#include <gridwork/runtime/hip.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, MIB = KIB * KIB };

// clang-format off
static const struct cudaDeviceProp nominal = {
    .totalConstMem = (size_t)64 * KIB, .memPitch = INT32_MAX, .regsPerBlock = 64 * KIB,
    .regsPerMultiprocessor = 64 * KIB, .textureAlignment = 512, .texturePitchAlignment = 32,
    .surfaceAlignment = 512,
    .clockRate = CLOCK_KHZ, .clockInstructionRate = CLOCK_KHZ, .memoryClockRate = 1215000,
    .memoryBusWidth = 5120, .l2CacheSize = 40 * MIB, .singleToDoublePrecisionPerfRatio = 2,
    .maxTexture1D = 128 * KIB, .maxTexture1DLinear = 256 * MIB, .maxTexture1DMipmap = 32 * KIB,
    .maxTexture2D = {128 * KIB, 64 * KIB}, .maxTexture2DLinear = {128 * KIB, 65000, 2 * MIB - 32},
    .maxTexture2DMipmap = {32 * KIB, 32 * KIB}, .maxTexture2DGather = {32 * KIB, 32 * KIB},
    .maxTexture3D = {16 * KIB, 16 * KIB, 16 * KIB}, .maxTexture3DAlt = {8 * KIB, 8 * KIB, 32 * KIB},
    .maxTexture1DLayered = {32 * KIB, 2 * KIB}, .maxTexture2DLayered = {32 * KIB, 32 * KIB, 2 * KIB},
    .maxTextureCubemap = 32 * KIB, .maxTextureCubemapLayered = {32 * KIB, 2046},
    .maxSurface1D = 32 * KIB, .maxSurface2D = {128 * KIB, 64 * KIB},
    .maxSurface3D = {16 * KIB, 16 * KIB, 16 * KIB}, .maxSurface1DLayered = {32 * KIB, 2 * KIB},
    .maxSurface2DLayered = {32 * KIB, 32 * KIB, 2 * KIB}, .maxSurfaceCubemap = 32 * KIB,
    .maxSurfaceCubemapLayered = {32 * KIB, 2046}, .imageSupport = 1,
    .canMapHostMemory = 1, .unifiedAddressing = 1, .managedMemory = 1, .concurrentManagedAccess = 1,
    .hostRegisterSupported = 1, .hostRegisterReadOnlySupported = 1, .memoryPoolsSupported = 1,
    .cooperativeLaunch = 1,
    .concurrentKernels = 1, .deviceOverlap = 1, .asyncEngineCount = 2, .streamPrioritiesSupported = 1,
    .globalL1CacheSupported = 1, .localL1CacheSupported = 1, .deviceNumaId = -1, .hostNumaId = -1,
    .arch = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, .hasDynamicParallelism = 0}};
// clang-format on

static void name_device(const context *self, struct cudaDeviceProp *found)
{
    if (!*self->info.like) {
        snprintf(found->name, sizeof found->name, "%s", self->info.product);
    } else {
        const int start = snprintf(found->name, sizeof found->name, "Gridwork %s as ", self->info.backend);
        snprintf(found->name + start, sizeof found->name - (size_t)start, "%s", gw_rt_model_name());
        for (char *letter = found->name + start; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
    }
    const uint64_t hash =
        gw_impl_fnv1a(GW_IMPL_FNV64_BASIS, GW_IMPL_FNV64_PRIME, self->info.name, strlen(self->info.name));
    memcpy(found->uuid.bytes, &hash, sizeof hash);
}

/* "sm_86" is 8.6, and "gfx90a" and "gfx1030" are 9.0 and 10.3. "portable" has the limits of the oldest. */
static void read_target(const context *self, struct cudaDeviceProp *found)
{
    const char *const target = *self->info.like ? self->info.like : self->info.target;
    const char *const digits = target + strcspn(target, "0123456789");
    long version = *digits ? strtol(digits, NULL, 10) : 75;
    if (self->is_amd) {
        found->gcnArch = (int)version;
        if (strspn(digits, "0123456789") == strcspn(digits, ":")) version /= 10;
    }
    found->major = (int)(version / 10);
    found->minor = (int)(version % 10);
    snprintf(found->gcnArchName, sizeof found->gcnArchName, "%s", target);
    found->maxBlocksPerMultiProcessor = self->is_amd || version == 75 || version == 86 ? 16
                                        : version == 89 || version >= 120              ? 24
                                                                                       : 32;
    found->reservedSharedMemPerBlock = self->is_amd || version < 80 ? 0 : KIB;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    enum { SHARED_BYTES_UNASKED = 48 * KIB };
    context *self;
    REQUIRE(properties);
    TRY(gw_rt_result(gw_rt_context_at(device, &self)));
    const gw_device_info *const info = &self->info;
    struct cudaDeviceProp *const found = properties;
    *found = nominal;
    name_device(self, found);
    read_target(self, found);
    found->pciBusID = device;
    found->totalGlobalMem = info->memory_bytes;
    found->sharedMemPerBlock = gw_rt_is_hip() ? info->max_shared_bytes : SHARED_BYTES_UNASKED;
    found->sharedMemPerBlockOptin = info->max_shared_bytes;
    found->sharedMemPerMultiprocessor = found->maxSharedMemoryPerMultiProcessor =
        info->shared_bytes_per_processor;
    found->warpSize = (int)info->subgroup_size;
    found->multiProcessorCount = (int)info->processors;
    found->maxThreadsPerBlock = (int)info->max_group_items;
    found->maxThreadsPerMultiProcessor = (int)info->max_items_per_processor;
    for (int axis = 0; axis < 3; axis++) {
        found->maxThreadsDim[axis] = (int)info->max_group_size[axis];
        found->maxGridSize[axis] = axis == 0 ? INT32_MAX : UINT16_MAX;
    }
    found->canUseHostPointerForRegisteredMem = found->hostNativeAtomicSupported = self->is_cpu;
    return cudaSuccess;
}

/* ---- Attributes ---- */

typedef struct attribute_field {
    int attribute;
    unsigned offset, bytes;
} attribute_field;
#define FIELD(name, value, field) {value, offsetof(struct cudaDeviceProp, field), sizeof nominal.field},

static cudaError_t get_attribute(int *value, int attribute, int device, const attribute_field *fields,
                                 size_t count)
{
    const attribute_field *field = fields;
    while (field < fields + count && field->attribute != attribute) field++;
    REQUIRE(value && field < fields + count);
    struct cudaDeviceProp properties;
    TRY(cudaGetDeviceProperties(&properties, device));
    const char *const kept = (const char *)&properties + field->offset;
    if (field->bytes == sizeof *value) {
        memcpy(value, kept, sizeof *value);
    } else {
        size_t wide;
        memcpy(&wide, kept, sizeof wide);
        *value = wide > INT32_MAX ? INT32_MAX : (int)wide;
    }
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    static const attribute_field fields[] = {GW_IMPL_DEVICE_ATTRIBUTES(FIELD)};
    return get_attribute(value, (int)attribute, device, fields, COUNT(fields));
}

cudaError_t gw_runtime_hip_attribute(int *value, hipDeviceAttribute_t attribute, int device)
{
    static const attribute_field fields[] = {GW_IMPL_HIP_DEVICE_ATTRIBUTES(FIELD)};
    return get_attribute(value, (int)attribute, device, fields, COUNT(fields));
}

/* ---- Finding one ---- */

/* The first that has the version and the memory asked for, or else the first of all. */
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
    int count = 0;
    REQUIRE(device && wanted);
    TRY(cudaGetDeviceCount(&count));
    *device = 0;
    for (struct cudaDeviceProp each; count-- > 0;) {
        TRY(cudaGetDeviceProperties(&each, count));
        if (each.major * 10 + each.minor >= wanted->major * 10 + wanted->minor &&
            each.totalGlobalMem >= wanted->totalGlobalMem)
            *device = count;
    }
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int bytes, int device)
{
    context *self;
    REQUIRE(text && bytes > 0);
    TRY(gw_rt_result(gw_rt_context_at(device, &self)));
    snprintf(text, (size_t)bytes, "0000:%02X:00.0", (unsigned)device);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text)
{
    int count = 0;
    REQUIRE(device && text);
    TRY(cudaGetDeviceCount(&count));
    for (*device = 0; *device < count; ++*device) {
        char own[32];
        TRY(cudaDeviceGetPCIBusId(own, sizeof own, *device));
        if (strcasecmp(own, text) == 0) return cudaSuccess;
    }
    return gw_rt_result(cudaErrorInvalidDevice);
}
