/* Allocating and freeing, and the one table of allocated ranges. */
#include "arithmetic.h"
#include "fork.h"
#include "queue.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

struct allocation {
    char *start;
    size_t bytes;
    gw_device *device;
    allocation *next_held;
    gw_memory_kind kind;
    bool being_freed;
    bool used_elsewhere; /* by a queue of other hardware */
};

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
    const uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    if (a_start < b_start) return b_start - a_start >= footprint(a->bytes) ? -1 : 0;
    return a_start - b_start >= footprint(b->bytes) ? 1 : 0;
}

/* The caller holds table_lock. */
static allocation *find_locked(const void *pointer, size_t bytes)
{
    allocation *const *node =
        tfind(&(allocation){.start = (char *)pointer, .bytes = bytes}, &table, compare_ranges);
    return node ? *node : NULL;
}

bool gw_core_find_allocation(const void *pointer, char **start, size_t *bytes)
{
    pthread_mutex_lock(&table_lock);
    const allocation *entry = find_locked(pointer, 1);
    if (!entry) entry = find_locked((const char *)pointer - 1, 1);
    const bool is_live = entry && !entry->being_freed;
    if (is_live) {
        *start = entry->start;
        *bytes = entry->bytes;
    }
    pthread_mutex_unlock(&table_lock);
    return is_live;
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

    status = device->table->allocate(device->handle, kind, footprint(bytes), pointer);
    if (status == GW_ERROR_MEMORY && gw_core_drain_holding_queues())
        status = device->table->allocate(device->handle, kind, footprint(bytes), pointer);
    if (status != GW_OK) return gw_core_device_note(device, status);
    allocation *entry = malloc(sizeof *entry);
    if (entry) *entry = (allocation){.start = *pointer, .bytes = bytes, .device = device, .kind = kind};
    if (entry && enter(entry)) {
        if (gw_core_takes_snapshots()) gw_core_snapshot_clear(device, *pointer, footprint(bytes));
        return GW_OK;
    }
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

/* Of two threads that free one pointer, only one gets it. The caller holds table_lock. */
static allocation *claim_locked(const char *call, const void *pointer)
{
    allocation *entry = find_locked(pointer, 1);
    if (!entry || entry->being_freed) {
        gw_fail(GW_ERROR_INVALID,
                "%s: %p is no live allocation; it was freed already, or is not from gw_alloc", call, pointer);
        return NULL;
    }
    if (entry->start != pointer) {
        gw_fail(GW_ERROR_INVALID, "%s: %p is %zu bytes into an allocation of %zu; pass its start", call,
                pointer, (size_t)((const char *)pointer - entry->start), entry->bytes);
        return NULL;
    }
    entry->being_freed = true;
    return entry;
}

gw_status gw_core_release(allocation *list)
{
    gw_status status = GW_OK;
    while (list) {
        const allocation freed = *list;
        pthread_mutex_lock(&table_lock);
        tdelete(list, &table, compare_ranges);
        pthread_mutex_unlock(&table_lock);
        free(list);
        list = freed.next_held;
        gw_device *const device = freed.device;
        if (device->backend->inherited) continue;
        const gw_status released =
            device->table->release(device->handle, freed.kind, freed.start, footprint(freed.bytes));
        if (gw_core_device_note(device, released) != GW_OK) status = released;
    }
    return status;
}

gw_status gw_free(void *pointer)
{
    if (!pointer) return GW_OK;
    pthread_mutex_lock(&table_lock);
    allocation *entry = claim_locked("gw_free", pointer);
    pthread_mutex_unlock(&table_lock);
    if (!entry) return GW_ERROR_INVALID;
    gw_core_drain_queues(entry->used_elsewhere ? NULL : entry->device);
    return gw_core_release(entry);
}

allocation *gw_core_take_held(held_memory *held)
{
    if (!held->first) return NULL;
    pthread_mutex_lock(&table_lock);
    allocation *const list = atomic_exchange(&held->first, NULL);
    held->bytes = 0;
    pthread_mutex_unlock(&table_lock);
    return list;
}

gw_status gw_free_after(gw_queue *queue, void *pointer)
{
    /* What a small allocation really takes, with its records. */
    enum { LEAST_BYTES = 4096, SHARE_OF_DEVICE = 8 };
    if (!queue) return gw_core_null("gw_free_after", "the queue");
    if (!pointer) return GW_OK;
    held_memory *const held = &queue->held;
    pthread_mutex_lock(&table_lock);
    const bool holds_too_much = held->bytes >= queue->device->info.memory_bytes / SHARE_OF_DEVICE;
    allocation *const entry = claim_locked("gw_free_after", pointer);
    if (entry) {
        entry->next_held = atomic_exchange(&held->first, entry);
        held->bytes += max64(entry->bytes, LEAST_BYTES);
    }
    pthread_mutex_unlock(&table_lock);
    if (!entry) return gw_core_queue_refuse(queue, GW_ERROR_INVALID);

    const gw_backend *const calls = queue->device->table;
    const gw_status status = calls->retire ? calls->retire(queue->handle, pointer) : GW_OK;
    gw_core_mark_busy(queue);
    /* A GPU's stream is not asked whether it is idle: that would break a graph capture. */
    if (holds_too_much || (!calls->is_gpu && !calls->simulates_gpu && gw_queue_status(queue) == GW_OK))
        gw_core_drain_queue(queue);
    return gw_core_queue_refuse(queue, status);
}

gw_status gw_core_check_range(const char *call, const char *role, const gw_device *user, const void *pointer,
                              size_t bytes, range_owner *owner)
{
    *owner = (range_owner){0};
    if (!pointer) return gw_core_null(call, role);
    const uintptr_t start = (uintptr_t)pointer;
    pthread_mutex_lock(&table_lock);
    allocation *entry = find_locked(pointer, 1);
    if (!entry) entry = find_locked(pointer, bytes);
    if (entry && !entry->being_freed && !gw_core_same_hardware(entry->device, user))
        entry->used_elsewhere = true;
    const allocation found = entry ? *entry : (allocation){0};
    pthread_mutex_unlock(&table_lock);

    if (!found.device && bytes <= min64(PTRDIFF_MAX, UINTPTR_MAX - start)) return GW_OK;
    if (!found.device)
        return gw_fail(GW_ERROR_INVALID, "%s: %zu bytes is more than the address space holds", call, bytes);
    if (start < (uintptr_t)found.start)
        return gw_fail(GW_ERROR_INVALID, "%s: %s is outside every allocation, but its %zu bytes run into one",
                       call, role, bytes);
    if (found.being_freed) return gw_fail(GW_ERROR_INVALID, "%s: %s was freed already", call, role);
    const size_t offset = start - (uintptr_t)found.start;
    if (bytes > found.bytes - offset)
        return gw_fail(
            GW_ERROR_INVALID,
            "%s: %zu bytes at offset %zu run past the end of %s, an allocation of %zu bytes; %zu would fit",
            call, bytes, offset, role, found.bytes, found.bytes - offset);
    owner->device = found.device;
    owner->is_on_device = found.kind != GW_MEMORY_HOST;
    owner->is_out_of_reach = found.kind == GW_MEMORY_DEVICE &&
                             (found.device->table->is_gpu || found.device->table->simulates_gpu) &&
                             found.device->backend != user->backend;
    return GW_OK;
}

void gw_core_memory_on_fork(fork_stage stage)
{
    if (stage == FORK_BEFORE)
        pthread_mutex_lock(&table_lock);
    else
        pthread_mutex_unlock(&table_lock);
}
