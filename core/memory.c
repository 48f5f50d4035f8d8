/* Allocation, copies and fills, checked against the one table of allocated ranges. */
#include "arithmetic.h"
#include "fork.h"
#include "queue.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

typedef struct allocation {
    uintptr_t start;
    size_t bytes;
    gw_device *device;
    gw_memory_kind kind;
    bool being_freed;
} allocation;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static void *table; /* a tsearch tree of allocations */

/* An empty allocation takes one byte, so that its pointer is its own. */
static size_t footprint(size_t bytes)
{
    return bytes > 0 ? bytes : 1;
}

/* Ranges that overlap compare equal. */
static int compare_ranges(const void *left, const void *right)
{
    const allocation *a = left, *b = right;
    if (a->start < b->start) return b->start - a->start >= footprint(a->bytes) ? -1 : 0;
    return a->start - b->start >= footprint(b->bytes) ? 1 : 0;
}

/* The caller holds table_lock. */
static allocation *find_locked(const void *pointer, size_t bytes)
{
    allocation *const *node =
        tfind(&(allocation){(uintptr_t)pointer, bytes, NULL, 0, false}, &table, compare_ranges);
    return node ? *node : NULL;
}

static bool enter(allocation *entry)
{
    pthread_mutex_lock(&table_lock);
    allocation **node;
    /* An entry in the way is stale: the program gave its memory straight back to the vendor's runtime. */
    while ((node = tsearch(entry, &table, compare_ranges)) && *node != entry) {
        allocation *stale = *node;
        tdelete(stale, &table, compare_ranges);
        free(stale);
    }
    pthread_mutex_unlock(&table_lock);
    return node != NULL;
}

static gw_status allocate(const char *call, gw_device *device, gw_memory_kind kind, size_t bytes,
                          void **pointer)
{
    if (!device) return gw_core_null(call, "the device");
    gw_status status = gw_core_device_usable(device);
    if (status != GW_OK) return status;
    /* A GPU's pinned and managed memory is not bounded by its own. */
    const bool bounded = kind == GW_MEMORY_DEVICE || !device->table->is_gpu;
    const uint64_t limit = bounded ? min64(device->info.memory_bytes, PTRDIFF_MAX) : PTRDIFF_MAX;
    if (bytes > limit)
        return gw_fail(GW_ERROR_MEMORY,
                       "%s: cannot allocate %zu bytes on %s, which has memory for at most %" PRIu64, call,
                       bytes, device->name, limit);

    status =
        gw_core_device_note(device, device->table->allocate(device->handle, kind, footprint(bytes), pointer));
    if (status != GW_OK) return status;
    allocation *entry = malloc(sizeof *entry);
    if (entry) *entry = (allocation){(uintptr_t)*pointer, bytes, device, kind, false};
    if (entry && enter(entry)) return GW_OK;
    free(entry);
    device->table->release(device->handle, kind, *pointer, footprint(bytes));
    return gw_fail(GW_ERROR_MEMORY, "%s: out of host memory", call);
}

static void *allocate_or_null(const char *call, gw_device *device, gw_memory_kind kind, size_t bytes)
{
    void *pointer = NULL;
    return allocate(call, device, kind, bytes, &pointer) == GW_OK ? pointer : NULL;
}

void *gw_alloc(gw_device *device, size_t bytes)
{
    return allocate_or_null("gw_alloc", device, GW_MEMORY_DEVICE, bytes);
}

void *gw_alloc_host(gw_device *device, size_t bytes)
{
    return allocate_or_null("gw_alloc_host", device, GW_MEMORY_HOST, bytes);
}

void *gw_alloc_managed(gw_device *device, size_t bytes)
{
    return allocate_or_null("gw_alloc_managed", device, GW_MEMORY_MANAGED, bytes);
}

/* Of two threads that free one pointer, only one gets it. */
static allocation *claim(const void *pointer)
{
    pthread_mutex_lock(&table_lock);
    allocation *entry = find_locked(pointer, 1);
    if (!entry || entry->being_freed) {
        gw_fail(GW_ERROR_INVALID,
                "gw_free: %p is no live allocation; it was freed already, or is not from gw_alloc", pointer);
        entry = NULL;
    } else if (entry->start != (uintptr_t)pointer) {
        gw_fail(GW_ERROR_INVALID, "gw_free: %p is %zu bytes into an allocation of %zu; pass its start",
                pointer, (size_t)((uintptr_t)pointer - entry->start), entry->bytes);
        entry = NULL;
    } else {
        entry->being_freed = true;
    }
    pthread_mutex_unlock(&table_lock);
    return entry;
}

gw_status gw_free(void *pointer)
{
    if (!pointer) return GW_OK;
    allocation *entry = claim(pointer);
    if (!entry) return GW_ERROR_INVALID;
    const allocation freed = *entry;
    gw_core_drain_queues(freed.device);

    pthread_mutex_lock(&table_lock);
    tdelete(entry, &table, compare_ranges);
    pthread_mutex_unlock(&table_lock);
    free(entry);
    if (freed.device->backend->inherited) return GW_OK;
    return gw_core_device_note(freed.device, freed.device->table->release(freed.device->handle, freed.kind,
                                                                          pointer, footprint(freed.bytes)));
}

/* Memory from elsewhere passes, unless it runs into an allocation. */
static gw_status check_range(const char *call, const char *role, const gw_device *user, const void *pointer,
                             size_t bytes)
{
    if (!pointer) return gw_core_null(call, role);
    const uintptr_t start = (uintptr_t)pointer;
    pthread_mutex_lock(&table_lock);
    const allocation *entry = find_locked(pointer, 1);
    if (!entry) entry = find_locked(pointer, bytes);
    const allocation found = entry ? *entry : (allocation){0};
    pthread_mutex_unlock(&table_lock);

    if (!found.device && bytes <= min64(PTRDIFF_MAX, UINTPTR_MAX - start)) return GW_OK;
    if (!found.device)
        return gw_fail(GW_ERROR_INVALID, "%s: %zu bytes is more than the address space holds", call, bytes);
    if (start < found.start)
        return gw_fail(GW_ERROR_INVALID, "%s: %s is outside every allocation, but its %zu bytes run into one",
                       call, role, bytes);
    const size_t offset = start - found.start;
    if (bytes > found.bytes - offset)
        return gw_fail(
            GW_ERROR_INVALID,
            "%s: %zu bytes at offset %zu run past the end of %s, an allocation of %zu bytes; %zu would fit",
            call, bytes, offset, role, found.bytes, found.bytes - offset);
    if (found.kind == GW_MEMORY_DEVICE && found.device->table->is_gpu &&
        found.device->backend != user->backend)
        return gw_fail(GW_ERROR_INVALID, "%s: %s is memory of %s, which a queue of %s cannot reach", call,
                       role, found.device->name, user->name);
    return GW_OK;
}

static gw_status copy(gw_queue *queue, void *to, const void *from, size_t bytes)
{
    if (bytes == 0) return GW_OK;
    gw_status status = check_range("gw_copy", "the destination", queue->device, to, bytes);
    if (status == GW_OK) status = check_range("gw_copy", "the source", queue->device, from, bytes);
    if (status != GW_OK) return status;
    const uint64_t distance = max64((uintptr_t)to, (uintptr_t)from) - min64((uintptr_t)to, (uintptr_t)from);
    if (distance < bytes)
        return gw_fail(GW_ERROR_INVALID,
                       "gw_copy: the ranges overlap; they are %zu bytes long and %" PRIu64 " apart", bytes,
                       distance);
    return queue->device->table->copy(queue->handle, to, from, bytes);
}

gw_status gw_copy(gw_queue *queue, void *to, const void *from, size_t bytes)
{
    if (!queue) return gw_core_null("gw_copy", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status : gw_core_queue_end(queue, copy(queue, to, from, bytes));
}

static gw_status fill(gw_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    if (bytes == 0) return GW_OK;
    const gw_status status = check_range("gw_fill", "the destination", queue->device, pointer, bytes);
    return status != GW_OK ? status : queue->device->table->fill(queue->handle, pointer, byte, bytes);
}

gw_status gw_fill(gw_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    if (!queue) return gw_core_null("gw_fill", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status : gw_core_queue_end(queue, fill(queue, pointer, byte, bytes));
}

void gw_core_memory_on_fork(fork_stage stage)
{
    if (stage == FORK_BEFORE)
        pthread_mutex_lock(&table_lock);
    else
        pthread_mutex_unlock(&table_lock);
}
