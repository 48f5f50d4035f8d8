/* What code calls that was built with the C compiler's sanitizers; see kernel/check_abi.h. */
#include "device.h"

/* What an access expects to have been written. */
typedef enum need { NEEDS_NOTHING, NEEDS_NUMBER, NEEDS_BLOCK } need;

/* Gives the region that the access is in, or NULL where it is in none. */
static const region *check(checker *self, const gw_check_frame *frame, const void *address, size_t bytes,
                           access_kind kind, need needed)
{
    if (is_private(self, frame, address)) return NULL;
    site *const here = gw_check_site_at(self, frame);
    const record access = record_now(&self->order, here->number, kind);
    region *memory = here->region;
    size_t offset = (size_t)offset_in(memory, address);
    if (offset >= memory->reach || bytes > memory->reach - offset) {
        if (bytes == 0 || gw_check_is_own_data(&self->space, address, kind)) return NULL;
        memory = gw_check_reach(&self->space, address, bytes, access);
        if (!memory) return NULL;
        here->region = memory;
        offset = (size_t)offset_in(memory, address);
    }
    count_step(self, frame, access, address, bytes);
    const size_t unwritten =
        needed == NEEDS_NOTHING || memory->is_all_written
            ? offset + bytes
            : gw_check_find_unwritten(&self->space, memory, offset, bytes, needed == NEEDS_BLOCK);
    if (unwritten < offset + bytes) gw_check_report_unwritten(&self->space, memory, unwritten, access);
    if (is_write(kind) && self->order.running->launch.is_rehearsal) gw_check_back_up(&self->space, memory);
    if (is_write(kind) && !memory->is_all_written) gw_check_mark_written(&self->space, memory, offset, bytes);
    gw_check_touch(&self->space, memory, offset, bytes, access, NO_EXCUSE);
    return memory;
}

static void on_misaligned(const gw_check_frame *frame, const void *address, size_t alignment)
{
    checker *const self = &gw_check_checker;
    gw_check_report_misaligned(&self->space, address, alignment, record_at(self, frame, PLAIN_READ));
}

/* gcc's own test of alignment leaves out a constant offset. */
static void on_read(const gw_check_frame *frame, const void *address, size_t bytes)
{
    if ((uintptr_t)address & (bytes - 1)) on_misaligned(frame, address, bytes);
    check(&gw_check_checker, frame, address, bytes, PLAIN_READ, NEEDS_NUMBER);
}

static void on_read_block(const gw_check_frame *frame, const void *address, size_t bytes)
{
    check(&gw_check_checker, frame, address, bytes, PLAIN_READ, NEEDS_BLOCK);
}

static void on_write(const gw_check_frame *frame, const void *address, size_t bytes)
{
    if ((uintptr_t)address & (bytes - 1)) on_misaligned(frame, address, bytes);
    check(&gw_check_checker, frame, address, bytes, PLAIN_WRITE, NEEDS_NOTHING);
}

static void on_write_block(const gw_check_frame *frame, const void *address, size_t bytes)
{
    check(&gw_check_checker, frame, address, bytes, PLAIN_WRITE, NEEDS_NOTHING);
}

static void *on_copy(const gw_check_frame *frame, void *to, const void *from, size_t bytes)
{
    on_read_block(frame, from, bytes);
    on_write_block(frame, to, bytes);
    return memmove(to, from, bytes);
}

static void *on_fill(const gw_check_frame *frame, void *to, int byte, size_t bytes)
{
    on_write_block(frame, to, bytes);
    return memset(to, byte, bytes);
}

static void on_atomic(const gw_check_frame *frame, const void *address, size_t bytes, gw_check_atomic kind,
                      uint64_t expected)
{
    checker *const self = &gw_check_checker;
    kind = gw_check_begin_atomic(self, frame, address, bytes, kind, expected);
    const region *const memory =
        check(self, frame, address, bytes, atomic_writes(kind) ? ATOMIC_WRITE : ATOMIC_READ,
              atomic_needs_value(kind) ? NEEDS_NUMBER : NEEDS_NOTHING);
    /* A function's static variable has no region, but as a lock it orders other accesses all the same. */
    if (memory || gw_check_is_own_data(&self->space, address, ATOMIC_WRITE))
        gw_check_end_atomic(self, memory, address, kind);
}

static void on_begin(const gw_check_frame *frame, const gw_scalar_item *ids)
{
    begin_item(&gw_check_checker, frame, ids->rank);
}

static void on_absent_source(const gw_check_frame *frame, unsigned mask)
{
    checker *const self = &gw_check_checker;
    finding *const found =
        gw_check_add_finding(&self->order, ABSENT_SOURCE, 0, record_at(self, frame, PLAIN_READ));
    if (!found) return;
    found->parties->action = "shuffle";
    gw_check_add_detail(found, ", whose set has no member at its rank xor %u", mask);
}

const gw_check_hooks gw_check_sanitizers_hooks = {
    .begin = on_begin,
    .read = on_read,
    .read_block = on_read_block,
    .write = on_write,
    .write_block = on_write_block,
    .atomic = on_atomic,
    .fence = gw_check_on_fence,
    .copy = on_copy,
    .fill = on_fill,
    .misaligned = on_misaligned,
    .bad_index = gw_check_on_bad_index,
    .absent_source = on_absent_source,
};
