/* Kernels that show how they were launched: ids, declared limits, variants, arguments and order. */
#include "kernel_types.h"

#include <gridwork/kernel.h>

/* ---- Ids ---- */

GW_FUNC uint32_t id_by_axis(unsigned field)
{
    const int axis = (int)(field % 3);
    switch (field - field % 3) {
    case ID_GLOBAL_ID: return (uint32_t)gw_global_id(axis);
    case ID_GLOBAL_SIZE: return (uint32_t)gw_global_size(axis);
    case ID_LOCAL_ID: return gw_local_id(axis);
    case ID_GROUP_ID: return gw_group_id(axis);
    case ID_NUM_GROUPS: return gw_num_groups(axis);
    case ID_GROUP_SIZE: return gw_group_size(axis);
    default: return gw_full_group_size(axis);
    }
}

GW_FUNC uint32_t id_in_sets(unsigned field)
{
    switch (field) {
    case ID_SUBGROUP_SIZE: return gw_subgroup_size();
    case ID_SUBGROUP_ID: return gw_subgroup_id();
    case ID_NUM_SUBGROUPS: return gw_num_subgroups();
    case ID_GROUP_RANK: return gw_rank(gw_this_group());
    default: return gw_size(gw_this_group());
    }
}

/* An engine may lay items out differently once a kernel asks about sub-groups, so that is a choice. */
GW_FUNC void record(id_log ids, bool with_sets)
{
    const size_t row = gw_global_id(2) * gw_global_size(1) + gw_global_id(1);
    const size_t item = gw_min(row * gw_global_size(0) + gw_global_id(0), ids.items);
    gw_atomic_add(&ids.visits[item], 1u);
    if (item == ids.items) return;
    for (unsigned field = 0; field < ids.field_count; field++)
        ids.fields[field * ids.items + item] =
            with_sets && field >= ID_SUBGROUP_SIZE ? id_in_sets(field) : id_by_axis(field);
}

GW_KERNEL void ids_plain(id_log ids)
{
    record(ids, false);
}

GW_KERNEL void ids_with_sets(id_log ids)
{
    record(ids, true);
}

GW_KERNEL void ids_after_late_barrier(id_log ids)
{
    if (gw_group_id(0) >= 3) gw_barrier();
    record(ids, false);
}

/* ---- Declared limits ---- */

GW_KERNEL GW_GROUP_SIZE(7, 1 + 2, sizeof(int16_t)) GW_MIN_RESIDENT_GROUPS(2) void ids_in_7x3x2(id_log ids)
{
    record(ids, true);
}

GW_KERNEL GW_MAX_GROUP_SIZE(20, 5, 3) GW_MAX_GROUP_ITEMS(96) void ids_in_bounds(id_log ids)
{
    record(ids, false);
}

GW_KERNEL GW_PARAM(WIDTH, 32, 64) GW_SUBGROUP_SIZE(WIDTH) void needs_width(uint32_t *out)
{
    out[0] = WIDTH;
    out[1] = gw_subgroup_size();
}

/* Every value stays live through the loop, which takes a GPU more registers than its largest group can have.
 */
GW_KERNEL void many_registers(unsigned rounds, const uint32_t *in, uint32_t *out)
{
    uint32_t values[HEAVY_VALUES];
    GW_UNROLL(96)
    for (int k = 0; k < HEAVY_VALUES; k++) values[k] = in[k] + gw_local_id(0);
    for (unsigned pass = 0; pass < rounds; pass++) {
        GW_UNROLL(96)
        for (int k = 0; k < HEAVY_VALUES; k++) values[k] += values[(k + 1) % HEAVY_VALUES];
    }
    out[gw_global_id(0)] = values[0];
}

/* ---- Variants ---- */

GW_KERNEL GW_PARAM(BLOCK, 64, 32, 128) GW_PARAM(STEP, 5, -3) GW_REQUIRE(BLOCK != 32 || STEP < 0)
    GW_GROUP_SIZE(BLOCK) void reverse_block(int32_t *out)
{
    GW_SHARED int32_t block[BLOCK];
    block[gw_local_id(0)] = (int32_t)gw_global_id(0) * STEP;
    gw_barrier();
    out[gw_global_id(0)] = block[BLOCK - 1 - gw_local_id(0)];
}

/* The same name as above, with other values. */
GW_KERNEL GW_PARAM(BLOCK, 10, 20) GW_MAX_GROUP_ITEMS(BLOCK) void store_block(int32_t *out)
{
    out[gw_global_id(0)] = BLOCK;
}

/* ---- Large grids ---- */

/* Only the items from `first` on leave a trace, so a huge launch needs no huge array. */
GW_KERNEL void store_last_ids(uint64_t first, uint64_t *out)
{
    if (gw_global_id(0) >= first) out[gw_global_id(0) - first] = gw_global_id(0) + gw_global_size(0);
}

/* ---- Arguments ---- */

GW_KERNEL void no_arguments(void) {}

/* Some of the names are those that a generated launcher might want for itself. */
GW_KERNEL void echo_arguments(char queue, int64_t *launch, tail_padded padded, uint8_t kernel,
                              over_aligned aligned, bool flag, double wide, int16_t arguments, float narrow,
                              value_type enumerated)
{
    launch[0] = (unsigned char)queue;
    launch[1] = padded.number;
    launch[2] = padded.letter; // NOLINT(bugprone-signed-char-misuse): the sign must survive
    launch[3] = kernel;
    launch[4] = aligned.first;
    launch[5] = (int64_t)aligned.second;
    launch[6] = aligned.third[2];
    launch[7] = flag;
    launch[8] = (int64_t)wide;
    launch[9] = arguments;
    launch[10] = (int64_t)narrow;
    launch[11] = enumerated;
}

GW_KERNEL void echo_large_argument(large_argument large, uint32_t *out)
{
    out[gw_global_id(0)] = large.words[gw_global_id(0)];
}

/* Each item has its own copy of an argument. */
GW_KERNEL void change_arguments(tail_padded padded, uint32_t step, uint32_t *out)
{
    out += gw_global_id(0);
    if (gw_global_id(0) % 3 == 0) padded.number += (int32_t)gw_global_id(0);
    step *= gw_local_id(0);
    gw_barrier();
    *out = (uint32_t)padded.number + step;
}

/* ---- Order ---- */

/* Steps with different digits do not commute, so the result spells their order. */
GW_KERNEL void append_digit(uint32_t digit, uint32_t *numbers)
{
    numbers[gw_global_id(0)] = numbers[gw_global_id(0)] * 10 + digit;
}

/* ---- printf and assert ---- */

#define SIZE_FORMAT \
    "%-3z"          \
    "u"

GW_KERNEL void print_some(double number)
{
    const size_t item = gw_global_id(0);
    if (item % 25 == 7)
        printf("item " SIZE_FORMAT ": %d %lld %.2f %.1f %s %%zu %td %jx\n", item, -(int)gw_local_id(0),
               (long long)item << 33, number, (float)gw_group_id(0), "%zd", -(ptrdiff_t)item,
               (uintmax_t)item << 40);
}

/* The line is this kernel's own business, so it tells the host. */
GW_KERNEL void assert_not_chosen(size_t chosen, uint32_t *line, uint32_t *survived)
{
    const size_t item = gw_global_id(0);
    if (item == chosen) *line = __LINE__ + 1;
    assert(item != chosen);
    gw_barrier();
    survived[item] = 1;
}
