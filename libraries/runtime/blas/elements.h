/* What the library's kernels take. */
#ifndef GW_BLAS_ELEMENTS_H
#define GW_BLAS_ELEMENTS_H

#include <gridwork/gemm.h>

enum { BLAS_GROUP = 128, BLAS_MOST_PARTS = 1024 };

typedef enum blas_view_kind {
    BLAS_ABSENT,
    BLAS_STRIDED,
    BLAS_LISTED, /* `start` is an array of pointers to the matrices */
    BLAS_ONES
} blas_view_kind;

/* A batch of matrices, or a vector as one column. Steps are in elements, and may be zero or negative. */
typedef struct blas_view {
    const void *start; /* of the first element */
    int64_t row_step, column_step, matrix_step;
    gw_gemm_type type;
    blas_view_kind kind;
} blas_view;

typedef struct blas_scalar {
    double value;
    const void *on_device; /* where it is set, the value is there, in that type */
    gw_gemm_type type;
} blas_scalar;

typedef enum blas_finish {
    BLAS_PLAIN,
    BLAS_RELU,
    BLAS_GELU,          /* `extra` gets its input */
    BLAS_GELU_GRADIENT, /* `extra` holds that input */
    BLAS_SWAP           /* `extra` gets what `out` held */
} blas_finish;

/* out = finish(alpha * x + beta * y + bias). A term whose factor is 0 is not read. */
typedef struct blas_sum {
    size_t rows, columns, count;
    blas_scalar alpha, beta;
    blas_view x, y, bias, extra, out;
    blas_finish finish;
} blas_sum;

typedef enum blas_measure { BLAS_DOT, BLAS_MAGNITUDES, BLAS_NORM, BLAS_LARGEST, BLAS_SMALLEST } blas_measure;

/* What a group found in its share of a vector. */
typedef struct blas_part {
    double value;
    uint32_t index;
} blas_part;

typedef struct blas_reduction {
    blas_measure measure;
    uint32_t count, share; /* of elements: in all, and for each group */
    blas_view x, y;
    const blas_part *earlier; /* where it is set, these take the place of the vectors */
    const blas_part
        *largest;     /* or NULL: the magnitude by which a norm is scaled, so that no square overflows */
    blas_part *parts; /* one for each group */
    void *result;     /* or NULL; for a lone group */
} blas_reduction;

#endif
