#ifndef BENCH_CLOCK_H
#define BENCH_CLOCK_H

#include <time.h>

/* Every contender is timed by this host clock, from before a launch until its wait returns. */
static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
