/* montecarlo's random numbers, for host code. */
#ifndef BENCH_XORSHIFT_H
#define BENCH_XORSHIFT_H

#include <stdint.h>

static inline float draw(uint32_t *state)
{
    *state ^= *state << 13, *state ^= *state >> 17, *state ^= *state << 5;
    return ((float)(int)(*state >> 9) + 0.5f) / 8388608.0f;
}

#endif
