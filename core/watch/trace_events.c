#include "watch/trace.h"

#include "fork.h"
#include "watch/trace_file.h"

#include <errno.h>
#include <gridwork/internal/utf8.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    /* After this many events, one leaves out its args where they are those of the last with its name. */
    FULL_EVENTS = 10000,
    REMEMBERED = 256,
    MAX_NAME = 256, /* longer text is cut */
    LENGTH_BYTES = sizeof ",\"dur\":1234567.890}" - 1
};

/* The last event with some name, and how a repeat of it starts. */
typedef struct memory {
    trace_subject subject;
    uint64_t unloads; /* after one, its addresses may be another kernel's */
    uint32_t track;
    uint32_t head_bytes; /* 0 until there is a repeat */
    char head[128];
} memory;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Under the lock. */
static struct {
    enum { UNDECIDED, OFF, ON, ON_BUT_FORKED } state;
    uint32_t file; /* how many this process and those it was forked from have opened */
    uint32_t tracks;
    uint64_t events;
    pid_t process;
    memory latest[REMEMBERED]; /* by a hash of the name */
} trace;
static _Thread_local trace_track thread_track;

static void lock_trace(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_trace(void)
{
    pthread_mutex_unlock(&lock);
}

uint64_t gw_core_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* ---- Text. These return the new end; printf would cost several times a launch. ---- */

#define PUT(to, literal) ((char *)mempcpy(to, literal, sizeof(literal) - 1))

static inline char *put_digits(char *to, uint32_t value, size_t digits)
{
    static const char pairs[] =
        "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
        "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
        "8081828384858687888990919293949596979899";
    size_t left = digits;
    for (; left >= 2; left -= 2, value /= 100) memcpy(to + left - 2, pairs + (size_t)(value % 100) * 2, 2);
    if (left) *to = (char)('0' + value % 10);
    return to + digits;
}

static char *put_number(char *to, uint64_t value)
{
    if (value >= 100000000)
        return put_digits(put_number(to, value / 100000000), (uint32_t)(value % 100000000), 8);
    size_t digits = 1;
    for (uint32_t next = 10; value >= next; next *= 10) digits++;
    return put_digits(to, (uint32_t)value, digits);
}

static char *put_microseconds(char *to, uint64_t nanoseconds)
{
    return put_digits(PUT(put_number(to, nanoseconds / 1000), "."), (uint32_t)(nanoseconds % 1000), 3);
}

static char *put_extent(char *to, uint64_t x, uint64_t y, uint64_t z)
{
    return PUT(put_number(PUT(put_number(PUT(put_number(PUT(to, "["), x), ","), y), ","), z), "]");
}

#define PUT_EXTENT(to, extent) put_extent(to, (extent)[0], (extent)[1], (extent)[2])

/* The inside of a JSON string, cut between characters once it has `most` bytes. */
static char *put_escaped(char *to, const char *text, size_t most)
{
    const char *const limit = to + most;
    while (*text && to < limit) {
        if ((unsigned char)*text >= 0x80) {
            to = gw_impl_put_utf8(to, &text);
            continue;
        }
        if (*text == '"' || *text == '\\') *to++ = '\\';
        *to++ = (char)((unsigned char)*text < ' ' ? ' ' : *text);
        text++;
    }
    return to;
}

/* A file's name and its folder's, which tell two kernels of one name apart. */
static const char *short_path(const char *path)
{
    const char *const last = strrchr(path, '/');
    const char *const before = last ? memrchr(path, '/', (size_t)(last - path)) : NULL;
    return before ? before + 1 : path;
}

static char *put_args(char *to, const trace_subject *subject)
{
    to = PUT(put_escaped(PUT(to, ",\"args\":{\"device\":\""), subject->device->name, MAX_NAME), "\"");
    if (subject->kernel)
        to = PUT(put_escaped(PUT(to, ",\"file\":\""), short_path(subject->kernel->module->file), MAX_NAME),
                 "\"");
    const char *const prefix = subject->kernel ? gw_core_origin_of(subject->kernel).prefix : "";
    if (*prefix) to = PUT(put_escaped(PUT(to, ",\"prefix\":\""), prefix, MAX_NAME), "\"");
    if (subject->variant)
        to = PUT(put_escaped(PUT(to, ",\"variant\":\""), subject->variant->params, MAX_NAME), "\"");
    if (subject->loaded) {
        to = put_escaped(PUT(to, ",\"engine\":\""), subject->loaded->engine, MAX_NAME);
        to = PUT_EXTENT(PUT(to, "\",\"global_size\":"), subject->geometry.global_size);
        to = PUT_EXTENT(PUT(to, ",\"num_groups\":"), subject->geometry.num_groups);
        to = PUT_EXTENT(PUT(to, ",\"group_size\":"), subject->geometry.group_size);
        to = put_number(PUT(to, ",\"shared_bytes\":"), subject->loaded->resources.static_shared_bytes +
                                                           subject->geometry.dynamic_shared_bytes);
    } else if (subject->bytes) {
        to = put_number(PUT(to, ",\"bytes\":"), subject->bytes);
    }
    return PUT(to, "}");
}

static char *put_place(char *to, uint32_t track)
{
    return put_number(PUT(put_number(PUT(to, "\",\"pid\":"), (uint64_t)trace.process), ",\"tid\":"), track);
}

/* At most LENGTH_BYTES: a long time gives up its decimals. */
static char *put_length(char *to, uint64_t length)
{
    to = PUT(to, ",\"dur\":");
    return PUT(length < UINT64_C(10000000000) ? put_microseconds(to, length)
                                              : put_number(to, length / 1000 % UINT64_C(100000000000)),
               "}");
}

static char *put_start(char *to, char phase, uint64_t start)
{
    *to++ = phase;
    return put_microseconds(PUT(to, "\",\"ts\":"), start);
}

/* ---- Events; the caller holds the lock ---- */

static gw_status open_locked(void)
{
    const char *const setting = secure_getenv("GW_TRACE");
    const gw_status status = setting && *setting ? gw_core_trace_file_open(setting) : GW_OK;
    if (status != GW_OK) return status;
    trace.state = setting && *setting ? ON : OFF;
    if (trace.state == OFF) return GW_OK;
    trace.file++;
    trace.events = trace.tracks = 0;
    trace.process = getpid();
    uint64_t position;
    char *to = gw_core_trace_file_reserve(&position);
    to = put_place(PUT(to, "{\"name\":\"process_name\",\"ph\":\"M"), 0);
    to = put_escaped(PUT(to, ",\"args\":{\"name\":\""), program_invocation_short_name, MAX_NAME);
    gw_core_trace_file_commit(PUT(to, "\"}}"));
    return GW_OK;
}

__attribute__((cold)) static void introduce(trace_track *track)
{
    if (trace.state == ON_BUT_FORKED) {
        message earlier;
        gw_core_save_error(&earlier);
        if (open_locked() != GW_OK) trace.state = OFF;
        gw_core_restore_error(&earlier);
    }
    track->file = trace.file;
    track->number = ++trace.tracks;
    uint64_t position;
    char *to = gw_core_trace_file_reserve(&position);
    if (!to) return;
    to = PUT(put_place(PUT(to, "{\"name\":\"thread_name\",\"ph\":\"M"), track->number),
             ",\"args\":{\"name\":\"");
    to = track->device ? put_escaped(PUT(to, "queue on "), track->device->name, MAX_NAME)
                       : PUT(to, "host thread");
    gw_core_trace_file_commit(PUT(to, "\"}}"));
}

/* Gives the start of an event, or NULL. */
static char *reserve(trace_track *track, uint64_t *position)
{
    if (track->file != trace.file) introduce(track);
    return gw_core_trace_file_reserve(position);
}

/* All but the times. */
static char *put_head(char *to, const trace_track *track, const trace_subject *subject)
{
    static const char *const categories[] = {"launch", "copy", "fill", "wait", "load", "tune", "call"};
    unsigned hash = 0;
    for (const char *c = subject->name; *c; c++) hash = hash * 31 + (unsigned char)*c;
    memory *const latest = &trace.latest[hash % REMEMBERED];
    const bool repeats = ++trace.events > FULL_EVENTS && latest->unloads == gw_core_unloads &&
                         memcmp(&latest->subject, subject, sizeof *subject) == 0;
    if (repeats && latest->head_bytes && latest->track == track->number)
        return mempcpy(to, latest->head, latest->head_bytes);

    char *end = put_escaped(PUT(to, "{\"name\":\""), subject->name, MAX_NAME);
    end = put_place(stpcpy(PUT(end, "\",\"cat\":\""), categories[subject->category]), track->number);
    end = PUT(repeats ? end : put_args(end, subject), ",\"ph\":\"");
    latest->subject = *subject;
    latest->unloads = gw_core_unloads;
    latest->track = track->number;
    latest->head_bytes = repeats && end <= to + sizeof latest->head ? (uint32_t)(end - to) : 0;
    memcpy(latest->head, to, latest->head_bytes);
    return end;
}

/* ---- Entry points ---- */

gw_status gw_core_trace_start(bool *is_on)
{
    lock_trace();
    const gw_status status = trace.state == UNDECIDED ? open_locked() : GW_OK;
    *is_on = trace.state >= ON;
    unlock_trace();
    return status;
}

trace_span gw_core_trace_begin(trace_track *track, const trace_subject *subject)
{
    if (!track) track = &thread_track;
    trace_span span = {0};
    lock_trace();
    char *const event = reserve(track, &span.position);
    if (event) {
        char *const times = put_head(event, track, subject);
        span.position += (uint64_t)(times - event);
        span.file = trace.file;
        span.start = gw_core_now();
        char *const end = put_start(times, 'B', span.start);
        span.start_bytes = (uint32_t)(end - times);
        *end = '}';
        memset(end + 1, ' ', LENGTH_BYTES); /* one to spare, as a later start may have another digit */
        gw_core_trace_file_commit(end + 1 + LENGTH_BYTES);
    }
    unlock_trace();
    return span;
}

void gw_core_trace_end(const trace_span *span)
{
    if (!span->position) return;
    char text[LENGTH_BYTES];
    const size_t bytes = (size_t)(put_length(text, gw_core_now() - span->start) - text);
    lock_trace();
    if (span->file == trace.file) {
        gw_core_trace_file_overwrite(span->position + span->start_bytes, text, bytes);
        gw_core_trace_file_overwrite(span->position, "X", 1);
    }
    unlock_trace();
}

void gw_core_trace_place(const trace_span *span, uint64_t start, uint64_t length)
{
    char text[64];
    const size_t bytes = (size_t)(put_length(put_start(text, 'X', start), length) - text);
    lock_trace();
    if (span->file == trace.file) gw_core_trace_file_overwrite(span->position, text, bytes);
    unlock_trace();
}

void gw_core_trace_moment(const trace_subject *subject)
{
    const uint64_t now = gw_core_now();
    uint64_t position;
    lock_trace();
    char *const event = reserve(&thread_track, &position);
    if (event)
        gw_core_trace_file_commit(
            PUT(put_start(put_head(event, &thread_track, subject), 'X', now), ",\"dur\":0}"));
    unlock_trace();
}

/* `start` is the event up to the end of its category. */
static void trace_message(const char *start, const gw_device *device, const char *field, const char *text)
{
    uint64_t position;
    lock_trace();
    char *to = reserve(&thread_track, &position);
    if (to) {
        to = put_place(stpcpy(to, start), thread_track.number);
        to = put_escaped(PUT(to, ",\"args\":{\"device\":\""), device->name, MAX_NAME);
        to = put_escaped(PUT(stpcpy(PUT(to, "\",\""), field), "\":\""), text, MESSAGE_BYTES);
        to = put_microseconds(PUT(to, "\"},\"ph\":\"i\",\"ts\":"), gw_core_now());
        gw_core_trace_file_commit(PUT(to, "}"));
    }
    unlock_trace();
}

void gw_core_trace_failure(const gw_device *device)
{
    trace_message("{\"name\":\"queue failed\",\"cat\":\"failure", device, "message", gw_last_error());
}

void gw_core_trace_note(const gw_device *device, const char *text)
{
    trace_message("{\"name\":\"note\",\"cat\":\"note", device, "text", text);
}

/* A signal handler may call exit while its thread holds the lock; the blanks then stay. */
__attribute__((destructor(101))) static void trim_at_exit(void)
{
    if (pthread_mutex_trylock(&lock) != 0) return;
    gw_core_trace_file_trim();
    unlock_trace();
}

static void leave_parents_file(void)
{
    if (trace.state >= ON) {
        gw_core_trace_file_abandon();
        trace.state = ON_BUT_FORKED;
        trace.file++;
    }
    unlock_trace();
}

AROUND_FORKS(lock_trace, unlock_trace, leave_parents_file)
