/* Filling, selecting and counting. */
#include "elements.h"
#include "shapes.h"
#include "sums.h"

#include <inttypes.h>
#include <string.h>

#define COUNTERS "32- or 64-bit integers"

/* ---- Filling ---- */

typedef struct filling {
    const shape *kernels;
    fill_job job;
} filling;

static gw_status submit_fill(gw_queue *queue, void *scratch, const void *context)
{
    (void)scratch;
    const filling *const work = context;
    return LAUNCH(queue, work->kernels->fill, work->job,
                  .num_groups = GW_DIM(divide_up(work->job.count, work->job.part_size)));
}

gw_status gw_array_fill_typed(gw_queue *queue, gw_element type, void *out, const void *value, size_t count)
{
    static const char call[] = "gw_array_fill";
    if (!is_number(type)) return refuse_type(queue, call, "the elements", type, NUMBERS);
    if (!value) return gw_queue_refuse(queue, gw_fail(GW_ERROR_INVALID, "%s: the value is NULL", call));
    const shape *const kernels = gw_algorithms_shape(queue, bytes_of(type));
    filling work = {kernels, {out, count, .part_size = kernels->least_part}};
    memcpy(&work.job.value, value, bytes_of(type)); /* every device is little-endian */
    return gw_queue_run(queue,
                        &(gw_routine){call, submit_fill, &work,
                                      .operands = {operand("out", out, count, type, GW_OPERAND_WRITTEN)}});
}

/* ---- Selecting ---- */

typedef struct selection {
    const shape *kernels;
    select_job job;
    size_t groups, parts;
} selection;

static gw_status submit_selection(gw_queue *queue, void *scratch, const void *context)
{
    const selection *const work = context;
    select_job job = work->job;
    if (job.count == 0) return gw_fill(queue, job.out_count, 0, job.out_count_bytes);
    job.ends = scratch;
    gw_status status = LAUNCH(queue, work->kernels->count_flags, job, .num_groups = GW_DIM(work->groups));
    if (status == GW_OK)
        status = gw_algorithms_scan_table(queue, job.ends, work->parts, true,
                                          (char *)scratch + padded(work->parts * sizeof *job.ends));
    return status != GW_OK ? status
                           : LAUNCH(queue, work->kernels->select, job, .num_groups = GW_DIM(work->groups));
}

gw_status gw_array_select_typed(gw_queue *queue, gw_element type, void *out, gw_element count_type,
                                void *out_count, const void *in, gw_element flag_type, const void *flags,
                                size_t count)
{
    static const char call[] = "gw_array_select";
    if (!is_number(type)) return refuse_type(queue, call, "the elements", type, NUMBERS);
    if (!is_counter(count_type))
        return refuse_type(queue, call, "out_count", count_type, "one of the " COUNTERS);
    if (!is_integer(flag_type)) return refuse_type(queue, call, "the flags", flag_type, "integers");
    if (count > greatest_of(count_type))
        return gw_queue_refuse(
            queue, gw_fail(GW_ERROR_LIMIT, "%s: there are %zu elements, but out_count holds at most %" PRIu64,
                           call, count, greatest_of(count_type)));
    const shape *const kernels = gw_algorithms_shape(queue, bytes_of(type));
    const size_t part_size = kernels->is_serial ? kernels->least_part : GPU_SELECT_PART;
    const size_t in_group = kernels->is_serial ? 1 : GROUP_RUNS,
                 groups = divide_up(count, part_size * in_group);
    const selection work = {
        kernels,
        {out, out_count, in, flags, NULL, count, part_size, bytes_of(flag_type), bytes_of(count_type)},
        groups,
        groups * in_group};
    return gw_queue_run(
        queue,
        &(gw_routine){call,
                      submit_selection,
                      &work,
                      padded(work.parts * sizeof(uint64_t)) + gw_algorithms_table_scratch(queue, work.parts),
                      {operand("out", out, count, type, GW_OPERAND_WRITTEN),
                       operand("out_count", out_count, 1, count_type, GW_OPERAND_WRITTEN),
                       operand("in", in, count, type, 0), operand("flags", flags, count, flag_type, 0)}});
}

/* ---- Counting ---- */

typedef struct counting {
    const shape *kernels;
    histogram_job job;
} counting;

static gw_status submit_histogram(gw_queue *queue, void *scratch, const void *context)
{
    const shape *const kernels = ((const counting *)context)->kernels;
    histogram_job job = ((const counting *)context)->job;
    if (job.bins == 0) return GW_OK;
    job.more_counts = scratch;
    gw_status status = GW_OK;
    if (!kernels->is_serial || job.count == 0)
        status = gw_fill(queue, job.counts, 0, job.bins * kernels->word_bytes);
    if (status == GW_OK) status = LAUNCH(queue, kernels->histogram, job, .num_groups = GW_DIM(job.parts));
    if (status != GW_OK || !scratch) return status;
    job.part_size = kernels->least_part;
    return LAUNCH(queue, kernels->merge_counts, job,
                  .num_groups = GW_DIM(divide_up(job.bins, job.part_size)));
}

gw_status gw_array_histogram_typed(gw_queue *queue, gw_element count_type, void *counts, size_t bins,
                                   gw_element index_type, const void *indices, size_t count)
{
    static const char call[] = "gw_array_histogram";
    if (!is_counter(count_type)) return refuse_type(queue, call, "the counts", count_type, COUNTERS);
    if (!is_integer(index_type)) return refuse_type(queue, call, "the indices", index_type, "integers");
    const shape *const kernels = gw_algorithms_shape(queue, bytes_of(count_type));
    histogram_job job = {counts,
                         .indices = indices,
                         .count = count,
                         .bins = bins,
                         .part_size =
                             gw_algorithms_part_size(queue, kernels, kernels->histogram, NULL, count),
                         .limit = bins > greatest_of(index_type) ? greatest_of(index_type) + 1 : bins,
                         .index_bytes = bytes_of(index_type)};
    /* An atomic costs a CPU more than a table for each part does, until a table is as large as its part. */
    const size_t table_bytes = kernels->is_serial ? padded(bins * kernels->word_bytes) : 0;
    if (job.part_size < divide_up(table_bytes, job.index_bytes))
        job.part_size = divide_up(table_bytes, job.index_bytes);
    job.table_stride = table_bytes / kernels->word_bytes;
    job.parts = divide_up(count, job.part_size);
    return gw_queue_run(queue, &(gw_routine){call,
                                             submit_histogram,
                                             &(counting){kernels, job},
                                             job.parts > 1 ? (job.parts - 1) * table_bytes : 0,
                                             {operand("counts", counts, bins, count_type, GW_OPERAND_WRITTEN),
                                              operand("indices", indices, count, index_type, 0)}});
}
