/* As much of cuBLAS as gw_gemm and the dense_layer example call, compiled against the vendor's header. */
#include "blas_model.h"

#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

static const cublasStatus_t statuses[] = {[BLAS_OK] = CUBLAS_STATUS_SUCCESS,
                                          [BLAS_NOT_STARTED] = CUBLAS_STATUS_NOT_INITIALIZED,
                                          [BLAS_NO_MEMORY] = CUBLAS_STATUS_ALLOC_FAILED,
                                          [BLAS_INVALID] = CUBLAS_STATUS_INVALID_VALUE,
                                          [BLAS_UNSUPPORTED] = CUBLAS_STATUS_NOT_SUPPORTED,
                                          [BLAS_FAILED] = CUBLAS_STATUS_EXECUTION_FAILED};

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    blas_handle *created = NULL;
    const blas_outcome outcome = blas_create(&created);
    *handle = (cublasHandle_t)created;
    return statuses[outcome];
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    return statuses[blas_destroy((blas_handle *)handle)];
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
    return statuses[blas_set_stream((blas_handle *)handle, streamId)];
}

/* The others would cost precision. */
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode)
{
    if (mode != CUBLAS_DEFAULT_MATH && mode != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
        return CUBLAS_STATUS_INVALID_VALUE;
    *blas_math_mode((blas_handle *)handle) = (int)mode;
    return CUBLAS_STATUS_SUCCESS;
}

static blas_matrix matrix(const void *start, cudaDataType type, int ld, long long stride,
                          cublasOperation_t how)
{
    const blas_type known = type == CUDA_R_16F    ? BLAS_HALF
                            : type == CUDA_R_16BF ? BLAS_BFLOAT16
                            : type == CUDA_R_32F  ? BLAS_FLOAT
                            : type == CUDA_R_64F  ? BLAS_DOUBLE
                                                  : BLAS_OTHER_TYPE;
    return (blas_matrix){start, known, ld, stride, how == CUBLAS_OP_N ? 0 : how == CUBLAS_OP_T ? 1 : -1};
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
                                          cublasOperation_t transb, int m, int n, int k, const void *alpha,
                                          const void *A, cudaDataType Atype, int lda, long long strideA,
                                          const void *B, cudaDataType Btype, int ldb, long long strideB,
                                          const void *beta, void *C, cudaDataType Ctype, int ldc,
                                          long long strideC, int batchCount, cublasComputeType_t computeType,
                                          cublasGemmAlgo_t algo)
{
    if (algo != CUBLAS_GEMM_DEFAULT) return CUBLAS_STATUS_INVALID_VALUE;
    blas_handle *const self = (blas_handle *)handle;
    const blas_type sum_type = computeType == CUBLAS_COMPUTE_32F   ? BLAS_FLOAT
                               : computeType == CUBLAS_COMPUTE_64F ? BLAS_DOUBLE
                                                                   : BLAS_OTHER_TYPE;
    const blas_product asked = {m,
                                n,
                                k,
                                batchCount,
                                sum_type,
                                alpha,
                                beta,
                                matrix(A, Atype, lda, strideA, transa),
                                matrix(B, Btype, ldb, strideB, transb),
                                matrix(C, Ctype, ldc, strideC, CUBLAS_OP_N),
                                *blas_math_mode(self) == CUBLAS_DEFAULT_MATH};
    return statuses[blas_multiply(self, &asked)];
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                           int n, int k, const float *alpha, const float *A, int lda, const float *B, int ldb,
                           const float *beta, float *C, int ldc)
{
    return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, A, CUDA_R_32F, lda, 0, B,
                                      CUDA_R_32F, ldb, 0, beta, C, CUDA_R_32F, ldc, 0, 1, CUBLAS_COMPUTE_32F,
                                      CUBLAS_GEMM_DEFAULT);
}
