/* What instrumented code calls. */
#ifndef GW_CHECK_HOOKS_H
#define GW_CHECK_HOOKS_H

#include <gridwork/kernel/check_abi.h>

extern const gw_check_hooks gw_check_all_hooks;

/* The engine's own, after reporting the assert that led there. */
void gw_check_exit_item(const gw_scalar_item *ids);

#endif
