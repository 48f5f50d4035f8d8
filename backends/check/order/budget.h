/* Memory for the checker's records. It refuses work before the system would end the process. */
#ifndef GW_CHECK_BUDGET_H
#define GW_CHECK_BUDGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the process may hold: what the machine or its container has free, unless a device asked for less. */
uint64_t gw_check_memory_limit(void);
void gw_check_lower_memory_limit(uint64_t bytes);

/* These are for a running task, and refuse it where there is no room. The caller frees the result. */

/* Counts memory that is about to be touched. */
void gw_check_spend(size_t bytes);
/* Zeroed. */
__attribute__((returns_nonnull)) void *gw_check_take(size_t bytes);
/* As above, for a table of which little may ever be touched. */
__attribute__((returns_nonnull)) void *gw_check_take_sparse(size_t bytes);
/* Gives `array`, or a copy of it, with room for one element after its `count`. */
__attribute__((returns_nonnull)) void *gw_check_grow(void *array, size_t count, size_t element_bytes);

#endif
