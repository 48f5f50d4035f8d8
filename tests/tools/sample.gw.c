#include <gridwork/kernel.h>

#ifdef BROKEN
#error broken on request
#endif

#ifndef FLOATS
#define FLOATS 5000
#endif

GW_KERNEL void staged(const float *in, float *out)
{
    GW_SHARED float stage[FLOATS];
    stage[gw_local_id(0)] = in[gw_global_id(0)];
    gw_barrier();
    out[gw_global_id(0)] = stage[(unsigned)in[0] % FLOATS];
}

GW_KERNEL GW_PARAM(BLOCK, 64, 256) GW_GROUP_SIZE(BLOCK) void blocked(unsigned *out)
{
    out[gw_global_id(0)] = BLOCK;
}

#ifdef COOPERATIVE
GW_KERNEL GW_COOPERATIVE void together(void)
{
    gw_sync(gw_this_grid());
}
#endif
