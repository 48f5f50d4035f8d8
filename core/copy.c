/* Copies and fills. A plain copy is a box of one row. */
#include "arithmetic.h"
#include "queue.h"

#include <inttypes.h>
#include <stdlib.h>

/* One side of a box. */
typedef struct side {
    char *start;
    size_t row_pitch, layer_pitch;
    range_owner owner;
} side;

typedef struct box {
    side to, from;
    size_t row_bytes, rows, layers;
} box;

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

/* ---- Submitting ---- */

/* Makes fewer and longer rows of the same bytes. */
static void merge(box *shape)
{
    if (shape->to.row_pitch == shape->row_bytes && shape->from.row_pitch == shape->row_bytes) {
        shape->row_bytes *= shape->rows;
        shape->rows = 1;
    }
    if (shape->rows == 1) {
        shape->to.row_pitch = shape->to.layer_pitch;
        shape->from.row_pitch = shape->from.layer_pitch;
    }
    if (shape->to.layer_pitch == shape->to.row_pitch * shape->rows &&
        shape->from.layer_pitch == shape->from.row_pitch * shape->rows) {
        shape->rows *= shape->layers;
        shape->layers = 1;
    }
}

static gw_status submit_rows(const gw_queue *queue, const gw_rows *rows)
{
    const gw_backend *const table = queue->device->table;
    const size_t pitch = max64(rows->to_pitch, rows->from_pitch);
    if (pitch == rows->bytes)
        return table->copy(queue->handle, rows->to, rows->from, rows->bytes * rows->count);
    if (rows->count > 1 && pitch <= INT32_MAX && table->copy_rows)
        return table->copy_rows(queue->handle, rows);
    gw_status status = GW_OK;
    for (size_t row = 0; row < rows->count && status == GW_OK; row++)
        status = table->copy(queue->handle, (char *)rows->to + row * rows->to_pitch,
                             (const char *)rows->from + row * rows->from_pitch, rows->bytes);
    return status;
}

static bool is_local(const gw_device *device, const box *shape)
{
    const gw_device *const to = shape->to.owner.device, *const from = shape->from.owner.device;
    return (to || from) && (!to || gw_core_same_hardware(to, device)) &&
           (!from || gw_core_same_hardware(from, device));
}

static gw_status submit(const gw_queue *queue, box shape)
{
    merge(&shape);
    gw_status status = GW_OK;
    for (size_t layer = 0; layer < shape.layers && status == GW_OK; layer++)
        status = submit_rows(queue, &(gw_rows){shape.to.start + layer * shape.to.layer_pitch,
                                               shape.from.start + layer * shape.from.layer_pitch,
                                               shape.to.row_pitch, shape.from.row_pitch, shape.row_bytes,
                                               shape.rows, is_local(queue->device, &shape)});
    return status;
}

/* ---- Between backends, which share only the host ---- */

static gw_status copy_and_wait(gw_device *device, const box *shape)
{
    gw_queue *const queue = gw_queue_create(device, NULL);
    if (!queue) return GW_ERROR_DRIVER;
    gw_core_queue_refuse(queue, submit(queue, *shape));
    /* The loss of this device is not the loss of the one whose queue asked. */
    const gw_status status = gw_queue_destroy(queue);
    return status == GW_ERROR_DEVICE_LOST ? GW_ERROR_DRIVER : status;
}

static gw_status stage_piece(gw_device *own, const box *piece)
{
    const size_t layer_bytes = piece->row_bytes * piece->rows;
    box down = *piece, up = *piece;
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): an empty copy never comes here */
    down.to = up.from = (side){malloc(layer_bytes * piece->layers), piece->row_bytes, layer_bytes, {0}};
    if (!down.to.start) return gw_fail(GW_ERROR_MEMORY, "out of host memory while copying between devices");
    gw_status status =
        copy_and_wait(piece->from.owner.is_out_of_reach ? piece->from.owner.device : own, &down);
    if (status == GW_OK)
        status = copy_and_wait(piece->to.owner.is_out_of_reach ? piece->to.owner.device : own, &up);
    free(down.to.start);
    return status;
}

/* Halves the box until a piece is small enough to hold on the host. */
static gw_status stage(gw_device *own, const box *shape)
{
    enum { PIECE_BYTES = 16 << 20 };
    if (shape->row_bytes * shape->rows * shape->layers <= PIECE_BYTES) return stage_piece(own, shape);
    box first = *shape, second = *shape;
    if (shape->layers > 1) {
        second.layers -= first.layers /= 2;
        second.to.start += first.layers * shape->to.layer_pitch;
        second.from.start += first.layers * shape->from.layer_pitch;
    } else if (shape->rows > 1) {
        second.rows -= first.rows /= 2;
        second.to.start += first.rows * shape->to.row_pitch;
        second.from.start += first.rows * shape->from.row_pitch;
    } else {
        second.row_bytes -= first.row_bytes /= 2;
        second.to.start += first.row_bytes;
        second.from.start += first.row_bytes;
    }
    const gw_status status = stage(own, &first);
    return status != GW_OK ? status : stage(own, &second);
}

/* ---- Checking ---- */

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

static trace_subject copy_subject(const gw_queue *queue, const box *shape)
{
    static const char *const names[2][2] = {{"copy on host", "copy to device"},
                                            {"copy to host", "copy on device"}};
    return (trace_subject){.category = TRACE_COPY,
                           .name = names[shape->from.owner.is_on_device][shape->to.owner.is_on_device],
                           .device = queue->device,
                           .bytes = shape->row_bytes * shape->rows * shape->layers};
}

static gw_status submit_traced(gw_queue *queue, const box *shape)
{
    const trace_subject subject = copy_subject(queue, shape);
    gw_core_trace_submit(queue->trace, &subject);
    return gw_core_trace_submitted(queue->trace, submit(queue, *shape));
}

static gw_status stage_traced(const gw_queue *queue, const box *shape)
{
    const trace_subject subject = copy_subject(queue, shape);
    const trace_span span = gw_core_trace_begin(NULL, &subject);
    const gw_status status = stage(queue->device, shape);
    gw_core_trace_end(&span, gw_core_now());
    return status;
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
    if (status != GW_OK) return status;
    if (!to->owner.is_out_of_reach && !from->owner.is_out_of_reach)
        return queue->trace ? submit_traced(queue, shape) : submit(queue, *shape);

    gw_core_drain_queue(queue);
    status = queue->failure == GW_OK ? GW_OK : gw_queue_status(queue);
    if (status != GW_OK) return status;
    return queue->trace ? stage_traced(queue, shape) : stage(queue->device, shape);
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
    gw_status status = gw_core_read_struct("gw_pitched", &asked, sizeof asked, theirs, size);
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
    const gw_backend *const table = queue->device->table;
    if (!queue->trace) return table->fill(queue->handle, pointer, byte, bytes);
    gw_core_trace_submit(
        queue->trace,
        &(trace_subject){.category = TRACE_FILL, .name = "fill", .device = queue->device, .bytes = bytes});
    return gw_core_trace_submitted(queue->trace, table->fill(queue->handle, pointer, byte, bytes));
}

gw_status gw_fill(gw_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    if (!queue) return gw_core_null("gw_fill", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status : gw_core_queue_end(queue, fill(queue, pointer, byte, bytes));
}
