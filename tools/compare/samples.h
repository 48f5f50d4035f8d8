/* Quantiles of any number of times, in bounded memory. */
#ifndef GW_COMPARE_SAMPLES_H
#define GW_COMPARE_SAMPLES_H

#include <stddef.h>
#include <stdint.h>

/* Keeps every value up to a limit, and past it a uniform sample of that many. Zeroed at first. */
typedef struct samples {
    double *kept;
    size_t kept_count;
    uint64_t count;
    double sum, first;
} samples;

void samples_add(samples *all, double value);
/* Empties it, and keeps its memory. */
void samples_clear(samples *all);
double samples_quantile(const samples *all, double share);

/* Sorts `values`, of which there is at least one. */
double quantile_of(double *values, size_t count, double share);

#endif
