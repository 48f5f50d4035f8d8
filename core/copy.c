/* Checks copies and fills. */
#include "arithmetic.h"
#include "command.h"

#include <inttypes.h>

static char *row_of(const box *shape, const side *where, size_t row)
{
    return where->start + row / shape->rows * where->layer_pitch + row % shape->rows * where->row_pitch;
}

static size_t layer_span(const box *shape, const side *where)
{
    return saturating_add(saturating_multiply(shape->rows - 1, where->row_pitch), shape->row_bytes);
}

static size_t span(const box *shape, const side *where)
{
    return saturating_add(saturating_multiply(shape->layers - 1, where->layer_pitch),
                          layer_span(shape, where));
}

/* Each side's rows ascend, so one pass over both finds any two that meet. */
static gw_status check_apart(const char *call, const box *shape)
{
    const uintptr_t to_start = (uintptr_t)shape->to.start, from_start = (uintptr_t)shape->from.start;
    if (to_start >= from_start + span(shape, &shape->from) ||
        from_start >= to_start + span(shape, &shape->to))
        return GW_OK;
    const size_t rows = shape->rows * shape->layers;
    for (size_t to_row = 0, from_row = 0; to_row < rows && from_row < rows;) {
        const uintptr_t to = (uintptr_t)row_of(shape, &shape->to, to_row);
        const uintptr_t from = (uintptr_t)row_of(shape, &shape->from, from_row);
        const uint64_t distance = max64(to, from) - min64(to, from);
        if (distance < shape->row_bytes)
            return gw_fail(GW_ERROR_INVALID,
                           "%s: the ranges overlap; they are %zu bytes long and %" PRIu64 " apart", call,
                           shape->row_bytes, distance);
        ++*(to < from ? &to_row : &from_row);
    }
    return GW_OK;
}

static gw_status copy(const char *call, gw_queue *queue, box *shape)
{
    side *const to = &shape->to, *const from = &shape->from;
    gw_status status =
        gw_core_check_range(call, "the destination", queue->device, to->start, span(shape, to), &to->owner);
    if (status == GW_OK)
        status = gw_core_check_range(call, "the source", queue->device, from->start, span(shape, from),
                                     &from->owner);
    if (status == GW_OK) status = check_apart(call, shape);
    return status != GW_OK ? status : gw_core_submit(queue, &(command){COMMAND_COPY, .copy = shape});
}

gw_status gw_copy(gw_queue *queue, void *to, const void *from, size_t bytes)
{
    if (!queue) return gw_core_null("gw_copy", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    if (status != GW_OK) return status;
    box shape = {{to, bytes, bytes, {0}}, {(char *)from, bytes, bytes, {0}}, bytes, 1, 1};
    return gw_core_queue_end(queue, bytes > 0 ? copy("gw_copy", queue, &shape) : GW_OK);
}

/* Fills in the pitches that were left unset. */
static gw_status settle_pitches(const box *shape, const char *name, side *where)
{
    if (!where->row_pitch) where->row_pitch = shape->row_bytes;
    if (!where->layer_pitch) where->layer_pitch = saturating_multiply(where->row_pitch, shape->rows);
    if (where->row_pitch < shape->row_bytes)
        return gw_fail(GW_ERROR_INVALID,
                       "gw_copy_pitched: %s_row_pitch is %zu, less than the %zu bytes of a row", name,
                       where->row_pitch, shape->row_bytes);
    if (where->layer_pitch < layer_span(shape, where))
        return gw_fail(GW_ERROR_INVALID,
                       "gw_copy_pitched: %s_layer_pitch is %zu, less than the %zu bytes of a layer", name,
                       where->layer_pitch, layer_span(shape, where));
    return GW_OK;
}

static gw_status copy_pitched(gw_queue *queue, void *to, const void *from, const gw_pitched *theirs,
                              size_t size)
{
    if (!theirs) return gw_core_null("gw_copy_pitched", "the box");
    gw_pitched asked;
    gw_status status = gw_read_struct("gw_pitched", &asked, sizeof asked, theirs, size);
    if (status != GW_OK) return status;
    const gw_dim extent = asked.size;
    if (extent.mark != GW_IMPL_DIM_MARK)
        return gw_fail(
            GW_ERROR_INVALID,
            "gw_copy_pitched: size was not made by GW_DIM; write GW_DIM(bytes in a row, rows, layers)");
    if ((extent.x | extent.y | extent.z) < 0)
        return gw_fail(GW_ERROR_INVALID,
                       "gw_copy_pitched: size (%" PRId64 ", %" PRId64 ", %" PRId64
                       ") is negative; extents start at 0",
                       extent.x, extent.y, extent.z);
    if (!extent.x || !extent.y || !extent.z) return GW_OK;

    box shape = {.to = {to, asked.to_row_pitch, asked.to_layer_pitch, {0}},
                 .from = {(char *)from, asked.from_row_pitch, asked.from_layer_pitch, {0}},
                 .row_bytes = (size_t)extent.x,
                 .rows = (size_t)extent.y,
                 .layers = (size_t)extent.z};
    status = settle_pitches(&shape, "to", &shape.to);
    if (status == GW_OK) status = settle_pitches(&shape, "from", &shape.from);
    return status != GW_OK ? status : copy("gw_copy_pitched", queue, &shape);
}

gw_status gw_copy_pitched_sized(gw_queue *queue, void *to, const void *from, const gw_pitched *pitched,
                                size_t pitched_size)
{
    if (!queue) return gw_core_null("gw_copy_pitched", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status
                           : gw_core_queue_end(queue, copy_pitched(queue, to, from, pitched, pitched_size));
}

static gw_status fill(gw_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    if (bytes == 0) return GW_OK;
    range_owner owner;
    const gw_status status =
        gw_core_check_range("gw_fill", "the destination", queue->device, pointer, bytes, &owner);
    if (status != GW_OK) return status;
    if (owner.is_out_of_reach)
        return gw_fail(GW_ERROR_INVALID,
                       "gw_fill: the destination is memory of %s, which a queue of %s cannot reach",
                       owner.device->name, queue->device->name);
    return gw_core_submit(queue, &(command){COMMAND_FILL, .fill = {pointer, byte, bytes}});
}

gw_status gw_fill(gw_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    if (!queue) return gw_core_null("gw_fill", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status : gw_core_queue_end(queue, fill(queue, pointer, byte, bytes));
}
