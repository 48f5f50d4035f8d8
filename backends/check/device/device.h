/* The check device: its queues, the running of their tasks, and what kernels and signals call meanwhile.
 *
 * Calls run one way: from here to memory/, order/ and report/, in that order, and in each folder from a file
 * to those that its header lists before it. One lock guards the whole checker, and tasks run under it. */
#ifndef GW_CHECK_DEVICE_H
#define GW_CHECK_DEVICE_H

#include "../memory/memory.h"
#include "scalar.h"

#include <gridwork/internal/check_services.h>
#include <pthread.h>
#include <sys/types.h>

enum { SITE_CACHE_BITS = 12, MAX_WATCHED = 2048, WATCH_SLOT_BITS = 12, MAX_STATES = 64, MAX_GUARDS = 256 };

/* Where an item of the running group stands. */
typedef struct item {
    const gw_check_frame *base; /* its stack is below this */
    /* The rest is of its latest meeting. */
    const gw_check_frame *frame; /* NULL while it runs, and once it has ended */
    uint64_t members;
    uint32_t private_count;
    uint32_t set_meetings; /* so far */
    gw_check_state state; /* of the value that it brought, and once that is judged, of the one that it gets */
    unsigned site_number;
    uint32_t call; /* the same for all that come by the same way */
    gw_scalar_meeting meeting;
    uint8_t source_lane;
    bool awaits_verdict;
    bool is_excused; /* it has been reported for a mask or a width, so what it gets is not */
} item;

/* An item's private variables that pointers of unknown origin may lead to. */
typedef struct private_list {
    struct private_variable {
        char *start;
        size_t size, distance, name;
    } *variables;
    size_t room; /* its item has the count */
} private_list;

enum { SOURCE_CODES = 256, MAX_HELD_BYTES = 256, LOAN_BYTES = 1024, LOANS = 4 };

/* What values.c keeps for the running launch. */
typedef struct value_tracker {
    uint32_t sources[SOURCE_CODES]; /* what a shadow's byte stands for: the low half of a state */
    unsigned last_code;
    size_t unset_block_bytes; /* how many more would make the latest block that was written wholly unset */
    /* Shadows for blocks that are copied from memory which has none. */
    unsigned char loans[LOANS][LOAN_BYTES];
    unsigned next_loan;
    private_list privates[MAX_ITEMS];
    /* Where stray accesses go instead. */
    _Alignas(256) unsigned char sink[2 * GW_CHECK_MAX_DISTANCE];
} value_tracker;

/* A write that races with another. Only once it has been made can one tell whether it changed anything. */
typedef struct held_write {
    region *memory; /* or NULL */
    size_t offset, bytes;
    record access;
    unsigned char before[MAX_HELD_BYTES];
} held_write;

/* A site that kernels have been at lately. */
typedef struct site {
    _Alignas(64) uint64_t key;
    /* A window on that region, for instrumented code. It holds until the time next advances. */
    stamp opened;
    const char *start;
    size_t bytes;        /* of it that an access may start in */
    const chunk *chunks; /* NULL where reads need no records */
    record access;       /* but for the rank */
    stamp floor;
    stamp first_written;                           /* a cell whose write is no earlier has been written */
    unsigned char *marks;                          /* for a write to set, or NULL */
    enum { TWO_ITEMS, OUTER_ITEMS, CROWDS } keeps; /* of those that read a cell at one time */

    region *region; /* of its latest access; never NULL */
    unsigned number;
} site;

typedef struct watchdog {
    uint32_t steps_to_watch, interval;
    uint64_t polled; /* a hash of what the last watch saw unchanged */
    uint64_t idle_steps, all_steps;
    bool is_watching;
    /* The rest is of one watch. */
    record anchor; /* the state is taken whenever this item is back at this site */
    uint32_t steps;
    size_t count, state_count, hashed_bytes;
    uint16_t slots[1 << WATCH_SLOT_BITS]; /* indices plus one */
    struct watched {
        const void *address;
        size_t bytes;
        uint64_t first_value;
        record access; /* an atomic one, if any was */
    } memory[MAX_WATCHED];
    uint64_t states[MAX_STATES];
} watchdog;

/* What phases.c keeps. */
typedef struct phase_runner {
    gw_scalar_group group;
    gw_scalar_item items[MAX_ITEMS];
    uint16_t waiting[MAX_ITEMS]; /* ranks, in their turn */
    const item *first;           /* to reach the next barrier */
    char *frames;
    size_t frame_bytes; /* zero unless the running kernel keeps its items' state there */
    size_t frame_room;
} phase_runner;

/* What groups.c keeps of a cooperative launch. */
typedef struct grid_runner {
    struct parked_group *groups;
    uint64_t count;
    uint64_t *words;
} grid_runner;

/* What the next wait reports. */
typedef struct failure {
    gw_status status;
    unsigned untold; /* reports that did not fit */
    char message[REPORT_BYTES - 128];
} failure;

/* Pages of pinned memory that a copy has yet to write. */
typedef struct guard {
    const task *copy;
    char *start;
    size_t bytes;
} guard;

/* All that the checker knows. The devices of a process share one. */
typedef struct checker {
    pthread_mutex_t lock;
    _Atomic(pthread_t) lock_holder;
    pid_t first_process; /* zero until the checker has started */

    TAILQ_HEAD(, gw_backend_queue) queues;
    unsigned queues_created;
    size_t queues_with_work;
    failure of_host;
    guard guards[MAX_GUARDS];
    size_t guard_count;
    bool guards_are_down;

    /* For the groups that are not checked. */
    struct {
        const gw_backend *table; /* NULL where there are none */
        gw_backend_device *device;
        gw_backend_queue *queue;
        _Atomic bool is_running;
    } cpu;
    bool has_checked_launch; /* since memory was last closed */
    bool is_in_host_call;

    region *dynamic_shared;
    const gw_instrumented_code *code; /* of the running launch, or NULL */
    uint32_t least_steps;             /* an access is quick only with more than these to go until a watch */
    held_write held;
    const gw_check_frame *base; /* the running item's */
    unsigned item_count;
    item items[MAX_ITEMS];
    site site_cache[1 << SITE_CACHE_BITS];
    watchdog dog;
    value_tracker values;
    phase_runner phases;
    grid_runner grid;

    address_space space;
    timeline order;
    reporter reports;
} checker;

/* Only for what is called with no context: hooks, signal and fork handlers, the exit, and some of the table.
 * It is static and starts as zeros, so its large tables cost nothing until they are touched. */
extern checker gw_check_checker;

struct gw_backend_device {
    checker *owner;
    uint64_t patience;
    bool is_reversed, keeps_going, is_quick, is_strict, rehearses;
};

enum { MAX_SHAPES = 16 };

/* What has become of one variant's launches on one device. */
typedef struct launch_tally {
    bool is_picked;
    bool is_logged[2]; /* as checked, and as skipped */
    uint32_t launches, shape_count;
    uint64_t shapes[MAX_SHAPES]; /* hashes of the geometries that have been sampled */
    gw_backend_kernel *on_cpu;   /* the cpu backend's own, once it is needed */
} launch_tally;

/* ---- watchdog.c ---- */

enum { FIRST_INTERVAL = 1 << 18 };

/* When an item starts. */
static inline void note_progress(watchdog *dog)
{
    dog->all_steps += dog->interval - dog->steps_to_watch;
    dog->steps_to_watch = dog->interval = FIRST_INTERVAL;
    dog->polled = 0;
    dog->is_watching = false;
}

void gw_check_watch(checker *self, const gw_check_frame *frame, record step, const void *address,
                    size_t bytes);

/* For each access that is about to be made, and with no address for each meeting. */
static inline void count_step(checker *self, const gw_check_frame *frame, record step, const void *address,
                              size_t bytes)
{
    if (--self->dog.steps_to_watch == 0) gw_check_watch(self, frame, step, address, bytes);
}

/* ---- hooks.c ---- */

void gw_check_cache_site(checker *self, site *entry, uint64_t key, const gw_check_frame *frame);
/* The running item's, by its whole chain of calls. Valid until the next call. */
site *gw_check_site_at(checker *self, const gw_check_frame *frame);

/* Where the site of instrumented code that a hook returns to is kept. Calls near one another never clash. */
static inline site *site_entry(checker *self, uintptr_t return_address)
{
    return &self->site_cache[return_address / 4 % (1 << SITE_CACHE_BITS)];
}

/* As gw_check_site_at(), for code in which little is not inlined. */
static inline site *site_returning_to(checker *self, uintptr_t return_address, const gw_check_frame *frame)
{
    site *const entry = site_entry(self, return_address);
    if (entry->key != return_address) gw_check_cache_site(self, entry, return_address, frame);
    return entry;
}

/* As above, but NULL where this step has more to do than to be counted. */
static inline site *quick_site(checker *self, uintptr_t return_address)
{
    site *const entry = site_entry(self, return_address);
    return entry->key == return_address && self->dog.steps_to_watch > self->least_steps ? entry : NULL;
}

/* Both are for a hook itself to use. */
#define OWN_FRAME ((const gw_check_frame *)__builtin_frame_address(0))
#define RETURN_ADDRESS ((uintptr_t)__builtin_return_address(0))

static inline record record_at(checker *self, const gw_check_frame *frame, access_kind kind)
{
    return record_now(&self->order, gw_check_site_at(self, frame)->number, kind);
}

static inline bool is_private(const checker *self, const gw_check_frame *frame, const void *address)
{
    const size_t bytes = self->phases.frame_bytes;
    return (uintptr_t)address - (uintptr_t)frame < (uintptr_t)self->base - (uintptr_t)frame ||
           (uintptr_t)address - ((uintptr_t)self->phases.frames + self->order.rank * bytes) < bytes;
}

static inline void switch_to_item(checker *self, unsigned rank)
{
    set_rank(&self->order, rank);
    self->base = self->items[rank].base;
}

/* Call it before the running item does anything more that counts. */
void gw_check_settle_write(checker *self);

static inline void settle_any_write(checker *self)
{
    if (self->held.memory) gw_check_settle_write(self);
}

/* What an atomic comes to: a compare-and-swap that fails is a load. */
gw_check_atomic gw_check_begin_atomic(checker *self, const gw_check_frame *frame, const void *address,
                                      size_t bytes, gw_check_atomic kind, uint64_t expected);
/* Makes the order that it creates. `memory` is NULL for the kernel's own data. */
void gw_check_end_atomic(checker *self, const region *memory, const void *address, gw_check_atomic kind);

static inline bool atomic_writes(gw_check_atomic kind)
{
    return kind != GW_CHECK_LOAD && kind != GW_CHECK_LOAD_ACQUIRE;
}

/* An exchange is also the usual way to set a first value. */
static inline bool atomic_needs_value(gw_check_atomic kind)
{
    return kind != GW_CHECK_STORE && kind != GW_CHECK_STORE_RELEASE && kind != GW_CHECK_EXCHANGE;
}

/* `frame` lies above all of the item's others. */
static inline void begin_item(checker *self, const gw_check_frame *frame, unsigned rank)
{
    settle_any_write(self);
    self->items[rank] = (item){.base = frame};
    switch_to_item(self, rank);
    note_progress(&self->dog);
}

void gw_check_on_fence(bool is_device_wide);
/* `frame` may be NULL. */
void gw_check_on_bad_index(const gw_check_frame *frame, const gw_check_operation *operation, uintptr_t index);
/* Both report the assert that ends an item. The second goes on to the engine's own. */
void gw_check_report_exit(const gw_scalar_item *ids);
void gw_check_exit_item(const gw_scalar_item *ids);

/* ---- values.c ---- */

void gw_check_link_values(gw_check_link *link);
static inline bool is_bad(gw_check_state state)
{
    return state >> GW_CHECK_BYTES_SHIFT != 0;
}
/* The state of a value that is not defined from this site on. */
gw_check_state gw_check_doubt(gw_check_cause cause, unsigned site_number, uint64_t detail);
void gw_check_report_use(checker *self, gw_check_state state, gw_check_use use, record access);
/* Reports a read of what nothing wrote, except that a block which is written in part gets a shadow. */
void gw_check_expect_defined(checker *self, const region *memory, size_t offset, size_t bytes, bool is_block,
                             record access);
/* These two give the address for an access to use. The first follows a report. */
void *gw_check_divert(checker *self, size_t bytes, size_t distance);
void *gw_check_reach_private(checker *self, void *address, const void *base, size_t bytes, record access);

/* ---- meetings.c ---- */

void gw_check_link_meetings(gw_check_link *link);
/* The engine's own, with order made and checked. */
uint64_t gw_check_meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                       uint32_t lane);
/* For gw_cpu_scalar_job. */
void gw_check_resume(uint32_t rank);
/* Explains a group whose items have all ended or wait in vain. */
void gw_check_report_deadlock(checker *self);

/* ---- instrumented.c and sanitized.c ---- */

/* Fills in all of the hooks. */
void gw_check_link_hooks(gw_check_link *link);
extern const gw_check_hooks gw_check_sanitizers_hooks;

/* ---- phases.c ---- */

/* At the start of every launch that is checked. */
void gw_check_ready_phases(checker *self);
/* As gw_cpu_scalar_run(), for one group. */
gw_status gw_check_run_phases(checker *self, const gw_cpu_scalar_job *job, uint64_t index);

/* ---- groups.c ---- */

/* Checks one group of the running launch, to its end or to a grid barrier. */
gw_status gw_check_run_group(checker *self, const gw_cpu_scalar_job *job, uint64_t index);
/* Checks all groups of a cooperative launch, whose job has the fault of `shared`. */
gw_status gw_check_run_grid(checker *self, const gw_cpu_scalar_job *job, gw_cpu_grid *shared);
/* After any task, however it ended. */
void gw_check_free_grid(checker *self);
/* Drops the order within all that has run. The running task, and all work yet to run, must be ordered after
 * it. */
void gw_check_forget_past(checker *self);

/* ---- sampling.c ---- */

/* Counts the launch. */
coverage gw_check_choose_coverage(const gw_backend_device *device, const gw_backend_kernel *kernel,
                                  const gw_geometry *geometry);

enum { MAX_SAMPLE = 64 };

/* Indices of groups, in rising order. */
typedef struct sample {
    uint64_t groups[MAX_SAMPLE];
    size_t count;
} sample;

sample gw_check_sample_groups(const gw_geometry *geometry, uint32_t seed);

/* ---- unchecked.c ---- */

/* Does nothing the second time. */
gw_status gw_check_start_cpu(checker *self);
/* In a quick check, a kernel's checked groups must give the same bits as its others. */
void gw_check_round_as_cpu(const checker *self, const task *work);
/* Runs groups [first, end) of the running launch at full speed, and assumes the best of them. */
void gw_check_run_unchecked(checker *self, uint64_t first, uint64_t end);

/* ---- task.c ---- */

/* Runs a launch, a copy, a fill or a retirement. What it gets wrong becomes findings. GW_ERROR_KERNEL means
 * that one of them ended it, and any other failure that it could not be checked. */
gw_status gw_check_run_task(checker *self, const task *work);
/* What a task might have written then counts as written, so that one fault does not breed reports. */
void gw_check_skip_task(const address_space *space, const task *work);

/* ---- guards.c ---- */

void gw_check_add_guard(checker *self, const task *copy);
/* Before a task runs, which ends its own guard; and before the host goes on. */
void gw_check_lower_guards(checker *self, const task *running);
void gw_check_raise_guards(checker *self);
/* Ends the guards over an address. Gives the copy of one of them, or NULL. */
const task *gw_check_breach_guards(checker *self, const void *address);

/* ---- queue.c ---- */

void gw_check_lock(checker *self);
void gw_check_unlock(checker *self);
/* Whether the calling thread has the lock. Safe in a signal handler. */
bool gw_check_is_inside(const checker *self);

/* The caller of these two has the lock. */

/* Fails each finding's queue with its report; for the host's own, whichever queue is next waited for. */
void gw_check_deliver_reports(checker *self);
/* Makes a finding of each queue whose work has not run. */
void gw_check_report_missing_waits(checker *self);

gw_status gw_check_create_queue(gw_backend_device *device, const gw_queue_options *options,
                                gw_backend_queue **created);
gw_status gw_check_destroy_queue(gw_backend_queue *queue);
gw_status gw_check_wait(gw_backend_queue *queue);
gw_status gw_check_poll(gw_backend_queue *queue);
gw_status gw_check_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes);
gw_status gw_check_copy_rows(gw_backend_queue *queue, const gw_rows *rows);
gw_status gw_check_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes);
gw_status gw_check_retire(gw_backend_queue *queue, void *pointer);
gw_status gw_check_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments);
gw_status gw_check_dispatch_grid(gw_backend_queue *queue, gw_backend_kernel *kernel,
                                 const gw_geometry *geometry, const void *arguments);
gw_status gw_check_call(gw_backend_queue *queue, void (*function)(void *context), void *context);

gw_impl_rehearsal_switch gw_check_set_rehearsal;

gw_status gw_check_create_event(gw_backend_device *device, gw_backend_event **event);
gw_status gw_check_destroy_event(gw_backend_event *event);
gw_status gw_check_record_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status gw_check_wait_event(gw_backend_event *event);
gw_status gw_check_poll_event(gw_backend_event *event);
gw_status gw_check_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status gw_check_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds);

/* ---- signals.c ---- */

/* For gw_cpu_intercept_faults. */
bool gw_check_on_fault(int number, const void *address);

#endif
