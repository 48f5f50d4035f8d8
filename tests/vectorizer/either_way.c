/* What the sweep cannot show: that the lowerings agree where the scalar engine may differ, and that the
 * shortcuts of lanes are exact at their extremes. */
#include "either_way.gw.h"
#include "test.h"

#include <gridwork/descriptor.h>
#include <math.h>
#include <stdio.h>

enum { ITEMS = 64 * MIXED_GROUP, INPUTS = 2 * ITEMS };

static gw_launch launch;
static float reals[INPUTS];
static int32_t numbers[INPUTS];

static void draw_inputs(void)
{
    static const float special[] = {0.0f, -0.0f, 1, -1, 3, 1e-41f, 1e30f, -2e7f, INFINITY, NAN};
    static const int32_t extreme[] = {0, 1, -1, INT32_MAX, INT32_MIN + 1, INT32_MAX - 1, 49, -49};
    uint64_t state = 7;
    for (size_t i = 0; i < INPUTS; i++) {
        const uint64_t bits = test_random(&state);
        reals[i] = i > 99 && bits % 8 == 0 ? special[bits / 8 % 10]
                                           : ldexpf((float)(int16_t)(bits >> 8), -(int)(bits >> 32 & 15) - 6);
        numbers[i] = bits % 4 == 0 ? extreme[bits / 4 % 8] : (int32_t)(bits >> 32) | 1;
    }
}

/* With the queues for lanes and for items, on each instruction set that this processor has. */
static void on_each_machine(void (*check)(gw_queue *const *queues))
{
    static const char *const isas[] = {"baseline", "x86-64-v3", "x86-64-v4"}, *const lowerings[] = {"lanes",
                                                                                                    "items"};
    launch = (gw_launch){.global_size = GW_DIM(ITEMS), .group_size = GW_DIM(MIXED_GROUP)};
    draw_inputs();
    for (size_t isa = 0; isa < 3; isa++) {
        gw_queue *queues[2];
        for (size_t i = 0; i < 2; i++) {
            char name[80];
            snprintf(name, sizeof name, "cpu,engine=vector,isa=%s,lowering=%s", isas[isa], lowerings[i]);
            gw_device *const device = gw_device_find(name);
            CHECK(device || isa > 0);
            if (!device) return;
            queues[i] = gw_queue_create(device, NULL);
        }
        check(queues);
        for (size_t i = 0; i < 2; i++) CHECK_OK(gw_queue_destroy(queues[i]));
    }
}

static bool is_same(double got, double want)
{
    return isnan(want) ? isnan(got) : got == want && !signbit(got) == !signbit(want);
}

TEST(the_kernels_have_both_lowerings)
{
    unsigned by_items = 0, by_lanes = 0;
    for (const gw_vector_code *code = maths_kernel.variants->vector; code->run; code++)
        ++*(code->isa & GW_VECTOR_BY_ITEMS ? &by_items : &by_lanes);
    CHECK(by_items > 0 && by_items == by_lanes);
    CHECK(!gw_device_find("cpu,lowering=both"));
    CHECK_CONTAINS(gw_last_error(), "the lowerings are lanes and items");
}

static void check_maths(gw_queue *const *queues)
{
    static float out[2][ITEMS * MATHS_RESULTS];
    for (size_t i = 0; i < 2; i++) {
        CHECK_OK(maths_launch(queues[i], launch, reals, out[i], 21.5f));
        CHECK_OK(gw_queue_wait(queues[i]));
    }
    for (size_t i = 0; i < (size_t)ITEMS * MATHS_RESULTS; i++)
        CHECK_MSG(is_same(out[0][i], out[1][i]), "result %zu of %a: %a in lanes, %a by items",
                  i % MATHS_RESULTS, (double)reals[i / MATHS_RESULTS], (double)out[0][i], (double)out[1][i]);
}

TEST(maths_has_the_same_bits_in_both)
{
    on_each_machine(check_maths);
}

static void check_remainders(gw_queue *const *queues)
{
    static float narrow[ITEMS];
    static double wide[ITEMS];
    for (size_t q = 0; q < 2; q++) {
        CHECK_OK(remainders_launch(queues[q], launch, reals, narrow, wide));
        CHECK_OK(gw_queue_wait(queues[q]));
        for (size_t i = 0; i < ITEMS; i++) {
            CHECK(is_same(narrow[i], fmodf(reals[i], reals[i + 1])));
            CHECK(is_same(wide[i], fmod((double)reals[i] * 1e6, (double)reals[i + 1] / 3)));
        }
    }
}

TEST(fmod_is_exact)
{
    on_each_machine(check_remainders);
}

static void check_quotients(gw_queue *const *queues)
{
    static const int32_t divisors[] = {1, -1, 3, 7, 49, -49, 641, 65537, INT32_MAX, INT32_MIN, INT32_MAX - 1};
    static int64_t out[ITEMS][3];
    for (size_t d = 0; d < 2 * sizeof divisors / sizeof *divisors; d++) {
        const int32_t divisor = divisors[d / 2];
        const int64_t offset = d % 2 ? INT64_C(1) << 40 : 0;
        CHECK_OK(quotients_launch(queues[0], launch, numbers, *out, divisor, offset));
        CHECK_OK(gw_queue_wait(queues[0]));
        for (size_t i = 0; i < ITEMS; i++) {
            CHECK_EQ(out[i][0], numbers[i] / divisor);
            CHECK_EQ(out[i][1], (uint32_t)numbers[i] % (uint32_t)divisor);
            CHECK_EQ(out[i][2], ((numbers[i] & INT32_MAX) + offset) / divisor);
        }
    }
}

TEST(division_by_a_shared_divisor_is_exact)
{
    on_each_machine(check_quotients);
}

static void check_like_the_scalar_engine(gw_queue *const *queues)
{
    static big_table given;
    static int32_t out[3][3][ITEMS];
    for (int i = 0; i < TABLE_VALUES; i++) given.values[i] = i;
    gw_queue *const scalar = gw_queue_create(gw_device_find("cpu,engine=scalar"), NULL);
    for (size_t q = 0; q < 3; q++) {
        gw_queue *const queue = q < 2 ? queues[q] : scalar;
        CHECK_OK(look_up_launch(queue, launch, numbers, out[q][0], given));
        CHECK_OK(mixed_launch(queue, launch, numbers, out[q][1], 3));
        CHECK_OK(unusual_launch(queue, launch, numbers, out[q][2]));
        CHECK_OK(gw_queue_wait(queue));
    }
    CHECK_OK(gw_queue_destroy(scalar));
    for (size_t q = 0; q < 2; q++)
        for (size_t k = 0; k < 3; k++)
            CHECK_MSG(memcmp(out[q][k], out[2][k], sizeof out[q][k]) == 0, "kernel %zu, lowering %zu", k, q);
}

TEST(tables_mixed_regions_and_builtins_give_what_the_scalar_engine_does)
{
    on_each_machine(check_like_the_scalar_engine);
}

static void check_address(gw_queue *const *queues)
{
    uint64_t addresses[2] = {0, 1};
    for (size_t q = 0; q < 2; q++) {
        CHECK_OK(find_table_launch(queues[q], (gw_launch){.global_size = GW_DIM(1)}, &addresses[q]));
        CHECK_OK(gw_queue_wait(queues[q]));
    }
    CHECK_EQ(addresses[0], addresses[1]);
}

TEST(a_constant_has_one_address)
{
    on_each_machine(check_address);
}
