#include <gridwork/kernel.h>

GW_KERNEL void scale_pixels(const unsigned char *pixels, float *inputs)
{
    const size_t i = gw_global_id(0);
    inputs[i] = (float)pixels[i] / 255.0f;
}

/* Axis 0 counts outputs, and axis 1 samples. */
GW_KERNEL void add_bias_and_rectify(const float *bias, float *outputs)
{
    float *const output = &outputs[gw_global_id(1) * gw_global_size(0) + gw_global_id(0)];
    *output = fmax(*output + bias[gw_global_id(0)], 0.0f);
}
