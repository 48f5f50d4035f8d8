/* cublasSetMatrix and its kin. A vector is a matrix of one row. */
#include "calls.h"

static cublasStatus_t copy(const char *name, int m, int n, int size, const void *a, int lda, void *b, int ldb,
                           const cudaStream_t *stream)
{
    REQUIRE(name, m >= 0 && n >= 0 && size > 0 && lda > 0 && ldb > 0 && lda >= m && ldb >= m);
    if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
    const size_t width = (size_t)m * (size_t)size, from_pitch = (size_t)lda * (size_t)size,
                 to_pitch = (size_t)ldb * (size_t)size;
    const cudaError_t error =
        stream ? cudaMemcpy2DAsync(b, to_pitch, a, from_pitch, width, (size_t)n, cudaMemcpyDefault, *stream)
               : cudaMemcpy2D(b, to_pitch, a, from_pitch, width, (size_t)n, cudaMemcpyDefault);
    return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

#define DEFINE_CALLS(Way)                                                                                \
    cublasStatus_t cublas##Way##Vector(int n, int size, const void *x, int incx, void *y, int incy)      \
    {                                                                                                    \
        return copy(__func__, 1, n, size, x, incx, y, incy, NULL);                                       \
    }                                                                                                    \
    cublasStatus_t cublas##Way##VectorAsync(int n, int size, const void *x, int incx, void *y, int incy, \
                                            cudaStream_t stream)                                         \
    {                                                                                                    \
        return copy(__func__, 1, n, size, x, incx, y, incy, &stream);                                    \
    }                                                                                                    \
    cublasStatus_t cublas##Way##Matrix(int m, int n, int size, const void *a, int lda, void *b, int ldb) \
    {                                                                                                    \
        return copy(__func__, m, n, size, a, lda, b, ldb, NULL);                                         \
    }                                                                                                    \
    cublasStatus_t cublas##Way##MatrixAsync(int m, int n, int size, const void *a, int lda, void *b,     \
                                            int ldb, cudaStream_t stream)                                \
    {                                                                                                    \
        return copy(__func__, m, n, size, a, lda, b, ldb, &stream);                                      \
    }
DEFINE_CALLS(Set)
DEFINE_CALLS(Get)
