#include "samples.h"

#include "support.h"

#include <stdlib.h>

enum { MOST_KEPT = 8191 };

void samples_add(samples *all, double value)
{
    static unsigned short seed[3] = {1, 2, 3};
    if (all->count++ == 0) all->first = value;
    all->sum += value;
    if (all->count <= MOST_KEPT) {
        if (all->count > all->kept_count) (void)APPEND(all->kept, all->kept_count);
        all->kept[all->count - 1] = value;
        return;
    }
    const uint64_t place = (uint64_t)(erand48(seed) * (double)all->count);
    if (place < MOST_KEPT) all->kept[place] = value;
}

void samples_clear(samples *all)
{
    all->count = 0;
    all->sum = 0;
}

double samples_quantile(const samples *all, double share)
{
    return quantile_of(all->kept, all->count < MOST_KEPT ? all->count : MOST_KEPT, share);
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile_of(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_doubles);
    const double place = share * (double)(count - 1);
    const size_t below = (size_t)place, above = below + 1 < count ? below + 1 : below;
    return values[below] + (place - (double)below) * (values[above] - values[below]);
}
