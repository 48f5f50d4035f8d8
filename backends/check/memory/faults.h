/* Explains the running task's bad accesses. */
#ifndef GW_CHECK_FAULTS_H
#define GW_CHECK_FAULTS_H

#include "record.h"
#include "regions.h"

void gw_check_report_race(const region *memory, size_t offset, record earlier, record access);
void gw_check_report_unwritten(const region *memory, size_t offset, record access);
void gw_check_report_misaligned(const void *address, size_t alignment, record access);

/* The live region that holds all of the bytes, opened. NULL, after a report, where they stray into a margin
 * or into freed memory. Anywhere else the access could do harm, so the task is abandoned. */
region *gw_check_reach(const void *address, size_t bytes, record access);

#endif
