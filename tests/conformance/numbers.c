/* Random numbers, vectors, and kernels of several types. */
#include "numbers.gw.h"
#include "suite.h"

#include <gridwork/random.h>

TEST(random_bits_are_the_known_answers_of_philox)
{
    /* As published with Random123. */
    const gw_ulong3 keys[] = {{0, 0, 0},
                              {UINT64_MAX, UINT64_MAX, UINT64_MAX},
                              {0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88}};
    const uint32_t want[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8, 0x408f276d, 0x41c83b0e,
                             0xa20bc7c6, 0x6d5451fd, 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
    gw_uint4 *const bits = device_unwritten(sizeof want);
    CHECK_OK(draw_launch(queue, LAUNCH(.global_size = GW_DIM(3)), device_copy_of(keys, sizeof keys), bits));
    CHECK_ARRAY(bits, want);
}

/* The first 16 have each word all zeros or all ones. */
static gw_uint4 sample_bits(uint32_t i)
{
    if (i >= 16) return gw_random_bits(1, 2, i);
    return gw_make_uint4(0 - (i & 1), 0 - (i >> 1 & 1), 0 - (i >> 2 & 1), 0 - (i >> 3));
}

static void check_normal_pair(double x, double y, double u, double turn, uint32_t quarters, double precision)
{
    const double radius = sqrt(-2 * log(u)), angle = (turn - 0.5 + (quarters & 3)) * acos(0.0);
    CHECK_MSG(hypot(x - radius * cos(angle), y - radius * sin(angle)) <= precision * radius,
              "%a and %a give %a and %a", u, turn, x, y);
}

TEST(uniform_and_normal_values_have_the_bits_of_the_hosts)
{
    enum { N = 500 };
    gw_uint4 bits[N];
    gw_float4 floats[N][2];
    gw_double2 doubles[N][2];
    for (uint32_t i = 0; i < N; i++) {
        const gw_uint4 b = bits[i] = sample_bits(i);
        const gw_float4 u = floats[i][0] = gw_uniform_float4(b), n = floats[i][1] = gw_normal_float4(b);
        const gw_double2 wide_u = doubles[i][0] = gw_uniform_double2(b);
        const gw_double2 wide_n = doubles[i][1] = gw_normal_double2(b);
        CHECK(u.x == (float)(b.x >> 8) * 0x1p-24f && u.z == (float)(b.z >> 8) * 0x1p-24f);
        CHECK(wide_u.x == (double)(((uint64_t)b.y << 32 | b.x) >> 11) * 0x1p-53);
        check_normal_pair(n.x, n.y, (float)(b.x | 1) * 0x1p-32, u.y, b.y, 4e-7);
        check_normal_pair(n.z, n.w, (float)(b.z | 1) * 0x1p-32, u.w, b.w, 4e-7);
        check_normal_pair(wide_n.x, wide_n.y, 1 - wide_u.x, wide_u.y, b.z, 2e-15);
    }
    gw_float4 *const got_floats = device_unwritten(sizeof floats);
    gw_double2 *const got_doubles = device_unwritten(sizeof doubles);
    CHECK_OK(shape_bits_launch(queue, LAUNCH(.global_size = GW_DIM(N)), device_copy_of(bits, sizeof bits),
                               got_floats, got_doubles));
    CHECK_ARRAY(got_floats, &floats[0][0].x);
    CHECK_ARRAY(got_doubles, &doubles[0][0].x);
}

TEST(any_number_converts_to_float)
{
    /* By way of a double, the last but one would round down. */
    const float want[] = {7, 0.5f, -3, 0.1f, -5, 0x1.000002p63f, 7};
    float *const out = device_copy_of((const float[COUNT(want)]){7}, sizeof want);
    CHECK_OK(make_floats_launch(queue, LAUNCH(.global_size = GW_DIM(6)), gw_to_half(0.5f), gw_to_bfloat16(-3),
                                0.1, -5, 0x8000008000000001, out));
    CHECK_ARRAY(out, want);
}

TEST(groups_and_grids_reduce_vectors_by_component)
{
    enum { GROUP = 64, N = 3 * GROUP };
    gw_float3 groups[N], *const got_groups = device_unwritten(sizeof groups);
    gw_int2 grid[N], *const got_grid = device_unwritten(sizeof grid);
    for (int i = 0; i < N; i++) {
        const int first = i - i % GROUP, sum = GROUP * first + GROUP * (GROUP - 1) / 2;
        groups[i] = gw_make_float3((float)sum, 0.5f * (float)GROUP, (float)-sum);
        grid[i] = gw_make_int2(N * (N - 1) / 2, 2 * N);
    }
    const gw_status status =
        sum_vectors_launch(queue, LAUNCH(.global_size = GW_DIM(N)), got_groups, got_grid);
    skip_if_unsupported(status);
    CHECK_OK(status);
    CHECK_ARRAY(got_groups, &groups->x);
    CHECK_ARRAY(got_grid, &grid->x);
}

TEST(a_kernel_of_two_types_reduces_vectors_of_each)
{
    enum { N = 128 };
    gw_double4 reals[N], *const got_reals = device_unwritten(sizeof reals);
    gw_uint4 words[N], *const got_words = device_unwritten(sizeof words);
    for (uint32_t i = 0; i < N; i++) {
        const uint32_t high = i | 1, low = high - 1;
        reals[i] = gw_make_double4(0.25 * high, 999 - 0.25 * low, 7, 0.5 * high);
        words[i] = gw_make_uint4(3 * high, 999 - 3 * low, 7, 6 * high);
    }
    CHECK_OK(greatest_of_pair_launch(queue, LAUNCH(.global_size = GW_DIM(N)), 0.25, got_reals));
    CHECK_OK(greatest_of_pair_launch(queue, LAUNCH(.global_size = GW_DIM(N)), 3, got_words));
    CHECK_ARRAY(got_reals, &reals->x);
    CHECK_ARRAY(got_words, &words->x);
}
