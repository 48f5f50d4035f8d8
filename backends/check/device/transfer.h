/* Copies, fills and gw_free_after. */
#ifndef GW_CHECK_TRANSFER_H
#define GW_CHECK_TRANSFER_H

#include "task.h"

void gw_check_run_transfer(const task *work);

#endif
