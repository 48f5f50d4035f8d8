/* Assembles the internal forces at the nodes of a space truss from its n elastic-plastic bars. */
#include "truss_forces.h"
#include "both_languages.h"

GW_KERNEL void truss_forces(GLOBAL const truss_bar *bars, GLOBAL const gw_float4 *nodes, GLOBAL float *forces,
                            int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const truss_bar bar = bars[i];
    const gw_float4 a = nodes[bar.from], b = nodes[bar.to];
    const float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z;
    const float span = sqrt(dx * dx + dy * dy + dz * dz);

    float stress = bar.modulus * (span - bar.rest_length) / bar.rest_length;
    if (fabs(stress) > bar.yield_stress) {
        float excess = fabs(stress) - bar.yield_stress;
        stress = copysign(bar.yield_stress + 0.02f * excess, stress);
    }
    const float scale = stress * bar.area / span;
    gw_atomic_add(&forces[3 * bar.from], scale * dx);
    gw_atomic_add(&forces[3 * bar.from + 1], scale * dy);
    gw_atomic_add(&forces[3 * bar.from + 2], scale * dz);
    gw_atomic_add(&forces[3 * bar.to], -scale * dx);
    gw_atomic_add(&forces[3 * bar.to + 1], -scale * dy);
    gw_atomic_add(&forces[3 * bar.to + 2], -scale * dz);
}
