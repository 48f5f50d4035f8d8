/* Accesses of one and two bytes. Each kernel works in place, so its reads need records too. */
#include <gridwork/kernel.h>

GW_KERNEL void byte_each(void *data)
{
    ((uint8_t *)data)[gw_global_id(0)]++;
}

GW_KERNEL void short_each(void *data)
{
    ((uint16_t *)data)[gw_global_id(0)]++;
}

GW_KERNEL void pixel_of_three(void *data)
{
    uint8_t *const pixel = (uint8_t *)data + 3 * gw_global_id(0);
    pixel[0] = (uint8_t)(pixel[1] + pixel[2]);
}

/* From the first half to the second, in rows of 4,096. */
GW_KERNEL void byte_stencil(void *data)
{
    const size_t i = gw_global_id(0), count = gw_global_size(0);
    const uint8_t *const in = (uint8_t *)data;
    if (i >= 4096 && i + 4096 < count)
        ((uint8_t *)data)[count + i] = (uint8_t)(in[i - 4096] + in[i - 1] + in[i] + in[i + 1] + in[i + 4096]);
}

/* The count is a power of two, so each byte is hit once. */
GW_KERNEL void byte_scatter(void *data)
{
    ((uint8_t *)data)[gw_global_id(0) * 2654435761U % gw_global_size(0)]++;
}
