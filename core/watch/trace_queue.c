#include "watch/trace.h"

#include "arithmetic.h"
#include "fork.h"

#include <pthread.h>
#include <stdlib.h>

/* With this much work in flight, submitting waits for the oldest. */
enum { RING = 1024, COUNT_BITS = 40, BUCKETS = 4096 };

typedef struct pending {
    gw_backend_event *start, *end; /* made on first use */
    trace_span span;
    bool is_timed; /* both were recorded */
} pending;

struct queue_trace {
    gw_device *device;
    gw_backend_queue *queue;
    trace_track track;
    LIST_ENTRY(queue_trace) in_bucket; /* under list_lock */
    uint64_t id;

    /* Where work runs at once. */
    trace_span running;
    atomic_bool is_running;

    /* Otherwise. The slot of the last piece that was read is kept, to place the next after it. */
    _Atomic uint64_t submitted;
    pthread_mutex_t read_lock;
    _Atomic uint64_t read;
    uint64_t last_end;
    pending *ring;
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, queue_trace) traces[BUCKETS]; /* by id */
static uint64_t last_id;

queue_trace *gw_core_trace_queue(gw_device *device, gw_backend_queue *queue, bool runs_at_once)
{
    queue_trace *const trace = calloc(1, sizeof *trace + (runs_at_once ? 0 : RING * sizeof(pending)));
    if (!trace) return NULL;
    trace->device = device;
    trace->track.device = device;
    trace->queue = queue;
    trace->ring = runs_at_once ? NULL : (pending *)(trace + 1);
    pthread_mutex_init(&trace->read_lock, NULL);
    pthread_mutex_lock(&list_lock);
    last_id = last_id % (UINT64_MAX >> COUNT_BITS) + 1;
    trace->id = last_id;
    LIST_INSERT_HEAD(&traces[trace->id % BUCKETS], trace, in_bucket);
    pthread_mutex_unlock(&list_lock);
    return trace;
}

void gw_core_trace_queue_destroy(queue_trace *trace)
{
    if (!trace) return;
    pthread_mutex_lock(&list_lock);
    LIST_REMOVE(trace, in_bucket);
    pthread_mutex_unlock(&list_lock);

    message earlier;
    gw_core_save_error(&earlier);
    for (size_t i = 0; trace->ring && !trace->device->backend->inherited && i < RING; i++) {
        if (trace->ring[i].start) trace->device->table->destroy_event(trace->ring[i].start);
        if (trace->ring[i].end) trace->device->table->destroy_event(trace->ring[i].end);
    }
    gw_core_restore_error(&earlier);
    pthread_mutex_destroy(&trace->read_lock);
    free(trace);
}

/* ---- Reading the device's times ---- */

static bool time_between(const queue_trace *trace, gw_backend_event *from, gw_backend_event *to,
                         uint64_t *length)
{
    double seconds = 0;
    const bool is_known = trace->device->table->elapsed(from, to, &seconds) == GW_OK;
    *length = is_known && seconds > 0 ? (uint64_t)(seconds * 1e9 + 0.5) : 0;
    return is_known;
}

/* The device gives lengths and gaps. Work starts no earlier than it was submitted and has ended by now, which
 * keeps the two clocks together. */
static void read_one(queue_trace *trace, pending *work, const pending *previous)
{
    uint64_t length, gap = 0;
    work->is_timed = work->is_timed && trace->device->table->wait_event(work->end) == GW_OK &&
                     time_between(trace, work->start, work->end, &length);
    if (!work->is_timed) return;
    if (previous->is_timed) time_between(trace, previous->end, work->start, &gap);
    const uint64_t start = min64(trace->last_end + gap, gw_core_now() - length);
    trace->last_end = max64(max64(start, trace->last_end), work->span.start) + length;
    gw_core_trace_place(&work->span, trace->last_end - length, length);
}

static void read_up_to(queue_trace *trace, uint64_t count)
{
    if (trace->read >= count) return;
    message earlier;
    gw_core_save_error(&earlier);
    pthread_mutex_lock(&trace->read_lock);
    for (; trace->read < count; trace->read++)
        read_one(trace, &trace->ring[trace->read % RING], &trace->ring[(trace->read - 1) % RING]);
    pthread_mutex_unlock(&trace->read_lock);
    gw_core_restore_error(&earlier);
}

uint64_t gw_core_trace_mark(queue_trace *trace)
{
    return trace->id << COUNT_BITS | trace->submitted;
}

void gw_core_trace_reached(uint64_t mark)
{
    const uint64_t id = mark >> COUNT_BITS, count = mark & ((UINT64_C(1) << COUNT_BITS) - 1);
    pthread_mutex_lock(&list_lock);
    for (queue_trace *trace = LIST_FIRST(&traces[id % BUCKETS]); trace; trace = LIST_NEXT(trace, in_bucket))
        if (trace->id == id) read_up_to(trace, min64(count, trace->submitted));
    pthread_mutex_unlock(&list_lock);
}

/* ---- Submitting and waiting ---- */

/* A failure here costs the trace a time, and the program nothing. */
static bool record(const queue_trace *trace, gw_backend_event **event)
{
    const gw_backend *const table = trace->device->table;
    if (!*event && table->create_event(trace->device->handle, event) != GW_OK) *event = NULL;
    return *event && table->record_event(trace->queue, *event) == GW_OK;
}

void gw_core_trace_submit(queue_trace *trace, const trace_subject *subject)
{
    if (!trace->ring) {
        atomic_store_explicit(&trace->is_running, true, memory_order_relaxed);
        trace->running = gw_core_trace_begin(&trace->track, subject);
        return;
    }
    if (trace->submitted >= RING - 1) read_up_to(trace, trace->submitted - (RING - 2));
    pending *const work = &trace->ring[trace->submitted % RING];
    work->span = gw_core_trace_begin(&trace->track, subject);
    work->is_timed = work->span.position && record(trace, &work->start);
}

gw_status gw_core_trace_submitted(queue_trace *trace, gw_status status)
{
    if (!trace->ring) {
        gw_core_trace_end(&trace->running);
        atomic_store_explicit(&trace->is_running, false, memory_order_relaxed);
        return status;
    }
    pending *const work = &trace->ring[trace->submitted % RING];
    work->is_timed = work->is_timed && status == GW_OK && record(trace, &work->end);
    trace->submitted++;
    return status;
}

gw_status gw_core_trace_wait(queue_trace *trace)
{
    const trace_subject subject = {.category = TRACE_WAIT, .name = "queue wait", .device = trace->device};
    if (!trace->ring && !atomic_load_explicit(&trace->is_running, memory_order_relaxed)) {
        gw_core_trace_moment(&subject);
        return trace->device->table->wait(trace->queue);
    }
    const uint64_t submitted = trace->submitted;
    const trace_span span = gw_core_trace_begin(NULL, &subject);
    const gw_status status = trace->device->table->wait(trace->queue);
    gw_core_trace_end(&span);
    read_up_to(trace, submitted);
    return status;
}

static void forget_pending_work(void)
{
    pthread_mutex_init(&list_lock, NULL);
    for (size_t i = 0; last_id > 0 && i < BUCKETS; i++)
        for (queue_trace *trace = LIST_FIRST(&traces[i]); trace; trace = LIST_NEXT(trace, in_bucket)) {
            pthread_mutex_init(&trace->read_lock, NULL);
            trace->read = trace->submitted;
        }
}

AROUND_FORKS(NULL, NULL, forget_pending_work)
