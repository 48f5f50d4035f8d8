#include "data.h"
#include "lookalikes.gw.h"

#include <float.h>
#include <math.h>

TEST(a_files_own_names_hide_the_built_in_ones)
{
    static const int want[] = {5, 7, 43, 8, 4, 8, 3, 9, 33};
    int *const out = device_zeros(sizeof want);
    hidden_names_launch(queue, LINE_OF(1, 1), out);
    CHECK_ARRAY(out, want);
}

TEST(the_parts_of_a_partition_know_their_rank_and_count)
{
    int want[64][3];
    for (int t = 0; t < 64; t++)
        want[t][0] = t % 2 ? 2 : 12, want[t][1] = 1, want[t][2] = 10 * (t % 32 % 3) + 3;
    int *const out = device_zeros(sizeof want);
    partition_ranks_launch(queue, LINE_OF(1, 64), out);
    CHECK_ARRAY(out, *want);
}

TEST(a_power_of_a_constant_is_accurate)
{
    if (!on_host()) test_skip("a GPU has its vendor's maths");
    float *const out = device_zeros(sizeof *out);
    power_of_eight_launch(queue, LINE_OF(1, 1), out, 40.1F);
    CHECK(fabs(*(const float *)download(out) / pow(8, 40.1F) - 1) < FLT_EPSILON);
}
