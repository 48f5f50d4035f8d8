#include "product.h"

#include <gridwork/kernel.h>

GW_TYPES(real, float, double);
#include <gridwork/internal/gemm_elements.h>

/* A tile holds DEPTH terms of the sums. Its rows are padded, to spread a column over the banks. */
enum {
    ROWS = sizeof(real) == sizeof(float) ? GEMM_FLOAT_ROWS : GEMM_DOUBLE_ROWS,
    DEPTH = 32,
    PADDING = 1,
    PITCH_B = GEMM_COLUMNS + PADDING
};

/* The group has one axis because the vector engine then keeps a value in one register, and the sums fit. */
GW_FUNC unsigned own_x(void)
{
    return gw_local_id(0) % GEMM_SIDE;
}

GW_FUNC unsigned own_y(void)
{
    return gw_local_id(0) / GEMM_SIDE;
}

typedef struct block {
    size_t start, ld;
    unsigned rows, columns; /* as they lie in memory */
} block;

/* Some terms of some rows of A, or of some columns of B. */
GW_FUNC block block_of(gemm_input from, size_t first_line, unsigned lines, size_t first_term, unsigned terms)
{
    const size_t row = from.is_along_k ? first_line : first_term,
                 column = from.is_along_k ? first_term : first_line;
    const block found = {gw_group_id(2) * from.stride + row * from.ld + column, from.ld,
                         from.is_along_k ? lines : terms, from.is_along_k ? terms : lines};
    return found;
}

/* Fills at least `height` rows of `width` places, with zeros beyond the block. Neighbouring items read
 * neighbours. */
GW_FUNC void fill_tile(real *tile, unsigned height, unsigned width, size_t row_step, size_t column_step,
                       const void *array, gw_gemm_type type, block from)
{
    for (unsigned top = 0; top < height; top += GEMM_SIDE)
        for (unsigned left = 0; left < width; left += GEMM_SIDE) {
            const size_t row = top + own_y(), column = (size_t)left + own_x();
            const bool is_inside = row < from.rows && column < from.columns;
            tile[row * row_step + column * column_step] =
                is_inside ? load_element(array, type, (int64_t)(from.start + row * from.ld + column)) : 0;
        }
}

GW_FUNC void finish(const gemm_product *p, size_t at, real sum)
{
    real value = (real)p->alpha * sum;
    if (p->beta != 0) {
        const real kept = (real)p->beta * load_element(p->c.start, p->output_type, (int64_t)at);
        value = p->k > 0 ? value + kept : kept;
    }
    store_element(p->c.start, p->output_type, (int64_t)at, value);
}

GW_KERNEL GW_GROUP_SIZE(GEMM_SIDE *GEMM_SIDE) void multiply(gemm_product p)
{
    enum { DOWN = ROWS / GEMM_SIDE, ACROSS = GEMM_COLUMNS / GEMM_SIDE };
    GW_SHARED real tile_a[(DEPTH + PADDING) * (ROWS + PADDING)], tile_b[DEPTH * PITCH_B];
    const size_t top = (size_t)gw_group_id(1) * ROWS, left = (size_t)gw_group_id(0) * GEMM_COLUMNS;
    const unsigned rows = (unsigned)gw_min(p.m - top, (size_t)ROWS);
    const unsigned columns = (unsigned)gw_min(p.n - left, (size_t)GEMM_COLUMNS);
    /* An item's rows are neighbours, and its columns lie between those of the others. */
    const unsigned row = own_y() * DOWN, column = own_x();
    /* A tile of A lies as A does. One of B has neighbouring columns side by side, for the lanes. */
    const size_t row_step = p.a.is_along_k ? DEPTH + PADDING : 1,
                 term_step = p.a.is_along_k ? 1 : ROWS + PADDING;

    real sums[DOWN][ACROSS] = {{0}};
    for (size_t done = 0; done < p.k; done += DEPTH) {
        const unsigned terms = (unsigned)gw_min(p.k - done, (size_t)DEPTH);
        const block of_a = block_of(p.a, top, rows, done, terms),
                    of_b = block_of(p.b, left, columns, done, terms);
        if (p.a.is_along_k)
            fill_tile(tile_a, (rows + DOWN - 1) / DOWN * DOWN, DEPTH, DEPTH + PADDING, 1, p.a.start,
                      p.input_type, of_a);
        else
            fill_tile(tile_a, terms, ROWS, ROWS + PADDING, 1, p.a.start, p.input_type, of_a);
        if (p.b.is_along_k)
            fill_tile(tile_b, GEMM_COLUMNS, DEPTH, 1, PITCH_B, p.b.start, p.input_type, of_b);
        else
            fill_tile(tile_b, terms, GEMM_COLUMNS, PITCH_B, 1, p.b.start, p.input_type, of_b);
        gw_barrier();
        if (row < rows)
            for (size_t term = 0; term < terms; term++) {
                const real *const a = tile_a + row * row_step + term * term_step, *const b = tile_b + column +
                                                                                             term * PITCH_B;
                GW_UNROLL(DOWN)
                for (size_t i = 0; i < DOWN; i++) {
                    GW_UNROLL(ACROSS)
                    for (size_t j = 0; j < ACROSS; j++) sums[i][j] += a[i * row_step] * b[j * GEMM_SIDE];
                }
            }
        gw_barrier();
    }

    /* Registers cannot be indexed, and a copy of finish() for each sum would be most of the code. */
    real results[DOWN * ACROSS];
    GW_UNROLL(DOWN * ACROSS)
    for (unsigned i = 0; i < DOWN * ACROSS; i++) results[i] = sums[i / ACROSS][i % ACROSS];
    const size_t corner = gw_group_id(2) * p.c.stride + (top + row) * p.c.ld + left + column;
    for (unsigned i = 0; i < DOWN && row + i < rows; i++)
        for (unsigned j = 0; j * GEMM_SIDE < columns; j++)
            if (column + j * GEMM_SIDE < columns)
                finish(&p, corner + i * p.c.ld + (size_t)j * GEMM_SIDE, results[i * ACROSS + j]);
}
