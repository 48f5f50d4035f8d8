/* GNU make's jobserver, which Ninja 1.13 also speaks, is a pipe with a byte for each spare job. */
#include "jobs.h"

#include "support.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int limit = 1, server = -1;
static char tokens[CPU_SETSIZE];
static volatile sig_atomic_t token_count;

static bool is_pipe(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISFIFO(status->st_mode);
}

/* `name` is "fifo:PATH" or "READ,WRITE". make closes the latter for a recipe that is not marked with a plus.
 * A pipe is opened afresh, since the others' must go on blocking. */
static int open_server(const char *name)
{
    const string_list ends = split_text(name, ",");
    const bool is_named = starts_with(name, "fifo:");
    if (!is_named && ends.count != 2) return -1;
    const char *const path =
        is_named ? name + strlen("fifo:") : format_text("/proc/self/fd/%s", ends.items[0]);
    struct stat reading, writing;
    if (!is_pipe(path, &reading) ||
        !is_pipe(is_named ? path : format_text("/proc/self/fd/%s", ends.items[1]), &writing) ||
        reading.st_ino != writing.st_ino)
        return -1;
    return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

void jobs_open(void)
{
    cpu_set_t processors;
    limit = sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
    const char *const text = getenv("MAKEFLAGS"), *name = NULL;
    const string_list flags = split_text(text ? text : "", " ");
    for (size_t i = 0; i < flags.count && strcmp(flags.items[i], "--") != 0; i++) {
        const long asked = starts_with(flags.items[i], "-j") ? strtol(flags.items[i] + 2, NULL, 10) : 0;
        if (asked > 0 && asked < limit) limit = (int)asked;
        if (starts_with(flags.items[i], "--jobserver-auth=")) name = strchr(flags.items[i], '=') + 1;
    }
    server = name ? open_server(name) : -1;
    if (name && server < 0) limit = 1;
}

bool jobs_take(int running)
{
    if (running >= limit) return false;
    if (server < 0 || running <= token_count) return true;
    if (read(server, &tokens[token_count], 1) != 1) return false;
    token_count++;
    return true;
}

void jobs_give_back(int running)
{
    while (token_count > 0 && token_count >= running && write(server, &tokens[token_count - 1], 1) == 1)
        token_count--;
}
