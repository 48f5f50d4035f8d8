/* Queues and events. Work runs only when the host waits for it, or for something that needs it. */
#ifndef GW_CHECK_QUEUE_H
#define GW_CHECK_QUEUE_H

#include <gridwork/backend.h>

gw_status gw_check_create_queue(gw_backend_device *device, const gw_queue_options *options,
                                gw_backend_queue **created);
gw_status gw_check_destroy_queue(gw_backend_queue *queue);
gw_status gw_check_wait(gw_backend_queue *queue);
gw_status gw_check_poll(gw_backend_queue *queue);
gw_status gw_check_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes);
gw_status gw_check_copy_rows(gw_backend_queue *queue, const gw_rows *rows);
gw_status gw_check_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes);
gw_status gw_check_retire(gw_backend_queue *queue, void *pointer);
gw_status gw_check_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments);

gw_status gw_check_create_event(gw_backend_device *device, gw_backend_event **event);
gw_status gw_check_destroy_event(gw_backend_event *event);
gw_status gw_check_record_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status gw_check_wait_event(gw_backend_event *event);
gw_status gw_check_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status gw_check_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds);

/* The caller of these two has the lock. */

/* Fails the queue of that number with the report; for zero, whichever is next waited for. */
void gw_check_deliver(unsigned queue_number, const char *message);
/* Makes a finding of each queue whose work has not run. */
void gw_check_find_missing_waits(void);

#endif
