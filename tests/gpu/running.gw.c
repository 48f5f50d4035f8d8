/* Kernels for the tests that run code on the doubles. */
#include <gridwork/kernel.h>

GW_KERNEL void add_at(int amount, int offset, int *data)
{
    assert(amount > 0);
    gw_atomic_add(&data[offset + (int)gw_global_id(0)], amount);
}

GW_KERNEL void shared_at(unsigned offset, int *data)
{
    int *const shared = (int *)gw_dynamic_shared();
    shared[gw_local_id(0)] = 1;
    data[gw_global_id(0)] = shared[offset + gw_local_id(0)];
}

/* Each item adds its own private and shared numbers to what the next group wrote. */
GW_KERNEL GW_COOPERATIVE void pass_round(unsigned *data)
{
    GW_SHARED unsigned group;
    const unsigned own = (unsigned)gw_global_id(0);
    if (gw_local_id(0) == 0) group = gw_group_id(0);
    data[own] = own;
    gw_sync(gw_this_grid());
    const unsigned next = data[(own + gw_group_size(0)) % gw_global_size(0)];
    gw_sync(gw_this_grid());
    data[own] = next + own + group;
}

GW_KERNEL GW_COOPERATIVE void wait_for(unsigned groups, unsigned *arrivals)
{
    if (gw_local_id(0) != 0) return;
    gw_atomic_add(arrivals, 1U);
    while (gw_atomic_load_acquire(arrivals) < groups) {
    }
}
