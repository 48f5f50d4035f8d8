/* What a kernel's instrumented code calls. */
#include "device.h"

#include "scalar.h"

#include <inttypes.h>
#include <string.h>

/* What an access expects to have been written. */
typedef enum need { NEEDS_NOTHING, NEEDS_NUMBER, NEEDS_BLOCK } need;

checker gw_check_checker;

/* ---- Sites ---- */

/* Whether `frame` returns into the kernel's own code. `base` is as gw_check_hooks.begin got it. */
static inline bool is_within(const gw_check_frame *frame, const gw_check_frame *base)
{
    return (uintptr_t)frame < (uintptr_t)frame->caller && (uintptr_t)frame->caller < (uintptr_t)base;
}

__attribute__((noinline)) static void cache_site(checker *self, site *entry, uint64_t key,
                                                 const gw_check_frame *frame)
{
    call_stack stack = {0};
    for (size_t i = 0; i < STACK_DEPTH && is_within(frame, self->base); i++, frame = frame->caller)
        stack.addresses[i] = frame->return_address - 1;
    *entry = (site){key, &self->space.nowhere, gw_check_number_stack(&self->reports.sites, &stack)};
}

/* Of the running item. Valid until the next call. */
static inline site *site_at(checker *self, const gw_check_frame *frame)
{
    uint64_t key = 1;
    for (const gw_check_frame *at = frame; is_within(at, self->base); at = at->caller)
        key = mix(key, at->return_address);
    site *const entry = &self->site_cache[key >> (64 - SITE_CACHE_BITS)];
    if (entry->key != key) cache_site(self, entry, key, frame);
    return entry;
}

/* ---- Accesses ---- */

static inline bool is_private(const checker *self, const gw_check_frame *frame, const void *address)
{
    return (uintptr_t)address - (uintptr_t)frame < (uintptr_t)self->base - (uintptr_t)frame;
}

static inline record record_at(checker *self, const gw_check_frame *frame, access_kind kind)
{
    return record_now(&self->order, site_at(self, frame)->number, kind);
}

/* Gives the region that the access is in, or NULL where it is in none. */
__attribute__((always_inline)) static inline const region *check(checker *self, const gw_check_frame *frame,
                                                                 const void *address, size_t bytes,
                                                                 access_kind kind, need needed)
{
    if (is_private(self, frame, address)) return NULL;
    site *const here = site_at(self, frame);
    const record access = record_now(&self->order, here->number, kind);
    region *memory = here->region;
    size_t offset = (size_t)offset_in(memory, address);
    if (offset >= memory->reach || bytes > memory->reach - offset) {
        if (bytes == 0 || gw_check_is_own_data(&self->space, address, kind)) return NULL;
        memory = gw_check_reach(&self->space, address, bytes, access);
        if (!memory) return NULL;
        here->region = memory;
        offset = (size_t)offset_in(memory, address);
    }
    count_step(self, frame, access, address, bytes);
    if (needed != NEEDS_NOTHING && !memory->is_all_written)
        gw_check_expect_written(&self->space, memory, offset, bytes, needed == NEEDS_BLOCK, access);
    if (is_write(kind) && !memory->is_all_written) gw_check_mark_written(&self->space, memory, offset, bytes);
    gw_check_touch(&self->space, memory, offset, bytes, access);
    return memory;
}

static void on_misaligned(const gw_check_frame *frame, const void *address, size_t alignment)
{
    checker *const self = &gw_check_checker;
    gw_check_report_misaligned(&self->space, address, alignment, record_at(self, frame, PLAIN_READ));
}

/* gcc's own test of alignment leaves out a constant offset. */
static void on_read(const gw_check_frame *frame, const void *address, size_t bytes)
{
    if ((uintptr_t)address & (bytes - 1)) on_misaligned(frame, address, bytes);
    check(&gw_check_checker, frame, address, bytes, PLAIN_READ, NEEDS_NUMBER);
}

static void on_read_block(const gw_check_frame *frame, const void *address, size_t bytes)
{
    check(&gw_check_checker, frame, address, bytes, PLAIN_READ, NEEDS_BLOCK);
}

static void on_write(const gw_check_frame *frame, const void *address, size_t bytes)
{
    if ((uintptr_t)address & (bytes - 1)) on_misaligned(frame, address, bytes);
    check(&gw_check_checker, frame, address, bytes, PLAIN_WRITE, NEEDS_NOTHING);
}

static void on_write_block(const gw_check_frame *frame, const void *address, size_t bytes)
{
    check(&gw_check_checker, frame, address, bytes, PLAIN_WRITE, NEEDS_NOTHING);
}

static void *on_copy(const gw_check_frame *frame, void *to, const void *from, size_t bytes)
{
    on_read_block(frame, from, bytes);
    on_write_block(frame, to, bytes);
    return memmove(to, from, bytes);
}

static void *on_fill(const gw_check_frame *frame, void *to, int byte, size_t bytes)
{
    on_write_block(frame, to, bytes);
    return memset(to, byte, bytes);
}

/* An access that strays is reported for that, whatever it would have found. */
static bool would_swap(checker *self, const void *address, size_t bytes, uint64_t expected)
{
    region *const memory = gw_check_region_near(&self->space, address);
    if (memory ? !holds(memory, address, bytes) || !gw_check_open_region(&self->space, memory)
               : !gw_check_is_own_data(&self->space, address, ATOMIC_WRITE))
        return true;
    uint64_t value = 0;
    memcpy(&value, address, bytes);
    return value == expected;
}

static void on_atomic(const gw_check_frame *frame, const void *address, size_t bytes, gw_check_atomic kind,
                      uint64_t expected)
{
    checker *const self = &gw_check_checker;
    if ((uintptr_t)address % bytes != 0) {
        on_misaligned(frame, address, bytes);
        gw_check_abandon_task(&self->order); /* some processors trap */
    }
    if (kind == GW_CHECK_CAS && !would_swap(self, address, bytes, expected)) kind = GW_CHECK_LOAD;
    const bool reads = kind != GW_CHECK_STORE && kind != GW_CHECK_STORE_RELEASE;
    const bool writes = kind != GW_CHECK_LOAD && kind != GW_CHECK_LOAD_ACQUIRE;
    /* An exchange is also the usual way to set a first value. */
    const region *const memory = check(self, frame, address, bytes, writes ? ATOMIC_WRITE : ATOMIC_READ,
                                       reads && kind != GW_CHECK_EXCHANGE ? NEEDS_NUMBER : NEEDS_NOTHING);
    /* A function's static variable has no region, but as a lock it orders other accesses all the same. */
    if (!memory && !gw_check_is_own_data(&self->space, address, ATOMIC_WRITE)) return;
    const bool in_shared = memory && is_shared(memory);
    if (reads) gw_check_observe(&self->order, address, in_shared, kind == GW_CHECK_LOAD_ACQUIRE);
    if (writes) gw_check_publish(&self->order, address, in_shared, kind);
}

static void on_fence(bool is_device_wide)
{
    gw_check_fence(&gw_check_checker.order, is_device_wide);
}

static void on_bad_index(const gw_check_frame *frame, const gw_check_operation *operation, uintptr_t index)
{
    checker *const self = &gw_check_checker;
    finding *const found =
        gw_check_add_finding(&self->order, BAD_INDEX, 0, record_at(self, frame, PLAIN_READ));
    if (!found) return;
    const unsigned type = operation->index_type->integer,
                   unused_bits = type >> 1 < 6 ? 64 - (1U << (type >> 1)) : 0;
    const uint64_t bits = (uint64_t)index << unused_bits;
    found->parties->action = "index";
    gw_check_add_detail(found, ", of %" PRId64 " into an array of type %s",
                        type & 1 ? (int64_t)bits >> unused_bits : (int64_t)(bits >> unused_bits),
                        operation->type->name);
}

/* ---- Items ---- */

static void switch_to_item(checker *self, unsigned rank)
{
    self->order.rank = rank;
    self->base = self->items[rank].base;
}

static void on_begin(const gw_check_frame *frame, const gw_scalar_item *ids)
{
    checker *const self = &gw_check_checker;
    self->items[ids->rank] = (item){.base = frame};
    switch_to_item(self, ids->rank);
    gw_check_note_progress(&self->dog);
}

static void on_absent_source(const gw_check_frame *frame, unsigned mask)
{
    checker *const self = &gw_check_checker;
    finding *const found =
        gw_check_add_finding(&self->order, ABSENT_SOURCE, 0, record_at(self, frame, PLAIN_READ));
    if (!found) return;
    found->parties->action = "shuffle";
    gw_check_add_detail(found, ", whose set has no member at its rank xor %u", mask);
}

void gw_check_exit_item(const gw_scalar_item *ids)
{
    checker *const self = &gw_check_checker;
    gw_cpu_fault *const fault = ids->group->fault;
    finding *const found = fault->failed
                               ? gw_check_add_finding(&self->order, FAILED_ASSERT, 0,
                                                      record_at(self, __builtin_frame_address(0), PLAIN_READ))
                               : NULL;
    if (found) found->parties->action = "call";
    if (found)
        gw_check_add_detail(found, fault->line ? ", where assert(%s) failed" : ", which broke a rule: %s",
                            fault->expression);
    fault->failed = 0;
    gw_cpu_scalar_exit_item(ids);
}

const gw_check_hooks gw_check_all_hooks = {
    .begin = on_begin,
    .read = on_read,
    .read_block = on_read_block,
    .write = on_write,
    .write_block = on_write_block,
    .atomic = on_atomic,
    .fence = on_fence,
    .copy = on_copy,
    .fill = on_fill,
    .misaligned = on_misaligned,
    .bad_index = on_bad_index,
    .absent_source = on_absent_source,
};

/* ---- Meetings ---- */

static bool is_barrier(gw_scalar_meeting meeting)
{
    return meeting == GW_MEET_BARRIER || meeting == GW_MEET_FULL_BARRIER;
}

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

static void admit(checker *self, item *member, const item **first)
{
    if (!member->awaits_verdict) return;
    member->awaits_verdict = false;
    if (!*first) *first = member;
    if (member->site_number != (*first)->site_number)
        report_meetings(self, DIFFERENT_MEETINGS, *first, member);
}

/* The first item to go on from a meeting calls this, so no other member has moved yet. An item that has
 * returned counts as having arrived. */
static void judge_meeting(checker *self, const item *own)
{
    const item *first = NULL;
    if (is_barrier(own->meeting)) {
        for (unsigned rank = 0; rank < self->item_count; rank++) admit(self, &self->items[rank], &first);
        gw_check_order_group(&self->order);
        return;
    }
    item *const lanes = first_of_subgroup(self, own);
    for (uint64_t rest = own->members; rest != 0; rest &= rest - 1)
        admit(self, &lanes[__builtin_ctzll(rest)], &first);
    if (own->meeting == GW_MEET_SYNC)
        gw_check_order_lanes(&self->order, rank_in_group(self, lanes), own->members);
}

uint64_t gw_check_meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                       uint32_t lane)
{
    checker *const self = &gw_check_checker;
    const gw_check_frame *const frame = __builtin_frame_address(0);
    item *const own = &self->items[ids->rank];
    const unsigned site_number = site_at(self, frame)->number;
    count_step(self, frame, record_now(&self->order, site_number, PLAIN_READ), NULL, 0);
    *own = (item){own->base, frame, members, site_number, meeting, meeting != GW_MEET_ACTIVE};
    const uint64_t result = gw_cpu_scalar_meet(ids, meeting, members, value, lane);
    switch_to_item(self, ids->rank);
    own->frame = NULL;
    if (own->awaits_verdict) judge_meeting(self, own);
    return result;
}

void gw_check_report_deadlock(checker *self)
{
    char absent[GW_CPU_ABSENT_BYTES];
    const item *const waiter = &self->items[gw_cpu_scalar_explain_deadlock(absent)];
    const bool is_group_wide = is_barrier(waiter->meeting);
    const item *const first = is_group_wide ? self->items : first_of_subgroup(self, waiter),
                      *elsewhere = NULL;
    for (unsigned i = 0; !elsewhere && i < (is_group_wide ? self->item_count : self->order.width); i++)
        if ((is_group_wide || waiter->members >> i & 1) && first[i].frame &&
            first[i].site_number != waiter->site_number &&
            (first[i].meeting != waiter->meeting || first[i].members != waiter->members))
            elsewhere = &first[i];

    finding *const found = report_meetings(self, MISSED_MEETING, waiter, elsewhere);
    if (found) gw_check_add_detail(found, "%s", absent);
}
