#include "launch.h"

#include "aliases.h"
#include "arguments.h"
#include "hooks.h"
#include "items.h"
#include "report.h"
#include "scalar.h"

#include <link.h>

static bool is_abandoned;

/* ---- The kernel's own data ---- */

typedef struct extent {
    uintptr_t start, bytes;
} extent;

/* The latest segment that was found to hold constants. */
static extent constants;

static bool is_in(extent range, uintptr_t address)
{
    return address - range.start < range.bytes;
}

/* Narrows `context`, an extent that starts at an address, to the initialised data round it. It has to be in
 * the object that holds the kernel. */
static int find_segment(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    extent *const wanted = context, found = {0};
    bool holds_kernel = false;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
         segment++) {
        const extent range = {object->dlpi_addr + segment->p_vaddr,
                              segment->p_type == PT_LOAD ? segment->p_filesz : 0};
        holds_kernel |= is_in(range, (uintptr_t)gw_check_task->launch.code.variant->check);
        if (is_in(range, wanted->start)) found = range;
    }
    if (holds_kernel) *wanted = found;
    return holds_kernel;
}

/* The host's own static data lies among the kernel's constants, but only an argument can lead there. */
static bool is_constant(uintptr_t address)
{
    if (is_in(constants, address)) return true;
    extent found = {address, 0};
    dl_iterate_phdr(find_segment, &found);
    for (pointer_walk walk = {0}; gw_check_next_pointer(gw_check_task, &walk);)
        if (is_in(found, (uintptr_t)walk.value) && !gw_check_region_near(walk.value))
            found.bytes = (uintptr_t)walk.value - found.start;
    if (is_in(found, address)) constants = found;
    return is_in(found, address);
}

bool gw_check_is_own_data(const void *address, access_kind kind)
{
    const task *const work = gw_check_task;
    const uintptr_t at = (uintptr_t)address;
    if (gw_cpu_scalar_holds_ids(address) ||
        is_in((extent){(uintptr_t)&work->launch.geometry, sizeof(gw_geometry)}, at) ||
        is_in((extent){(uintptr_t)work->launch.arguments, work->launch.code.kernel->argument_bytes}, at))
        return true;
    if (gw_check_region_near(address)) return false;
    for (const gw_check_variable *own = work->launch.code.variant->check->variables; own->start; own++)
        if (own->margin == 0 && is_in((extent){(uintptr_t)own->start, own->bytes}, at)) return true;
    return !is_write(kind) && is_constant(at);
}

/* ---- Running ---- */

void gw_check_leave_kernel(void)
{
    is_abandoned = true;
    gw_cpu_scalar_abandon();
}

static region *dynamic_shared_memory(size_t bytes)
{
    static region *memory;
    if (!memory) memory = gw_check_map_region(DYNAMIC_SHARED, MAX_SHARED_BYTES);
    if (!memory) gw_check_refuse_task(GW_ERROR_MEMORY);
    memory->bytes = bytes;
    return memory;
}

static gw_status run_group(const gw_cpu_scalar_job *job, uint64_t index)
{
    gw_check_begin_group(index);
    const author first = gw_check_author_of(gw_check_moment.now);
    gw_check_item_count = 1;
    for (int axis = 0; axis < 3; axis++)
        gw_check_item_count *= gw_cpu_group_extent(job->geometry, axis, first.group_id[axis]);

    const gw_status status = gw_cpu_scalar_run(job, index, index + 1);
    gw_check_close_regions(true);
    return status;
}

void gw_check_run_launch(const task *work)
{
    const gw_geometry *const geometry = &work->launch.geometry;
    gw_cpu_fault fault = {0};
    const gw_cpu_scalar_job job = {.code = &work->launch.code.variant->check->code,
                                   .arguments = work->launch.arguments,
                                   .geometry = geometry,
                                   .dynamic_shared =
                                       dynamic_shared_memory(geometry->dynamic_shared_bytes)->start,
                                   .fault = &fault,
                                   .meet = gw_check_meet,
                                   .exit_item = gw_check_exit_item,
                                   .is_reversed = work->device->is_reversed};
    constants = (extent){0};
    is_abandoned = false;
    gw_check_log_milestone(GW_CHECK_LOG_RAN);
    gw_check_begin_aliases();

    const uint32_t *const groups = geometry->dispatch_groups;
    const uint64_t count = (uint64_t)groups[0] * groups[1] * groups[2];
    gw_status status = GW_OK;
    for (uint64_t i = 0; i < count && status == GW_OK; i++)
        status = run_group(&job, job.is_reversed ? count - 1 - i : i);

    gw_check_end_aliases();
    if (status == GW_OK) return;
    if (status == GW_ERROR_KERNEL && !is_abandoned) gw_check_report_deadlock();
    for (unsigned rank = 0; rank < MAX_ITEMS; rank++) gw_check_items[rank] = (item){0};
    if (status == GW_ERROR_KERNEL) gw_check_abandon_task();
    gw_check_refuse_task(status);
}
