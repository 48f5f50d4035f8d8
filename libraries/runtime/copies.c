/* Copies and sets, which wait where CUDA's do. */
#include "captures.h"
#include "ranges.h"

#include <stdlib.h>
#include <string.h>

typedef struct side {
    char *start;
    size_t row_pitch, layer_pitch;
} side;

typedef struct box {
    side to, from;
    struct cudaExtent size; /* its width is in bytes */
} box;

typedef enum call_style { BLOCKING, ASYNCHRONOUS } call_style;

static bool is_empty(struct cudaExtent size)
{
    return !size.width || !size.height || !size.depth;
}

static char *row_of(const side *where, size_t row, size_t layer)
{
    return where->start + layer * where->layer_pitch + row * where->row_pitch;
}

/* Whether the box ends within the memory in which it starts. */
static bool fits(const range *memory, const side *where, struct cudaExtent size)
{
    size_t layers, rows, span;
    if (!where->start || __builtin_mul_overflow(size.depth - 1, where->layer_pitch, &layers) ||
        __builtin_mul_overflow(size.height - 1, where->row_pitch, &rows) ||
        __builtin_add_overflow(layers, rows, &span) || __builtin_add_overflow(span, size.width, &span))
        return false;
    return !memory->start || memory->origin == REGISTERED ||
           span <= memory->bytes - (size_t)(where->start - memory->start);
}

static bool is_pageable(const range *memory)
{
    return !memory->start || memory->origin == REGISTERED;
}

/* Registered memory and its mirror agree only after a wait. */
static bool has_twin(const range *memory)
{
    return memory->mirror || (memory->origin == KEPT && memory->type == cudaMemoryTypeHost);
}

static bool is_in_place(const box *work)
{
    return work->to.start == work->from.start && work->to.row_pitch == work->from.row_pitch &&
           work->to.layer_pitch == work->from.layer_pitch;
}

static gw_status enqueue(gw_queue *queue, const box *work)
{
    const struct cudaExtent size = work->size;
    if (size.height == 1 && size.depth == 1)
        return gw_copy(queue, work->to.start, work->from.start, size.width);
    return gw_copy_pitched(queue, work->to.start, work->from.start,
                           (gw_pitched){GW_DIM(size.width, size.height, size.depth), work->to.row_pitch,
                                        work->from.row_pitch, work->to.layer_pitch, work->from.layer_pitch});
}

/* The program may reuse pageable memory as soon as the call returns. */
static cudaError_t enqueue_staged(stream *on, box work)
{
    const struct cudaExtent size = work.size;
    const size_t bytes = size.width * size.height * size.depth;
    staged_block *const block = bytes <= PTRDIFF_MAX ? malloc(sizeof *block + bytes) : NULL;
    if (!block) return cudaErrorMemoryAllocation;
    const side staged = {block->data, size.width, size.width * size.height};
    for (size_t layer = 0; layer < size.depth; layer++)
        for (size_t row = 0; row < size.height; row++)
            memcpy(row_of(&staged, row, layer), row_of(&work.from, row, layer), size.width);
    work.from = staged;
    const cudaError_t error = gw_rt_submitted(on, enqueue(gw_rt_queue_of(on), &work));
    const cudaError_t later_error = gw_rt_free_when_done(on, block, bytes);
    return error != cudaSuccess ? error : later_error;
}

static struct cudaPitchedPtr as_pitched(const side *where, struct cudaExtent size)
{
    return make_cudaPitchedPtr(where->start, where->row_pitch, size.width,
                               size.depth > 1 && where->row_pitch ? where->layer_pitch / where->row_pitch
                                                                  : size.height);
}

static cudaError_t capture_copy(capture_point *captured, const box *work, enum cudaMemcpyKind kind)
{
    const struct cudaMemcpy3DParms copy = {.srcPtr = as_pitched(&work->from, work->size),
                                           .dstPtr = as_pitched(&work->to, work->size),
                                           .extent = work->size,
                                           .kind = kind};
    return gw_rt_capture(captured, &(action){.params = {cudaGraphNodeTypeMemcpy, .memcpy.copyParams = copy}});
}

static cudaError_t copy_box(box work, enum cudaMemcpyKind kind, cudaStream_t handle, call_style style)
{
    stream *on;
    capture_point *captured;
    TRY(gw_rt_begin_capturable(handle, &on, &captured));
    if (kind > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
    if (is_empty(work.size)) return cudaSuccess;
    const context *const owner = gw_rt_context_of(on);
    const range to = gw_rt_range_at(work.to.start), from = gw_rt_range_at(work.from.start);
    if (!fits(&to, &work.to, work.size) || !fits(&from, &work.from, work.size)) {
        /* Check reports what Gridwork refuses. */
        if (owner->is_check && to.origin != KEPT && from.origin != KEPT)
            gw_rt_submitted(on, enqueue(gw_rt_queue_of(on), &work));
        return cudaErrorInvalidValue;
    }
    if (captured) return capture_copy(captured, &work, kind);
    if (is_in_place(&work)) return style == BLOCKING ? gw_rt_wait(on) : cudaSuccess;
    /* A host function may be yet to write what would be staged now. */
    if (has_twin(&to) || has_twin(&from) || (owner->has_host_calls && is_pageable(&from)))
        TRY(gw_rt_wait(on));

    const bool may_be_foreign =
        !from.start && (kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDeviceToHost);
    const bool is_on_device = to.type == cudaMemoryTypeDevice && from.type == cudaMemoryTypeDevice;
    const bool waits =
        is_pageable(&to) || has_twin(&to) || may_be_foreign || (style == BLOCKING && !is_on_device);
    if (!waits && is_pageable(&from) && !owner->is_cpu) return enqueue_staged(on, work);
    TRY(gw_rt_submitted(on, enqueue(gw_rt_queue_of(on), &work)));
    return waits ? gw_rt_synchronize(on) : cudaSuccess;
}

static cudaError_t copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                             size_t height, enum cudaMemcpyKind kind, cudaStream_t handle, call_style style)
{
    if (height > 1 && (width > to_pitch || width > from_pitch))
        return gw_rt_result(cudaErrorInvalidPitchValue);
    const box work = {{to, to_pitch, 0}, {(char *)from, from_pitch, 0}, {width, height, 1}};
    return gw_rt_result(copy_box(work, kind, handle, style));
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    return copy_rows(to, bytes, from, bytes, bytes, 1, kind, NULL, BLOCKING);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t handle)
{
    return copy_rows(to, bytes, from, bytes, bytes, 1, kind, handle, ASYNCHRONOUS);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind)
{
    return copy_rows(to, to_pitch, from, from_pitch, width, height, kind, NULL, BLOCKING);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t handle)
{
    return copy_rows(to, to_pitch, from, from_pitch, width, height, kind, handle, ASYNCHRONOUS);
}

/* ---- In three dimensions ---- */

static bool is_within(size_t first, size_t count, size_t limit)
{
    return first <= limit && count <= limit - first;
}

/* Across an array, a position counts elements; across other memory, bytes. `size` is in bytes. */
static cudaError_t locate(const array_storage *array, struct cudaPitchedPtr memory, struct cudaPos at,
                          struct cudaExtent size, side *found)
{
    if (!array == !memory.ptr) return cudaErrorInvalidValue;
    if (array) {
        if (!is_within(at.x, size.width / array->element_bytes, array->width) ||
            !is_within(at.y, size.height, array->height) || !is_within(at.z, size.depth, array->depth))
            return cudaErrorInvalidValue;
        memory = make_cudaPitchedPtr(array->start, array->row_pitch, array->width, array->height);
        at.x *= array->element_bytes;
    }
    if (size.height + size.depth > 2 && size.width > memory.pitch) return cudaErrorInvalidPitchValue;
    if (size.depth > 1 && size.height > memory.ysize) return cudaErrorInvalidValue;
    *found = (side){memory.ptr, memory.pitch, memory.pitch * memory.ysize};
    found->start = row_of(found, at.y, at.z) + at.x;
    if (size.depth == 1) found->layer_pitch = 0;
    return cudaSuccess;
}

static cudaError_t box_of(const struct cudaMemcpy3DParms *asked, box *work)
{
    if (!asked) return cudaErrorInvalidValue;
    const array_storage *const to = (const array_storage *)asked->dstArray;
    const array_storage *const from = (const array_storage *)asked->srcArray;
    if (to && from && to->element_bytes != from->element_bytes) return cudaErrorInvalidValue;
    *work = (box){.size = asked->extent};
    if (is_empty(work->size)) return cudaSuccess;
    if (__builtin_mul_overflow(work->size.width,
                               to     ? to->element_bytes
                               : from ? from->element_bytes
                                      : 1,
                               &work->size.width))
        return cudaErrorInvalidValue;
    TRY(locate(to, asked->dstPtr, asked->dstPos, work->size, &work->to));
    return locate(from, asked->srcPtr, asked->srcPos, work->size, &work->from);
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *asked, cudaStream_t handle, call_style style)
{
    box work;
    TRY(box_of(asked, &work));
    return is_empty(work.size) ? cudaSuccess : copy_box(work, asked->kind, handle, style);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
    return gw_rt_result(copy_3d(copy, NULL, BLOCKING));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t handle)
{
    return gw_rt_result(copy_3d(copy, handle, ASYNCHRONOUS));
}

/* ---- In graphs ---- */

cudaError_t gw_rt_check_copy(const struct cudaMemcpy3DParms *copy)
{
    box work;
    TRY(box_of(copy, &work));
    if (copy->kind > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
    const range to = gw_rt_range_at(work.to.start), from = gw_rt_range_at(work.from.start);
    return is_empty(work.size) || (fits(&to, &work.to, work.size) && fits(&from, &work.from, work.size))
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

bool gw_rt_can_record_copy(const struct cudaMemcpy3DParms *copy)
{
    const range to = gw_rt_range_at(copy->dstPtr.ptr), from = gw_rt_range_at(copy->srcPtr.ptr);
    return !gw_rt_uses_mirrors() ||
           (to.origin != REGISTERED && from.origin != REGISTERED && !has_twin(&to) && !has_twin(&from));
}

bool gw_rt_record_copy(gw_queue *queue, const struct cudaMemcpy3DParms *copy)
{
    box work;
    return box_of(copy, &work) == cudaSuccess &&
           (is_empty(work.size) || is_in_place(&work) || enqueue(queue, &work) == GW_OK);
}

/* ---- Between devices ---- */

/* A blocking one is ordered with all work on both devices. */
static cudaError_t copy_between(const struct cudaMemcpy3DPeerParms *asked, cudaStream_t handle,
                                call_style style)
{
    context *target, *source;
    if (!asked) return cudaErrorInvalidValue;
    TRY(gw_rt_context_at(asked->dstDevice, &target));
    TRY(gw_rt_context_at(asked->srcDevice, &source));
    if (style == BLOCKING) TRY(gw_rt_wait_for_device(target));
    if (style == BLOCKING) TRY(gw_rt_wait_for_device(source));
    TRY(copy_3d(&(struct cudaMemcpy3DParms){asked->srcArray, asked->srcPos, asked->srcPtr, asked->dstArray,
                                            asked->dstPos, asked->dstPtr, asked->extent,
                                            cudaMemcpyDeviceToDevice},
                handle, style));
    return style == BLOCKING ? cudaStreamSynchronize(handle) : cudaSuccess;
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *copy)
{
    return gw_rt_result(copy_between(copy, NULL, BLOCKING));
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *copy, cudaStream_t handle)
{
    return gw_rt_result(copy_between(copy, handle, ASYNCHRONOUS));
}

static cudaError_t copy_row_between(void *to, int to_device, const void *from, int from_device, size_t bytes,
                                    cudaStream_t handle, call_style style)
{
    const struct cudaMemcpy3DPeerParms row = {.srcPtr.ptr = (void *)from,
                                              .srcDevice = from_device,
                                              .dstPtr.ptr = to,
                                              .dstDevice = to_device,
                                              .extent = {bytes, 1, 1}};
    return gw_rt_result(copy_between(&row, handle, style));
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes)
{
    return copy_row_between(to, to_device, from, from_device, bytes, NULL, BLOCKING);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                                cudaStream_t handle)
{
    return copy_row_between(to, to_device, from, from_device, bytes, handle, ASYNCHRONOUS);
}

/* ---- Sets ---- */

cudaError_t gw_rt_check_set(const struct cudaMemsetParams *set)
{
    const range known = gw_rt_range_at(set->dst);
    const unsigned element = set->elementSize;
    size_t bytes;
    const bool is_valid =
        known.start && (element == 1 || element == 2 || element == 4) && set->width > 0 && set->height > 0 &&
        !__builtin_mul_overflow(set->width, element, &bytes) && (set->height == 1 || bytes <= set->pitch) &&
        fits(&known, &(side){set->dst, set->pitch, 0}, make_cudaExtent(bytes, set->height, 1));
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

/* A queue fills only with one byte, so this writes one element, and then doubles it along the row and down.
 */
static gw_status spread(gw_queue *queue, char *start, size_t bytes, size_t rows,
                        const struct cudaMemsetParams *set)
{
    gw_status status = GW_OK;
    for (unsigned i = 0; status == GW_OK && i < set->elementSize; i++)
        status = gw_fill(queue, start + i, (unsigned char)(set->value >> 8 * i), 1);
    for (size_t done = set->elementSize; status == GW_OK && done < bytes; done *= 2)
        status = gw_copy(queue, start + done, start, done < bytes - done ? done : bytes - done);
    for (size_t done = 1; status == GW_OK && done < rows; done *= 2)
        status = enqueue(queue, &(box){{start + done * set->pitch, set->pitch, 0},
                                       {start, set->pitch, 0},
                                       {bytes, done < rows - done ? done : rows - done, 1}});
    return status;
}

gw_status gw_rt_enqueue_set(gw_queue *queue, const struct cudaMemsetParams *set)
{
    char *const start = gw_rt_address_for_kernels(set->dst);
    size_t bytes = set->width * set->elementSize, rows = set->height;
    if (bytes == set->pitch) bytes *= rows, rows = 1;
    const unsigned char byte = (unsigned char)set->value;
    if ((set->value ^ byte * 0x01010101U) << (32 - 8 * set->elementSize))
        return spread(queue, start, bytes, rows, set);
    gw_status status = GW_OK;
    for (size_t row = 0; status == GW_OK && row < rows; row++)
        status = gw_fill(queue, start + row * set->pitch, byte, bytes);
    return status;
}

static cudaError_t set_box(struct cudaPitchedPtr memory, int byte, struct cudaExtent size,
                           cudaStream_t handle, call_style style)
{
    stream *on;
    capture_point *captured;
    TRY(gw_rt_begin_capturable(handle, &on, &captured));
    if (is_empty(size)) return cudaSuccess;
    side to;
    const range known = gw_rt_range_at(memory.ptr);
    if (locate(NULL, memory, make_cudaPos(0, 0, 0), size, &to) != cudaSuccess || !known.start)
        return cudaErrorInvalidValue;
    /* Check reports what Gridwork refuses. */
    if (!fits(&known, &to, size) && (captured || !gw_rt_context_of(on)->is_check || known.origin == KEPT))
        return cudaErrorInvalidValue;
    gw_rt_reconcile_mirrors();

    for (size_t layer = 0; layer < size.depth; layer++) {
        const struct cudaMemsetParams set = {
            row_of(&to, 0, layer), to.row_pitch, (unsigned char)byte, 1, size.width, size.height};
        TRY(captured ? gw_rt_capture(captured, &(action){.params = {cudaGraphNodeTypeMemset, .memset = set}})
                     : gw_rt_submitted(on, gw_rt_enqueue_set(gw_rt_queue_of(on), &set)));
    }
    return style == BLOCKING && known.type != cudaMemoryTypeDevice ? gw_rt_wait(on) : cudaSuccess;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pointer, int byte, struct cudaExtent extent)
{
    return gw_rt_result(set_box(pointer, byte, extent, NULL, BLOCKING));
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pointer, int byte, struct cudaExtent extent,
                              cudaStream_t handle)
{
    return gw_rt_result(set_box(pointer, byte, extent, handle, ASYNCHRONOUS));
}

cudaError_t cudaMemset2D(void *pointer, size_t pitch, int byte, size_t width, size_t height)
{
    return cudaMemset3D(make_cudaPitchedPtr(pointer, pitch, width, height), byte,
                        make_cudaExtent(width, height, 1));
}

cudaError_t cudaMemset2DAsync(void *pointer, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t handle)
{
    return cudaMemset3DAsync(make_cudaPitchedPtr(pointer, pitch, width, height), byte,
                             make_cudaExtent(width, height, 1), handle);
}

cudaError_t cudaMemset(void *pointer, int byte, size_t bytes)
{
    return cudaMemset2D(pointer, bytes, byte, bytes, 1);
}

cudaError_t cudaMemsetAsync(void *pointer, int byte, size_t bytes, cudaStream_t handle)
{
    return cudaMemset2DAsync(pointer, bytes, byte, bytes, 1, handle);
}

/* ---- Symbols ---- */

static cudaError_t find_variable(const void *symbol, char **address, size_t *bytes)
{
    context *owner;
    TRY(gw_rt_result(gw_rt_current(&owner)));
    return gw_rt_result(gw_rt_find_variable(owner, symbol, address, bytes));
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol)
{
    char *start;
    size_t bytes;
    REQUIRE(address);
    TRY(find_variable(symbol, &start, &bytes));
    *address = start;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol)
{
    char *start;
    REQUIRE(bytes);
    return find_variable(symbol, &start, bytes);
}

cudaError_t gw_rt_locate_symbol(context *owner, const void *symbol, size_t bytes, size_t offset,
                                enum cudaMemcpyKind kind, enum cudaMemcpyKind across, char **start)
{
    size_t size;
    TRY(gw_rt_find_variable(owner, symbol, start, &size));
    if (!is_within(offset, bytes, size)) return cudaErrorInvalidValue;
    *start += offset;
    return kind == across || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault
               ? cudaSuccess
               : cudaErrorInvalidMemcpyDirection;
}

static cudaError_t copy_symbol(const void *symbol, void *other, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind, enum cudaMemcpyKind across, cudaStream_t handle,
                               call_style style)
{
    stream *on;
    char *start;
    TRY(gw_rt_result(gw_rt_find_stream(handle, &on)));
    TRY(gw_rt_result(gw_rt_locate_symbol(gw_rt_context_of(on), symbol, bytes, offset, kind, across, &start)));
    const bool writes = across == cudaMemcpyHostToDevice;
    return copy_rows(writes ? start : other, bytes, writes ? other : start, bytes, bytes, 1, kind, handle,
                     style);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return copy_symbol(symbol, (void *)from, bytes, offset, kind, cudaMemcpyHostToDevice, NULL, BLOCKING);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t handle)
{
    return copy_symbol(symbol, (void *)from, bytes, offset, kind, cudaMemcpyHostToDevice, handle,
                       ASYNCHRONOUS);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return copy_symbol(symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost, NULL, BLOCKING);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t handle)
{
    return copy_symbol(symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost, handle, ASYNCHRONOUS);
}
