/* A radix sort, whose passes go back and forth between the arrays and copies in scratch memory. The host
 * cannot know how many the keys need, so it launches them all, and the needless ones end at once. */
#include "elements.h"
#include "shapes.h"
#include "sums.h"

typedef struct sorting {
    const shape *kernels;
    const char *variant;
    void *keys, *values;
    size_t count, part_size, parts;
    coding code;
    size_t values_at, table_at, range_at, rest_at; /* in the scratch memory, which the keys start */
} sorting;

static gw_status submit(gw_queue *queue, void *scratch, const void *context)
{
    const sorting *const work = context;
    if (work->count < 2) return GW_OK;
    const shape *const kernels = work->kernels;
    char *const base = scratch;
    void *const keys[2] = {work->keys, base}, *const values[2] = {work->values, base + work->values_at};
    sort_job job = {.keys = work->keys,
                    .range = (uint64_t *)(base + work->range_at),
                    .table = (uint64_t *)(base + work->table_at),
                    .count = work->count,
                    .part_size = work->part_size,
                    .code = work->code};
    gw_status status = gw_fill(queue, job.range, 0, 2 * sizeof *job.range);
    if (status == GW_OK) status = LAUNCH(queue, kernels->find_range, job, .num_groups = GW_DIM(work->parts));
    for (; job.pass < kernels->word_bytes * 8 / DIGIT_BITS && status == GW_OK; job.pass++) {
        const size_t from = job.pass % 2;
        job.keys = keys[from], job.to_keys = keys[!from];
        job.values = values[from], job.to_values = values[!from];
        status = LAUNCH(queue, kernels->count_digits, job, .num_groups = GW_DIM(work->parts));
        if (status == GW_OK)
            status =
                gw_algorithms_scan_table(queue, job.table, DIGITS * work->parts, false, base + work->rest_at);
        if (status == GW_OK)
            status = LAUNCH(queue, kernels->scatter, job, .num_groups = GW_DIM(work->parts),
                            .params = work->variant);
    }
    return status;
}

static gw_status run(const char *call, gw_queue *queue, gw_element type, void *keys, uint32_t value_bytes,
                     void *values, size_t count)
{
    static const char *const variants[] = {"VALUE_BYTES=0", "VALUE_BYTES=4", "VALUE_BYTES=8"};
    if (!is_number(type)) return refuse_type(queue, call, "the keys", type, NUMBERS);
    sorting work = {gw_algorithms_shape(queue, bytes_of(type)),
                    variants[value_bytes / 4],
                    keys,
                    values,
                    count,
                    .code = coding_of(type)};
    work.part_size = gw_algorithms_part_size(queue, work.kernels, work.kernels->scatter, work.variant, count);
    work.parts = divide_up(count, work.part_size);
    work.values_at = padded(count * bytes_of(type));
    work.table_at = work.values_at + padded(count * value_bytes);
    work.range_at = work.table_at + DIGITS * work.parts * sizeof(uint64_t);
    work.rest_at = work.range_at + padded(2 * sizeof(uint64_t));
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
