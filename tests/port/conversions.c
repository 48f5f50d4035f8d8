#include "conversions.gw.h"
#include "data.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static bool on_amd(void)
{
    return strcmp(device_info.backend, "hip") == 0;
}

TEST(casts_saturate_at_32_bits)
{
    if (on_host() && !HAS_CLANG) test_skip("only clang can make the CPU's casts saturate");
    static const double in[] = {NAN, 3e9, -5, -3e9, 5e9, 300.5, -0.9, INFINITY};
    static const long long want[][4] = {{0, 0, 0, 0},       {INT_MAX, 3000000000, 0, -1}, {-5, 0, 0, -5},
                                        {INT_MIN, 0, 0, 0}, {INT_MAX, UINT_MAX, 255, -1}, {300, 300, 44, 300},
                                        {0, 0, 0, 0},       {INT_MAX, UINT_MAX, 255, -1}};
    long long *const out = device_zeros(2 * sizeof want);
    convert_to_integers_launch(queue, LINE_OF(1, COUNT(in)), device_copy_of(in, sizeof in), out);
    const long long *const got = download(out);
    /* GPUs disagree about a double that is a NaN, which comes first. */
    for (size_t i = on_host() ? 0 : 4; i < 8 * COUNT(in); i++)
        CHECK_MSG((on_amd() && i % 4 >= 2) || got[i] == want[i / 8][i % 4],
                  "cast %zu of %g gives %lld, not %lld", i % 8, in[i / 8], got[i], want[i / 8][i % 4]);
}

TEST(casts_saturate_at_64_bits)
{
    if (on_host() && !HAS_CLANG) test_skip("only clang can make the CPU's casts saturate");
    static const float in[] = {1e19F, -1e19F, 1e30F, -5, NAN};
    static const unsigned long long top = 1ULL << 63;
    const unsigned long long want[][2] = {
        {top - 1, (unsigned long long)1e19F}, {top, 0}, {top - 1, ULLONG_MAX}, {-5ULL, 0}, {top, top}};
    if (on_amd()) test_skip("AMD's GPUs have no such instruction");
    unsigned long long *const out = device_zeros(sizeof want);
    convert_to_wide_integers_launch(queue, LINE_OF(1, COUNT(in)), device_copy_of(in, sizeof in), out);
    CHECK_ARRAY(out, *want);
}
