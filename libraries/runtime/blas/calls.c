#include "calls.h"

#include "elements.gw.h"

#include <stdio.h>

cublasStatus_t gw_blas_begin(blas_call *call, const char *name, cublasHandle_t handle, gw_gemm_type type)
{
    cudaStream_t stream;
    cublasPointerMode_t mode;
    TRY(cublasGetStream(handle, &stream));
    TRY(cublasGetPointerMode(handle, &mode));
    *call = (blas_call){name, stream, mode == CUBLAS_POINTER_MODE_DEVICE, type};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t gw_blas_refuse(const char *name, const char *condition)
{
    fprintf(stderr, "gridwork: %s needs %s\n", name, condition);
    return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t gw_blas_status_of(cudaError_t error)
{
    return error == cudaSuccess                 ? CUBLAS_STATUS_SUCCESS
           : error == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED
           : error == cudaErrorInvalidValue     ? CUBLAS_STATUS_INVALID_VALUE
                                                : CUBLAS_STATUS_EXECUTION_FAILED;
}

/* The runtime has printed the causes of other failures. */
cublasStatus_t gw_blas_submit(const blas_call *call, gw_runtime_work *work, const void *data, size_t bytes)
{
    const cudaError_t error = gw_runtime_submit(call->stream, work, data, bytes);
    if (error == cudaErrorInvalidValue) fprintf(stderr, "gridwork: %s\n", gw_last_error());
    return gw_blas_status_of(error);
}

/* ---- Types ---- */

static const struct {
    cudaDataType name;
    uint32_t bytes;
    uint16_t kind;
} types[] = {[GW_GEMM_FLOAT] = {CUDA_R_32F, sizeof(float), GW_VALUE_FLOAT},
             [GW_GEMM_DOUBLE] = {CUDA_R_64F, sizeof(double), GW_VALUE_FLOAT},
             [GW_GEMM_HALF] = {CUDA_R_16F, sizeof(gw_half), GW_VALUE_HALF},
             [GW_GEMM_BFLOAT16] = {CUDA_R_16BF, sizeof(gw_bfloat16), GW_VALUE_BFLOAT16}};

bool gw_blas_find_type(cudaDataType given, gw_gemm_type *found)
{
    for (*found = GW_GEMM_FLOAT; types[*found].name != given; ++*found)
        if (*found == GW_GEMM_BFLOAT16) return false;
    return true;
}

bool gw_blas_find_scalar_type(int compute_type, gw_gemm_type *found)
{
    switch (compute_type) {
    case CUDA_R_16F:
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: *found = GW_GEMM_HALF; return true;
    case CUDA_R_32F:
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32: *found = GW_GEMM_FLOAT; return true;
    case CUDA_R_64F:
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: *found = GW_GEMM_DOUBLE; return true;
    default: return false;
    }
}

size_t gw_blas_bytes_of(gw_gemm_type type)
{
    return types[type].bytes;
}

/* ---- Arguments ---- */

cublasStatus_t gw_blas_read_scalar(const blas_call *call, const void *pointer, blas_scalar *read)
{
    if (!pointer) return gw_blas_refuse(call->name, "its alpha or beta, which is NULL");
    *read = (blas_scalar){.type = call->type};
    if (call->has_device_scalars)
        read->on_device = pointer;
    else
        read->value = call->type == GW_GEMM_HALF    ? gw_to_float(*(const gw_half *)pointer)
                      : call->type == GW_GEMM_FLOAT ? *(const float *)pointer
                                                    : *(const double *)pointer;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t gw_blas_read_matrix(const blas_call *call, cublasOperation_t operation, int rows, int columns,
                                   const void *start, int ld, blas_view *read)
{
    REQUIRE(call->name, operation <= CUBLAS_OP_C);
    const int stored_rows = operation == CUBLAS_OP_N ? rows : columns;
    if (ld < stored_rows || ld < 1) {
        char condition[64];
        snprintf(condition, sizeof condition, "a leading dimension of at least %d, not %d",
                 stored_rows > 1 ? stored_rows : 1, ld);
        return gw_blas_refuse(call->name, condition);
    }
    *read = (blas_view){start, 1, ld, 0, call->type, BLAS_STRIDED};
    if (operation != CUBLAS_OP_N) *read = gw_blas_transposed(*read);
    return CUBLAS_STATUS_SUCCESS;
}

blas_view gw_blas_vector(const blas_call *call, int count, const void *start, int increment)
{
    if (start && increment < 0 && count > 0)
        start = (const char *)start + (1 - (int64_t)count) * increment * types[call->type].bytes;
    return (blas_view){start, increment, 0, 0, call->type, BLAS_STRIDED};
}

gw_operand gw_blas_operand(const char *name, const blas_view *view, size_t rows, size_t columns, size_t count,
                           bool is_written)
{
    if (view->kind == BLAS_ABSENT || view->kind == BLAS_ONES || rows == 0 || columns == 0)
        return (gw_operand){name, .element_bytes = 1};
    if (view->kind == BLAS_LISTED)
        return (gw_operand){name, view->start, count, sizeof(void *), GW_VALUE_POINTER, 0};
    __extension__ typedef __int128 wide;
    const wide reaches[] = {(wide)(rows - 1) * view->row_step, (wide)(columns - 1) * view->column_step,
                            (wide)(count - 1) * view->matrix_step};
    wide before = 0, after = 0;
    for (size_t i = 0; i < 3; i++) *(reaches[i] < 0 ? &before : &after) += reaches[i];
    const uint32_t bytes = types[view->type].bytes;
    /* The core refuses what is too large, or NULL. */
    const bool is_sane = view->start && after - before < PTRDIFF_MAX / bytes;
    return (gw_operand){name,
                        is_sane ? (const char *)view->start + (int64_t)before * bytes : view->start,
                        after - before < INT64_MAX ? (uint64_t)(after - before + 1) : UINT64_MAX,
                        bytes,
                        types[view->type].kind,
                        is_written ? GW_OPERAND_WRITTEN | GW_OPERAND_HAS_GAPS : 0};
}

gw_status gw_blas_launch_sum(gw_queue *queue, const blas_sum *sum)
{
    const gw_launch launch = {.min_global_size = GW_DIM(sum->rows, sum->columns, sum->count)};
    return sum->out.type == GW_GEMM_DOUBLE ? gw_blas_add_double_launch(queue, launch, *sum)
                                           : gw_blas_add_float_launch(queue, launch, *sum);
}
