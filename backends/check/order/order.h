/* Happens-before: whether an earlier access is ordered before whatever the running item does next. */
#ifndef GW_CHECK_ORDER_H
#define GW_CHECK_ORDER_H

#include "task.h"

/* Where the run stands. Each stamp is at least the one before it. */
typedef struct moment {
    stamp horizon; /* all that is earlier is ordered before the running task */
    stamp task_start, group_start;
    stamp barrier; /* the group's latest, or its start */
    stamp now;
    unsigned rank, width;
    /* False where nothing but the barrier and the horizon can order another item's access before this one's.
     */
    bool has_fine_order;
} moment;

extern moment gw_check_moment;

typedef struct queue_progress {
    unsigned queue_number;
    stamp time;
} queue_progress;

/* How far the work of other queues is known to have got. */
typedef struct queue_clock {
    queue_progress *reached; /* in the order of their numbers */
    size_t count;
} queue_clock;

/* False where memory ran out. */
bool gw_check_join_clock(queue_clock *clock, const queue_clock *other);

/* Makes `work` the running task, and keeps it for as long as it may race. `clock` and `horizon` are its
 * queue's. False where memory ran out. */
bool gw_check_begin_task(task *work, const queue_clock *clock, stamp *horizon);
/* Drops the order within past tasks. The running one, and all work yet to run, must be ordered after them. */
void gw_check_forget_past(void);
/* Frees the tasks that were kept. All work that is yet to run must be ordered after them. */
void gw_check_forget_tasks(void);

/* `index` counts x fastest within the dispatch. */
void gw_check_begin_group(uint64_t index);
void gw_check_order_group(void);
/* Bit k of `lanes` is the item of rank `first_rank` + k. */
void gw_check_order_lanes(unsigned first_rank, uint64_t lanes);
/* Gives the new present. */
stamp gw_check_advance(void);
/* For each lane of the running item's sub-group, the stamp up to which set syncs have ordered it. */
const stamp *gw_check_lane_clock(void);

bool gw_check_precedes_finely(record earlier);

/* `floor` is a stamp below which everything is ordered. */
static inline bool precedes(record earlier, stamp floor)
{
    const moment *const at = &gw_check_moment;
    if (earlier < floor) return true;
    if (earlier >= at->group_start && (earlier < at->barrier || rank_of(earlier) == at->rank)) return true;
    return at->has_fine_order && gw_check_precedes_finely(earlier);
}

/* The running item's access, of the given site and kind. */
static inline record record_now(record site_number, access_kind kind)
{
    return gw_check_moment.now | (record)gw_check_moment.rank << RANK_SHIFT | site_number | kind;
}

/* Who made an access that is not below the horizon. */
typedef struct author {
    const task *work;
    uint32_t group_id[3], local_id[3]; /* in a launch */
} author;

author gw_check_author_of(record access);

#endif
