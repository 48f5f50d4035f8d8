/* Has the cpu backend run the groups that are not checked. Nothing is known of what they did, so all that
 * could make a later report false is taken to have happened. */
#include "device.h"

#include <errno.h>

gw_status gw_check_start_cpu(checker *self)
{
    if (self->cpu.table) return GW_OK;
    const gw_backend *table = NULL;
    gw_status status = gw_impl_start_cpu_backend(&table);
    if (status == GW_OK) status = table->open_device(0, NULL, 0, &self->cpu.device, &(gw_device_info){0});
    if (status == GW_OK)
        status = table->create_queue(self->cpu.device, &(gw_queue_options){0}, &self->cpu.queue);
    if (status == GW_OK) self->cpu.table = table;
    return status;
}

#ifdef __x86_64__
#define WITH_FMA __attribute__((target("fma")))
#define FUSES(isa) ((isa) != GW_ISA_BASELINE && __builtin_cpu_supports("fma"))
#else
#define WITH_FMA
#define FUSES(isa) true
#endif

WITH_FMA static float fuse_float(float a, float b, float c)
{
    return __builtin_fmaf(a, b, c);
}

WITH_FMA static double fuse_double(double a, double b, double c)
{
    return __builtin_fma(a, b, c);
}

void gw_check_round_as_cpu(const checker *self, const task *work)
{
    bool fuses = false;
    for (const gw_vector_code *code = work->launch.code.variant->vector; code && code->run; code++)
        fuses |= work->is_hurried && FUSES(code->isa & ~(uint32_t)GW_VECTOR_BY_ITEMS);
    self->code->link->fuse_float = fuses ? fuse_float : NULL;
    self->code->link->fuse_double = fuses ? fuse_double : NULL;
}

static void assume_written(checker *self, region *memory)
{
    if (memory->is_freed || memory->is_read_only || is_shared(memory)) return;
    if (self->order.running->launch.is_rehearsal) gw_check_back_up(&self->space, memory);
    memory->is_all_written = true;
}

static void prepare_memory(checker *self)
{
    address_space *const space = &self->space;
    const region_set outputs = gw_check_find_outputs(space);
    for (region *memory = TAILQ_FIRST(&space->by_age); memory; memory = TAILQ_NEXT(memory, link)) {
        if (keeps_host_out(memory) && !gw_check_open_region(space, memory))
            gw_check_refuse_task(&self->order,
                                 gw_fail(GW_ERROR_MEMORY, "cannot open an allocation of %zu bytes: %s",
                                         memory->bytes, strerror(errno)));
        /* A pointer may be biased so far that only what checked groups have written shows where it leads. */
        if (!is_allocation(memory) || memory->quick_reach[1] || is_among(&outputs, memory))
            assume_written(self, memory);
    }
}

/* The largest box of groups that starts at `first` and holds none from `end` on. */
static gw_geometry box_at(const gw_geometry *whole, uint64_t first, uint64_t end)
{
    gw_geometry box = *whole;
    uint64_t stride = 1;
    bool is_whole_so_far = true;
    for (int axis = 0; axis < 3; stride *= whole->dispatch_groups[axis++]) {
        const uint32_t count = whole->dispatch_groups[axis], id = (uint32_t)(first / stride % count);
        const uint64_t fitting = is_whole_so_far ? (end - first) / stride : 1;
        box.first_group[axis] += id;
        box.dispatch_groups[axis] = fitting < count - id ? (uint32_t)fitting : count - id;
        is_whole_so_far &= box.dispatch_groups[axis] == count;
    }
    return box;
}

/* A failed assert has ended only its item. */
static void report_failure(checker *self, const task *work)
{
    const record launch =
        record_now(&self->order, gw_check_number_stack(&self->reports.sites, &work->caller), PLAIN_READ);
    const bool is_assert = strstr(gw_last_error(), "assert(") != NULL;
    finding *const found = gw_check_add_finding(&self->order, is_assert ? FAILED_ASSERT : CRASH, 0, launch);
    if (found) {
        found->parties->action = "launch";
        found->is_of_launch = true;
        found->hint = "Check all of this kernel for the details.";
        gw_check_add_detail(found, ", in a group that was not checked: %s", gw_last_error());
    }
    if (!is_assert) gw_check_abandon_task(&self->order);
}

void gw_check_run_unchecked(checker *self, uint64_t first, uint64_t end)
{
    const task *const work = self->order.running;
    const gw_backend_kernel *const code = &work->launch.code;
    const gw_backend *const cpu = self->cpu.table;
    if (!code->tally->on_cpu) {
        gw_loaded_kernel loaded = {0};
        const gw_status status =
            cpu->load_kernel(self->cpu.device, NULL, code->kernel, code->variant, &loaded);
        if (status != GW_OK) gw_check_refuse_task(&self->order, status);
        code->tally->on_cpu = loaded.handle;
    }
    prepare_memory(self);
    gw_check_note_unchecked_groups(&self->order);

    while (first < end) {
        const gw_geometry box = box_at(&work->launch.geometry, first, end);
        self->cpu.is_running = true;
        const gw_status started = (work->launch.is_cooperative ? cpu->dispatch_grid : cpu->dispatch)(
            self->cpu.queue, code->tally->on_cpu, &box, work->launch.arguments);
        const gw_status ended = cpu->wait(self->cpu.queue), status = started != GW_OK ? started : ended;
        self->cpu.is_running = false;
        if (status == GW_ERROR_KERNEL)
            report_failure(self, work);
        else if (status != GW_OK)
            gw_check_refuse_task(&self->order, status);
        first += group_count(&box);
    }
}
