/* Queues. A plain one runs each task on the caller; an async one hands them to a thread of its own. */
#ifndef GW_CPU_QUEUE_H
#define GW_CPU_QUEUE_H

#include <gridwork/backend.h>

/* `threads` is the team size for kernels; 0 follows the submitting thread's OpenMP setting. */
gw_status gw_cpu_create_queue(uint32_t threads, bool async, gw_backend_queue **created);

gw_status gw_cpu_destroy_queue(gw_backend_queue *queue);
gw_status gw_cpu_wait(gw_backend_queue *queue);
gw_status gw_cpu_poll(gw_backend_queue *queue);
gw_status gw_cpu_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes);
gw_status gw_cpu_copy_rows(gw_backend_queue *queue, const gw_rows *rows);
gw_status gw_cpu_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes);
gw_status gw_cpu_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                          const void *arguments);
gw_status gw_cpu_dispatch_grid(gw_backend_queue *queue, gw_backend_kernel *kernel,
                               const gw_geometry *geometry, const void *arguments);
gw_status gw_cpu_substitute(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments, const gw_substitute *substitute);
gw_status gw_cpu_call(gw_backend_queue *queue, void (*function)(void *context), void *context);
gw_status gw_cpu_begin_graph(gw_backend_queue *const *recorders, size_t count);
gw_status gw_cpu_end_graph(gw_backend_queue *const *recorders, size_t count, gw_backend_graph **graph);
gw_status gw_cpu_launch_graph(gw_backend_queue *queue, gw_backend_graph *graph);
gw_status gw_cpu_record_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status gw_cpu_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event);

/* For pthread_atfork. */
void gw_cpu_queues_lock(void);
void gw_cpu_queues_unlock(void);
void gw_cpu_queues_after_fork(void);

#endif
