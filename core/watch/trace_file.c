#include "watch/trace_file.h"

#include "arithmetic.h"
#include "watch/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_EVENT "{\"name\":\"process_labels\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"labels\":\"rank %u\"}}"
#define SEPARATOR ",\n"
#define CLOSING "\n]"
#define LENGTH(text) (sizeof(text) - 1)

/* The room that is always kept takes an event, and after it one that says why the trace stops. */
enum { ROOM_BYTES = MAX_EVENT_BYTES + 1024, LEAST_STEP = 16 * 1024, MOST_STEP = 1024 * 1024 };

/* A mapping of the file from `start` to `end`. */
typedef struct window {
    char *data;
    uint64_t start, end;
} window;

/* Makes the file longer. New pages cost more than the events that fill them, so in a long trace a thread does
 * this ahead of time. */
typedef struct growth {
    uint64_t from; /* the file's size */
    window fresh, stale;
    int error;
    bool has_thread;
    pthread_t thread;
} growth;

static struct {
    int descriptor;
    window mapped;
    growth next;
    uint64_t cursor; /* the end of the last event */
    uint64_t max_bytes;
    bool is_growing, stays_trimmed;
} file = {.descriptor = -1};

/* An event enters the file in one copy, so a signal seldom finds half of one there. */
static char draft[ROOM_BYTES];
static pid_t first_process;

__attribute__((constructor(101))) static void note_first_process(void)
{
    first_process = getpid();
}

static char *at(uint64_t position)
{
    return file.mapped.data + (position - file.mapped.start);
}

static char *next_event(void)
{
    return draft + LENGTH(SEPARATOR);
}

static void unmap(window *old)
{
    if (old->data) munmap(old->data, old->end - old->start);
    old->data = NULL;
}

/* ---- Growing ---- */

/* Writing the blanks keeps the file valid throughout, and reports a full disk, which a store cannot. */
static int write_blanks(uint64_t from, uint64_t to)
{
    static char blanks[64 * 1024];
    if (!blanks[0]) memset(blanks, ' ', sizeof blanks);
    while (from < to) {
        const ssize_t written = pwrite(file.descriptor, blanks, min64(to - from, sizeof blanks), (off_t)from);
        if (written < 0) return errno;
        from += (uint64_t)written;
    }
    return 0;
}

static void *prepare(void *context)
{
    growth *const job = context;
    window *const fresh = &job->fresh;
    unmap(&job->stale);
    job->error = fresh->end > file.max_bytes ? EFBIG : write_blanks(job->from, fresh->end);
    if (job->error) return NULL;
    const size_t bytes = fresh->end - fresh->start;
    char *const data =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, (off_t)fresh->start);
    job->error = data == MAP_FAILED ? errno : 0;
    if (job->error) return NULL;
    fresh->data = data;
#ifdef MADV_POPULATE_WRITE
    madvise(data, bytes, MADV_POPULATE_WRITE);
#endif
    /* The blanks belong inside the array: Perfetto, which reads in pieces, refuses a piece after the bracket.
     */
    data[bytes - 1] = ']';
    if (job->from > 0) data[job->from - 1 - fresh->start] = ' ';
    return NULL;
}

/* The next window starts early enough to hold wherever this one's events end. */
static growth plan_growth(window stale)
{
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), size = file.mapped.end;
    const uint64_t end = divide_up(size + min64(max64(size, LEAST_STEP), MOST_STEP), page) * page;
    return (growth){
        size, {NULL, divide_down(size - min64(size, ROOM_BYTES), page) * page, end}, stale, .error = 0};
}

static bool start_thread(growth *job)
{
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    const bool started = pthread_create(&job->thread, NULL, prepare, job) == 0;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return started;
}

/* Returns whether a thread had been at work. */
static bool await_thread(void)
{
    if (!file.next.has_thread) return false;
    pthread_join(file.next.thread, NULL);
    file.next.has_thread = false;
    return true;
}

/* Returns an errno. */
static int grow(void)
{
    if (!await_thread()) {
        file.next = plan_growth((window){0});
        prepare(&file.next);
    }
    if (file.next.error) return file.next.error;
    const window stale = file.mapped;
    file.mapped = file.next.fresh;
    file.next = plan_growth(stale);
    file.next.has_thread = file.mapped.end >= MOST_STEP && !file.stays_trimmed && start_thread(&file.next);
    if (!file.next.has_thread) unmap(&file.next.stale);
    return 0;
}

/* ---- Opening ---- */

/* Puts `mark` before the extension. */
static void mark_path(char path[PATH_MAX], const char *setting, const char *mark)
{
    const char *const slash = strrchr(setting, '/'), *const name = slash ? slash + 1 : setting;
    const char *dot = strrchr(name, '.');
    if (!dot || dot == name) dot = name + strlen(name);
    snprintf(path, PATH_MAX, "%.*s%s%s", (int)(dot - setting), setting, mark, dot);
}

static int create_own(char path[PATH_MAX], const char *model)
{
    for (unsigned attempt = 0;; attempt++) {
        char mark[32];
        if (attempt == 0)
            snprintf(mark, sizeof mark, ".%d", getpid());
        else
            snprintf(mark, sizeof mark, ".%d-%u", getpid(), attempt);
        mark_path(path, model, mark);
        const int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
}

static int create(char path[PATH_MAX], const char *setting, bool is_folder)
{
    if (is_folder) {
        char model[PATH_MAX];
        snprintf(model, sizeof model, "%s/%.64s.json", setting, program_invocation_short_name);
        return create_own(path, model);
    }
    if (getpid() != first_process) return create_own(path, setting);

    char mark[32] = "";
    if (gw_core_job_rank() > 0) snprintf(mark, sizeof mark, ".rank%u", gw_core_job_rank());
    mark_path(path, setting, mark);
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    /* The lock lasts as long as the process that writes the file. */
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return descriptor;
    close(descriptor);
    return create_own(path, setting);
}

static gw_status read_limit(void)
{
    const char *const setting = getenv("GW_TRACE_MAX_MIB");
    file.max_bytes = UINT64_MAX;
    if (!setting || !*setting) return GW_OK;
    file.max_bytes = saturating_multiply(strtoull(setting, NULL, 10), 1 << 20);
    if (file.max_bytes > 0 && setting[strspn(setting, "0123456789")] == '\0') return GW_OK;
    return gw_fail(GW_ERROR_INVALID, "GW_TRACE_MAX_MIB is '%.64s', not a whole number from 1 up", setting);
}

gw_status gw_core_trace_file_open(const char *setting)
{
    if (read_limit() != GW_OK) return GW_ERROR_INVALID;
    struct stat status;
    const bool exists = stat(setting, &status) == 0;
    if (exists && !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return gw_fail(GW_ERROR_INVALID, "GW_TRACE: %s is neither a regular file nor a folder", setting);

    char path[PATH_MAX];
    file.descriptor = create(path, setting, exists && S_ISDIR(status.st_mode));
    file.cursor = 0;
    file.mapped = (window){0};
    const int error = file.descriptor < 0 || ftruncate(file.descriptor, 0) != 0 ? errno : grow();
    if (error) {
        gw_core_trace_file_abandon();
        return gw_fail(GW_ERROR_INVALID, "GW_TRACE: cannot write %s: %s", path, strerror(error));
    }
    file.is_growing = true;
    gw_core_trace_file_commit(
        next_event() + snprintf(next_event(), MAX_EVENT_BYTES, FIRST_EVENT, getpid(), gw_core_job_rank()));
    return GW_OK;
}

/* ---- Writing ---- */

static void cut(void)
{
    const uint64_t size = file.cursor + LENGTH(CLOSING);
    if (await_thread()) unmap(&file.next.fresh);
    if (!file.mapped.data || ftruncate(file.descriptor, (off_t)size) != 0) return;
    memcpy(at(file.cursor), CLOSING, LENGTH(CLOSING));
    unmap(&file.mapped);
    file.mapped.end = size;
}

void gw_core_trace_file_commit(const char *end)
{
    memcpy(draft, file.cursor > 0 ? SEPARATOR : "[\n", LENGTH(SEPARATOR));
    memcpy(at(file.cursor), draft, (size_t)(end - draft));
    file.cursor += (uint64_t)(end - draft);
    /* Another core wrote the blanks, and the caller's unlock waits for every store. */
    __builtin_prefetch(at(file.cursor) + 384, 1);
    __builtin_prefetch(at(file.cursor) + 448, 1);
    if (file.stays_trimmed) cut();
}

__attribute__((cold)) static bool make_room(void)
{
    const int earlier = errno, error = grow();
    errno = earlier;
    if (!error) return true;
    file.is_growing = false;
    if (!file.mapped.data) return false;
    gw_core_trace_file_commit(
        next_event() +
        snprintf(next_event(), ROOM_BYTES - MAX_EVENT_BYTES,
                 "{\"name\":\"trace stopped\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"errno\":%d}}", getpid(),
                 error));
    return false;
}

char *gw_core_trace_file_reserve(uint64_t *position)
{
    if (!file.is_growing || (file.mapped.end - file.cursor < ROOM_BYTES && !make_room())) return NULL;
    *position = file.cursor + LENGTH(SEPARATOR);
    return next_event();
}

void gw_core_trace_file_overwrite(uint64_t position, const char *text, size_t bytes)
{
    if (file.mapped.data && position >= file.mapped.start)
        memcpy(at(position), text, bytes);
    else if (pwrite(file.descriptor, text, bytes, (off_t)position) < 0)
        file.is_growing = false;
}

void gw_core_trace_file_trim(void)
{
    file.stays_trimmed = true;
    cut();
}

void gw_core_trace_file_abandon(void)
{
    unmap(&file.mapped);
    file.next.has_thread = false;
    if (file.descriptor >= 0) close(file.descriptor);
    file.descriptor = -1;
    file.is_growing = false;
}
