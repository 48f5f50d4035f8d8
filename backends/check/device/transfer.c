#include "transfer.h"

#include "budget.h"
#include "faults.h"
#include "order.h"
#include "shadow.h"
#include "sites.h"
#include "written.h"

#include <string.h>

/* NULL for the host's own memory. */
static region *touch_side(const task *work, const void *address, size_t bytes, access_kind kind)
{
    if (!gw_check_region_near(address)) return NULL;
    const record access = record_now(gw_check_number_stack(&work->caller), kind);
    region *const memory = gw_check_reach(address, bytes, access);
    if (!memory) gw_check_abandon_task();
    if (work->has_company || gw_check_moment.has_fine_order)
        gw_check_touch(memory, (size_t)offset_in(memory, address), bytes, access);
    return memory;
}

static void run_row(const task *work, char *to, const char *from, size_t bytes)
{
    const region *const source = from ? touch_side(work, from, bytes, PLAIN_READ) : NULL;
    region *const target = touch_side(work, to, bytes, PLAIN_WRITE);
    if (target) {
        if (!target->is_all_written) gw_check_spend(bytes);
        gw_check_copy_marks(target, (size_t)offset_in(target, to), source,
                            source ? (size_t)offset_in(source, from) : 0, bytes);
    }
    if (from)
        memcpy(to, from, bytes);
    else
        memset(to, work->memory.byte, bytes);
}

void gw_check_run_transfer(const task *work)
{
    const gw_rows *const rows = &work->memory.rows;
    if (work->kind == RETIRE) {
        /* Work that runs later finds it freed, so only what has run can race with this. */
        region *const memory = gw_check_region_near(rows->to);
        if (memory && memory->word_chunks && gw_check_moment.has_fine_order)
            touch_side(work, memory->start, memory->bytes, PLAIN_WRITE);
        if (memory) gw_check_retire_region(memory, &work->caller);
        return;
    }
    for (size_t row = 0; row < rows->count; row++)
        run_row(work, (char *)rows->to + row * rows->to_pitch,
                rows->from ? (const char *)rows->from + row * rows->from_pitch : NULL, rows->bytes);
}
