/* Makes one of the process's allocations or mappings fail. */
#ifndef GW_TEST_FAILING_H
#define GW_TEST_FAILING_H

#include <stdbool.h>

/* Lets `count` succeed, and fails the next. */
void fail_allocation_after(long count);
/* Lets all succeed from now on. Returns whether one has failed. */
bool stop_failing(void);

#endif
