/* As much of cuBLAS as the dense_layer example calls, over the double of libcuda. */
#include "control.h"

#pragma GCC visibility push(default)
#include <cublas_v2.h>
extern double_control gw_double_control;
#pragma GCC visibility pop

#include <stdlib.h>

struct cublasContext {
    int device;
    cudaStream_t stream;
};

typedef struct product {
    size_t m, n, k, lda, ldb, ldc;
    float alpha;
    const float *a, *b;
    float *c;
} product;

static void multiply(void *context)
{
    product *const p = context;
    const float *const a = gw_double_control.resolve(p->a, p->lda * p->k * sizeof *a);
    const float *const b = gw_double_control.resolve(p->b, p->ldb * p->n * sizeof *b);
    float *const c = gw_double_control.resolve(p->c, p->ldc * p->n * sizeof *c);
    for (size_t column = 0; column < p->n; column++)
        for (size_t row = 0; row < p->m; row++) {
            float sum = 0;
            for (size_t i = 0; i < p->k; i++) sum += a[i * p->lda + row] * b[column * p->ldb + i];
            c[column * p->ldc + row] = p->alpha * sum;
        }
    free(p);
}

/* The real one falls back to device 0, which would hide a missing gw_device_make_current. */
cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    if (gw_double_control.current_device() < 0) return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = calloc(1, sizeof **handle);
    if (!*handle) return CUBLAS_STATUS_ALLOC_FAILED;
    (*handle)->device = gw_double_control.current_device();
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
    handle->stream = streamId;
    return CUBLAS_STATUS_SUCCESS;
}

/* NOLINTBEGIN(readability-non-const-parameter): C is written later */
cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                           int n, int k, const float *alpha, const float *A, int lda, const float *B, int ldb,
                           const float *beta, float *C, int ldc)
/* NOLINTEND(readability-non-const-parameter) */
{
    if (transa != CUBLAS_OP_N || transb != CUBLAS_OP_N || *beta != 0) return CUBLAS_STATUS_NOT_SUPPORTED;
    if (lda < m || ldb < k || ldc < m) return CUBLAS_STATUS_INVALID_VALUE;
    product *const p = handle->device == gw_double_control.current_device() ? malloc(sizeof *p) : NULL;
    if (!p) return CUBLAS_STATUS_EXECUTION_FAILED;
    *p = (product){(size_t)m, (size_t)n, (size_t)k, (size_t)lda, (size_t)ldb, (size_t)ldc, *alpha, A, B, C};
    if (gw_double_control.enqueue(handle->stream, multiply, p) == 0) return CUBLAS_STATUS_SUCCESS;
    free(p);
    return CUBLAS_STATUS_EXECUTION_FAILED;
}
