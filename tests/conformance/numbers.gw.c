/* Random numbers, vectors, and kernels of several types. */
#include <gridwork/kernel.h>

/* Each key is a seed, a stream and a counter. */
GW_KERNEL void draw(const gw_ulong3 *keys, gw_uint4 *bits)
{
    const gw_ulong3 key = keys[gw_global_id(0)];
    bits[gw_global_id(0)] = gw_random_bits(key.x, key.y, key.z);
}

GW_KERNEL void shape_bits(const gw_uint4 *bits, gw_float4 *floats, gw_double2 *doubles)
{
    const size_t i = gw_global_id(0);
    floats[2 * i] = gw_uniform_float4(bits[i]);
    floats[2 * i + 1] = gw_normal_float4(bits[i]);
    doubles[2 * i] = gw_uniform_double2(bits[i]);
    doubles[2 * i + 1] = gw_normal_double2(bits[i]);
}

GW_KERNEL void make_floats(gw_half h, gw_bfloat16 b, double d, int64_t negative, uint64_t huge, float *out)
{
    const float all[] = {gw_to_float(h),        gw_to_float(b),    gw_to_float(d),
                         gw_to_float(negative), gw_to_float(huge), gw_to_float(out[0])};
    out[gw_global_id(0) + 1] = all[gw_global_id(0)];
}

GW_KERNEL GW_COOPERATIVE GW_GROUP_SIZE(64) void sum_vectors(gw_float3 *of_group, gw_int2 *of_grid)
{
    const int i = (int)gw_global_id(0);
    of_group[i] = gw_reduce(gw_this_group(), gw_make_float3((float)i, 0.5f, (float)-i), GW_ADD);
    of_grid[i] = gw_reduce(gw_this_grid(), gw_make_int2(i, 2), GW_ADD);
}

GW_TYPES(number, double, uint32_t);

GW_KERNEL GW_GROUP_SIZE(64) void greatest_of_pair(number step, GW_VECTOR(number, 4) * out)
{
    const number v = step * (number)gw_global_id(0);
    out[gw_global_id(0)] =
        gw_reduce(gw_fixed_size_group(2), gw_make_vector(number, v, 999 - v, 7, 2 * v), GW_MAX);
}
