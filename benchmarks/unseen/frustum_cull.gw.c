/* Tests n objects' boxes against m planes, and gives each its level of detail, or -1 where it is not seen. */
#include "frustum_cull.h"
#include "both_languages.h"

GW_KERNEL void frustum_cull(GLOBAL const scene_object *objects, GLOBAL const gw_float4 *planes,
                            GLOBAL int *out, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const scene_object o = objects[i];
    bool visible = !o.hidden;
    for (int k = 0; k < m && visible; k++) {
        gw_float4 p = planes[k];
        float offset = p.x * o.centre[0] + p.y * o.centre[1] + p.z * o.centre[2] + p.w;
        float reach = fabs(p.x) * o.extent[0] + fabs(p.y) * o.extent[1] + fabs(p.z) * o.extent[2];
        if (offset < -reach) visible = false;
    }
    int level = -1;
    if (visible) {
        float range = sqrt(o.centre[0] * o.centre[0] + o.centre[1] * o.centre[1] + o.centre[2] * o.centre[2]);
        level = gw_min((int)log2(1.0f + range / 25.0f), o.levels - 1);
    }
    out[i] = level;
}
