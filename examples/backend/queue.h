/* Queues and events. Each queue has a thread, as a GPU's stream has hardware of its own. */
#ifndef RELAY_QUEUE_H
#define RELAY_QUEUE_H

#include "scheduler.h"

struct gw_backend_device {
    size_t stack_bytes; /* of one item */
};

gw_status relay_create_queue(gw_backend_device *device, const gw_queue_options *options,
                             gw_backend_queue **queue);
gw_status relay_destroy_queue(gw_backend_queue *queue);
gw_status relay_wait(gw_backend_queue *queue);
gw_status relay_poll(gw_backend_queue *queue);

gw_status relay_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes);
gw_status relay_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes);
gw_status relay_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                         const void *arguments);

gw_status relay_create_event(gw_backend_device *device, gw_backend_event **event);
gw_status relay_destroy_event(gw_backend_event *event);
gw_status relay_record_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status relay_wait_event(gw_backend_event *event);
gw_status relay_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status relay_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds);

#endif
