/* As much of rocBLAS as gw_gemm calls. Debian 12 has no header for it, so the numbers and the order of the
 * parameters are from rocblas-types.h and rocblas-functions.h in its source. */
#include "blas_model.h"

#pragma GCC visibility push(default)
int rocblas_create_handle(blas_handle **handle);
int rocblas_destroy_handle(blas_handle *handle);
int rocblas_set_stream(blas_handle *handle, void *stream);
int rocblas_gemm_strided_batched_ex(blas_handle *handle, int transpose_a, int transpose_b, int32_t m,
                                    int32_t n, int32_t k, const void *alpha, const void *a, int a_type,
                                    int32_t lda, int64_t stride_a, const void *b, int b_type, int32_t ldb,
                                    int64_t stride_b, const void *beta, const void *c, int c_type,
                                    int32_t ldc, int64_t stride_c, void *d, int d_type, int32_t ldd,
                                    int64_t stride_d, int32_t batch_count, int compute_type, int algorithm,
                                    int32_t solution_index, uint32_t flags);
#pragma GCC visibility pop

static const int statuses[] = {[BLAS_OK] = 0,      [BLAS_NOT_STARTED] = 1, [BLAS_NO_MEMORY] = 5,
                               [BLAS_INVALID] = 4, [BLAS_UNSUPPORTED] = 2, [BLAS_FAILED] = 6};

int rocblas_create_handle(blas_handle **handle)
{
    return statuses[blas_create(handle)];
}

int rocblas_destroy_handle(blas_handle *handle)
{
    return statuses[blas_destroy(handle)];
}

int rocblas_set_stream(blas_handle *handle, void *stream)
{
    return statuses[blas_set_stream(handle, stream)];
}

static blas_type type_of(int type)
{
    return type == 150   ? BLAS_HALF
           : type == 151 ? BLAS_FLOAT
           : type == 152 ? BLAS_DOUBLE
           : type == 168 ? BLAS_BFLOAT16
                         : BLAS_OTHER_TYPE;
}

static int is_transposed(int operation)
{
    return operation == 111 ? 0 : operation == 112 ? 1 : -1;
}

int rocblas_gemm_strided_batched_ex(blas_handle *handle, int transpose_a, int transpose_b, int32_t m,
                                    int32_t n, int32_t k, const void *alpha, const void *a, int a_type,
                                    int32_t lda, int64_t stride_a, const void *b, int b_type, int32_t ldb,
                                    int64_t stride_b, const void *beta, const void *c, int c_type,
                                    int32_t ldc, int64_t stride_c, void *d, int d_type, int32_t ldd,
                                    int64_t stride_d, int32_t batch_count, int compute_type, int algorithm,
                                    int32_t solution_index, uint32_t flags)
{
    if (c != d || c_type != d_type || ldc != ldd || stride_c != stride_d || algorithm != 0 ||
        solution_index != 0 || flags != 0 || batch_count > UINT16_MAX)
        return statuses[BLAS_INVALID];
    const blas_product asked = {m,
                                n,
                                k,
                                batch_count,
                                type_of(compute_type),
                                alpha,
                                beta,
                                {a, type_of(a_type), lda, stride_a, is_transposed(transpose_a)},
                                {b, type_of(b_type), ldb, stride_b, is_transposed(transpose_b)},
                                {d, type_of(d_type), ldd, stride_d, 0},
                                false};
    return statuses[blas_multiply(handle, &asked)];
}
