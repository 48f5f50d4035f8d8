/* What an editor has to accept. Each line that ends in "wrong" is what it has to report. */
#include <folder.h>
#include <gridwork/kernel.h>

GW_FUNC float earlier(float TILE)
{
    return TILE * (float)M_PI;
}

#ifndef MISTAKES
#define SIZES 64, 128
GW_KERNEL GW_GROUP_SIZE(TILE) GW_PARAM(TILE, SIZES) GW_PARAM(STEPS, FROM_A_FOLDER, 4)
    GW_REQUIRE(STEPS < TILE) void tiled(float *out)
{
    GW_SHARED float tile[TILE][STEPS];
    float sums[STEPS] = {0};
    GW_UNROLL(STEPS)
    for (int i = 0; i < STEPS; i++) tile[gw_local_id(0)][i] = sums[i] + earlier((float)FROM_THE_TARGET);
    *out = tile[FROM_OPTIONS][0];
}

GW_KERNEL GW_PARAM(TILE, 4, 8) void same_name(int *out)
{
    *out = gw_reduce(gw_fixed_size_group(TILE), 1, GW_ADD);
}

GW_KERNEL void as_locals(float *STEPS)
{
    const float TILE = 0.5f;
    *STEPS = TILE;
}
#else
GW_KERNEL GW_PARAM(LANES, 3) void mistaken(int *out)
{
    out[0] = LANE;                                     /* wrong */
    out[1] = (int)gw_size(gw_fixed_size_group(LANES)); /* wrong */
    LANES = 2;                                         /* wrong */
    out[2] = out == out;                               /* wrong */
}
#endif

GW_TYPES(whole, int64_t, unsigned);

GW_KERNEL GW_PARAM(STEPS, 1, 2) void typed(GW_VECTOR(whole, 3) * out)
{
    *out = gw_make_vector(whole, STEPS, 2, 3);
    whole *const last = &out->z;
    *last %= 2;
}
