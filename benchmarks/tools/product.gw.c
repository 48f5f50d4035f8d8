/* A matrix product with 8 x 8 sums in each item, unrolled, for build-growth to time. n is a multiple of 128.
 */
#include <gridwork/kernel.h>

GW_KERNEL void product(const float *a, const float *b, float *c, int n)
{
    GW_SHARED float as[128][16], bs[16][128];
    const int tx = (int)gw_local_id(0), ty = (int)gw_local_id(1), t = ty * 16 + tx;
    const int row = (int)gw_group_id(1) * 128, col = (int)gw_group_id(0) * 128;
    float sum[8][8] = {{0}};
    for (int k0 = 0; k0 < n; k0 += 16) {
        for (int e = t; e < 128 * 16; e += 256) {
            as[e / 16][e % 16] = a[(row + e / 16) * n + k0 + e % 16];
            bs[e / 128][e % 128] = b[(k0 + e / 128) * n + col + e % 128];
        }
        gw_barrier();
#pragma unroll
        for (int k = 0; k < 16; k++)
#pragma unroll
            for (int i = 0; i < 8; i++)
#pragma unroll
                for (int j = 0; j < 8; j++) sum[i][j] += as[ty * 8 + i][k] * bs[k][tx * 8 + j];
        gw_barrier();
    }
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) c[(row + ty * 8 + i) * n + col + tx * 8 + j] = sum[i][j];
}
