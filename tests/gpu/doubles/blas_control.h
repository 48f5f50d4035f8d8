/* A test steers the double of cuBLAS or rocBLAS through its one symbol that is not the vendor's. */
#ifndef GW_TEST_DOUBLE_BLAS_CONTROL_H
#define GW_TEST_DOUBLE_BLAS_CONTROL_H

#include <stddef.h>

#define BLAS_CONTROL_SYMBOL "gw_blas_control"

typedef enum blas_outcome {
    BLAS_OK,
    BLAS_NOT_STARTED,
    BLAS_NO_MEMORY,
    BLAS_INVALID,
    BLAS_UNSUPPORTED,
    BLAS_FAILED
} blas_outcome;

typedef struct blas_control {
    blas_outcome creation_failure, product_failure; /* each such call does nothing, and returns it */
    size_t live_handles, products;
} blas_control;

#endif
