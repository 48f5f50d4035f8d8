#include <gridwork/kernel.h>

/* One step of diffusion along a rod. */
GW_FUNC void diffuse(const float *from, float *to, unsigned count)
{
    for (size_t i = gw_global_id(0); i < count; i += gw_global_size(0))
        to[i + 1] = 0.25f * (from[i] + from[i + 2]) + 0.5f * from[i + 1];
}

GW_KERNEL GW_GROUP_SIZE(256) void one_step(const float *from, float *to, unsigned count)
{
    diffuse(from, to, count);
}

GW_KERNEL GW_COOPERATIVE GW_GROUP_SIZE(256) void all_steps(float *from, float *to, unsigned count,
                                                           unsigned steps)
{
    for (unsigned step = 0; step < steps; step++) {
        diffuse(step % 2 ? to : from, step % 2 ? from : to, count);
        gw_sync(gw_this_grid());
    }
}
