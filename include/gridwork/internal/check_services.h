/* What the core does for the check device alone. */
#ifndef GRIDWORK_CHECK_SERVICES_H
#define GRIDWORK_CHECK_SERVICES_H

#include <gridwork/backend.h>

/* Loads and starts the cpu backend, which runs the groups that are not checked. */
GW_API gw_status gw_impl_start_cpu_backend(const gw_backend **table);

/* Whether a queue or a graph owns this allocation, so that it is not the program's to free. */
GW_API bool gw_impl_is_scratch(const void *pointer);

/* Starts or ends a stretch of dispatches that must leave no trace in memory. False where the queue's device
 * wants none. */
typedef bool gw_impl_rehearsal_switch(gw_backend_queue *queue, bool is_on);
/* From now on, each launch on the check device follows a rehearsal of every other variant that the planner
 * accepts for it. */
GW_API void gw_impl_rehearse_variants(gw_impl_rehearsal_switch *set_rehearsal);

#endif
