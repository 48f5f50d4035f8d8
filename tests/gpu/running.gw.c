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
