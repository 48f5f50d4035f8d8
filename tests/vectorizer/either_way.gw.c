/* Kernels that either_way.c runs in both lowerings. */
#include "either_way.h"

#include <gridwork/kernel.h>

/* Operands that vary, that a vector shares, and that the whole group shares all take different routes. */
GW_KERNEL void maths(const float *in, float *out, float scale)
{
    const int i = (int)gw_global_id(0);
    const float x = in[i], y = in[i + 1], shared = in[gw_group_id(0)];
    float *const row = out + (size_t)i * MATHS_RESULTS;
    row[0] = exp(x) + log(fabs(y)) * sin(x * y);
    row[1] = tanh(x) - pow(fabs(y), x);
    row[2] = gw_rsqrt(fabs(x)) + gw_rsqrt(fabs(shared));
    row[3] = exp(shared) + cosh(shared) + cos(scale);
    row[4] = fmax(x * 0.0f, y * 0.0f);
    row[5] = (float)(sin((double)x) * atan2((double)y, 0.3));
    float sum = 0;
    for (int k = 0; k < (int)scale; k++) sum += exp2((float)k * 0.37f) * in[k] + x * y;
    row[6] = sum;
    row[7] = (float)(gw_local_id(0) & 7) * 0.1f + x;
}

GW_KERNEL void remainders(const float *in, float *narrow, double *wide)
{
    const size_t i = gw_global_id(0);
    narrow[i] = fmod(in[i], in[i + 1]);
    wide[i] = fmod((double)in[i] * 1e6, (double)in[i + 1] / 3);
}

GW_KERNEL void quotients(const int32_t *in, int64_t *out, int32_t divisor, int64_t offset)
{
    const size_t i = gw_global_id(0);
    out[3 * i] = in[i] / divisor;
    out[3 * i + 1] = (uint32_t)in[i] % (uint32_t)divisor;
    out[3 * i + 2] = ((in[i] & INT32_MAX) + offset) / divisor;
}

GW_CONSTANT uint8_t small_bytes[7] = {9, 8, 7, 6, 5, 4, 3};
GW_CONSTANT int16_t small_shorts[37] = {-1,  2,   -3,  4,   -5,  6,   -7,  8,   -9,  10,  -11, 12,  -13,
                                        14,  -15, 16,  -17, 18,  -19, 20,  -21, 22,  -23, 24,  -25, 26,
                                        -27, 28,  -29, 30,  -31, 32,  -33, 34,  -35, 36,  -37};

GW_KERNEL void look_up(const int32_t *in, int32_t *out, big_table given)
{
    const size_t i = gw_global_id(0);
    const uint32_t key = (uint32_t)in[i];
    out[i] = given.values[key % TABLE_VALUES] + 1000 * small_bytes[key % 7] + 10000 * small_shorts[key % 37];
}

GW_KERNEL void find_table(uint64_t *address)
{
    *address = (uint64_t)small_bytes;
}

/* Its first region is a loop over items, between regions with lanes. */
GW_KERNEL void mixed(const int32_t *in, int32_t *out, int rounds)
{
    GW_SHARED int32_t sums[MIXED_GROUP];
    const int t = (int)gw_local_id(0);
    int32_t total = 0;
    bool is_odd = false;
    for (int round = 0, place = t; round < (in[0] & 1) + rounds; round++, place += 3) {
        int32_t sum = 0;
        for (int k = in[place] & 255, end = k + (in[t] & 15); k < end; k++) sum += in[in[k] & 255] & 255;
        is_odd ^= sum & 1;
        sums[t] = sum;
        gw_barrier();
        for (int k = 0; k < MIXED_GROUP - rounds; k++) total += is_odd ? sums[k] * place : 1;
        gw_barrier();
    }
    out[gw_global_id(0)] = total;
}

/* No vector holds these. */
GW_KERNEL void unusual(const int32_t *in, int32_t *out)
{
    GW_SHARED int32_t sums[MIXED_GROUP];
    const unsigned t = gw_local_id(0);
    int32_t sum = 0;
    const bool wraps = __builtin_add_overflow(in[gw_global_id(0)], INT32_MAX / 2, &sum);
    __asm__ volatile("" : "+r"(sum));
    sums[t] = sum;
    gw_barrier();
    out[gw_global_id(0)] = wraps ? -1 : sums[t ^ 1];
}
