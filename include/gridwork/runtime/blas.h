/* cuBLAS and cuBLASLt: products of matrices, and the common calls on vectors, for real numbers. The others
 * fail to compile. hipBLAS's header gives these its own names. */
#ifndef GRIDWORK_RUNTIME_BLAS_H
#define GRIDWORK_RUNTIME_BLAS_H

#include <gridwork/runtime/api.h>

/* Programs test for the vendor's include guards. */
#define CUBLAS_API_H_
#define CUBLAS_V2_H_
#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 8
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120800

// clang-format off
typedef enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS = 0, CUBLAS_STATUS_NOT_INITIALIZED = 1, CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7, CUBLAS_STATUS_ARCH_MISMATCH = 8, CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13, CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED,
    CUBLAS_STATUS_LICENSE_ERROR
} cublasStatus_t;
typedef enum cublasOperation_t {
    CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = CUBLAS_OP_C
} cublasOperation_t;
typedef enum cublasFillMode_t {
    CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL
} cublasFillMode_t;
typedef enum cublasDiagType_t { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum cublasSideMode_t { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum cublasAtomicsMode_t { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
#define GW_IMPL_ALGOS(end) \
    CUBLAS_GEMM_ALGO0##end, CUBLAS_GEMM_ALGO1##end, CUBLAS_GEMM_ALGO2##end, CUBLAS_GEMM_ALGO3##end, \
    CUBLAS_GEMM_ALGO4##end, CUBLAS_GEMM_ALGO5##end, CUBLAS_GEMM_ALGO6##end, CUBLAS_GEMM_ALGO7##end, \
    CUBLAS_GEMM_ALGO8##end, CUBLAS_GEMM_ALGO9##end, CUBLAS_GEMM_ALGO10##end, CUBLAS_GEMM_ALGO11##end, \
    CUBLAS_GEMM_ALGO12##end, CUBLAS_GEMM_ALGO13##end, CUBLAS_GEMM_ALGO14##end, CUBLAS_GEMM_ALGO15##end
typedef enum cublasGemmAlgo_t {
    CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1, GW_IMPL_ALGOS(), CUBLAS_GEMM_ALGO16, CUBLAS_GEMM_ALGO17,
    CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19, CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22,
    CUBLAS_GEMM_ALGO23,
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, GW_IMPL_ALGOS(_TENSOR_OP)
} cublasGemmAlgo_t;
typedef enum cublasMath_t {
    CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;
typedef enum cublasComputeType_t {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I,
    CUBLAS_COMPUTE_32I_PEDANTIC, CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;
typedef cudaDataType cublasDataType_t;
typedef struct cublasContext *cublasHandle_t;

typedef struct cublasLtContext *cublasLtHandle_t;
typedef struct cublasLtMatmulDescOpaque_t *cublasLtMatmulDesc_t;
typedef struct cublasLtMatrixLayoutOpaque_t *cublasLtMatrixLayout_t;
typedef struct cublasLtMatmulPreferenceOpaque_t *cublasLtMatmulPreference_t;
typedef struct cublasLtMatmulAlgo_t { uint64_t data[8]; } cublasLtMatmulAlgo_t;
typedef struct cublasLtMatmulHeuristicResult_t {
    cublasLtMatmulAlgo_t algo;
    size_t workspaceSize;
    cublasStatus_t state;
    float wavesCount;
    int reserved[4];
} cublasLtMatmulHeuristicResult_t;
typedef enum cublasLtEpilogue_t {
    CUBLASLT_EPILOGUE_DEFAULT = 1, CUBLASLT_EPILOGUE_RELU = 2, CUBLASLT_EPILOGUE_BIAS = 4,
    CUBLASLT_EPILOGUE_RELU_BIAS = 6, CUBLASLT_EPILOGUE_GELU = 32, CUBLASLT_EPILOGUE_GELU_BIAS = 36,
    CUBLASLT_EPILOGUE_GELU_AUX = 160, CUBLASLT_EPILOGUE_GELU_AUX_BIAS = 164, CUBLASLT_EPILOGUE_DGELU = 192,
    CUBLASLT_EPILOGUE_DGELU_BGRAD = 208, CUBLASLT_EPILOGUE_BGRADA = 256, CUBLASLT_EPILOGUE_BGRADB = 512
} cublasLtEpilogue_t;
typedef enum cublasLtOrder_t { CUBLASLT_ORDER_COL, CUBLASLT_ORDER_ROW } cublasLtOrder_t;
typedef enum cublasLtPointerMode_t {
    CUBLASLT_POINTER_MODE_HOST, CUBLASLT_POINTER_MODE_DEVICE
} cublasLtPointerMode_t;
typedef enum cublasLtMatmulDescAttributes_t {
    CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUBLASLT_MATMUL_DESC_POINTER_MODE,
    CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB, CUBLASLT_MATMUL_DESC_EPILOGUE = 7,
    CUBLASLT_MATMUL_DESC_BIAS_POINTER, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE = 10,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE = 26
} cublasLtMatmulDescAttributes_t;
typedef enum cublasLtMatrixLayoutAttribute_t {
    CUBLASLT_MATRIX_LAYOUT_TYPE, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_MATRIX_LAYOUT_ROWS,
    CUBLASLT_MATRIX_LAYOUT_COLS, CUBLASLT_MATRIX_LAYOUT_LD, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
    CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET
} cublasLtMatrixLayoutAttribute_t;
typedef enum cublasLtMatmulPreferenceAttributes_t {
    CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES = 1, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES = 5,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES
} cublasLtMatmulPreferenceAttributes_t;

#pragma GCC diagnostic push
#ifdef __cplusplus
extern "C" {
#else
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif
GW_IMPL_EXPORT cublasStatus_t cublasCreate(cublasHandle_t *handle);
GW_IMPL_EXPORT cublasStatus_t cublasDestroy(cublasHandle_t handle);
GW_IMPL_EXPORT cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version);
GW_IMPL_EXPORT cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t value);
GW_IMPL_EXPORT cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *value);
GW_IMPL_EXPORT cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t value);
GW_IMPL_EXPORT cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *value);
GW_IMPL_EXPORT cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t value);
GW_IMPL_EXPORT cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *value);
GW_IMPL_EXPORT const char *cublasGetStatusName(cublasStatus_t status);
GW_IMPL_EXPORT cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle);
GW_IMPL_EXPORT cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle);
#define cublasGetStatusString cublasGetStatusName
#define GW_IMPL_BLAS_CALL GW_IMPL_EXPORT cublasStatus_t
GW_IMPL_BLAS_CALL cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t value);
GW_IMPL_BLAS_CALL cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *value);
GW_IMPL_BLAS_CALL cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes);
GW_IMPL_EXPORT const char *gw_runtime_hipblas_status_name(cublasStatus_t status);

/* ---- The rest need -lcublas, -lcublasLt or -lhipblas ---- */

GW_IMPL_BLAS_CALL cublasSetVector(int n, int size, const void *x, int incx, void *y, int incy);
GW_IMPL_BLAS_CALL cublasGetVector(int n, int size, const void *x, int incx, void *y, int incy);
GW_IMPL_BLAS_CALL cublasSetVectorAsync(int n, int size, const void *x, int incx, void *y, int incy,
                                       cudaStream_t stream);
GW_IMPL_BLAS_CALL cublasGetVectorAsync(int n, int size, const void *x, int incx, void *y, int incy,
                                       cudaStream_t stream);
GW_IMPL_BLAS_CALL cublasSetMatrix(int m, int n, int size, const void *a, int lda, void *b, int ldb);
GW_IMPL_BLAS_CALL cublasGetMatrix(int m, int n, int size, const void *a, int lda, void *b, int ldb);
GW_IMPL_BLAS_CALL cublasSetMatrixAsync(int m, int n, int size, const void *a, int lda, void *b, int ldb,
                                       cudaStream_t stream);
GW_IMPL_BLAS_CALL cublasGetMatrixAsync(int m, int n, int size, const void *a, int lda, void *b, int ldb,
                                       cudaStream_t stream);

// NOLINTBEGIN(bugprone-macro-parentheses): they are types
#define GW_IMPL_BLAS_GEMM \
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define GW_IMPL_BLAS_GEMMS(X, T, Inputs, Outputs) \
    GW_IMPL_BLAS_CALL cublas##X##gemm(GW_IMPL_BLAS_GEMM, const T *alpha, const T *a, int lda, const T *b, \
                                      int ldb, const T *beta, T *c, int ldc); \
    GW_IMPL_BLAS_CALL cublas##X##gemmStridedBatched( \
        GW_IMPL_BLAS_GEMM, const T *alpha, const T *a, int lda, long long stride_a, const T *b, int ldb, \
        long long stride_b, const T *beta, T *c, int ldc, long long stride_c, int count); \
    GW_IMPL_BLAS_CALL cublas##X##gemmBatched(GW_IMPL_BLAS_GEMM, const T *alpha, Inputs a, int lda, Inputs b, \
                                             int ldb, const T *beta, Outputs c, int ldc, int count);
#define GW_IMPL_BLAS_CALLS(X, lower, T) \
    GW_IMPL_BLAS_GEMMS(X, T, const T *const *, T *const *) \
    GW_IMPL_BLAS_CALL cublas##X##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x, int incx, \
                                      T *y, int incy); \
    GW_IMPL_BLAS_CALL cublas##X##scal(cublasHandle_t handle, int n, const T *alpha, T *x, int incx); \
    GW_IMPL_BLAS_CALL cublas##X##copy(cublasHandle_t handle, int n, const T *x, int incx, T *y, int incy); \
    GW_IMPL_BLAS_CALL cublas##X##swap(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy); \
    GW_IMPL_BLAS_CALL cublas##X##dot(cublasHandle_t handle, int n, const T *x, int incx, const T *y, \
                                     int incy, T *result); \
    GW_IMPL_BLAS_CALL cublas##X##nrm2(cublasHandle_t handle, int n, const T *x, int incx, T *result); \
    GW_IMPL_BLAS_CALL cublas##X##asum(cublasHandle_t handle, int n, const T *x, int incx, T *result); \
    GW_IMPL_BLAS_CALL cublasI##lower##amax(cublasHandle_t handle, int n, const T *x, int incx, int *result); \
    GW_IMPL_BLAS_CALL cublasI##lower##amin(cublasHandle_t handle, int n, const T *x, int incx, int *result); \
    GW_IMPL_BLAS_CALL cublas##X##gemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n, \
                                      const T *alpha, const T *a, int lda, const T *x, int incx, \
                                      const T *beta, T *y, int incy); \
    GW_IMPL_BLAS_CALL cublas##X##ger(cublasHandle_t handle, int m, int n, const T *alpha, const T *x, \
                                     int incx, const T *y, int incy, T *a, int lda); \
    GW_IMPL_BLAS_CALL cublas##X##geam(cublasHandle_t handle, cublasOperation_t transa, \
                                      cublasOperation_t transb, int m, int n, const T *alpha, const T *a, \
                                      int lda, const T *beta, const T *b, int ldb, T *c, int ldc);
// NOLINTEND(bugprone-macro-parentheses)
GW_IMPL_BLAS_CALLS(S, s, float)
GW_IMPL_BLAS_CALLS(D, d, double)
/* A half is a __half, or to hipBLAS a uint16_t. */
GW_IMPL_BLAS_GEMMS(H, void, const void *, const void *)

GW_IMPL_BLAS_CALL cublasSgemmEx(GW_IMPL_BLAS_GEMM, const float *alpha, const void *a, cudaDataType a_type,
                                int lda, const void *b, cudaDataType b_type, int ldb, const float *beta,
                                void *c, cudaDataType c_type, int ldc);
/* `compute_type` is a cublasComputeType_t or, in older code, a cudaDataType. */
GW_IMPL_BLAS_CALL cublasGemmEx(GW_IMPL_BLAS_GEMM, const void *alpha, const void *a, cudaDataType a_type,
                               int lda, const void *b, cudaDataType b_type, int ldb, const void *beta,
                               void *c, cudaDataType c_type, int ldc, int compute_type,
                               cublasGemmAlgo_t algo);
GW_IMPL_BLAS_CALL cublasGemmStridedBatchedEx(
    GW_IMPL_BLAS_GEMM, const void *alpha, const void *a, cudaDataType a_type, int lda, long long stride_a,
    const void *b, cudaDataType b_type, int ldb, long long stride_b, const void *beta, void *c,
    cudaDataType c_type, int ldc, long long stride_c, int count, int compute_type, cublasGemmAlgo_t algo);
GW_IMPL_BLAS_CALL cublasGemmBatchedEx(
    GW_IMPL_BLAS_GEMM, const void *alpha, const void *const *a, cudaDataType a_type, int lda,
    const void *const *b, cudaDataType b_type, int ldb, const void *beta, void *const *c, cudaDataType c_type,
    int ldc, int count, int compute_type, cublasGemmAlgo_t algo);

#define GW_IMPL_BLAS_OBJECT(Object, Attribute) \
    GW_IMPL_BLAS_CALL cublasLt##Object##Destroy(cublasLt##Object##_t self); \
    GW_IMPL_BLAS_CALL cublasLt##Object##SetAttribute(cublasLt##Object##_t self, Attribute attribute, \
                                                     const void *value, size_t bytes); \
    GW_IMPL_BLAS_CALL cublasLt##Object##GetAttribute(cublasLt##Object##_t self, Attribute attribute, \
                                                     void *value, size_t room, size_t *bytes);
GW_IMPL_BLAS_OBJECT(MatmulDesc, cublasLtMatmulDescAttributes_t)
GW_IMPL_BLAS_OBJECT(MatrixLayout, cublasLtMatrixLayoutAttribute_t)
GW_IMPL_BLAS_OBJECT(MatmulPreference, cublasLtMatmulPreferenceAttributes_t)
GW_IMPL_BLAS_CALL cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *created, cublasComputeType_t compute_type,
                                           cudaDataType scale_type);
GW_IMPL_BLAS_CALL cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *created, cudaDataType type,
                                             uint64_t rows, uint64_t columns, int64_t ld);
GW_IMPL_BLAS_CALL cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *created);
GW_IMPL_BLAS_CALL cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a_layout,
    cublasLtMatrixLayout_t b_layout, cublasLtMatrixLayout_t c_layout, cublasLtMatrixLayout_t d_layout,
    cublasLtMatmulPreference_t preference, int wanted, cublasLtMatmulHeuristicResult_t *results, int *count);
GW_IMPL_BLAS_CALL cublasLtMatmul(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha, const void *a,
    cublasLtMatrixLayout_t a_layout, const void *b, cublasLtMatrixLayout_t b_layout, const void *beta,
    const void *c, cublasLtMatrixLayout_t c_layout, void *d, cublasLtMatrixLayout_t d_layout,
    const cublasLtMatmulAlgo_t *algo, void *workspace, size_t workspace_bytes, cudaStream_t stream);

/* ---- Refused ---- */

#define GW_IMPL_BLAS(name) \
    GW_IMPL_UNCALLABLE("cuBLAS's cublas" #name) cublasStatus_t cublas##name GW_IMPL_ANY; \
    GW_IMPL_UNCALLABLE("hipBLAS's hipblas" #name) cublasStatus_t hipblas##name GW_IMPL_ANY;
#define GW_IMPL_BLAS2(name) GW_IMPL_BLAS(C##name) GW_IMPL_BLAS(Z##name)
#define GW_IMPL_BLAS4(name) GW_IMPL_BLAS(S##name) GW_IMPL_BLAS(D##name) GW_IMPL_BLAS2(name)
GW_IMPL_BLAS2(axpy) GW_IMPL_BLAS2(copy) GW_IMPL_BLAS2(scal) GW_IMPL_BLAS2(swap) GW_IMPL_BLAS2(dotc)
GW_IMPL_BLAS2(dotu) GW_IMPL_BLAS2(gerc) GW_IMPL_BLAS2(geru) GW_IMPL_BLAS2(gemv) GW_IMPL_BLAS2(gemm)
GW_IMPL_BLAS2(gemmBatched) GW_IMPL_BLAS2(gemmStridedBatched) GW_IMPL_BLAS2(geam) GW_IMPL_BLAS2(hemm)
GW_IMPL_BLAS2(hemv) GW_IMPL_BLAS2(her) GW_IMPL_BLAS2(her2) GW_IMPL_BLAS2(herk) GW_IMPL_BLAS4(rot)
GW_IMPL_BLAS4(rotg) GW_IMPL_BLAS4(gbmv) GW_IMPL_BLAS4(gemvBatched) GW_IMPL_BLAS4(gemvStridedBatched)
GW_IMPL_BLAS4(symv) GW_IMPL_BLAS4(syr) GW_IMPL_BLAS4(syr2) GW_IMPL_BLAS4(trmv) GW_IMPL_BLAS4(trsv)
GW_IMPL_BLAS4(dgmm) GW_IMPL_BLAS4(symm) GW_IMPL_BLAS4(syrk) GW_IMPL_BLAS4(syr2k) GW_IMPL_BLAS4(trmm)
GW_IMPL_BLAS4(trsm) GW_IMPL_BLAS4(trsmBatched) GW_IMPL_BLAS4(getrfBatched) GW_IMPL_BLAS4(getriBatched)
GW_IMPL_BLAS4(getrsBatched) GW_IMPL_BLAS4(geqrfBatched) GW_IMPL_BLAS4(gelsBatched) GW_IMPL_BLAS(Scnrm2)
GW_IMPL_BLAS(Dznrm2) GW_IMPL_BLAS(AxpyEx) GW_IMPL_BLAS(DotEx) GW_IMPL_BLAS(Nrm2Ex) GW_IMPL_BLAS(ScalEx)
GW_IMPL_BLAS(GemmGroupedBatchedEx) GW_IMPL_BLAS(Init) GW_IMPL_BLAS(Shutdown) GW_IMPL_BLAS(Alloc)
GW_IMPL_BLAS(Free) GW_IMPL_BLAS(LtMatrixTransform) GW_IMPL_BLAS(LtMatmulAlgoGetIds)
GW_IMPL_BLAS(LtMatmulAlgoInit) GW_IMPL_BLAS(LtMatmulAlgoCheck) GW_IMPL_BLAS(LtMatmulDescInit)
GW_IMPL_BLAS(LtMatrixLayoutInit)
#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop
// clang-format on

#endif
