#include "allocations.h"

#include "arithmetic.h"
#include "fork.h"

#include <gridwork/internal/check_services.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static void *table; /* a tsearch tree of allocations */
static uint64_t last_number;
static _Atomic uint64_t free_count;

static void lock_table(void)
{
    pthread_mutex_lock(&table_lock);
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&table_lock);
}

/* Ranges that overlap compare equal. */
static int compare_ranges(const void *left, const void *right)
{
    const allocation *a = left, *b = right;
    const uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    if (a_start < b_start) return b_start - a_start >= footprint(a->bytes) ? -1 : 0;
    return a_start - b_start >= footprint(b->bytes) ? 1 : 0;
}

/* The caller holds table_lock. */
static allocation *find_locked(const void *pointer, size_t bytes)
{
    allocation *const *node =
        tfind(&(allocation){.start = (char *)pointer, .bytes = bytes}, &table, compare_ranges);
    return node ? *node : NULL;
}

uint64_t gw_core_allocation_number(const void *pointer)
{
    lock_table();
    const allocation *const entry = find_locked(pointer, 1);
    const uint64_t number = entry && !entry->being_freed ? entry->number : 0;
    unlock_table();
    return number;
}

bool gw_impl_is_scratch(const void *pointer)
{
    lock_table();
    const allocation *const entry = find_locked(pointer, 1);
    const bool is_scratch = entry && entry->is_scratch;
    unlock_table();
    return is_scratch;
}

uint64_t gw_core_free_count(void)
{
    return free_count;
}

bool gw_core_find_allocation(const void *pointer, char **start, size_t *bytes)
{
    lock_table();
    const allocation *entry = find_locked(pointer, 1);
    if (!entry) entry = find_locked((const char *)pointer - 1, 1);
    const bool is_live = entry && !entry->being_freed;
    if (is_live) {
        *start = entry->start;
        *bytes = entry->bytes;
    }
    unlock_table();
    return is_live;
}

bool gw_core_enter_allocation(allocation made)
{
    allocation *const entry = malloc(sizeof *entry);
    if (!entry) return false;
    *entry = made;
    lock_table();
    entry->number = ++last_number;
    allocation **node;
    /* An entry in the way is stale: the program gave its memory straight back to the vendor's runtime. */
    while ((node = tsearch(entry, &table, compare_ranges)) && *node != entry) {
        allocation *stale = *node;
        tdelete(stale, &table, compare_ranges);
        free(stale);
        free_count++;
    }
    unlock_table();
    if (!node) free(entry);
    return node != NULL;
}

allocation *gw_core_claim(const char *call, const void *pointer)
{
    lock_table();
    allocation *const entry = find_locked(pointer, 1), *claimed = NULL;
    if (!entry || entry->being_freed) {
        gw_fail(GW_ERROR_INVALID,
                "%s: %p is no live allocation; it was freed already, or is not from gw_alloc", call, pointer);
    } else if (entry->start != pointer) {
        gw_fail(GW_ERROR_INVALID, "%s: %p is %zu bytes into an allocation of %zu; pass its start", call,
                pointer, (size_t)((const char *)pointer - entry->start), entry->bytes);
    } else {
        entry->being_freed = true;
        claimed = entry;
        free_count++;
    }
    unlock_table();
    return claimed;
}

uint64_t gw_core_hold(held_memory *held, allocation *claimed)
{
    /* What a small allocation really takes, with its records. */
    enum { LEAST_BYTES = 4096 };
    lock_table();
    const uint64_t earlier = held->bytes;
    claimed->next_held = atomic_exchange(&held->first, claimed);
    held->bytes += max64(claimed->bytes, LEAST_BYTES);
    unlock_table();
    return earlier;
}

allocation *gw_core_take_held(held_memory *held)
{
    if (!held->first) return NULL;
    lock_table();
    allocation *const list = atomic_exchange(&held->first, NULL);
    held->bytes = 0;
    unlock_table();
    return list;
}

gw_status gw_core_release(allocation *list)
{
    gw_status status = GW_OK;
    while (list) {
        const allocation freed = *list;
        lock_table();
        tdelete(list, &table, compare_ranges);
        unlock_table();
        free(list);
        list = freed.next_held;
        gw_device *const device = freed.device;
        if (device->backend->inherited) continue;
        const gw_status released =
            device->table->release(device->handle, freed.kind, freed.start, footprint(freed.bytes));
        if (gw_core_device_note(device, released) != GW_OK) status = released;
    }
    return status;
}

gw_status gw_core_check_range(const char *call, const char *role, const gw_device *user, const void *pointer,
                              size_t bytes, range_owner *owner)
{
    *owner = (range_owner){0};
    if (!pointer) return gw_core_null(call, role);
    const uintptr_t start = (uintptr_t)pointer;
    lock_table();
    allocation *entry = find_locked(pointer, 1);
    if (!entry) entry = find_locked(pointer, bytes);
    if (entry && !entry->being_freed && !gw_core_same_hardware(entry->device, user))
        entry->used_elsewhere = true;
    const allocation found = entry ? *entry : (allocation){0};
    unlock_table();

    if (!found.device && bytes <= min64(PTRDIFF_MAX, UINTPTR_MAX - start)) return GW_OK;
    if (!found.device)
        return gw_fail(GW_ERROR_INVALID, "%s: %zu bytes is more than the address space holds", call, bytes);
    if (start < (uintptr_t)found.start)
        return gw_fail(GW_ERROR_INVALID, "%s: %s is outside every allocation, but its %zu bytes run into one",
                       call, role, bytes);
    if (found.being_freed) return gw_fail(GW_ERROR_INVALID, "%s: %s was freed already", call, role);
    const size_t offset = start - (uintptr_t)found.start;
    if (bytes > found.bytes - offset)
        return gw_fail(
            GW_ERROR_INVALID,
            "%s: %zu bytes at offset %zu run past the end of %s, an allocation of %zu bytes; %zu would fit",
            call, bytes, offset, role, found.bytes, found.bytes - offset);
    owner->device = found.device;
    owner->is_on_device = found.kind != GW_MEMORY_HOST;
    owner->is_out_of_reach = found.kind == GW_MEMORY_DEVICE &&
                             (found.device->table->is_gpu || found.device->table->simulates_gpu) &&
                             found.device->backend != user->backend;
    return GW_OK;
}

AROUND_FORKS(lock_table, unlock_table, unlock_table)
