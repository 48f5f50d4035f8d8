/* Allocating, registering and describing memory. */
#include "captures.h"
#include "pools.h"
#include "ranges.h"

#include <gridwork/internal/refusal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Allocating ---- */

/* Fills in the start. Zero bytes give NULL. */
static cudaError_t allocate_on(void **pointer, range wanted)
{
    gw_device *const device = wanted.owner->device;
    *pointer = NULL;
    if (wanted.bytes == 0) return cudaSuccess;
    wanted.start = wanted.type == cudaMemoryTypeDevice ? gw_alloc(device, wanted.bytes)
                   : wanted.type == cudaMemoryTypeHost ? gw_alloc_host(device, wanted.bytes)
                                                       : gw_alloc_managed(device, wanted.bytes);
    if (!wanted.start) return cudaErrorMemoryAllocation;
    /* Only memory that was freed while still registered can be in the way. */
    for (range stale; (stale = gw_rt_range_within(wanted.start, wanted.bytes)).origin == REGISTERED;)
        gw_rt_remove_range(stale.start);
    if (!gw_rt_add_range(wanted)) {
        gw_free(wanted.start);
        return cudaErrorMemoryAllocation;
    }
    *pointer = wanted.start;
    return cudaSuccess;
}

static cudaError_t allocate(void **pointer, size_t bytes, enum cudaMemoryType type, unsigned flags)
{
    range wanted = {.bytes = bytes, .type = type, .flags = flags};
    REQUIRE(pointer);
    TRY(gw_rt_result(gw_rt_current(&wanted.owner)));
    TRY(gw_rt_result(gw_rt_check_unsafe_call()));
    return gw_rt_result(allocate_on(pointer, wanted));
}

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
    return allocate(pointer, bytes, cudaMemoryTypeDevice, 0);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    return allocate(pointer, bytes, cudaMemoryTypeManaged, flags);
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    /* Beside CUDA's, HIP has three about placement and coherence. */
    REQUIRE(
        !(flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined | 0xe0000000)));
    return allocate(pointer, bytes, cudaMemoryTypeHost, flags);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

static size_t saturated_product(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    enum { ROW_ALIGNMENT = 512 };
    REQUIRE(pitch);
    *pitch = saturated_product(width / ROW_ALIGNMENT + (width % ROW_ALIGNMENT != 0), ROW_ALIGNMENT);
    return cudaMalloc(pointer, saturated_product(*pitch, height));
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    REQUIRE(pointer);
    *pointer = make_cudaPitchedPtr(NULL, 0, extent.width, extent.height);
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width,
                           saturated_product(extent.height, extent.depth));
}

static cudaError_t capture_allocation(void **pointer, size_t bytes, context *owner, capture_point *captured)
{
    const struct cudaMemPoolProps pool = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {cudaMemLocationTypeDevice, owner->ordinal}};
    TRY(gw_rt_capture(captured, &(action){{cudaGraphNodeTypeMemAlloc, .alloc = {pool, .bytesize = bytes}},
                                          .owner = owner}));
    *pointer = captured->ends.at[0]->action.params.alloc.dptr;
    return cudaSuccess;
}

static cudaError_t allocate_in_order(void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t handle)
{
    stream *on;
    TRY(gw_rt_find_stream(handle, &on));
    context *const owner = gw_rt_context_of(on);
    capture_point *const point = gw_rt_point_of(on);
    if (point->capture && bytes > 0) return capture_allocation(pointer, bytes, owner, point);
    TRY(gw_rt_take_from_pool(owner, &pool, bytes));
    const cudaError_t error = allocate_on(
        pointer, (range){.bytes = bytes, .type = cudaMemoryTypeDevice, .owner = owner, .pool = pool});
    if (error != cudaSuccess) gw_rt_return_to_pool(pool, bytes);
    return error;
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t handle)
{
    REQUIRE(pointer);
    return gw_rt_result(allocate_in_order(pointer, bytes, NULL, handle));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t handle)
{
    REQUIRE(pointer && pool);
    return gw_rt_result(allocate_in_order(pointer, bytes, pool, handle));
}

/* ---- Freeing ---- */

/* HIP frees pinned memory by either call. */
static cudaError_t judge_free(const context *current, const range *memory, const void *pointer, bool as_host)
{
    const bool is_host = memory->type == cudaMemoryTypeHost;
    if (memory->start == pointer &&
        (memory->origin == ALLOCATED || (memory->block && memory->block->is_live)) &&
        (is_host == as_host || (is_host && gw_rt_is_hip())))
        return cudaSuccess;
    gw_fail(GW_ERROR_INVALID, "the pointer to free is not the start of a live allocation of %s memory",
            as_host ? "pinned" : "device");
    gw_impl_note_refusal(current->device);
    return cudaErrorInvalidValue;
}

static cudaError_t forget(const range *memory)
{
    if (!gw_rt_remove_range(memory->start)) return cudaErrorInvalidValue;
    gw_rt_return_to_pool(memory->pool, memory->bytes);
    return cudaSuccess;
}

static cudaError_t release(void *pointer, bool as_host)
{
    context *current;
    TRY(gw_rt_current(&current));
    if (!pointer) return cudaSuccess;
    const range memory = gw_rt_range_at(pointer);
    TRY(gw_rt_check_unsafe_call());
    TRY(judge_free(current, &memory, pointer, as_host));
    TRY(gw_rt_wait_for_device(memory.owner));
    if (memory.block) return gw_rt_set_block_live(memory.block, false), cudaSuccess;
    TRY(forget(&memory));
    return gw_rt_error_of(memory.owner, gw_free(pointer));
}

cudaError_t cudaFree(void *pointer)
{
    return gw_rt_result(release(pointer, false));
}

cudaError_t cudaFreeHost(void *pointer)
{
    return gw_rt_result(release(pointer, true));
}

static cudaError_t release_in_order(void *pointer, cudaStream_t handle)
{
    stream *on;
    capture_point *captured;
    TRY(gw_rt_begin_capturable(handle, &on, &captured));
    if (!pointer) return cudaSuccess;
    if (captured)
        return gw_rt_capture(captured, &(action){.params = {cudaGraphNodeTypeMemFree, .free = {pointer}}});
    const range memory = gw_rt_range_at(pointer);
    TRY(judge_free(gw_rt_context_of(on), &memory, pointer, false));
    if (memory.block) return gw_rt_set_block_live(memory.block, false), cudaSuccess;
    TRY(forget(&memory));
    return gw_rt_submitted(on, gw_free_after(gw_rt_queue_of(on), pointer));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle)
{
    return gw_rt_result(release_in_order(pointer, handle));
}

void gw_rt_free_all_memory(const context *owner)
{
    for (range memory; (memory = gw_rt_any_range_of(owner)).start;)
        if (forget(&memory) == cudaSuccess && memory.origin == ALLOCATED) gw_free(memory.start);
}

/* ---- The program's own memory ---- */

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags)
{
    range memory = {pointer, bytes, cudaMemoryTypeHost, REGISTERED, .flags = flags};
    REQUIRE(pointer && bytes > 0 && bytes <= UINTPTR_MAX - (uintptr_t)pointer &&
            flags < 2 * cudaHostRegisterReadOnly);
    TRY(gw_rt_result(gw_rt_current(&memory.owner)));
    if (gw_rt_range_within(pointer, bytes).start) return gw_rt_result(cudaErrorHostMemoryAlreadyRegistered);
    return gw_rt_result(gw_rt_add_range(memory) ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaHostUnregister(void *pointer)
{
    const range memory = gw_rt_range_at(pointer);
    if (memory.origin != REGISTERED || memory.start != pointer)
        return gw_rt_result(cudaErrorHostMemoryNotRegistered);
    const cudaError_t error = gw_rt_wait_for_device(memory.owner);
    gw_rt_remove_range(pointer);
    return gw_rt_result(error);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags)
{
    const enum cudaMemoryType type = gw_rt_range_at(on_host).type;
    REQUIRE(on_device && flags == 0 && (type == cudaMemoryTypeHost || type == cudaMemoryTypeManaged));
    *on_device = gw_rt_address_for_kernels(on_host);
    return gw_rt_result(*on_device ? cudaSuccess : cudaErrorMemoryAllocation);
}

/* ---- Describing ---- */

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer)
{
    const range memory = gw_rt_range_at(pointer);
    REQUIRE(flags && memory.type == cudaMemoryTypeHost);
    *flags = memory.flags;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    REQUIRE(attributes);
    const range memory = gw_rt_range_at(pointer);
    *attributes = (struct cudaPointerAttributes){
        .type = memory.type,
        .memoryType = memory.type,
        .device = memory.owner ? memory.owner->ordinal : cudaInvalidDeviceId,
        .devicePointer = memory.owner ? gw_rt_address_for_kernels((void *)pointer) : NULL,
        .hostPointer = memory.type == cudaMemoryTypeDevice ? NULL : (void *)pointer,
        .isManaged = memory.type == cudaMemoryTypeManaged,
        .allocationFlags = memory.flags};
    return cudaSuccess;
}

/* The number after `label` in a file of the system's, or else `most`, if that is less. */
static uint64_t least_with(uint64_t most, const char *path, const char *label, uint64_t unit)
{
    FILE *const file = fopen(path, "re");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0) continue;
        const uint64_t figure = strtoull(line + strlen(label), NULL, 10) * unit;
        if (figure > 0 && figure < most) most = figure;
    }
    if (file) fclose(file);
    return most;
}

static uint64_t host_room;

/* Once, so that the figure then moves only as the program allocates. */
static void measure_host_room(void)
{
    host_room = least_with(least_with(UINT64_MAX, "/proc/meminfo", "MemAvailable:", 1024),
                           "/sys/fs/cgroup/memory.max", "", 1);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    context *owner;
    TRY(gw_rt_result(gw_rt_current(&owner)));
    pthread_once(&once, measure_host_room);
    const uint64_t total = owner->info.memory_bytes, used = gw_rt_bytes_allocated(owner);
    const uint64_t room = (owner->is_cpu || owner->is_check) && host_room < total ? host_room : total;
    if (free_bytes) *free_bytes = used < room ? room - used : 0;
    if (total_bytes) *total_bytes = total;
    return cudaSuccess;
}

/* ---- Hints about managed memory, which moves as it is touched ---- */

static cudaError_t check_hint(const void *pointer, size_t bytes, int device)
{
    context *owner;
    const range memory = gw_rt_range_at(pointer);
    REQUIRE(memory.type == cudaMemoryTypeManaged &&
            bytes <= memory.bytes - (size_t)((const char *)pointer - memory.start));
    return device == cudaCpuDeviceId ? cudaSuccess : gw_rt_result(gw_rt_context_at(device, &owner));
}

static int device_at(struct cudaMemLocation location)
{
    return location.type == cudaMemLocationTypeDevice    ? location.id
           : location.type == cudaMemLocationTypeInvalid ? cudaInvalidDeviceId
                                                         : cudaCpuDeviceId;
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device, cudaStream_t handle)
{
    stream *on;
    TRY(check_hint(pointer, bytes, device));
    TRY(gw_rt_result(gw_rt_find_stream(handle, &on)));
    capture_point *const point = gw_rt_point_of(on);
    if (!point->capture) return cudaSuccess;
    return gw_rt_result(gw_rt_capture(point, &(action){.params.type = cudaGraphNodeTypeEmpty}));
}

cudaError_t cudaMemPrefetchAsync_v2(const void *pointer, size_t bytes, struct cudaMemLocation location,
                                    unsigned flags, cudaStream_t handle)
{
    REQUIRE(flags == 0);
    return cudaMemPrefetchAsync(pointer, bytes, device_at(location), handle);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice, int device)
{
    REQUIRE(advice >= cudaMemAdviseSetReadMostly &&
            (advice <= cudaMemAdviseUnsetAccessedBy || gw_rt_is_hip()));
    const bool names_device = advice == cudaMemAdviseSetPreferredLocation ||
                              advice == cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseUnsetAccessedBy;
    return check_hint(pointer, bytes, names_device ? device : cudaCpuDeviceId);
}

cudaError_t cudaMemAdvise_v2(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                             struct cudaMemLocation location)
{
    return cudaMemAdvise(pointer, bytes, advice, device_at(location));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle);
    return cudaMemPrefetchAsync(pointer, bytes, cudaCpuDeviceId, handle);
}
