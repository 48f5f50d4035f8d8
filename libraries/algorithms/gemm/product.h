/* A product that has been checked, as the kernel and the libraries take it. */
#ifndef GW_GEMM_PRODUCT_H
#define GW_GEMM_PRODUCT_H

#include <gridwork/gemm.h>

/* A group of SIDE x SIDE items computes a block of C. An item's sums take 24 of AVX-512's 32 registers. */
enum {
    GEMM_SIDE = 16,
    GEMM_FLOAT_ROWS = 6 * GEMM_SIDE,
    GEMM_DOUBLE_ROWS = 3 * GEMM_SIDE,
    GEMM_COLUMNS = 4 * GEMM_SIDE
};

typedef struct gemm_input {
    const void *start;
    size_t ld, stride;
    bool is_along_k; /* neighbours in memory are neighbours in a sum */
} gemm_input;

typedef struct gemm_output {
    void *start;
    size_t ld, stride;
} gemm_output;

/* C is row-major and not empty. Where A and B must not be read, k and alpha are 0. */
typedef struct gemm_product {
    size_t m, n, k, count;
    double alpha, beta;
    gemm_input a, b;
    gemm_output c;
    gw_gemm_type input_type, output_type;
} gemm_product;

#endif
