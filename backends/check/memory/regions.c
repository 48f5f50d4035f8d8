/* Where memory lies, and what an address belongs to. */
#include "memory.h"

#include "scalar.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Margins and freed memory cost addresses only. GRAIN is a multiple of any page size. */
enum { GRAIN = 64 * 1024, LEAST_MARGIN = 64 * GRAIN, MOST_MARGIN = 1024 * GRAIN, MAX_QUARANTINED = 4096 };
enum { HUGE_BYTES = 4 * 1024 * 1024 };
/* No more aligned than the language promises. */
enum { DYNAMIC_SHARED_OFFSET = 16 };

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

region *gw_check_region_near(const address_space *space, const void *address)
{
    region *const *const node = tfind(address, &space->table, compare_address);
    return node ? *node : NULL;
}

static void drop_shadow(address_space *space, region *memory)
{
    gw_check_drop_cells(&space->cells, memory);
    free(memory->written);
    memory->written = NULL;
}

static void make_spare(address_space *space, region *memory)
{
    *memory = (region){.next_freed = space->spare};
    space->spare = memory;
}

static void close_region(address_space *space, region *memory)
{
    if (!memory->is_open) return;
    region **link = &space->open_lists[is_shared(memory)];
    while (*link != memory) link = &(*link)->next_open;
    *link = memory->next_open;
    if (keeps_host_out(memory)) mprotect(low_end(memory), span(memory), PROT_NONE);
    memory->is_open = false;
    memory->reach = memory->quick_reach[0] = memory->quick_reach[1] = 0;
}

static void remove_region(address_space *space, region *memory)
{
    tdelete(memory, &space->table, compare_regions);
    if (!is_allocation(memory)) TAILQ_REMOVE(&space->by_age, memory, link);
    close_region(space, memory);
    drop_shadow(space, memory);
    make_spare(space, memory);
}

static region *enter(address_space *space, const region *model)
{
    region *const memory = space->spare ? space->spare : calloc(1, sizeof *memory), **node = NULL;
    if (memory) {
        space->spare = memory->next_freed;
        *memory = *model;
        /* What is in the way belonged to a library that has been unloaded. */
        while ((node = tsearch(memory, &space->table, compare_regions)) && *node != memory)
            remove_region(space, *node);
    }
    if (!node) {
        if (memory) make_spare(space, memory);
        gw_fail(GW_ERROR_MEMORY, "out of host memory for the check device's records");
        return NULL;
    }
    TAILQ_INSERT_TAIL(&space->by_age, memory, link);
    return memory;
}

region *gw_check_adopt_region(address_space *space, region_kind kind, const char *name, void *start,
                              size_t bytes, size_t margin)
{
    region *const known = gw_check_region_near(space, start);
    if (bytes == 0) return &space->nowhere;
    if (known && known->start == start && known->kind == kind && known->bytes == bytes) {
        known->name = name; /* the old one may have been unloaded */
        return known;
    }
    return enter(space, &(region){.kind = kind,
                                  .name = name,
                                  .start = start,
                                  .bytes = bytes,
                                  .capacity = bytes,
                                  .margin = margin,
                                  .is_read_only = kind == CONSTANT_DATA,
                                  .is_all_written = kind != STATIC_SHARED});
}

/* ---- Opening and closing ---- */

bool gw_check_open_region(address_space *space, region *memory)
{
    if (memory->is_open) return true;
    if (keeps_host_out(memory) && mprotect(low_end(memory), span(memory), PROT_READ | PROT_WRITE) != 0)
        return false;
    if (is_shared(memory)) {
        memory->is_all_written = false;
        memory->spoiled.end = 0;
        if (memory->written) memset(memory->written, 0, marks_bytes(memory->bytes));
    }
    memory->is_open = true;
    memory->reach = memory->is_freed ? 0 : memory->bytes;
    memory->next_open = space->open_lists[is_shared(memory)];
    space->open_lists[is_shared(memory)] = memory;
    return true;
}

void gw_check_close_regions(address_space *space, bool shared_ones)
{
    while (space->open_lists[shared_ones]) close_region(space, space->open_lists[shared_ones]);
}

/* ---- Allocations ---- */

static void end_oldest_quarantine(address_space *space)
{
    region *const memory = space->quarantine.oldest;
    space->quarantine.oldest = memory->next_freed;
    space->quarantine.count--;
    munmap(low_end(memory), span(memory));
    remove_region(space, memory);
}

region *gw_check_map_region(address_space *space, region_kind kind, size_t bytes)
{
    if (space->live_bytes + bytes > gw_check_memory_limit(space->order)) {
        gw_fail(GW_ERROR_MEMORY,
                "cannot allocate %zu bytes on the check device, which holds %" PRIu64 " of at most %" PRIu64,
                bytes, space->live_bytes, gw_check_memory_limit(space->order));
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
        if (space->quarantine.count == 0) {
            gw_fail(GW_ERROR_MEMORY, "cannot map %zu bytes on the check device: %s", bytes, strerror(errno));
            return NULL;
        }
        end_oldest_quarantine(space);
    }
    if (kind == DYNAMIC_SHARED) {
        model.start = mapping + model.margin - GRAIN + DYNAMIC_SHARED_OFFSET;
        model.margin -= GRAIN;
    } else {
        model.start = mapping + model.margin;
        model.number = ++space->allocation_count;
        if (bytes >= HUGE_BYTES) madvise(mapping, span(&model), MADV_HUGEPAGE); /* only a hint */
    }
    region *const memory = enter(space, &model);
    if (memory)
        space->live_bytes += bytes;
    else
        munmap(mapping, span(&model));
    return memory;
}

void gw_check_retire_region(address_space *space, region *memory, const call_stack *caller)
{
    if (memory->is_freed) return;
    gw_check_open_region(space, memory); /* so that it will be closed, now to the host too */
    memory->is_freed = true;
    memory->reach = memory->quick_reach[0] = memory->quick_reach[1] = 0;
    memory->freed_by = *caller;
}

void gw_check_release_region(address_space *space, region *memory)
{
    close_region(space, memory);
    madvise(low_end(memory), span(memory), MADV_DONTNEED);
    drop_shadow(space, memory);
    TAILQ_REMOVE(&space->by_age, memory, link);
    space->live_bytes -= memory->bytes;

    *(space->quarantine.count++ ? &space->quarantine.newest->next_freed : &space->quarantine.oldest) = memory;
    space->quarantine.newest = memory;
    if (space->quarantine.count > MAX_QUARANTINED) end_oldest_quarantine(space);
}

/* ---- A launch's arguments ---- */

bool gw_check_next_pointer(const task *work, pointer_walk *walk)
{
    if (!work || work->kind != LAUNCH) return false;
    const gw_kernel *const kernel = work->launch.code.kernel;
    walk->offset = walk->argument ? walk->offset + sizeof walk->value : 0;
    if (!walk->argument) walk->argument = kernel->arguments;
    for (; walk->argument < kernel->arguments + kernel->argument_count; walk->argument++, walk->offset = 0) {
        if (walk->argument->alignment < sizeof walk->value || walk->offset >= walk->argument->bytes) continue;
        memcpy((void *)&walk->value,
               (const char *)work->launch.arguments + walk->argument->offset + walk->offset,
               sizeof walk->value);
        return true;
    }
    return false;
}

region_set gw_check_find_outputs(const address_space *space)
{
    const task *const work = space->order->running;
    const gw_instrumented_code *const code = work->launch.code.instrumented;
    region_set outputs = {.is_all = !code || code->traits & GW_CHECK_WRITES_ANYWHERE};
    for (uint64_t words = code ? code->traits >> GW_CHECK_FIRST_WORD_SHIFT : 0; words != 0;
         words &= words - 1) {
        const void *pointer;
        memcpy((void *)&pointer,
               (const char *)work->launch.arguments + (size_t)__builtin_ctzll(words) * sizeof pointer,
               sizeof pointer);
        const region *const memory = outputs.members[outputs.count++] = gw_check_region_near(space, pointer);
        outputs.is_all |=
            pointer && (!memory || memory->is_freed || (size_t)offset_in(memory, pointer) > memory->bytes);
    }
    return outputs;
}

void gw_check_mark_inputs(const address_space *space, bool is_starting)
{
    const region_set outputs =
        is_starting && runs_alone(space->order) ? gw_check_find_outputs(space) : (region_set){.is_all = true};
    for (pointer_walk walk = {0}; gw_check_next_pointer(space->order->running, &walk);) {
        region *const memory = gw_check_region_near(space, walk.value);
        if (memory && is_allocation(memory)) memory->is_only_read = !is_among(&outputs, memory);
    }
    for (region *memory = space->open_lists[false]; memory; memory = memory->next_open)
        memory->quick_reach[0] = memory->quick_reach[1] = 0;
}

const gw_argument *gw_check_argument_into(const address_space *space, const region *memory, ptrdiff_t offset)
{
    const gw_argument *nearest = NULL;
    size_t least = SIZE_MAX;
    for (pointer_walk walk = {0}; gw_check_next_pointer(space->order->running, &walk);) {
        /* It wraps, so that one which points past the offset is the last choice. */
        const size_t distance = (size_t)(offset - offset_in(memory, walk.value));
        if (gw_check_region_near(space, walk.value) != memory || (nearest && distance >= least)) continue;
        nearest = walk.argument;
        least = distance;
    }
    return nearest;
}

/* ---- A kernel's own data ---- */

static bool is_in(extent range, uintptr_t address)
{
    return address - range.start < range.bytes;
}

typedef struct segment_search {
    uintptr_t kernel, address;
    extent found;
} segment_search;

/* Finds the initialised data round the address. It has to be in the object that holds the kernel. */
static int find_segment(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    segment_search *const search = context;
    extent found = {0};
    bool holds_kernel = false;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
         segment++) {
        const extent range = {object->dlpi_addr + segment->p_vaddr,
                              segment->p_type == PT_LOAD ? segment->p_filesz : 0};
        holds_kernel |= is_in(range, search->kernel);
        if (is_in(range, search->address)) found = range;
    }
    if (holds_kernel) search->found = found;
    return holds_kernel;
}

/* The host's own static data lies among the kernel's constants, but only an argument can lead there. */
static bool is_constant(address_space *space, uintptr_t address)
{
    if (is_in(space->constants, address)) return true;
    segment_search search = {(uintptr_t)space->order->running->launch.code.variant, address, {0}};
    dl_iterate_phdr(find_segment, &search);
    extent found = search.found;
    for (pointer_walk walk = {0}; gw_check_next_pointer(space->order->running, &walk);)
        if (is_in(found, (uintptr_t)walk.value) && !gw_check_region_near(space, walk.value))
            found.bytes = (uintptr_t)walk.value - found.start;
    if (is_in(found, address)) space->constants = found;
    return is_in(found, address);
}

bool gw_check_is_own_data(address_space *space, const void *address, access_kind kind)
{
    const task *const work = space->order->running;
    const uintptr_t at = (uintptr_t)address;
    if (gw_cpu_scalar_holds_ids(address) || is_in(space->grid_words, at) ||
        is_in((extent){(uintptr_t)&work->launch.geometry, sizeof(gw_geometry)}, at) ||
        is_in((extent){(uintptr_t)work->launch.arguments, work->launch.code.kernel->argument_bytes}, at))
        return true;
    if (gw_check_region_near(space, address)) return false;
    const gw_check_code *const code = work->launch.code.variant->check;
    for (size_t i = 0; code->variables && code->variables[i].start; i++) {
        const gw_check_variable *const own = &code->variables[i];
        if (own->margin == 0 && is_in((extent){(uintptr_t)own->start, own->bytes}, at)) return true;
    }
    return !is_write(kind) && is_constant(space, at);
}
