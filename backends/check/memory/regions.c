#include "regions.h"

#include "budget.h"
#include "shadow.h"
#include "written.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Margins and freed memory cost addresses only. GRAIN is a multiple of any page size. */
enum { GRAIN = 64 * 1024, LEAST_MARGIN = 64 * GRAIN, MOST_MARGIN = 1024 * GRAIN, MAX_QUARANTINED = 4096 };
/* No more aligned than the language promises. */
enum { DYNAMIC_SHARED_OFFSET = 16 };

region gw_check_nowhere;

static void *table; /* a tsearch tree, by address */
static TAILQ_HEAD(, region) by_age = TAILQ_HEAD_INITIALIZER(by_age);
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

/* Regions that overlap compare equal. */
static int compare_regions(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)low_end(left), b = (uintptr_t)low_end(right);
    return a < b ? -(b - a >= span(left)) : a - b >= span(right);
}

region *gw_check_next_region(const region *previous)
{
    return previous ? TAILQ_NEXT(previous, link) : TAILQ_FIRST(&by_age);
}

bool gw_check_is_harmless(const region *memory, const void *address, size_t bytes)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)low_end(memory);
    return offset < span(memory) && bytes <= span(memory) - offset;
}

static int compare_address(const void *address, const void *memory)
{
    return gw_check_is_harmless(memory, address, 1)          ? 0
           : (uintptr_t)address < (uintptr_t)low_end(memory) ? -1
                                                             : 1;
}

region *gw_check_region_near(const void *address)
{
    region *const *const node = tfind(address, &table, compare_address);
    return node ? *node : NULL;
}

static void make_spare(region *memory)
{
    *memory = (region){.next_freed = spare};
    spare = memory;
}

static void remove_region(region *memory)
{
    tdelete(memory, &table, compare_regions);
    TAILQ_REMOVE(&by_age, memory, link);
    gw_check_drop_shadow(memory);
    make_spare(memory);
}

static region *enter(const region *model)
{
    region *const memory = spare ? spare : calloc(1, sizeof *memory), **node = NULL;
    if (memory) {
        spare = memory->next_freed;
        *memory = *model;
        /* What is in the way belonged to a library that has been unloaded. */
        while ((node = tsearch(memory, &table, compare_regions)) && *node != memory) remove_region(*node);
    }
    if (!node) {
        if (memory) make_spare(memory);
        gw_fail(GW_ERROR_MEMORY, "out of host memory for the check device's records");
        return NULL;
    }
    TAILQ_INSERT_TAIL(&by_age, memory, link);
    return memory;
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
    remove_region(memory);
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
