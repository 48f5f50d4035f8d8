/* No work, so that the launch is what gets timed. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void empty(void) {}
