/* The first device's snapshots are stored while they fit the disk limit, and the other device's are compared
 * with them. So the two runs follow each other where they can, as a wrapper script may need. Otherwise the
 * first is held at the limit until the other catches up, and they go on in step. */
#include "verify.h"

#include "progress.h"
#include "workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { FIRST, OTHER };
enum { BUFFER_BYTES = 64 * 1024 };

/* One queue of one run. */
typedef struct stream {
    FILE *connection; /* NULL once it has ended */
    char *buffer;
    gw_snapshot head;
    bool has_head; /* its process now waits for an answer */
    double head_time;
    uint64_t heads, fingerprint;
    struct stream *partner;
    /* Where the first run's snapshots are in the store, and how many have been compared. */
    off_t *stored;
    size_t stored_count, compared;
} stream;

typedef struct run {
    child *process;
    int listener;
    const char *socket_path;
    stream **streams; /* the first run keeps all, the other only those that may have more to say */
    size_t stream_count;
    stream **open; /* which have a connection */
    size_t open_count;
} run;

typedef struct session {
    const program *user;
    verify_rules *rules;
    const column *columns[2];
    run runs[2];
    FILE *store;
    uint64_t stored_bytes, disk_bytes;
    bool is_full;
    double last_news, patience;
    verdict *result;
} session;

/* ---- Runs ---- */

static void start_run(session *s, int side)
{
    const char *const name = side == FIRST ? "first" : "other";
    run *const r = &s->runs[side];
    *r = (run){.socket_path = workspace_path("%s", name)};
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(r->socket_path) >= sizeof address.sun_path) {
        static int folder = -1;
        if (folder < 0) folder = open(workspace_folder(), O_PATH | O_CLOEXEC);
        r->socket_path = format_text("/proc/%d/fd/%d/%s", getpid(), folder, name);
    }
    snprintf(address.sun_path, sizeof address.sun_path, "%s", r->socket_path);
    r->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (r->listener < 0 || bind(r->listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(r->listener, SOMAXCONN) != 0)
        fail("cannot listen at %s: %s", r->socket_path, strerror(errno));

    string_list settings = {0};
    LIST_ADD(&settings, "GW_TRACE=", format_text("GW_SNAPSHOT_SOCKET=%s", r->socket_path));
    r->process = start_program(s->user, s->columns[side]->device, &settings, 0);
    s->last_news = monotonic_seconds();
}

static void hang_up(run *r, size_t index)
{
    stream *const ended = r->open[index];
    fclose(ended->connection);
    free(ended->buffer);
    ended->connection = NULL;
    ended->has_head = false;
    memmove(&r->open[index], &r->open[index + 1], (--r->open_count - index) * sizeof(stream *));
}

static bool is_over(const run *r)
{
    return r->process && child_outcome(r->process) && r->open_count == 0;
}

/* The programs go on unwatched, and so clean up after themselves. */
static void release_runs(session *s)
{
    for (run *r = s->runs; r < s->runs + 2; r++) {
        if (!r->process || r->listener < 0) continue;
        unlink(r->socket_path);
        close(r->listener);
        r->listener = -1;
        while (r->open_count) hang_up(r, r->open_count - 1);
    }
    const double deadline = monotonic_seconds() + s->patience;
    for (const run *r = s->runs; r < s->runs + 2; r++)
        while (r->process && !child_outcome(r->process)) {
            children_poll(NULL, 0, 1);
            if (monotonic_seconds() > deadline) children_time_out(s->patience);
        }
}

/* ---- Listening ---- */

static void accept_stream(run *r)
{
    const int connection = accept4(r->listener, NULL, NULL, SOCK_CLOEXEC);
    stream *const fresh = allocate(1, sizeof *fresh);
    fresh->connection = connection < 0 ? NULL : fdopen(connection, "r");
    if (!fresh->connection) fail("cannot take the program's connection: %s", strerror(errno));
    fresh->buffer = malloc(BUFFER_BYTES);
    setvbuf(fresh->connection, fresh->buffer, _IOFBF, BUFFER_BYTES);
    *APPEND(r->streams, r->stream_count) = fresh;
    *APPEND(r->open, r->open_count) = fresh;
}

static bool read_head(stream *from)
{
    gw_snapshot *const head = &from->head;
    gw_snapshot fresh;
    if (fread(&fresh.version, sizeof fresh.version, 1, from->connection) != 1) return false;
    if (fresh.version != GW_SNAPSHOT_VERSION)
        fail("the program uses another version of Gridwork; verify it with the gridwork command of that "
             "version");
    if (fread((char *)&fresh + sizeof fresh.version, sizeof fresh - sizeof fresh.version, 1,
              from->connection) != 1)
        return false;
    *head = fresh;
    head->kernel[sizeof head->kernel - 1] = head->variant[sizeof head->variant - 1] = '\0';
    head->file[sizeof head->file - 1] = head->failure[sizeof head->failure - 1] = '\0';
    if (from->heads++ == 0) from->fingerprint = head->fingerprint;
    from->head_time = monotonic_seconds();
    return from->has_head = true;
}

static void answer(stream *waiting)
{
    waiting->has_head = false;
    send(fileno(waiting->connection), "", 1, MSG_NOSIGNAL);
}

static void listen_once(session *s)
{
    struct pollfd files[2 + s->runs[FIRST].open_count + s->runs[OTHER].open_count], *file = files;
    for (const run *r = s->runs; r < s->runs + 2; r++) {
        *file++ = (struct pollfd){.fd = r->process ? r->listener : -1, .events = POLLIN};
        for (size_t i = 0; i < r->open_count; i++)
            *file++ = (struct pollfd){.fd = r->open[i]->has_head ? -1 : fileno(r->open[i]->connection),
                                      .events = POLLIN};
    }
    children_poll(files, COUNT_OF(files), 1);

    for (run *r = s->runs + 2; r-- > s->runs;) {
        const bool has_exited = r->process && child_outcome(r->process);
        for (size_t i = r->open_count; i-- > 0;) {
            const bool has_news = (--file)->revents != 0;
            if (has_news) s->last_news = monotonic_seconds();
            if (has_exited || (has_news && !read_head(r->open[i]))) hang_up(r, i);
        }
        if ((--file)->revents && !has_exited) accept_stream(r);
    }
}

/* ---- The store ---- */

static void store_snapshot(session *s, stream *from)
{
    if (fseeko(s->store, (off_t)s->stored_bytes, SEEK_SET) == 0)
        fwrite(&from->head, sizeof from->head, 1, s->store);
    char chunk[BUFFER_BYTES];
    for (uint64_t left = from->head.view_bytes; left > 0;) {
        const size_t bytes = fread(chunk, 1, left < sizeof chunk ? left : sizeof chunk, from->connection);
        if (bytes == 0) { /* The process has ended. */
            from->has_head = false;
            return;
        }
        fwrite(chunk, 1, bytes, s->store);
        left -= bytes;
    }
    if (fflush(s->store) != 0 || ferror(s->store))
        fail("cannot write in %s: %s; lower --max-disk, or set TMPDIR", workspace_folder(), strerror(errno));
    *APPEND(from->stored, from->stored_count) = (off_t)s->stored_bytes;
    s->stored_bytes += sizeof from->head + from->head.view_bytes;
    answer(from);
}

static void store_what_fits(session *s)
{
    const run *const first = &s->runs[FIRST];
    for (size_t i = 0; i < first->open_count && !s->is_full; i++) {
        stream *const from = first->open[i];
        if (!from->has_head) continue;
        s->is_full = sizeof from->head + from->head.view_bytes > s->disk_bytes - s->stored_bytes;
        if (!s->is_full) store_snapshot(s, from);
    }
}

static bool has_next(const stream *first)
{
    return first->compared < first->stored_count || first->has_head;
}

/* `head` is room for a stored one. */
static snapshot_source next_snapshot(const session *s, stream *first, gw_snapshot *head)
{
    if (first->compared == first->stored_count) return (snapshot_source){&first->head, first->connection};
    if (fseeko(s->store, first->stored[first->compared++], SEEK_SET) != 0 ||
        fread(head, sizeof *head, 1, s->store) != 1)
        fail("cannot read back a snapshot in %s", workspace_folder());
    return (snapshot_source){head, s->store};
}

/* ---- Comparing ---- */

/* Says that the side launches `head`'s kernel when the other side has stopped launching. */
static bool launches_more(const session *s, int side, const gw_snapshot *head)
{
    verdict *const result = s->result;
    const child_result *const ended = child_outcome(s->runs[!side].process);
    const bool has_failed = ended && !ended->succeeded;
    result->outcome = has_failed ? NOT_VERIFIED : LAUNCHES_DIFFER;
    result->summary = format_text("%s is %s on %s, but on %s %s", launch_text(result->launches + 1, head),
                                  head->kernel, result->labels[side], result->labels[!side],
                                  has_failed ? format_text("the program %s before it", ended->ending)
                                             : "that queue launches nothing more");
    return false;
}

static bool first_launches_more(const session *s, stream *first)
{
    gw_snapshot head;
    return launches_more(s, FIRST, next_snapshot(s, first, &head).head);
}

/* Threads and processes start in any order, so a queue with the same first input is the best match. While the
 * first run goes on, one may yet appear. */
static void find_partner(const session *s, stream *other)
{
    const double grace_seconds = 0.3;
    const run *const first = &s->runs[FIRST];
    stream *best = NULL;
    for (size_t i = 0; i < first->stream_count && !(best && best->fingerprint == other->fingerprint); i++) {
        stream *const free = first->streams[i];
        if (free->partner || !has_next(free) || free->head.rank != other->head.rank) continue;
        if (!best || free->fingerprint == other->fingerprint) best = free;
    }
    if (!best || (best->fingerprint != other->fingerprint && !is_over(first) &&
                  monotonic_seconds() < other->head_time + grace_seconds))
        return;
    best->partner = other;
    other->partner = best;
}

/* These return false once there is a verdict. */
static bool advance_stream(session *s, stream *other)
{
    if (other->has_head && !other->partner) find_partner(s, other);
    stream *const first = other->partner;
    if (!other->has_head)
        return other->connection || !first || !has_next(first) || first_launches_more(s, first);
    if (!first || !has_next(first))
        return (first ? first->connection != NULL : !is_over(&s->runs[FIRST])) ||
               launches_more(s, OTHER, &other->head);

    gw_snapshot head;
    const snapshot_source sources[2] = {next_snapshot(s, first, &head), {&other->head, other->connection}};
    if (!compare_snapshots(sources, s->rules, s->result)) return false;
    if (sources[FIRST].head == &first->head) answer(first);
    answer(other);
    s->last_news = monotonic_seconds();
    return true;
}

static bool advance(session *s)
{
    run *const other = &s->runs[OTHER];
    size_t kept = 0;
    for (size_t i = 0; i < other->stream_count; i++) {
        stream *const next = other->streams[i];
        /* Whether a crash ended it is known only once the program has. */
        if (next->connection || child_outcome(other->process) || !next->partner || !has_next(next->partner) ||
            monotonic_seconds() > s->last_news + 1) {
            if (!advance_stream(s, next)) return false;
            if (!next->connection && !(next->partner && next->partner->connection)) continue;
        }
        other->streams[kept++] = next;
    }
    other->stream_count = kept;
    if (!is_over(other)) return true;
    const run *const first = &s->runs[FIRST];
    for (size_t i = 0; i < first->stream_count; i++)
        if (has_next(first->streams[i])) return first_launches_more(s, first->streams[i]);
    return !is_over(first);
}

static void compare_runs(session *s)
{
    double shown = 0;
    for (bool goes_on = true; goes_on;) {
        if (!s->runs[OTHER].process && (s->is_full || is_over(&s->runs[FIRST]))) start_run(s, OTHER);
        listen_once(s);
        store_what_fits(s);
        goes_on = !s->runs[OTHER].process || advance(s);
        const double now = monotonic_seconds();
        if (goes_on && now > s->last_news + s->patience) {
            s->result->outcome = NOT_VERIFIED;
            s->result->summary =
                format_text("after launch %" PRIu64 " nothing happened for %g s: the program hangs, or "
                            "spreads its launches over queues in another way on each device",
                            s->result->launches, s->patience);
            children_time_out(s->patience);
            return;
        }
        if (now < shown + 0.2) continue;
        update_progress("Verifying %s against %s: %" PRIu64 " launches compared", s->result->labels[OTHER],
                        s->result->labels[FIRST], s->result->launches);
        shown = now;
    }
}

static void conclude(const session *s)
{
    verdict *const result = s->result;
    if (result->summary) return;
    if (result->launches == 0) {
        result->outcome = NOT_VERIFIED;
        result->summary =
            "no launch was reported; a wrapper has to pass on GW_SNAPSHOT_SOCKET, and run the program "
            "on this machine";
        return;
    }
    if (!result->has_compared_output) {
        result->outcome = NOT_VERIFIED;
        result->summary = format_text("nothing was compared in %" PRIu64
                                      " launch%s: all that the kernels write is ignored, or is "
                                      "not memory from Gridwork that their arguments lead to",
                                      result->launches, result->launches == 1 ? "" : "es");
        return;
    }
    string_list exceptions = {0};
    for (const rule *r = s->rules->items; r != END_OF(s->rules->items, s->rules->count); r++)
        if (r->has_matched) list_add(&exceptions, r->option);
    if (exceptions.count)
        list_add(&result->details, format_text("Except as set by %s", join_list(&exceptions, " ")));
    const tolerance allowed = tolerance_for(s->rules, NULL, NULL);
    const char *const share = allowed.relative >= 0
                                  ? format_text("%g", allowed.relative)
                                  : format_text("%g for float and %g for double",
                                                relative_tolerance(allowed, GW_VALUE_FLOAT, sizeof(float)),
                                                relative_tolerance(allowed, GW_VALUE_FLOAT, sizeof(double)));
    result->summary =
        format_text("%" PRIu64 " launch%s, with a relative tolerance of %s%s", result->launches,
                    result->launches == 1 ? "" : "es", share,
                    allowed.absolute >= 0 ? format_text(" and an absolute one of %g", allowed.absolute) : "");
}

/* The first run's snapshots serve again where they all fitted. */
static void verify_pair(session *s)
{
    show_progress("Verifying %s against %s", s->result->labels[OTHER], s->result->labels[FIRST]);
    run *const first = &s->runs[FIRST];
    s->runs[OTHER] = (run){0};
    if (first->process && !s->is_full && !child_outcome(first->process)->timed_out) {
        for (size_t i = 0; i < first->stream_count; i++) {
            first->streams[i]->partner = NULL;
            first->streams[i]->compared = 0;
        }
    } else {
        s->stored_bytes = 0;
        s->is_full = false;
        start_run(s, FIRST);
    }
    compare_runs(s);
    release_runs(s);
    conclude(s);
}

static double program_seconds(const column *timed)
{
    double longest = 0;
    for (size_t i = 0; i < timed->timing_count; i++) longest = fmax(longest, timed->timings[i].total);
    return longest;
}

void verify(const program *user, verify_rules *rules, uint64_t disk_bytes, results *all, size_t count)
{
    const column **usable = NULL;
    size_t usable_count = 0;
    double longest = 0;
    for (const column *c = all->columns; c != END_OF(all->columns, count); c++) {
        if (c->timing_count && !c->timed_out) *APPEND(usable, usable_count) = c;
        longest = fmax(longest, program_seconds(c));
    }
    if (usable_count == 0) return;
    if (count == 1) *APPEND(usable, usable_count) = all->columns;

    const char *const path = workspace_path("snapshots");
    session s = {.user = user,
                 .rules = rules,
                 .store = fopen(path, "w+e"),
                 .disk_bytes = disk_bytes,
                 .patience = user->timeout_seconds > 0 ? user->timeout_seconds : ceil(60 + 10 * longest)};
    if (!s.store) fail("cannot write %s: %s", path, strerror(errno));
    unlink(path);
    for (size_t i = 1; i < usable_count; i++) {
        s.columns[FIRST] = usable[0];
        s.columns[OTHER] = usable[i];
        s.result = APPEND(all->verdicts, all->verdict_count);
        s.result->labels[FIRST] = usable[0]->label;
        s.result->labels[OTHER] =
            count == 1 ? format_text("%s (run again)", usable[i]->label) : usable[i]->label;
        verify_pair(&s);
        if (count == 1)
            list_add(&s.result->details, "There was only one device. To compare both sub-group widths: -d "
                                         "cpu,like=sm_90 -d cpu,like=gfx942");
    }
    fclose(s.store);
    clear_progress();
    warn_of_idle_rules(rules, all->columns, count);
}
