#include <gridwork/kernel.h>

GW_KERNEL void set_one(int *out)
{
    *out = 1;
}
