#include <base.h>
#include <gridwork/kernel.h>

GW_KERNEL void answer(int *out)
{
    *out = BASE + EXTRA;
}
