/* Checks a library's routine, lends it scratch memory, and brackets its commands. */
#include "arithmetic.h"
#include "recording.h"

#include <inttypes.h>

static size_t bytes_of(const gw_operand *operand)
{
    return saturating_multiply(operand->count, operand->element_bytes);
}

static gw_status check_operand(const char *call, const gw_device *device, const gw_operand *operand)
{
    if (operand->element_bytes == 0 || (operand->element_bytes & (operand->element_bytes - 1)))
        return gw_fail(GW_ERROR_INVALID, "%s: %s has elements of %u bytes, which is no power of two", call,
                       operand->name, operand->element_bytes);
    if (operand->count == 0) return GW_OK;
    if (operand->count > PTRDIFF_MAX / operand->element_bytes)
        return gw_fail(GW_ERROR_INVALID, "%s: %s has %" PRIu64 " elements, more than the address space holds",
                       call, operand->name, operand->count);
    range_owner owner;
    const gw_status status =
        gw_core_check_range(call, operand->name, device, operand->start, bytes_of(operand), &owner);
    if (status != GW_OK) return status;
    if (owner.is_out_of_reach)
        return gw_fail(GW_ERROR_INVALID, "%s: %s is in the memory of %s, which %s cannot reach", call,
                       operand->name, owner.device->name, device->name);
    if ((uintptr_t)operand->start % operand->element_bytes != 0)
        return gw_fail(GW_ERROR_INVALID, "%s: %s is not aligned to its elements' %u bytes", call,
                       operand->name, operand->element_bytes);
    return GW_OK;
}

static gw_status check_apart(const char *call, const gw_operand *written, const gw_operand *other)
{
    const uintptr_t a = (uintptr_t)written->start, b = (uintptr_t)other->start;
    if (max64(a, b) >= min64(a + bytes_of(written), b + bytes_of(other)) ||
        written->flags & GW_OPERAND_HAS_GAPS)
        return GW_OK;
    const bool may_be_same = written->flags & GW_OPERAND_IN_PLACE && !(other->flags & GW_OPERAND_WRITTEN);
    if (may_be_same && a == b && bytes_of(written) == bytes_of(other)) return GW_OK;
    return gw_fail(GW_ERROR_INVALID, "%s: %s and %s overlap, starting %" PRIu64 " bytes apart; they must %s",
                   call, written->name, other->name, max64(a, b) - min64(a, b),
                   may_be_same ? "be the same array, or share no byte" : "share no byte");
}

static gw_status check(const gw_device *device, const gw_routine *routine)
{
    if (!routine->name || !routine->submit)
        return gw_core_null("gw_queue_run", routine->name ? "the routine's function" : "the routine's name");
    const gw_operand *const first = routine->operands, *const end = first + gw_core_operand_count(routine);
    gw_status status = GW_OK;
    for (const gw_operand *each = first; each < end && status == GW_OK; each++)
        status = check_operand(routine->name, device, each);
    for (const gw_operand *each = first; each < end; each++)
        for (const gw_operand *other = first; other < end && status == GW_OK; other++)
            if (other != each && each->flags & GW_OPERAND_WRITTEN)
                status = check_apart(routine->name, each, other);
    return status;
}

/* A replay may run beside the queue's later work, so a graph never gets the queue's own block. */
static gw_status borrow_scratch(gw_queue *queue, const gw_routine *routine, scratch **block)
{
    const size_t bytes = routine->scratch_bytes;
    if (bytes == 0) return GW_OK;
    if (queue->recording) {
        *block = gw_core_hold_recorded_scratch(queue, bytes);
        return *block ? GW_OK : gw_core_make_scratch(routine->name, queue->device, bytes, block);
    }
    gw_status status = GW_OK;
    if (!queue->scratch || queue->scratch->bytes < bytes) {
        /* An array that grows a little in each step should not cost an allocation in each. */
        const size_t spare = queue->scratch ? bytes / 64 : 0;
        gw_core_drop_scratch(queue->scratch, queue);
        queue->scratch = NULL;
        status =
            gw_core_make_scratch(routine->name, queue->device, saturating_add(bytes, spare), &queue->scratch);
    }
    *block = gw_core_hold_scratch(queue->scratch);
    return status;
}

static gw_status run(gw_queue *queue, const gw_routine *routine)
{
    const bool is_nested = queue->open_calls > 1;
    if (is_nested && routine->scratch_bytes > 0)
        return gw_fail(GW_ERROR_INVALID,
                       "gw_queue_run: a routine cannot run another that wants scratch memory");
    scratch *block = NULL;
    gw_status status = check(queue->device, routine);
    if (status == GW_OK && is_nested) return routine->submit(queue, NULL, routine->context);
    if (status == GW_OK) status = borrow_scratch(queue, routine, &block);
    if (status != GW_OK) return status;

    status = gw_core_submit(queue, &(command){COMMAND_ENTER, .enter = {routine, block}});
    if (status == GW_OK) status = routine->submit(queue, block ? block->start : NULL, routine->context);
    gw_core_queue_refuse(queue, status);
    const gw_status left = gw_core_submit(queue, &(command){.kind = COMMAND_LEAVE});
    gw_core_drop_scratch(block, NULL);
    return status != GW_OK ? status : left;
}

gw_status gw_queue_run_sized(gw_queue *queue, const gw_routine *routine, size_t routine_size)
{
    if (!queue) return gw_core_null(routine && routine->name ? routine->name : "gw_queue_run", "the queue");
    gw_status status = gw_core_queue_begin(queue);
    if (status != GW_OK) return status;
    gw_routine known;
    status = routine ? gw_read_struct("gw_routine", &known, sizeof known, routine, routine_size)
                     : gw_core_null("gw_queue_run", "the routine");
    return gw_core_queue_end(queue, status != GW_OK ? status : run(queue, &known));
}

gw_status gw_queue_refuse(gw_queue *queue, gw_status status)
{
    if (!queue) return status;
    const gw_status earlier = gw_core_queue_begin(queue);
    return earlier != GW_OK ? earlier : gw_core_queue_end(queue, status);
}

size_t gw_queue_scratch_bytes(gw_queue *queue)
{
    if (!queue) return 0;
    pthread_mutex_lock(&queue->submit_lock);
    const size_t bytes = queue->scratch ? queue->scratch->bytes : 0;
    pthread_mutex_unlock(&queue->submit_lock);
    return bytes;
}

gw_status gw_queue_free_scratch(gw_queue *queue)
{
    if (!queue) return gw_core_null("gw_queue_free_scratch", "the queue");
    pthread_mutex_lock(&queue->submit_lock);
    scratch *const block = queue->scratch;
    queue->scratch = NULL;
    pthread_mutex_unlock(&queue->submit_lock);
    gw_core_drop_scratch(block, NULL);
    return GW_OK;
}
