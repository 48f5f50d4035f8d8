#include "scheduler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

/* An item that overflows its stack ends the process here, and spoils no other memory. */
enum { GUARD_BYTES = 64 * 1024 };

typedef struct item {
    gw_scalar_item ids; /* first, so that the pointer which the kernel hands back leads here */
    enum { READY, WAITING, RETURNED } state;
    gw_scalar_meeting meeting;
    uint64_t members, result;
    uint32_t value, lane;
    char *mapping; /* the guard, then the stack */
    ucontext_t context;
} item;

struct relay_scheduler {
    _Alignas(256) unsigned char dynamic_shared[RELAY_SHARED_BYTES];
    gw_scalar_group group;
    const gw_scalar_code *code;
    const void *arguments;
    size_t stack_bytes;
    uint32_t item_count;
    item *running;
    ucontext_t context;
    item items[RELAY_MAX_ITEMS];
};

static _Thread_local relay_scheduler *active;

/* ---- On an item's stack ---- */

static void exit_item(const gw_scalar_item *ids)
{
    ((item *)ids)->state = RETURNED;
    setcontext(&active->context);
}

static void run_item(void)
{
    const gw_scalar_item *const ids = &active->running->ids;
    active->code->run(active->arguments, ids);
    exit_item(ids);
}

static uint64_t meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                     uint32_t lane)
{
    item *const caller = (item *)ids;
    caller->state = WAITING;
    caller->meeting = meeting;
    caller->members = members;
    caller->value = value;
    caller->lane = lane;
    swapcontext(&caller->context, &active->context);
    return caller->result;
}

/* ---- Meetings. Each function says whether it has let any item go on. ---- */

static bool is_barrier(gw_scalar_meeting meeting)
{
    return meeting == GW_MEET_BARRIER || meeting == GW_MEET_FULL_BARRIER;
}

static bool waits_with(const item *other, const item *waiter)
{
    return other->state == WAITING && other->meeting == waiter->meeting && other->members == waiter->members;
}

/* The lowest lane that `waiter` needs and that has not come, or `count`. */
static uint32_t first_absent(const item *lanes, uint32_t count, const item *waiter)
{
    const bool skips_returned = gw_scalar_skips_returned(waiter->meeting);
    uint32_t lane = 0;
    while (lane < count && (!(waiter->members >> lane & 1) || waits_with(&lanes[lane], waiter) ||
                            (skips_returned && lanes[lane].state == RETURNED)))
        lane++;
    return lane;
}

static bool release_collectives(item *lanes, uint32_t count)
{
    bool released = false;
    for (const item *waiter = lanes; waiter < lanes + count; waiter++) {
        if (waiter->state != WAITING || is_barrier(waiter->meeting) || waiter->meeting == GW_MEET_ACTIVE ||
            first_absent(lanes, count, waiter) < count)
            continue;
        const bool is_shuffle = waiter->meeting == GW_MEET_SHUFFLE || waiter->meeting == GW_MEET_LIVE_SHUFFLE;
        uint64_t votes = 0;
        for (uint32_t lane = 0; lane < count; lane++)
            votes |= (uint64_t)(waits_with(&lanes[lane], waiter) && lanes[lane].value != 0) << lane;
        for (item *member = lanes; member < lanes + count; member++) {
            if (!waits_with(member, waiter)) continue;
            member->result = !is_shuffle ? votes : member->lane < count ? lanes[member->lane].value : 0;
            member->state = READY;
        }
        released = true;
    }
    return released;
}

static const gw_scalar_place *place_of(const item *waiter)
{
    if (waiter->state != WAITING || waiter->meeting != GW_MEET_ACTIVE) return NULL;
    return (const gw_scalar_place *)(uintptr_t)waiter->members; // NOLINT(performance-no-int-to-ptr): the ABI
}

static bool release_earliest_place(item *lanes, uint32_t count)
{
    const gw_scalar_place *earliest = NULL;
    uint64_t there = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        const gw_scalar_place *const place = place_of(&lanes[lane]);
        const int order = !place ? 1 : !earliest ? -1 : gw_scalar_compare_places(place, earliest);
        if (order < 0) earliest = place, there = 0;
        if (order <= 0) there |= UINT64_C(1) << lane;
    }
    for (uint32_t lane = 0; lane < count; lane++)
        if (there >> lane & 1) lanes[lane].state = READY, lanes[lane].result = there;
    return there != 0;
}

static bool release_barrier(item *items, uint32_t count)
{
    uint32_t waiting = 0, needing_all = 0;
    for (const item *each = items; each < items + count; each++) {
        if (each->state == RETURNED) continue;
        if (each->state == READY || !is_barrier(each->meeting)) return false;
        waiting++;
        needing_all += each->meeting == GW_MEET_FULL_BARRIER;
    }
    if (needing_all != 0 && needing_all != count) return false;
    for (item *each = items; each < items + count; each++)
        if (each->state == WAITING) each->state = READY;
    return waiting != 0;
}

static uint32_t lanes_from(const relay_scheduler *self, uint32_t first)
{
    const uint32_t width = self->group.geometry->subgroup_size, left = self->item_count - first;
    return left < width ? left : width;
}

static bool release_meetings(relay_scheduler *self)
{
    bool released = false;
    for (uint32_t first = 0; first < self->item_count; first += lanes_from(self, first))
        released |= release_collectives(&self->items[first], lanes_from(self, first)) ||
                    release_earliest_place(&self->items[first], lanes_from(self, first));
    return released || release_barrier(self->items, self->item_count);
}

/* ---- Groups ---- */

/* A rank that `waiter` waits for in vain. */
static uint32_t missing_rank(const relay_scheduler *self, const item *waiter)
{
    if (waiter->meeting == GW_MEET_FULL_BARRIER) {
        uint32_t rank = 0;
        while (waits_with(&self->items[rank], waiter)) rank++;
        return rank;
    }
    const uint32_t first = waiter->ids.rank - waiter->ids.rank % self->group.geometry->subgroup_size;
    return first + first_absent(&self->items[first], lanes_from(self, first), waiter);
}

static bool map_stack(const relay_scheduler *self, item *owner)
{
    char *const mapping = mmap(NULL, GUARD_BYTES + self->stack_bytes, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) return false;
    if (mprotect(mapping + GUARD_BYTES, self->stack_bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, GUARD_BYTES + self->stack_bytes);
        return false;
    }
    owner->mapping = mapping;
    return getcontext(&owner->context) == 0;
}

static bool start_items(relay_scheduler *self)
{
    const uint32_t *const size = self->group.size;
    self->item_count = size[0] * size[1] * size[2];
    for (uint32_t rank = 0; rank < self->item_count; rank++) {
        item *const fresh = &self->items[rank];
        if (!fresh->mapping && !map_stack(self, fresh)) return false;
        fresh->state = READY;
        fresh->ids = (gw_scalar_item){
            &self->group, {rank % size[0], rank / size[0] % size[1], rank / size[0] / size[1]}, rank};
        fresh->context.uc_stack =
            (stack_t){.ss_sp = fresh->mapping + GUARD_BYTES, .ss_size = self->stack_bytes};
        makecontext(&fresh->context, run_item, 0);
    }
    return true;
}

static gw_status run_group(relay_scheduler *self, const char *name)
{
    if (!start_items(self)) return gw_fail(GW_ERROR_MEMORY, "%s: cannot map the items' stacks", name);
    const item *const end = self->items + self->item_count;
    do {
        for (self->running = self->items; self->running < end; self->running++)
            if (self->running->state == READY) swapcontext(&self->context, &self->running->context);
    } while (release_meetings(self));

    /* A plain barrier is only ever held up by an item that waits for something else. One that has returned is
     * the likeliest cause. */
    gw_status status = GW_OK;
    for (const item *stuck = self->items; stuck < end; stuck++) {
        if (stuck->state != WAITING || stuck->meeting == GW_MEET_BARRIER) continue;
        const uint32_t missing = missing_rank(self, stuck);
        status = gw_fail(GW_ERROR_KERNEL, "%s: rank %u waits at a collective that rank %u never reaches",
                         name, stuck->ids.rank, missing);
        if (self->items[missing].state == RETURNED) break;
    }
    return status;
}

/* Moves to the dispatch's group of that number, counted x fastest. False past the last. */
static bool enter_group(gw_scalar_group *group, uint64_t number)
{
    const gw_geometry *const geometry = group->geometry;
    for (int axis = 0; axis < 3; axis++) {
        group->id[axis] = geometry->first_group[axis] + (uint32_t)(number % geometry->dispatch_groups[axis]);
        number /= geometry->dispatch_groups[axis];
        const uint64_t full = geometry->group_size[axis];
        const uint64_t left = geometry->global_size[axis] - group->id[axis] * full;
        group->size[axis] = (uint32_t)(left < full ? left : full);
    }
    return number == 0;
}

gw_status relay_run(relay_scheduler *self, const gw_backend_kernel *kernel, const gw_geometry *geometry,
                    const void *arguments)
{
    gw_cpu_fault fault = {0};
    active = self;
    self->code = kernel->variant->scalar;
    self->arguments = arguments;
    self->group = (gw_scalar_group){.geometry = geometry,
                                    .dynamic_shared = self->dynamic_shared,
                                    .fault = &fault,
                                    .meet = meet,
                                    .exit_item = exit_item};
    gw_status status = GW_OK;
    for (uint64_t number = 0; status == GW_OK && enter_group(&self->group, number); number++)
        status = run_group(self, kernel->kernel->name);
    self->group.fault = NULL;
    /* An item that failed an assert is also missed at later collectives, so the assert is the cause. */
    return fault.failed ? gw_fail_assert(kernel->kernel->name, kernel->variant->params, &fault) : status;
}

relay_scheduler *relay_create_scheduler(size_t stack_bytes)
{
    relay_scheduler *const self = aligned_alloc(_Alignof(relay_scheduler), sizeof *self);
    if (!self) return NULL;
    memset(self->items, 0, sizeof self->items);
    self->stack_bytes = stack_bytes;
    return self;
}

void relay_destroy_scheduler(relay_scheduler *self)
{
    for (uint32_t rank = 0; self && rank < RELAY_MAX_ITEMS && self->items[rank].mapping; rank++)
        munmap(self->items[rank].mapping, GUARD_BYTES + self->stack_bytes);
    free(self);
}
