/* Maths, bit operations and 16-bit floating point. */
#include "items.gw.h"
#include "kernel_types.h"
#include "suite.h"

#include <float.h>
#include <gridwork/types.h>
#include <math.h>

enum { SAMPLES = 1000 };
#define PER_SAMPLE LAUNCH(.global_size = GW_DIM(SAMPLES))

#define MATHS_CASE(name, arguments) \
    case MATHS_##name: set_case(#name); return name##l arguments;

static long double reference(maths_function function, long double x, long double y)
{
    switch (function) {
        CORRECTLY_ROUNDED_MATHS(MATHS_CASE)
        COMMON_MATHS(MATHS_CASE)
        OTHER_MATHS(MATHS_CASE)
    default: set_case("gw_rsqrt"); return 1 / sqrtl(x);
    }
}

/* x is in (0, 16] and y in [-8, 8]. Both fit a float, and a quarter of y are whole or halfway. */
static void sample(uint64_t *state, double *x, double *y)
{
    *x = ldexp(random_between(state, 1, 1 << 24), -20 - (int)random_between(state, 0, 12));
    *y = random_between(state, 0, 3) ? ldexp(random_between(state, 0, 1 << 24), -20) - 8
                                     : random_between(state, 0, 32) / 2.0 - 8;
}

static void check_accuracy(maths_function function, double x, double y, double got, int digits)
{
    /* Room for the vendors' libraries, whose documented errors for these functions stay within it. */
    const long double allowed = function < MATHS_rsqrt ? 0.501L : 4;
    const long double want = reference(function, x, y);
    const long double ulp = want == 0 ? 0 : ldexpl(1, ilogbl(want) + 1 - digits);
    CHECK_MSG(fabsl(got - want) <= allowed * ulp, "%s with x = %a, y = %a is %a, not %La", this_case(), x, y,
              got, want);
}

TEST(float_maths)
{
    float x[SAMPLES], y[SAMPLES];
    uint64_t state = 1;
    for (size_t i = 0; i < SAMPLES; i++) {
        double wide_x, wide_y;
        sample(&state, &wide_x, &wide_y);
        x[i] = (float)wide_x, y[i] = (float)wide_y;
    }
    const float *const xs = device_copy_of(x, sizeof x), *const ys = device_copy_of(y, sizeof y);
    for (maths_function function = 0; function < MATHS_FUNCTIONS; function++) {
        float *const out = device_unwritten(sizeof x);
        CHECK_OK(float_maths_launch(queue, PER_SAMPLE, function, xs, ys, out));
        const float *const got = download(out);
        for (size_t i = 0; i < SAMPLES; i++) check_accuracy(function, x[i], y[i], got[i], FLT_MANT_DIG);
    }
}

TEST(double_maths)
{
    double x[SAMPLES], y[SAMPLES];
    uint64_t state = 2;
    for (size_t i = 0; i < SAMPLES; i++) sample(&state, &x[i], &y[i]);
    const double *const xs = device_copy_of(x, sizeof x), *const ys = device_copy_of(y, sizeof y);
    for (maths_function function = 0; function <= MATHS_pow; function++) {
        double *const out = device_unwritten(sizeof x);
        CHECK_OK(double_maths_launch(queue, PER_SAMPLE, function, xs, ys, out));
        const double *const got = download(out);
        for (size_t i = 0; i < SAMPLES; i++) check_accuracy(function, x[i], y[i], got[i], DBL_MANT_DIG);
    }
}

TEST(one_promotion_rule)
{
    const uint32_t want[] = {sizeof(float),  sizeof(double), sizeof(double), sizeof(float),
                             sizeof(double), sizeof(int),    sizeof(int),    3,
                             sizeof(float),  sizeof(float)};
    uint32_t *const out = device_unwritten(sizeof want);
    CHECK_OK(promotions_launch(queue, LAUNCH(.global_size = GW_DIM(1)), 3, 2, out));
    CHECK_ARRAY(out, want);
}

TEST(reals_split_into_parts_and_classes)
{
    const float specials[] = {0.0f, -0.0f, INFINITY, -INFINITY, NAN, FLT_MAX, -FLT_TRUE_MIN};
    float in[SAMPLES];
    gw_float4 want[SAMPLES] = {{0}};
    for (size_t i = 0; i < SAMPLES; i++) {
        const float x = in[i] = i % 3 ? ((float)i - 500) / 7 : specials[i % COUNT(specials)];
        int exponent = 0;
        if (isfinite(x)) want[i].x = frexpf(x, &exponent), want[i].y = modff(x, &want[i].z);
        want[i].w = (float)(8 * exponent + (isnan(x) ? 4 : 0) + (isinf(x) ? 2 : 0) + (signbit(x) ? 1 : 0));
    }
    gw_float4 *const out = device_unwritten(sizeof want);
    CHECK_OK(split_reals_launch(queue, PER_SAMPLE, device_copy_of(in, sizeof in), out));
    CHECK_ARRAY(out, &want[0].x);
}

TEST(reals_compare_and_classify_as_in_the_c_library)
{
    const float in[] = {0.0f, -0.0f, 1, -2, INFINITY, -INFINITY, NAN, FLT_MAX, FLT_MIN, -FLT_MIN / 2};
    int want[COUNT(in) * COUNT(in)];
    for (size_t i = 0; i < COUNT(want); i++) want[i] = REAL_RELATIONS(in[i % COUNT(in)], in[i / COUNT(in)]);
    int *const out = device_unwritten(sizeof want);
    CHECK_OK(compare_reals_launch(queue, LAUNCH(.global_size = GW_DIM(COUNT(in), COUNT(in))),
                                  device_copy_of(in, sizeof in), out));
    CHECK_ARRAY(out, want);
}

typedef struct bit_facts {
    uint64_t ones, leading, trailing, reversed;
} bit_facts;

static bit_facts study_bits(uint64_t value, unsigned width)
{
    bit_facts facts = {0, width, width, 0};
    for (unsigned bit = 0; bit < width; bit++) {
        if (!(value >> bit & 1)) continue;
        if (facts.ones++ == 0) facts.trailing = bit;
        facts.leading = width - 1 - bit;
        facts.reversed |= UINT64_C(1) << (width - 1 - bit);
    }
    return facts;
}

TEST(integer_functions)
{
    uint64_t in[SAMPLES], state = 3, *const want = host_zeros(INTEGER_RESULTS * sizeof in);
    for (size_t i = 0; i < SAMPLES; i++) {
        const uint64_t random = test_random(&state);
        const uint64_t wide = in[i] = i < 2 ? 0 - i : i % 2 ? random >> i / 2 % 64 : random << i / 2 % 64;
        const int64_t signed_wide = (int64_t)wide, signed_word = (int32_t)wide;
        const bit_facts of_word = study_bits(wide, 32), of_wide = study_bits(wide, 64);
        const uint64_t results[INTEGER_RESULTS] = {of_word.ones,
                                                   of_wide.ones,
                                                   of_word.leading,
                                                   of_wide.leading,
                                                   of_word.trailing,
                                                   of_wide.trailing,
                                                   of_word.reversed,
                                                   of_wide.reversed,
                                                   smaller((uint32_t)wide, 1u << 30),
                                                   wide >> 62 ? wide : UINT64_C(1) << 62,
                                                   (uint64_t)(signed_word < 5 ? signed_word : 5),
                                                   (uint64_t)(signed_wide > -5 ? signed_wide : -5),
                                                   (uint64_t)imaxabs(signed_word / 2),
                                                   (uint64_t)imaxabs(signed_wide / 2)};
        for (size_t k = 0; k < INTEGER_RESULTS; k++) want[k * SAMPLES + i] = results[k];
    }
    uint64_t *const out = device_unwritten(INTEGER_RESULTS * sizeof in);
    CHECK_OK(integer_functions_launch(queue, PER_SAMPLE, device_copy_of(in, sizeof in), out));
    CHECK_ARRAY(out, want);
}

/* ---- 16-bit floating point, from the definition of the formats ---- */

enum { HALF_FRACTION = 10, BFLOAT_FRACTION = 7, PATTERNS = 1 << 16, SIGN = 0x8000 };

static unsigned infinity_of(int fraction_bits)
{
    return 0x7fffu >> fraction_bits << fraction_bits;
}

/* Takes infinity for the next power of two, which is what rounding does. */
static double magnitude_of(unsigned bits, int fraction_bits)
{
    const int exponent = (int)(bits % SIGN) >> fraction_bits, bias = (1 << (14 - fraction_bits)) - 1;
    const unsigned fraction = bits % (1u << fraction_bits);
    if (exponent == 0) return ldexp(fraction, 1 - bias - fraction_bits);
    return ldexp(fraction + (1u << fraction_bits), exponent - bias - fraction_bits);
}

static float value_of(unsigned bits, int fraction_bits)
{
    const unsigned infinity = infinity_of(fraction_bits);
    const float magnitude = bits % SIGN > infinity    ? NAN
                            : bits % SIGN == infinity ? INFINITY
                                                      : (float)magnitude_of(bits, fraction_bits);
    return bits & SIGN ? -magnitude : magnitude;
}

static void check_same_real(float got, float want, unsigned bits)
{
    CHECK_MSG(isnan(want) ? isnan(got) : gw_float_to_bits(got) == gw_float_to_bits(want),
              "%s 0x%04x: got %a, not %a", this_case(), bits, got, want);
}

TEST(every_half_and_bfloat16_widens_exactly)
{
    uint16_t *const patterns = host_zeros(PATTERNS * sizeof *patterns);
    for (unsigned bits = 0; bits < PATTERNS; bits++) patterns[bits] = (uint16_t)bits;
    const void *const in = device_copy_of(patterns, PATTERNS * sizeof *patterns);
    float *const from_half = device_unwritten(PATTERNS * sizeof(float));
    float *const from_bfloat = device_unwritten(PATTERNS * sizeof(float));
    CHECK_OK(
        widen_16_bits_launch(queue, LAUNCH(.global_size = GW_DIM(PATTERNS)), in, in, from_half, from_bfloat));
    const float *const halves = download(from_half), *const bfloats = download(from_bfloat);
    set_case("half");
    for (unsigned bits = 0; bits < PATTERNS; bits++)
        check_same_real(halves[bits], value_of(bits, HALF_FRACTION), bits);
    set_case("bfloat16");
    for (unsigned bits = 0; bits < PATTERNS; bits++)
        check_same_real(bfloats[bits], value_of(bits, BFLOAT_FRACTION), bits);
}

/* Tries each value, the point halfway to the next, and the floats on either side of that. */
static void check_narrowing(int fraction_bits)
{
    enum { EXACT, BELOW_HALFWAY, HALFWAY, ABOVE_HALFWAY, POINTS, INPUTS = POINTS * PATTERNS };
    float *const in = host_zeros(INPUTS * sizeof *in), *const want = host_zeros(INPUTS * sizeof *want);
    for (unsigned bits = 0; bits < PATTERNS; bits++) {
        float *const from = &in[(size_t)POINTS * bits], *const to = &want[(size_t)POINTS * bits];
        const float value = value_of(bits, fraction_bits);
        for (int point = 0; point < POINTS; point++) from[point] = to[point] = value;
        if (isinf(value)) from[HALFWAY] = copysignf(FLT_MAX, value);
        if (isnan(value)) from[HALFWAY] = gw_bits_to_float(0x7f800001); /* its payload is all cut off */
        if (!isfinite(value)) continue;
        const double halfway =
            (magnitude_of(bits, fraction_bits) + magnitude_of(bits + 1, fraction_bits)) / 2;
        from[HALFWAY] = copysignf((float)halfway, value);
        from[BELOW_HALFWAY] = nextafterf(from[HALFWAY], 0);
        from[ABOVE_HALFWAY] = nextafterf(from[HALFWAY], copysignf(INFINITY, value));
        to[HALFWAY] = value_of(bits + bits % 2, fraction_bits);
        to[ABOVE_HALFWAY] = value_of(bits + 1, fraction_bits);
    }
    void *const halves = device_unwritten(INPUTS * sizeof(gw_half));
    void *const bfloats = device_unwritten(INPUTS * sizeof(gw_bfloat16));
    CHECK_OK(narrow_to_16_bits_launch(queue, LAUNCH(.global_size = GW_DIM(INPUTS)),
                                      device_copy_of(in, INPUTS * sizeof *in), halves, bfloats));
    const uint16_t *const got = download(fraction_bits == HALF_FRACTION ? halves : bfloats);
    set_case("at or just after");
    for (unsigned i = 0; i < INPUTS; i++)
        check_same_real(value_of(got[i], fraction_bits), want[i], i / POINTS);
}

TEST(floats_round_to_the_nearest_half)
{
    check_narrowing(HALF_FRACTION);
}

TEST(floats_round_to_the_nearest_bfloat16)
{
    check_narrowing(BFLOAT_FRACTION);
}
