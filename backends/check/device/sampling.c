/* Chooses the launches and the groups that a quick check covers. The choice is the same on every run. */
#include "device.h"

#include <stdlib.h>

enum { FIRST_LAUNCHES = 3, SEEDED_GROUPS = 3 };
/* A launch is small with at most this many groups, or with up to MAX_SAMPLE that have so many items. */
enum { FEW_GROUPS = 8, FEW_ITEMS = 16 * 1024 };

/* A later launch of another size may take other paths. */
static bool is_new_shape(launch_tally *tally, const gw_geometry *geometry)
{
    uint64_t hash = geometry->dynamic_shared_bytes;
    for (int axis = 0; axis < 3; axis++)
        hash = mix(mix(mix(hash, geometry->global_size[axis]), geometry->group_size[axis]),
                   geometry->first_group[axis]);
    for (uint32_t i = 0; i < tally->shape_count; i++)
        if (tally->shapes[i] == hash) return false;
    if (tally->shape_count == MAX_SHAPES) return false;
    tally->shapes[tally->shape_count++] = hash;
    return true;
}

coverage gw_check_choose_coverage(const gw_backend_device *device, const gw_backend_kernel *kernel,
                                  const gw_geometry *geometry)
{
    launch_tally *const tally = kernel->tally;
    if (kernel->instrumented && kernel->instrumented->traits & GW_CHECK_CALLS_POINTERS) return ALL_GROUPS;
    if (!tally->is_picked) return NO_GROUPS;
    if (!device->is_quick) return ALL_GROUPS;
    if (!is_new_shape(tally, geometry) && tally->launches >= FIRST_LAUNCHES) return NO_GROUPS;
    tally->launches++;
    return SAMPLE_OF_GROUPS;
}

static void add_group(sample *chosen, const uint32_t counts[3], const uint32_t id[3])
{
    const uint64_t index = ((uint64_t)id[2] * counts[1] + id[1]) * counts[0] + id[0];
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->groups[i] == index) return;
    if (chosen->count < MAX_SAMPLE) chosen->groups[chosen->count++] = index;
}

static void add_moved(sample *chosen, const uint32_t counts[3], const uint32_t id[3], int axis, uint32_t to)
{
    uint32_t moved[3] = {id[0], id[1], id[2]};
    moved[axis] = to;
    if (to < counts[axis]) add_group(chosen, counts, moved);
}

static int compare_indices(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

sample gw_check_sample_groups(const gw_geometry *geometry, uint32_t seed)
{
    const uint32_t *const counts = geometry->dispatch_groups, *const size = geometry->group_size;
    const uint64_t all = group_count(geometry);
    sample chosen = {.count = 0};
    if (all <= FEW_GROUPS || (all <= MAX_SAMPLE && all * size[0] * size[1] * size[2] <= FEW_ITEMS)) {
        for (; chosen.count < all; chosen.count++) chosen.groups[chosen.count] = chosen.count;
        return chosen;
    }
    const uint32_t first[3] = {0}, last[3] = {counts[0] - 1, counts[1] - 1, counts[2] - 1};
    for (unsigned corner = 0; corner < 8; corner++)
        add_group(&chosen, counts,
                  (uint32_t[]){corner & 1 ? last[0] : 0, corner & 2 ? last[1] : 0, corner & 4 ? last[2] : 0});
    for (int axis = 0; axis < 3; axis++) {
        add_moved(&chosen, counts, first, axis, 1);
        add_moved(&chosen, counts, last, axis, last[axis] - 1);
    }
    uint64_t random = seed;
    for (int i = 0; i < SEEDED_GROUPS; i++) {
        uint32_t id[3];
        for (int axis = 0; axis < 3; axis++) {
            random = mix(random ^ random >> 32, 1);
            id[axis] = (uint32_t)((random >> 32) * counts[axis] >> 32);
        }
        add_group(&chosen, counts, id);
        for (int axis = 0; axis < 3; axis++) {
            add_moved(&chosen, counts, id, axis, id[axis] + 1);
            if (i == 0)
                add_moved(&chosen, counts, id, axis, 0), add_moved(&chosen, counts, id, axis, last[axis]);
        }
    }
    qsort(chosen.groups, chosen.count, sizeof *chosen.groups, compare_indices);
    return chosen;
}
