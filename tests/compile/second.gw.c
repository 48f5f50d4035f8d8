#include <gridwork/kernel.h>

GW_KERNEL void set_two(int *out)
{
    *out = 2;
}
