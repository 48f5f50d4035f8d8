#include "items.h"

#include "findings.h"
#include "scalar.h"
#include "sites.h"
#include "watchdog.h"

item gw_check_items[MAX_ITEMS];
unsigned gw_check_item_count;
const gw_check_frame *gw_check_base;

static bool is_barrier(gw_scalar_meeting meeting)
{
    return meeting == GW_MEET_BARRIER || meeting == GW_MEET_FULL_BARRIER;
}

static unsigned rank_in_group(const item *waiter)
{
    return (unsigned)(waiter - gw_check_items);
}

static item *first_of_subgroup(const item *waiter)
{
    return &gw_check_items[rank_in_group(waiter) & ~(gw_check_moment.width - 1)];
}

static const char *name_of(const item *waiter)
{
    return waiter->meeting == GW_MEET_BARRIER ? "barrier"
           : waiter->meeting == GW_MEET_SYNC  ? "sync"
                                              : "collective";
}

/* `other` may be NULL. */
static finding *report_meetings(finding_kind kind, const item *waiter, const item *other)
{
    const record first =
        gw_check_moment.now | (record)rank_in_group(waiter) << RANK_SHIFT | waiter->site_number;
    finding *const found =
        other ? gw_check_add_finding(kind, first,
                                     gw_check_moment.now | (record)rank_in_group(other) << RANK_SHIFT |
                                         other->site_number)
              : gw_check_add_finding(kind, 0, first);
    if (found) found->parties[0].action = name_of(waiter);
    if (found && other) found->parties[1].action = name_of(other);
    return found;
}

static void admit(item *member, const item **first)
{
    if (!member->awaits_verdict) return;
    member->awaits_verdict = false;
    if (!*first) *first = member;
    if (member->site_number != (*first)->site_number) report_meetings(DIFFERENT_MEETINGS, *first, member);
}

/* The first item to go on from a meeting calls this, so no other member has moved yet. An item that has
 * returned counts as having arrived. */
static void judge_meeting(const item *own)
{
    const item *first = NULL;
    if (is_barrier(own->meeting)) {
        for (unsigned rank = 0; rank < gw_check_item_count; rank++) admit(&gw_check_items[rank], &first);
        gw_check_order_group();
        return;
    }
    item *const lanes = first_of_subgroup(own);
    for (uint64_t rest = own->members; rest != 0; rest &= rest - 1)
        admit(&lanes[__builtin_ctzll(rest)], &first);
    if (own->meeting == GW_MEET_SYNC) gw_check_order_lanes(rank_in_group(lanes), own->members);
}

uint64_t gw_check_meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                       uint32_t lane)
{
    const gw_check_frame *const frame = __builtin_frame_address(0);
    item *const own = &gw_check_items[ids->rank];
    const record site_number = site_at(frame, own->base)->number;
    count_step(frame, record_now(site_number, PLAIN_READ), NULL, 0);
    *own = (item){own->base, frame, site_number, members, meeting, meeting != GW_MEET_ACTIVE};
    const uint64_t result = gw_cpu_scalar_meet(ids, meeting, members, value, lane);
    switch_to_item(ids->rank);
    own->frame = NULL;
    if (own->awaits_verdict) judge_meeting(own);
    return result;
}

void gw_check_report_deadlock(void)
{
    char absent[GW_CPU_ABSENT_BYTES];
    const item *const waiter = &gw_check_items[gw_cpu_scalar_explain_deadlock(absent)];
    const bool is_group_wide = is_barrier(waiter->meeting);
    const item *const first = is_group_wide ? gw_check_items : first_of_subgroup(waiter), *elsewhere = NULL;
    for (unsigned i = 0; !elsewhere && i < (is_group_wide ? gw_check_item_count : gw_check_moment.width); i++)
        if ((is_group_wide || waiter->members >> i & 1) && first[i].frame &&
            first[i].site_number != waiter->site_number &&
            (first[i].meeting != waiter->meeting || first[i].members != waiter->members))
            elsewhere = &first[i];

    finding *const found = report_meetings(MISSED_MEETING, waiter, elsewhere);
    if (found) gw_check_add_detail(found, "%s", absent);
}
