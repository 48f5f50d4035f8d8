#include "transfer.h"

#include "arithmetic.h"
#include "queue.h"

#include <stdlib.h>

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

static gw_status copy_rows(const gw_backend *table, gw_backend_queue *queue, const gw_rows *rows)
{
    const size_t pitch = max64(rows->to_pitch, rows->from_pitch);
    if (pitch == rows->bytes) return table->copy(queue, rows->to, rows->from, rows->bytes * rows->count);
    if (rows->count > 1 && pitch <= INT32_MAX && table->copy_rows) return table->copy_rows(queue, rows);
    gw_status status = GW_OK;
    for (size_t row = 0; row < rows->count && status == GW_OK; row++)
        status = table->copy(queue, (char *)rows->to + row * rows->to_pitch,
                             (const char *)rows->from + row * rows->from_pitch, rows->bytes);
    return status;
}

static bool is_local(const gw_device *device, const box *shape)
{
    const gw_device *const to = shape->to.owner.device, *const from = shape->from.owner.device;
    return (to || from) && (!to || gw_core_same_hardware(to, device)) &&
           (!from || gw_core_same_hardware(from, device));
}

gw_status gw_core_transfer(const gw_device *device, gw_backend_queue *queue, box shape)
{
    merge(&shape);
    gw_status status = GW_OK;
    for (size_t layer = 0; layer < shape.layers && status == GW_OK; layer++)
        status = copy_rows(device->table, queue,
                           &(gw_rows){shape.to.start + layer * shape.to.layer_pitch,
                                      shape.from.start + layer * shape.from.layer_pitch, shape.to.row_pitch,
                                      shape.from.row_pitch, shape.row_bytes, shape.rows,
                                      is_local(device, &shape)});
    return status;
}

/* ---- Between backends, which share only the host ---- */

static gw_status copy_and_wait(gw_device *device, const box *shape)
{
    gw_queue *const queue = gw_queue_create(device, NULL);
    if (!queue) return GW_ERROR_DRIVER;
    gw_core_queue_refuse(queue, gw_core_transfer(device, queue->handle, *shape));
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
gw_status gw_core_stage(gw_device *own, const box *shape)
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
    const gw_status status = gw_core_stage(own, &first);
    return status != GW_OK ? status : gw_core_stage(own, &second);
}
