/* How many commands may run at once: within the limit of the build tool above, and one for each processor. */
#ifndef GW_SUPPORT_JOBS_H
#define GW_SUPPORT_JOBS_H

#include <stdbool.h>

/* Reads MAKEFLAGS. Call it before opening anything that stays open, which could take a jobserver's number. */
void jobs_open(void);
/* Whether one more may start beside the `running` ones. It never waits. */
bool jobs_take(int running);
/* Returns to the build tool what the `running` ones do not need. Safe in a signal handler. */
void jobs_give_back(int running);

#endif
