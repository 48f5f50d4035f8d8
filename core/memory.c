/* Allocating, and freeing once the queues are done with the memory. */
#include "arithmetic.h"
#include "queue.h"

#include <inttypes.h>
#include <stdlib.h>

static gw_status allocate(const char *call, gw_device *device, gw_memory_kind kind, size_t bytes,
                          bool is_scratch, void **pointer)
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
    if (gw_core_enter_allocation((allocation){
            .start = *pointer, .bytes = bytes, .device = device, .kind = kind, .is_scratch = is_scratch})) {
        if (gw_core_takes_snapshots()) gw_core_snapshot_clear(device, *pointer, footprint(bytes));
        return GW_OK;
    }
    device->table->release(device->handle, kind, *pointer, footprint(bytes));
    return gw_fail(GW_ERROR_MEMORY, "%s: out of host memory", call);
}

static void *allocate_or_null(const char *call, gw_device *device, gw_memory_kind kind, size_t bytes)
{
    void *pointer = NULL;
    return allocate(call, device, kind, bytes, false, &pointer) == GW_OK ? pointer : NULL;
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

bool gw_device_takes_host_memory(const gw_device *device)
{
    return device && !device->table->is_gpu && !device->table->simulates_gpu && !gw_core_takes_snapshots();
}

gw_status gw_free(void *pointer)
{
    if (!pointer) return GW_OK;
    allocation *const entry = gw_core_claim("gw_free", pointer);
    if (!entry) return GW_ERROR_INVALID;
    gw_core_drain_queues(entry->used_elsewhere ? NULL : entry->device);
    return gw_core_release(entry);
}

gw_status gw_free_after(gw_queue *queue, void *pointer)
{
    enum { SHARE_OF_DEVICE = 8 };
    if (!queue) return gw_core_null("gw_free_after", "the queue");
    if (!pointer) return GW_OK;
    if (queue->recording) return gw_core_refuse_recording(queue, "gw_free_after");
    allocation *const entry = gw_core_claim("gw_free_after", pointer);
    if (!entry) return gw_core_queue_refuse(queue, GW_ERROR_INVALID);
    const bool holds_too_much =
        gw_core_hold(&queue->held, entry) >= queue->device->info.memory_bytes / SHARE_OF_DEVICE;

    const gw_backend *const calls = queue->device->table;
    const gw_status status = calls->retire ? calls->retire(queue->handle, pointer) : GW_OK;
    gw_core_mark_busy(queue);
    /* A GPU's stream is not asked whether it is idle: that would break a graph capture. */
    if (holds_too_much || (!calls->is_gpu && !calls->simulates_gpu && gw_queue_status(queue) == GW_OK))
        gw_core_drain_queue(queue);
    return gw_core_queue_refuse(queue, status);
}

gw_status gw_core_make_scratch(const char *call, gw_device *device, size_t bytes, scratch **made)
{
    void *start = NULL;
    const gw_status status = allocate("scratch memory", device, GW_MEMORY_DEVICE, bytes, true, &start);
    if (status != GW_OK) return gw_fail(status, "%s: %s", call, gw_last_error());
    *made = malloc(sizeof **made);
    if (!*made) {
        gw_free(start);
        return gw_fail(GW_ERROR_MEMORY, "%s: out of host memory", call);
    }
    **made = (scratch){start, bytes, 1, 0};
    return GW_OK;
}

void gw_core_drop_scratch(scratch *block, gw_queue *only_user)
{
    if (!block || --block->holders > 0) return;
    message earlier;
    gw_core_save_error(&earlier);
    if (only_user && !only_user->device->backend->inherited)
        gw_free_after(only_user, block->start);
    else
        gw_free(block->start);
    gw_core_restore_error(&earlier);
    free(block);
}
