#include "base.h"
#include "result.h"
#include <gridwork/kernel.h>

#ifndef EXTRA
#define EXTRA 0
#endif

GW_KERNEL void answer(result *out)
{
    *out = BASE + EXTRA;
}
