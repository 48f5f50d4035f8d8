/* Descriptors from earlier and later releases of gwcc. */
#include "fixtures.h"

/* ---- Version 1, as it was released. Never edit these, nor use the header's in their place. ---- */

typedef struct variant_1 {
    const char *params;
    const int32_t *param_values;
    const char *entry;
    const void *image_resources, *scalar, *vector;
    void **cache;
    uint32_t group_size[3], max_group_size[3], max_group_items, subgroup_size, min_resident_groups;
    uint32_t static_shared_bytes;
    const void *check;
} variant_1;

typedef struct argument_1 {
    const char *name, *type;
    uint32_t offset, bytes, alignment, flags;
    const void *values;
} argument_1;

typedef struct module_1 {
    const char *file;
    const void *kernels, *images;
    void **cache;
    uint32_t kernel_count, image_count;
    const void *variables;
    uint64_t variable_count;
} module_1;

typedef struct kernel_1 {
    uint32_t version, line;
    const char *name;
    const module_1 *module;
    const argument_1 *arguments;
    const char *const *param_names;
    const variant_1 *variants;
    uint32_t argument_count, argument_bytes, param_count, variant_count;
} kernel_1;

typedef struct item_1 {
    const void *group;
    uint32_t local_id[3], rank;
} item_1;

typedef struct scalar_code_1 {
    void (*run)(const void *arguments, const gw_scalar_item *item);
} scalar_code_1;

static uint32_t rank_of(const void *item)
{
    return ((const item_1 *)item)->rank;
}

static void store_rank(const void *arguments, const gw_scalar_item *item)
{
    (*(uint32_t *const *)arguments)[rank_of(item)] = rank_of(item);
}

static void store_square(const void *arguments, const gw_scalar_item *item)
{
    (*(uint32_t *const *)arguments)[rank_of(item)] = rank_of(item) * rank_of(item);
}

static void *caches[3];
static const variant_1 old_variants[] = {{.params = "POWER=1",
                                          .param_values = (const int32_t[]){1},
                                          .scalar = &(const scalar_code_1){store_rank},
                                          .cache = &caches[1],
                                          .group_size = {4, 1, 1}},
                                         {.params = "POWER=2",
                                          .param_values = (const int32_t[]){2},
                                          .scalar = &(const scalar_code_1){store_square},
                                          .cache = &caches[2],
                                          .group_size = {8, 1, 1}}};
/* What follows the module in memory is none of the library's business. */
static const struct {
    module_1 module;
    uint64_t neighbour;
} old_module = {{.file = "powers.gw.c", .cache = &caches[0]}, UINT64_MAX};
static const kernel_1 old_kernel = {
    .version = 1,
    .line = 3,
    .name = "powers",
    .module = &old_module.module,
    .arguments = &(const argument_1){"out", "uint32_t *", 0, sizeof(void *), sizeof(void *), 1, NULL},
    .param_names = (const char *const[]){"POWER", "powers.gw.c", ""},
    .variants = old_variants,
    .argument_count = 1,
    .argument_bytes = sizeof(void *),
    .param_count = 1,
    .variant_count = 2};

TEST(a_version_1_descriptor_is_read_whole)
{
    const gw_kernel *const kernel = (const void *)&old_kernel;
    CHECK_TEXT(gw_kernel_name(kernel), "powers");
    CHECK_EQ(gw_kernel_variant_count(kernel), 2);
    CHECK_TEXT(gw_kernel_variant_params(kernel, 1), "POWER=2");
    int32_t power = 0;
    CHECK_OK(gw_kernel_param_value(kernel, 1, "POWER", &power));
    CHECK_EQ(power, 2);
    const gw_plan plan =
        plan_of(kernel, like("h100"), LAUNCH(.num_groups = GW_DIM(3), .group_size = GW_DIM(8)));
    CHECK_EQ(plan.variant, 1);
    CHECK_FAILS(run(NULL, kernel, LAUNCH(.num_groups = GW_DIM(1))), GW_ERROR_INVALID,
                "powers: the queue is NULL");
}

TEST(a_version_1_kernel_runs)
{
    gw_device *const cpu = gw_device_find("cpu");
    if (!cpu) test_skip("%s", gw_last_error());
    gw_queue *const queue = queue_on(cpu);
    uint32_t values[8] = {0}, *const out = values;
    const gw_launch squares = {.num_groups = GW_DIM(1), .params = "POWER=2"};
    const gw_launch ranks = {.num_groups = GW_DIM(1), .params = "POWER=1"};
    CHECK_OK(
        gw_launch_kernel_sized(queue, (const void *)&old_kernel, &squares, sizeof squares, &out, sizeof out));
    CHECK_OK(
        gw_launch_kernel_sized(queue, (const void *)&old_kernel, &ranks, sizeof ranks, &out, sizeof out));
    CHECK_OK(gw_queue_wait(queue));
    for (uint32_t i = 0; i < COUNT(values); i++) CHECK_EQ(values[i], i < 4 ? i : i * i);
}

/* ---- Later ones ---- */

TEST(variants_that_have_grown_are_found_by_their_stride)
{
    static struct {
        gw_variant known;
        unsigned char unknown[24];
    } grown[3];
    const fake_variant variants[COUNT(grown)] = {
        {.limits.group_size = {32, 1, 1}, .params = "BLOCK=32,UNROLL=1", .values = {32, 1}},
        {.limits.group_size = {64, 1, 1}, .params = "BLOCK=64,UNROLL=1", .values = {64, 1}},
        {.limits.group_size = {96, 1, 1}, .params = "BLOCK=96,UNROLL=2", .values = {96, 2}}};
    gw_kernel *const kernel = make_variants(NULL, variants, COUNT(grown));
    memset(grown, 0xff, sizeof grown);
    for (size_t i = 0; i < COUNT(grown); i++) grown[i].known = kernel->variants[i];
    kernel->variants = &grown[0].known;
    ((gw_module *)kernel->module)->variant_stride = sizeof *grown;

    gw_device *const device = device_named("mock");
    CHECK_TEXT(gw_kernel_variant_params(kernel, 2), "BLOCK=96,UNROLL=2");
    int32_t block = 0;
    CHECK_OK(gw_kernel_param_value(kernel, 1, "BLOCK", &block));
    CHECK_EQ(block, 64);
    const gw_launch last = {.num_groups = GW_DIM(2), .params = "UNROLL=2"};
    CHECK_EQ(plan_of(kernel, device, last).variant, 2);
    CHECK_EQ(plan_of(kernel, device, last).group_size[0], 96);
    CHECK_FAILS(try_plan(kernel, device,
                         LAUNCH(.num_groups = GW_DIM(2), .group_size = GW_DIM(96), .params = "BLOCK=64")),
                GW_ERROR_LIMIT, "group_size (64, 1, 1) would fit");
    gw_queue *const queue = queue_on(device);
    for (int i = 0; i < 2; i++) CHECK_OK(run(queue, kernel, last));
    CHECK_EQ(mock.dispatches, 2);
}

TEST(a_descriptor_that_cannot_be_read_is_refused_with_the_reason)
{
    const gw_launch launch = {.global_size = GW_DIM(8)};
    gw_device *const device = device_named("mock");
    gw_kernel *const kernel = PLAIN_KERNEL();
    gw_module *const module = (gw_module *)kernel->module;
    module->flags = 1U << 31;
    CHECK_SAYS(try_plan(kernel, device, launch), GW_ERROR_IMAGE,
               "work: work.gw.c needs features (flags 0x80000000) that are newer than the library; upgrade "
               "Gridwork");
    module->flags = 0;
    module->variant_stride = 8;
    CHECK_FAILS(try_plan(kernel, device, launch), GW_ERROR_IMAGE, "no variant takes 8 bytes");
    module->variant_stride = sizeof(gw_variant) + 1;
    CHECK_FAILS(try_plan(kernel, device, launch), GW_ERROR_IMAGE, "the descriptor is corrupt");
    module->variant_stride = sizeof(gw_variant);
    CHECK_OK(try_plan(kernel, device, launch));
    kernel->version = 0;
    CHECK_FAILS(try_plan(kernel, device, launch), GW_ERROR_IMAGE, "has version 0");
}
