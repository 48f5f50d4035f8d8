/* Kernels under GW_TYPES run, and their callers get the ones that they mean. */
#include "reals.gw.h"
#include "signed_words.gw.h"
#include "test.h"
#include "usual_words.gw.h"

#include <gridwork/descriptor.h>
#include <stdio.h>

extern const gw_module *const reals;

static gw_queue *queue;
static gw_launch one;

static bool use_each_engine(size_t round, const char **label)
{
    static const char *const devices[] = {"cpu", "cpu,engine=scalar"};
    gw_queue_destroy(queue);
    if (round == 2) return false;
    queue = gw_queue_create(gw_device_find(*label = devices[round]), NULL);
    return true;
}

__attribute__((constructor)) static void set_rounds(void)
{
    one.global_size = GW_DIM(1);
    test_next_round = use_each_engine;
}

TEST(each_type_has_its_own_kernels_and_variants)
{
    CHECK_EQ(reals->kernel_count, 1 + 2 * 8);
    CHECK(reals->kernels[0] == &untyped_kernel && reals->kernels[16] == &total_double_kernel);
    CHECK_CONTAINS(gw_kernel_name(&axpy_double_kernel), "axpy_double");
    CHECK_EQ(strcmp(axpy_double_kernel.arguments[1].type, "const double *"), 0);
    CHECK_EQ(strcmp(unpack_float_kernel.arguments[2].type, "gw_float4 *"), 0);
    CHECK_EQ(axpy_float_kernel.variant_count, 2);
    CHECK_EQ(axpy_double_kernel.variant_count, 1);
}

TEST(pointers_pick_and_numbers_convert)
{
    float x[] = {3, 6}, y[] = {0, 0};
    const double wide_x[] = {1};
    double wide_y[] = {0};
    axpy_launch(queue, (gw_launch){.global_size = GW_DIM(2, 1), .params = "COPIES=2"}, 2.0, x, y);
    axpy_launch(queue, (gw_launch){.global_size = GW_DIM(1), .params = "COPIES=2"}, 5, NULL, y);
    axpy_launch(queue, one, 1.0f, wide_x, (void *)wide_y);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(y[0] == 12 && y[1] == 4 && wide_y[0] == 1.0 / 3);

    gw_launch best;
    double *const sum = gw_alloc(gw_queue_device(queue), sizeof *sum);
    gw_copy(queue, sum, wide_y, sizeof *sum);
    CHECK_OK(axpy_tune(queue, one, &(gw_tune_options){0}, &best, 1, wide_x, sum));
    gw_free(sum);
    CHECK_CONTAINS(best.params, "COPIES=1");
}

TEST(structs_are_declared_for_each_type)
{
    const particle_float narrow = {.place = {1, 2, 3}, .mass = 4, .lanes[LANES_float - 1] = 5};
    const particle_double wide = {.place = {1, 2, 0.1}, .mass = 0.2, .lanes[LANES_double - 1] = 0.3};
    gw_float4 parts;
    gw_double4 wide_parts;
    double mass = 0;
    unpack_launch(queue, one, &narrow, (gw_int2){10, 20}, &parts, 1);
    unpack_launch(queue, one, &wide, (gw_int2){10, 20}, &wide_parts, 2);
    by_value_launch(queue, one, &mass, wide);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(parts.x == 3 && parts.y == 4 && parts.z == 5 && parts.w == 21);
    CHECK(wide_parts.x == 0.1 && wide_parts.y == 0.2 && wide_parts.z == 0.3 && wide_parts.w == 22);
    CHECK(mass == 0.2);
}

TEST(a_pointer_picks_wherever_the_kernel_adds_const)
{
    double two = 2;
    int bytes = 0;
    measure_float narrow = {0}, *list[] = {&narrow};
    hidden_const_launch(queue, one, &two, &bytes);
    listed_launch(queue, one, list);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(bytes == 16 && narrow.size == sizeof(float));
}

TEST(a_number_picks_where_nothing_else_can)
{
    int bytes[4] = {0};
    by_number_launch(queue, one, 1.0f, &bytes[0]);
    by_number_launch(queue, one, 1.0, &bytes[1]);
    by_name_double_launch(queue, one, &bytes[2]);
    untyped_launch(queue, (gw_launch){.global_size = GW_DIM(1), .params = "N=8"}, &bytes[3]);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(bytes[0] == 4 && bytes[1] == 8 && bytes[2] == 8 && bytes[3] == 8);
}

TEST(a_failed_assert_names_the_type_and_the_line)
{
    int bytes = 1;
    gw_queue *const own = gw_queue_create(gw_queue_device(queue), NULL);
    by_name_double_launch(own, one, &bytes);
    CHECK(gw_queue_wait(own) != GW_OK);
    CHECK_CONTAINS(gw_last_error(), "by_name_double");
    char place[32];
    snprintf(place, sizeof place, "reals.gw.c:%u", by_name_double_kernel.line + 2);
    CHECK_CONTAINS(gw_last_error(), place);
    gw_queue_destroy(own);
}

TEST(grids_keep_their_shared_data_for_each_type)
{
    const gw_launch launch = {.global_size = GW_DIM(96), .group_size = GW_DIM(32)};
    float narrow[96];
    double wide[96];
    for (int i = 0; i < 96; i++) wide[i] = narrow[i] = (float)i;
    total_launch(queue, launch, narrow);
    total_launch(queue, launch, wide);
    CHECK_OK(gw_queue_wait(queue));
    for (int i = 0; i < 96; i++) CHECK(narrow[i] == (float)(4560 + i) && wide[i] == 4560 + i);
}

TEST(one_file_is_built_twice_and_types_may_be_of_several_words)
{
    uint32_t narrow = 0;
    unsigned long long wide = 0;
    gw_half half = {0};
    usual_fill_launch(queue, one, &narrow, 7);
    usual_fill_unsigned_long_long_launch(queue, one, &wide, 1ULL << 40);
    usual_fill_launch(queue, one, &half, gw_to_half(0.5f));
    int8_t small = 0;
    signed_fill_launch(queue, one, &small, -3);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(small == -3 && narrow == 7 && wide == 1ULL << 40 && gw_to_float(half) == 0.5f);
}
