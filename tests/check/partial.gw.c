/* Kernels for partial.c. */
#include <gridwork/kernel.h>

GW_KERNEL void count_visits(int *visits, int surplus)
{
    const size_t at =
        (gw_global_id(2) * gw_global_size(1) + gw_global_id(1)) * gw_global_size(0) + gw_global_id(0);
    visits[at + (size_t)surplus]++;
}

GW_KERNEL void scatter(int *const *table)
{
    (*table)[gw_global_size(0) - 1 - gw_global_id(0)] = 1;
}

GW_KERNEL void scatter_biased(int *out, int first)
{
    out[(size_t)first + gw_global_id(0)] = 1;
}

GW_KERNEL void gather(const int *in, int *out)
{
    out[gw_global_id(0)] = in[gw_global_id(0) * 7919 % gw_global_size(0)];
}

GW_KERNEL void overlap_groups(int *out)
{
    out[gw_global_id(0) - gw_group_id(0)] = (int)gw_global_id(0);
}

/* Each group hands on to the next through a flag of its own, so the order passes through every one. */
GW_KERNEL GW_GROUP_SIZE(1) void relay(int *flags, int *baton)
{
    const unsigned turn = (unsigned)gw_atomic_add(flags, 1);
    while (turn > 0 && !gw_atomic_load_acquire(&flags[turn])) continue;
    ++*baton;
    gw_atomic_store_release(&flags[turn + 1], 1);
}

GW_KERNEL void assert_all_but_one(int spared)
{
    assert(gw_group_id(0) != (unsigned)spared);
}

/* The last variant's array is too short. */
GW_KERNEL GW_PARAM(SLOTS, 64, 128, 32) GW_GROUP_SIZE(64) void add_in_place(int *data, int *fresh)
{
    GW_SHARED int slots[SLOTS];
    data[gw_global_id(0)] += slots[gw_local_id(0)] = SLOTS;
    if (SLOTS != 64) fresh[gw_global_id(0)] = 1;
}

/* Sets a bit for each product that is not rounded. */
GW_KERNEL void multiply_add(int *out, float single, double wide)
{
    out[gw_global_id(0)] = (single * single - (1 + 0x1p-12F) != 0) + 2 * (wide * wide - (1 + 0x1p-29) != 0);
}
