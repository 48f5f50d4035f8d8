#include <gridwork/kernel.h>

/* After kernel.h on purpose: it must not bring back the C library's assert. */
#include <assert.h>

/* Each group adds its size to its own counter, by way of shared memory and a barrier. */
GW_KERNEL void count_items(unsigned *counts)
{
    GW_SHARED unsigned total;
    const gw_group group = gw_this_group();
    if (gw_rank(group) == 0) total = 0;
    gw_barrier();
    gw_atomic_add(&total, 1);
    gw_barrier();
    if (gw_rank(group) == 0) gw_atomic_add(&counts[gw_index_in_parent(group)], total);
}

/* In each phase, every counter has another group to itself. */
GW_KERNEL GW_COOPERATIVE void count_phases(unsigned *counts, unsigned phases)
{
    for (unsigned phase = 0; phase < phases; phase++) {
        if (gw_local_id(0) == 0) counts[(gw_group_id(0) + phase) % gw_num_groups(0)]++;
        gw_sync(gw_this_grid());
    }
}

GW_KERNEL void wait_for_host(const unsigned *flag)
{
    while (gw_atomic_load_acquire(flag) == 0) continue;
}

GW_KERNEL void append_digit(uint64_t *number, unsigned digit)
{
    *number = *number * 10 + digit;
}

GW_KERNEL void fail_in_item(unsigned chosen, unsigned *survivors)
{
    gw_barrier();
    assert(gw_global_id(0) != chosen);
    gw_barrier();
    gw_atomic_add(survivors, 1);
}

GW_KERNEL void meet_from_group_3(unsigned *visits)
{
    if (gw_group_id(0) >= 3 && gw_group_id(0) % 2 == 1) gw_barrier();
    visits[gw_global_id(0)] += 1 + gw_group_id(0);
}

/* Odd items return, before or after their neighbours have begun to wait. */
GW_KERNEL void sync_without_odd_items(unsigned *out)
{
    GW_SHARED unsigned slots[64];
    const unsigned rank = gw_local_id(0);
    if (rank % 2 == 1) return;
    slots[rank] = rank;
    gw_sync(gw_fixed_size_group(4));
    out[rank] = slots[rank ^ 2];
}

GW_KERNEL void reduce_without(int whole_group, unsigned first, unsigned last, unsigned step, int *out)
{
    const unsigned rank = gw_local_id(0);
    if (rank >= first && rank <= last && (rank - first) % step == 0) return;
    if (whole_group)
        out[rank] = gw_reduce(gw_this_group(), 1, GW_ADD);
    else
        out[rank] = gw_reduce(gw_this_subgroup(), 1, GW_ADD);
}

GW_KERNEL void split_between_barrier_and_vote(int *out)
{
    if (gw_local_id(0) < 5)
        gw_barrier();
    else
        *out = gw_any(gw_this_subgroup(), true);
}

/* Rounds, reads and makes a subnormal, and raises every exception. */
GW_KERNEL void do_delicate_sums(float one, float least, float *out)
{
    float *own = &out[6 * gw_global_id(0)];
    own[0] = one + FLT_EPSILON / 4;
    own[1] = least * 3;
    own[2] = FLT_MIN / (one * 3);
    own[3] = one / (one - 1);
    own[4] = FLT_MAX * (one * 2);
    own[5] = sqrtf(-one);
}
