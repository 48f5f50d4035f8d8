/* The order that queues, events, barriers and syncs create, and the history that tells who made an access. */
#include "order.h"

#include "scalar.h"

#include <stdlib.h>
#include <string.h>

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

/* ---- Tasks ---- */

/* Leaves out what concerns no task that is still kept, so a clock does not grow with the queues of the past.
 */
bool gw_check_join_clock(const timeline *order, queue_clock *clock, const queue_clock *other)
{
    if (other->count == 0 || order->history_count == 0) return true;
    queue_clock joined = {malloc((clock->count + other->count) * sizeof *joined.reached), 0};
    if (!joined.reached) return false;
    queue_progress *last = NULL;
    for (size_t i = 0, k = 0; i < clock->count || k < other->count;) {
        const bool is_own = k == other->count || (i < clock->count && clock->reached[i].queue_number <
                                                                          other->reached[k].queue_number);
        const queue_progress next = is_own ? clock->reached[i++] : other->reached[k++];
        if (next.time < order->history[0].start) continue;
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

static const past_task *task_at(const timeline *order, record access)
{
    return &order->history[count_up_to(order->history, order->history_count, sizeof *order->history, access) -
                           1];
}

static int compare_queues(const void *left, const void *right)
{
    const queue_progress *const a = left, *const b = right;
    return (a->queue_number > b->queue_number) - (a->queue_number < b->queue_number);
}

static bool is_known(const timeline *order, const past_task *earlier)
{
    const queue_progress wanted = {.queue_number = earlier->work->queue_number};
    if (wanted.queue_number == order->history[order->history_count - 1].work->queue_number) return true;
    if (order->running_clock->count == 0) return false;
    const queue_progress *const reached = bsearch(&wanted, order->running_clock->reached,
                                                  order->running_clock->count, sizeof wanted, compare_queues);
    return reached && earlier->start <= reached->time;
}

bool gw_check_begin_task(timeline *order, task *work, const queue_clock *clock, stamp *horizon)
{
    if (order->history_count == order->history_room) {
        past_task *const longer = realloc(order->history, (2 * order->history_room + 16) * sizeof *longer);
        if (!longer) return false;
        order->history = longer;
        order->history_room = 2 * order->history_room + 16;
    }
    if (order->now + TICK > TICK) order->now += TICK;
    order->history[order->history_count++] = (past_task){.start = order->now, .work = work};
    order->running_clock = clock;
    order->has_finding = order->has_failed_assert = false;

    /* What a queue has come to know, it knows for good. */
    const stamp known = *horizon > work->submitted ? *horizon : work->submitted + TICK;
    size_t first = count_up_to(order->history, order->history_count - 1, sizeof *order->history, known - 1);
    while (first + 1 < order->history_count && is_known(order, &order->history[first])) first++;
    order->horizon = *horizon = order->history[first].start;
    order->task_start = order->grid_barrier = order->group_start = order->barrier = order->now;
    set_rank(order, 0);
    order->has_fine_order = order->horizon < order->task_start;
    return true;
}

void gw_check_forget_tasks(timeline *order)
{
    while (order->history_count > 0) {
        const past_task *const past = &order->history[--order->history_count];
        if (past->work->kind == LAUNCH) free(past->work->launch.arguments);
        free(past->work);
        free(past->runs);
    }
}

/* ---- Groups ---- */

static void note_group(timeline *order, uint64_t index)
{
    past_task *const present = &order->history[order->history_count - 1];
    group_run *const last = present->run_count ? &present->runs[present->run_count - 1] : NULL;
    const bool is_next =
        last && index == (runs_groups_backward(present->work) ? last->first_index - last->count
                                                              : last->first_index + last->count);
    if (is_next && last->count == 1) last->stride = order->now - last->start;
    if (is_next && last->start + last->count * last->stride == order->now) {
        last->count++;
        return;
    }
    present->runs = gw_check_grow(order, present->runs, present->run_count, sizeof *present->runs);
    present->runs[present->run_count++] = (group_run){order->now, TICK, index, 1};
}

void gw_check_locate_group(const gw_geometry *geometry, uint64_t index, uint32_t id[3], uint32_t size[3])
{
    for (int axis = 0; axis < 3; axis++) {
        id[axis] = geometry->first_group[axis] + (uint32_t)(index % geometry->dispatch_groups[axis]);
        index /= geometry->dispatch_groups[axis];
        size[axis] = gw_cpu_group_extent(geometry, axis, id[axis]);
    }
}

unsigned gw_check_begin_group(timeline *order, uint64_t index)
{
    const gw_geometry *const geometry = &order->running->launch.geometry;
    gw_check_forget_views(order);
    order->group_start = order->barrier = gw_check_advance(order);
    order->width = geometry->subgroup_size;
    order->has_fine_order = order->horizon < order->task_start || order->horizon < order->excused;
    note_group(order, index);

    uint32_t id[3], size[3];
    gw_check_locate_group(geometry, index, id, size);
    return size[0] * size[1] * size[2];
}

/* They could pass order on only from an item that has fenced or released. */
void gw_check_note_unchecked_groups(timeline *order)
{
    if (order->release_count > 0) order->excused = gw_check_advance(order);
}

void gw_check_order_grid(timeline *order)
{
    order->grid_barrier = gw_check_advance(order);
    if (order->horizon >= order->task_start) order->horizon = order->grid_barrier;
}

void gw_check_order_group(timeline *order)
{
    order->barrier = gw_check_advance(order);
    gw_check_pool_group_views(order);
}

void gw_check_order_lanes(timeline *order, unsigned first_rank, uint64_t lanes)
{
    const unsigned width = order->width;
    const stamp now = gw_check_advance(order);
    stamp joined[MAX_LANES] = {0};
    const bool is_whole = lanes == UINT64_MAX >> (MAX_LANES - width);
    for (uint64_t rest = is_whole ? 0 : lanes; rest != 0; rest &= rest - 1) {
        const stamp *const clock = order->lane_clocks[first_rank + (unsigned)__builtin_ctzll(rest)];
        for (unsigned lane = 0; lane < width; lane++)
            joined[lane] = clock[lane] > joined[lane] ? clock[lane] : joined[lane];
    }
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1) joined[__builtin_ctzll(rest)] = now;
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1)
        memcpy(order->lane_clocks[first_rank + (unsigned)__builtin_ctzll(rest)], joined,
               width * sizeof *joined);
    order->has_fine_order = true;
    gw_check_pool_lane_views(order, first_rank, lanes);
}

/* ---- Questions ---- */

bool gw_check_precedes_finely(const timeline *order, record earlier)
{
    if (earlier < order->excused || (earlier >= order->task_start && earlier < order->grid_barrier))
        return true;
    if (earlier < order->task_start && is_known(order, task_at(order, earlier))) return true;
    if (earlier >= order->group_start && (rank_of(earlier) ^ order->rank) < order->width &&
        earlier < order->lane_clocks[order->rank][rank_of(earlier) & (order->width - 1)])
        return true;
    return gw_check_is_acquired(order, earlier);
}

static const char *action_of(const task *work, access_kind kind)
{
    static const char *const of_items[] = {"write", "read", "atomic read", "atomic write"};
    switch (work->kind) {
    case COPY: return kind == PLAIN_READ ? "read by gw_copy" : "write by gw_copy";
    case FILL: return "write by gw_fill";
    case RETIRE: return "gw_free_after";
    default: return of_items[kind];
    }
}

/* Who made an access that is not below the horizon. */
static party author_of(const timeline *order, record access)
{
    const past_task *const past = task_at(order, access);
    const task *const work = past->work;
    party who = {.action = action_of(work, kind_of(access)),
                 .site_number = site_of(access),
                 .queue_number = work->queue_number};
    if (work->kind != LAUNCH) return who;
    who.kernel = work->launch.code.kernel;
    who.variant = work->launch.code.variant;
    /* The user can mend only the call. */
    if (gw_check_is_in_library(who.kernel->module->file))
        who.site_number = gw_check_number_stack(&order->reports->sites, &work->caller);
    if (past->run_count == 0) return who;

    const group_run *const run =
        &past->runs[count_up_to(past->runs, past->run_count, sizeof *run, access) - 1];
    const uint64_t turn = (access - run->start) / run->stride,
                   step = turn < run->count ? turn : run->count - 1;
    uint32_t size[3];
    gw_check_locate_group(&work->launch.geometry,
                          runs_groups_backward(work) ? run->first_index - step : run->first_index + step,
                          who.group_id, size);
    unsigned rank = rank_of(access);
    for (int axis = 0; axis < 3; rank /= size[axis++]) who.local_id[axis] = rank % size[axis];
    return who;
}

static const gw_kernel *kernel_of(const task *work)
{
    return work->kind == LAUNCH ? work->launch.code.kernel : NULL;
}

finding *gw_check_add_finding(timeline *order, finding_kind kind, record earlier, record access)
{
    const bool may_miss_an_item = kind == UNWRITTEN || kind == DIFFERENT_MEETINGS || kind == MISSED_MEETING ||
                                  kind == MISSED_GRID || kind == ENDLESS_WAIT || kind == ABSENT_LANE;
    /* An earlier finding may yet be accepted. */
    const bool may_stem_from_any =
        (kind == CRASH || kind == BAD_DIVISION) && order->reports->asked.accept_count == 0;
    if ((may_miss_an_item && order->has_failed_assert) || (may_stem_from_any && order->has_finding))
        return NULL;
    order->has_finding |= !is_warning(kind) && kind != BAD_DIVISION;
    order->has_failed_assert |= kind == FAILED_ASSERT;

    const task *const other =
        earlier && earlier < order->task_start ? task_at(order, earlier)->work : order->running;
    uint64_t key =
        mix(mix(0, order->running->queue_number), (uint64_t)site_of(earlier) << SITE_BITS | site_of(access));
    key = mix(mix(key, (uintptr_t)kernel_of(other)), (uintptr_t)kernel_of(order->running));
    finding *const found = gw_check_new_finding(order->reports, kind, key);
    if (found && earlier) found->parties[found->party_count++] = author_of(order, earlier);
    if (found) found->parties[found->party_count++] = author_of(order, access);
    return found;
}
