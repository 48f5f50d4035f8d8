#include "order.h"

#include "budget.h"
#include "crowds.h"
#include "releases.h"
#include "scalar.h"

#include <stdlib.h>
#include <string.h>

#define TICK ((stamp)1 << TIME_SHIFT)

/* Groups that ran in turn and took equally long. */
typedef struct group_run {
    stamp start, stride;
    uint64_t first_index, count;
} group_run;

typedef struct past_task {
    stamp start;
    task *work;
    group_run *runs;
    size_t run_count;
} past_task;

moment gw_check_moment = {.now = TICK};

static past_task *history;
static size_t history_count, history_room;
static const queue_clock *running_clock;
/* Never cleared: what an earlier group left is below the present one's start. */
static stamp lane_clocks[MAX_ITEMS][MAX_LANES];

stamp gw_check_advance(void)
{
    if (gw_check_moment.now + 2 * TICK < TICK)
        gw_check_refuse_task(gw_fail(GW_ERROR_LIMIT,
                                     "too long to check: a process may run 2^%d groups, syncs and fences",
                                     64 - TIME_SHIFT));
    return gw_check_moment.now += TICK;
}

/* ---- Tasks ---- */

/* Leaves out what concerns no task that is still kept, so a clock does not grow with the queues of the past.
 */
bool gw_check_join_clock(queue_clock *clock, const queue_clock *other)
{
    if (other->count == 0 || history_count == 0) return true;
    queue_clock joined = {malloc((clock->count + other->count) * sizeof *joined.reached), 0};
    if (!joined.reached) return false;
    queue_progress *last = NULL;
    for (size_t i = 0, k = 0; i < clock->count || k < other->count;) {
        const bool is_own = k == other->count || (i < clock->count && clock->reached[i].queue_number <
                                                                          other->reached[k].queue_number);
        const queue_progress next = is_own ? clock->reached[i++] : other->reached[k++];
        if (next.time < history[0].start) continue;
        if (!last || last->queue_number != next.queue_number)
            last = &joined.reached[joined.count++];
        else if (last->time > next.time)
            continue;
        *last = next;
    }
    free(clock->reached);
    *clock = joined;
    return true;
}

/* How many of the `count` elements, which each begin with a stamp and are in order, begin at or below
 * `limit`. */
static size_t count_up_to(const void *elements, size_t count, size_t element_bytes, record limit)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (*(const stamp *)((const char *)elements + middle * element_bytes) <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static const past_task *task_at(record access)
{
    return &history[count_up_to(history, history_count, sizeof *history, access) - 1];
}

static int compare_queues(const void *left, const void *right)
{
    const queue_progress *const a = left, *const b = right;
    return (a->queue_number > b->queue_number) - (a->queue_number < b->queue_number);
}

static bool is_known(const past_task *earlier)
{
    const queue_progress wanted = {.queue_number = earlier->work->queue_number};
    if (wanted.queue_number == history[history_count - 1].work->queue_number) return true;
    if (running_clock->count == 0) return false;
    const queue_progress *const reached =
        bsearch(&wanted, running_clock->reached, running_clock->count, sizeof wanted, compare_queues);
    return reached && earlier->start <= reached->time;
}

bool gw_check_begin_task(task *work, const queue_clock *clock, stamp *horizon)
{
    moment *const at = &gw_check_moment;
    if (history_count == history_room) {
        past_task *const longer = realloc(history, (2 * history_room + 16) * sizeof *longer);
        if (!longer) return false;
        history = longer;
        history_room = 2 * history_room + 16;
    }
    if (at->now + TICK > TICK) at->now += TICK;
    history[history_count++] = (past_task){.start = at->now, .work = work};
    running_clock = clock;

    /* What a queue has come to know, it knows for good. */
    const stamp known = *horizon > work->submitted ? *horizon : work->submitted + TICK;
    size_t first = count_up_to(history, history_count - 1, sizeof *history, known - 1);
    while (first + 1 < history_count && is_known(&history[first])) first++;
    at->horizon = *horizon = history[first].start;
    at->task_start = at->group_start = at->barrier = at->now;
    at->rank = 0;
    at->has_fine_order = at->horizon < at->task_start;
    return true;
}

void gw_check_forget_past(void)
{
    gw_check_forget_releases();
    gw_check_forget_crowds();
}

void gw_check_forget_tasks(void)
{
    while (history_count > 0) {
        const past_task *const past = &history[--history_count];
        if (past->work->kind == LAUNCH) free(past->work->launch.arguments);
        free(past->work);
        free(past->runs);
    }
    gw_check_forget_past();
}

/* ---- Groups ---- */

void gw_check_begin_group(uint64_t index)
{
    moment *const at = &gw_check_moment;
    past_task *const present = &history[history_count - 1];
    gw_check_forget_views();
    at->group_start = at->barrier = gw_check_advance();
    at->width = present->work->launch.geometry.subgroup_size;
    at->has_fine_order = at->horizon < at->task_start;

    group_run *const last = present->run_count ? &present->runs[present->run_count - 1] : NULL;
    if (last && last->count == 1) last->stride = at->now - last->start;
    if (last && last->start + last->count * last->stride == at->now) {
        last->count++;
        return;
    }
    present->runs = gw_check_grow(present->runs, present->run_count, sizeof *present->runs);
    present->runs[present->run_count++] = (group_run){at->now, TICK, index, 1};
}

void gw_check_order_group(void)
{
    gw_check_moment.barrier = gw_check_advance();
    gw_check_pool_group_views();
}

void gw_check_order_lanes(unsigned first_rank, uint64_t lanes)
{
    const unsigned width = gw_check_moment.width;
    const stamp now = gw_check_advance();
    stamp joined[MAX_LANES] = {0};
    const bool is_whole = lanes == UINT64_MAX >> (MAX_LANES - width);
    for (uint64_t rest = is_whole ? 0 : lanes; rest != 0; rest &= rest - 1) {
        const stamp *const clock = lane_clocks[first_rank + (unsigned)__builtin_ctzll(rest)];
        for (unsigned lane = 0; lane < width; lane++)
            joined[lane] = clock[lane] > joined[lane] ? clock[lane] : joined[lane];
    }
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1) joined[__builtin_ctzll(rest)] = now;
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1)
        memcpy(lane_clocks[first_rank + (unsigned)__builtin_ctzll(rest)], joined, width * sizeof *joined);
    gw_check_moment.has_fine_order = true;
    gw_check_pool_lane_views(first_rank, lanes);
}

const stamp *gw_check_lane_clock(void)
{
    return lane_clocks[gw_check_moment.rank];
}

/* ---- Questions ---- */

bool gw_check_precedes_finely(record earlier)
{
    const moment *const at = &gw_check_moment;
    if (earlier < at->task_start && is_known(task_at(earlier))) return true;
    if (earlier >= at->group_start && (rank_of(earlier) ^ at->rank) < at->width &&
        earlier < gw_check_lane_clock()[rank_of(earlier) & (at->width - 1)])
        return true;
    return gw_check_is_acquired(earlier);
}

author gw_check_author_of(record access)
{
    const past_task *const past = task_at(access);
    author found = {.work = past->work};
    if (past->run_count == 0) return found;

    const group_run *const run =
        &past->runs[count_up_to(past->runs, past->run_count, sizeof *run, access) - 1];
    const uint64_t turn = (access - run->start) / run->stride,
                   step = turn < run->count ? turn : run->count - 1;
    uint64_t index = past->work->device->is_reversed ? run->first_index - step : run->first_index + step;
    const gw_geometry *const geometry = &past->work->launch.geometry;
    unsigned rank = rank_of(access);
    for (int axis = 0; axis < 3; axis++) {
        found.group_id[axis] =
            geometry->first_group[axis] + (uint32_t)(index % geometry->dispatch_groups[axis]);
        index /= geometry->dispatch_groups[axis];
        const uint32_t extent = gw_cpu_group_extent(geometry, axis, found.group_id[axis]);
        found.local_id[axis] = rank % extent;
        rank /= extent;
    }
    return found;
}
