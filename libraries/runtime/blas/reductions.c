/* The calls that give one number: dot, nrm2, asum, iamax and iamin. */
#include "calls.h"
#include "elements.gw.h"

typedef struct job {
    const char *name;
    blas_reduction asked;
    bool has_host_result;
} job;

typedef struct workspace {
    blas_part parts[BLAS_MOST_PARTS], whole, largest;
    double result;
} workspace;

/* The shares depend only on the count, so every device adds in the same order. */
static gw_status reduce(gw_queue *queue, blas_reduction r, workspace *room, blas_part *whole)
{
    enum { SHARE_UNIT = 32 * BLAS_GROUP };
    r.share = (r.count / (SHARE_UNIT * BLAS_MOST_PARTS) + 1) * SHARE_UNIT;
    if (r.count > r.share) {
        blas_reduction first = r;
        first.parts = room->parts, first.result = NULL;
        r.count = (r.count + r.share - 1) / r.share, r.earlier = room->parts;
        gw_blas_reduce_launch(queue, (gw_launch){.num_groups = GW_DIM(r.count)}, first);
    }
    r.parts = whole;
    return gw_blas_reduce_launch(queue, (gw_launch){.num_groups = GW_DIM(1)}, r);
}

static bool gives_index(const blas_reduction *r)
{
    return r->measure == BLAS_LARGEST || r->measure == BLAS_SMALLEST;
}

/* After a failure the queue refuses the rest. */
static gw_status submit(gw_queue *queue, void *scratch, const void *context)
{
    const job *const self = context;
    workspace *const room = scratch;
    blas_reduction r = self->asked;
    if (r.measure == BLAS_NORM && r.x.type == GW_GEMM_DOUBLE) {
        reduce(queue, (blas_reduction){BLAS_LARGEST, r.count, .x = r.x}, room, &room->largest);
        r.largest = &room->largest;
    }
    if (!self->has_host_result) return reduce(queue, r, room, &room->whole);
    r.result = &room->result;
    reduce(queue, r, room, &room->whole);
    return gw_copy(queue, self->asked.result, r.result,
                   gives_index(&r) ? sizeof(int) : gw_blas_bytes_of(r.x.type));
}

static gw_status run(gw_queue *queue, const void *data)
{
    const job *const self = data;
    const blas_reduction *const r = &self->asked;
    const blas_view number = {r->result, .type = gives_index(r) ? GW_GEMM_FLOAT : r->x.type,
                              .kind = BLAS_STRIDED};
    gw_operand result = gw_blas_operand("result", &number, !self->has_host_result, 1, 1, true);
    if (gives_index(r)) result.kind = GW_VALUE_SIGNED;
    return gw_queue_run(queue, &(gw_routine){self->name,
                                             submit,
                                             self,
                                             sizeof(workspace),
                                             {gw_blas_operand("x", &r->x, r->count, 1, 1, false),
                                              gw_blas_operand("y", &r->y, r->count, 1, 1, false), result}});
}

static cublasStatus_t measure(const char *name, gw_gemm_type type, blas_measure what, cublasHandle_t handle,
                              int n, const void *x, int incx, const void *y, int incy, void *result)
{
    blas_call call;
    TRY(gw_blas_begin(&call, name, handle, type));
    REQUIRE(name, result != NULL);
    if (n < 0 || (what != BLAS_DOT && incx <= 0)) n = 0;
    job self = {name,
                {what, (uint32_t)n, .x = gw_blas_vector(&call, n, x, incx), .result = result},
                !call.has_device_scalars};
    if (what == BLAS_DOT) self.asked.y = gw_blas_vector(&call, n, y, incy);
    TRY(gw_blas_submit(&call, run, &self, sizeof self));
    /* This also spoils a capture, which could not give the host its result. */
    return gw_blas_status_of(self.has_host_result ? cudaStreamSynchronize(call.stream) : cudaSuccess);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T and Result are types
#define DEFINE_CALL(name, T, Result, type, what)                                                    \
    cublasStatus_t cublas##name(cublasHandle_t handle, int n, const T *x, int incx, Result *result) \
    {                                                                                               \
        return measure(__func__, type, what, handle, n, x, incx, NULL, 0, result);                  \
    }
#define DEFINE_CALLS(X, lower, T, type)                                                                     \
    cublasStatus_t cublas##X##dot(cublasHandle_t handle, int n, const T *x, int incx, const T *y, int incy, \
                                  T *result)                                                                \
    {                                                                                                       \
        return measure(__func__, type, BLAS_DOT, handle, n, x, incx, y, incy, result);                      \
    }                                                                                                       \
    DEFINE_CALL(X##nrm2, T, T, type, BLAS_NORM)                                                             \
    DEFINE_CALL(X##asum, T, T, type, BLAS_MAGNITUDES)                                                       \
    DEFINE_CALL(I##lower##amax, T, int, type, BLAS_LARGEST)                                                 \
    DEFINE_CALL(I##lower##amin, T, int, type, BLAS_SMALLEST)
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_CALLS(S, s, float, GW_GEMM_FLOAT)
DEFINE_CALLS(D, d, double, GW_GEMM_DOUBLE)
