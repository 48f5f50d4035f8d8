#include "accuracy.h"

#include <gridwork/kernel.h>

#define AS_CASE(name, arguments, from, to) \
    case MATHS_##name: out[i] = name arguments; break;

GW_KERNEL void apply_to_floats(int function, const float *xs, const float *ys, float *out)
{
    const size_t i = gw_global_id(0);
    const float x = xs[i], y = ys[i];
    switch (function) {
        MATHS_FUNCTIONS(AS_CASE)
    default: break;
    }
}

GW_KERNEL void apply_to_doubles(int function, const double *xs, const double *ys, double *out)
{
    const size_t i = gw_global_id(0);
    const double x = xs[i], y = ys[i];
    switch (function) {
        MATHS_FUNCTIONS(AS_CASE)
    default: break;
    }
}
