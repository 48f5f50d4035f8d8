/* Runs a group of a kernel that returns at each barrier; see kernel/instrumented_abi.h. The scalar engine
 * lends it one stack, by running it as a single item. */
#include "device.h"

#include <stdlib.h>

static void number_items(phase_runner *own)
{
    uint32_t id[3] = {0};
    for (uint32_t rank = 0; id[2] < own->group.size[2]; rank++) {
        own->items[rank] = (gw_scalar_item){&own->group, {id[0], id[1], id[2]}, rank};
        for (int axis = 0; ++id[axis] == own->group.size[axis] && axis < 2; axis++) id[axis] = 0;
    }
}

static void run_phases(const void *arguments, const gw_scalar_item *lender)
{
    (void)lender;
    checker *const self = &gw_check_checker;
    phase_runner *const own = &self->phases;
    const gw_instrumented_code *const code = self->code;
    const unsigned count = self->item_count;
    /* For a rank, all ones turn the order round. */
    const unsigned flip = self->order.running->launch.is_reversed ? UINT32_MAX : 0, base = flip & count;
    gw_check_link *const link = code->link;
    const size_t frame_bytes = own->frame_bytes;
    unsigned waiting = 0;
    link->latest_meeting = 0;
    for (unsigned turn = 0; turn < count; turn++) {
        const unsigned rank = base + (turn ^ flip);
        link->frame = frame_bytes ? own->frames + rank * frame_bytes : NULL;
        link->has_paused = 0;
        begin_item(self, OWN_FRAME, rank);
        code->start.code.run(arguments, &own->items[rank]);
        own->waiting[waiting] = (uint16_t)rank;
        waiting += link->has_paused;
    }
    while (waiting > 0) {
        const unsigned released = waiting;
        settle_any_write(self);
        gw_check_order_group(&self->order);
        link->latest_meeting = waiting = 0;
        for (unsigned turn = 0; turn < released; turn++) {
            const unsigned rank = own->waiting[turn];
            settle_any_write(self);
            set_rank(&self->order, rank);
            void *const frame = own->frames + rank * frame_bytes;
            link->has_paused = 0;
            (*(gw_check_resumption *const *)frame)(frame);
            own->waiting[waiting] = (uint16_t)rank;
            waiting += link->has_paused;
        }
    }
}

void gw_check_ready_phases(checker *self)
{
    phase_runner *const own = &self->phases;
    const size_t lines =
        self->code ? (self->code->frame_bytes + GW_CHECK_FRAME_ALIGNMENT - 1) / GW_CHECK_FRAME_ALIGNMENT : 0;
    own->frame_bytes = lines * GW_CHECK_FRAME_ALIGNMENT;
    if (own->frame_bytes <= own->frame_room) return;
    free(own->frames);
    own->frame_room = 0;
    own->frames = aligned_alloc(GW_CHECK_FRAME_ALIGNMENT, own->frame_bytes * MAX_ITEMS);
    if (!own->frames)
        gw_check_refuse_task(&self->order,
                             gw_fail(GW_ERROR_MEMORY, "out of host memory for a group's private data"));
    own->frame_room = own->frame_bytes;
}

gw_status gw_check_run_phases(checker *self, const gw_cpu_scalar_job *job, uint64_t index)
{
    static const gw_geometry one_item = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1},
                                         {0},       {1, 1, 1}, .subgroup_size = MAX_LANES};
    static const gw_scalar_code runner = {run_phases};
    phase_runner *const own = &self->phases;
    const gw_scalar_group last = own->group;
    own->group =
        (gw_scalar_group){job->geometry, job->dynamic_shared, job->fault, .exit_item = gw_check_report_exit};
    gw_check_locate_group(job->geometry, index, own->group.id, own->group.size);
    if (memcmp(last.size, own->group.size, sizeof last.size) != 0) number_items(own);
    return gw_cpu_scalar_run(&(gw_cpu_scalar_job){&runner, job->arguments, &one_item, .fault = job->fault}, 0,
                             1);
}
