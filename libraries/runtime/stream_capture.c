/* The calls that begin, end and steer a stream's capture. */
#include "captures.h"

static cudaError_t begin(cudaStream_t handle, graph *into, node *const *before, size_t count,
                         enum cudaStreamCaptureMode mode)
{
    stream *on;
    TRY(gw_rt_find_stream(handle, &on));
    if (mode > cudaStreamCaptureModeRelaxed || !gw_rt_are_in(into, before, count))
        return cudaErrorInvalidValue;
    if (on == gw_rt_context_of(on)->legacy) return cudaErrorStreamCaptureUnsupported;
    TRY(gw_rt_begin_capture(gw_rt_point_of(on), into, mode));
    return gw_rt_change_ends(gw_rt_point_of(on), before, count, false);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
{
    return gw_rt_result(begin(handle, NULL, NULL, 0, mode));
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t into,
                                          const cudaGraphNode_t *before, const cudaGraphEdgeData *data,
                                          size_t count, enum cudaStreamCaptureMode mode)
{
    (void)data;
    REQUIRE(into);
    return gw_rt_result(begin(handle, into, before, count, mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *result)
{
    stream *on;
    TRY(gw_rt_result(gw_rt_find_stream(handle, &on)));
    return gw_rt_result(gw_rt_end_capture(gw_rt_point_of(on), result));
}

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t handle, enum cudaStreamCaptureStatus *status,
                                        unsigned long long *id, cudaGraph_t *into,
                                        const cudaGraphNode_t **ends, size_t *count)
{
    stream *on;
    REQUIRE(status);
    TRY(gw_rt_result(gw_rt_find_stream(handle, &on)));
    const context *const owner = gw_rt_context_of(on);
    if (on == owner->legacy) TRY(gw_rt_result(gw_rt_check_legacy_use(owner, false)));
    const capture_point *const point = gw_rt_point_of(on);
    *status = gw_rt_capture_status(point, id, into);
    if (ends) *ends = point->ends.at;
    if (count) *count = point->ends.count;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status)
{
    return cudaStreamGetCaptureInfo_v2(handle, status, NULL, NULL, NULL, NULL);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t *ends, size_t count,
                                                unsigned flags)
{
    stream *on;
    REQUIRE(flags <= cudaStreamSetCaptureDependencies);
    TRY(gw_rt_result(gw_rt_find_stream(handle, &on)));
    return gw_rt_result(
        gw_rt_change_ends(gw_rt_point_of(on), ends, count, flags == cudaStreamSetCaptureDependencies));
}
