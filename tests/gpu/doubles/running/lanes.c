#include "lanes.h"

#include "fiber.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_THREADS = RUNNING_PROCESSORS * 2048,
    MAX_BLOCKS = MAX_THREADS / 32,
    POLLS_KEPT = 4,
    IDLE_ROUNDS = 10000
};
enum { SHARED_WINDOW_BYTES = 64 << 20, MAX_DYNAMIC_BYTES = 256 << 10, POISON = 0xcd };

typedef enum thread_state { READY, MEETING, AT_BARRIER, ENDED } thread_state;

typedef struct thread {
    thread_ids ids; /* first, for `here` */
    thread_state state;
    unsigned place;
    uint64_t members, value;
    struct {
        uint64_t address, value;
    } polled[POLLS_KEPT]; /* the latest first */
    gw_cpu_fiber fiber;
} thread;

/* A block's own bytes of a shared variable. */
typedef struct shared_copy {
    const region *variable;
    struct shared_copy *next;
    _Alignas(256) char contents[];
} shared_copy;

typedef struct block {
    thread *threads;
    uint64_t serial; /* among the blocks of all launches */
    shared_copy *shared;
    bool has_ended;
} block;

const thread_ids *here;

static thread threads[MAX_THREADS];
static block blocks[MAX_BLOCKS], *running;
static gw_cpu_fiber scheduler;
static void (*thread_body)(void);
static meeting latest;
static enum { WAVE_GOES_ON, WAVE_WAITS, WAVE_ENDS } wave_fate;
static int fault;
static unsigned idle_rounds; /* since a thread last ended, or polled something new */

/* ---- On a thread's fiber ---- */

static void suspend(thread_state state)
{
    thread *const self = (thread *)here;
    self->state = state;
    gw_cpu_fiber_switch(&self->fiber, &scheduler);
}

void end_thread(void)
{
    idle_rounds = 0;
    suspend(ENDED);
    abort();
}

void raise_fault(double_error code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fprintf(stderr, "test double: %s, thread (%u, %u, %u) of block (%u, %u, %u): ", here->launch->entry->name,
            here->thread[0], here->thread[1], here->thread[2], here->block[0], here->block[1],
            here->block[2]);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    fault = (int)code;
    end_thread();
}

static const meeting *meet(unsigned place, uint64_t members, uint64_t value)
{
    thread *const self = (thread *)here;
    self->place = place;
    self->members = members;
    self->value = value;
    suspend(MEETING);
    return &latest;
}

const meeting *meet_members(unsigned operation, uint64_t members, uint64_t value)
{
    if (!(members >> here->lane & 1))
        raise_fault(DOUBLE_LAUNCH_FAILED, "lane %u is not in its own mask, %#" PRIx64, here->lane, members);
    return meet(operation, members, value);
}

const meeting *meet_at(unsigned place, uint64_t value)
{
    return meet(place, 0, value);
}

void meet_block(void)
{
    suspend(AT_BARRIER);
}

void meet_waves_at(unsigned place)
{
    meet_at(place, 0);
    wave_fate = WAVE_WAITS;
    meet_block();
}

void end_wave_at(unsigned place)
{
    meet_at(place, 0);
    wave_fate = WAVE_ENDS;
    end_thread();
}

static void start_thread(void)
{
    thread_body();
    end_thread();
}

/* ---- Memory ---- */

static region *recent[8];

uint64_t parameter_space(void)
{
    static _Alignas(256) char bytes[DOUBLE_MAX_PARAMETER_BYTES];
    static const region *space;
    if (!space) space = add_region((region){bytes, bytes, sizeof bytes, MEMORY_MODULE, 0, 0});
    return (uintptr_t)bytes;
}

static region *dynamic_region(void)
{
    static _Alignas(256) char window[SHARED_WINDOW_BYTES];
    static region *dynamic;
    if (!dynamic) dynamic = add_region((region){window, window, MAX_DYNAMIC_BYTES, MEMORY_SHARED, 0, 0});
    return dynamic;
}

uint64_t dynamic_shared(void)
{
    return (uintptr_t)dynamic_region()->address;
}

/* With a gap after each, so that an overrun faults, and no better aligned than it asks to be. */
uint64_t add_shared_variable(size_t bytes, size_t alignment)
{
    enum { GAP = 1024 };
    static size_t used = MAX_DYNAMIC_BYTES + GAP;
    used += (alignment - (dynamic_shared() + used)) % (2 * alignment);
    char *const address = dynamic_region()->address + used;
    used += (bytes / GAP + 2) * GAP;
    if (used > SHARED_WINDOW_BYTES) abort();
    return (uintptr_t)add_region((region){address, address, bytes, MEMORY_SHARED, 0, 0})->address;
}

static region *find_region(uint64_t address)
{
    static size_t misses;
    enum { COUNT = sizeof recent / sizeof(region *) };
    for (size_t i = 0; i < COUNT; i++)
        if (recent[i] && address - (uintptr_t)recent[i]->address < recent[i]->bytes) return recent[i];
    return recent[misses++ % COUNT] = region_at(address);
}

static char *own_copy(const region *variable)
{
    for (shared_copy *known = running->shared; known; known = known->next)
        if (known->variable == variable) return known->contents;
    shared_copy *const added =
        aligned_alloc(_Alignof(shared_copy), sizeof *added + roundup(variable->bytes, _Alignof(shared_copy)));
    if (!added) abort();
    added->variable = variable;
    added->next = running->shared;
    running->shared = added;
    return memset(added->contents, POISON, variable->bytes);
}

void *device_access(uint64_t address, size_t bytes)
{
    const gw_cpu_fiber *const stack = &((const thread *)here)->fiber;
    if (address - (uintptr_t)stack->mapping < (size_t)(stack->top - stack->mapping))
        return stack->mapping + (address - (uintptr_t)stack->mapping);

    region *const owner = find_region(address);
    const size_t offset = owner ? address - (uintptr_t)owner->address : 0;
    if (!owner || bytes > owner->bytes - offset ||
        (owner->kind == MEMORY_DEVICE && owner->device != here->launch->device))
        raise_fault(DOUBLE_ILLEGAL_ADDRESS, "%zu bytes at %#" PRIx64 " are not this device's", bytes,
                    address);
    if (owner->kind == MEMORY_SHARED && owner->last_group != running->serial) {
        owner->last_group = running->serial;
        owner->contents = own_copy(owner);
    }
    return owner->contents + offset;
}

void poll_memory(uint64_t address, size_t bytes)
{
    if (!here->launch->is_cooperative) return;
    suspend(READY);
    thread *const self = (thread *)here;
    uint64_t value = 0;
    memcpy(&value, device_access(address, bytes), MIN(bytes, sizeof value));
    size_t age = 0;
    while (age < POLLS_KEPT - 1 && self->polled[age].address != address) age++;
    if (self->polled[age].address != address || self->polled[age].value != value) idle_rounds = 0;
    if (idle_rounds > IDLE_ROUNDS)
        raise_fault(DOUBLE_LAUNCH_FAILED, "it spins on %#" PRIx64 ", which no thread is going to change",
                    address);
    memmove(self->polled + 1, self->polled, age * sizeof *self->polled);
    self->polled[0].address = address;
    self->polled[0].value = value;
}

/* ---- Scheduling ---- */

static uint64_t lanes_with(const thread *warp, unsigned count, const thread *leader)
{
    uint64_t lanes = 0;
    for (unsigned i = 0; i < count; i++)
        if (warp[i].state == MEETING && warp[i].place == leader->place && warp[i].members == leader->members)
            lanes |= UINT64_C(1) << i;
    return lanes;
}

/* The lanes of the earliest meeting that lacks nobody. */
static uint64_t next_meeting(const thread *warp, unsigned count)
{
    uint64_t alive = 0, seen = 0, chosen = 0;
    for (unsigned i = 0; i < count; i++) alive |= (uint64_t)(warp[i].state != ENDED) << i;
    for (unsigned i = 0; i < count; i++) {
        if (warp[i].state != MEETING || seen >> i & 1) continue;
        const uint64_t lanes = lanes_with(warp, count, &warp[i]);
        seen |= lanes;
        if ((warp[i].members & alive & ~lanes) == 0 &&
            (!chosen || warp[i].place < warp[__builtin_ctzll(chosen)].place))
            chosen = lanes;
    }
    return chosen;
}

static bool any_is(const thread *first, unsigned count, thread_state state)
{
    for (unsigned i = 0; i < count; i++)
        if (first[i].state == state) return true;
    return false;
}

/* Until all of its threads have ended or wait for the block, or one polls. No meeting goes ahead of that one.
 */
static void run_warp(thread *warp, unsigned count)
{
    if (!any_is(warp, count, READY)) return;
    wave_fate = WAVE_GOES_ON;
    do {
        for (unsigned i = 0; i < count && !fault; i++) {
            if (warp[i].state != READY) continue;
            here = &warp[i].ids;
            gw_cpu_fiber_switch(&scheduler, &warp[i].fiber);
        }
        if (any_is(warp, count, READY)) return;
        latest.present = wave_fate == WAVE_GOES_ON ? next_meeting(warp, count) : 0;
        for (unsigned i = 0; i < count; i++) {
            if (wave_fate == WAVE_ENDS) warp[i].state = ENDED;
            if (!(latest.present >> i & 1)) continue;
            latest.values[i] = warp[i].value;
            warp[i].state = READY;
        }
    } while (latest.present && !fault);

    for (unsigned i = 0; i < count && wave_fate == WAVE_GOES_ON && !fault; i++) {
        if (warp[i].state != MEETING) continue;
        fprintf(stderr, "test double: %s: lane %u waits for the mask %#" PRIx64 ", and some never come\n",
                here->launch->entry->name, i, warp[i].members);
        fault = DOUBLE_LAUNCH_FAILED;
    }
}

/* Until it has ended, or a thread polls. */
static void run_block(block *resumed, unsigned count, unsigned width)
{
    running = resumed;
    thread *const own = resumed->threads;
    while (!resumed->has_ended && !fault) {
        for (unsigned first = 0; first < count; first += width)
            run_warp(own + first, MIN(count - first, width));
        if (any_is(own, count, READY)) return;
        resumed->has_ended = !any_is(own, count, AT_BARRIER);
        for (unsigned i = 0; i < count; i++)
            if (own[i].state == AT_BARRIER) own[i].state = READY;
    }
}

/* The first `resident` of `blocks`, to their ends. */
static void run_together(size_t resident, unsigned count, unsigned width)
{
    for (bool is_running = true; is_running && !fault; idle_rounds++) {
        is_running = false;
        for (block *next = blocks; next < blocks + resident; next++) {
            run_block(next, count, width);
            is_running |= !next->has_ended;
        }
    }
    for (block *ended = blocks; ended < blocks + resident; ended++)
        while (ended->shared) {
            shared_copy *const freed = ended->shared;
            ended->shared = freed->next;
            free(freed);
        }
}

static void unflatten(uint64_t index, const unsigned extent[3], unsigned id[3])
{
    for (int axis = 0; axis < 3; index /= extent[axis++]) id[axis] = (unsigned)(index % extent[axis]);
}

static void start_block(size_t slot, uint64_t index, unsigned count)
{
    static uint64_t started;
    thread *const own = threads + slot * count;
    blocks[slot] = (block){.threads = own, .serial = ++started};
    unsigned id[3];
    unflatten(index, own->ids.launch->blocks, id);
    for (unsigned i = 0; i < count; i++) {
        memcpy(own[i].ids.block, id, sizeof id);
        own[i].state = READY;
        gw_cpu_fiber_restart(&own[i].fiber, start_thread);
    }
}

int run_lanes(const double_launch *launch, unsigned width, void (*body)(void))
{
    const unsigned count = launch->threads[0] * launch->threads[1] * launch->threads[2];
    const uint64_t total = (uint64_t)launch->blocks[0] * launch->blocks[1] * launch->blocks[2];
    const size_t resident = launch->is_cooperative ? total : 1;
    if (resident > MAX_BLOCKS || resident * count > MAX_THREADS) return DOUBLE_OUT_OF_RESOURCES;
    for (unsigned i = 0; i < resident * count; i++) {
        if (!threads[i].fiber.mapping && !gw_cpu_fiber_create(&threads[i].fiber, i))
            return DOUBLE_OUT_OF_MEMORY;
        threads[i].ids = (thread_ids){.lane = i % count % width, .width = width, .launch = launch};
        unflatten(i % count, launch->threads, threads[i].ids.thread);
    }
    memcpy(region_at(parameter_space())->contents, launch->parameters, sizeof launch->parameters);
    memset((void *)recent, 0, sizeof recent);
    dynamic_region()->bytes = launch->shared_bytes;
    thread_body = body;
    fault = 0;

    for (uint64_t first = 0; first < total && !fault; first += resident) {
        for (size_t slot = 0; slot < resident; slot++) start_block(slot, first + slot, count);
        run_together(resident, count, width);
    }
    return fault;
}
