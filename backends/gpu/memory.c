/* Memory, and who may reach it.
 *
 * A copy between two GPUs goes through the host unless they may reach each other's memory. That access costs
 * something at every later allocation, so only a pair that is seen to copy gets it. */
#include "objects.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct allocation {
    uintptr_t start;
    size_t bytes;
    gw_backend_device *device;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocations; /* a tsearch tree */

static int compare(const void *left, const void *right)
{
    const allocation *const a = left, *const b = right;
    return a->start + a->bytes <= b->start ? -1 : b->start + b->bytes <= a->start;
}

static allocation *find(const void *address)
{
    allocation *const *const node = tfind(&(allocation){(uintptr_t)address, 1, NULL}, &allocations, compare);
    return node ? *node : NULL;
}

static void note_memory(gw_backend_device *device, const void *pointer, size_t bytes)
{
    allocation *const added = device->runtime->device_count > 1 ? malloc(sizeof *added) : NULL;
    if (!added) return;
    *added = (allocation){(uintptr_t)pointer, bytes, device};
    pthread_mutex_lock(&lock);
    allocation *const *const node = tsearch(added, &allocations, compare);
    if (!node || *node != added) free(added);
    pthread_mutex_unlock(&lock);
}

static void forget_memory(const void *pointer)
{
    pthread_mutex_lock(&lock);
    allocation *const known = find(pointer);
    if (known) tdelete(known, &allocations, compare);
    pthread_mutex_unlock(&lock);
    free(known);
}

static gpu_destructor *releaser(const gpu_driver *driver, gw_memory_kind kind)
{
    return kind == GW_MEMORY_HOST ? driver->release_host : driver->release;
}

gw_status gw_gpu_allocate(gw_backend_device *device, gw_memory_kind kind, size_t bytes, void **pointer)
{
    const gpu_scope scope = gw_gpu_enter(device);
    if (scope.status != GW_OK) return scope.status;
    *pointer = NULL;
    const gpu_result result = device->driver->allocate(kind, bytes, pointer);
    const gw_status status = gw_gpu_leave_or_destroy(&scope, result, pointer, releaser(device->driver, kind));
    if (status == GW_OK && kind == GW_MEMORY_DEVICE) note_memory(device, *pointer, bytes);
    return status;
}

gw_status gw_gpu_release(gw_backend_device *device, gw_memory_kind kind, void *pointer, size_t bytes)
{
    (void)bytes;
    forget_memory(pointer);
    return gw_gpu_destroy(device, pointer, releaser(device->driver, kind));
}

/* The copy is right either way, so a refusal is no failure. */
static gw_status connect_once(gw_backend_device *device, const gw_backend_device *peer)
{
    const uint64_t bit = UINT64_C(1) << peer->index % 64;
    if (atomic_fetch_or(&device->peers_tried, bit) & bit) return GW_OK;
    const char *const setting = getenv("GW_PEER_ACCESS");
    if (setting && strcmp(setting, "0") == 0) return GW_OK;
    const gpu_scope scope = gw_gpu_enter(device);
    if (scope.status != GW_OK) return scope.status;
    device->driver->reach_peer(device->index, peer->index, peer->context);
    return gw_gpu_leave(&scope, GPU_SUCCESS);
}

gw_status gw_gpu_connect_owners(const gpu_runtime *runtime, const void *to, const void *from)
{
    if (runtime->device_count < 2) return GW_OK;
    pthread_mutex_lock(&lock);
    const allocation *const target = find(to), *const source = find(from);
    gw_backend_device *const a = target ? target->device : NULL, *const b = source ? source->device : NULL;
    pthread_mutex_unlock(&lock);
    if (!a || !b || a->runtime != b->runtime || a->index == b->index) return GW_OK;
    const gw_status status = connect_once(a, b);
    return status != GW_OK ? status : connect_once(b, a);
}
