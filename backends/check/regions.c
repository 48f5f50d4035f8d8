#include "regions.h"

#include "budget.h"
#include "shadow.h"
#include "written.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Margins and freed memory cost addresses only. GRAIN is a multiple of any page size. */
enum { GRAIN = 64 * 1024, LEAST_MARGIN = 64 * GRAIN, MOST_MARGIN = 1024 * GRAIN, MAX_QUARANTINED = 4096 };
/* No more aligned than the language promises. */
enum { DYNAMIC_SHARED_OFFSET = 16 };

region gw_check_nowhere;

static region **table; /* sorted by address */
static size_t table_count, table_room;
static region *open_lists[2]; /* of global and of shared memory */
static region *spare;
static struct {
    region *oldest, *newest;
    size_t count;
} quarantine;
static uint64_t live_bytes;

/* ---- The table ---- */

static char *low_end(const region *memory)
{
    return memory->start - memory->margin;
}

static size_t span(const region *memory)
{
    return memory->capacity + 2 * memory->margin;
}

/* Of the first region that ends above the address. */
static size_t index_above(const void *address)
{
    size_t low = 0;
    for (size_t high = table_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if ((uintptr_t)low_end(table[middle]) + span(table[middle]) <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

region *gw_check_region_at(size_t index)
{
    return index < table_count ? table[index] : NULL;
}

bool gw_check_is_harmless(const region *memory, const void *address, size_t bytes)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)low_end(memory);
    return offset < span(memory) && bytes <= span(memory) - offset;
}

region *gw_check_region_near(const void *address)
{
    region *const memory = gw_check_region_at(index_above(address));
    return memory && gw_check_is_harmless(memory, address, 1) ? memory : NULL;
}

static void remove_at(size_t index)
{
    region *const memory = table[index];
    memmove(&table[index], &table[index + 1], (--table_count - index) * sizeof(region *));
    gw_check_drop_shadow(memory);
    *memory = (region){.next_freed = spare};
    spare = memory;
}

static region *enter(const region *model)
{
    if (table_count == table_room) {
        region **const larger = realloc(table, (2 * table_room + 16) * sizeof(region *));
        if (larger) table = larger, table_room = 2 * table_room + 16;
    }
    if (!spare) spare = calloc(1, sizeof *spare);
    if (!spare || table_count == table_room) {
        gw_fail(GW_ERROR_MEMORY, "out of host memory for the check device's records");
        return NULL;
    }
    region *const memory = spare;
    spare = memory->next_freed;
    *memory = *model;

    /* What is in the way belonged to a library that has been unloaded. */
    const size_t index = index_above(low_end(memory));
    while (index < table_count &&
           (uintptr_t)low_end(table[index]) < (uintptr_t)low_end(memory) + span(memory))
        remove_at(index);
    memmove(&table[index + 1], &table[index], (table_count++ - index) * sizeof(region *));
    return table[index] = memory;
}

bool gw_check_adopt_region(region_kind kind, const char *name, void *start, size_t bytes, size_t margin)
{
    const region *const known = gw_check_region_near(start);
    if (bytes == 0 || (known && known->start == start && known->name == name && known->bytes == bytes))
        return true;
    return enter(&(region){.kind = kind,
                           .name = name,
                           .start = start,
                           .bytes = bytes,
                           .capacity = bytes,
                           .margin = margin,
                           .is_all_written = kind == DEVICE_VARIABLE});
}

/* ---- Opening and closing ---- */

static bool keeps_host_out(const region *memory)
{
    return memory->kind == DEVICE_MEMORY || memory->is_freed;
}

bool gw_check_open_region(region *memory)
{
    if (memory->is_open) return true;
    if (keeps_host_out(memory) && mprotect(low_end(memory), span(memory), PROT_READ | PROT_WRITE) != 0)
        return false;
    if (is_shared(memory)) gw_check_forget_writes(memory);
    memory->is_open = true;
    memory->reach = memory->is_freed ? 0 : memory->bytes;
    memory->next_open = open_lists[is_shared(memory)];
    open_lists[is_shared(memory)] = memory;
    return true;
}

void gw_check_close_regions(bool shared_ones)
{
    for (region *memory = open_lists[shared_ones]; memory; memory = memory->next_open) {
        if (keeps_host_out(memory)) mprotect(low_end(memory), span(memory), PROT_NONE);
        memory->is_open = false;
        memory->reach = 0;
    }
    open_lists[shared_ones] = NULL;
}

/* ---- Allocations ---- */

static void end_oldest_quarantine(void)
{
    region *const memory = quarantine.oldest;
    quarantine.oldest = memory->next_freed;
    quarantine.count--;
    munmap(low_end(memory), span(memory));
    remove_at(index_above(memory->start));
}

region *gw_check_map_region(region_kind kind, size_t bytes)
{
    static unsigned allocations;
    if (live_bytes + bytes > gw_check_memory_limit()) {
        gw_fail(GW_ERROR_MEMORY,
                "cannot allocate %zu bytes on the check device, which holds %" PRIu64 " of at most %" PRIu64,
                bytes, live_bytes, gw_check_memory_limit());
        return NULL;
    }
    region model = {.kind = kind,
                    .bytes = bytes,
                    .capacity = (bytes + GRAIN - 1) / GRAIN * GRAIN,
                    .is_all_written = kind == PINNED_MEMORY || kind == MANAGED_MEMORY};
    model.margin = model.capacity < LEAST_MARGIN  ? LEAST_MARGIN
                   : model.capacity < MOST_MARGIN ? model.capacity
                                                  : MOST_MARGIN;
    const int rights = keeps_host_out(&model) ? PROT_NONE : PROT_READ | PROT_WRITE;
    char *mapping;
    while ((mapping = mmap(NULL, span(&model), rights, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) ==
           MAP_FAILED) {
        if (quarantine.count == 0) {
            gw_fail(GW_ERROR_MEMORY, "cannot map %zu bytes on the check device: %s", bytes, strerror(errno));
            return NULL;
        }
        gw_check_close_regions(false);
        end_oldest_quarantine();
    }
    if (kind == DYNAMIC_SHARED) {
        model.start = mapping + model.margin - GRAIN + DYNAMIC_SHARED_OFFSET;
        model.margin -= GRAIN;
    } else {
        model.start = mapping + model.margin;
        model.number = ++allocations;
    }
    region *const memory = enter(&model);
    if (memory)
        live_bytes += bytes;
    else
        munmap(mapping, span(&model));
    return memory;
}

void gw_check_retire_region(region *memory, const call_stack *caller)
{
    if (memory->is_freed) return;
    gw_check_open_region(memory); /* so that it will be closed, now to the host too */
    memory->is_freed = true;
    memory->reach = 0;
    memory->freed_by = *caller;
}

void gw_check_release_region(region *memory)
{
    gw_check_close_regions(false);
    madvise(low_end(memory), span(memory), MADV_DONTNEED);
    gw_check_drop_shadow(memory);
    live_bytes -= memory->bytes;

    *(quarantine.count++ ? &quarantine.newest->next_freed : &quarantine.oldest) = memory;
    quarantine.newest = memory;
    if (quarantine.count > MAX_QUARANTINED) end_oldest_quarantine();
}
