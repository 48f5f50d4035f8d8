/* A dot product takes two kernels: each group writes its part, and then one group adds up the parts. No
 * atomics are involved, so every run gives the same bits. */
#include "conjugate_gradient.h"
#include <gridwork/kernel.h>

GW_FUNC void write_part(double *parts, double term)
{
    double sum = gw_reduce(gw_this_group(), term, GW_ADD);
    if (gw_local_id(0) == 0) parts[gw_group_id(0)] = sum;
}

GW_FUNC double add_parts(uint32_t count, const double *parts)
{
    double sum = 0;
    for (uint32_t i = gw_local_id(0); i < count; i += GROUP_ITEMS) sum += parts[i];
    return gw_reduce(gw_this_group(), sum, GW_ADD);
}

/* After exact convergence every dot product is zero, and further iterations must change nothing. */
GW_FUNC double ratio_or_zero(double a, double b)
{
    return b != 0 ? a / b : 0;
}

/* q = A p. Gives the row's term of p . q. */
GW_FUNC double multiply_row(csr_matrix a, size_t row, const double *p, double *q)
{
    double sum = 0;
    for (int k = a.starts[row]; k < a.starts[row + 1]; k++) sum += a.values[k] * p[a.columns[k]];
    q[row] = sum;
    return p[row] * sum;
}

/* x += alpha p and r -= alpha q. Gives the row's term of r . r. */
GW_FUNC double advance_row(size_t row, double alpha, const double *p, const double *q, double *x, double *r)
{
    x[row] += alpha * p[row];
    r[row] -= alpha * q[row];
    return r[row] * r[row];
}

/* Items past the last row still join the reduction. */
GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void multiply(csr_matrix a, const double *p, double *q, double *pq_parts)
{
    size_t row = gw_global_id(0);
    write_part(pq_parts, row < (size_t)a.rows ? multiply_row(a, row, p, q) : 0);
}

GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void find_alpha(uint32_t count, const double *pq_parts, cg_scalars *s)
{
    double pq = add_parts(count, pq_parts);
    if (gw_local_id(0) == 0) s->alpha = ratio_or_zero(s->r_dot_z, pq);
}

/* z is r times `scale`, the preconditioner. */
GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void advance(size_t rows, const cg_scalars *s, const double *scale,
                                                  const double *p, const double *q, double *x, double *r,
                                                  double *rz_parts, double *rr_parts)
{
    size_t i = gw_global_id(0);
    double rz = 0, rr = 0;
    if (i < rows) {
        rr = advance_row(i, s->alpha, p, q, x, r);
        rz = rr * scale[i];
    }
    write_part(rz_parts, rz);
    write_part(rr_parts, rr);
}

GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void find_beta(uint32_t count, const double *rz_parts,
                                                    const double *rr_parts, cg_scalars *s)
{
    double rz = add_parts(count, rz_parts), rr = add_parts(count, rr_parts);
    if (gw_local_id(0) != 0) return;
    s->beta = ratio_or_zero(rz, s->r_dot_z);
    s->r_dot_z = rz;
    s->r_dot_r = rr;
}

/* p = z + beta p. It is right at any group size. */
GW_KERNEL void turn(const cg_scalars *s, const double *scale, const double *r, double *p)
{
    size_t i = gw_global_id(0);
    p[i] = scale[i] * r[i] + s->beta * p[i];
}

/* All of the above in one launch, with the scalars in each item's own variables. An item keeps to the same
 * rows, so only p needs a barrier before others read it. */
GW_KERNEL GW_COOPERATIVE GW_GROUP_SIZE(GROUP_ITEMS) void solve_at_once(csr_matrix a, const double *scale,
                                                                       double goal, double *p, double *q,
                                                                       double *x, double *r)
{
    const gw_group grid = gw_this_grid();
    const size_t first = gw_global_id(0), step = gw_global_size(0), rows = (size_t)a.rows;
    double r_dot_z = 0;
    for (size_t pass = 0; pass <= 2 * rows; pass++) {
        double pq = 0, rz = 0, rr = 0;
        for (size_t i = first; i < rows; i += step) pq += multiply_row(a, i, p, q);
        const double alpha = ratio_or_zero(r_dot_z, gw_reduce(grid, pq, GW_ADD));
        for (size_t i = first; i < rows; i += step) {
            const double square = advance_row(i, alpha, p, q, x, r);
            rr += square;
            rz += square * scale[i];
        }
        if (pass % PASSES_PER_TEST == PASSES_PER_TEST - 1 && sqrt(gw_reduce(grid, rr, GW_ADD)) <= goal)
            return;
        rz = gw_reduce(grid, rz, GW_ADD);
        const double beta = ratio_or_zero(rz, r_dot_z);
        r_dot_z = rz;
        for (size_t i = first; i < rows; i += step) p[i] = scale[i] * r[i] + beta * p[i];
        gw_sync(grid);
    }
}
