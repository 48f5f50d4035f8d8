#ifndef GW_CORE_ARITHMETIC_H
#define GW_CORE_ARITHMETIC_H

#include <stdint.h>
#include <stdlib.h>

static inline uint32_t min32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint64_t min64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Group sizes are mostly powers of two, and a 64-bit division would be much of a plan's cost. */
static inline uint64_t divide_down(uint64_t value, uint64_t step)
{
    return (step & (step - 1)) == 0 ? value >> __builtin_ctzll(step) : value / step;
}

static inline uint64_t divide_up(uint64_t value, uint64_t step)
{
    return value == 0 ? 0 : divide_down(value - 1, step) + 1;
}

static inline uint32_t round_up32(uint32_t value, uint32_t step)
{
    return (uint32_t)divide_up(value, step) * step;
}

/* Rounds down to a multiple of `step`, unless that would leave nothing. */
static inline uint64_t whole_steps(uint64_t value, uint64_t step)
{
    return value < step ? value : divide_down(value, step) * step;
}

/* These stop at UINT64_MAX, which is past every limit. */
static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t volume(const uint64_t extent[3])
{
    return saturating_multiply(saturating_multiply(extent[0], extent[1]), extent[2]);
}

/* An array of `count` elements, or a larger copy of it, with room for one more. NULL leaves it as it was. */
static inline void *with_room(void *array, size_t count, size_t element_bytes)
{
    return (count & (count - 1)) == 0 ? reallocarray(array, 2 * count + 1, element_bytes) : array;
}

#endif
