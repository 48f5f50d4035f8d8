#include "trace_file.h"

#include "arithmetic.h"
#include "rank.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPENING "[\n{\"name\":\"process_labels\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"labels\":\"rank %u\"}}"
#define SEPARATOR ",\n"
#define CLOSING "\n]\n"
#define LENGTH(text) (sizeof(text) - 1)

/* The room that is always kept takes an event, and after it one that says why the trace stops. */
enum { ROOM_BYTES = MAX_EVENT_BYTES + 512, LEAST_STEP = 16 * 1024, MOST_STEP = 256 * 1024 };

static struct {
    int descriptor;
    char *window; /* maps the file from window_start to its end */
    uint64_t window_start, bytes;
    uint64_t cursor; /* the end of the last event */
    uint64_t max_bytes;
    bool is_growing, stays_trimmed;
} file = {.descriptor = -1};

static pid_t first_process;

__attribute__((constructor(101))) static void note_first_process(void)
{
    first_process = getpid();
}

static char *at(uint64_t position)
{
    return file.window + (position - file.window_start);
}

static void unmap(void)
{
    if (file.window) munmap(file.window, file.bytes - file.window_start);
    file.window = NULL;
}

/* Returns an errno. The blocks are allocated first, as a store to a mapping cannot report a full disk. */
static int grow(void)
{
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), start = divide_down(file.cursor, page) * page;
    const uint64_t bytes =
        divide_up(file.bytes + min64(max64(file.bytes, LEAST_STEP), MOST_STEP), page) * page;
    if (bytes > file.max_bytes) return EFBIG;
    int error = posix_fallocate(file.descriptor, (off_t)file.bytes, (off_t)(bytes - file.bytes));
    char *const window =
        error ? MAP_FAILED
              : mmap(NULL, bytes - start, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, (off_t)start);
    if (window == MAP_FAILED) {
        error = error ? error : errno;
        return ftruncate(file.descriptor, (off_t)file.bytes) == 0 ? error : errno;
    }
#ifdef MADV_POPULATE_WRITE
    madvise(window, bytes - start, MADV_POPULATE_WRITE);
#endif
    memset(window + (file.bytes - start), ' ', bytes - file.bytes);
    unmap();
    file.window = window;
    file.window_start = start;
    file.bytes = bytes;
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
    file.cursor = file.bytes = 0;
    const int error = file.descriptor < 0 || ftruncate(file.descriptor, 0) != 0 ? errno : grow();
    if (error) {
        gw_core_trace_file_abandon();
        return gw_fail(GW_ERROR_INVALID, "GW_TRACE: cannot write %s: %s", path, strerror(error));
    }
    file.is_growing = true;
    gw_core_trace_file_commit(at(0) + snprintf(at(0), ROOM_BYTES, OPENING, getpid(), gw_core_job_rank()));
    return GW_OK;
}

/* ---- Writing ---- */

static void cut(void)
{
    if (!file.window || ftruncate(file.descriptor, (off_t)(file.cursor + LENGTH(CLOSING))) != 0) return;
    unmap();
    file.bytes = file.cursor + LENGTH(CLOSING);
}

static char *next_event(void)
{
    return at(file.cursor) + LENGTH(SEPARATOR);
}

void gw_core_trace_file_commit(char *end)
{
    memcpy(end, CLOSING, LENGTH(CLOSING));
    if (file.cursor > 0) memcpy(at(file.cursor), SEPARATOR, LENGTH(SEPARATOR));
    file.cursor = file.window_start + (uint64_t)(end - file.window);
    if (file.stays_trimmed) cut();
}

__attribute__((cold)) static bool make_room(void)
{
    const int error = grow();
    if (!error) return true;
    file.is_growing = false;
    if (!file.window) return false;
    gw_core_trace_file_commit(
        next_event() +
        snprintf(next_event(), ROOM_BYTES - MAX_EVENT_BYTES,
                 "{\"name\":\"trace stopped\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"errno\":%d}}", getpid(),
                 error));
    return false;
}

char *gw_core_trace_file_reserve(uint64_t *position)
{
    if (!file.is_growing || (file.bytes - file.cursor < ROOM_BYTES && !make_room())) return NULL;
    *position = file.cursor + LENGTH(SEPARATOR);
    return next_event();
}

void gw_core_trace_file_overwrite(uint64_t position, const char *text, size_t bytes)
{
    if (file.window && position >= file.window_start)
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
    unmap();
    if (file.descriptor >= 0) close(file.descriptor);
    file.descriptor = -1;
    file.is_growing = false;
}
