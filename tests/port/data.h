/* Inputs and comparisons for the ported kernels' tests. Arrays live as long as those of suite.h. */
#ifndef GW_TEST_PORT_DATA_H
#define GW_TEST_PORT_DATA_H

#include "suite.h"

#include <math.h>

#define BLOCKS(grid, block, ...) LAUNCH(.num_groups = GW_DIM grid, .group_size = GW_DIM block, __VA_ARGS__)
#define LINE_OF(grid, block) LAUNCH(.num_groups = GW_DIM(grid), .group_size = GW_DIM(block))
#define NEW(type, count) ((type *)host_zeros((count) * sizeof(type)))
#define UPLOAD(array, count) device_copy_of(array, (count) * sizeof *(array))

/* Whole numbers from -8 to 7, so that short sums of products are exact in any order. */
static inline int *small_ints(size_t count, uint64_t seed)
{
    int *const values = NEW(int, count);
    for (size_t i = 0; i < count; i++) values[i] = (int)(test_random(&seed) % 16) - 8;
    return values;
}

static inline float *small_floats(size_t count, uint64_t seed)
{
    const int *const whole = small_ints(count, seed);
    float *const values = NEW(float, count);
    for (size_t i = 0; i < count; i++) values[i] = (float)whole[i];
    return values;
}

#define CHECK_NEAR(got, want, tolerance) check_near(__FILE__, __LINE__, got, want, tolerance)
static inline void check_near(const char *file, int line, double got, double want, double tolerance)
{
    if (!(fabs(got - want) <= tolerance * (1 + fabs(want))))
        test_fail(file, line, "%s: got %.9g, not %.9g", this_case(), got, want);
}

#endif
