#include <gridwork/kernel.h>

GW_KERNEL void guarded_fill(uint32_t *out, size_t count)
{
    const size_t i = gw_global_id(1) * gw_global_size(0) + gw_global_id(0);
    if (i < count) out[i] = (uint32_t)i * 3u + 1u;
}

/* The order of an item's trips shows in its hash. */
GW_KERNEL void stride_twice(uint32_t *out, uint32_t *hashes, size_t count)
{
    const size_t first = gw_global_id(0), step = gw_global_size(0);
    uint32_t hash = 0;
    for (size_t i = first; i < count; i += step) out[i] = (uint32_t)i * 3u;
    for (size_t i = first; i < count; i += step) hash = hash * 31u + ++out[i];
    hashes[first] = hash;
}
