/* Thirteen kernels, each with a twin in twins.cu. All work on a square of `side` x `side` small whole
 * numbers. */
#include <gridwork/kernel.h>

enum { TILE = 16, GROUP = 256, BINS = 64, SUMS = 1024 };

GW_KERNEL void saxpy(unsigned side, const float *in, float *out)
{
    const size_t i = gw_global_id(0);
    out[i] += (float)side * in[i];
}

GW_KERNEL void stencil(unsigned side, const float *GW_RESTRICT in, float *GW_RESTRICT out)
{
    const unsigned x = (unsigned)gw_global_id(0), y = (unsigned)gw_global_id(1), i = y * side + x;
    if (x == 0 || y == 0 || x >= side - 1 || y >= side - 1) return;
    out[i] = in[i - side] + in[i - 1] + in[i + 1] + in[i + side] - 4 * in[i];
}

GW_KERNEL GW_GROUP_SIZE(TILE, TILE) void transpose(unsigned side, const float *in, float *out)
{
    GW_SHARED float tile[TILE][TILE + 1];
    const unsigned x = gw_local_id(0), y = gw_local_id(1);
    const unsigned left = gw_group_id(0) * TILE, top = gw_group_id(1) * TILE;
    tile[y][x] = in[(top + y) * side + left + x];
    gw_barrier();
    out[(left + y) * side + top + x] = tile[x][y];
}

GW_KERNEL GW_GROUP_SIZE(TILE, TILE) void matmul(unsigned side, const float *in, float *out)
{
    GW_SHARED float a[TILE][TILE], b[TILE][TILE];
    const unsigned x = gw_local_id(0), y = gw_local_id(1);
    const unsigned column = gw_group_id(0) * TILE + x, row = gw_group_id(1) * TILE + y;
    float sum = 0;
    for (unsigned start = 0; start < side; start += TILE) {
        a[y][x] = in[row * side + start + x];
        b[y][x] = in[(start + y) * side + column];
        gw_barrier();
        for (unsigned k = 0; k < TILE; k++) sum += a[y][k] * b[k][x];
        gw_barrier();
    }
    out[row * side + column] = sum;
}

GW_KERNEL GW_GROUP_SIZE(GROUP) void histogram(unsigned side, const float *in, unsigned *out)
{
    GW_SHARED unsigned counts[BINS];
    const unsigned me = gw_local_id(0);
    if (me < BINS) counts[me] = 0;
    gw_barrier();
    gw_atomic_add(&counts[((unsigned)in[gw_group_id(0) * GROUP + me] + side) % BINS], 1);
    gw_barrier();
    if (me < BINS) gw_atomic_add(&out[me], counts[me]);
}

GW_KERNEL GW_GROUP_SIZE(GROUP) void tree_sum(unsigned side, const float *in, float *out)
{
    GW_SHARED float part[GROUP];
    const unsigned me = gw_local_id(0);
    part[me] = in[gw_group_id(0) * GROUP + me];
    gw_barrier();
    for (unsigned half = GROUP / 2; half > 0; half /= 2) {
        if (me < half) part[me] += part[me + half];
        gw_barrier();
    }
    if (me == 0) gw_atomic_add(&out[(gw_group_id(0) + side) % SUMS], part[0]);
}

GW_KERNEL GW_GROUP_SIZE(GROUP) void subgroup_sum(unsigned side, const float *in, float *out)
{
    const gw_group subgroup = gw_this_subgroup();
    const float sum = gw_reduce(subgroup, in[gw_group_id(0) * GROUP + gw_local_id(0)], GW_ADD);
    if (gw_rank(subgroup) == 0) gw_atomic_add(&out[(gw_group_id(0) + side) % SUMS], sum);
}

GW_KERNEL GW_GROUP_SIZE(GROUP) void subgroup_scan(unsigned side, const float *in, float *out)
{
    const unsigned i = gw_group_id(0) * GROUP + gw_local_id(0);
    out[i] = gw_scan_inclusive(gw_this_subgroup(), in[i], GW_ADD) + (float)side;
}

/* out[0] counts the items that pass, and their indices follow it. */
GW_KERNEL GW_GROUP_SIZE(GROUP) void compact(unsigned side, const float *in, unsigned *out)
{
    const gw_group subgroup = gw_this_subgroup();
    const unsigned i = gw_group_id(0) * GROUP + gw_local_id(0), rank = gw_rank(subgroup);
    const bool passes = in[i] > 2;
    const uint64_t passing = gw_ballot(subgroup, passes);
    unsigned first = 0;
    if (rank == 0) first = gw_atomic_add(out, gw_popcount(passing));
    first = gw_broadcast(subgroup, first, 0);
    if (passes) out[1 + first + gw_popcount(passing & ((UINT64_C(1) << rank) - 1))] = i + side;
}

/* Takes each group's mean from its items. */
GW_KERNEL GW_GROUP_SIZE(GROUP) void group_sum(unsigned side, const float *in, float *out)
{
    const unsigned i = gw_group_id(0) * GROUP + gw_local_id(0);
    const float value = in[i] + (float)side;
    out[i] = value - gw_reduce(gw_this_group(), value, GW_ADD) / GROUP;
}

GW_KERNEL GW_GROUP_SIZE(GROUP) void team_sum(unsigned side, const float *in, float *out)
{
    const unsigned i = gw_group_id(0) * GROUP + gw_local_id(0);
    out[i] = gw_reduce(gw_fixed_size_group(16), in[i], GW_ADD) + (float)side;
}

/* These two leave the group's size to the launch, so their sets may be partial. */
GW_KERNEL void any_team_sum(unsigned side, const float *in, float *out)
{
    const unsigned i = (unsigned)gw_global_id(0);
    out[i] = gw_reduce(gw_fixed_size_group(16), in[i], GW_ADD) + (float)side;
}

GW_KERNEL void any_scan(unsigned side, const float *in, float *out)
{
    const unsigned i = (unsigned)gw_global_id(0);
    out[i] = gw_scan_inclusive(gw_this_subgroup(), in[i], GW_ADD) + (float)side;
}
