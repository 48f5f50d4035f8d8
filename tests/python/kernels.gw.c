#include "structs.h"

#include <gridwork/kernel.h>

GW_KERNEL void saxpy(float a, const float *x, float *y)
{
    y[gw_global_id(0)] += a * x[gw_global_id(0)];
}

GW_KERNEL void numbers(int8_t tiny, uint64_t huge, bool truth, gw_half half, gw_bfloat16 brain, double real,
                       double *out)
{
    out[0] = tiny, out[1] = (double)huge, out[2] = truth;
    out[3] = gw_to_float(half), out[4] = gw_to_float(brain), out[5] = real;
}

GW_KERNEL void compounds(gw_float2 shift, span counts, const gw_float4 *kicks, particle *particles)
{
    const size_t i = gw_global_id(0);
    particles[i].place[0] += shift.x + kicks[i].x, particles[i].place[1] += shift.y + kicks[i].w;
    particles[i].mass += particles[i].kind;
    counts.values[i] += counts.steps[i % 2];
}

GW_KERNEL void narrow(const gw_half *halves, const gw_bfloat16 *brains, const bool *flags, float *out)
{
    const size_t i = gw_global_id(0);
    out[i] = flags && flags[i] ? gw_to_float(halves[i]) : gw_to_float(brains[i]);
}

/* It reads through one pointer what it wrote through another. */
GW_KERNEL void echo(uint8_t *bytes, const uint32_t *word, uint64_t *out)
{
    bytes[3] = 7;
    out[0] = *word, out[1] = (uintptr_t)word;
}

GW_KERNEL GW_PARAM(MARK, 1, 2) void describe(uint32_t *out)
{
    if (gw_global_id(0) + gw_global_id(1) + gw_global_id(2) > 0) return;
    for (int axis = 0; axis < 3; axis++) out[axis] = (uint32_t)gw_global_size(axis);
    out[3] = gw_group_size(0), out[4] = MARK;
}

/* The second variant is wrong. */
GW_KERNEL GW_PARAM(STEP, 1, 2) GW_MAX_GROUP_ITEMS(64) void count_up(int32_t *values)
{
    values[gw_global_id(0)] += STEP;
}

GW_KERNEL void faulty(int32_t *values, int32_t mode)
{
    assert(mode != 0);
    if (mode == 1) values[gw_global_id(0) + 1] = 1;
    if (mode == 2) values[0] = (int32_t)gw_global_id(0);
    if (mode == 3) values[gw_global_id(0)] = (int32_t)gw_subgroup_size();
}

GW_TYPES(real, float, double);

GW_KERNEL void scale(real by, real *values)
{
    if (values) values[gw_global_id(0)] *= by;
}
