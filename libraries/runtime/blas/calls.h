/* What the library's calls share. Each checks its arguments, describes its work in a struct, and submits
 * that, to be run at once or kept in a graph. */
#ifndef GW_BLAS_CALLS_H
#define GW_BLAS_CALLS_H

#include "elements.h"

#include <gridwork/internal/stream_work.h>
#include <gridwork/library.h>
#include <gridwork/runtime/blas.h>

/* Returns from the calling function on a failure. */
#define TRY(call)                                         \
    do {                                                  \
        const cublasStatus_t tried = (call);              \
        if (tried != CUBLAS_STATUS_SUCCESS) return tried; \
    } while (0)
#define REQUIRE(name, condition)                                   \
    do {                                                           \
        if (!(condition)) return gw_blas_refuse(name, #condition); \
    } while (0)

/* A call and its handle's settings. */
typedef struct blas_call {
    const char *name;
    cudaStream_t stream;
    bool has_device_scalars;
    gw_gemm_type type; /* of alpha and beta, and in most calls of everything */
} blas_call;

/* ---- calls.c ---- */

cublasStatus_t gw_blas_begin(blas_call *call, const char *name, cublasHandle_t handle, gw_gemm_type type);
/* Prints the condition that the arguments break, as cuBLAS prints the parameter. */
cublasStatus_t gw_blas_refuse(const char *name, const char *condition);
cublasStatus_t gw_blas_status_of(cudaError_t error);
cublasStatus_t gw_blas_submit(const blas_call *call, gw_runtime_work *work, const void *data, size_t bytes);

/* False for a type that Gridwork lacks. */
bool gw_blas_find_type(cudaDataType given, gw_gemm_type *found);
/* The type of the scalars that go with a cublasComputeType_t or a cudaDataType. */
bool gw_blas_find_scalar_type(int compute_type, gw_gemm_type *found);
size_t gw_blas_bytes_of(gw_gemm_type type);

cublasStatus_t gw_blas_read_scalar(const blas_call *call, const void *pointer, blas_scalar *read);
/* The matrix has `rows` after the operation. */
cublasStatus_t gw_blas_read_matrix(const blas_call *call, cublasOperation_t operation, int rows, int columns,
                                   const void *start, int ld, blas_view *read);
/* With a negative increment, the first element is the last in memory. */
blas_view gw_blas_vector(const blas_call *call, int count, const void *start, int increment);
/* All that lies between the view's elements. */
gw_operand gw_blas_operand(const char *name, const blas_view *view, size_t rows, size_t columns, size_t count,
                           bool is_written);
gw_status gw_blas_launch_sum(gw_queue *queue, const blas_sum *sum);

static inline blas_view gw_blas_transposed(blas_view view)
{
    return (blas_view){view.start, view.column_step, view.row_step, view.matrix_step, view.type, view.kind};
}

/* A term whose factor is 0 may be NULL, and the host cannot see a factor that is on the device. */
static inline bool gw_blas_is_read(const blas_view *term, const blas_scalar *factor)
{
    return factor->on_device ? term->start != NULL : factor->value != 0;
}

/* ---- products.c ---- */

/* `sum`, with the product of A and B as its x. */
typedef struct blas_product {
    const char *name;
    blas_sum sum;
    size_t depth;
    blas_view a, b;
} blas_product;

bool gw_blas_has_known_types(const blas_product *product, gw_gemm_type scalar_type);
cublasStatus_t gw_blas_multiply(const blas_call *call, blas_product product);

#endif
