/* Ends a wait that never can. A group that goes on for long without starting an item is watched for a while,
 * at growing intervals. If its stacks and its memory come back to a state that they had, it will go round for
 * ever. If they never do but it keeps reading the same unchanged values, it is given up after a long time. */
#include "device.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { LAST_INTERVAL = 1 << 23, WATCH_STEPS = 1 << 16 };
/* A long loop over a few plain values is far likelier to be honest work than one over atomics. */
enum { PLAIN_PATIENCE_FACTOR = 4 };

typedef struct watched watched;

/* Stacks have dead slots, which a sanitizer in this library may think forbidden. */
__attribute__((no_sanitize("address"))) static uint64_t hash_bytes(watchdog *dog, uint64_t hash,
                                                                   const void *start, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = mix(hash ^ hash >> 32, ((const volatile unsigned char *)start)[i]);
    dog->hashed_bytes += bytes;
    return hash;
}

static uint64_t value_of(watchdog *dog, const watched *entry)
{
    return hash_bytes(dog, (uintptr_t)entry->address, entry->address, entry->bytes);
}

static bool is_atomic(record access)
{
    return kind_of(access) == ATOMIC_READ || kind_of(access) == ATOMIC_WRITE;
}

/* False where the group touches too much to be waiting. */
static bool add_watched(watchdog *dog, record access, const void *address, size_t bytes)
{
    size_t slot = mix(0, (uintptr_t)address) >> (64 - WATCH_SLOT_BITS);
    for (; dog->slots[slot]; slot = (slot + 1) % (1 << WATCH_SLOT_BITS)) {
        watched *const known = &dog->memory[dog->slots[slot] - 1];
        if (known->address != address || known->bytes != bytes) continue;
        if (is_atomic(access) && !is_atomic(known->access)) known->access = access;
        return true;
    }
    if (dog->count == MAX_WATCHED) return false;
    watched *const added = &dog->memory[dog->count++];
    *added = (watched){address, bytes, 0, access};
    added->first_value = value_of(dog, added);
    dog->slots[slot] = (uint16_t)dog->count;
    return true;
}

/* Checked code keeps in its frames all that one trip of a loop hands to the next. */
static bool state_repeats(checker *self, const gw_check_frame *running)
{
    watchdog *const dog = &self->dog;
    const size_t kept = self->phases.frame_bytes;
    uint64_t state = 0;
    for (size_t i = 0; i < dog->count; i++) state += value_of(dog, &dog->memory[i]);
    for (unsigned rank = 0; rank < self->item_count; rank++) {
        const item *const each = &self->items[rank];
        const gw_check_frame *const frame = rank == self->order.rank ? running : each->frame;
        if (frame) state = hash_bytes(dog, state, frame, (uintptr_t)each->base - (uintptr_t)frame);
        if (kept > 0) state = hash_bytes(dog, state, self->phases.frames + rank * kept, kept);
    }
    for (size_t i = 0; i < dog->state_count; i++)
        if (dog->states[i] == state) return true;
    dog->states[dog->state_count++] = state;
    return false;
}

/* What the group most likely waits on, or NULL. `hash` stands for all that is as likely. */
static const watched *find_polled(watchdog *dog, uint64_t *hash)
{
    const watched *best = NULL;
    bool has_atomics = false, has_change = false;
    for (size_t i = 0; i < dog->count; i++) has_atomics |= is_atomic(dog->memory[i].access);
    *hash = 0;
    for (const watched *entry = dog->memory; entry < dog->memory + dog->count; entry++) {
        if (is_atomic(entry->access) != has_atomics) continue;
        const bool is_changed = value_of(dog, entry) != entry->first_value;
        has_change |= is_changed;
        if (is_changed || kind_of(entry->access) == PLAIN_WRITE) continue;
        *hash += entry->first_value;
        /* The first in the source, so that it does not matter where the watch began. */
        if (!best || site_of(entry->access) < site_of(best->access)) best = entry;
    }
    return has_atomics || !has_change ? best : NULL;
}

/* Another thread of the host may be about to write pinned or managed memory. */
static bool host_answers(checker *self, const watched *entry)
{
    enum { TRIES = 200, NANOSECONDS = 10 * 1000 * 1000 };
    const region_kind kind = gw_check_region_near(&self->space, entry->address)->kind;
    for (int i = 0; (kind == PINNED_MEMORY || kind == MANAGED_MEMORY) && i < TRIES; i++) {
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS}, NULL);
        if (value_of(&self->dog, entry) != entry->first_value) return true;
    }
    return false;
}

static void give_up(checker *self, const watched *polled, record step, bool is_certain)
{
    if (polled && host_answers(self, polled)) return;
    finding *const found =
        gw_check_add_finding(&self->order, ENDLESS_WAIT, 0, polled ? polled->access : step);
    if (found && !polled) found->parties->action = "loop";
    if (found && is_certain) gw_check_add_detail(found, ", in a loop that repeats exactly");
    if (found && !is_certain)
        gw_check_add_detail(found,
                            ", of a value that %" PRIu64
                            " million steps have not changed (the option patience allows more)",
                            self->dog.idle_steps / 1000000);
    const region *const memory = polled ? gw_check_region_near(&self->space, polled->address) : NULL;
    if (found && memory)
        gw_check_add_location(&self->space, found, memory, offset_in(memory, polled->address));
    gw_check_abandon_task(&self->order);
}

static void end_watch(checker *self, record step, bool saw_all, bool is_cycle)
{
    watchdog *const dog = &self->dog;
    uint64_t hash = 0;
    const watched *const polled = saw_all ? find_polled(dog, &hash) : NULL;
    dog->idle_steps = polled && hash == dog->polled ? dog->idle_steps + dog->interval : 0;
    dog->polled = hash;
    const uint64_t patience = self->order.running->launch.patience;
    if (is_cycle ||
        (polled && dog->idle_steps / (is_atomic(polled->access) ? 1 : PLAIN_PATIENCE_FACTOR) >= patience))
        give_up(self, polled, step, is_cycle);
    dog->is_watching = false;
    dog->all_steps += dog->interval;
    if (dog->interval < LAST_INTERVAL) dog->interval *= 2;
    dog->steps_to_watch = dog->interval;
}

void gw_check_watch(checker *self, const gw_check_frame *frame, record step, const void *address,
                    size_t bytes)
{
    watchdog *const dog = &self->dog;
    const record whereabouts = step & (((record)1 << TIME_SHIFT) - 1);
    if (!dog->is_watching) {
        dog->is_watching = true;
        dog->anchor = whereabouts;
        dog->count = dog->state_count = dog->hashed_bytes = dog->steps = 0;
        memset(dog->slots, 0, sizeof dog->slots);
    }
    dog->steps_to_watch = 1;
    const bool saw_all = !address || add_watched(dog, step, address, bytes);
    /* Hashing may cost about as much as the steps since the last watch did. */
    const bool takes_state =
        whereabouts == dog->anchor && dog->state_count < MAX_STATES &&
        (dog->hashed_bytes < dog->interval || (dog->state_count < 4 && dog->interval == LAST_INTERVAL));
    const bool is_cycle = saw_all && takes_state && state_repeats(self, frame);
    if (!saw_all || is_cycle || ++dog->steps == WATCH_STEPS) end_watch(self, step, saw_all, is_cycle);
}
