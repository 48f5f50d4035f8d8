#include <gridwork/kernel.h>

GW_KERNEL void twin(int *result)
{
    *result = 2;
}
