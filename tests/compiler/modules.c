/* What gwcc puts in a module's descriptors, and that its code runs. */
#include "signatures.gw.h"
#include "test.h"
#include "variants.gw.h"

#include <gridwork/descriptor.h>

extern const gw_module *const signatures;
gw_status run_first_twin(gw_queue *queue, int *result);
gw_status run_second_twin(gw_queue *queue, int *result);

static gw_queue *queue;

static void destroy_queue(void)
{
    gw_queue_destroy(queue);
}

static bool use_each_engine(size_t round, const char **label)
{
    static const char *const devices[] = {"cpu", "cpu,engine=scalar"};
    if (round > 0) destroy_queue();
    if (round == 2) return false;
    queue = gw_queue_create(gw_device_find(*label = devices[round]), NULL);
    return true;
}

__attribute__((constructor)) static void set_rounds(void)
{
    test_next_round = use_each_engine;
}

/* What a kernel whose one argument is `int *out` stores there. */
static int result_of(const gw_kernel *kernel, const char *params)
{
    int result = 0;
    int *const out = &result;
    const gw_launch launch = {.global_size = GW_DIM(1), .params = params};
    CHECK_OK(gw_launch_kernel_sized(queue, kernel, &launch, sizeof launch, &out, sizeof out));
    CHECK_OK(gw_queue_wait(queue));
    return result;
}

TEST(only_real_kernels_are_listed)
{
    CHECK_CONTAINS(signatures->file, "signatures.gw.c");
    CHECK_EQ(signatures->kernel_count, 3);
    CHECK(signatures->kernels[0] == &echo_kernel && signatures->kernels[2] == &store_line_kernel);
    CHECK_EQ(result_of(&store_line_kernel, NULL), store_line_kernel.line);
    CHECK_EQ(result_of(&store_definition_kernel, NULL), FROM_TARGET);
}

TEST(arguments_are_described)
{
    const gw_argument wanted[] = {
        {"small", "char", 0, 1, 1, 0, NULL},
        {"out", "record *", 8, 8, 8, GW_ARGUMENT_POINTER | GW_ARGUMENT_RESTRICT, NULL},
        {"padded", "tail", 16, 8, 4, 0, NULL},
        {"wide", "gw_float4", 32, 16, 16, 0, NULL},
        {"flag", "bool", 48, 1, 1, 0, NULL},
        {"matrix", "const double (*)[2]", 56, 8, 8, GW_ARGUMENT_POINTER | GW_ARGUMENT_CONST, NULL},
        {"unused", "samples", 64, 8, 8, GW_ARGUMENT_POINTER | GW_ARGUMENT_CONST, NULL},
    };
    CHECK_EQ(echo_kernel.argument_count, sizeof wanted / sizeof *wanted);
    CHECK_EQ(echo_kernel.argument_bytes, 80);
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        const gw_argument got = echo_kernel.arguments[i];
        CHECK_MSG(strcmp(got.name, wanted[i].name) == 0 && strcmp(got.type, wanted[i].type) == 0, "%s %s",
                  got.type, got.name);
        CHECK_EQ(got.offset, wanted[i].offset);
        CHECK_EQ(got.bytes, wanted[i].bytes);
        CHECK_EQ(got.alignment, wanted[i].alignment);
        CHECK_EQ(got.flags, wanted[i].flags);
    }
}

TEST(arguments_arrive)
{
    const double matrix[2][2] = {{1, 2}, {3, 4}};
    record got = {0};
    echo_launch(queue, (gw_launch){.global_size = GW_DIM(1)}, 'a', &got, (tail){-5, 'z'},
                (gw_float4){1, 2, 3, 4}, true, matrix, NULL);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(got.small == 'a' && got.padded.number == -5 && got.padded.letter == 'z');
    CHECK(got.wide.x == 1 && got.wide.w == 4 && got.flag && got.corner == 4);
}

TEST(one_parameter_feeds_the_array_the_limit_and_the_launch)
{
    CHECK_EQ(reverse_kernel.variant_count, 3);
    for (int i = 0; i < 3; i++) {
        const int block = 64 << i;
        int out[256] = {0};
        CHECK_EQ(reverse_kernel.variants[i].param_values[0], block);
        CHECK_EQ(reverse_kernel.variants[i].static_shared_bytes, 4 * block);
        reverse_launch(queue, (gw_launch){.num_groups = GW_DIM(1), .group_size = GW_DIM(block)}, out);
        CHECK_OK(gw_queue_wait(queue));
        CHECK_EQ(out[0], block - 1);
    }
}

TEST(requirements_drop_combinations_and_keep_the_order)
{
    const char *const params[] = {"BLOCK=-1,DEPTH=1", "BLOCK=-1,DEPTH=2", "BLOCK=2,DEPTH=1"};
    const int results[] = {-9, -8, 21}, most_items[] = {64, 64, 16};
    CHECK_EQ(pair_kernel.variant_count, 3);
    CHECK_EQ(pair_kernel.param_count, 2);
    CHECK_CONTAINS(pair_kernel.param_names[1], "DEPTH");
    for (size_t i = 0; i < 3; i++) {
        CHECK(strcmp(pair_kernel.variants[i].params, params[i]) == 0);
        CHECK_EQ(pair_kernel.variants[i].limits.max_group_items, most_items[i]);
        CHECK_EQ(result_of(&pair_kernel, params[i]), results[i]);
    }
}

TEST(limits_are_constant_expressions)
{
    const gw_declared_limits wanted = {{4, 8, 1}, {4, 8, 3}, 32, 64, 2}, none = {0};
    CHECK(memcmp(&limited_kernel.variants->limits, &wanted, sizeof wanted) == 0);
    CHECK(memcmp(&gamma_kernel.variants->limits, &none, sizeof none) == 0);
}

TEST(only_group_collectives_take_shared_bytes)
{
    CHECK_EQ(group_sum_kernel.variants->static_shared_bytes, 256);
    CHECK_EQ(subgroup_sum_kernel.variants->static_shared_bytes, 0);
}

TEST(a_header_makes_a_kernel_each_time_it_is_included)
{
    CHECK_EQ(result_of(&by_ten_kernel, "DEPTH=2"), 20);
    CHECK_EQ(result_of(&by_hundred_kernel, "DEPTH=1"), 100);
    CHECK_EQ(result_of(&by_hundred_kernel, "DEPTH=2"), 200);
}

TEST(a_kernel_may_share_its_name_with_a_library_function)
{
    CHECK_EQ(result_of(&gamma_kernel, NULL), gamma_kernel.line + 2);
}

TEST(kernels_of_one_name_in_two_libraries_stay_apart)
{
    int first = 0, second = 0;
    run_first_twin(queue, &first);
    run_second_twin(queue, &second);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(first == 1 && second == 2);
}

TEST(images_carry_their_checksums)
{
    const gw_module *const module = reverse_kernel.module;
    if (module->image_count == 0) test_skip("no GPU target is enabled");
    for (size_t i = 0; i < module->image_count; i++) {
        const gw_image *const image = &module->images[i];
        CHECK_EQ(image->version, GW_DESCRIPTOR_VERSION);
        CHECK_EQ(image->checksum, gw_image_checksum(image->data, image->bytes));
        if (strcmp(image->format, "ptx") == 0)
            CHECK_EQ(strlen(image->data) + 1, image->bytes);
        else
            CHECK_EQ(reverse_kernel.variants[2].image_resources[i].static_shared_bytes, 1024);
    }
}
