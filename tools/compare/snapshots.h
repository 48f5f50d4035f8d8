/* Compares what two devices report of one launch. */
#ifndef GW_COMPARE_SNAPSHOTS_H
#define GW_COMPARE_SNAPSHOTS_H

#include "rules.h"

typedef struct snapshot_source {
    const gw_snapshot *head;
    FILE *views;
} snapshot_source;

/* Counts the launch in `so_far`, and adds what it could not check to the details. Returns false once that has
 * its outcome; otherwise both sources have been read to their ends. */
bool compare_snapshots(const snapshot_source sources[2], verify_rules *rules, verdict *so_far);
/* "launch 3", with the rank where there are several. */
const char *launch_text(uint64_t number, const gw_snapshot *head);

#endif
