#include "conversions.gw.h"
#include "data.h"

#include <limits.h>
#include <math.h>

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
    for (size_t i = 0; i < 8 * COUNT(in); i++)
        CHECK_MSG(got[i] == want[i / 8][i % 4], "cast %zu of %g gives %lld, not %lld", i % 8, in[i / 8],
                  got[i], want[i / 8][i % 4]);
}
