/* Runs a kernel's scalar code on the calling thread, a group at a time. Each item runs on a stack of its own
 * until it returns or has to meet others, and then the next one takes over. */
#ifndef RELAY_SCHEDULER_H
#define RELAY_SCHEDULER_H

#include <gridwork/backend.h>

/* Enough to stand in for any GPU. */
enum { RELAY_MAX_ITEMS = 1024, RELAY_SHARED_BYTES = 256 * 1024 };

struct gw_backend_kernel {
    const gw_kernel *kernel;
    const gw_variant *variant;
};

typedef struct relay_scheduler relay_scheduler;

/* NULL where memory is short. */
relay_scheduler *relay_create_scheduler(size_t stack_bytes);
void relay_destroy_scheduler(relay_scheduler *self);
gw_status relay_run(relay_scheduler *self, const gw_backend_kernel *kernel, const gw_geometry *geometry,
                    const void *arguments);

#endif
