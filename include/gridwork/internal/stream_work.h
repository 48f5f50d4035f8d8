/* How a library of the toolkit puts work on a whole program's stream. */
#ifndef GRIDWORK_STREAM_WORK_H
#define GRIDWORK_STREAM_WORK_H

#include <gridwork/gridwork.h>
#include <gridwork/runtime/api.h>

/* Gives the queue work that a gw_graph can hold. */
typedef gw_status gw_runtime_work(gw_queue *queue, const void *data);

/* A stream that is being captured keeps a copy of `data`, and `work` is called whenever its graph needs it.
 */
GW_API cudaError_t gw_runtime_submit(cudaStream_t handle, gw_runtime_work *work, const void *data,
                                     size_t bytes);

#endif
