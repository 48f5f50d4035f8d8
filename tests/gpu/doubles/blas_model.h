/* What the doubles of cuBLAS and rocBLAS share. They stand on the running doubles of the drivers. */
#ifndef GW_TEST_DOUBLE_BLAS_MODEL_H
#define GW_TEST_DOUBLE_BLAS_MODEL_H

#include "blas_control.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct blas_handle blas_handle;

typedef enum blas_type { BLAS_OTHER_TYPE, BLAS_HALF, BLAS_BFLOAT16, BLAS_FLOAT, BLAS_DOUBLE } blas_type;

/* Column-major. */
typedef struct blas_matrix {
    const void *start;
    blas_type type;
    int ld;
    int64_t stride;
    int is_transposed; /* -1 for an operation that is unknown */
} blas_matrix;

typedef struct blas_product {
    int m, n, k, count;
    blas_type sum_type;
    const void *alpha, *beta;
    blas_matrix a, b, c;
    bool may_sum_in_16_bits;
} blas_product;

blas_outcome blas_create(blas_handle **created);
blas_outcome blas_destroy(blas_handle *self);
blas_outcome blas_set_stream(blas_handle *self, void *stream);
int *blas_math_mode(blas_handle *self);
blas_outcome blas_multiply(blas_handle *self, const blas_product *asked);

#endif
