/* Whether matrices that may interleave share a byte. */
#ifndef GW_GEMM_OVERLAP_H
#define GW_GEMM_OVERLAP_H

#include <stdbool.h>
#include <stddef.h>

/* A batch of matrices in memory, whose lines are their rows or columns. It is not empty, and its lines do not
 * overlap within a matrix. Lengths are in bytes, and the whole spans at most GEMM_MOST_BYTES. */
typedef struct gemm_footprint {
    const void *start;
    size_t line_bytes;
    size_t lines, line_pitch;
    size_t matrices, matrix_pitch;
} gemm_footprint;

/* More than any address space, and so small that sums of a few cannot overflow. */
#define GEMM_MOST_BYTES ((size_t)1 << 59)

bool gw_gemm_overlap(const gemm_footprint *one, const gemm_footprint *other);
bool gw_gemm_overlaps_itself(const gemm_footprint *self);

#endif
