/* The scan that other algorithms make of their tables, within their own routines. */
#ifndef GW_ALGORITHMS_SUMS_H
#define GW_ALGORITHMS_SUMS_H

#include <gridwork/gridwork.h>

size_t gw_algorithms_table_scratch(gw_queue *queue, size_t count);
/* Adds, in place. */
gw_status gw_algorithms_scan_table(gw_queue *queue, uint64_t *table, size_t count, bool is_inclusive,
                                   void *scratch);

#endif
