#include "command.h"

#include <stdlib.h>

gw_event *gw_event_create(gw_device *device)
{
    if (!device) {
        gw_core_null("gw_event_create", "the device");
        return NULL;
    }
    if (gw_core_device_usable(device) != GW_OK) return NULL;
    gw_event *event = calloc(1, sizeof *event);
    if (!event) {
        gw_fail(GW_ERROR_MEMORY, "gw_event_create: out of host memory");
        return NULL;
    }
    if (gw_core_device_note(device, device->table->create_event(device->handle, &event->handle)) != GW_OK) {
        free(event);
        return NULL;
    }
    event->device = device;
    return event;
}

gw_status gw_event_destroy(gw_event *event)
{
    if (!event) return GW_OK;
    gw_device *device = event->device;
    const gw_status status = device->backend->inherited ? GW_OK : device->table->destroy_event(event->handle);
    free(event);
    return gw_core_device_note(device, status);
}

static gw_status record(gw_queue *queue, gw_event *event)
{
    if (!event) return gw_core_null("gw_event_record", "the event");
    if (event->device != queue->device)
        return gw_fail(GW_ERROR_INVALID, "gw_event_record: the event belongs to %s, but the queue to %s",
                       event->device->name, queue->device->name);
    return gw_core_submit(queue, &(command){COMMAND_RECORD, .event = event});
}

gw_status gw_event_record(gw_queue *queue, gw_event *event)
{
    if (!queue) return gw_core_null("gw_event_record", "the queue");
    gw_status status = gw_core_queue_begin(queue);
    /* It leads other queues into the recording, even a failed one, so that their work does not run. */
    const bool is_in_graph = status == GW_OK && queue->recording;
    if (status == GW_OK) status = gw_core_queue_end(queue, record(queue, event));
    if (event && event->device == queue->device) event->failure = is_in_graph ? GW_OK : status;
    return status;
}

/* Its earlier mark would pass for the work that was skipped. */
static gw_status check_recording(const char *call, const gw_event *event)
{
    const gw_status status = event->failure;
    if (status == GW_OK) return GW_OK;
    return gw_fail(
        status == GW_ERROR_DEVICE_LOST ? GW_ERROR_DRIVER : status,
        "%s: the event's queue had failed when it was recorded; gw_queue_wait on that queue gives the cause",
        call);
}

static gw_status check_for_host(const char *call, const gw_event *event)
{
    if (!event) return gw_core_null(call, "the event");
    gw_status status = gw_core_device_usable(event->device);
    if (status == GW_OK) status = check_recording(call, event);
    return status == GW_OK && event->recording ? gw_core_refuse_graphs_event(call) : status;
}

gw_status gw_event_wait(gw_event *event)
{
    const gw_status status = check_for_host("gw_event_wait", event);
    return status != GW_OK || !event->recorded ? status : gw_core_wait_on_host(event);
}

gw_status gw_event_status(gw_event *event)
{
    gw_status status = check_for_host("gw_event_status", event);
    if (status != GW_OK || !event->recorded) return status;
    gw_device *const device = event->device;
    if (!device->table->poll_event) return gw_core_refuse_lack(device, "gw_event_status");
    const uint64_t mark = event->trace_mark;
    status = device->table->poll_event(event->handle);
    if (mark && status == GW_OK) gw_core_trace_reached(mark);
    return gw_core_device_note(device, status);
}

static gw_status order_after(gw_queue *queue, gw_event *event)
{
    if (!event) return gw_core_null("gw_queue_wait_event", "the event");
    const gw_status status = check_recording("gw_queue_wait_event", event);
    if (status != GW_OK || !event->recorded) return status;
    return gw_core_submit(queue, &(command){COMMAND_WAIT, .event = event});
}

gw_status gw_queue_wait_event(gw_queue *queue, gw_event *event)
{
    if (!queue) return gw_core_null("gw_queue_wait_event", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status : gw_core_queue_end(queue, order_after(queue, event));
}

gw_status gw_event_elapsed(gw_event *start, gw_event *end, double *seconds)
{
    if (!start || !end) return gw_core_null("gw_event_elapsed", start ? "the end event" : "the start event");
    if (!seconds) return gw_core_null("gw_event_elapsed", "the result");
    *seconds = 0;
    if (start->device != end->device)
        return gw_fail(GW_ERROR_INVALID,
                       "gw_event_elapsed: the events belong to different devices, %s and %s",
                       start->device->name, end->device->name);
    gw_status status = check_for_host("gw_event_elapsed", start->failure || start->recording ? start : end);
    if (status != GW_OK) return status;
    if (!start->recorded || !end->recorded)
        return gw_fail(GW_ERROR_INVALID, "gw_event_elapsed: the %s event was never recorded",
                       start->recorded ? "end" : "start");
    status = gw_event_wait(start);
    if (status == GW_OK) status = gw_event_wait(end);
    if (status != GW_OK) return status;
    return gw_core_device_note(start->device,
                               start->device->table->elapsed(start->handle, end->handle, seconds));
}
