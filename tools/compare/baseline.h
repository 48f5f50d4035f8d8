/* Results from earlier runs. */
#ifndef GW_COMPARE_BASELINE_H
#define GW_COMPARE_BASELINE_H

#include "results.h"

/* Adds the columns that a file from --json holds. Fails where it is anything else. */
void read_baseline(const char *path, results *all);
/* Holds each column's kernels to those of each baseline from the same hardware. Where nothing was measured
 * now, holds each file to those before it. `threshold` is a share, such as 0.1. */
void find_slowdowns(results *all, double threshold);
bool is_same_hardware(const column *a, const column *b);
/* A file that has none of the kernels that were measured now, or NULL. */
const char *unrelated_baseline(const results *all);

#endif
