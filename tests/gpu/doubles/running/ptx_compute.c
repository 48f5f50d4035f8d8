/* The instructions that compute a value, as the PTX manual defines them. Approximate ones are exact here. */
#include "ptx.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

typedef union real_bits {
    uint64_t bits;
    uint32_t single_bits;
    uint16_t half_bits;
    double real;
    float single;
    _Float16 half;
} real_bits;

static bool is_real(ptx_type type)
{
    return type.kind == 'f' || type.kind == 'h';
}

/* ---- Integers ---- */

static bool compare(const ptx_instruction *i, bool is_less, bool is_equal, bool is_unordered)
{
    const bool is_greater = !is_less && !is_equal && !is_unordered;
    const bool results[] = {is_equal,   is_less || is_greater, is_less, is_less || is_equal,
                            is_greater, is_greater || is_equal};
    if (i->how <= HOW_ge) return results[i->how];
    if (i->how <= HOW_geu) return results[i->how - HOW_equ] || is_unordered;
    if (i->how > HOW_nan) ptx_refuse(i);
    return is_unordered == (i->how == HOW_nan);
}

static uint64_t multiply(const ptx_instruction *i, uint64_t a, uint64_t b)
{
    if (i->how != HOW_hi) return a * b;
    if (i->type.kind == 's') return (uint64_t)((__int128)(int64_t)a * (int64_t)b >> i->type.bits);
    return (uint64_t)((unsigned __int128)a * b >> i->type.bits);
}

/* Dividing by zero gives an unspecified value, and no fault. */
static uint64_t divide(ptx_type type, uint64_t a, uint64_t b)
{
    if (b == 0) return UINT64_MAX;
    return type.kind == 's' ? (uint64_t)((__int128)(int64_t)a / (int64_t)b) : a / b;
}

static uint64_t shift_right(ptx_type type, uint64_t a, uint32_t count)
{
    if (type.kind == 's') return (uint64_t)((int64_t)a >> (count < 64 ? count : 63));
    return count < 64 ? a >> count : 0;
}

static uint64_t shift_left(uint64_t a, uint32_t count)
{
    return count < 64 ? a << count : 0;
}

static uint64_t funnel_shift(const ptx_instruction *i, uint64_t low, uint64_t high, uint64_t count)
{
    count = ptx_has(i, FLAG_clamp) && count >= 32 ? 32 : count % 32;
    return i->how == HOW_l ? (high << 32 | low) << count >> 32 : (high << 32 | low) >> count;
}

static uint64_t reverse(uint64_t a, unsigned bits)
{
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < bits; bit++) reversed = reversed << 1 | (a >> bit & 1);
    return reversed;
}

static uint64_t permute(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (int byte = 0; byte < 4; byte++, selectors >>= 4) {
        const uint64_t chosen = bytes >> 8 * (selectors & 7) & 0xff;
        result |= (selectors & 8 ? (chosen >> 7) * 0xff : chosen) << 8 * byte;
    }
    return result;
}

static uint64_t extract(ptx_type type, uint64_t a, uint8_t first, uint8_t length)
{
    if (length == 0) return 0;
    return ptx_extend((ptx_type){.kind = type.kind, .bits = length < 64 ? length : 64},
                      shift_right(type, a, first));
}

static uint64_t insert(uint64_t field, uint64_t into, uint8_t first, uint8_t length)
{
    const uint64_t mask = shift_left(shift_left(1, length) - 1, first);
    return (into & ~mask) | (shift_left(field, first) & mask);
}

static unsigned leading_zeros(uint64_t a, unsigned bits)
{
    return a == 0 ? bits : (unsigned)__builtin_clzll(a) - (64 - bits);
}

static uint64_t find_top_bit(const ptx_instruction *i, uint64_t a)
{
    const unsigned zeros = leading_zeros(i->type.kind == 's' && (int64_t)a < 0 ? ~a : a, i->type.bits);
    if (zeros == i->type.bits) return UINT32_MAX;
    return i->how == HOW_shiftamt ? zeros : i->type.bits - 1 - zeros;
}

/* The place of the `offset`th set bit from `base`, upwards or downwards. */
static uint64_t find_set_bit(uint64_t mask, uint32_t base, int32_t offset)
{
    if (offset == 0) return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    const int32_t step = offset > 0 ? 1 : -1;
    for (uint32_t place = base; place < 32; place += (uint32_t)step) {
        if (mask >> place & 1) offset -= step;
        if (offset == 0) return place;
    }
    return UINT32_MAX;
}

static uint64_t look_up_bits(uint64_t a, uint64_t b, uint64_t c, uint64_t table)
{
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static uint64_t dot_bytes(const ptx_instruction *i, uint64_t a, uint64_t b)
{
    const ptx_type left = {.kind = i->type.kind, .bits = 8}, right = {.kind = i->source_type.kind, .bits = 8};
    uint64_t sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
        sum += ptx_extend(left, a >> shift) * ptx_extend(right, b >> shift);
    return sum;
}

static uint64_t compute_integer(const ptx_instruction *i, const uint64_t *sources)
{
    const ptx_type type = i->type, narrow = {.kind = type.kind, .bits = 24};
    const uint64_t a = ptx_extend(type, sources[0]), b = ptx_extend(type, sources[1]), c = sources[2];
    const bool is_less = type.kind == 's' ? (int64_t)a < (int64_t)b : a < b;
    if (ptx_has(i, FLAG_sat)) ptx_refuse(i);
    switch (i->opcode) {
    case OP_abs: return (int64_t)a < 0 ? -a : a;
    case OP_add: return a + b;
    case OP_and: return a & b;
    case OP_bfe: return extract(type, a, (uint8_t)b, (uint8_t)c);
    case OP_bfi: return insert(a, b, (uint8_t)c, (uint8_t)sources[3]);
    case OP_bfind: return find_top_bit(i, a);
    case OP_brev: return reverse(a, type.bits);
    case OP_clz: return leading_zeros(a, type.bits);
    case OP_div: return divide(type, a, b);
    case OP_dp4a: return dot_bytes(i, a, b) + c;
    case OP_fns: return find_set_bit(a, (uint32_t)b, (int32_t)c);
    case OP_lop3: return look_up_bits(a, b, c, sources[3]);
    case OP_mad: return multiply(i, a, b) + c;
    case OP_max: return is_less ? b : a;
    case OP_min: return is_less ? a : b;
    case OP_mul: return multiply(i, a, b);
    case OP_mul24: return ptx_extend(narrow, a) * ptx_extend(narrow, b) >> (i->how == HOW_hi ? 16 : 0);
    case OP_neg: return -a;
    case OP_not: return ~a;
    case OP_or: return a | b;
    case OP_popc: return (uint64_t)__builtin_popcountll(a);
    case OP_prmt: return permute(b << 32 | a, c);
    case OP_rem: return a - divide(type, a, b) * b;
    case OP_sad: return c + (is_less ? b - a : a - b);
    case OP_setp: return compare(i, is_less, a == b, false);
    case OP_shf: return funnel_shift(i, a, b, (uint32_t)c);
    case OP_shl: return shift_left(a, (uint32_t)sources[1]);
    case OP_shr: return shift_right(type, a, (uint32_t)sources[1]);
    case OP_sub: return a - b;
    case OP_xor: return a ^ b;
    default: ptx_refuse(i);
    }
}

/* ---- Reals. They are worked in double, which is wide enough that rounding twice does no harm. ---- */

static double flush(const ptx_instruction *i, ptx_type type, double value)
{
    return ptx_has(i, FLAG_ftz) && type.bits == 32 && fabs(value) < 0x1p-126 ? copysign(0, value) : value;
}

static double decode(const ptx_instruction *i, ptx_type type, uint64_t bits)
{
    if (type.bits == 64) return (real_bits){.bits = bits}.real;
    if (type.bits == 16 && type.kind == 'f') return (double)(real_bits){.half_bits = (uint16_t)bits}.half;
    return flush(i, type, (real_bits){.single_bits = (uint32_t)bits << (32 - type.bits)}.single);
}

static uint64_t encode(const ptx_instruction *i, double value)
{
    if (ptx_has(i, FLAG_sat)) value = value > 0 ? fmin(value, 1) : 0;
    if (i->type.bits == 64) return (real_bits){.real = value}.bits;
    if (isnan(value)) return INT32_MAX >> (32 - i->type.bits);
    if (i->type.bits == 32) return (real_bits){.single = (float)flush(i, i->type, (float)value)}.single_bits;
    if (i->type.kind == 'f') return (real_bits){.half = (_Float16)value}.half_bits;
    /* Rounded to odd, a float can be rounded again. */
    const float nearest = (float)value;
    const uint32_t single =
        ((real_bits){.single = nearest}.single_bits - (fabsf(nearest) > fabs(value))) | (nearest != value);
    return (single + 0x7fff + (single >> 16 & 1)) >> 16;
}

/* -0 counts as less than +0. */
static double least(double a, double b)
{
    return a == b ? (signbit(a) ? a : b) : fmin(a, b);
}

static double compute_real(const ptx_instruction *i, double a, double b, double c)
{
    switch (i->opcode) {
    case OP_abs: return fabs(a);
    case OP_add: return a + b;
    case OP_copysign: return copysign(b, a);
    case OP_cos: return cos(a);
    case OP_div: return a / b;
    case OP_ex2: return exp2(a);
    case OP_fma: return i->type.bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case OP_lg2: return log2(a);
    case OP_max: return -least(-a, -b);
    case OP_min: return least(a, b);
    case OP_mul: return a * b;
    case OP_neg: return -a;
    case OP_rcp: return 1 / a;
    case OP_rsqrt: return 1 / sqrt(a);
    case OP_sin: return sin(a);
    case OP_sqrt: return sqrt(a);
    case OP_sub: return a - b;
    case OP_tanh: return tanh(a);
    default: ptx_refuse(i);
    }
}

/* ---- Conversions ---- */

static uint64_t saturate(ptx_type type, ptx_type source, double value)
{
    const bool is_signed = type.kind == 's';
    const double limit = ldexp(1, type.bits - is_signed);
    const uint64_t greatest = UINT64_MAX >> (64 - type.bits + is_signed);
    if (isnan(value)) return type.bits == 64 || source.bits == 64 ? UINT64_C(1) << (type.bits - 1) : 0;
    if (value >= limit) return greatest;
    if (value <= (is_signed ? -limit : 0)) return is_signed ? ~greatest : 0;
    return is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t convert(const ptx_instruction *i, uint64_t source)
{
    if (is_real(i->source_type)) {
        double value = decode(i, i->source_type, source);
        if (ptx_has(i, FLAG_rni)) value = nearbyint(value);
        if (ptx_has(i, FLAG_rzi)) value = trunc(value);
        if (ptx_has(i, FLAG_rmi)) value = floor(value);
        if (ptx_has(i, FLAG_rpi)) value = ceil(value);
        return is_real(i->type) ? encode(i, value) : saturate(i->type, i->source_type, value);
    }
    source = ptx_extend(i->source_type, source);
    const long double exact = i->source_type.kind == 's' ? (long double)(int64_t)source : (long double)source;
    if (is_real(i->type)) return encode(i, i->type.bits == 32 ? (float)exact : (double)exact);
    return ptx_has(i, FLAG_sat) ? saturate(i->type, i->source_type, (double)exact)
                                : ptx_extend(i->type, source);
}

/* Not inlined, so that none of it moves across a change of the rounding mode. */
__attribute__((noinline)) static uint64_t compute_rounded(const ptx_instruction *i, const uint64_t *sources)
{
    if (i->opcode == OP_cvt) return convert(i, sources[0]);
    const double a = decode(i, i->type, sources[0]), b = decode(i, i->type, sources[1]);
    if (i->opcode == OP_setp) return compare(i, a < b, a == b, isunordered(a, b));
    if (i->opcode == OP_set && i->source_type.kind == i->type.kind && i->source_type.bits == i->type.bits)
        return encode(i, compare(i, a < b, a == b, isunordered(a, b)));
    return encode(i, compute_real(i, a, b, decode(i, i->type, sources[2])));
}

/* cvt puts its first source in the upper half. */
static uint64_t compute_pair(const ptx_instruction *i, const uint64_t *sources)
{
    ptx_instruction single = *i;
    single.type = (ptx_type){.kind = i->type.kind, .bits = 16};
    if (i->source_type.is_pair) single.source_type = single.type;
    uint64_t pair = 0;
    for (int half = 0; half < 2; half++) {
        uint64_t parts[4] = {sources[1 - half]};
        for (int k = 0; k < 3 && i->opcode != OP_cvt; k++) parts[k] = (uint16_t)(sources[k] >> 16 * half);
        pair |= (uint64_t)(uint16_t)ptx_compute(&single, parts) << 16 * half;
    }
    return pair;
}

uint64_t ptx_compute(const ptx_instruction *i, const uint64_t *sources)
{
    if (i->type.is_pair) return compute_pair(i, sources);
    if (i->opcode == OP_selp) return sources[2] & 1 ? sources[0] : sources[1];
    if (i->opcode != OP_cvt && !is_real(i->type)) return compute_integer(i, sources);
    if (!(i->flags & (1U << FLAG_rz | 1U << FLAG_rm | 1U << FLAG_rp))) return compute_rounded(i, sources);
    fesetround(ptx_has(i, FLAG_rz) ? FE_TOWARDZERO : ptx_has(i, FLAG_rm) ? FE_DOWNWARD : FE_UPWARD);
    const uint64_t result = compute_rounded(i, sources);
    fesetround(FE_TONEAREST);
    return result;
}
