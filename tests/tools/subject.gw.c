#include "subject_types.h"
#include <gridwork/kernel.h>

GW_KERNEL GW_GROUP_SIZE(64) void count_up(int *out)
{
    out[gw_global_id(0)] += (int)gw_global_id(0);
}

/* Right only where a sub-group has 32 items. */
GW_KERNEL GW_GROUP_SIZE(64) void sum_rows(const int *in, int *sums)
{
    const int sum = gw_reduce(gw_this_subgroup(), in[gw_global_id(0)], GW_ADD);
    if (gw_global_id(0) % 32 == 0) sums[gw_global_id(0) / 32] = sum;
}

/* The rest store what the host chooses. */
GW_KERNEL GW_GROUP_SIZE(1) void set_float(float *out, long index, float value)
{
    out[index] = value;
}

GW_KERNEL GW_GROUP_SIZE(1) void set_real(real *out, long index, real value)
{
    out[index] = value;
}

GW_KERNEL GW_GROUP_SIZE(1) void set_body(body *bodies, body value)
{
    bodies[2] = value;
}

GW_KERNEL GW_GROUP_SIZE(1) void set_cell(table cells, int value)
{
    cells.rows[1][3] = value;
    cells.sums[0] += 1.0f;
}

GW_KERNEL GW_PARAM(BLOCK, 1, 2) GW_GROUP_SIZE(BLOCK) void spin(unsigned *state, unsigned steps)
{
    unsigned value = state[gw_global_id(0)];
    for (unsigned i = 0; i < steps; i++) value = (value ^ value >> 7) * 2654435761U + 1;
    state[gw_global_id(0)] = value;
}
