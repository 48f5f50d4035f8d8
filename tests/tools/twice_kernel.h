#include <gridwork/kernel.h>

GW_KERNEL GW_GROUP_SIZE(1) void store(double *out, double value)
{
    *out = value;
}
