#ifndef GW_CORE_DEVICE_H
#define GW_CORE_DEVICE_H

#include "backends.h"
#include "error.h"
#include "plan/profiles.h"

#include <sys/queue.h>

struct gw_device {
    const gw_backend *table;
    gw_backend_device *handle;
    backend *backend;
    uint32_t index;
    gw_device_info info;
    const architecture *architecture; /* the GPU that it is or stands in for; NULL where unknown or none */
    uint32_t max_static_shared_bytes;
    atomic_bool lost;
    message loss; /* written once, before `lost` */
    /* Those that may have work, under the lock of the list of queues. */
    LIST_HEAD(, gw_queue) busy_queues;
    gw_device *next;
    char name[];
};

static inline bool gw_core_stands_in(const gw_device *device)
{
    return device->info.like[0] != '\0';
}

/* Whether launches are shaped for a GPU. */
static inline bool gw_core_acts_as_gpu(const gw_device *device)
{
    return device->table->is_gpu || gw_core_stands_in(device);
}

/* Devices that differ only in their options share memory and processors. */
static inline bool gw_core_same_hardware(const gw_device *a, const gw_device *b)
{
    return a->backend == b->backend && a->index == b->index;
}

/* Fails for a device that was lost, or inherited through a fork. */
static inline gw_status gw_core_device_usable(const gw_device *device)
{
    if (device->backend->inherited) return gw_core_backend_refuse_inherited(device->backend);
    return device->lost ? gw_fail(GW_ERROR_DEVICE_LOST, "%s", device->loss.text) : GW_OK;
}

/* For a call that needs one of the backend's optional entries. */
static inline gw_status gw_core_refuse_lack(const gw_device *device, const char *call)
{
    return gw_fail(GW_ERROR_LIMIT, "%s: the %s backend does not support this call", call,
                   device->backend->name);
}

/* Of those that are open; `next` leads to the rest. */
gw_device *gw_core_newest_device(void);
/* Passes on a backend's status, and remembers a loss. */
gw_status gw_core_device_note(gw_device *device, gw_status status);

#endif
