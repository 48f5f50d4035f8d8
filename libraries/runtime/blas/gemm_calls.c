/* The calls that are products: every gemm, and gemv and ger. */
#include "calls.h"

// NOLINTBEGIN(readability-non-const-parameter,bugprone-macro-parentheses): views hide the writes; T is a type

typedef struct argument {
    const void *start;
    cudaDataType type;
    int ld;
    long long stride;
} argument;

typedef struct gemm_arguments {
    cublasHandle_t handle;
    cublasOperation_t operations[2];
    int m, n, k;
    const void *alpha, *beta;
    argument a, b, c;
    int count, compute_type;
    bool is_listed;
} gemm_arguments;

static cublasStatus_t read_batch(const blas_call *call, cublasOperation_t operation, int rows, int columns,
                                 const argument *given, bool is_listed, blas_view *read)
{
    TRY(gw_blas_read_matrix(call, operation, rows, columns, given->start, given->ld, read));
    read->matrix_step = given->stride;
    if (is_listed) read->kind = BLAS_LISTED;
    return gw_blas_find_type(given->type, &read->type) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

static cublasStatus_t gemm(const char *name, gemm_arguments given)
{
    const int m = given.m, n = given.n, k = given.k, count = given.count;
    blas_call call;
    TRY(gw_blas_begin(&call, name, given.handle, GW_GEMM_FLOAT));
    REQUIRE(name, m >= 0 && n >= 0 && k >= 0 && count >= 0);
    blas_product p = {.sum = {.rows = (size_t)m, .columns = (size_t)n, .count = (size_t)count},
                      .depth = (size_t)k};
    TRY(read_batch(&call, given.operations[0], m, k, &given.a, given.is_listed, &p.a));
    TRY(read_batch(&call, given.operations[1], k, n, &given.b, given.is_listed, &p.b));
    TRY(read_batch(&call, CUBLAS_OP_N, m, n, &given.c, given.is_listed, &p.sum.out));
    p.sum.y = p.sum.out;
    if (!gw_blas_find_scalar_type(given.compute_type, &call.type) || !gw_blas_has_known_types(&p, call.type))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    TRY(gw_blas_read_scalar(&call, given.alpha, &p.sum.alpha));
    TRY(gw_blas_read_scalar(&call, given.beta, &p.sum.beta));
    return gw_blas_multiply(&call, p);
}

static cublasStatus_t gemv(const char *name, gw_gemm_type type, cublasHandle_t handle,
                           cublasOperation_t operation, int m, int n, const void *alpha, const void *a,
                           int lda, const void *x, int incx, const void *beta, void *y, int incy)
{
    blas_call call;
    TRY(gw_blas_begin(&call, name, handle, type));
    REQUIRE(name, m >= 0 && n >= 0 && incx != 0 && incy != 0);
    const int rows = operation == CUBLAS_OP_N ? m : n, depth = operation == CUBLAS_OP_N ? n : m;
    /* Unlike a gemm, it leaves y alone where the sums have no terms. */
    blas_product p = {.sum = {.rows = (size_t)rows, .columns = 1, .count = depth > 0},
                      .depth = (size_t)depth};
    TRY(gw_blas_read_matrix(&call, operation, rows, depth, a, lda, &p.a));
    p.b = gw_blas_vector(&call, depth, x, incx);
    p.sum.y = p.sum.out = gw_blas_vector(&call, rows, y, incy);
    TRY(gw_blas_read_scalar(&call, alpha, &p.sum.alpha));
    TRY(gw_blas_read_scalar(&call, beta, &p.sum.beta));
    return gw_blas_multiply(&call, p);
}

static cublasStatus_t ger(const char *name, gw_gemm_type type, cublasHandle_t handle, int m, int n,
                          const void *alpha, const void *x, int incx, const void *y, int incy, void *a,
                          int lda)
{
    blas_call call;
    TRY(gw_blas_begin(&call, name, handle, type));
    REQUIRE(name, m >= 0 && n >= 0 && incx != 0 && incy != 0);
    blas_product p = {.sum = {(size_t)m, (size_t)n, 1, .beta.value = 1},
                      .depth = 1,
                      .a = gw_blas_vector(&call, m, x, incx),
                      .b = gw_blas_transposed(gw_blas_vector(&call, n, y, incy))};
    TRY(gw_blas_read_matrix(&call, CUBLAS_OP_N, m, n, a, lda, &p.sum.out));
    p.sum.y = p.sum.out;
    TRY(gw_blas_read_scalar(&call, alpha, &p.sum.alpha));
    return gw_blas_multiply(&call, p);
}

/* ---- The API ---- */

#define GEMM(...) \
    gemm(__func__, (gemm_arguments){handle, {transa, transb}, m, n, k, alpha, beta, __VA_ARGS__})

#define DEFINE_GEMMS(X, T, Inputs, Outputs, type)                                                         \
    cublasStatus_t cublas##X##gemm(GW_IMPL_BLAS_GEMM, const T *alpha, const T *a, int lda, const T *b,    \
                                   int ldb, const T *beta, T *c, int ldc)                                 \
    {                                                                                                     \
        return GEMM({a, type, lda, 0}, {b, type, ldb, 0}, {c, type, ldc, 0}, 1, type, false);             \
    }                                                                                                     \
    cublasStatus_t cublas##X##gemmStridedBatched(                                                         \
        GW_IMPL_BLAS_GEMM, const T *alpha, const T *a, int lda, long long stride_a, const T *b, int ldb,  \
        long long stride_b, const T *beta, T *c, int ldc, long long stride_c, int count)                  \
    {                                                                                                     \
        return GEMM({a, type, lda, stride_a}, {b, type, ldb, stride_b}, {c, type, ldc, stride_c}, count,  \
                    type, false);                                                                         \
    }                                                                                                     \
    cublasStatus_t cublas##X##gemmBatched(GW_IMPL_BLAS_GEMM, const T *alpha, Inputs a, int lda, Inputs b, \
                                          int ldb, const T *beta, Outputs c, int ldc, int count)          \
    {                                                                                                     \
        return GEMM({(const void *)a, type, lda, 0}, {(const void *)b, type, ldb, 0},                     \
                    {(const void *)c, type, ldc, 0}, count, type, true);                                  \
    }
DEFINE_GEMMS(S, float, const float *const *, float *const *, CUDA_R_32F)
DEFINE_GEMMS(D, double, const double *const *, double *const *, CUDA_R_64F)
DEFINE_GEMMS(H, void, const void *, const void *, CUDA_R_16F)

cublasStatus_t cublasSgemmEx(GW_IMPL_BLAS_GEMM, const float *alpha, const void *a, cudaDataType a_type,
                             int lda, const void *b, cudaDataType b_type, int ldb, const float *beta, void *c,
                             cudaDataType c_type, int ldc)
{
    return GEMM({a, a_type, lda, 0}, {b, b_type, ldb, 0}, {c, c_type, ldc, 0}, 1, CUDA_R_32F, false);
}

cublasStatus_t cublasGemmEx(GW_IMPL_BLAS_GEMM, const void *alpha, const void *a, cudaDataType a_type, int lda,
                            const void *b, cudaDataType b_type, int ldb, const void *beta, void *c,
                            cudaDataType c_type, int ldc, int compute_type, cublasGemmAlgo_t algo)
{
    (void)algo;
    return GEMM({a, a_type, lda, 0}, {b, b_type, ldb, 0}, {c, c_type, ldc, 0}, 1, compute_type, false);
}

cublasStatus_t cublasGemmStridedBatchedEx(GW_IMPL_BLAS_GEMM, const void *alpha, const void *a,
                                          cudaDataType a_type, int lda, long long stride_a, const void *b,
                                          cudaDataType b_type, int ldb, long long stride_b, const void *beta,
                                          void *c, cudaDataType c_type, int ldc, long long stride_c,
                                          int count, int compute_type, cublasGemmAlgo_t algo)
{
    (void)algo;
    return GEMM({a, a_type, lda, stride_a}, {b, b_type, ldb, stride_b}, {c, c_type, ldc, stride_c}, count,
                compute_type, false);
}

cublasStatus_t cublasGemmBatchedEx(GW_IMPL_BLAS_GEMM, const void *alpha, const void *const *a,
                                   cudaDataType a_type, int lda, const void *const *b, cudaDataType b_type,
                                   int ldb, const void *beta, void *const *c, cudaDataType c_type, int ldc,
                                   int count, int compute_type, cublasGemmAlgo_t algo)
{
    (void)algo;
    return GEMM({(const void *)a, a_type, lda, 0}, {(const void *)b, b_type, ldb, 0},
                {(const void *)c, c_type, ldc, 0}, count, compute_type, true);
}

#define DEFINE_CALLS(X, T, type)                                                                             \
    cublasStatus_t cublas##X##gemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n,             \
                                   const T *alpha, const T *a, int lda, const T *x, int incx, const T *beta, \
                                   T *y, int incy)                                                           \
    {                                                                                                        \
        return gemv(__func__, type, handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy);             \
    }                                                                                                        \
    cublasStatus_t cublas##X##ger(cublasHandle_t handle, int m, int n, const T *alpha, const T *x, int incx, \
                                  const T *y, int incy, T *a, int lda)                                       \
    {                                                                                                        \
        return ger(__func__, type, handle, m, n, alpha, x, incx, y, incy, a, lda);                           \
    }
DEFINE_CALLS(S, float, GW_GEMM_FLOAT)
DEFINE_CALLS(D, double, GW_GEMM_DOUBLE)

// NOLINTEND(readability-non-const-parameter,bugprone-macro-parentheses)
