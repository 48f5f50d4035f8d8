/* Barriers and collectives: who comes to them, the order that they make, and the states that they pass on. */
#include "device.h"

#include <inttypes.h>

static unsigned rank_in_group(const checker *self, const item *waiter)
{
    return (unsigned)(waiter - self->items);
}

static item *first_of_subgroup(checker *self, const item *waiter)
{
    return &self->items[rank_in_group(self, waiter) & ~(self->order.width - 1)];
}

static const char *name_of(const item *waiter)
{
    return waiter->meeting == GW_MEET_BARRIER ? "barrier"
           : waiter->meeting == GW_MEET_GRID  ? "grid barrier"
           : waiter->meeting == GW_MEET_SYNC  ? "sync"
                                              : "collective";
}

static record meeting_of(const checker *self, const item *waiter)
{
    return record_by(&self->order, rank_in_group(self, waiter), waiter->site_number, PLAIN_WRITE);
}

/* `other` may be NULL. */
static finding *report_meetings(checker *self, finding_kind kind, const item *waiter, const item *other)
{
    finding *const found = gw_check_add_finding(&self->order, kind, other ? meeting_of(self, waiter) : 0,
                                                meeting_of(self, other ? other : waiter));
    if (found) found->parties[0].action = name_of(waiter);
    if (found && other) found->parties[1].action = name_of(other);
    return found;
}

static void report_different(checker *self, const item *first, const item *other)
{
    const bool is_valid_cuda = self->code && self->code->traits & GW_CHECK_IS_PORTED &&
                               !gw_cpu_is_barrier(first->meeting) && first->meeting == other->meeting &&
                               first->members == other->members;
    report_meetings(self, is_valid_cuda ? MATCHED_MEETINGS : DIFFERENT_MEETINGS, first, other);
}

/* Returns whether it was there. */
static inline bool admit(checker *self, item *member, const item **first)
{
    if (!member->awaits_verdict) return false;
    member->awaits_verdict = false;
    if (!*first) *first = member;
    if (member->call != (*first)->call) report_different(self, *first, member);
    return true;
}

/* A member may have returned. But not after making this very call with a mask that left the others out. */
static void compare_masks(checker *self, const item *own, item *lanes, uint64_t present)
{
    for (uint64_t rest = own->members & ~present; rest != 0; rest &= rest - 1) {
        const item *const other = &lanes[__builtin_ctzll(rest)];
        if (other->call != own->call || other->set_meetings != own->set_meetings ||
            other->members & present || other->is_excused)
            continue;
        finding *const found = report_meetings(self, BAD_MASK, other, own);
        if (found)
            gw_check_add_detail(found,
                                ", whose masks differ: they name the lanes 0x%" PRIx64 " and 0x%" PRIx64,
                                other->members, own->members);
        for (rest = present; rest != 0; rest &= rest - 1) lanes[__builtin_ctzll(rest)].is_excused = true;
        return;
    }
}

static void pass_states(item *lanes, uint64_t present)
{
    gw_check_state given[MAX_LANES];
    for (uint64_t rest = present; rest != 0; rest &= rest - 1)
        given[__builtin_ctzll(rest)] = lanes[__builtin_ctzll(rest)].state;
    for (uint64_t rest = present; rest != 0; rest &= rest - 1) {
        item *const member = &lanes[__builtin_ctzll(rest)];
        member->state = present >> member->source_lane & 1 ? given[member->source_lane]
                        : member->is_excused
                            ? 0
                            : gw_check_doubt(GW_CHECK_ABSENT_LANE, member->site_number, member->source_lane);
    }
}

static bool is_shuffle(gw_scalar_meeting meeting)
{
    return meeting == GW_MEET_SHUFFLE || meeting == GW_MEET_LIVE_SHUFFLE;
}

/* The first item to go on from a meeting calls this, so no other member has moved yet. An item that has
 * returned counts as having arrived. */
__attribute__((noinline)) static void judge_meeting(checker *self, const item *own)
{
    const item *first = NULL;
    if (gw_cpu_is_barrier(own->meeting)) {
        for (unsigned rank = 0; rank < self->item_count; rank++) admit(self, &self->items[rank], &first);
        gw_check_order_group(&self->order);
        return;
    }
    item *const lanes = first_of_subgroup(self, own);
    uint64_t present = 0;
    for (uint64_t rest = own->members; rest != 0; rest &= rest - 1)
        if (admit(self, &lanes[__builtin_ctzll(rest)], &first)) present |= rest & -rest;
    if (self->code) compare_masks(self, own, lanes, present);
    if (self->code && is_shuffle(own->meeting)) pass_states(lanes, present);
    if (own->meeting == GW_MEET_SYNC)
        gw_check_order_lanes(&self->order, rank_in_group(self, lanes), own->members);
}

void gw_check_resume(uint32_t rank)
{
    checker *const self = &gw_check_checker;
    settle_any_write(self); /* of an item that has ended */
    switch_to_item(self, rank);
    self->items[rank].frame = NULL;
    if (self->items[rank].awaits_verdict) judge_meeting(self, &self->items[rank]);
}

static item *arrive(checker *self, const gw_check_frame *frame, unsigned site_number, uint32_t call,
                    gw_scalar_meeting meeting)
{
    item *const own = &self->items[self->order.rank];
    own->frame = frame;
    own->site_number = site_number;
    own->call = call;
    own->meeting = meeting;
    own->members = 0;
    own->awaits_verdict = meeting != GW_MEET_ACTIVE;
    return own;
}

uint64_t gw_check_meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                       uint32_t lane)
{
    checker *const self = &gw_check_checker;
    const unsigned site_number = gw_check_site_at(self, OWN_FRAME)->number;
    count_step(self, OWN_FRAME, record_now(&self->order, site_number, PLAIN_READ), NULL, 0);
    item *const own = arrive(self, OWN_FRAME, site_number, site_number, meeting);
    own->members = members;
    own->set_meetings++;
    return gw_cpu_scalar_meet(ids, meeting, members, value, lane);
}

__attribute__((noinline)) static unsigned step_slowly(checker *self, uintptr_t return_address)
{
    settle_any_write(self);
    const unsigned site_number = site_returning_to(self, return_address, OWN_FRAME)->number;
    count_step(self, OWN_FRAME, record_now(&self->order, site_number, PLAIN_READ), NULL, 0);
    return site_number;
}

/* Gives the number of the site. */
static inline unsigned step(checker *self, uintptr_t return_address)
{
    const site *const here = quick_site(self, return_address);
    if (!here) return step_slowly(self, return_address);
    self->dog.steps_to_watch--;
    return here->number;
}

/* Only the first item of a phase comes here, and any that is at another barrier than the one before it. */
static void on_arrive(uint32_t numbered)
{
    checker *const self = &gw_check_checker;
    const item *const own = arrive(self, NULL, step(self, RETURN_ADDRESS), numbered >> 8, GW_MEET_BARRIER);
    if (!self->code->link->latest_meeting) self->phases.first = own;
    self->code->link->latest_meeting = numbered;
    if (own->call != self->phases.first->call)
        report_meetings(self, DIFFERENT_MEETINGS, self->phases.first, own);
}

static void on_barrier(const gw_scalar_item *ids, uint32_t numbered)
{
    checker *const self = &gw_check_checker;
    arrive(self, OWN_FRAME, step(self, RETURN_ADDRESS), numbered >> 8, numbered & UINT8_MAX);
    gw_cpu_scalar_barrier(ids, numbered & UINT8_MAX);
}

static uint64_t on_meet(const gw_scalar_item *ids, uint32_t numbered, uint64_t members, uint32_t value,
                        uint32_t lane, gw_check_state of_value)
{
    checker *const self = &gw_check_checker;
    const gw_scalar_meeting meeting = numbered & UINT8_MAX;
    item *const own = arrive(self, OWN_FRAME, step(self, RETURN_ADDRESS), numbered >> 8, meeting);
    own->members = members;
    own->set_meetings++;
    own->source_lane = lane % MAX_LANES;
    own->state = is_shuffle(meeting) ? of_value : 0;
    if (is_bad(of_value) && !is_shuffle(meeting))
        gw_check_report_use(self, of_value, GW_CHECK_VOTED_ON, meeting_of(self, own));
    const uint64_t result = gw_cpu_scalar_meet(ids, meeting, members, value, own->source_lane);
    self->code->link->received = own->state;
    return result;
}

static void on_misuse(gw_check_misuse what, uint64_t value)
{
    checker *const self = &gw_check_checker;
    const record call = record_at(self, OWN_FRAME, PLAIN_READ);
    if (what == GW_CHECK_MISALIGNED) {
        gw_check_report_misaligned(&self->space, NULL, value, call);
        return;
    }
    self->items[self->order.rank].is_excused = true;
    finding *const found =
        gw_check_add_finding(&self->order, what == GW_CHECK_BAD_WIDTH ? BAD_WIDTH : BAD_MASK, 0, call);
    if (!found) return;
    found->parties->action = what == GW_CHECK_BAD_WIDTH ? "shuffle" : "call";
    if (what == GW_CHECK_BAD_WIDTH)
        gw_check_add_detail(found, ", with a width of %" PRId64, (int64_t)value);
    else
        gw_check_add_detail(found, ", whose mask 0x%" PRIx64 " leaves out the caller's own lane", value);
}

void gw_check_link_meetings(gw_check_link *link)
{
    link->meet = on_meet;
    link->barrier = on_barrier;
    link->arrive = on_arrive;
    link->misuse = on_misuse;
}

void gw_check_report_deadlock(checker *self)
{
    char absent[GW_CPU_ABSENT_BYTES];
    const item *const waiter = &self->items[gw_cpu_scalar_explain_deadlock(absent)];
    const bool is_group_wide = gw_cpu_is_barrier(waiter->meeting);
    const item *const first = is_group_wide ? self->items : first_of_subgroup(self, waiter),
                      *elsewhere = NULL;
    for (unsigned i = 0; !elsewhere && i < (is_group_wide ? self->item_count : self->order.width); i++)
        if ((is_group_wide || waiter->members >> i & 1) && first[i].frame && first[i].call != waiter->call &&
            (first[i].meeting != waiter->meeting || first[i].members != waiter->members))
            elsewhere = &first[i];

    finding *const found = report_meetings(self, MISSED_MEETING, waiter, elsewhere);
    if (found) gw_check_add_detail(found, "%s", absent);
}
