#include "watchdog.h"

#include "findings.h"
#include "items.h"
#include "sites.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { FIRST_INTERVAL = 1 << 18, LAST_INTERVAL = 1 << 23, WATCH_STEPS = 1 << 16 };
enum { MAX_WATCHED = 2048, SLOT_BITS = 12, MAX_STATES = 64 };
/* A long loop over a few plain values is far likelier to be honest work than one over atomics. */
enum { PLAIN_PATIENCE_FACTOR = 4 };

typedef struct watched {
    const void *address;
    size_t bytes;
    uint64_t first_value;
    record access; /* an atomic one, if any was */
} watched;

uint32_t gw_check_steps_to_watch;

static struct {
    uint32_t interval;
    uint64_t polled; /* a hash of what the last watch saw unchanged */
    uint64_t idle_steps;
    bool is_watching;
} dog;

static struct {
    record anchor; /* the state is taken whenever this item is back at this site */
    uint32_t steps;
    size_t count, state_count, hashed_bytes;
    uint16_t slots[1 << SLOT_BITS]; /* indices plus one */
    watched memory[MAX_WATCHED];
    uint64_t states[MAX_STATES];
} watch;

void gw_check_note_progress(void)
{
    gw_check_steps_to_watch = dog.interval = FIRST_INTERVAL;
    dog.polled = 0;
    dog.is_watching = false;
}

/* Stacks have dead slots, which a sanitizer in this library may think forbidden. */
__attribute__((no_sanitize("address"))) static uint64_t hash_bytes(uint64_t hash, const void *start,
                                                                   size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = mix(hash ^ hash >> 32, ((const volatile unsigned char *)start)[i]);
    watch.hashed_bytes += bytes;
    return hash;
}

static uint64_t value_of(const watched *entry)
{
    return hash_bytes((uintptr_t)entry->address, entry->address, entry->bytes);
}

static bool is_atomic(record access)
{
    return kind_of(access) == ATOMIC_READ || kind_of(access) == ATOMIC_WRITE;
}

/* False where the group touches too much to be waiting. */
static bool add_watched(record access, const void *address, size_t bytes)
{
    size_t slot = mix(0, (uintptr_t)address) >> (64 - SLOT_BITS);
    for (; watch.slots[slot]; slot = (slot + 1) % (1 << SLOT_BITS)) {
        watched *const known = &watch.memory[watch.slots[slot] - 1];
        if (known->address != address || known->bytes != bytes) continue;
        if (is_atomic(access) && !is_atomic(known->access)) known->access = access;
        return true;
    }
    if (watch.count == MAX_WATCHED) return false;
    watched *const added = &watch.memory[watch.count++];
    *added = (watched){address, bytes, 0, access};
    added->first_value = value_of(added);
    watch.slots[slot] = (uint16_t)watch.count;
    return true;
}

/* Code that is not optimised keeps all its variables in its frames. */
static bool state_repeats(const gw_check_frame *running)
{
    uint64_t state = 0;
    for (size_t i = 0; i < watch.count; i++) state += value_of(&watch.memory[i]);
    for (unsigned rank = 0; rank < gw_check_item_count; rank++) {
        const item *const each = &gw_check_items[rank];
        const gw_check_frame *const frame = rank == gw_check_moment.rank ? running : each->frame;
        if (frame) state = hash_bytes(state, frame, (uintptr_t)each->base - (uintptr_t)frame);
    }
    for (size_t i = 0; i < watch.state_count; i++)
        if (watch.states[i] == state) return true;
    watch.states[watch.state_count++] = state;
    return false;
}

/* What the group most likely waits on, or NULL. `hash` stands for all that is as likely. */
static const watched *find_polled(uint64_t *hash)
{
    const watched *best = NULL;
    bool has_atomics = false, has_change = false;
    for (size_t i = 0; i < watch.count; i++) has_atomics |= is_atomic(watch.memory[i].access);
    *hash = 0;
    for (const watched *entry = watch.memory; entry < watch.memory + watch.count; entry++) {
        if (is_atomic(entry->access) != has_atomics) continue;
        const bool is_changed = value_of(entry) != entry->first_value;
        has_change |= is_changed;
        if (is_changed || kind_of(entry->access) == PLAIN_WRITE) continue;
        *hash += entry->first_value;
        /* The first in the source, so that it does not matter where the watch began. */
        if (!best || site_of(entry->access) < site_of(best->access)) best = entry;
    }
    return has_atomics || !has_change ? best : NULL;
}

/* Another thread of the host may be about to write pinned or managed memory. */
static bool host_answers(const watched *entry)
{
    enum { TRIES = 200, NANOSECONDS = 10 * 1000 * 1000 };
    const region_kind kind = gw_check_region_near(entry->address)->kind;
    for (int i = 0; (kind == PINNED_MEMORY || kind == MANAGED_MEMORY) && i < TRIES; i++) {
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS}, NULL);
        if (value_of(entry) != entry->first_value) return true;
    }
    return false;
}

static void give_up(const watched *polled, record step, bool is_certain)
{
    if (polled && host_answers(polled)) return;
    finding *const found = gw_check_add_finding(ENDLESS_WAIT, 0, polled ? polled->access : step);
    if (found && !polled) found->parties->action = "loop";
    if (found && is_certain) gw_check_add_detail(found, ", in a loop that repeats exactly");
    if (found && !is_certain)
        gw_check_add_detail(found,
                            ", of a value that %" PRIu64
                            " million steps have not changed (the option patience allows more)",
                            dog.idle_steps / 1000000);
    const region *const memory = polled ? gw_check_region_near(polled->address) : NULL;
    if (found && memory) gw_check_add_location(found, memory, offset_in(memory, polled->address));
    gw_check_abandon_task();
}

static void end_watch(record step, bool saw_all, bool is_cycle)
{
    uint64_t hash = 0;
    const watched *const polled = saw_all ? find_polled(&hash) : NULL;
    dog.idle_steps = polled && hash == dog.polled ? dog.idle_steps + dog.interval : 0;
    dog.polled = hash;
    const uint64_t patience = gw_check_task->device->patience;
    if (is_cycle ||
        (polled && dog.idle_steps / (is_atomic(polled->access) ? 1 : PLAIN_PATIENCE_FACTOR) >= patience))
        give_up(polled, step, is_cycle);
    dog.is_watching = false;
    if (dog.interval < LAST_INTERVAL) dog.interval *= 2;
    gw_check_steps_to_watch = dog.interval;
}

void gw_check_watch(const gw_check_frame *frame, record step, const void *address, size_t bytes)
{
    const record whereabouts = step & (((record)1 << TIME_SHIFT) - 1);
    if (!dog.is_watching) {
        dog.is_watching = true;
        watch.anchor = whereabouts;
        watch.count = watch.state_count = watch.hashed_bytes = watch.steps = 0;
        memset(watch.slots, 0, sizeof watch.slots);
    }
    gw_check_steps_to_watch = 1;
    const bool saw_all = !address || add_watched(step, address, bytes);
    /* Hashing may cost about as much as the steps since the last watch did. */
    const bool takes_state =
        whereabouts == watch.anchor && watch.state_count < MAX_STATES &&
        (watch.hashed_bytes < dog.interval || (watch.state_count < 4 && dog.interval == LAST_INTERVAL));
    const bool is_cycle = saw_all && takes_state && state_repeats(frame);
    if (!saw_all || is_cycle || ++watch.steps == WATCH_STEPS) end_watch(step, saw_all, is_cycle);
}
