#include "hooks.h"

#include "faults.h"
#include "findings.h"
#include "items.h"
#include "launch.h"
#include "releases.h"
#include "scalar.h"
#include "shadow.h"
#include "sites.h"
#include "watchdog.h"
#include "written.h"

#include <inttypes.h>
#include <string.h>

/* What an access expects to have been written. */
typedef enum need { NEEDS_NOTHING, NEEDS_NUMBER, NEEDS_BLOCK } need;

/* ---- Accesses ---- */

static inline bool is_private(const gw_check_frame *frame, const void *address)
{
    return (uintptr_t)address - (uintptr_t)frame < (uintptr_t)gw_check_base - (uintptr_t)frame;
}

static inline record record_at(const gw_check_frame *frame, access_kind kind)
{
    return record_now(site_at(frame, gw_check_base)->number, kind);
}

/* Gives the region that the access is in, or NULL where it is in none. */
__attribute__((always_inline)) static inline const region *
check(const gw_check_frame *frame, const void *address, size_t bytes, access_kind kind, need needed)
{
    if (is_private(frame, address)) return NULL;
    site *const here = site_at(frame, gw_check_base);
    const record access = record_now(here->number, kind);
    region *memory = here->region;
    size_t offset = (size_t)offset_in(memory, address);
    if (offset >= memory->reach || bytes > memory->reach - offset) {
        if (bytes == 0 || gw_check_is_own_data(address, kind)) return NULL;
        memory = gw_check_reach(address, bytes, access);
        if (!memory) return NULL;
        here->region = memory;
        offset = (size_t)offset_in(memory, address);
    }
    count_step(frame, access, address, bytes);
    if (needed != NEEDS_NOTHING && !memory->is_all_written)
        gw_check_expect_written(memory, offset, bytes, needed == NEEDS_BLOCK, access);
    if (is_write(kind) && !memory->is_all_written) gw_check_mark_written(memory, offset, bytes);
    gw_check_touch(memory, offset, bytes, access);
    return memory;
}

static void on_misaligned(const gw_check_frame *frame, const void *address, size_t alignment)
{
    gw_check_report_misaligned(address, alignment, record_at(frame, PLAIN_READ));
}

/* gcc's own test of alignment leaves out a constant offset. */
static void on_read(const gw_check_frame *frame, const void *address, size_t bytes)
{
    if ((uintptr_t)address & (bytes - 1)) on_misaligned(frame, address, bytes);
    check(frame, address, bytes, PLAIN_READ, NEEDS_NUMBER);
}

static void on_read_block(const gw_check_frame *frame, const void *address, size_t bytes)
{
    check(frame, address, bytes, PLAIN_READ, NEEDS_BLOCK);
}

static void on_write(const gw_check_frame *frame, const void *address, size_t bytes)
{
    if ((uintptr_t)address & (bytes - 1)) on_misaligned(frame, address, bytes);
    check(frame, address, bytes, PLAIN_WRITE, NEEDS_NOTHING);
}

static void on_write_block(const gw_check_frame *frame, const void *address, size_t bytes)
{
    check(frame, address, bytes, PLAIN_WRITE, NEEDS_NOTHING);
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

/* An access that strays is reported for that, whatever it would have found. */
static bool would_swap(const void *address, size_t bytes, uint64_t expected)
{
    region *const memory = gw_check_region_near(address);
    if (memory ? !holds(memory, address, bytes) || !gw_check_open_region(memory)
               : !gw_check_is_own_data(address, ATOMIC_WRITE))
        return true;
    uint64_t value = 0;
    memcpy(&value, address, bytes);
    return value == expected;
}

static void on_atomic(const gw_check_frame *frame, const void *address, size_t bytes, gw_check_atomic kind,
                      uint64_t expected)
{
    if ((uintptr_t)address % bytes != 0) {
        on_misaligned(frame, address, bytes);
        gw_check_abandon_task(); /* some processors trap */
    }
    if (kind == GW_CHECK_CAS && !would_swap(address, bytes, expected)) kind = GW_CHECK_LOAD;
    const bool reads = kind != GW_CHECK_STORE && kind != GW_CHECK_STORE_RELEASE;
    const bool writes = kind != GW_CHECK_LOAD && kind != GW_CHECK_LOAD_ACQUIRE;
    /* An exchange is also the usual way to set a first value. */
    const region *const memory = check(frame, address, bytes, writes ? ATOMIC_WRITE : ATOMIC_READ,
                                       reads && kind != GW_CHECK_EXCHANGE ? NEEDS_NUMBER : NEEDS_NOTHING);
    /* A function's static variable has no region, but as a lock it orders other accesses all the same. */
    if (!memory && !gw_check_is_own_data(address, ATOMIC_WRITE)) return;
    const bool in_shared = memory && is_shared(memory);
    if (reads) gw_check_observe(address, in_shared, kind == GW_CHECK_LOAD_ACQUIRE);
    if (writes) gw_check_publish(address, in_shared, kind);
}

static void on_bad_index(const gw_check_frame *frame, const gw_check_operation *operation, uintptr_t index)
{
    finding *const found = gw_check_add_finding(BAD_INDEX, 0, record_at(frame, PLAIN_READ));
    if (!found) return;
    const unsigned type = operation->index_type->integer,
                   unused_bits = type >> 1 < 6 ? 64 - (1U << (type >> 1)) : 0;
    const uint64_t bits = (uint64_t)index << unused_bits;
    found->parties->action = "index";
    gw_check_add_detail(found, ", of %" PRId64 " into an array of type %s",
                        type & 1 ? (int64_t)bits >> unused_bits : (int64_t)(bits >> unused_bits),
                        operation->type->name);
}

/* ---- Items ---- */

static void on_begin(const gw_check_frame *frame, const gw_scalar_item *ids)
{
    gw_check_items[ids->rank] = (item){.base = frame};
    switch_to_item(ids->rank);
    gw_check_note_progress();
}

static void on_absent_source(const gw_check_frame *frame, unsigned mask)
{
    finding *const found = gw_check_add_finding(ABSENT_SOURCE, 0, record_at(frame, PLAIN_READ));
    if (!found) return;
    found->parties->action = "shuffle";
    gw_check_add_detail(found, ", whose set has no member at its rank xor %u", mask);
}

void gw_check_exit_item(const gw_scalar_item *ids)
{
    gw_cpu_fault *const fault = ids->group->fault;
    finding *const found =
        fault->failed
            ? gw_check_add_finding(FAILED_ASSERT, 0, record_at(__builtin_frame_address(0), PLAIN_READ))
            : NULL;
    if (found) found->parties->action = "call";
    if (found)
        gw_check_add_detail(found, fault->line ? ", where assert(%s) failed" : ", which broke a rule: %s",
                            fault->expression);
    fault->failed = 0;
    gw_cpu_scalar_exit_item(ids);
}

const gw_check_hooks gw_check_all_hooks = {
    .begin = on_begin,
    .read = on_read,
    .read_block = on_read_block,
    .write = on_write,
    .write_block = on_write_block,
    .atomic = on_atomic,
    .fence = gw_check_fence,
    .copy = on_copy,
    .fill = on_fill,
    .misaligned = on_misaligned,
    .bad_index = on_bad_index,
    .absent_source = on_absent_source,
};
