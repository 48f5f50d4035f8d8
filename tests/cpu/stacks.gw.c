/* Past the limit on private data, which gwcc measures only where it builds for another engine too. */
#include <gridwork/kernel.h>

GW_KERNEL GW_PARAM(KIB, 64, 200, 2048) void keep_private_data(unsigned *intact)
{
    enum { STRIDE = 16 * 1024 };
    volatile unsigned char data[KIB * 1024];
    const unsigned char mark = (unsigned char)gw_local_id(0);
    for (size_t i = 0; i < sizeof data; i += STRIDE) data[i] = mark;
    gw_barrier();
    bool same = true;
    for (size_t i = 0; i < sizeof data; i += STRIDE) same = same && data[i] == mark;
    gw_atomic_add(intact, same);
}
