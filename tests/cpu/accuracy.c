/* Measures each maths function against long double on both engines, prints the worst errors, and holds them
 * to the table in the manual. */
#include "accuracy.h"

#include "accuracy.gw.h"
#include "fixture.h"

#include <float.h>
#include <gridwork/types.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 4096, FULL_BATCHES = 256 };

typedef struct precision {
    int digits, min_exponent;
    long double greatest, least;
} precision;

static const precision precisions[2] = {{FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX, FLT_TRUE_MIN},
                                        {DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX, DBL_TRUE_MIN}};

#define AS_ROW(name, arguments, from, to) {#name, from, to},
static const struct {
    const char *name;
    double from, to;
} functions[] = {MATHS_FUNCTIONS(AS_ROW)};

static long double gw_rsqrtl(long double x)
{
    return 1 / sqrtl(x);
}

#define AS_CASE(name, arguments, from, to) \
    case MATHS_##name: return name##l arguments;

static long double reference(int function, long double x, long double y)
{
    switch (function) {
        MATHS_FUNCTIONS(AS_CASE)
    default: abort();
    }
}

static double error_in_ulp(long double got, long double want, const precision *p, bool any_zero)
{
    if (isnan(got) || isnan(want)) return isnan(got) && isnan(want) ? 0 : INFINITY;
    if (want == 0 && got == 0) return any_zero || !signbit(got) == !signbit(want) ? 0 : INFINITY;
    /* Infinity stands for the power of two after the greatest number. */
    const long double beyond = ldexpl(1, ilogbl(p->greatest) + 1);
    got = fminl(fmaxl(got, -beyond), beyond);
    want = fminl(fmaxl(want, -beyond), beyond);
    const int exponent = fabsl(want) < ldexpl(1, p->min_exponent) ? p->min_exponent : ilogbl(want) + 1;
    return (double)ldexpl(fabsl(got - want), p->digits - exponent);
}

/* Half are in the usual range, and half are any bit pattern. The first ones pair up all special values. */
static double sample(uint64_t *state, int function, bool wide, size_t index, bool is_y)
{
    const precision *p = &precisions[wide];
    const double specials[] = {0, 0.5, 1, 2, 2.5, 3, (double)p->least, (double)p->greatest, INFINITY, NAN};
    const size_t signed_count = 2 * COUNT(specials);
    if (index < signed_count * signed_count) {
        const size_t which = is_y ? index / signed_count : index % signed_count;
        return which % 2 ? -specials[which / 2] : specials[which / 2];
    }
    const uint64_t bits = test_random(state);
    if (index % 2) {
        const double any = wide ? gw_bits_to_double(bits) : gw_bits_to_float((uint32_t)bits);
        return isnan(any) ? NAN : any;
    }
    const double from = is_y ? -25 : functions[function].from, to = is_y ? 25 : functions[function].to;
    const double usual = from + (to - from) * ldexp((double)(bits >> 11), -53);
    return index % 16 == 0 && is_y ? rint(usual) : wide ? usual : (float)usual;
}

static double worst_error(gw_queue *const *queues, size_t queue_count, int function, bool wide)
{
    static double x[BATCH], y[BATCH], out[BATCH];
    static float narrow_x[BATCH], narrow_y[BATCH], narrow_out[BATCH];
    static long double want[BATCH];
    const gw_launch launch = {.global_size = GW_DIM(BATCH)};
    const bool any_zero = function == MATHS_fmin || function == MATHS_fmax;
    uint64_t state = (uint64_t)function;
    double worst = 0;
    for (size_t first = 0; first < (size_t)BATCH * (test_full() ? FULL_BATCHES : 1); first += BATCH) {
        for (size_t i = 0; i < BATCH; i++) {
            narrow_x[i] = (float)(x[i] = sample(&state, function, wide, first + i, false));
            narrow_y[i] = (float)(y[i] = sample(&state, function, wide, first + i, true));
            want[i] = reference(function, x[i], y[i]);
        }
        for (size_t q = 0; q < queue_count; q++) {
            CHECK_OK(
                wide ? apply_to_doubles_launch(queues[q], launch, function, x, y, out)
                     : apply_to_floats_launch(queues[q], launch, function, narrow_x, narrow_y, narrow_out));
            for (size_t i = 0; i < BATCH; i++) {
                const double got = wide ? out[i] : narrow_out[i];
                const double error = error_in_ulp(got, want[i], &precisions[wide], any_zero);
                CHECK_MSG(error < 100, "%s with x = %a, y = %a is %a, not %La", functions[function].name,
                          x[i], y[i], got, want[i]);
                worst = fmax(worst, error);
            }
        }
    }
    return worst;
}

/* From the row "| `name`, ... | float | double |". */
static void documented_bounds(const char *name, double bounds[2])
{
    char quoted[32], line[1024];
    snprintf(quoted, sizeof quoted, "`%s`", name);
    FILE *page = fopen(KERNELS_PAGE, "r");
    CHECK(page);
    bounds[0] = bounds[1] = -1;
    for (bool in_table = false; fgets(line, sizeof line, page);) {
        in_table = line[0] == '|' && (in_table || strstr(line, "ulp"));
        char *cell = in_table && strstr(line, quoted) ? strchr(line + 1, '|') : NULL;
        for (int wide = 0; cell && wide < 2; wide++, cell = strchr(cell, '|'))
            bounds[wide] = strtod(cell + 1, &cell);
    }
    fclose(page);
}

TEST(maths_errors_are_within_the_documented_bounds)
{
    if (LDBL_MANT_DIG <= DBL_MANT_DIG) test_skip("long double is no wider than double");
    static const char *const devices[] = {"cpu,threads=1,engine=scalar", "cpu,threads=1,isa=baseline",
                                          "cpu,threads=1,isa=x86-64-v3", "cpu,threads=1,isa=x86-64-v4"};
    gw_queue *queues[COUNT(devices)];
    size_t queue_count = 0;
    for (size_t i = 0; i < COUNT(devices); i++)
        if (i == 0 || gw_device_find(devices[i])) queues[queue_count++] = queue_on(devices[i]);
    int exceeded = 0;
    for (int function = 0; function < MATHS_COUNT; function++) {
        double bounds[2];
        documented_bounds(functions[function].name, bounds);
        printf("%-10s", functions[function].name);
        for (int wide = 0; wide < 2; wide++) {
            const double error = worst_error(queues, queue_count, function, wide);
            const bool within = error <= bounds[wide];
            printf(" %6.3f%s", error, within ? "" : " (over)");
            exceeded += !within;
        }
        putchar('\n');
    }
    CHECK_EQ(exceeded, 0);
}
