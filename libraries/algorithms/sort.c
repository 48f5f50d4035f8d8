/* A radix sort, whose passes go back and forth between the arrays and copies in scratch memory. The host
 * cannot know how many the keys need, so it launches them all, and the needless ones end at once. */
#include "elements.h"
#include "shapes.h"
#include "sums.h"

typedef struct sorting {
    const shape *kernels;
    const char *variant;
    sort_job job; /* from the caller's arrays, with nothing yet in scratch memory */
    size_t parts;
    size_t values_at, table_at, findings_at, rest_at; /* in the scratch memory, which the keys start */
} sorting;

static void turn_round(sort_job *job)
{
    const sort_job was = *job;
    job->keys = was.to_keys, job->to_keys = was.keys;
    job->values = was.to_values, job->to_values = was.values;
}

static gw_status submit_passes(gw_queue *queue, const sorting *work, sort_job job, size_t passes,
                               void *scratch)
{
    gw_status status = GW_OK;
    for (; job.pass < passes && status == GW_OK; job.pass++, turn_round(&job)) {
        status = LAUNCH(queue, work->kernels->count_digits, job, .num_groups = GW_DIM(work->parts));
        if (status == GW_OK)
            status = gw_algorithms_scan_table(queue, job.table, DIGITS * work->parts, false, scratch);
        if (status == GW_OK)
            status = LAUNCH(queue, work->kernels->scatter, job, .num_groups = GW_DIM(work->parts),
                            .params = work->variant);
    }
    return status;
}

static gw_status submit(gw_queue *queue, void *scratch, const void *context)
{
    const sorting *const work = context;
    const shape *const kernels = work->kernels;
    sort_job job = work->job;
    if (job.count < 2) return GW_OK;
    char *const base = scratch;
    job.to_keys = base, job.to_values = base + work->values_at;
    job.table = (uint64_t *)(base + work->table_at);
    job.found = (sort_findings *)(base + work->findings_at);
    gw_status status = gw_fill(queue, job.found, 0, sizeof *job.found);
    if (status == GW_OK) status = LAUNCH(queue, kernels->find_range, job, .num_groups = GW_DIM(work->parts));

    const size_t passes = kernels->word_bytes * 8 / DIGIT_BITS;
    if (kernels->settle_ties && passes > TOP_PASSES && job.count > DIGITS) {
        job.phase = SORT_BY_TOP;
        if (status == GW_OK) status = submit_passes(queue, work, job, TOP_PASSES, base + work->rest_at);
        sort_job back = job;
        turn_round(&back);
        if (status == GW_OK)
            status = LAUNCH(queue, kernels->settle_ties, back, .num_groups = GW_DIM(work->parts));
        job.phase = SORT_UNSETTLED;
    }
    return status != GW_OK ? status : submit_passes(queue, work, job, passes, base + work->rest_at);
}

static gw_status run(const char *call, gw_queue *queue, gw_element type, void *keys, uint32_t value_bytes,
                     void *values, size_t count)
{
    static const char *const variants[] = {"VALUE_BYTES=0", "VALUE_BYTES=4", "VALUE_BYTES=8"};
    if (!is_number(type)) return refuse_type(queue, call, "the keys", type, NUMBERS);
    sorting work = {gw_algorithms_shape(queue, bytes_of(type)), variants[value_bytes / 4],
                    .job = {.keys = keys,
                            .values = values,
                            .count = count,
                            .code = coding_of(type),
                            .value_bytes = value_bytes}};
    work.job.part_size =
        gw_algorithms_part_size(queue, work.kernels, work.kernels->scatter, work.variant, count);
    work.parts = divide_up(count, work.job.part_size);
    work.values_at = padded(count * bytes_of(type));
    work.table_at = work.values_at + padded(count * value_bytes);
    work.findings_at = work.table_at + DIGITS * work.parts * sizeof(uint64_t);
    work.rest_at = work.findings_at + padded(sizeof(sort_findings));
    return gw_queue_run(
        queue,
        &(gw_routine){call,
                      submit,
                      &work,
                      count < 2 ? 0 : work.rest_at + gw_algorithms_table_scratch(queue, DIGITS * work.parts),
                      {operand("keys", keys, count, type, GW_OPERAND_WRITTEN),
                       {value_bytes ? "values" : NULL, values, count, value_bytes, GW_VALUE_UNSIGNED,
                        GW_OPERAND_WRITTEN}}});
}

gw_status gw_array_sort_typed(gw_queue *queue, gw_element type, void *keys, size_t count)
{
    return run("gw_array_sort", queue, type, keys, 0, NULL, count);
}

gw_status gw_array_sort_pairs_typed(gw_queue *queue, gw_element type, void *keys, size_t value_bytes,
                                    void *values, size_t count)
{
    static const char call[] = "gw_array_sort_pairs";
    if (value_bytes != 4 && value_bytes != 8)
        return gw_queue_refuse(queue, gw_fail(GW_ERROR_INVALID, "%s: a value must have 4 or 8 bytes, not %zu",
                                              call, value_bytes));
    return run(call, queue, type, keys, (uint32_t)value_bytes, values, count);
}
