#include "process.h"

#include "jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_MILLISECONDS = 1000 };

struct process {
    process *older;
    const char *program;
    volatile sig_atomic_t pid; /* 0 once it has ended */
    int output;
    process_result result;
};

bool process_verbose;
static process *volatile newest;

/* The commands and all that they start form a process group. Its leader only waits for this process to close
 * a pipe, as it does however it ends, and then ends the group. */
static volatile sig_atomic_t leader, leaders_parent;
static int to_leader;

static _Noreturn void lead_group(int from_parent)
{
    /* Whoever reads this command's output waits for every copy of it to close. */
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (file != from_parent) close(file);
    char nothing;
    while (read(from_parent, &nothing, 1) < 0 && errno == EINTR) continue;
    kill(-getpid(), SIGTERM);
    poll(NULL, 0, GRACE_MILLISECONDS);
    kill(-getpid(), SIGKILL);
    _exit(EXIT_SUCCESS);
}

static void start_group(void)
{
    jobs_open();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) fail("cannot create a pipe: %s", strerror(errno));
    /* The leader takes no signal that can be blocked. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[1]);
        lead_group(ends[0]);
    }
    if (pid < 0 || setpgid(pid, pid) != 0) fail("cannot start a process: %s", strerror(errno));
    close(ends[0]);
    to_leader = ends[1];
    leader = pid;
    leaders_parent = getpid();
    atexit(process_stop_all);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static int count_running(void)
{
    int running = 0;
    for (const process *child = newest; child; child = child->older) running += child->pid != 0;
    return running;
}

static void wait_for_any(void)
{
    siginfo_t ended = {0};
    waitid(P_PGID, (id_t)leader, &ended, WEXITED | WNOWAIT);
    process *chosen = NULL;
    for (process *child = newest; child; child = child->older)
        if (child->pid && (!chosen || child->pid == ended.si_pid)) chosen = child;
    if (chosen) process_wait(chosen);
}

static process *make_room_for(const char *program)
{
    if (leaders_parent != getpid()) start_group();
    while (!jobs_take(count_running())) wait_for_any();
    process *const child = allocate(1, sizeof *child);
    child->program = program;
    child->output = memfd_create("output", MFD_CLOEXEC);
    if (child->output < 0) fail("cannot run %s: %s", program, strerror(errno));
    return child;
}

static process *enlist(process *child, pid_t pid)
{
    child->pid = pid;
    child->older = newest;
    newest = child;
    return child;
}

string_list environment_with(const string_list *additions)
{
    string_list all = {0};
    if (additions) list_extend(&all, additions);
    const size_t added = all.count;
    for (char **entry = environ; *entry; entry++) {
        bool replaced = false;
        for (size_t i = 0; i < added; i++)
            replaced |= strncmp(all.items[i], *entry, strcspn(*entry, "=") + 1) == 0;
        if (!replaced) list_add(&all, *entry);
    }
    list_add(&all, NULL);
    return all;
}

process *process_start(const string_list *command, const string_list *environment)
{
    process *const child = make_room_for(command->items[0]);
    if (process_verbose) fprintf(stderr, "%s\n", join_list(command, " "));

    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, child->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setpgroup(&attributes, leader);
    const int error = posix_spawnp(&pid, child->program, &actions, &attributes, (char *const *)command->items,
                                   (char *const *)environment_with(environment).items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error) fail("cannot run %s: %s", child->program, strerror(error));
    return enlist(child, pid);
}

process *process_fork(const char *name, bool (*work)(void *), void *context)
{
    process *const child = make_room_for(name);
    fflush(NULL);
    const pid_t pid = fork();
    if (pid < 0) fail("cannot start %s: %s", name, strerror(errno));
    setpgid(pid, leader); /* in both, whichever comes first */
    if (pid > 0) return enlist(child, pid);
    close(to_leader);
    for (int number = 1; number < SIGSYS; number++)
        if (signal(number, SIG_DFL) == SIG_IGN) signal(number, SIG_IGN);
    dup2(child->output, STDOUT_FILENO);
    dup2(child->output, STDERR_FILENO);
    _exit(work(context) ? EXIT_SUCCESS : EXIT_FAILURE);
}

process_result process_wait(process *child)
{
    if (!child->pid) return child->result;
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0)
        if (errno != EINTR) fail("cannot wait for %s: %s", child->program, strerror(errno));
    child->pid = 0;
    jobs_give_back(count_running());

    const off_t size = lseek(child->output, 0, SEEK_END);
    char *output = allocate(size < 0 ? 1 : (size_t)size + 1, 1);
    if (size < 0 || pread(child->output, output, (size_t)size, 0) != size)
        fail("cannot read what %s printed: %s", child->program, strerror(errno));
    close(child->output);
    if (WIFSIGNALED(status))
        output = format_text("%s%s: error: %s was ended by a signal: %s\n", output,
                             program_invocation_short_name, child->program, strsignal(WTERMSIG(status)));
    child->result = (process_result){WIFEXITED(status) && WEXITSTATUS(status) == 0, output};
    return child->result;
}

const char *process_finish(process *child)
{
    const process_result result = process_wait(child);
    if (result.succeeded) return result.output;
    if (!*result.output) fail("%s failed without a message", child->program);
    fputs(result.output, stderr);
    exit(EXIT_FAILURE);
}

void process_stop_all(void)
{
    if (leaders_parent != getpid()) return;
    kill(-leader, SIGTERM);
    /* They get a moment to remove their temporary files. */
    int waited = 0;
    for (const process *child = newest; child; child = child->older)
        while (child->pid && waitpid(child->pid, NULL, WNOHANG) == 0 && waited++ < GRACE_MILLISECONDS)
            poll(NULL, 0, 1);
    kill(-leader, SIGKILL);
    leaders_parent = 0;
    while (waitpid(-leader, NULL, 0) > 0) continue;
    for (process *child = newest; child; child = child->older) child->pid = 0;
    jobs_give_back(0);
}

bool program_exists(const char *program)
{
    if (strchr(program, '/')) return access(program, X_OK) == 0;
    const char *const path = getenv("PATH");
    const string_list folders = split_text(path ? path : "/usr/bin:/bin", ":");
    for (size_t i = 0; i < folders.count; i++)
        if (access(format_text("%s/%s", folders.items[i], program), X_OK) == 0) return true;
    return false;
}
