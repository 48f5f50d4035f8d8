/* Captures in progress, and CUDA's rules for them. A call that breaks a rule spoils the capture, which then
 * takes no more work and ends with no graph. */
#ifndef GW_RUNTIME_CAPTURES_H
#define GW_RUNTIME_CAPTURES_H

#include "graphs.h"

/* Where a stream or an event stands in a capture. */
typedef struct capture_point {
    struct capture *_Atomic capture; /* or NULL */
    node_list ends;                  /* what later work follows */
    const context *owner;            /* NULL for an event's */
    bool is_blocking;
    LIST_ENTRY(capture_point) link;
} capture_point;

/* Without `into`, it makes a graph. */
cudaError_t gw_rt_begin_capture(capture_point *first, graph *into, enum cudaStreamCaptureMode mode);
cudaError_t gw_rt_end_capture(capture_point *first, graph **result);
/* `id` and `into` may be NULL. */
enum cudaStreamCaptureStatus gw_rt_capture_status(const capture_point *self, unsigned long long *id,
                                                  graph **into);
/* A capture ends if its first stream leaves. */
void gw_rt_leave_capture(capture_point *self);

/* Adds a node, which is then the point's only end. */
cudaError_t gw_rt_capture(capture_point *self, const action *given);
cudaError_t gw_rt_change_ends(capture_point *self, node *const *ends, size_t count, bool replaces);
/* Makes a point follow a captured one, and join its capture if it is in none. */
cudaError_t gw_rt_follow(capture_point *self, const capture_point *earlier);

/* Where the point is in a capture, spoils that and gives `error`. */
cudaError_t gw_rt_forbid_in_capture(const capture_point *self, cudaError_t error);
/* The legacy stream would have to follow a blocking one that is being captured. */
cudaError_t gw_rt_check_legacy_use(const context *owner, bool spoils);
cudaError_t gw_rt_check_device_wait(const context *owner);
/* For a call such as cudaMalloc, which a replay would not repeat. The capture modes say where it is allowed.
 */
cudaError_t gw_rt_check_unsafe_call(void);

/* ---- streams.c ---- */

capture_point *gw_rt_point_of(stream *self);
/* As gw_rt_begin, for work that can be captured. `captured` is the stream's point if it must be, else NULL.
 */
cudaError_t gw_rt_begin_capturable(cudaStream_t handle, stream **found, capture_point **captured);

#endif
