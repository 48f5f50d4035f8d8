/* Random numbers and maths in a loop: the mean price along each of n paths of m steps. */
#include "bench_kernel.h"

/* Between 0 and 1, and never either. */
GW_FUNC float draw(uint32_t *state)
{
    *state ^= *state << 13, *state ^= *state >> 17, *state ^= *state << 5;
    return ((float)(int)(*state >> 9) + 0.5f) / 8388608.0f;
}

GW_KERNEL BENCH_GROUP_SIZE(256) void montecarlo(const uint32_t *GW_RESTRICT seeds, float *GW_RESTRICT out,
                                                int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    uint32_t state = seeds[i] + 1;
    float price = 100.0f, sum = 0.0f;
    for (int step = 0; step < m; step++) {
        const float radius = sqrt(-2.0f * log(draw(&state)));
        price *= exp(0.0005f + 0.02f * radius * cos(6.2831853f * draw(&state)));
        sum += price;
    }
    out[i] = sum / (float)m;
}
