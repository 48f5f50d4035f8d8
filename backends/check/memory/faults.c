/* Explains what is wrong with an access, or with an allocation. */
#include "memory.h"

#include <errno.h>
#include <gridwork/internal/check_services.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux maps nothing below this. */
enum { NULL_RANGE = 64 * 1024 };

static unsigned site_number_of(const address_space *space, const call_stack *stack)
{
    return gw_check_number_stack(&space->order->reports->sites, stack);
}

void gw_check_add_location(const address_space *space, finding *found, const region *memory, ptrdiff_t offset)
{
    gw_check_add_detail(found, ", at offset %td of ", offset);
    found->memory = memory;
    if (memory->name) gw_check_name_object(found, memory->name);
    switch (memory->kind) {
    case DYNAMIC_SHARED: gw_check_add_detail(found, "dynamic shared memory ("); break;
    case STATIC_SHARED: gw_check_add_detail(found, "'%s' in shared memory (", memory->name); break;
    case CONSTANT_DATA:
    case DEVICE_VARIABLE:
        gw_check_add_detail(found, "'%s' in %s memory (", memory->name,
                            memory->is_read_only ? "constant" : "global");
        break;
    default:
        gw_check_add_detail(found, "allocation %u in %s memory (", memory->number,
                            memory->kind == DEVICE_MEMORY   ? "global"
                            : memory->kind == PINNED_MEMORY ? "pinned"
                                                            : "managed");
        const gw_argument *const argument = gw_check_argument_into(space, memory, offset);
        if (argument) gw_check_name_object(found, argument->name);
        if (argument) gw_check_add_detail(found, "argument '%s', ", argument->name);
        found->allocation_site = site_number_of(space, &memory->allocated_by);
        if (memory->is_freed) found->free_site = site_number_of(space, &memory->freed_by);
    }
    gw_check_add_detail(found, "%zu bytes)", memory->bytes);
}

void gw_check_report_race(const address_space *space, finding_kind kind, const region *memory, size_t offset,
                          record earlier, record access)
{
    /* CUDA's guide has the last block of a grid take over from the others with no fence of its own. */
    const task *const work = space->order->running;
    const gw_instrumented_code *const code = work->kind == LAUNCH ? work->launch.code.instrumented : NULL;
    if (kind == RACE && code && code->traits & GW_CHECK_IS_PORTED &&
        gw_check_is_handed_over(space->order, earlier, memory->start + offset))
        kind = UNFENCED_HANDOVER;
    finding *const found = gw_check_add_finding(space->order, kind, earlier, access);
    if (!found) return;
    if (kind == SEEDING_READ) found->parties[1].action = "read";
    if (earlier < space->order->task_start) {
        gw_check_add_detail(found, ", which no event or wait orders");
        found->hint = "Order the queues with gw_event_record and gw_queue_wait_event, or wait for the first.";
    } else if (earlier < space->order->group_start) {
        gw_check_add_detail(found, ", in different groups");
        found->hint =
            work->kind == LAUNCH && work->launch.is_cooperative
                ? "Put gw_sync(gw_this_grid()), or grid.sync(), between the two accesses."
                : "A barrier does not order groups. Use atomics or a second launch. To pass data on, "
                  "both the writer and the reader need a device-wide gw_fence, or release and acquire.";
    } else if ((rank_of(earlier) ^ rank_of(access)) < space->order->width) {
        gw_check_add_detail(found, ", in the same sub-group");
        found->hint = "A sub-group need not run in lockstep. Put gw_barrier(), or gw_sync on a set that "
                      "holds both items, "
                      "between the two accesses; or make both atomic.";
    } else {
        gw_check_add_detail(found, ", in different sub-groups");
    }
    if (kind != RACE) found->hint = NULL;
    gw_check_add_location(space, found, memory, (ptrdiff_t)offset);
}

void gw_check_report_unwritten(const address_space *space, const region *memory, size_t offset, record access)
{
    finding *const found = gw_check_add_finding(space->order, UNWRITTEN, 0, access);
    if (!found) return;
    if (kind_of(access) == ATOMIC_WRITE) found->parties->action = "atomic update";
    found->awaits_other_queues = !is_shared(memory);
    gw_check_add_detail(found, ", of memory that nothing wrote");
    gw_check_add_location(space, found, memory, (ptrdiff_t)offset);
}

void gw_check_report_misaligned(const address_space *space, const void *address, size_t alignment,
                                record access)
{
    finding *const found = gw_check_add_finding(space->order, MISALIGNED, 0, access);
    if (!found) return;
    found->parties->action = "access";
    gw_check_add_detail(found, ", of a type that needs an alignment of %zu bytes", alignment);
    const region *const memory = gw_check_region_near(space, address);
    if (memory) gw_check_add_location(space, found, memory, offset_in(memory, address));
}

static bool is_leaked(const region *memory)
{
    return is_allocation(memory) && !memory->is_freed && !gw_impl_is_scratch(memory->start);
}

void gw_check_report_leaks(const address_space *space)
{
    for (const region *memory = TAILQ_FIRST(&space->by_age); memory; memory = TAILQ_NEXT(memory, link)) {
        if (!is_leaked(memory)) continue;
        finding *const found =
            gw_check_add_host_finding(space->order->reports, LEAK, "allocation", &memory->allocated_by);
        if (!found) continue;
        size_t count = 0, bytes = 0;
        for (const region *other = memory; other; other = TAILQ_NEXT(other, link))
            if (is_leaked(other) &&
                site_number_of(space, &other->allocated_by) == found->parties->site_number)
                count++, bytes += other->bytes;
        gw_check_add_detail(found, ", of %zu bytes in %zu block%s, was never freed", bytes, count,
                            count == 1 ? "" : "s");
    }
}

/* ---- Strays ---- */

static bool is_mapped(const void *address)
{
    unsigned char is_resident;
    const uintptr_t page = (uintptr_t)address - (uintptr_t)address % (uintptr_t)sysconf(_SC_PAGESIZE);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a stray address is in no object, so only a number
    return mincore((void *)page, 1, &is_resident) == 0;
}

/* An unsigned index that wraps below zero is off by a multiple of 2^32 more. */
static uint32_t distance_from(const region *memory, const void *address)
{
    const uint32_t above = (uint32_t)offset_in(memory, address), below = 0 - above;
    return above < below ? above : below;
}

static const region *nearer(const region *best, const region *other, const void *address)
{
    return !best || (other && distance_from(other, address) < distance_from(best, address)) ? other : best;
}

/* Of the regions that the launch was given, and the shared ones. */
static const region *likely_target(const address_space *space, const void *address)
{
    const region *best = NULL;
    for (pointer_walk walk = {0}; gw_check_next_pointer(space->order->running, &walk);)
        best = nearer(best, gw_check_region_near(space, walk.value), address);
    for (const region *other = TAILQ_FIRST(&space->by_age); other; other = TAILQ_NEXT(other, link))
        if (!is_allocation(other) &&
            ((other->is_open && is_shared(other)) || distance_from(other, address) <= other->margin))
            best = nearer(best, other, address);
    return best;
}

/* The argument that points closest below the address, where it points into no region. */
static pointer_walk foreign_argument(const address_space *space, const void *address)
{
    pointer_walk best = {0};
    for (pointer_walk walk = {0}; gw_check_next_pointer(space->order->running, &walk);) {
        const bool may_point = walk.argument->flags & GW_ARGUMENT_POINTER || is_mapped(walk.value);
        if (may_point && (uintptr_t)address - (uintptr_t)walk.value <= INT32_MAX &&
            (uintptr_t)walk.value >= (uintptr_t)best.value)
            best = walk;
    }
    return gw_check_region_near(space, best.value) ? (pointer_walk){0} : best;
}

void gw_check_report_stray(const address_space *space, finding_kind kind, const region *memory,
                           const void *address, size_t bytes, record access)
{
    finding *const found = gw_check_add_finding(space->order, kind, 0, access);
    if (!found) return;
    gw_check_add_detail(found, ", of %zu byte%s", bytes, bytes == 1 ? "" : "s");
    if (memory) gw_check_add_location(space, found, memory, offset_in(memory, address));
}

static void report_wild(const address_space *space, const void *address, size_t bytes, record access)
{
    const pointer_walk foreign = foreign_argument(space, address);
    const bool is_null = foreign.argument ? !foreign.value : (uintptr_t)address < NULL_RANGE;
    if (!is_null && !foreign.argument && !is_mapped(address)) {
        gw_check_report_stray(space, OUT_OF_BOUNDS, likely_target(space, address), address, bytes, access);
        return;
    }
    finding *const found =
        gw_check_add_finding(space->order, is_null ? NULL_POINTER : HOST_POINTER, 0, access);
    if (found && foreign.argument)
        gw_check_add_detail(found, ", at offset %zu from argument '%s'",
                            (size_t)((uintptr_t)address - (uintptr_t)foreign.value), foreign.argument->name);
    if (found && !is_null)
        gw_check_add_detail(found, foreign.argument
                                       ? ", which is no allocation of this device"
                                       : ", in no allocation of this device; if not a host pointer, it is "
                                         "another item's private data or far out of bounds");
}

region *gw_check_reach(address_space *space, const void *address, size_t bytes, record access)
{
    region *const memory = gw_check_region_near(space, address);
    if (memory && !gw_check_open_region(space, memory))
        gw_check_refuse_task(space->order,
                             gw_fail(GW_ERROR_MEMORY,
                                     "too large to check: cannot open an allocation of %zu bytes: %s",
                                     memory->bytes, strerror(errno)));
    if (memory && !memory->is_freed && holds(memory, address, bytes)) return memory;

    if (memory)
        gw_check_report_stray(space, memory->is_freed ? USE_AFTER_FREE : OUT_OF_BOUNDS, memory, address,
                              bytes, access);
    else
        report_wild(space, address, bytes, access);
    if (!memory || !gw_check_is_harmless(memory, address, bytes) || ++space->strays > MAX_STRAYS)
        gw_check_abandon_task(space->order);
    return NULL;
}
