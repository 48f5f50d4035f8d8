/* Layer normalisation of bfloat16 rows, computed in float. Launch one group for each row, of any size. */
#include <gridwork/kernel.h>

GW_KERNEL void layer_norm(uint32_t columns, const gw_bfloat16 *GW_RESTRICT in,
                          const gw_bfloat16 *GW_RESTRICT weight, const gw_bfloat16 *GW_RESTRICT bias,
                          float epsilon, gw_bfloat16 *GW_RESTRICT out)
{
    const gw_group group = gw_this_group();
    const size_t row = (size_t)gw_group_id(0) * columns;

    float sum = 0.0f;
    for (uint32_t i = gw_rank(group); i < columns; i += gw_size(group)) sum += gw_to_float(in[row + i]);
    const float mean = gw_reduce(group, sum, GW_ADD) / (float)columns;

    /* A second pass, because the mean of squares less the squared mean cancels when the mean is large. */
    float squares = 0.0f;
    for (uint32_t i = gw_rank(group); i < columns; i += gw_size(group)) {
        const float centred = gw_to_float(in[row + i]) - mean;
        squares += centred * centred;
    }
    const float scale = gw_rsqrt(gw_reduce(group, squares, GW_ADD) / (float)columns + epsilon);

    for (uint32_t i = gw_rank(group); i < columns; i += gw_size(group)) {
        const float normal = (gw_to_float(in[row + i]) - mean) * scale;
        out[row + i] = gw_to_bfloat16(normal * gw_to_float(weight[i]) + gw_to_float(bias[i]));
    }
}
