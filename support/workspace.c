#include "workspace.h"

#include "process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct staged_file {
    struct staged_file *next;
    const char *temporary, *destination;
} staged_file;

static const char *folder, *kept_prefix;
static staged_file *volatile staged;

static bool copy_file(const char *from, const char *to)
{
    const int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0) return false;
    const int out = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    ssize_t sent = out < 0 ? -1 : 1;
    while (sent > 0) sent = sendfile(out, in, NULL, (size_t)1 << 30);
    close(in);
    return out >= 0 && close(out) == 0 && sent == 0;
}

/* Runs in signal handlers too, so it cannot use readdir. */
static void remove_files(void)
{
    for (const staged_file *file = staged; file; file = file->next) unlink(file->temporary);
    const int directory = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) return;
    _Alignas(struct dirent64) char entries[4096];
    // NOLINTNEXTLINE(bugprone-signal-handler): a bare system call
    for (ssize_t size; (size = getdents64(directory, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < size; at += ((const struct dirent64 *)(entries + at))->d_reclen)
            unlinkat(directory, entries + at + offsetof(struct dirent64, d_name), 0);
    close(directory);
    rmdir(folder);
}

static void keep_files(void)
{
    DIR *const directory = opendir(folder);
    if (!directory) return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (entry->d_name[0] == '.') continue;
        const char *const kept = format_text("%s%s", kept_prefix, entry->d_name);
        if (!copy_file(workspace_path("%s", entry->d_name), kept))
            fprintf(stderr, "%s: warning: cannot keep %s: %s\n", program_invocation_short_name, kept,
                    strerror(errno));
    }
    closedir(directory);
}

static void at_exit(void)
{
    process_stop_all();
    if (kept_prefix) keep_files();
    remove_files();
}

static void at_signal(int number)
{
    process_stop_all();
    remove_files();
    raise(number);
}

static void make_folders(const char *path)
{
    if (access(path, F_OK) == 0) return;
    if (errno == ENOENT && strchr(path, '/')) make_folders(directory_of(path));
    if (mkdir(path, 0777) != 0 && errno != EEXIST) fail("cannot create %s: %s", path, strerror(errno));
}

void workspace_open(const char *stem, const char *keep_in)
{
    if (keep_in) {
        make_folders(keep_in);
        kept_prefix = format_text("%s/%s.", keep_in, stem);
    }
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    const char *const made = mkdtemp(format_text("%s/gwcc-XXXXXX", parent));
    folder = made ? real_path(made) : NULL;
    if (!folder) fail("cannot create a temporary folder in %s: %s", parent, strerror(errno));
    atexit(at_exit);

    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGABRT};
    const struct sigaction action = {.sa_handler = at_signal, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], &action, &before);
        if (before.sa_handler == SIG_IGN) sigaction(signals[i], &before, NULL);
    }
}

const char *workspace_folder(void)
{
    return folder;
}

const char *workspace_path(const char *format, ...)
{
    char name[NAME_MAX + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return format_text("%s/%s", folder, name);
}

void workspace_stage(const char *from, const char *to)
{
    struct stat status;
    if (stat(to, &status) == 0 && !S_ISREG(status.st_mode)) {
        /* Renaming would replace a device such as /dev/null. */
        size_t size = 0;
        const char *const data = read_file(from, &size);
        write_file(to, data, size);
        return;
    }
    staged_file *const file = allocate(1, sizeof *file);
    *file = (staged_file){staged, format_text("%s.%s", to, base_name(folder)), to};
    staged = file;
    if (!copy_file(from, file->temporary)) fail("cannot write %s: %s", to, strerror(errno));
}

void workspace_commit(void)
{
    for (; staged; staged = staged->next)
        if (rename(staged->temporary, staged->destination) != 0)
            fail("cannot write %s: %s", staged->destination, strerror(errno));
}
