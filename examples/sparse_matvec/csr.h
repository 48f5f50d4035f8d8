/* A type in a kernel's signature lives in a header, which the host includes too. */
#ifndef CSR_H
#define CSR_H

#include <stdint.h>

/* Compressed sparse rows: row r holds the entries from row_starts[r] up to row_starts[r + 1]. */
typedef struct csr_matrix {
    uint32_t *row_starts;
    uint32_t *columns;
    float *values;
    uint32_t rows;
} csr_matrix;

#endif
