#ifndef CONJUGATE_GRADIENT_H
#define CONJUGATE_GRADIENT_H

/* A fixed size, so that every device adds up a dot product in the same order. */
enum { GROUP_ITEMS = 256 };
/* Between tests for convergence. */
enum { PASSES_PER_TEST = 8 };

/* Compressed sparse rows: row i has the entries from starts[i] up to starts[i + 1]. */
typedef struct csr_matrix {
    int rows;
    int *starts, *columns;
    double *values;
} csr_matrix;

/* These stay on the device. r is the residual, and z is r preconditioned. */
typedef struct cg_scalars {
    double alpha, beta, r_dot_z, r_dot_r;
} cg_scalars;

#endif
