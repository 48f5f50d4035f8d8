/* Runs a launch on the scalar engine, one group at a time. */
#ifndef GW_CHECK_LAUNCH_H
#define GW_CHECK_LAUNCH_H

#include "task.h"

#include <gridwork/kernel/check_abi.h>

enum { MAX_SHARED_BYTES = 256 * 1024 };

void gw_check_run_launch(const task *work);
/* Leaves the running kernel for good, and returns where there is none. */
void gw_check_leave_kernel(void);

/* Whether the address is in the kernel's constants, or in what its ids and arguments are read from. */
bool gw_check_is_own_data(const void *address, access_kind kind);

#endif
