/* Tasks, and happens-before: whether an earlier access is ordered before whatever the running item does next.
 * This folder calls only report/.
 *
 * Work runs one task, one group and one item at a time. The time advances whenever order is created, so each
 * task, each group and each stretch between barriers is one span of it. */
#ifndef GW_CHECK_ORDER_H
#define GW_CHECK_ORDER_H

#include "../report/report.h"

#include <gridwork/kernel/instrumented_abi.h>
#include <setjmp.h>

/* ---- Records ---- */

/* One access, in 64 bits: from the top, its time, its item's rank, its site and its kind. A stamp is a record
 * that holds only a time; records and stamps compare as numbers. */
typedef uint64_t record;
typedef uint64_t stamp;

typedef enum access_kind { PLAIN_WRITE, PLAIN_READ, ATOMIC_READ, ATOMIC_WRITE } access_kind;

enum { KIND_BITS = 2, RANK_BITS = 10 };
enum { SITE_SHIFT = KIND_BITS, RANK_SHIFT = SITE_SHIFT + SITE_BITS, TIME_SHIFT = RANK_SHIFT + RANK_BITS };
enum { MAX_ITEMS = GW_IMPL_MAX_GROUP_ITEMS, MAX_LANES = 64 };
_Static_assert(MAX_ITEMS == 1 << RANK_BITS, "a record holds any item's rank");
#define TICK ((stamp)1 << TIME_SHIFT)

static inline access_kind kind_of(record access)
{
    return (access_kind)(access & ((1U << KIND_BITS) - 1));
}

static inline unsigned site_of(record access)
{
    return (unsigned)(access >> SITE_SHIFT) & (MAX_SITES - 1);
}

static inline unsigned rank_of(record access)
{
    return (unsigned)(access >> RANK_SHIFT) & (MAX_ITEMS - 1);
}

static inline bool is_write(access_kind kind)
{
    return kind == PLAIN_WRITE || kind == ATOMIC_WRITE;
}

/* The kinds, as bits, that race with this one unless something orders them. */
static inline unsigned rivals_of(access_kind kind)
{
    return 1U << PLAIN_WRITE | (kind == PLAIN_WRITE    ? ~0U
                                : kind == PLAIN_READ   ? 1U << ATOMIC_WRITE
                                : kind == ATOMIC_WRITE ? 1U << PLAIN_READ
                                                       : 0);
}

/* ---- Tasks ---- */

struct gw_backend_kernel {
    const gw_kernel *kernel;
    const gw_variant *variant;
    const gw_instrumented_code *instrumented; /* NULL where its code is the sanitizers' */
    struct launch_tally *tally;
};

/* Which of a launch's groups are checked. The cpu backend runs the others. */
typedef enum coverage { ALL_GROUPS, SAMPLE_OF_GROUPS, NO_GROUPS } coverage;

typedef enum task_kind { LAUNCH, COPY, FILL, RETIRE, HOST_CALL, REACH_MARK, AWAIT_MARK } task_kind;

/* A piece of a queue's work. */
typedef struct task {
    struct task *next;
    task_kind kind;
    unsigned queue_number;
    bool has_company; /* other queues had work left when it ran */
    bool is_hurried;  /* only the ends of a long copy or fill are checked */
    stamp submitted;  /* the host has waited for all that ran before this */
    call_stack caller;
    union {
        struct {
            gw_backend_kernel code;
            gw_geometry geometry;
            void *arguments;
            bool is_reversed;  /* groups and items start from the last */
            bool is_rehearsal; /* memory is put back afterwards */
            bool is_cooperative;
            coverage coverage;
            uint32_t seed;     /* of a sample */
            uint64_t patience; /* accesses that a fruitless wait may take */
        } launch;
        struct {
            gw_rows rows;
            unsigned char byte;
        } memory;
        struct {
            void (*function)(void *context);
            void *context;
        } call;
        struct mark *mark;
    };
} task;

/* A sample goes forward, as the groups between run in that order. */
static inline bool runs_groups_backward(const task *work)
{
    return work->launch.is_reversed && work->launch.coverage == ALL_GROUPS;
}

typedef struct queue_progress {
    unsigned queue_number;
    stamp time;
} queue_progress;

/* How far the work of other queues is known to have got. */
typedef struct queue_clock {
    queue_progress *reached; /* in the order of their numbers */
    size_t count;
} queue_clock;

/* ---- The state ---- */

/* The scopes of a fence, as indices. */
enum { IN_GROUP, IN_DEVICE, SCOPES };

/* The releases that are ordered before an item, those that its fences hand to its next atomic write, and
 * those that its atomic reads hand to its next fence. */
enum { KNOWN, FENCED, OBSERVED = FENCED + SCOPES, PARTS = OBSERVED + SCOPES };

typedef struct view {
    struct span_set *parts[PARTS];
} view;

/* Starts as zeros, but for `reports`, and `now` at one tick. */
typedef struct timeline {
    /* Where the run stands. Each stamp after the first is at least the one before it. */
    stamp horizon; /* all that is earlier is ordered before the running item */
    stamp task_start;
    stamp grid_barrier; /* the task's latest, or its start */
    stamp group_start;  /* or when it went on from that */
    stamp barrier;      /* the group's latest, or its start */
    stamp now;
    unsigned rank, width;
    record rank_bits; /* the rank, where a record has it */
    /* False where only the barrier and the horizon can order another item's access before this one's. */
    bool has_fine_order;
    /* Groups that were not checked may have ordered all that is earlier before anything. */
    stamp excused;

    const task *running; /* or NULL */
    const queue_clock *running_clock;
    bool has_finding, has_failed_assert;
    gw_status outcome; /* of the running task, once it has been ended */
    jmp_buf early_end; /* where it goes then */
    reporter *reports;

    /* budget.c's */
    uint64_t memory_limit;
    size_t spent_since_look;

    /* releases.c's. An item's view is its own and the group's together. */
    struct release *releases;
    uint32_t release_count;
    void *messages; /* a tsearch tree */
    uint64_t has_view[MAX_ITEMS / 64];
    view group_view, item_views[MAX_ITEMS];

    /* history.c's */
    struct past_task *history;
    size_t history_count, history_room;
    /* For each item and each lane of its sub-group, the stamp up to which set syncs have ordered that lane.
     * Never cleared: what an earlier group left is below the present one's start. */
    stamp lane_clocks[MAX_ITEMS][MAX_LANES];
} timeline;

/* ---- budget.c ---- */

/* What the process may hold: what the machine or its container has free, unless a device asked for less. */
uint64_t gw_check_memory_limit(timeline *order);
void gw_check_lower_memory_limit(timeline *order, uint64_t bytes);

/* Ends the running task, after a finding that it cannot survive. */
_Noreturn void gw_check_abandon_task(timeline *order);
/* Ends the running task, which fails as gw_fail has just been told. */
_Noreturn void gw_check_refuse_task(timeline *order, gw_status status);

/* These refuse the running task where there is no room. The caller frees the result. */

/* Gives the new present. */
stamp gw_check_advance(timeline *order);
/* Counts memory that is about to be touched. */
void gw_check_spend(timeline *order, size_t bytes);
/* Zeroed. */
__attribute__((returns_nonnull)) void *gw_check_take(timeline *order, size_t bytes);
/* As above, for a table of which little may ever be touched. */
__attribute__((returns_nonnull)) void *gw_check_take_sparse(timeline *order, size_t bytes);
/* Mapped, and aligned to `bytes` so that it can be a huge page. */
__attribute__((returns_nonnull)) void *gw_check_take_pages(timeline *order, size_t bytes);
/* Gives `array`, or a copy of it, with room for one element after its `count`. */
__attribute__((returns_nonnull)) void *gw_check_grow(timeline *order, void *array, size_t count,
                                                     size_t element_bytes);

/* ---- releases.c ---- */

void gw_check_fence(timeline *order, bool is_device_wide);
/* What the running item learns by reading the atomic, and what it leaves there by writing it. */
void gw_check_observe(timeline *order, const void *address, bool in_shared, bool acquires);
void gw_check_publish(timeline *order, const void *address, bool in_shared, gw_check_atomic kind);
/* Whether the running item knows of a release that the access is ordered before. */
bool gw_check_is_acquired(const timeline *order, record earlier);
/* Whether it has at least read an atomic that carries such a release, and only has not fenced since. */
bool gw_check_is_handed_over(const timeline *order, record earlier, const void *address);
/* Items that sync come to know the same. */
void gw_check_pool_group_views(timeline *order);
void gw_check_pool_lane_views(timeline *order, unsigned first_rank, uint64_t lanes);
/* At the start of a group. */
void gw_check_forget_views(timeline *order);
/* Once nothing that has run can race any more. */
void gw_check_forget_releases(timeline *order);

/* ---- history.c ---- */

/* False where memory ran out. */
bool gw_check_join_clock(const timeline *order, queue_clock *clock, const queue_clock *other);
/* Starts the time of `work`, and keeps it for as long as it may race. `clock` and `horizon` are its queue's.
 * False where memory ran out. */
bool gw_check_begin_task(timeline *order, task *work, const queue_clock *clock, stamp *horizon);
/* Frees the tasks that were kept. All work that is yet to run must be ordered after them. */
void gw_check_forget_tasks(timeline *order);

/* `index` counts x fastest within the dispatch. Gives the group's ids and its real extent. */
void gw_check_locate_group(const gw_geometry *geometry, uint64_t index, uint32_t id[3], uint32_t size[3]);
/* Gives the number of the group's items. */
unsigned gw_check_begin_group(timeline *order, uint64_t index);
void gw_check_note_unchecked_groups(timeline *order);
void gw_check_order_grid(timeline *order);
void gw_check_order_group(timeline *order);
/* Bit k of `lanes` is the item of rank `first_rank` + k. */
void gw_check_order_lanes(timeline *order, unsigned first_rank, uint64_t lanes);

/* A finding of the running task, whose parties are those that made the accesses. `earlier` is zero where only
 * one is involved. NULL where the same has been found already, or is only the result of an earlier finding.
 */
finding *gw_check_add_finding(timeline *order, finding_kind kind, record earlier, record access);

bool gw_check_precedes_finely(const timeline *order, record earlier);

/* `floor` is a stamp below which everything is ordered. */
static inline bool precedes_plainly(const timeline *order, record earlier, stamp floor)
{
    return earlier < floor ||
           (earlier >= order->group_start && (earlier < order->barrier || rank_of(earlier) == order->rank));
}

/* False where gw_check_precedes_finely() is sure to be. */
static inline bool may_precede_finely(const timeline *order, record earlier)
{
    return order->has_fine_order && earlier < order->now &&
           (order->release_count > 0 || earlier < order->grid_barrier ||
            (earlier >= order->group_start && (rank_of(earlier) ^ order->rank) < order->width));
}

static inline bool precedes(const timeline *order, record earlier, stamp floor)
{
    return precedes_plainly(order, earlier, floor) ||
           (may_precede_finely(order, earlier) && gw_check_precedes_finely(order, earlier));
}

static inline void set_rank(timeline *order, unsigned rank)
{
    order->rank = rank;
    order->rank_bits = (record)rank << RANK_SHIFT;
}

/* Whether no other task can race with the running one. */
static inline bool runs_alone(const timeline *order)
{
    return !order->running->has_company && order->horizon >= order->task_start;
}

static inline record record_by(const timeline *order, unsigned rank, unsigned site_number, access_kind kind)
{
    return order->now | (record)rank << RANK_SHIFT | site_number << SITE_SHIFT | kind;
}

/* The running item's access. */
static inline record record_now(const timeline *order, unsigned site_number, access_kind kind)
{
    return order->now | order->rank_bits | site_number << SITE_SHIFT | kind;
}

#endif
