/* Reductions and scans. The order makes a tile of any power of two one node of the tree, so each shape has
 * tiles of its own size. */
#include "sums.h"

#include "elements.h"
#include "shapes.h"

typedef struct sum {
    const shape *kernels;
    const char *variant;
    sum_job job;
} sum;

static uint64_t identity_of(gw_element type, gw_operator op)
{
    switch (op) {
    case GW_MUL:
        return type == GW_FLOAT32 ? gw_float_to_bits(1) : type == GW_FLOAT64 ? gw_double_to_bits(1) : 1;
    case GW_MIN: return greatest_of(type);
    case GW_MAX: return greatest_of(type) ^ all_ones(type) ^ coding_of(type).fold;
    case GW_AND: return all_ones(type);
    default: return 0;
    }
}

static sum sum_of(gw_queue *queue, gw_element type, gw_operator op, sum_job job)
{
    static const char *const variants[] = {"OP=0", "OP=1", "OP=2", "OP=3", "OP=4"};
    const int variant = op == GW_MIN || op == GW_MAX      ? OP_MIN
                        : kind_of(type) == GW_VALUE_FLOAT ? (op == GW_ADD ? OP_FLOAT_ADD : OP_FLOAT_MUL)
                                                          : (op == GW_ADD ? OP_ADD : OP_RARE);
    job.op = op;
    job.identity = identity_of(type, op);
    job.code = coding_of(type);
    if (op == GW_MAX) job.code.flip = ~job.code.flip;
    return (sum){gw_algorithms_shape(queue, bytes_of(type)), variants[variant], job};
}

static gw_status launch(gw_queue *queue, const sum *whole, const gw_kernel *kernel, size_t groups,
                        sum_job job)
{
    return LAUNCH(queue, kernel, job, .num_groups = GW_DIM(groups), .params = whole->variant,
                  .shared_bytes = whole->kernels->is_serial ? CPU_SUM_SHARED_BYTES : 0);
}

/* For the totals of each level that has several tiles. */
static size_t reduction_bytes(const shape *kernels, size_t count)
{
    const size_t tiles = divide_up(count, kernels->sum_tile);
    return tiles > 1 ? padded(tiles * kernels->word_bytes) + reduction_bytes(kernels, tiles) : 0;
}

static gw_status submit_reduction(gw_queue *queue, void *scratch, const void *context)
{
    const sum *const whole = context;
    const shape *const kernels = whole->kernels;
    if (whole->job.count == 0) {
        const fill_job identity = {whole->job.out, 1, 1, whole->job.identity};
        return LAUNCH(queue, kernels->fill, identity, .num_groups = GW_DIM(1));
    }
    char *unused = scratch;
    for (sum_job job = whole->job;;) {
        const size_t tiles = divide_up(job.count, kernels->sum_tile);
        job.out = tiles > 1 ? unused : whole->job.out;
        const gw_status status = launch(queue, whole, kernels->reduce, tiles, job);
        if (status != GW_OK || tiles == 1) return status;
        job.in = unused, job.count = tiles;
        unused += padded(tiles * kernels->word_bytes);
    }
}

/* A GPU has nodes above its tiles' too. */
static size_t scan_bytes(const shape *kernels, size_t count)
{
    const size_t tiles = divide_up(count, kernels->sum_tile);
    return count ? sizeof(uint64_t) + (tiles + tiles / (RUN_ITEMS - 1)) * 2 * kernels->word_bytes : 0;
}

static gw_status submit_scan(gw_queue *queue, void *scratch, const void *context)
{
    const sum *const whole = context;
    const shape *const kernels = whole->kernels;
    sum_job job = whole->job;
    if (job.count == 0) return GW_OK;
    job.links = scratch;
    const size_t groups = divide_up(job.count, kernels->sum_tile * (kernels->is_serial ? CPU_SCAN_TILES : 1));
    const gw_status status = gw_fill(queue, scratch, 0, scan_bytes(kernels, job.count));
    return status != GW_OK ? status : launch(queue, whole, kernels->scan, groups, job);
}

size_t gw_algorithms_table_scratch(gw_queue *queue, size_t count)
{
    return scan_bytes(gw_algorithms_shape(queue, sizeof(uint64_t)), count);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the kernels write it */
gw_status gw_algorithms_scan_table(gw_queue *queue, uint64_t *table, size_t count, bool is_inclusive,
                                   void *scratch)
{
    const sum whole =
        sum_of(queue, GW_UINT64, GW_ADD, (sum_job){table, table, count, .is_inclusive = is_inclusive});
    return submit_scan(queue, scratch, &whole);
}

static gw_status run(const char *call, gw_queue *queue, gw_element type, gw_operator op, bool is_scan,
                     sum_job job)
{
    if (!is_number(type)) return refuse_type(queue, call, "the elements", type, NUMBERS);
    if ((unsigned)op > GW_XOR)
        return gw_queue_refuse(queue, gw_fail(GW_ERROR_INVALID, "%s: %d is no gw_operator", call, (int)op));
    if (op > GW_MAX && kind_of(type) == GW_VALUE_FLOAT)
        return gw_queue_refuse(
            queue, gw_fail(GW_ERROR_INVALID, "%s: GW_AND, GW_OR and GW_XOR take integers, not floats", call));
    const sum whole = sum_of(queue, type, op, job);
    return gw_queue_run(
        queue,
        &(gw_routine){call,
                      is_scan ? submit_scan : submit_reduction,
                      &whole,
                      (is_scan ? scan_bytes : reduction_bytes)(whole.kernels, job.count),
                      {operand("out", job.out, is_scan ? job.count : 1, type,
                               is_scan ? GW_OPERAND_WRITTEN | GW_OPERAND_IN_PLACE : GW_OPERAND_WRITTEN),
                       operand("in", job.in, job.count, type, 0)}});
}

gw_status gw_array_reduce_typed(gw_queue *queue, gw_element type, void *out, const void *in, size_t count,
                                gw_operator op)
{
    return run("gw_array_reduce", queue, type, op, false, (sum_job){out, in, .count = count});
}

gw_status gw_array_scan_inclusive_typed(gw_queue *queue, gw_element type, void *out, const void *in,
                                        size_t count, gw_operator op)
{
    return run("gw_array_scan_inclusive", queue, type, op, true,
               (sum_job){out, in, count, .is_inclusive = true});
}

gw_status gw_array_scan_exclusive_typed(gw_queue *queue, gw_element type, void *out, const void *in,
                                        size_t count, gw_operator op)
{
    return run("gw_array_scan_exclusive", queue, type, op, true, (sum_job){out, in, .count = count});
}
