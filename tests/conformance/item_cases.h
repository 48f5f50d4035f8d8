/* Code for one item, in plain C. The kernels run it on the device and the tests run it on the host, where an
 * ordinary compiler and an ordinary loop give the right answer.
 *
 * Item `i` of `n` may read all ITEM_WORDS * n words of `in`, and owns ITEM_WORDS words of `out`. */
#ifndef GW_CONFORMANCE_ITEM_CASES_H
#define GW_CONFORMANCE_ITEM_CASES_H

#include <gridwork/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h> /* NOLINT(readability-duplicate-include): clang-tidy loses its place in kernel.h */

#ifdef GW_KERNEL
#define PLAIN_FUNC GW_FUNC
#define PLAIN_CONSTANT GW_CONSTANT
#else
#define PLAIN_FUNC static inline
#define PLAIN_CONSTANT static const
#endif

enum { ITEM_WORDS = 4 };

#define ITEM_CASES(X)     \
    X(nested_branches)    \
    X(guarded_faults)     \
    X(divergent_loops)    \
    X(loop_exits)         \
    X(switches)           \
    X(gotos)              \
    X(narrow_types)       \
    X(wide_integers)      \
    X(wrapping_indices)   \
    X(strided_loads)      \
    X(strided_stores)     \
    X(walking_pointers)   \
    X(private_arrays)     \
    X(structs_and_unions) \
    X(vector_types)       \
    X(constant_tables)    \
    X(real_conversions)   \
    X(copies_and_fills)   \
    X(no_strict_aliasing)

#define ITEM_CASE(name) PLAIN_FUNC void name##_item(unsigned i, unsigned n, const uint32_t *in, uint32_t *out)

/* ---- Control flow ---- */

ITEM_CASE(nested_branches)
{
    const uint32_t x = in[i];
    uint32_t result = 1;
    if (i + 3 >= n) return;
    if (x & 1) {
        result = n;
        if (n > 100 && (x & 2 || in[n + i] > x)) result = 7;
    } else if (i < n / 2) {
        if (x & 4) return;
        out[n + i] = x;
        result = n & 1 ? x * 3 : 5;
    }
    if (i == 40) out[2 * (size_t)n] = result;
    if (in[0] & 1) out[3 * n + i] = x & 8 ? result : i;
    out[i] = result;
}

/* Each of these would trap in an item that was meant to skip it. */
ITEM_CASE(guarded_faults)
{
    const uint32_t x = in[i], divisor = x % 4, zero = n >> 31;
    const int32_t numerator = x & 16 ? INT32_MIN : -77, minus = (int32_t)divisor - 2;
    const uint32_t *const sometimes = x & 8 ? &in[n + i] : NULL, *const never = zero ? in : NULL;
    uint32_t result = 0;
    if (divisor != 0) result += x / divisor + x % divisor;
    if (minus != 0 && minus != -1) result += (uint32_t)(numerator / minus) + (uint32_t)(numerator % minus);
    if (sometimes) result += *sometimes;
    if (x < n) result += in[x];
    if (i >= n) result += *never + n / zero; // NOLINT(clang-analyzer-core.*): no item is past the end
    out[i] = result;
}

ITEM_CASE(divergent_loops)
{
    uint32_t x = in[i] % 1000 + 1, steps = 0, sum = 0;
    while (x != 1) {
        x = x & 1 ? 3 * x + 1 : x / 2;
        steps++;
    }
    /* The counter is the same in all items inside the loop, but not after it. */
    unsigned row = 0;
    for (; row < 9 && in[row] % 7 != in[i] % 7; row++) {
        if ((in[i] >> row & 3) == 0) continue;
        unsigned column = i % 5;
        do sum = sum * 31 + column + in[row];
        while (++column < row);
    }
    out[i] = steps;
    out[n + i] = sum;
    out[2 * n + i] = in[row];
}

PLAIN_FUNC uint32_t find_pair(const uint32_t *in, uint32_t x)
{
    for (uint32_t first = 0; first < 5; first++)
        for (uint32_t second = first;; second++) {
            if ((in[second] + x) % 23 == 0) return first * 100 + second;
            if (second >= first + x % 6) break;
        }
    return 9999;
}

ITEM_CASE(loop_exits)
{
    uint32_t a = in[i], b = i;
    out[i] = find_pair(in, a);
    for (unsigned trip = 0; trip < n % 5 + 6; trip++) {
        const uint32_t swapped = a;
        a = b;
        b = swapped + trip;
        if (b % 11 == 0) break;
        out[n + i] = b;
        if (a % 13 == 1) return;
    }
    out[2 * n + i] = a;
    out[3 * n + i] = b;
}

ITEM_CASE(switches)
{
    uint32_t x = in[i], result = 0;
    for (unsigned trip = 0; trip < 6; trip++, x >>= 3) {
        switch (x & 7) {
        case 0: result += 11; __attribute__((fallthrough));
        case 1: result *= 3; break;
        case 2:
        case 5: continue;
        case 3:
            switch ((n + trip) % 3) {
            case 0: result ^= i; break;
            case 1: out[n + i] = result; break;
            default: result += n;
            }
            break;
        case 7: out[2 * n + i] = trip; return;
        default: result -= x;
        }
        result++;
    }
    out[i] = result;
}

ITEM_CASE(gotos)
{
    uint32_t x = in[i], result = 0, left = in[i] % 5;
    for (unsigned row = 0; row < 4; row++)
        for (unsigned column = 0; column < 4; column++) {
            if ((x >> (4 * row + column) & 7) == 5) goto found;
            result += row ^ column;
        }
    result = ~result;
found:
    /* A loop with two entries. */
    if (x & 32) goto middle;
top:
    result = result * 5 + 1;
middle:
    result ^= left;
    if (left-- > 0) goto top;
    out[n - 1 - i] = result;
}

/* ---- Integers ---- */

ITEM_CASE(narrow_types)
{
    const int8_t small = ((const int8_t *)in)[i];
    const uint16_t half = ((const uint16_t *)in)[i];
    const int16_t product = (int16_t)(small * half);
    const bool odd = half & 1;
    uint8_t wraps = (uint8_t)small;
    for (unsigned trip = 0; trip < half % 4u; trip++) wraps = (uint8_t)(wraps * 7 + 200);
    if (odd != (small < 0)) ((uint8_t *)out)[i] = wraps;
    if (wraps > 100) ((int16_t *)(out + n))[i] = product;
    ((bool *)(out + 2 * (size_t)n))[i] = odd;
    out[3 * n + i] = (uint32_t)((small >> 2) + product / 3 + half % (wraps + 1));
}

ITEM_CASE(wide_integers)
{
    const uint64_t a = ((const uint64_t *)in)[i], b = in[n + i] | 1u;
    const int64_t negative = -(int64_t)(a >> 1);
    const uint64_t mixed = a * b + (a >> (b & 63)) + (a << (i & 63)) + a / b + (uint64_t)(negative >> 40);
    ((uint64_t *)out)[i] = negative < -(INT64_C(1) << 62) ? mixed : ~mixed;
    out[2 * n + i] = (uint32_t)(negative % 1000003) + (uint32_t)(in[i] * b >> 32);
    out[3 * n + i] = (in[i] << (i & 31) | in[i] >> (-i & 31)) + (uint32_t)((int32_t)in[i] / 8);
}

/* Neighbouring items have neighbouring indices, except where they wrap. */
ITEM_CASE(wrapping_indices)
{
    const uint32_t shift = n % 7 + 2, before = i - shift, near_top = i + (UINT32_MAX - 20);
    const int32_t near_sign = (int32_t)(i + (uint32_t)INT32_MAX - 9);
    uint32_t sum = in[(uint8_t)(i + 250)] + 3 * in[128 + (int8_t)(i + shift)] + 5 * in[(i + shift) & 31];
    if (i > 0) sum += 7 * in[i - 1];
    if (before < n) out[n + before] = in[before];
    if (near_top < n) sum += 11 * in[near_top];
    if (near_top > UINT32_MAX - 9) sum += 13;
    if (near_sign < 0) sum += 17 * in[(int64_t)near_sign - INT32_MIN];
    out[i] = sum;
    out[2 * n + i] = (uint32_t)(((uint64_t)near_top + 5) >> 16);
    out[3 * n + i] = (uint32_t)((int64_t)near_sign >> 20);
}

/* ---- Memory ---- */

ITEM_CASE(strided_loads)
{
    const size_t at = i;
    out[at] = in[n - 1 - at] + 3 * in[2 * at + 1] + 5 * in[3 * at] + 7 * in[4 * at + 3];
    out[n + at] = in[in[at] % n] + in[at / 3] + in[n / 2] + in[at * (n % 4)];
    if (in[at] & 1) out[2 * n + i] = in[4 * n - 1 - at] - in[2 * at];
}

ITEM_CASE(strided_stores)
{
    const size_t at = i;
    /* The gaps belong to nobody, and must stay as they are. */
    out[2 * at] = in[at];
    if (in[at] & 2) out[3 * n - 1 - at] = i;
    if (in[at] & 4) out[3 * (size_t)n + at * 7919 % n] = i;
}

ITEM_CASE(walking_pointers)
{
    const uint32_t *from = in[i] & 1 ? in + i : in + n, *const end = from + in[i] % 9;
    uint32_t *to = out + ITEM_WORDS * (size_t)i, *const first = to;
    for (; from != end && to < first + 3; from++)
        if (*from & 16) *to++ = *from;
    first[3] = (uint32_t)(to - first) + 10 * (uint32_t)(end - from);
}

PLAIN_FUNC void insert_sorted(uint32_t *sorted, unsigned count, uint32_t value)
{
    for (; count > 0 && sorted[count - 1] > value; count--) sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

ITEM_CASE(private_arrays)
{
    uint32_t sorted[11] = {0};
    uint8_t counts[3][5] = {{1, 2, 3, 4, 5}, {6}, {7, 8}};
    const unsigned length = in[i] % 11 + 1;
    for (unsigned k = 0; k < length; k++) insert_sorted(sorted, k, in[i + k]);
    for (unsigned k = 0; k < n % 4 + 3; k++) counts[k % 3][sorted[k] % 5]++;
    const uint32_t *const either = in[i] & 64 ? sorted : in;
    out[i] = sorted[length / 2] + sorted[n % 11];
    out[n + i] = counts[i % 3][in[i] % 5];
    out[2 * n + i] = either[length - 1];
    out[3 * n + i] = ((const uint8_t *)sorted)[i % sizeof sorted];
}

ITEM_CASE(copies_and_fills)
{
    uint32_t *const own = out + ITEM_WORDS * (size_t)(n - 1 - i);
    memset(own, (int)(in[i] & 0xff), 11);
    if (in[i] & 256) memcpy(own + 1, (const char *)in + i, in[i] % 13);
}

typedef struct particle {
    uint8_t kind;
    int16_t charge;
    uint32_t position[2];
    unsigned low : 5, high : 27;
} particle;

PLAIN_FUNC particle moved(particle p, uint32_t step)
{
    p.position[step & 1] += step;
    p.charge = (int16_t)(p.charge ^ p.kind);
    p.low = (p.low + step) & 31;
    return p;
}

ITEM_CASE(structs_and_unions)
{
    const particle first = ((const particle *)in)[i];
    particle pair[2] = {first, moved(first, i)};
    if (first.kind & 1) pair[first.kind >> 1 & 1] = moved(pair[1], n);
    const particle chosen = first.charge < 0 ? pair[0] : pair[1];
    union {
        uint32_t word;
        uint8_t bytes[4];
    } parts;
    parts.word = chosen.position[0];
    parts.bytes[i % 4] = chosen.kind;
    out[i] = parts.word;
    out[n + i] = chosen.position[1] + (uint16_t)chosen.charge;
    out[2 * n + i] = chosen.low;
    out[3 * n + i] = chosen.high;
}

ITEM_CASE(vector_types)
{
    const gw_uint4 words = ((const gw_uint4 *)in)[n - 1 - i];
    const gw_uchar4 bytes = ((const gw_uchar4 *)in)[i];
    const gw_short2 shorts = ((const gw_short2 *)in)[i];
    const gw_float2 reals = {(float)bytes.w, (float)shorts.y};
    const gw_uint4 mixed = {words.w, words.x + bytes.y, words.z ^ words.y,
                            (uint32_t)(int32_t)(reals.x + reals.y)};
    if (bytes.x % 4 != 0) ((gw_uint4 *)out)[i] = bytes.z & 1 ? mixed : words;
}

PLAIN_CONSTANT uint16_t primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 65521};
PLAIN_CONSTANT float weights[2][3] = {{0.5f, 1, 2}, {4, 8, 16}};
PLAIN_CONSTANT gw_int2 offsets[] = {{-1, 0}, {0, 1}, {7, -7}};

ITEM_CASE(constant_tables)
{
    float sum = 0;
    for (unsigned k = 0; k <= n % 3; k++) sum += weights[i & 1][k] * (float)(in[i + k] & 0xffu);
    const gw_int2 offset = offsets[in[i] % 3];
    out[i] = primes[in[i] % (sizeof primes / sizeof primes[0])] + 100000u * primes[n % 11];
    out[n + i] = (uint32_t)(2 * sum);
    out[2 * n + i] = (uint32_t)(offset.x * 10 + offset.y) + (uint32_t)"portable"[i % 8];
}

/* No product feeds a sum unless it is exact, so contraction changes nothing. */
ITEM_CASE(real_conversions)
{
    const float narrow = (float)in[i] / (float)((int32_t)in[n + i] | 1);
    const double wide = (double)((const uint64_t *)in)[i] / 3;
    const float odd = gw_bits_to_float(in[i] | (i % 2 ? 0x7f800000u : 0)); /* often a NaN or an infinity */
    out[i] = gw_float_to_bits(-narrow);
    out[n + i] = gw_float_to_bits((float)wide) ^ (uint32_t)((uint64_t)wide >> 11);
    out[2 * n + i] =
        (uint32_t)((double)in[i] * 0.75) + (narrow < 1e9f && narrow > -1e9f ? (uint32_t)(int32_t)narrow : 0);
    out[3 * n + i] = (odd < narrow ? 1u : 0) | (!(odd >= narrow) ? 2u : 0) | (odd != 1 ? 4u : 0);
}

PLAIN_FUNC uint32_t write_twice(uint32_t *word, uint16_t *half, float *real, uint32_t x)
{
    *word = x;
    *half = 0x1234;
    const uint32_t between = *word;
    *real = 1.5f;
    return between + *word;
}

ITEM_CASE(no_strict_aliasing)
{
    uint32_t *const same = &out[i + (n >> 31)];
    out[n + i] = write_twice(&out[i], (uint16_t *)same, (float *)same, in[i]);
}

#endif
