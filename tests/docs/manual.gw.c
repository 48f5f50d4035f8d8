#include <gridwork/kernel.h>

/* Eight items share each row. */
GW_KERNEL GW_GROUP_SIZE(128) void row_sums(size_t rows, size_t columns, const float *in, float *out)
{
    gw_group team = gw_fixed_size_group(8);
    size_t row = gw_global_id(0) / 8;
    if (row >= rows) return; /* the whole team leaves together */

    float sum = 0;
    for (size_t column = gw_rank(team); column < columns; column += 8) sum += in[row * columns + column];
    sum = gw_reduce(team, sum, GW_ADD);
    if (gw_rank(team) == 0) out[row] = sum;
}

GW_KERNEL void total(const float *in, float *parts, unsigned *finished, float *out)
{
    float part = gw_reduce(gw_this_group(), in[gw_global_id(0)], GW_ADD);
    if (gw_local_id(0) != 0) return;

    parts[gw_group_id(0)] = part;
    gw_fence(GW_SCOPE_DEVICE);
    if (gw_atomic_add(finished, 1) != gw_num_groups(0) - 1) return;

    gw_fence(GW_SCOPE_DEVICE);
    float sum = 0;
    for (unsigned group = 0; group < gw_num_groups(0); group++) sum += parts[group];
    *out = sum;
}

/* Scales a vector to length 1. */
GW_KERNEL GW_COOPERATIVE void normalise(size_t count, float *x)
{
    const gw_group grid = gw_this_grid();
    float sum = 0;
    for (size_t i = gw_rank(grid); i < count; i += gw_size(grid)) sum += x[i] * x[i];
    const float scale = gw_rsqrt(gw_reduce(grid, sum, GW_ADD));
    for (size_t i = gw_rank(grid); i < count; i += gw_size(grid)) x[i] *= scale;
}

GW_KERNEL void saxpy(float a, const float *x, float *y)
{
    y[gw_global_id(0)] += a * x[gw_global_id(0)];
}

GW_KERNEL void scale(float factor, float *x)
{
    x[gw_global_id(0)] *= factor;
}

GW_KERNEL GW_PARAM(STEP, 1, 4, 8) GW_WORK_PER_ITEM(STEP) void negate(size_t count, float *x)
{
    const size_t first = gw_global_id(0) * STEP;
    for (size_t i = first; i < first + STEP && i < count; i++) x[i] = -x[i];
}

GW_TYPES(real, float, double);

typedef GW_VECTOR(real, 3) real3;

GW_KERNEL void jiggle(real size, uint64_t step, real3 *places)
{
    const size_t i = gw_global_id(0);
    const gw_float4 kick = gw_normal_float4(gw_random_bits(2024, i, step));
    const real3 old = places[i];
    places[i] = gw_make_vector(real, old.x + size * kick.x, old.y + size * kick.y, old.z + size * kick.z);
}
