#include <gridwork/kernel.h>

GW_KERNEL void unchecked(void) {}
