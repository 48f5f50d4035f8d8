#include "base.h"
#include <gridwork/kernel.h>

#ifndef EXTRA
#define EXTRA 0
#endif

GW_KERNEL void answer(int *out)
{
    *out = BASE + EXTRA;
}
