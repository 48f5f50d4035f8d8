/* Times every variant and group size that the planner accepts, in rounds that drop the slow ones. */
#include "arithmetic.h"
#include "command.h"
#include "watch/reach.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_ROUNDS = 12, MOST_ROUNDS = 400, MAX_STEPS = 64 };
/* Short kernels are noisy and cheap, so their rounds go on for at least this long. */
static const double least_seconds = 0.25;

typedef struct candidate {
    attempt plan;
    double seconds; /* its least: whatever else the machine does only adds time */
    bool is_out;
} candidate;

typedef struct backup {
    void *start;
    size_t bytes;
    unsigned char *copy;
} backup;

typedef struct tuner {
    request asked;
    gw_launch launch;
    gw_tune_options options;
    const void *arguments;
    candidate *candidates;
    size_t count;
    reach memory;
    backup *backups;
    size_t backup_count;
    gw_backend_event *start, *end;
    gw_status first_failure; /* of a trial */
    message failure_text;
} tuner;

static gw_status out_of_memory(const tuner *t)
{
    return gw_fail(GW_ERROR_MEMORY, "%s: out of host memory while tuning", t->asked.kernel->name);
}

/* ---- Candidates ---- */

static gw_status add(tuner *t, const attempt *plan)
{
    candidate *const larger = with_room(t->candidates, t->count, sizeof *larger);
    if (!larger) return out_of_memory(t);
    t->candidates = larger;
    t->candidates[t->count++] = (candidate){.plan = *plan, .seconds = INFINITY};
    return GW_OK;
}

/* Powers of two, multiples of `step` unless that is 0, and the axis's whole extent or limit. */
static size_t sizes_on_axis(uint64_t most, uint64_t step, uint64_t sizes[MAX_STEPS])
{
    size_t count = 0;
    for (uint64_t size = most; size > 0 && count < MAX_STEPS; size--)
        if (size == most || (size & (size - 1)) == 0 || (step && size % step == 0)) sizes[count++] = size;
    return count;
}

static gw_status add_sizes(tuner *t, const attempt *planned)
{
    const gw_device_info *const info = &t->asked.device->info;
    request sized = t->asked;
    sized.has_size = true;
    uint64_t most[3], sizes[3][MAX_STEPS];
    size_t counts[3];
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t extent = sized.has_total ? sized.total[axis] : axis == 0 ? UINT64_MAX : 1;
        most[axis] = min64(extent, planned->loaded->max_group_size[axis]);
    }
    for (int axis = 0; axis < 3; axis++)
        counts[axis] =
            sizes_on_axis(most[axis], volume(most) == most[axis] ? info->subgroup_size : 0, sizes[axis]);
    /* Part of a sub-group wastes lanes, which pays only where processors would otherwise stand idle. */
    const uint64_t fewest =
        min64(min64(info->subgroup_size, volume(planned->size)), volume(planned->total) / info->processors);

    gw_status status = GW_OK;
    for (size_t i = 0; i < counts[0] * counts[1] * counts[2] && status == GW_OK; i++) {
        sized.size[0] = sizes[0][i % counts[0]];
        sized.size[1] = sizes[1][i / counts[0] % counts[1]];
        sized.size[2] = sizes[2][i / counts[0] / counts[1]];
        attempt plan;
        if (volume(sized.size) >= fewest && memcmp(sized.size, planned->size, sizeof sized.size) != 0 &&
            gw_core_try_variant(&sized, planned->variant, &plan) == ACCEPTED)
            status = add(t, &plan);
    }
    return status;
}

/* The planner's own choice for each variant comes first, in case time runs out. */
static gw_status list_candidates(tuner *t)
{
    attempt plan;
    gw_status status = gw_core_plan(&t->asked, &plan);
    for (uint64_t rest = t->asked.variants; rest && status == GW_OK;)
        if (gw_core_try_variant(&t->asked, gw_core_take_variant(t->asked.kernel, &rest), &plan) == ACCEPTED)
            status = add(t, &plan);
    if (t->asked.has_size || t->asked.has_groups) return status;
    for (size_t i = 0, variants = t->count; i < variants && status == GW_OK; i++) {
        plan = t->candidates[i].plan;
        if (!gw_core_has_required_shape(plan.variant) && volume(plan.total) > 0) status = add_sizes(t, &plan);
    }
    return status;
}

static gw_launch launch_of(const tuner *t, const attempt *plan)
{
    gw_launch launch = t->launch;
    launch.group_size = GW_DIM(plan->size[0], plan->size[1], plan->size[2]);
    launch.params = t->asked.kernel->param_count > 0 ? plan->variant->params : NULL;
    return launch;
}

/* ---- Memory ---- */

static gw_status back_up(tuner *t, void *start, size_t bytes)
{
    if (bytes == 0) return GW_OK;
    if (!start) return gw_core_null(t->asked.kernel->name, "the start of a range in other_memory");
    backup *const kept = &t->backups[t->backup_count++];
    *kept = (backup){start, bytes, NULL};
    return gw_core_reach_fetch(&t->memory, start, bytes, &kept->copy);
}

static bool is_backed_up(const tuner *t, const void *pointer)
{
    for (size_t i = 0; i < t->backup_count; i++)
        if ((uintptr_t)pointer - (uintptr_t)t->backups[i].start <= t->backups[i].bytes) return true;
    return false;
}

static gw_status back_up_all(tuner *t)
{
    const gw_tune_options *const options = &t->options;
    const gw_module *const module = t->asked.kernel->module;
    gw_status status = gw_core_reach(t->asked.device, t->asked.kernel, t->arguments, &t->memory);
    if (status != GW_OK) return status;
    t->backups = calloc(t->memory.count + options->other_memory_count + module->variable_count + 1,
                        sizeof *t->backups);
    if (!t->backups) return out_of_memory(t);
    for (size_t i = 0; i < options->other_memory_count && status == GW_OK; i++)
        status = back_up(t, options->other_memory[i].start, options->other_memory[i].bytes);
    for (size_t i = 0; i < module->variable_count && status == GW_OK; i++) {
        void *address = NULL;
        status = gw_core_locate_variable(t->asked.device, module, &module->variables[i], &address);
        if (status == GW_OK) status = back_up(t, address, module->variables[i].bytes);
    }
    for (size_t i = 0; i < t->memory.count && status == GW_OK; i++) {
        const reached_pointer *const pointer = &t->memory.pointers[i];
        if (pointer->is_first && pointer->region->is_writable)
            status = back_up(t, pointer->region->start, pointer->region->bytes);
        if (!pointer->region && pointer->is_writable && !is_backed_up(t, pointer->address))
            status =
                gw_fail(GW_ERROR_INVALID,
                        "%s: tuning cannot restore what '%s' points to, as Gridwork did not allocate it; "
                        "list it in gw_tune_options.other_memory, or make it a pointer to const",
                        t->asked.kernel->name, pointer->name);
    }
    return status;
}

static gw_status restore(const tuner *t)
{
    const gw_backend *const table = t->asked.device->table;
    gw_status status = GW_OK;
    for (const backup *kept = t->backups; kept < t->backups + t->backup_count && status == GW_OK; kept++)
        status = table->copy(t->memory.queue, kept->start, kept->copy, kept->bytes);
    const gw_status waited = table->wait(t->memory.queue);
    return status != GW_OK ? status : waited;
}

/* ---- Trials ---- */

static gw_status run(const tuner *t, const attempt *plan, double *seconds)
{
    const gw_backend *const table = t->asked.device->table;
    launch_plan split;
    gw_core_split(&t->asked, plan, &split);
    const command trial = {COMMAND_LAUNCH, .launch = {&split, t->arguments, NULL}};
    gw_status status = table->record_event(t->memory.queue, t->start);
    if (status == GW_OK) status = gw_core_issue(t->asked.device, t->memory.queue, &trial);
    if (status == GW_OK) status = table->record_event(t->memory.queue, t->end);
    const gw_status waited = table->wait(t->memory.queue);
    if (status == GW_OK) status = waited;
    return status != GW_OK ? status : table->elapsed(t->start, t->end, seconds);
}

/* Every trial starts from the caller's data. A kernel may reject a size with an assert. */
static gw_status try_once(tuner *t, candidate *tried)
{
    double seconds = 0;
    const gw_status status = run(t, &tried->plan, &seconds);
    if (status == GW_ERROR_DEVICE_LOST) return status;
    if (status != GW_OK) {
        if (t->first_failure == GW_OK) {
            t->first_failure = status;
            gw_core_save_error(&t->failure_text);
        }
        tried->is_out = true;
        tried->seconds = INFINITY;
    } else if (seconds < tried->seconds) {
        tried->seconds = seconds;
    }
    return restore(t);
}

static const candidate *fastest(const tuner *t)
{
    const candidate *best = t->candidates;
    for (const candidate *other = best; other < t->candidates + t->count; other++)
        if (other->seconds < best->seconds) best = other;
    return best;
}

/* Returns how many are left. One time is too few to judge by, and the margin narrows as they add up. */
static size_t drop_slow(tuner *t, unsigned rounds)
{
    const double limit = fastest(t)->seconds * (1.05 + 4.0 / ((double)rounds * rounds));
    size_t left = 0;
    for (candidate *c = t->candidates; c < t->candidates + t->count; c++) {
        c->is_out |= rounds > 1 && c->seconds > limit;
        left += !c->is_out;
    }
    return left;
}

static gw_status race(tuner *t)
{
    const uint64_t started = gw_core_now();
    double spent = 0;
    for (unsigned rounds = 1; rounds <= LEAST_ROUNDS || (spent < least_seconds && rounds <= MOST_ROUNDS);
         rounds++) {
        for (candidate *c = t->candidates; c < t->candidates + t->count; c++) {
            const gw_status status = c->is_out ? GW_OK : try_once(t, c);
            if (status != GW_OK) return status;
            spent = (double)(gw_core_now() - started) * 1e-9;
            if (t->options.max_seconds > 0 && spent > t->options.max_seconds && isfinite(fastest(t)->seconds))
                return GW_OK;
        }
        if (drop_slow(t, rounds) <= 1) break;
    }
    if (isfinite(fastest(t)->seconds)) return GW_OK;
    return gw_fail(t->first_failure, "every trial of tuning failed, the first with: %s",
                   t->failure_text.text);
}

static gw_status measure(tuner *t)
{
    const gw_device *const device = t->asked.device;
    gw_status status = back_up_all(t);
    if (status == GW_OK) status = device->table->create_event(device->handle, &t->start);
    if (status == GW_OK) {
        status = device->table->create_event(device->handle, &t->end);
        if (status == GW_OK) {
            status = race(t);
            device->table->destroy_event(t->end);
        }
        device->table->destroy_event(t->start);
    }
    for (size_t i = 0; i < t->backup_count; i++) free(t->backups[i].copy);
    free(t->backups);
    gw_core_reach_end(&t->memory);
    return status;
}

/* The trials are not the program's launches, so the trace has one event for them all. */
static gw_status tune(tuner *t, gw_queue *queue)
{
    gw_status status = queue->recording ? gw_core_refuse_recording(queue, "tuning") : list_candidates(t);
    if (status != GW_OK) return status;
    gw_core_drain_queue(queue);
    if (queue->failure != GW_OK) return gw_queue_status(queue);
    const trace_subject subject = {.category = TRACE_TUNE,
                                   .name = t->asked.kernel->name,
                                   .device = queue->device,
                                   .kernel = t->asked.kernel};
    const trace_span span = queue->trace ? gw_core_trace_begin(NULL, &subject) : (trace_span){0};
    status = measure(t);
    gw_core_trace_end(&span);
    return status;
}

static gw_status read_options(tuner *t, const gw_tune_options *options, size_t size)
{
    const char *const name = t->asked.kernel->name;
    if (options && gw_read_struct("gw_tune_options", &t->options, sizeof t->options, options, size) != GW_OK)
        return GW_ERROR_INVALID;
    if (!(t->options.max_seconds >= 0))
        return gw_fail(GW_ERROR_INVALID, "%s: max_seconds is %g; it is positive, or 0 for no limit", name,
                       t->options.max_seconds);
    if (t->options.other_memory_count > 0 && !t->options.other_memory)
        return gw_core_null(name, "other_memory");
    return GW_OK;
}

gw_status gw_tune_kernel_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                               gw_launch *best, size_t launch_size, const gw_tune_options *options,
                               size_t options_size, const void *arguments, size_t argument_bytes)
{
    if (best && launch) memmove(best, launch, launch_size);
    if (!queue) return gw_core_null("tuning", "the queue");
    gw_status status = gw_core_queue_begin(queue);
    if (status != GW_OK) return status;
    if (!best) return gw_core_queue_end(queue, gw_core_null("tuning", "the result"));
    message earlier;
    gw_core_save_error(&earlier);
    tuner t = {.arguments = arguments};
    status = gw_core_read_request("tuning", kernel, queue->device, launch, launch_size, &t.asked);
    if (status == GW_OK)
        status = gw_read_struct("gw_launch", &t.launch, sizeof t.launch, launch, launch_size);
    if (status == GW_OK) status = gw_core_check_arguments(kernel, arguments, argument_bytes);
    if (status == GW_OK) status = read_options(&t, options, options_size);
    if (status == GW_OK) status = tune(&t, queue);
    gw_core_queue_end(queue, status);

    if (status == GW_OK) {
        gw_core_restore_error(&earlier);
        const gw_launch winner = launch_of(&t, &fastest(&t)->plan);
        gw_core_write_struct(best, launch_size, &winner, sizeof winner);
    }
    for (size_t i = 0; status == GW_OK && t.options.report && i < t.count; i++) {
        const gw_launch tried = launch_of(&t, &t.candidates[i].plan);
        if (isfinite(t.candidates[i].seconds))
            t.options.report(t.options.context, &tried, t.candidates[i].seconds);
    }
    free(t.candidates);
    return status;
}
