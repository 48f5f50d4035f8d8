/* Images, entries, ids, arguments and asserts, against the doubles. */
#include "fixture.h"
#include "host_thread.h"
#include "kernels.gw.h"

#include <gridwork/kernel/gpu_abi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static gw_status launch_copy(gw_queue *queue, const kernel_copy *copy)
{
    const gw_launch launch = {.num_groups = GW_DIM(1), .group_size = GW_DIM(64)};
    const void *const argument = NULL;
    gw_launch_kernel_sized(queue, &copy->kernel, &launch, sizeof launch, (const void *)&argument,
                           sizeof argument);
    return gw_queue_wait(queue);
}

/* ---- Images ---- */

static const char *image_for(const char *device_name)
{
    CHECK_OK(plain_launch(open_queue(device_name), (gw_launch){.global_size = GW_DIM(64)}, NULL));
    CHECK_OK(gw_free(gw_alloc(gw_device_find(device_name), 1)));
    return last_launch.entry->target;
}

DOUBLE_TEST(each_device_gets_its_own_image)
{
    CHECK_CONTAINS(image_for(tested->backend), tested->is_cuda ? "sm_80" : "gfx90a");
    CHECK_CONTAINS(image_for(tested->second_device), tested->devices[1]);
}

static void choose_near_images(void)
{
    fake->devices[0] = "sm_89";
    fake->devices[1] = "sm_120";
    CHECK_CONTAINS(image_for("cuda:0"), "sm_80");
    CHECK_CONTAINS(image_for("cuda:1"), "compute_80");
    /* For PTX, only the driver knows. */
    gw_plan plan;
    CHECK_OK(gw_plan_launch(&plain_kernel, gw_device_find("cuda:1"), (gw_launch){.global_size = GW_DIM(64)},
                            &plan));
    CHECK_EQ(plan.registers, DOUBLE_REGISTERS);

    static kernel_copy copy;
    copy_kernel(&copy, &plain_kernel);
    fake->refused_target = "sm_80";
    CHECK_OK(launch_copy(open_queue("cuda:0"), &copy));
    CHECK_CONTAINS(last_launch.entry->target, "compute_80");
}

static void match_features(void)
{
    static kernel_copy matching, opposite;
    copy_kernel(&matching, &plain_kernel);
    copy_kernel(&opposite, &plain_kernel);
    for (uint32_t i = 0; i < matching.module.image_count; i++) {
        if (strcmp(matching.images[i].target, "gfx90a") != 0) continue;
        matching.images[i].target = "gfx90a:xnack-";
        opposite.images[i].target = "gfx90a:xnack+";
    }
    CHECK_OK(launch_copy(open_queue("hip"), &matching));
    CHECK_FAILS(launch_copy(open_queue("hip"), &opposite), GW_ERROR_IMAGE, "gfx90a:xnack+");
}

DOUBLE_TEST(the_nearest_image_that_can_run_is_chosen)
{
    tested->is_cuda ? choose_near_images() : match_features();
}

DOUBLE_TEST(a_missing_image_names_the_target_to_add)
{
    fake->devices[0] = tested->is_cuda ? "sm_75" : "gfx908:sramecc+:xnack-";
    CHECK_FAILS(plain_launch(open_queue(tested->backend), (gw_launch){.global_size = GW_DIM(1)}, NULL),
                GW_ERROR_IMAGE,
                tested->is_cuda ? "Add sm_75 to GW_CUDA_ARCHS" : "Add gfx908 to GW_HIP_ARCHS");
    CHECK_CONTAINS(gw_last_error(), "kernels.gw.c");
}

DOUBLE_TEST(images_of_every_version_up_to_the_librarys_run)
{
    static kernel_copy copies[GW_DESCRIPTOR_VERSION + 2];
    for (uint32_t version = 0; version <= GW_DESCRIPTOR_VERSION + 1; version++) {
        kernel_copy *const copy = &copies[version];
        copy_kernel(copy, &plain_kernel);
        for (uint32_t i = 0; i < copy->module.image_count; i++) copy->images[i].version = version;
        if (version >= 1 && version <= GW_DESCRIPTOR_VERSION)
            CHECK_OK(launch_copy(open_queue(tested->backend), copy));
        else
            CHECK_FAILS(launch_copy(open_queue(tested->backend), copy), GW_ERROR_IMAGE, "has version");
    }
}

DOUBLE_TEST(a_corrupt_image_never_reaches_the_driver)
{
    gw_queue *const queue = open_queue(tested->backend);
    static kernel_copy copy;
    copy_kernel(&copy, &plain_kernel);
    for (uint32_t i = 0; i < copy.module.image_count; i++) {
        unsigned char *const bytes = malloc(copy.images[i].bytes);
        CHECK(bytes);
        copy.images[i].data = memcpy(bytes, copy.images[i].data, copy.images[i].bytes);
        bytes[copy.images[i].bytes / 2] ^= 1;
    }
    CHECK_FAILS(launch_copy(queue, &copy), GW_ERROR_IMAGE, "kernels.gw.c is corrupt");

    for (uint32_t i = 0; i < copy.module.image_count; i++) {
        free((void *)copy.images[i].data);
        copy.images[i] = (gw_image){GW_DESCRIPTOR_VERSION,
                                    gw_image_checksum("junk", 5),
                                    copy.images[i].format,
                                    copy.images[i].target,
                                    "junk",
                                    5};
    }
    CHECK_FAILS(launch_copy(queue, &copy), GW_ERROR_IMAGE,
                tested->is_cuda ? "CUDA_ERROR_INVALID_IMAGE" : "hipErrorInvalidImage");

    copy_kernel(&copy, &plain_kernel);
    copy.variant.entry = "absent";
    CHECK_FAILS(launch_copy(queue, &copy), GW_ERROR_IMAGE, "plain: cannot be loaded");
}

/* ---- Arguments and shared memory ---- */

static void check_arguments(gw_queue *queue, int items, uint32_t first)
{
    float target = 0, *const pointer = &target;
    const padded pair = {123456, 'p'};
    const gw_float4 quad = {1, 2, 3, 4};
    const short last = -7;
    CHECK_OK(mixed_launch(queue, (gw_launch){.global_size = GW_DIM(items), .group_size = GW_DIM(64)}, 'a',
                          pointer, pair, quad, last));
    CHECK_OK(gw_queue_wait(queue));
    const void *const values[] = {"a", (const void *)&pointer, &pair, &quad, &last};
    const size_t significant_bytes[] = {1, sizeof pointer, sizeof(int) + 1, sizeof quad, sizeof last};
    const double_entry *const entry = last_launch.entry;
    CHECK_EQ(entry->parameter_count, first + 5);
    if (first == 1) CHECK(entry->offsets[0] == 0 && entry->sizes[0] == sizeof(gw_impl_gpu_dispatch));
    for (uint32_t i = 0; i < 5; i++) {
        CHECK_EQ(entry->sizes[first + i], mixed_kernel.arguments[i].bytes);
        CHECK(memcmp(last_launch.parameters + entry->offsets[first + i], values[i], significant_bytes[i]) ==
              0);
    }
}

DOUBLE_TEST(arguments_arrive_whole_and_only_short_groups_add_one)
{
    if (tested->is_cuda) fake->devices[1] = "sm_120";
    gw_queue *const queues[] = {open_queue(tested->backend), open_queue(tested->second_device)};
    for (size_t i = 0; i < 2; i++) {
        check_arguments(queues[i], 128, 0);
        check_arguments(queues[i], 100, 1);
    }
}

DOUBLE_TEST(shared_memory_opts_in_up_to_the_limit)
{
    const char *const names[] = {tested->backend, tested->second_device};
    for (size_t device = 0; device < 2; device++) {
        gw_queue *const queue = open_queue(names[device]);
        gw_launch launch = {.group_size = GW_DIM(64), .global_size = GW_DIM(64)};
        gw_plan plan;
        gw_device_info info;
        CHECK_OK(gw_device_get_info(gw_queue_device(queue), &info));
        CHECK_OK(gw_plan_launch(&both_shared_kernel, gw_queue_device(queue), launch, &plan));
        CHECK(plan.static_shared_bytes >= 4 && plan.static_shared_bytes <= 16);
        const size_t most = info.max_shared_bytes - plan.static_shared_bytes, sizes[] = {49152, 4, most};
        for (size_t i = 0; i < 6; i++) {
            launch.global_size = GW_DIM(64 + i / 3);
            launch.shared_bytes = sizes[i % 3];
            CHECK_OK(both_shared_launch(queue, launch, NULL));
            CHECK_OK(gw_queue_wait(queue));
            CHECK_EQ(last_launch.shared_bytes, sizes[i % 3]);
        }
        launch.shared_bytes = most + 1;
        CHECK_EQ(both_shared_launch(queue, launch, NULL), GW_ERROR_LIMIT);
    }
    CHECK_EQ(fake->shared_limits_lowered, 0);
}

DOUBLE_TEST(a_warm_launch_neither_allocates_nor_synchronises)
{
    gw_queue *const queue = open_queue(tested->backend);
    gw_launch launch = {.group_size = GW_DIM(64), .global_size = GW_DIM(64)};
    CHECK_OK(plain_launch(queue, launch, NULL));
    CHECK_OK(asserts_launch(queue, launch, NULL));
    const double_control before = *fake;
    CHECK_OK(plain_launch(queue, launch, NULL));
    CHECK_OK(asserts_launch(queue, launch, NULL));
    launch.global_size = GW_DIM(65);
    CHECK_OK(plain_launch(queue, launch, NULL));
    CHECK_EQ(fake->allocations, before.allocations);
    CHECK_EQ(fake->synchronisations, before.synchronisations);
    CHECK_EQ(fake->calls - before.calls, 3 * (tested->is_cuda ? 4 : 2));
}

/* ---- Ids ---- */

static struct {
    uint64_t global_size[3];
    unsigned group_size[3];
    bool is_shaped;
    unsigned char *visits; /* for each item; NULL to check only each dispatch's last block */
    uint64_t items, last_id;
} expected;

static void check_thread(const host_thread *thread, unsigned rank)
{
    item_ids ids;
    if (!read_ids(thread, &ids)) return;
    uint64_t index = 0;
    unsigned local_rank = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const uint64_t total = expected.global_size[axis], full = expected.group_size[axis];
        const uint64_t start = ids.group_id[axis] * full;
        CHECK(ids.global_size[axis] == total && ids.full_group_size[axis] == full);
        CHECK_EQ(ids.num_groups[axis], (total + full - 1) / full);
        CHECK_EQ(ids.group_size[axis], total - start < full ? total - start : full);
        CHECK(ids.local_id[axis] < ids.group_size[axis] && ids.global_id[axis] < total);
        CHECK_EQ(ids.global_id[axis], start + ids.local_id[axis]);
        index = index * total + ids.global_id[axis];
        local_rank = local_rank * ids.group_size[axis] + ids.local_id[axis];
    }
    CHECK(local_rank == rank && ids.subgroup_id == rank / 32);
    if (expected.visits) CHECK_EQ(expected.visits[index]++, 0);
    expected.items++;
    expected.last_id = index;
}

static void unflatten(uint64_t index, const unsigned extent[3], unsigned id[3])
{
    for (int axis = 0; axis < 3; index /= extent[axis++]) id[axis] = (unsigned)(index % extent[axis]);
}

static int check_ids(const double_launch *launch)
{
    host_thread thread = {.launch = launch, .is_shaped = expected.is_shaped};
    const uint64_t blocks = (uint64_t)launch->blocks[0] * launch->blocks[1] * launch->blocks[2];
    for (uint64_t block = expected.visits ? 0 : blocks - 1; block < blocks; block++) {
        unflatten(block, launch->blocks, thread.block);
        for (unsigned rank = 0; rank < launch->threads[0] * launch->threads[1] * launch->threads[2]; rank++) {
            unflatten(rank, launch->threads, thread.thread);
            check_thread(&thread, rank);
        }
    }
    return note_launch(launch);
}

/* Gives the number of dispatches. */
static size_t check_launch(gw_queue *queue, const gw_kernel *kernel, gw_dim global, gw_dim group)
{
    const uint64_t items = (uint64_t)(global.x * global.y * global.z);
    const bool checks_all = items < 1 << 20;
    expected = (__typeof__(expected)){{(uint64_t)global.x, (uint64_t)global.y, (uint64_t)global.z},
                                      {(unsigned)group.x, (unsigned)group.y, (unsigned)group.z},
                                      .is_shaped = kernel == &shaped_kernel,
                                      .visits = checks_all ? calloc(items, 1) : NULL};
    const gw_launch launch = {.global_size = global, .group_size = group};
    const void *const argument = NULL;
    fake->run_kernel = check_ids;
    launch_count = 0;
    CHECK_OK(gw_launch_kernel_sized(queue, kernel, &launch, sizeof launch, (const void *)&argument,
                                    sizeof argument));
    CHECK_OK(gw_queue_wait(queue));
    if (checks_all) CHECK_EQ(expected.items, items);
    CHECK_EQ(expected.last_id, items - 1);
    free(expected.visits);
    return launch_count;
}

DOUBLE_TEST(every_item_runs_once_with_its_ids_and_no_gaps_in_subgroups)
{
    gw_queue *const queue = open_queue(tested->backend);
    uint64_t seed = 7;
    for (int trial = 0; trial < (test_full() ? 3000 : 60); trial++) {
        int64_t group[3], global[3], room = 1024;
        for (int turn = 0; turn < 3; turn++) {
            const int axis = (trial + turn) % 3;
            const int64_t most = (axis == 2 || trial % 2) && room > 16 ? 16 : room;
            group[axis] = 1 + (int64_t)(test_random(&seed) % (uint64_t)most);
            room /= group[axis];
            global[axis] = trial % 5 == 0 ? 2 * group[axis]
                                          : 1 + (int64_t)(test_random(&seed) % (uint64_t)(3 * group[axis]));
        }
        CHECK_EQ(check_launch(queue, &plain_kernel, GW_DIM(global[0], global[1], global[2]),
                              GW_DIM(group[0], group[1], group[2])),
                 1);
    }
    check_launch(queue, &shaped_kernel, GW_DIM(16, 8, 4), GW_DIM(8, 4, 2));
    CHECK_CONTAINS(last_launch.entry->name, GW_IMPL_WHOLE_SUFFIX);
    check_launch(queue, &column_kernel, GW_DIM(3, 128), GW_DIM(1, 64));
}

DOUBLE_TEST(split_grids_keep_their_ids)
{
    gw_queue *const queue = open_queue(tested->backend);
    CHECK_EQ(check_launch(queue, &plain_kernel, GW_DIM(2, 70000), GW_DIM(2, 1)), 2);
    CHECK_EQ(check_launch(queue, &shaped_kernel, GW_DIM(8, 4, 140000), GW_DIM(8, 4, 2)), 2);
    CHECK_EQ(check_launch(queue, &plain_kernel, GW_DIM((INT64_C(1) << 32) + 256), GW_DIM(256)),
             tested->is_cuda ? 1 : 2);
}

TEST(reciprocals_divide_exactly)
{
    for (uint32_t divisor = 1; divisor <= 1024; divisor++)
        for (uint32_t rank = 0; rank < 1024; rank++)
            CHECK(rank * GW_IMPL_RECIPROCAL(divisor) >> GW_IMPL_RECIPROCAL_SHIFT == rank / divisor);
}

/* ---- assert ---- */

static int fail_two_items(const double_launch *launch)
{
    fail_assert(&(host_thread){launch, {1, 0, 0}, {0, 11, 0}, false}, fake);
    fail_assert(&(host_thread){launch, {0, 0, 0}, {0, 0, 0}, false}, fake);
    return 0;
}

DOUBLE_TEST(a_failed_assert_fails_its_own_queue_once)
{
    gw_queue *const queue = open_queue(tested->backend), *const other = open_queue(tested->backend);
    const gw_launch launch = {.num_groups = GW_DIM(2), .group_size = GW_DIM(8, 2)};
    CHECK_OK(asserts_launch(other, launch, NULL));
    CHECK_OK(gw_queue_wait(other));
    fake->run_kernel = fail_two_items;
    for (int round = 0; round < 2; round++) {
        CHECK_OK(asserts_launch(queue, launch, NULL));
        if (round == 1) {
            CHECK_EQ(gw_queue_status(queue), GW_NOT_READY);
            CHECK_EQ(gw_queue_status(queue), GW_ERROR_KERNEL);
        }
        CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "kernels.gw.c:7");
        CHECK_CONTAINS(gw_last_error(), "data > 0");
        CHECK_CONTAINS(gw_last_error(), "asserts: ");
        CHECK_CONTAINS(gw_last_error(), "item (3, 1, 0) of group (1, 0, 0)");
        CHECK_OK(gw_queue_wait(other));
        CHECK_OK(gw_queue_wait(queue));
    }
}

DOUBLE_TEST(an_image_loads_from_a_program_whose_path_has_a_space)
{
    static kernel_copy copy;
    copy_kernel(&copy, &plain_kernel);
    for (uint32_t i = 0; i < copy.module.image_count; i++) {
        gw_image *const image = &copy.images[i];
        const int file = memfd_create("my program", 0);
        CHECK_EQ(write(file, image->data, image->bytes), image->bytes);
        image->data = mmap(NULL, image->bytes, PROT_READ, MAP_PRIVATE, file, 0);
    }
    CHECK_OK(launch_copy(open_queue(tested->backend), &copy));
}
