/* Each kernel is built twice: with its group size declared, and without. */
#ifndef BENCH_KERNEL_H
#define BENCH_KERNEL_H

#include <gridwork/kernel.h>

#ifdef BENCH_UNDECLARED
#define BENCH_GROUP_SIZE(...)
#else
#define BENCH_GROUP_SIZE(...) GW_GROUP_SIZE(__VA_ARGS__)
#endif

#endif
