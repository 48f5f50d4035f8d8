/* Random kernels, launches and devices. Each launch either runs every item once, or is refused for a reason
 * that is true and is named. */
#include "fixtures.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_COUNTED_ITEMS = 1 << 14, MAX_FOLLOWED_DISPATCHES = 1 << 9 };

typedef struct scenario {
    gw_device_info info;
    fake_variant variant;
    gw_launch launch;
    uint64_t size[3];  /* asked for, or zeros where that is left to the planner */
    uint64_t total[3]; /* asked for */
    gw_plan plan;
} scenario;

static uint64_t seed;
static scenario now;
static unsigned char visits[MAX_COUNTED_ITEMS];
static uint64_t groups_seen;
static uint32_t next_first[3];

static uint32_t below(uint64_t bound)
{
    return (uint32_t)(test_random(&seed) % bound);
}

/* From 1, with small values the likeliest, and powers of two and their neighbours common. */
static uint64_t magnitude(uint32_t bits)
{
    const uint64_t power = UINT64_C(1) << below(below(bits) + 2);
    return below(2) ? power + (power > 1 ? below(3) - UINT64_C(1) : 0) : 1 + test_random(&seed) % power;
}

static uint64_t product(const uint64_t extent[3])
{
    const long double exact = (long double)extent[0] * extent[1] * extent[2];
    return exact > (long double)INT64_MAX ? UINT64_MAX : extent[0] * extent[1] * extent[2];
}

static fake_variant random_variant(void)
{
    fake_variant variant = {.static_shared_bytes = below(4) ? 0 : below(9000)};
    const uint32_t kind = below(6);
    for (int axis = 0; axis < 3; axis++) {
        if (kind == 0) variant.limits.group_size[axis] = (uint32_t)magnitude(4);
        if (kind == 1) variant.limits.max_group_size[axis] = (uint32_t)magnitude(9);
    }
    if (kind == 2) variant.limits.max_group_items = 1 + below(1024);
    variant.resources = (gw_resources){.static_shared_bytes = variant.static_shared_bytes,
                                       .max_group_items = kind == 3 ? 1 + below(1024) : 0};
    return variant;
}

static void draw_launch(void)
{
    const uint32_t *required = now.variant.limits.group_size;
    const uint32_t axes = 1 + below(3), form = below(6), bits = below(8) ? 4 : 34;
    const bool automatic = form >= 4, whole = form == 0 || form == 3 || required[0];
    uint64_t groups[3], size[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        groups[axis] = axis >= axes ? 1 : below(40) ? magnitude(bits) : 0;
        size[axis] = required[0] ? required[axis] : axis >= axes ? 1 : magnitude(11);
        now.total[axis] = groups[axis] * size[axis] - (whole || groups[axis] == 0 ? 0 : below(size[axis]));
        now.size[axis] = automatic && !required[0]                        ? 0
                         : form == 3 && groups[axis] == 0 && !required[0] ? 1
                                                                          : size[axis];
    }
    const gw_dim total = GW_DIM(now.total[0], now.total[1], now.total[2]);
    now.launch = LAUNCH(.shared_bytes = below(4) ? 0 : magnitude(19),
                        .shared_bytes_per_item = below(4) ? 0 : magnitude(10),
                        .flags = below(4) ? 0 : GW_BEST_OCCUPANCY);
    if (form == 0 || form == 3) now.launch.num_groups = GW_DIM(groups[0], groups[1], groups[2]);
    if (form == 1 || form == 3 || form == 4) now.launch.global_size = total;
    if (form == 2 || form == 5) now.launch.min_global_size = total;
    if (form <= 2) now.launch.group_size = GW_DIM(size[0], size[1], size[2]);
}

/* A limit that a launch breaks, as a message must give it. */
typedef struct breach {
    const char *field;
    uint64_t value, limit;
} breach;

/* Lists what is wrong with running the scenario in groups of `size`. */
static size_t find_breaches(const uint64_t size[3], breach *found)
{
    const gw_declared_limits *declared = &now.variant.limits;
    const char *group =
        declared->group_size[0] && !now.launch.group_size.mark ? "GW_GROUP_SIZE" : "group_size";
    const char *sized_by = now.launch.num_groups.mark ? "num_groups" : "global_size";
    const uint64_t items = product(size);
    const uint64_t shared =
        now.launch.shared_bytes + now.launch.shared_bytes_per_item * items + now.variant.static_shared_bytes;
    const bool has_code = strcmp(now.info.backend, "mockgpu") == 0 || strcmp(now.info.like, "gfx90a") == 0 ||
                          strcmp(now.info.like, "portable") == 0;
    size_t count = 0;
#define LIMIT(field, shown, value, limit)                            \
    if ((limit) != 0 && (value) > (limit)) found[count++] = (breach) \
        {                                                            \
            field, shown, limit                                      \
        }
    uint64_t rounded[3];
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t groups = (now.total[axis] + size[axis] - 1) / size[axis];
        rounded[axis] = now.launch.global_size.mark ? now.total[axis] : groups * size[axis];
        LIMIT(group, size[axis], size[axis], now.info.max_group_size[axis]);
        LIMIT(group, size[axis], size[axis], declared->max_group_size[axis]);
        LIMIT(sized_by, groups, groups, UINT32_MAX);
    }
    LIMIT(group, items, items, now.info.max_group_items);
    LIMIT(group, items, items, declared->max_group_items);
    LIMIT(group, items, items, has_code ? now.variant.resources.max_group_items : 0);
    LIMIT("shared_bytes", now.launch.shared_bytes, shared, now.info.max_shared_bytes);
    LIMIT(sized_by, rounded[0], product(rounded), INT64_MAX);
    return count;
}

static bool names_number(uint64_t number)
{
    char digits[24];
    const size_t length = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (const char *at = gw_last_error(); (at = strstr(at, digits)); at++)
        if (strchr(" (", at[-1]) && strchr(" ,);", at[length])) return true;
    return false;
}

static void check_refusal(void)
{
    breach breaches[16];
    CHECK_CONTAINS(gw_last_error(), "work: ");
    if (now.size[0] == 0) {
        /* The planner's own choice is refused only where the smallest group that reaches would be. */
        uint64_t least[3];
        for (int axis = 0; axis < 3; axis++)
            least[axis] = now.total[axis] > 0 ? (now.total[axis] - 1) / UINT32_MAX + 1 : 1;
        CHECK_MSG(find_breaches(least, breaches) > 0 || product(now.total) > INT64_MAX / 1024, "refused: %s",
                  gw_last_error());
        return;
    }
    const size_t count = find_breaches(now.size, breaches);
    for (size_t i = 0; i < count; i++)
        if (strstr(gw_last_error(), breaches[i].field) && names_number(breaches[i].value) &&
            names_number(breaches[i].limit))
            return;
    CHECK_MSG(false, "names none of the %zu limits that it breaks: %s", count, gw_last_error());
}

static void visit_group(const gw_geometry *geometry, const uint64_t group[3])
{
    uint64_t first[3], end[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = group[axis] * geometry->group_size[axis];
        end[axis] = first[axis] + geometry->group_size[axis];
        if (end[axis] > geometry->global_size[axis]) end[axis] = geometry->global_size[axis];
        CHECK(first[axis] < end[axis]);
    }
    for (uint64_t z = first[2]; z < end[2]; z++)
        for (uint64_t y = first[1]; y < end[1]; y++)
            for (uint64_t x = first[0]; x < end[0]; x++)
                visits[(z * geometry->global_size[1] + y) * geometry->global_size[0] + x]++;
}

/* Boxes must follow one another with no gap, which shows the same of grids too large to count. */
static void follow_dispatch(const gw_geometry *geometry, const void *arguments)
{
    (void)arguments;
    uint64_t groups = 1, items = 1;
    bool carry = true;
    for (int axis = 0; axis < 3; axis++) {
        CHECK_EQ(geometry->global_size[axis], now.plan.global_size[axis]);
        CHECK_EQ(geometry->num_groups[axis], now.plan.num_groups[axis]);
        CHECK_EQ(geometry->group_size[axis], now.plan.group_size[axis]);
        CHECK_EQ(geometry->first_group[axis], next_first[axis]);
        const uint64_t count = geometry->dispatch_groups[axis], end = geometry->first_group[axis] + count;
        CHECK(count > 0 && count <= now.info.max_groups_per_dispatch[axis] &&
              end <= geometry->num_groups[axis]);
        groups *= count;
        items *= count * geometry->group_size[axis];
        if (carry) next_first[axis] = (uint32_t)(end % geometry->num_groups[axis]);
        carry &= next_first[axis] == 0;
    }
    CHECK(items <= now.info.max_items_per_dispatch);
    CHECK_EQ(geometry->subgroup_size, now.info.subgroup_size);
    CHECK_EQ(geometry->dynamic_shared_bytes, now.plan.dynamic_shared_bytes);
    groups_seen += groups;

    const uint32_t *box = geometry->dispatch_groups, *first = geometry->first_group;
    for (uint64_t i = 0; product(now.plan.global_size) <= MAX_COUNTED_ITEMS && i < groups; i++)
        visit_group(geometry, (const uint64_t[]){first[0] + i % box[0], first[1] + i / box[0] % box[1],
                                                 first[2] + i / box[0] / box[1]});
}

static void check_plan(void)
{
    const gw_plan *plan = &now.plan;
    const uint64_t size[3] = {plan->group_size[0], plan->group_size[1], plan->group_size[2]};
    breach breaches[16];
    CHECK(product(size) > 0);
    CHECK_EQ(find_breaches(size, breaches), 0);
    for (int axis = 0; axis < 3; axis++) {
        if (now.size[0] != 0) CHECK_EQ(size[axis], now.size[axis]);
        CHECK_EQ(plan->num_groups[axis], (now.total[axis] + size[axis] - 1) / size[axis]);
        CHECK_EQ(plan->global_size[axis],
                 now.launch.global_size.mark ? now.total[axis] : plan->num_groups[axis] * size[axis]);
    }
    CHECK_EQ(plan->dynamic_shared_bytes,
             now.launch.shared_bytes + now.launch.shared_bytes_per_item * product(size));
    CHECK(plan->resident_groups > 0 && plan->occupancy > 0 && plan->occupancy <= 1);
}

static void check_run(gw_queue *queue, const gw_kernel *kernel)
{
    const uint64_t items = product(now.plan.global_size), counted = items <= MAX_COUNTED_ITEMS ? items : 0;
    memset(visits, 0, counted);
    groups_seen = mock.dispatches = 0;
    CHECK_OK(run(queue, kernel, now.launch));
    CHECK_EQ(mock.dispatches, now.plan.dispatches);
    CHECK_EQ(groups_seen, (uint64_t)now.plan.num_groups[0] * now.plan.num_groups[1] * now.plan.num_groups[2]);
    for (uint64_t i = 0; i < counted; i++) CHECK(visits[i] == 1);
}

static void check_nearest(const gw_kernel *kernel, gw_device *device)
{
    const bool promised = strstr(gw_last_error(), "would fit");
    gw_launch nearest;
    const gw_status status = gw_nearest_launch(kernel, device, now.launch, &nearest);
    CHECK(status == GW_OK || !promised);
    if (status != GW_OK) return;
    const gw_plan plan = plan_of(kernel, device, nearest);
    for (int axis = 0; axis < 3; axis++)
        CHECK(plan.global_size[axis] >= now.total[axis] &&
              (plan.global_size[axis] == now.total[axis] || nearest.min_global_size.mark ||
               now.launch.min_global_size.mark));
}

TEST(every_item_runs_once_or_the_refusal_names_the_limit)
{
    gw_queue *queues[32] = {queue_on(device_named("mock")), queue_on(device_named("mockgpu"))};
    size_t queue_count = 2;
    for (size_t i = 0; gw_profile_name_at(i); i++)
        queues[queue_count++] = queue_on(like(gw_profile_name_at(i)));
    mock.on_dispatch = follow_dispatch;

    const unsigned cases = test_full() ? 2000000 : 40000;
    unsigned refused = 0, split = 0;
    const gw_kernel *kernel = NULL;
    seed = 2024;
    for (unsigned i = 0; i < cases; i++) {
        if (i % 40 == 0) {
            now.variant = random_variant();
            kernel = make_variants("gfx90a", &now.variant, 1);
        }
        gw_queue *queue = queues[below(4) ? below(queue_count) : 1];
        gw_device *device = gw_queue_device(queue);
        now.info = info_of(device);
        draw_launch();
        const gw_status status = gw_plan_launch(kernel, device, now.launch, &now.plan);
        if (status == GW_OK) {
            check_plan();
            if (now.plan.dispatches > MAX_FOLLOWED_DISPATCHES) continue;
            check_run(queue, kernel);
            split += now.plan.dispatches > 1;
        } else {
            CHECK_MSG(status == GW_ERROR_LIMIT, "case %u: %s", i, gw_last_error());
            check_refusal();
            check_nearest(kernel, device);
            CHECK(run(queue, kernel, now.launch) == status && gw_queue_wait(queue) == status);
            refused++;
        }
    }
    CHECK_MSG(refused > cases / 20 && refused < cases / 2 && split > cases / 50,
              "a poor mix: %u refused, %u split", refused, split);
}
