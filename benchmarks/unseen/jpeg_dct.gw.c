/* JPEG's forward DCT and quantisation of an n x m grey image. A group takes one 8 x 8 block. */
#include "both_languages.h"

GW_KERNEL void jpeg_dct(GLOBAL const uint8_t *image, GLOBAL const float *basis, GLOBAL const int *quant,
                        GLOBAL int16_t *out, int n, int m)
{
    GW_SHARED float block[8][8];
    GW_SHARED float rows[8][8];
    const int tx = (int)gw_local_id(0), ty = (int)gw_local_id(1);
    const int bx = (int)gw_group_id(0), by = (int)gw_group_id(1);

    block[ty][tx] = (float)image[(by * 8 + ty) * n + bx * 8 + tx] - 128.0f;
    gw_barrier();

    float sum = 0;
    for (int k = 0; k < 8; k++) sum += block[ty][k] * basis[tx * 8 + k];
    rows[ty][tx] = sum;
    gw_barrier();

    sum = 0;
    for (int k = 0; k < 8; k++) sum += rows[k][tx] * basis[ty * 8 + k];
    const int index = by * (n / 8) + bx;
    out[index * 64 + ty * 8 + tx] = (int16_t)rint(sum / (float)quant[ty * 8 + tx]);
}
