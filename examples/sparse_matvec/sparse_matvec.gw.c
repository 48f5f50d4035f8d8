/* y = A x for a sparse A. LANES items share each row, so that neighbouring items read neighbouring entries.
 * A fixed-size group means the same whether sub-groups have 32 items or 64. */
#include <gridwork/kernel.h>

#include "csr.h"

GW_KERNEL GW_PARAM(LANES, 2, 8, 32)
    GW_GROUP_SIZE(256) void sparse_matvec(csr_matrix a, const float *GW_RESTRICT x, float *GW_RESTRICT y)
{
    const gw_group team = gw_fixed_size_group(LANES);
    const size_t row = gw_global_id(0) / LANES;
    if (row >= a.rows) return; /* a whole team leaves together, so its gw_reduce misses nobody */

    float sum = 0.0f;
    const uint32_t end = a.row_starts[row + 1];
    for (uint32_t i = a.row_starts[row] + gw_rank(team); i < end; i += LANES)
        sum += a.values[i] * x[a.columns[i]];
    sum = gw_reduce(team, sum, GW_ADD);
    if (gw_rank(team) == 0) y[row] = sum;
}
