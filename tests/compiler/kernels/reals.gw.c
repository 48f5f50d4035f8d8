#include <gridwork/kernel.h>

GW_KERNEL GW_PARAM(N, 7, 8) void untyped(int *out)
{
    *out = N;
}

GW_TYPES(real, float, double);

#include "particle.h"

typedef GW_VECTOR(real, 4) real4;
GW_CONSTANT real w[] = {1, (real)1 / 3};

GW_FUNC real scale(real x)
{
    const real4 factors = {w[0], 0, 0, w[1]};
    return x * factors.w;
}

GW_KERNEL GW_PARAM(COPIES, 1, 2)
    GW_REQUIRE(COPIES * sizeof(real) <= 8) void axpy(real a, const real *x, real *y)
{
    const size_t i = gw_global_id(0);
    y[i] += a * (x ? scale(x[i]) : (real)COPIES);
}

GW_KERNEL void unpack(const particle *in, gw_int2 pair, real4 *out, int last)
{
    const real4 parts = {in->place.z, in->mass, in->lanes[LANES - 1], (real)(pair.y + last)};
    *out = parts;
}

GW_KERNEL void by_value(double *out, particle in)
{
    *out = in.mass;
}

enum { size = sizeof(real) };
typedef const real *input;
typedef struct measure {
    real size;
} measure;

GW_KERNEL void hidden_const(input in, int *bytes)
{
    *bytes = (int)*in * size;
}

GW_KERNEL void listed(measure *const *out)
{
    (*out)->size = (real)size;
}

GW_KERNEL void by_number(real value, int *bytes)
{
    *bytes = sizeof value;
}

GW_KERNEL void by_name(int *bytes)
{
    assert(sizeof(real) < 8 || *bytes == 0);
    *bytes = sizeof(real);
}

GW_KERNEL GW_COOPERATIVE void total(real *values)
{
    GW_SHARED real kept[32];
    kept[gw_local_id(0)] = values[gw_global_id(0)];
    values[gw_global_id(0)] = gw_reduce(gw_this_grid(), kept[gw_local_id(0)], GW_ADD) + kept[gw_local_id(0)];
}
