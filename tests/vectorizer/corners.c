/* Values and launches at the edge of what vector code may assume, on each instruction set. */
#include "corners.gw.h"
#include "test.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ITEMS(count) ((gw_launch){.global_size = GW_DIM(count)})

enum { WORDS = 512, FILLER = 240 };

static gw_queue *queue;
static uint32_t p[WORDS];

static bool next_instruction_set(size_t round, const char **label)
{
    static const char *const names[] = {"cpu,engine=vector,isa=baseline", "cpu,engine=vector,isa=x86-64-v3",
                                        "cpu,engine=vector,isa=x86-64-v4"};
    if (queue) gw_queue_destroy(queue);
    gw_device *const device = round < COUNT(names) ? gw_device_find(*label = names[round]) : NULL;
    queue = device ? gw_queue_create(device, NULL) : NULL;
    return queue != NULL;
}

__attribute__((constructor)) static void use_each_instruction_set(void)
{
    test_next_round = next_instruction_set;
}

static uint32_t *filled(void)
{
    for (size_t i = 0; i < WORDS; i++) p[i] = FILLER;
    return p;
}

TEST(a_guard_keeps_an_id_of_zero_from_dividing)
{
    CHECK_OK(divide_by_global_id_launch(queue, ITEMS(256), filled()));
    for (uint32_t i = 0; i < WORDS; i++) CHECK_EQ(p[i], i % 256 ? FILLER / (i % 256) : FILLER);
    CHECK_OK(divide_by_signed_local_id_launch(queue, ITEMS(32), filled()));
    for (int i = 0; i < 32; i++) {
        CHECK_EQ((int)p[i], i == 3 ? FILLER : FILLER / (i - 3));
        CHECK_EQ((int)p[32 + i], i == 3 ? FILLER : FILLER % (i - 3));
    }
}

TEST(what_is_undefined_only_in_padding_changes_nothing)
{
    CHECK_OK(divide_by_zero_in_padding_launch(queue, ITEMS(24), filled()));
    for (uint32_t i = 0; i < 32; i++) CHECK_EQ(p[i], i < 24 ? FILLER / (24 - i) : FILLER);
    CHECK_OK(shift_too_far_in_padding_launch(queue, ITEMS(24), filled()));
    for (uint32_t i = 0; i < 24; i++) {
        const bool is_set = 0xabcdefU >> (23 - i) & 1;
        CHECK_EQ(p[i], is_set ? 1 : FILLER);
        CHECK_EQ(p[24 + i], is_set ? FILLER : 2);
    }
    CHECK_OK(count_zeros_of_zero_in_padding_launch(queue, ITEMS(24), filled()));
    for (uint32_t i = 0; i < 32; i++) CHECK_EQ(p[i], i > 16 && i < 24 ? 1 : FILLER);
    CHECK_OK(convert_too_much_in_padding_launch(queue, ITEMS(24), filled()));
    for (uint32_t i = 0; i < 32; i++) CHECK_EQ(p[i], i >= 12 && i < 24 ? 1 : FILLER);
}

TEST(a_guard_keeps_a_sum_from_overflowing)
{
    CHECK_OK(add_behind_guard_launch(queue, ITEMS(64), filled(), INT_MAX - 12, INT64_MAX - 12));
    for (uint32_t i = 0; i < 3 * 64; i++)
        CHECK_EQ(p[i], (i % 64 >= 5 && i % 64 <= 12) == (i < 128) ? 1 : FILLER);
}

TEST(a_bad_divisor_spoils_only_its_own_item)
{
    int divisors[64];
    for (int i = 0; i < 64; i++) divisors[i] = i % 4 < 2 ? -(i % 4) : i;
    CHECK_OK(divide_by_anything_launch(queue, ITEMS(64), filled(), divisors, INT_MIN, INT64_MIN));
    for (int i = 0; i < 64; i++) {
        if (i % 4 < 2) continue;
        CHECK_EQ((int)p[i], INT_MIN / i);
        CHECK_EQ(p[64 + i], (uint32_t)(INT64_MIN / i + INT64_MIN % i));
    }
}

TEST(groups_take_a_lock_and_wait_their_turn)
{
    memset(p, 0, sizeof p);
    CHECK_OK(add_under_lock_launch(queue, (gw_launch){.num_groups = GW_DIM(1000), .group_size = GW_DIM(1)}, p,
                                   p + 1));
    CHECK_EQ(p[1], 1000);

    enum { GROUPS = 16, TRIPS = 3 };
    static uint32_t ones[GROUPS * 256 * TRIPS];
    for (size_t i = 0; i < COUNT(ones); i++) ones[i] = 1;
    memset(p, 0, sizeof p);
    CHECK_OK(add_in_turn_launch(queue, (gw_launch){.num_groups = GW_DIM(GROUPS), .group_size = GW_DIM(256)},
                                p, ones, COUNT(ones)));
    CHECK_EQ(p[2], GROUPS * TRIPS);
}

TEST(an_item_gives_up_its_lock_while_its_neighbours_spin)
{
    memset(p, 0, sizeof p);
    CHECK_OK(add_under_lock_launch(queue, ITEMS(1000), p, p + 1));
    CHECK_EQ(p[1], 1000);

    static const uint32_t bin_counts[] = {5, 256};
    for (size_t i = 0; i < COUNT(bin_counts); i++) {
        const uint32_t count = bin_counts[i];
        memset(p, 0, sizeof p);
        CHECK_OK(add_under_bin_locks_launch(queue, ITEMS(count * 1000), p, count));
        for (uint32_t bin = 0; bin < count; bin++) CHECK_EQ(p[2 * bin + 1], 1000);
    }

    CHECK_OK(add_by_ticket_launch(queue, (gw_launch){.num_groups = GW_DIM(4)}, filled()));
    for (uint32_t i = 0; i < 120; i++) CHECK_EQ(p[i], 29 * 30 / 2 + i % 30);
}

TEST(arrays_are_aligned_as_declared)
{
    CHECK_OK(find_misalignments_launch(queue, ITEMS(100), filled()));
    for (size_t i = 0; i < 100; i++) CHECK_EQ(p[i], 0);
}

TEST(arrays_that_are_never_alive_together_share_their_room)
{
    const uint32_t count = 4096;
    CHECK_OK(use_tables_in_turn_launch(queue, ITEMS(50), filled(), count));
    for (uint32_t i = 0; i < 50; i++) {
        uint32_t x = i;
        for (int call = 0; call < (i % 3 ? 8 : 6); call++) x += x % count;
        CHECK_EQ(p[i], x + i * (x % count));
    }
}

/* Each of these and its negative. */
static size_t awkward_reals(double *reals)
{
    static const double sizes[] = {0,      0.9,    5,          200.5,  300,   70000,        0x1p31 - 0.5,
                                   0x1p31, 3e9,    3e9 + 0.75, 0x1p32, 5e9,   0x1p54 + 4e9, 0x1p63,
                                   1e19,   0x1p64, 1e30,       1e300,  1e-40, DBL_TRUE_MIN, INFINITY,
                                   NAN};
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) reals[i] = i % 2 ? -sizes[i / 2] : sizes[i / 2];
    return 2 * COUNT(sizes);
}

TEST(the_engines_agree_on_floats_that_do_not_fit_their_integers)
{
    double in[64];
    static uint64_t got[64][32], want[64][32];
    const size_t count = awkward_reals(in);
    gw_queue *const scalar = gw_queue_create(gw_device_find("cpu,engine=scalar"), NULL);
    for (size_t same = 0; same < count; same++) {
        CHECK_OK(convert_to_integers_launch(queue, ITEMS(count), *got, in, (int)same));
        CHECK_OK(convert_to_integers_launch(scalar, ITEMS(count), *want, in, (int)same));
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < 32; j++)
                CHECK_MSG(got[i][j] == want[i][j], "conversion %zu of %g gives %#llx, not %#llx", j,
                          in[j < 16 ? i : same], (unsigned long long)got[i][j],
                          (unsigned long long)want[i][j]);
    }
    CHECK_OK(gw_queue_destroy(scalar));
}

TEST(frexp_takes_any_number_apart)
{
    double in[64], fractions[128];
    int exponents[128];
    const size_t count = awkward_reals(in);
    CHECK_OK(take_apart_launch(queue, ITEMS(count), fractions, exponents, in));
    for (size_t i = 0; i < 2 * count; i++) {
        int exponent = 0;
        const double want = frexp(i % 2 ? (float)in[i / 2] : in[i / 2], &exponent);
        CHECK_MSG(isnan(want) ? isnan(fractions[i])
                              : fractions[i] == want && !signbit(fractions[i]) == !signbit(want),
                  "%a gives %a, not %a", in[i / 2], fractions[i], want);
        CHECK_EQ(exponents[i], exponent);
    }
}

TEST(a_reciprocal_root_that_all_items_share_is_no_estimate)
{
    static const float inputs[] = {0, -0.0F, INFINITY, 1e-40F, 1.02125394F};
    for (size_t i = 0; i < COUNT(inputs); i++) {
        float roots[2];
        CHECK_OK(reciprocal_root_of_one_value_launch(queue, ITEMS(2), roots, inputs[i]));
        CHECK_MSG(roots[1] == 1 / sqrtf(inputs[i]), "%a gives %a", (double)inputs[i], (double)roots[1]);
    }
}

TEST(a_power_of_a_constant_is_accurate)
{
    static const double exponents[] = {300.7, 211.3};
    double powers[4];
    CHECK_OK(powers_of_eight_launch(queue, ITEMS(2), powers, exponents));
    for (size_t i = 0; i < COUNT(powers); i++)
        CHECK(fabsl(powers[i] / powl(8, exponents[i == 2]) - 1) < 2 * DBL_EPSILON);
}

TEST(a_cube_is_within_one_ulp)
{
    static float cubes[1 << 16];
    for (size_t i = 0; i < COUNT(cubes); i++) cubes[i] = 1 + (float)i / 65537;
    CHECK_OK(cube_launch(queue, ITEMS(COUNT(cubes)), cubes));
    for (size_t i = 0; i < COUNT(cubes); i++) {
        const double x = 1 + (float)i / 65537, want = x * x * x;
        CHECK_MSG(fabs(cubes[i] - want) <= ldexp(FLT_EPSILON, ilogb(want)), "%a gives %a", x,
                  (double)cubes[i]);
    }
}

TEST(contraction_can_be_forbidden)
{
    double tenths[100];
    for (size_t i = 0; i < COUNT(tenths); i++) tenths[i] = 0.1;
    CHECK_OK(multiply_and_subtract_launch(queue, ITEMS(COUNT(tenths)), tenths, 10));
    for (size_t i = 0; i < COUNT(tenths); i++) CHECK(tenths[i] == 0);
}
