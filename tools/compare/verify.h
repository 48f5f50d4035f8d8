/* The pass that compares memory. */
#ifndef GW_COMPARE_VERIFY_H
#define GW_COMPARE_VERIFY_H

#include "program.h"
#include "snapshots.h"

/* Adds a verdict on each device after the first that launched anything, against that first; a lone device is
 * compared with a second run of itself. The columns are the first `count`, and have their timings. */
void verify(const program *user, verify_rules *rules, uint64_t disk_bytes, results *all, size_t count);

#endif
