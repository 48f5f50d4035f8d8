/* The planner's promise, on seeded random descriptions: either every item runs exactly once with the right
 * ids, or the refusal names the field, the value and the limit. */
#include "ids.h"

/* Small values, values around a power of two and the limit itself are where the faults are. */
static uint32_t random_extent(uint64_t *state, uint32_t limit)
{
    const uint32_t near_power = (1u << random_between(state, 1, 8)) + random_between(state, 0, 2) - 1;
    const uint32_t choices[] = {1, random_between(state, 1, 9), near_power, random_between(state, 1, limit),
                                limit};
    return (uint32_t)smaller(choices[random_between(state, 0, COUNT(choices) - 1)], limit);
}

/* Sets num_groups, global_size and group_size, in agreement. */
static gw_launch random_geometry(uint64_t *state, const id_kernel *kernel)
{
    gw_launch launch = {.num_groups = GW_DIM(1), .global_size = GW_DIM(1), .group_size = GW_DIM(1)};
    uint32_t items_left = group_items_limit(kernel), groups_left = 12;
    const uint32_t first_axis = random_between(state, 0, 2);
    for (uint32_t turn = 0; turn < 3; turn++) {
        const int axis = (int)((first_axis + turn) % 3);
        const uint32_t required = kernel->group_size[axis];
        const uint32_t group =
            required ? required
                     : random_extent(state, (uint32_t)smaller(items_left, group_size_limit(kernel, axis)));
        const uint32_t groups = random_between(state, 1, smaller(groups_left, 5));
        const uint32_t missing =
            required || random_between(state, 0, 2) == 0 ? 0 : random_between(state, 0, group - 1);
        items_left /= group;
        groups_left /= groups;
        *axis_of(&launch.group_size, axis) = group;
        *axis_of(&launch.num_groups, axis) = groups;
        *axis_of(&launch.global_size, axis) = (int64_t)groups * group - missing;
    }
    return launch;
}

static void run_valid(uint64_t *state, const id_kernel *kernel, gw_launch all)
{
    const gw_dim whole = GW_DIM(all.num_groups.x * all.group_size.x, all.num_groups.y * all.group_size.y,
                                all.num_groups.z * all.group_size.z);
    const gw_launch ways[] = {
        all,
        {.num_groups = all.num_groups, .group_size = all.group_size},
        {.num_groups = all.num_groups, .global_size = whole},
        {.num_groups = all.num_groups, .min_global_size = all.global_size},
        {.global_size = all.global_size, .group_size = all.group_size},
        {.min_global_size = all.global_size, .group_size = all.group_size},
        {.global_size = all.global_size},
        {.min_global_size = all.global_size},
    };
    gw_launch launch = ways[random_between(state, 0, COUNT(ways) - 1)];
    if (random_between(state, 0, 3) == 0) launch.shared_bytes = random_between(state, 1, 4096);
    check_ids(kernel, launch);
}

typedef enum fault {
    NEGATIVE_EXTENT,
    TOO_MANY_GROUPS,
    FIELDS_DISAGREE,
    TOO_MUCH_SHARED,
    AXIS_TOO_LONG,
    TOO_MANY_ITEMS,
    FAULTS
} fault;

/* Spoils a valid description in one way, so that there is just one right complaint. */
static void run_spoiled(uint64_t *state, const id_kernel *kernel, gw_launch all)
{
    const int axis = (int)random_between(state, 0, 2);
    const int64_t excess = random_between(state, 0, 1) ? 1 : random_between(state, 2, 5000);
    const int64_t required = kernel->group_size[axis];
    gw_launch launch = {.num_groups = all.num_groups, .group_size = all.group_size};
    gw_status status = GW_ERROR_LIMIT;
    const char *field = "group_size";
    int64_t value = 0, limit = 0;
    switch ((fault)random_between(state, 0, required ? AXIS_TOO_LONG : FAULTS - 1)) {
    case NEGATIVE_EXTENT:
        status = GW_ERROR_INVALID, field = "num_groups";
        value = limit = *axis_of(&launch.num_groups, axis) = -excess;
        break;
    case TOO_MANY_GROUPS:
        field = "num_groups", limit = UINT32_MAX;
        value = *axis_of(&launch.num_groups, axis) = limit + excess;
        break;
    case FIELDS_DISAGREE:
        status = GW_ERROR_INVALID, field = "global_size", launch = all;
        limit = *axis_of(&all.num_groups, axis);
        value = *axis_of(&launch.global_size, axis) = (limit + excess) * *axis_of(&all.group_size, axis);
        break;
    case TOO_MUCH_SHARED:
        field = "shared_bytes", limit = device_info.max_shared_bytes;
        value = limit + excess;
        launch.shared_bytes = (size_t)value;
        break;
    case AXIS_TOO_LONG:
        if (!required) launch.group_size = GW_DIM(1);
        limit = required ? required : group_size_limit(kernel, axis);
        value = *axis_of(&launch.group_size, axis) = limit + (required ? 1 : excess);
        break;
    default:
        limit = group_items_limit(kernel);
        launch.group_size = GW_DIM(group_size_limit(kernel, 0), limit / group_size_limit(kernel, 0) + 1);
        value = launch.group_size.x * launch.group_size.y;
    }
    check_refusal(kernel, launch, status, field);
    CHECK_NAMES_NUMBER(value);
    CHECK_NAMES_NUMBER(limit);
}

static void run_random(uint64_t seed, unsigned count)
{
    for (unsigned i = 0; i < (test_full() ? 20 * count : count); i++) {
        const id_kernel *const kernel = &id_kernels[random_between(&seed, 0, ID_KERNELS - 1)];
        const gw_launch all = random_geometry(&seed, kernel);
        run_valid(&seed, kernel, all);
        run_spoiled(&seed, kernel, all);
    }
}

TEST(random_launches)
{
    run_random(1, 100);
}

TEST(random_launches_on_each_gpu_profile)
{
    if (!on_host()) test_skip("only a host device can stand in for a GPU");
    for (size_t i = 0; gw_profile_name_at(i); i++) {
        stand_in_for(gw_profile_name_at(i));
        run_random(100 + i, 10);
    }
}
