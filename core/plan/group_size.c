/* Chooses a group size for a launch that leaves it open. */
#include "arithmetic.h"
#include "plan/plan.h"

typedef struct taste {
    uint32_t items;                /* for a large launch */
    uint32_t fewest_items;         /* that a small launch shrinks its groups to */
    uint32_t groups_per_processor; /* below which a launch is small */
    uint32_t row_items;            /* given to x before y and z get any */
} taste;

/* A GPU wants several groups on each processor, and tiles that are one or two sub-groups wide. */
static const taste gpu_taste = {256, 64, 2, 32};
/* The vector engine runs its lanes along x, 16 or 32 at a time, so long rows spread the cost of starting a
 * group. Threads that take groups as they come need many each to end together. */
static const taste cpu_taste = {1024, 32, 16, 256};

uint32_t gw_core_largest_group(const request *asked, const loaded_variant *loaded)
{
    const uint32_t room = gw_core_shared_room(asked->device, loaded);
    if (asked->shared_bytes_per_item == 0 || asked->shared_bytes > room) return loaded->max_group_items;
    const uint64_t items = divide_down(room - asked->shared_bytes, asked->shared_bytes_per_item);
    if (items >= loaded->max_group_items) return loaded->max_group_items;
    return (uint32_t)whole_steps(max64(items, 1), asked->device->info.subgroup_size);
}

static uint32_t items_for_occupancy(const request *asked, const loaded_variant *loaded, uint32_t largest)
{
    const uint64_t most_shared =
        saturating_add(asked->shared_bytes, saturating_multiply(asked->shared_bytes_per_item, largest));
    if (most_shared > gw_core_shared_room(asked->device, loaded)) return largest;

    /* The search costs several plans, so the last one's question and answer are kept, in one word. */
    enum { ITEM_BITS = 12, BYTE_BITS = 20 };
    _Atomic uint64_t *last_search = &((loaded_variant *)loaded)->last_search;
    const bool packs = most_shared >> BYTE_BITS == 0 && largest >> ITEM_BITS == 0;
    const uint64_t question =
        (asked->shared_bytes << BYTE_BITS | asked->shared_bytes_per_item) << ITEM_BITS | largest;
    const uint64_t last = atomic_load_explicit(last_search, memory_order_relaxed);
    if (packs && last >> ITEM_BITS == question) return last & ((1U << ITEM_BITS) - 1);
    const uint32_t items =
        gw_core_best_group_items(asked->device, &loaded->resources, largest, (uint32_t)asked->shared_bytes,
                                 (uint32_t)asked->shared_bytes_per_item);
    if (packs) atomic_store_explicit(last_search, question << ITEM_BITS | items, memory_order_relaxed);
    return items;
}

static uint32_t items_for_extent(const taste *likes, const gw_device *device, const uint64_t extent[3])
{
    const uint64_t total = volume(extent);
    const uint64_t groups_wanted = (uint64_t)likes->groups_per_processor * device->info.processors;
    uint32_t items = likes->items;
    while (items > likes->fewest_items && total < groups_wanted * items) items /= 2;
    return items;
}

/* The whole extent if there is room, else whole sub-groups. Half of that is better where it divides the
 * extent and the whole does not, since a launch without short groups runs leaner code. */
static uint64_t fit_axis(uint64_t extent, uint64_t room, uint64_t step)
{
    if (extent <= room) return extent;
    const uint64_t size = whole_steps(room, step);
    const uint64_t dividing_power = extent & (~extent + 1);
    return dividing_power * 2 == size && dividing_power >= step ? dividing_power : size;
}

static void shape(const uint64_t extent[3], const uint32_t most[3], uint32_t items, uint32_t row_items,
                  uint32_t step, uint64_t size[3])
{
    size[1] = size[2] = 1;
    if (extent[1] > 1 || extent[2] > 1) {
        const uint64_t row = fit_axis(extent[0], min32(min32(items, row_items), most[0]), step);
        size[1] = fit_axis(extent[1], min64(divide_down(items, row), most[1]), 1);
        size[2] = fit_axis(extent[2], min64(divide_down(items, row * size[1]), most[2]), 1);
    }
    size[0] = fit_axis(extent[0], min64(divide_down(items, size[1] * size[2]), most[0]), step);
}

/* An axis holds 2^32 - 1 groups, so a vast extent needs groups of some least size. Where no group is that
 * large, the size stays legal, so that the refusal is about the extent. */
static void stretch_for_vast_extent(const uint64_t extent[3], const uint32_t most[3], uint64_t items,
                                    uint64_t size[3])
{
    if ((extent[0] | extent[1] | extent[2]) <= UINT32_MAX) return;
    bool enough = true;
    for (int axis = 0; axis < 3; axis++) enough &= divide_up(extent[axis], size[axis]) <= UINT32_MAX;
    for (int axis = 0; !enough && axis < 3; axis++) {
        size[axis] = min64(divide_up(extent[axis], UINT32_MAX), min64(most[axis], items));
        items = size[axis] ? items / size[axis] : items;
    }
}

void gw_core_choose_group_size(const request *asked, const loaded_variant *loaded, uint64_t size[3])
{
    const gw_device *device = asked->device;
    const uint32_t largest = gw_core_largest_group(asked, loaded);
    if (!asked->has_total) {
        const uint32_t row = min32(largest, loaded->max_group_size[0]);
        /* Where only the groups are known, each often reduces a row by halving, on any device. */
        size[0] = asked->best_occupancy ? items_for_occupancy(asked, loaded, row)
                                        : min32(gpu_taste.items, UINT32_C(1) << (31 - __builtin_clz(row)));
        size[1] = size[2] = 1;
        return;
    }

    const uint64_t extent[3] = {max64(asked->total[0], 1), max64(asked->total[1], 1),
                                max64(asked->total[2], 1)};
    const taste *likes = gw_core_acts_as_gpu(device) ? &gpu_taste : &cpu_taste;
    const uint32_t step = device->info.subgroup_size;
    const uint32_t row_items = (uint32_t)max64(likes->row_items, step);
    if (asked->best_occupancy && gw_core_acts_as_gpu(device)) {
        const bool linear = extent[1] == 1 && extent[2] == 1;
        const uint32_t items =
            items_for_occupancy(asked, loaded, linear ? min32(largest, loaded->max_group_size[0]) : largest);
        shape(extent, loaded->max_group_size, items, row_items, step, size);
        if (linear) size[0] = min64(extent[0], items);
    } else {
        shape(extent, loaded->max_group_size, min32(items_for_extent(likes, device, extent), largest),
              row_items, step, size);
    }
    stretch_for_vast_extent(extent, loaded->max_group_size, loaded->max_group_items, size);
}
