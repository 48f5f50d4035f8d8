#include <gridwork/kernel.h>

GW_KERNEL void divide(int kind, int64_t dividend, const int *divisors, int64_t *out)
{
    const size_t i = gw_global_id(0);
    gw_barrier();
    if (kind == 0) out[i] = (int)dividend / divisors[i];
    if (kind == 1) out[i] = dividend % divisors[i];
    if (kind == 2 && divisors[i] == 0) __builtin_trap();
}
