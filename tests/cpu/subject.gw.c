#include <gridwork/kernel.h>

GW_KERNEL void rotate(int *data, unsigned slot, unsigned failing_item)
{
    GW_SHARED int ring[64];
    volatile int own[4];
    const unsigned item = gw_local_id(0);
    own[slot] = data[gw_global_id(0)]; /* line 8 */
    ring[item] = own[slot];
    gw_barrier();
    const int next = ring[(item + 1) % 64];
    gw_barrier();
    assert(item != failing_item);
    data[gw_global_id(0)] = next; /* line 14 */
}
