#include "fiber.h"
#include "scalar.h"
#include "signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct item_state {
    gw_scalar_item ids; /* first, so that a kernel's calls lead back here */
    gw_cpu_fiber *fiber;
    /* Of its latest call to meet(). */
    uint64_t members;
    uint64_t result;
    gw_scalar_meeting meeting;
    uint32_t value;
    uint32_t lane;
} item_state;

/* Bit k is lane k. */
typedef struct subgroup_state {
    uint64_t at_barrier;
    uint64_t at_collective; /* waiting for members of this sub-group */
    uint64_t at_place;      /* waiting at GW_MEET_ACTIVE */
    uint64_t returned;
} subgroup_state;

typedef struct group_state {
    gw_scalar_group ids; /* first, as above */
    unsigned width_log2; /* of a sub-group */
    unsigned item_count;
    unsigned started;
    unsigned returned;
    unsigned at_barrier;
    unsigned at_full_barrier, at_grid_barrier; /* these count in at_barrier too */
    subgroup_state subgroups[GW_IMPL_MAX_GROUP_ITEMS / 32];
    item_state items[GW_IMPL_MAX_GROUP_ITEMS];
} group_state;

typedef enum outcome {
    FINISHED,
    ITEM_EXITED,
    PARKED,
    DEADLOCKED,
    OVERFLOWED,
    DIVIDED_BADLY,
    TRAPPED,
    OUT_OF_STACKS,
    ABANDONED
} outcome;

typedef struct engine {
    group_state group;            /* first, so that a kernel's calls lead back here */
    const gw_cpu_scalar_job *job; /* NULL between runs */
    uint64_t groups_left;         /* after the present one */
    uint32_t next_local_id[3];
    item_state *running;
    outcome outcome;

    /* Items that have been released from a meeting, as a ring. */
    item_state *ready[GW_IMPL_MAX_GROUP_ITEMS];
    unsigned ready_head, ready_tail;

    gw_cpu_fiber host;
    gw_cpu_fiber *fiber; /* the one that runs */
    gw_cpu_fiber fibers[GW_IMPL_MAX_GROUP_ITEMS];
    gw_cpu_fiber *idle[GW_IMPL_MAX_GROUP_ITEMS];
    unsigned fiber_count, idle_count;
    char signal_stack[GW_CPU_SIGNAL_STACK_BYTES];
} engine;

/* The signal handler reads it on any thread, and other kinds of thread-local data may be allocated on first
 * use. */
static _Thread_local engine *own_engine __attribute__((tls_model("initial-exec")));
static pthread_key_t exit_key;
static bool has_exit_key;

static void run_items(void);

/* ---- Groups and items ---- */

static inline unsigned subgroup_of(const group_state *group, unsigned rank)
{
    return rank >> group->width_log2;
}

static inline uint64_t lane_bit(const group_state *group, unsigned rank)
{
    return UINT64_C(1) << (rank & ((1U << group->width_log2) - 1));
}

static inline bool same_meeting(const item_state *a, const item_state *b)
{
    return a->meeting == b->meeting && a->members == b->members;
}

static void begin_group(engine *self)
{
    group_state *group = &self->group;
    const gw_geometry *geometry = group->ids.geometry;
    group->item_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        group->ids.size[axis] = gw_cpu_group_extent(geometry, axis, group->ids.id[axis]);
        group->item_count *= group->ids.size[axis];
        self->next_local_id[axis] = 0;
    }
    group->started = group->returned = group->at_barrier = group->at_full_barrier = group->at_grid_barrier =
        0;
    memset(group->subgroups, 0, (subgroup_of(group, group->item_count - 1) + 1) * sizeof *group->subgroups);
}

static void begin_next_group(engine *self)
{
    const gw_geometry *geometry = self->group.ids.geometry;
    uint32_t *id = self->group.ids.id;
    for (int axis = 0; axis < 3; axis++) {
        if (++id[axis] - geometry->first_group[axis] < geometry->dispatch_groups[axis]) break;
        id[axis] = geometry->first_group[axis];
    }
    self->groups_left--;
    begin_group(self);
}

static item_state *begin_item(engine *self)
{
    group_state *group = &self->group;
    const bool is_reversed = self->job->is_reversed;
    const unsigned turn = group->started++;
    item_state *item = &group->items[is_reversed ? group->item_count - 1 - turn : turn];
    item->fiber = self->fiber;
    uint32_t *next = self->next_local_id;
    for (int axis = 0; axis < 3; axis++)
        item->ids.local_id[axis] = is_reversed ? group->ids.size[axis] - 1 - next[axis] : next[axis];
    for (int axis = 0; axis < 3 && ++next[axis] == group->ids.size[axis]; axis++) next[axis] = 0;
    return item;
}

/* ---- Choosing who runs ---- */

static inline void switch_to(engine *self, gw_cpu_fiber *next)
{
    gw_cpu_fiber *from = self->fiber;
    self->fiber = next;
    if (next != from) gw_cpu_fiber_switch(from, next);
}

static gw_cpu_fiber *stop(engine *self, outcome why)
{
    self->outcome = why;
    return &self->host;
}

static gw_cpu_fiber *fresh_fiber(engine *self)
{
    gw_cpu_fiber *fiber = self->idle_count > 0 ? self->idle[--self->idle_count] : NULL;
    if (!fiber) {
        fiber = &self->fibers[self->fiber_count];
        if (!gw_cpu_fiber_create(fiber, self->fiber_count)) return stop(self, OUT_OF_STACKS);
        self->fiber_count++;
    }
    gw_cpu_fiber_restart(fiber, run_items);
    return fiber;
}

static bool has_ready_item(const engine *self)
{
    return self->ready_head != self->ready_tail;
}

static void release(engine *self, unsigned subgroup, uint64_t lanes)
{
    item_state *items = &self->group.items[subgroup << self->group.width_log2];
    for (; lanes != 0; lanes &= lanes - 1)
        self->ready[self->ready_tail++ % GW_IMPL_MAX_GROUP_ITEMS] = &items[__builtin_ctzll(lanes)];
}

static const gw_scalar_place *place_of(const item_state *item)
{
    return (const gw_scalar_place *)(uintptr_t)item->members; // NOLINT(performance-no-int-to-ptr): the ABI
}

static void release_earliest_place(engine *self, unsigned subgroup)
{
    subgroup_state *lanes = &self->group.subgroups[subgroup];
    item_state *items = &self->group.items[subgroup << self->group.width_log2];
    uint64_t earliest = 0;
    for (uint64_t rest = lanes->at_place; rest != 0; rest &= rest - 1) {
        const int order = earliest ? gw_scalar_compare_places(place_of(&items[__builtin_ctzll(rest)]),
                                                              place_of(&items[__builtin_ctzll(earliest)]))
                                   : -1;
        if (order <= 0) earliest = (order == 0 ? earliest : 0) | (rest & -rest);
    }
    for (uint64_t rest = earliest; rest != 0; rest &= rest - 1)
        items[__builtin_ctzll(rest)].result = earliest;
    lanes->at_place &= ~earliest;
    release(self, subgroup, earliest);
}

static inline gw_cpu_fiber *take_ready_item(engine *self)
{
    const bool is_reversed = self->job->is_reversed;
    const unsigned turn = is_reversed ? --self->ready_tail : self->ready_head++;
    self->running = self->ready[turn % GW_IMPL_MAX_GROUP_ITEMS];
    /* A large group's stacks do not fit the nearest cache. */
    if (self->ready_tail - self->ready_head > 1)
        gw_cpu_fiber_prefetch(
            self->ready[(is_reversed ? turn - 2 : turn + 2) % GW_IMPL_MAX_GROUP_ITEMS]->fiber);
    if (self->job->resume) self->job->resume(self->running->ids.rank);
    return self->running->fiber;
}

/* Released items go before new ones, so that sub-group collectives need only one sub-group's stacks. */
static gw_cpu_fiber *choose_next(engine *self)
{
    if (!has_ready_item(self) && self->group.started == self->group.item_count)
        for (unsigned subgroup = 0; subgroup <= subgroup_of(&self->group, self->group.started - 1);
             subgroup++)
            release_earliest_place(self, subgroup);
    if (has_ready_item(self)) return take_ready_item(self);
    if (self->group.started < self->group.item_count) return fresh_fiber(self);
    const bool parks = self->group.at_grid_barrier + self->group.returned == self->group.item_count;
    return stop(self, parks ? PARKED : DEADLOCKED);
}

/* ---- Meetings ---- */

static void release_barrier_if_met(engine *self)
{
    group_state *group = &self->group;
    if (group->at_barrier + group->returned < group->item_count || group->at_grid_barrier != 0) return;
    if (group->at_full_barrier != 0 && group->at_full_barrier != group->item_count) return;
    for (unsigned subgroup = 0; subgroup <= subgroup_of(group, group->item_count - 1); subgroup++) {
        release(self, subgroup, group->subgroups[subgroup].at_barrier);
        group->subgroups[subgroup].at_barrier = 0;
    }
    group->at_barrier = group->at_full_barrier = 0;
}

static void release_collective_if_met(engine *self, const item_state *caller)
{
    const unsigned subgroup = subgroup_of(&self->group, caller->ids.rank);
    subgroup_state *lanes = &self->group.subgroups[subgroup];
    const uint64_t needed =
        caller->members & ~(gw_scalar_skips_returned(caller->meeting) ? lanes->returned : 0);
    if (needed & ~lanes->at_collective) return;

    item_state *items = &self->group.items[subgroup << self->group.width_log2];
    const bool is_shuffle = caller->meeting == GW_MEET_SHUFFLE || caller->meeting == GW_MEET_LIVE_SHUFFLE;
    uint64_t votes = 0;
    for (uint64_t rest = needed; rest != 0; rest &= rest - 1) {
        const item_state *member = &items[__builtin_ctzll(rest)];
        if (!same_meeting(member, caller)) return;
        votes |= member->value != 0 ? rest & -rest : 0;
    }
    for (uint64_t rest = needed; rest != 0; rest &= rest - 1) {
        item_state *member = &items[__builtin_ctzll(rest)];
        const bool has_source = needed >> member->lane & 1;
        member->result = !is_shuffle ? votes : has_source ? items[member->lane].value : 0;
    }
    lanes->at_collective &= ~needed;
    release(self, subgroup, needed);
}

void gw_cpu_scalar_barrier(const gw_scalar_item *ids, gw_scalar_meeting meeting)
{
    engine *self = (engine *)ids->group;
    group_state *group = &self->group;
    item_state *item = &group->items[ids->rank];
    item->meeting = meeting;
    item->members = 0;
    group->subgroups[subgroup_of(group, ids->rank)].at_barrier |= lane_bit(group, ids->rank);
    group->at_full_barrier += meeting == GW_MEET_FULL_BARRIER;
    group->at_grid_barrier += meeting == GW_MEET_GRID;
    if (++group->at_barrier + group->returned == group->item_count) release_barrier_if_met(self);
    switch_to(self, has_ready_item(self) ? take_ready_item(self) : choose_next(self));
}

uint64_t gw_cpu_scalar_meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members,
                            uint32_t value, uint32_t lane)
{
    if (gw_cpu_is_barrier(meeting)) {
        gw_cpu_scalar_barrier(ids, meeting);
        return 0;
    }
    engine *self = (engine *)ids->group;
    group_state *group = &self->group;
    item_state *item = &group->items[ids->rank];
    item->meeting = meeting;
    item->members = members;
    item->value = value;
    item->lane = lane;

    subgroup_state *lanes = &group->subgroups[subgroup_of(group, ids->rank)];
    if (meeting == GW_MEET_ACTIVE) {
        lanes->at_place |= lane_bit(group, ids->rank);
    } else {
        lanes->at_collective |= lane_bit(group, ids->rank);
        release_collective_if_met(self, item);
    }
    switch_to(self, choose_next(self));
    return item->result;
}

/* The item may be the last that others were waiting for. */
static inline void end_item(engine *self, const item_state *item)
{
    group_state *group = &self->group;
    const unsigned subgroup = subgroup_of(group, item->ids.rank);
    subgroup_state *lanes = &group->subgroups[subgroup];
    lanes->returned |= lane_bit(group, item->ids.rank);
    group->returned++;

    if (group->at_barrier != 0) release_barrier_if_met(self);
    for (uint64_t rest = lanes->at_collective; rest != 0; rest &= (rest - 1) & lanes->at_collective)
        release_collective_if_met(
            self, &group->items[(subgroup << group->width_log2) + (unsigned)__builtin_ctzll(rest)]);
}

/* ---- Fibers ---- */

/* Every fiber's body. It never returns: once left, a fiber is restarted for its next use. */
static void run_items(void)
{
    engine *self = own_engine;
    group_state *group = &self->group;
    void (*const run)(const void *, const gw_scalar_item *) = self->job->code->run;
    const void *const arguments = self->job->arguments;
    for (;;) {
        while (!has_ready_item(self) && group->started < group->item_count) {
            item_state *item = self->running = begin_item(self);
            run(arguments, &item->ids);
            end_item(self, item);
        }
        if (group->returned < group->item_count || self->groups_left == 0) break;
        begin_next_group(self);
    }
    self->idle[self->idle_count++] = self->fiber;
    switch_to(self, group->returned < group->item_count ? choose_next(self) : stop(self, FINISHED));
}

/* A fiber cannot restart itself, so the host does. */
void gw_cpu_scalar_exit_item(const gw_scalar_item *ids)
{
    engine *self = (engine *)ids->group;
    switch_to(self, stop(self, ITEM_EXITED));
}

/* A fault may come in the middle of a switch, when `fiber` is already the next one. */
static void leave_items(engine *self, outcome why)
{
    if (self->fiber == &self->host) self->fiber = self->running->fiber;
    switch_to(self, stop(self, why));
}

bool gw_cpu_scalar_holds_ids(const void *address)
{
    return (uintptr_t)address - (uintptr_t)&own_engine->group < sizeof own_engine->group;
}

void gw_cpu_scalar_abandon(void)
{
    if (own_engine && own_engine->job) leave_items(own_engine, ABANDONED);
}

bool gw_cpu_scalar_is_overflow(const void *address)
{
    const engine *self = own_engine;
    for (unsigned i = 0; self && self->job && i < self->fiber_count; i++)
        if (gw_cpu_fiber_guard_holds(&self->fibers[i], address)) return true;
    return false;
}

static void on_fault(gw_cpu_fault_kind kind, const void *address)
{
    engine *self = own_engine;
    if (!self || !self->job) return;
    if (kind == GW_CPU_BAD_DIVISION) leave_items(self, DIVIDED_BADLY);
    if (kind == GW_CPU_TRAP) leave_items(self, TRAPPED);
    if (gw_cpu_scalar_is_overflow(address)) leave_items(self, OVERFLOWED);
}

/* ---- Why a run failed ---- */

enum { MAX_LISTED_RANGES = 6 };

typedef enum absence { NOT_ABSENT, RETURNED, ELSEWHERE } absence;

static bool has_returned(const group_state *group, unsigned rank)
{
    return group->subgroups[subgroup_of(group, rank)].returned & lane_bit(group, rank);
}

static absence absence_from(const group_state *group, const item_state *waiter, unsigned rank)
{
    const bool is_member = gw_cpu_is_barrier(waiter->meeting) ||
                           (subgroup_of(group, rank) == subgroup_of(group, waiter->ids.rank) &&
                            (waiter->members & lane_bit(group, rank)));
    if (!is_member) return NOT_ABSENT;
    if (has_returned(group, rank)) return gw_scalar_skips_returned(waiter->meeting) ? NOT_ABSENT : RETURNED;
    return same_meeting(&group->items[rank], waiter) ? NOT_ABSENT : ELSEWHERE;
}

/* Writes, say, "; ranks 3, 8-31 returned", or nothing if no item is absent in that way. */
static void list_absent(const group_state *group, const item_state *waiter, absence kind, char *text,
                        size_t size)
{
    char ranges[MAX_LISTED_RANGES * sizeof ", 1022-1023" + sizeof " and more"] = "";
    size_t length = 0;
    unsigned range_count = 0, item_count = 0;
    for (unsigned rank = 0; rank < group->item_count && range_count <= MAX_LISTED_RANGES; rank++) {
        if (absence_from(group, waiter, rank) != kind) continue;
        const unsigned first = rank;
        while (rank + 1 < group->item_count && absence_from(group, waiter, rank + 1) == kind) rank++;
        item_count += rank - first + 1;

        char *end = ranges + length;
        const size_t room = sizeof ranges - length;
        const char *comma = range_count++ > 0 ? ", " : "";
        length += (size_t)(range_count > MAX_LISTED_RANGES ? snprintf(end, room, " and more")
                           : first == rank                 ? snprintf(end, room, "%s%u", comma, first)
                                           : snprintf(end, room, "%s%u-%u", comma, first, rank));
    }
    text[0] = '\0';
    if (item_count > 0)
        snprintf(text, size, "; rank%s %s %s", item_count > 1 ? "s" : "", ranges,
                 kind == RETURNED ? "returned" : "waited elsewhere");
}

unsigned gw_cpu_scalar_explain_deadlock(char absent[GW_CPU_ABSENT_BYTES])
{
    const group_state *group = &own_engine->group;
    /* A plain barrier is only ever held up by an item that waits for something else. */
    const item_state *waiter = group->items;
    while (has_returned(group, waiter->ids.rank) || waiter->meeting == GW_MEET_BARRIER) waiter++;
    list_absent(group, waiter, RETURNED, absent, GW_CPU_ABSENT_BYTES);
    /* Beside items that returned, others may only be stuck at an earlier stage of the same collective. */
    if (!*absent) list_absent(group, waiter, ELSEWHERE, absent, GW_CPU_ABSENT_BYTES);
    return waiter->ids.rank;
}

static gw_status blame_item(const engine *self, const char *event, const char *detail)
{
    const uint32_t *local = self->running->ids.local_id, *id = self->group.ids.id;
    return gw_fail(GW_ERROR_KERNEL, "%s in item (%u, %u, %u) of group (%u, %u, %u): %s", event, local[0],
                   local[1], local[2], id[0], id[1], id[2], detail);
}

static gw_status report_failure(const engine *self)
{
    const uint32_t *id = self->group.ids.id;
    char text[GW_CPU_ABSENT_BYTES];
    switch (self->outcome) {
    case DEADLOCKED: {
        const unsigned rank = gw_cpu_scalar_explain_deadlock(text);
        return gw_fail(GW_ERROR_KERNEL,
                       "in group (%u, %u, %u), the item of rank %u waits at a collective that some members "
                       "never reach%s",
                       id[0], id[1], id[2], rank, text);
    }
    case OVERFLOWED:
        snprintf(text, sizeof text, "the scalar engine has %d KiB for an item's private data",
                 GW_CPU_STACK_BYTES / 1024);
        return blame_item(self, "stack overflow", text);
    case DIVIDED_BADLY:
        return blame_item(self, "integer division by zero",
                          "the divisor is 0, or is -1 under the type's least value");
    case TRAPPED:
        return blame_item(
            self, "illegal instruction",
            "compilers put one where they foresee an integer division by zero or a null pointer");
    case OUT_OF_STACKS:
        return gw_fail(
            GW_ERROR_MEMORY,
            "cannot map stack %u for a group of %u items: %s; try fewer threads or a smaller group",
            self->fiber_count + 1, self->group.item_count, strerror(errno));
    default: return GW_ERROR_KERNEL;
    }
}

/* ---- Grid barriers. Other groups use the fibers meanwhile, so what is on their stacks is copied ---- */

/* All but those of the items that wait. */
static void idle_fibers(engine *self, const bool *is_taken)
{
    self->idle_count = 0;
    for (unsigned i = self->fiber_count; i-- > 0;)
        if (!is_taken || !is_taken[i]) self->idle[self->idle_count++] = &self->fibers[i];
}

static size_t group_bytes(unsigned item_count)
{
    return offsetof(group_state, items) + item_count * sizeof(item_state);
}

static gw_status park(engine *self, gw_cpu_parked *parked)
{
    const group_state *const group = &self->group;
    size_t bytes = group_bytes(group->item_count);
    for (unsigned rank = 0; rank < group->item_count; rank++)
        if (!has_returned(group, rank)) bytes += gw_cpu_fiber_saved_bytes(group->items[rank].fiber);
    if (bytes > parked->room) {
        free(parked->saved);
        parked->saved = malloc(bytes);
        parked->room = parked->saved ? bytes : 0;
    }
    if (!parked->saved) return gw_fail(GW_ERROR_MEMORY, "out of host memory for a group at a grid barrier");
    char *to = mempcpy(parked->saved, group, group_bytes(group->item_count));
    for (unsigned rank = 0; rank < group->item_count; rank++)
        if (!has_returned(group, rank)) to = gw_cpu_fiber_save(group->items[rank].fiber, to);
    parked->is_waiting = true;
    return GW_OK;
}

/* Gives the fiber to run first. */
static gw_cpu_fiber *unpark(engine *self, gw_cpu_parked *parked)
{
    group_state *const group = &self->group;
    const char *from = parked->saved + group_bytes(group->item_count);
    memcpy(group, parked->saved, group_bytes(group->item_count));
    bool is_taken[GW_IMPL_MAX_GROUP_ITEMS] = {0};
    for (unsigned rank = 0; rank < group->item_count; rank++) {
        if (has_returned(group, rank)) continue;
        from = gw_cpu_fiber_load(group->items[rank].fiber, from);
        is_taken[group->items[rank].fiber - self->fibers] = true;
    }
    idle_fibers(self, is_taken);
    parked->is_waiting = false;
    group->at_grid_barrier = 0;
    release_barrier_if_met(self);
    return take_ready_item(self);
}

/* ---- The host's side ---- */

static void destroy_engine(void *unused)
{
    (void)unused;
    engine *self = own_engine;
    if (!self) return;
    own_engine = NULL;
    gw_cpu_retire_signal_stack(self->signal_stack);
    for (unsigned i = 0; i < self->fiber_count; i++) gw_cpu_fiber_destroy(&self->fibers[i]);
    free(self);
}

void gw_cpu_scalar_limit_stacks(size_t most)
{
    if (gw_cpu_fiber_count() > most) destroy_engine(NULL);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, destroy_engine) == 0;
}

static engine *create_engine(void)
{
    engine *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    for (uint32_t rank = 0; rank < GW_IMPL_MAX_GROUP_ITEMS; rank++)
        self->group.items[rank].ids = (gw_scalar_item){.group = &self->group.ids, .rank = rank};
    gw_cpu_watch_faults(on_fault, self->signal_stack);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    if (has_exit_key) pthread_setspecific(exit_key, self);
    return own_engine = self;
}

static void begin_job(engine *self, const gw_cpu_scalar_job *job, uint64_t first, uint64_t end)
{
    const gw_geometry *geometry = job->geometry;
    self->job = job;
    self->groups_left = end - first - 1;
    self->group.ids.geometry = geometry;
    self->group.ids.dynamic_shared = job->dynamic_shared;
    self->group.ids.fault = job->fault;
    self->group.ids.meet = job->meet ? job->meet : gw_cpu_scalar_meet;
    self->group.ids.exit_item = job->exit_item ? job->exit_item : gw_cpu_scalar_exit_item;
    self->group.width_log2 = (unsigned)__builtin_ctz(geometry->subgroup_size);
    for (int axis = 0; axis < 3; axis++) {
        self->group.ids.id[axis] =
            geometry->first_group[axis] + (uint32_t)(first % geometry->dispatch_groups[axis]);
        first /= geometry->dispatch_groups[axis];
    }
    begin_group(self);
}

gw_status gw_cpu_scalar_run(const gw_cpu_scalar_job *job, uint64_t first, uint64_t end)
{
    engine *self = own_engine ? own_engine : create_engine();
    if (!self) return gw_fail(GW_ERROR_MEMORY, "out of host memory for a thread's scalar engine");
    begin_job(self, job, first, end);
    self->fiber = &self->host;
    switch_to(self, job->parked && job->parked->is_waiting ? unpark(self, job->parked) : fresh_fiber(self));
    while (self->outcome == ITEM_EXITED) {
        gw_cpu_fiber *fiber = self->running->fiber;
        end_item(self, self->running);
        gw_cpu_fiber_restart(fiber, run_items);
        switch_to(self, fiber);
    }
    self->job = NULL;
    if (self->outcome == FINISHED) return GW_OK;

    /* The group's items are left where they stand. */
    self->ready_head = self->ready_tail;
    idle_fibers(self, NULL);
    return self->outcome == PARKED ? park(self, job->parked) : report_failure(self);
}
