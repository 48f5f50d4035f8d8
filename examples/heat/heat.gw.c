#include <gridwork/kernel.h>

/* One step of the heat equation, for rows first, first + stride and so on. The outermost columns stay cold.
 */
GW_KERNEL void diffuse(size_t columns, size_t first, size_t stride, const float *now, float *next)
{
    const size_t at = (first + gw_global_id(1) * stride) * columns + 1 + gw_global_id(0);
    const float around = (now[at - 1] + now[at + 1]) + (now[at - columns] + now[at + columns]);
    next[at] = now[at] + 0.125f * (around - 4 * now[at]);
}
