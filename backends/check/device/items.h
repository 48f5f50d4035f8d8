/* Where each item of the running group stands. */
#ifndef GW_CHECK_ITEMS_H
#define GW_CHECK_ITEMS_H

#include "order.h"

#include <gridwork/kernel/check_abi.h>

typedef struct item {
    const gw_check_frame *base; /* its stack is below this */
    /* The rest is of its latest meeting. */
    const gw_check_frame *frame; /* NULL while it runs, and once it has ended */
    record site_number;
    uint64_t members;
    gw_scalar_meeting meeting;
    bool awaits_verdict;
} item;

extern item gw_check_items[MAX_ITEMS];
extern unsigned gw_check_item_count;
/* The running item's. */
extern const gw_check_frame *gw_check_base;

static inline void switch_to_item(unsigned rank)
{
    gw_check_moment.rank = rank;
    gw_check_base = gw_check_items[rank].base;
}

/* The engine's own, with order made and checked. */
uint64_t gw_check_meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                       uint32_t lane);
/* Explains a group whose items have all ended or wait in vain. */
void gw_check_report_deadlock(void);

#endif
