#include "subject_types.h"
#include <gridwork/kernel.h>

/* Any trial that started from another's data, or at an illegal size, fails its assert. */
GW_KERNEL GW_MAX_GROUP_SIZE(48, 8) GW_MAX_GROUP_ITEMS(128) void add_once(const int *in, int *out)
{
    const size_t i = gw_global_id(1) * gw_global_size(0) + gw_global_id(0);
    assert(out[i] == 7 && gw_full_group_size(0) <= 48 &&
           gw_full_group_size(0) * gw_full_group_size(1) <= 128);
    out[i] += in[0];
}

/* A variant is a thousand times as slow unless FAST is set, and the fastest of all is wrong. */
GW_KERNEL GW_PARAM(FAST, 0, 1, 2) GW_GROUP_SIZE(32) void churn(unsigned *state)
{
    unsigned value = state[gw_global_id(0)];
    state[gw_global_id(0)] = 1;
    assert(FAST != 2);
    for (int i = 0; i < (FAST ? 100 : 100000); i++) value = (value ^ value >> 7) * 2654435761U + 1;
    state[gw_global_id(0)] = value;
}

GW_KERNEL void scribble(table cells, void *raw)
{
    if (gw_global_id(0) > 0) return;
    cells.rows[1][0]++;
    cells.sums[-1]++;
    ++*(int *)raw;
}
