/* The steps of a launch that tuning and snapshots share. */
#ifndef GW_CORE_LAUNCH_H
#define GW_CORE_LAUNCH_H

#include "plan/plan.h"
#include "queue.h"

gw_status gw_core_dispatch(const gw_device *device, gw_backend_queue *queue, const attempt *chosen,
                           const void *arguments);

#endif
