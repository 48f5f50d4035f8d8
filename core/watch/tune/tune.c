/* Times the candidates, in rounds that drop the slow ones. */
#include "command.h"
#include "watch/tune/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_ROUNDS = 12, MOST_ROUNDS = 400 };
/* Short kernels are noisy and cheap, so their rounds go on for at least this long. */
static const double least_seconds = 0.25;

static void drop_failed(tuner *t, candidate *tried, gw_status status)
{
    if (t->first_failure == GW_OK) {
        t->first_failure = status;
        gw_core_save_error(&t->failure_text);
    }
    gw_core_tuner_note(t, &tried->plan, "dropped, as it failed: %s", gw_last_error());
    tried->is_out = true;
    tried->seconds = INFINITY;
    /* A hit would hide the fault from the next check. */
    t->is_in_doubt |= t->asked.device->table->simulates_gpu;
}

/* The first that runs gives the results which the others must have. */
static gw_status verify(tuner *t, candidate *tried)
{
    if (!t->outputs) return gw_core_expect_results(t, &tried->plan);
    message difference = {""};
    const gw_status status = gw_core_compare_results(t, &difference);
    if (status != GW_OK || !difference.text[0]) return status;
    gw_core_tuner_note(t, &tried->plan, "dropped, as %s", difference.text);
    tried->is_out = tried->is_wrong = true;
    tried->seconds = INFINITY;
    return GW_OK;
}

/* Every trial starts from the caller's data. A kernel may reject a size with an assert. */
static gw_status try_once(tuner *t, candidate *tried)
{
    const bool is_verified = t->options.verify && !isfinite(tried->seconds);
    double seconds = 0;
    gw_status status = is_verified ? gw_core_prepare_results(t) : GW_OK;
    if (status == GW_OK) status = gw_core_run_trial(t, &tried->plan, &seconds);
    if (status == GW_ERROR_DEVICE_LOST) return status;
    if (status == GW_OK && seconds < tried->seconds) tried->seconds = seconds;
    if (status != GW_OK) drop_failed(t, tried, status);
    status = status == GW_OK && is_verified ? verify(t, tried) : GW_OK;
    const gw_status restored = gw_core_restore(t);
    return status != GW_OK ? status : restored;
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

/* Where its group size was only a guess for num_groups alone, the caller has no launch of their own to fall
 * back on. */
static gw_status doubt_lone_survivor(tuner *t)
{
    const attempt *const untuned = &fastest(t)->plan;
    size_t wrong = 0, wrong_sizes = 0;
    for (const candidate *c = t->candidates; c < t->candidates + t->count; c++) {
        wrong += c->is_wrong;
        wrong_sizes += c->is_wrong && c->plan.variant == untuned->variant;
    }
    if (wrong_sizes < 2 || wrong < t->count - 1) return GW_OK;
    const char *const doubt = t->has_gross_difference
                                  ? "under verify no other launch agrees with the untuned one, so that may "
                                    "be wrong itself: the kernel may "
                                    "have a race, which gridwork check finds, or need a GW_GROUP_SIZE"
                                  : "under verify no other launch agrees with the untuned one, but the "
                                    "results are tiny; if they are sums "
                                    "that cancel, set abs_tolerance";
    if (t->asked.has_groups && t->has_gross_difference)
        return gw_fail(GW_ERROR_INVALID, "%s: %s", t->asked.kernel->name, doubt);
    gw_core_tuner_note(t, untuned, "%s", doubt);
    t->is_in_doubt = true;
    return GW_OK;
}

/* The trials are not the program's launches, so the trace has one event for them all. */
static gw_status measure(tuner *t, const gw_queue *queue)
{
    const trace_subject subject = {.category = TRACE_TUNE,
                                   .name = t->asked.kernel->name,
                                   .device = queue->device,
                                   .kernel = t->asked.kernel};
    const trace_span span = queue->trace ? gw_core_trace_begin(NULL, &subject) : (trace_span){0};
    gw_status status = gw_core_begin_trials(t);
    if (status == GW_OK) status = race(t);
    gw_core_end_trials(t);
    gw_core_trace_end(&span);
    return status;
}

static gw_launch launch_of(const tuner *t, const attempt *plan)
{
    gw_launch launch = t->launch;
    launch.group_size = GW_DIM(plan->size[0], plan->size[1], plan->size[2]);
    launch.params = t->asked.kernel->param_count > 0 ? plan->variant->params : NULL;
    return launch;
}

static gw_status tune(tuner *t, gw_queue *queue, gw_launch *best)
{
    if (queue->recording) return gw_core_refuse_recording(queue, "tuning");
    attempt winner;
    const bool is_recalled = gw_core_recall_winner(t, &winner);
    gw_status status = is_recalled ? GW_OK : gw_core_list_candidates(t);
    if (status != GW_OK) return status;
    gw_core_drain_queue(queue);
    if (queue->failure != GW_OK) return gw_queue_status(queue);
    if (!is_recalled) {
        status = measure(t, queue);
        if (status == GW_OK) status = doubt_lone_survivor(t);
        if (status != GW_OK) return status;
        winner = fastest(t)->plan;
        if (!t->is_in_doubt) gw_core_keep_winner(t, &winner);
    }
    *best = launch_of(t, &winner);
    return GW_OK;
}

static void report(const tuner *t)
{
    for (const candidate *c = t->candidates; t->options.report && c && c < t->candidates + t->count; c++) {
        const gw_launch tried = launch_of(t, &c->plan);
        if (isfinite(c->seconds) || c->is_wrong) t->options.report(t->options.context, &tried, c->seconds);
    }
}

static void hand_over_notes(const tuner *t, bool is_traced)
{
    for (size_t i = 0; i < t->note_count; i++) {
        if (is_traced) gw_core_trace_note(t->asked.device, t->notes[i]);
        if (t->options.note) t->options.note(t->options.context, t->notes[i]);
        free(t->notes[i]);
    }
    free(t->notes);
}

static gw_status read_options(tuner *t, const gw_tune_options *options, size_t size)
{
    const char *const name = t->asked.kernel->name;
    if (options && gw_read_struct("gw_tune_options", &t->options, sizeof t->options, options, size) != GW_OK)
        return GW_ERROR_INVALID;
    if (!(t->options.max_seconds >= 0))
        return gw_fail(GW_ERROR_INVALID, "%s: max_seconds is %g; it is positive, or 0 for no limit", name,
                       t->options.max_seconds);
    if (!(t->options.tolerance >= 0 && t->options.tolerance < 1))
        return gw_fail(GW_ERROR_INVALID, "%s: tolerance is %g; it is a share below 1, or 0 for the usual one",
                       name, t->options.tolerance);
    if (!(t->options.abs_tolerance >= 0))
        return gw_fail(GW_ERROR_INVALID, "%s: abs_tolerance is %g; it is positive, or 0 for the usual one",
                       name, t->options.abs_tolerance);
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
    gw_launch winner = {0};
    const bool is_traced = queue->trace != NULL;
    status = gw_core_read_open_request("tuning", kernel, queue->device, launch, launch_size, &t.asked);
    if (status == GW_OK)
        status = gw_read_struct("gw_launch", &t.launch, sizeof t.launch, launch, launch_size);
    if (status == GW_OK) status = gw_core_check_arguments(kernel, arguments, argument_bytes);
    if (status == GW_OK) status = read_options(&t, options, options_size);
    if (status == GW_OK) status = tune(&t, queue, &winner);
    gw_core_queue_end(queue, status);

    if (status == GW_OK) {
        gw_core_restore_error(&earlier);
        gw_core_write_struct(best, launch_size, &winner, sizeof winner);
        report(&t);
    }
    hand_over_notes(&t, is_traced);
    free(t.candidates);
    return status;
}

gw_status gw_tune_with_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                             gw_launch *best, size_t launch_size, const gw_tune_options *options,
                             size_t options_size, void *const *arguments, size_t argument_count)
{
    if (best && launch) memmove(best, launch, launch_size);
    argument_block block;
    const gw_status status =
        gw_core_pack_arguments("gw_tune_with", kernel, arguments, argument_count, &block);
    if (status != GW_OK) return gw_queue_refuse(queue, status);
    return gw_tune_kernel_sized(queue, kernel, launch, best, launch_size, options, options_size, &block,
                                kernel->argument_bytes);
}
