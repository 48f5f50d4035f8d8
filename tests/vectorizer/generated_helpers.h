/* The functions that generated kernels call. */
#ifndef GW_TEST_GENERATED_HELPERS_H
#define GW_TEST_GENERATED_HELPERS_H

#include "generated.h"

#include <gridwork/kernel.h>

GW_CONSTANT uint32_t table[8] = {3, 1, 4, 1, 5, 9, 2, 6};

GW_FUNC uint32_t fold(uint64_t value)
{
    return (uint32_t)value + (uint32_t)(value >> 32) * 3u;
}

GW_FUNC uint32_t guarded(const uint32_t *in, uint32_t i)
{
    return i < INPUT_WORDS ? in[i] : 9u;
}

GW_FUNC uint32_t guarded_signed(const uint32_t *in, int i)
{
    return i >= -9 && i < 500 ? (in + 9)[i] : 8u;
}

GW_FUNC two swap(two t)
{
    const two swapped = {t.second, t.first, -t.third};
    return swapped;
}

GW_FUNC record stir(record r, uint32_t by)
{
    if (by % 4u == 0u) return r;
    r.halves[by % 3u] = (uint16_t)(by >> 3);
    r.tiny = (int8_t)(r.tiny - 77);
    r.inner = swap(r.inner);
    return r;
}

GW_FUNC uint32_t digest(record r)
{
    return fold((uint64_t)(r.big / 2 + r.tiny)) + r.halves[0] + r.halves[2] * 5u + r.inner.first;
}

GW_FUNC void exchange(uint32_t *left, uint32_t *right)
{
    const uint32_t was = *left;
    *left = *right;
    *right = was;
}

GW_FUNC uint32_t ranked(uint32_t first, uint32_t second, uint32_t rank)
{
    uint32_t sorted[4] = {first, second, first ^ second, 40u};
    for (uint32_t next = 1; next <= rank % 4u; next++)
        for (uint32_t n = next; n > 0 && sorted[n - 1] > sorted[n]; n--) exchange(sorted + n - 1, sorted + n);
    return sorted[rank % 4u / 2u];
}

/* Only some of the array is ever set. */
GW_FUNC uint32_t digit(uint32_t number, uint32_t place)
{
    uint8_t digits[7];
    uint32_t count = 0;
    do digits[count++] = number & 31u;
    while (number >>= 5);
    return digits[place % count];
}

#endif
