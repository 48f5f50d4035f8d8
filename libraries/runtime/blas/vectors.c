/* The calls that work element by element: axpy, scal, copy, swap and geam. */
#include "calls.h"

// NOLINTBEGIN(readability-non-const-parameter,bugprone-macro-parentheses): views hide the writes; T is a type

typedef struct named_sum {
    const char *name;
    blas_sum sum;
} named_sum;

static gw_status submit(gw_queue *queue, void *scratch, const void *context)
{
    (void)scratch;
    return gw_blas_launch_sum(queue, context);
}

static gw_status run(gw_queue *queue, const void *data)
{
    const named_sum *const self = data;
    const blas_sum *const s = &self->sum;
    const size_t m = s->rows, n = s->columns;
    return gw_queue_run(
        queue,
        &(gw_routine){self->name,
                      submit,
                      s,
                      0,
                      {gw_blas_operand("output", &s->out, m, n, 1, true),
                       gw_blas_operand("x", &s->x, gw_blas_is_read(&s->x, &s->alpha) ? m : 0, n, 1,
                                       s->finish == BLAS_SWAP),
                       gw_blas_operand("y", &s->y, gw_blas_is_read(&s->y, &s->beta) ? m : 0, n, 1, false)}});
}

static cublasStatus_t add(const blas_call *call, int rows, int columns, blas_sum sum)
{
    if (rows <= 0 || columns <= 0) return CUBLAS_STATUS_SUCCESS;
    sum.rows = (size_t)rows, sum.columns = (size_t)columns, sum.count = 1;
    const named_sum named = {call->name, sum};
    return gw_blas_submit(call, run, &named, sizeof named);
}

typedef enum operation { AXPY, SCAL, COPY, SWAP } operation;

static cublasStatus_t on_vectors(const char *name, gw_gemm_type type, operation what, cublasHandle_t handle,
                                 int n, const void *alpha, const void *x, int incx, void *y, int incy)
{
    blas_call call;
    TRY(gw_blas_begin(&call, name, handle, type));
    if (n <= 0 || (what == SCAL && incx <= 0)) return CUBLAS_STATUS_SUCCESS;
    blas_sum sum = {
        .alpha.value = 1, .x = gw_blas_vector(&call, n, x, incx), .out = gw_blas_vector(&call, n, y, incy)};
    if (what == AXPY || what == SCAL) TRY(gw_blas_read_scalar(&call, alpha, &sum.alpha));
    if (what == AXPY) sum.beta.value = 1, sum.y = sum.out;
    if (what == SWAP) sum.finish = BLAS_SWAP, sum.extra = sum.x;
    return add(&call, n, 1, sum);
}

static cublasStatus_t geam(const char *name, gw_gemm_type type, cublasHandle_t handle,
                           cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                           const void *alpha, const void *a, int lda, const void *beta, const void *b,
                           int ldb, void *c, int ldc)
{
    blas_call call;
    blas_sum sum = {0};
    TRY(gw_blas_begin(&call, name, handle, type));
    REQUIRE(name, m >= 0 && n >= 0);
    REQUIRE(name, a != c || (transa == CUBLAS_OP_N && lda == ldc));
    REQUIRE(name, b != c || (transb == CUBLAS_OP_N && ldb == ldc));
    TRY(gw_blas_read_matrix(&call, transa, m, n, a, lda, &sum.x));
    TRY(gw_blas_read_matrix(&call, transb, m, n, b, ldb, &sum.y));
    TRY(gw_blas_read_matrix(&call, CUBLAS_OP_N, m, n, c, ldc, &sum.out));
    TRY(gw_blas_read_scalar(&call, alpha, &sum.alpha));
    TRY(gw_blas_read_scalar(&call, beta, &sum.beta));
    return add(&call, m, n, sum);
}

#define DEFINE_CALLS(X, T, type)                                                                             \
    cublasStatus_t cublas##X##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x, int incx, T *y, \
                                   int incy)                                                                 \
    {                                                                                                        \
        return on_vectors(__func__, type, AXPY, handle, n, alpha, x, incx, y, incy);                         \
    }                                                                                                        \
    cublasStatus_t cublas##X##scal(cublasHandle_t handle, int n, const T *alpha, T *x, int incx)             \
    {                                                                                                        \
        return on_vectors(__func__, type, SCAL, handle, n, alpha, x, incx, x, incx);                         \
    }                                                                                                        \
    cublasStatus_t cublas##X##copy(cublasHandle_t handle, int n, const T *x, int incx, T *y, int incy)       \
    {                                                                                                        \
        return on_vectors(__func__, type, COPY, handle, n, NULL, x, incx, y, incy);                          \
    }                                                                                                        \
    cublasStatus_t cublas##X##swap(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy)             \
    {                                                                                                        \
        return on_vectors(__func__, type, SWAP, handle, n, NULL, x, incx, y, incy);                          \
    }                                                                                                        \
    cublasStatus_t cublas##X##geam(cublasHandle_t handle, cublasOperation_t transa,                          \
                                   cublasOperation_t transb, int m, int n, const T *alpha, const T *a,       \
                                   int lda, const T *beta, const T *b, int ldb, T *c, int ldc)               \
    {                                                                                                        \
        return geam(__func__, type, handle, transa, transb, m, n, alpha, a, lda, beta, b, ldb, c, ldc);      \
    }
DEFINE_CALLS(S, float, GW_GEMM_FLOAT)
DEFINE_CALLS(D, double, GW_GEMM_DOUBLE)

// NOLINTEND(readability-non-const-parameter,bugprone-macro-parentheses)
