/* cuBLAS's handles, which only keep their settings. Many programs just create one, and need no more. */
#include <gridwork/runtime/blas.h>
#include <stdlib.h>

struct cublasContext {
    cudaStream_t stream;
    cublasMath_t math_mode;
    cublasPointerMode_t pointer_mode;
    cublasAtomicsMode_t atomics_mode;
};

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    int device;
    if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
    if (cudaGetDevice(&device) != cudaSuccess) return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = calloc(1, sizeof **handle);
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

/* A cuBLAS handle also serves as one of cuBLASLt. */
cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle)
{
    cublasHandle_t created = NULL;
    const cublasStatus_t status = cublasCreate(handle ? &created : NULL);
    if (handle) *handle = (cublasLtHandle_t)created;
    return status;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle)
{
    return cublasDestroy((cublasHandle_t)handle);
}

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version)
{
    (void)handle;
    if (version) *version = CUBLAS_VERSION;
    return version ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

#define DEFINE_SETTING(name, type, field)                                          \
    cublasStatus_t cublasSet##name(cublasHandle_t handle, type value)              \
    {                                                                              \
        if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;                         \
        handle->field = value;                                                     \
        return CUBLAS_STATUS_SUCCESS;                                              \
    }                                                                              \
    cublasStatus_t cublasGet##name(cublasHandle_t handle, __typeof__(type) *value) \
    {                                                                              \
        if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;                         \
        if (value) *value = handle->field;                                         \
        return value ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;        \
    }
DEFINE_SETTING(Stream, cudaStream_t, stream)
DEFINE_SETTING(MathMode, cublasMath_t, math_mode)
DEFINE_SETTING(PointerMode, cublasPointerMode_t, pointer_mode)
DEFINE_SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode)

/* Each stream has scratch memory of its own. */
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes)
{
    (void)workspace, (void)bytes;
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

// clang-format off
#define STATUSES(X, library) \
    X(library, SUCCESS) X(library, NOT_INITIALIZED) X(library, ALLOC_FAILED) X(library, INVALID_VALUE) \
    X(library, ARCH_MISMATCH) X(library, MAPPING_ERROR) X(library, EXECUTION_FAILED) \
    X(library, INTERNAL_ERROR) X(library, NOT_SUPPORTED)
// clang-format on
#define NAME_STATUS(library, name) \
    if (status == CUBLAS_STATUS_##name) return library "_STATUS_" #name;

const char *cublasGetStatusName(cublasStatus_t status)
{
    STATUSES(NAME_STATUS, "CUBLAS")
    return "an unknown status of cuBLAS";
}

const char *gw_runtime_hipblas_status_name(cublasStatus_t status)
{
    STATUSES(NAME_STATUS, "HIPBLAS")
    return "an unknown status of hipBLAS";
}
