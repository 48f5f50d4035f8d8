#include <gridwork/kernel.h>

GW_KERNEL void saxpy(float a, const float *x, float *y)
{
    size_t i = gw_global_id(0);
    y[i] += a * x[i];
}
