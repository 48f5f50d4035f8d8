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

/* A group for each row. It reduces by halving, which is right only for a power of two. */
GW_KERNEL GW_MAX_GROUP_ITEMS(256) void centre_rows(int columns, const float *in, float *out)
{
    GW_SHARED float sums[256];
    const int rank = (int)gw_local_id(0), size = (int)gw_group_size(0), row = (int)gw_group_id(0) * columns;
    sums[rank] = 0;
    for (int i = rank; i < columns; i += size) sums[rank] += in[row + i];
    for (int half = size / 2; half > 0; half /= 2) {
        gw_barrier();
        if (rank < half) sums[rank] += sums[rank + half];
    }
    gw_barrier();
    for (int i = rank; i < columns; i += size) out[row + i] = in[row + i] - sums[0] / (float)columns;
}

GW_KERNEL GW_PARAM(STEP, 8, 1) GW_WORK_PER_ITEM(STEP) void count_up(int count, int *out)
{
    const int first = (int)gw_global_id(0) * STEP;
    for (int i = first; i < first + STEP && i < count; i++) out[i] += 1;
}

/* It does not declare its work, so on one grid the later variants write a part of the output, faster. */
GW_KERNEL GW_PARAM(STEP, 8, 1) GW_GROUP_SIZE(10) void halve(const float *in, float *out, int *calls)
{
    const size_t first = gw_global_id(0) * STEP;
    for (size_t i = first; i < first + STEP; i++) out[i] = in[i] / 2;
    if (calls && first == 0) *calls += STEP;
}

/* One member is wrong under ERROR, by so many millionths. */
GW_KERNEL GW_PARAM(ERROR, 0, 1000) GW_GROUP_SIZE(10) void weigh(body *bodies)
{
    bodies[gw_global_id(0)].position[2] = 1 + (double)ERROR * 1e-6;
}

GW_KERNEL GW_PARAM(ROWS, 1, 3) GW_WORK_PER_GROUP(1, ROWS) void count_rows(int columns, int rows, int *out)
{
    for (int row = (int)gw_group_id(1) * ROWS; row < ((int)gw_group_id(1) + 1) * ROWS && row < rows; row++)
        for (int i = (int)gw_local_id(0); i < columns; i += (int)gw_group_size(0))
            out[row * columns + i] += 1;
}

/* Under SKIPS every other element is left alone. */
GW_KERNEL GW_PARAM(SKIPS, 0, 1) void skimp(int mode, float *floats, int *integers)
{
    const size_t i = gw_global_id(0);
    if (mode == ZEROS_AND_A_COUNT && i == 0) ++*integers;
    if (SKIPS && i % 2) return;
    if (mode == SEVENS)
        integers[i] = 7;
    else
        floats[i] = mode == SMALL_STEP ? floats[i] * 0.99999f : 0;
}

GW_KERNEL void tell_size(int *out)
{
    if (gw_global_id(0) == 0) *out = (int)gw_group_size(0);
}

/* The last bits depend on the group's size, as those of a sum do. */
GW_KERNEL GW_MAX_GROUP_ITEMS(256) void round_by_size(float exact, float *out)
{
    if (gw_local_id(0) == 0) out[gw_group_id(0)] = exact + (float)gw_group_size(0) * 0x1p-28f;
}
