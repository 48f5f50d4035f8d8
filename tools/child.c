/* The program stays in this command's process group, so the terminal treats both as one job. This command
 * adopts the orphans among its descendants, and so finds all of them among its own children in the end. */
#include "child.h"

#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { KEPT_BYTES = 2048, KEPT_LINES = 12, CHUNK_BYTES = 64 * 1024, MAX_RUNNING = 2, FILES_EACH = 2 };

struct child {
    pid_t pid;         /* 0 once it has ended */
    int output, input; /* our ends, or -1 */
    off_t input_sent;
    double started, timeout;
    size_t kept_bytes;
    char kept[KEPT_BYTES];
    child_result result;
};

static child *running[MAX_RUNNING];
static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
static struct sigaction earlier_actions[NSIG];
static sigset_t first_mask;
static char children_path[64];

/* What has been read of the standard input. It is read only as a child takes it, as it may never end. */
static struct {
    int file;
    off_t bytes;
    bool is_whole;
} recording;

double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* ---- Ending descendants; this part runs in signal handlers ---- */

static size_t list_children(pid_t *pids, size_t capacity)
{
    char text[4096];
    const int file = open(children_path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, sizeof text);
    if (file >= 0) close(file);
    size_t count = 0;
    pid_t pid = 0;
    for (ssize_t i = 0; i < length && count < capacity; i++) {
        if (text[i] == ' ') pids[count++] = pid;
        pid = text[i] == ' ' ? 0 : pid * 10 + (text[i] - '0');
    }
    return count;
}

/* Each is asked once, so that a launcher can stop its remote ranks, and those that stay are killed. */
static void end_descendants(void)
{
    enum { MOST = 512, GRACE_MILLISECONDS = 1000, STEP_MILLISECONDS = 10 };
    pid_t pids[MOST], asked[MOST];
    size_t count, asked_count = 0;
    for (int waited = 0; waited < 3 * GRACE_MILLISECONDS && (count = list_children(pids, MOST)) > 0;
         waited += STEP_MILLISECONDS) {
        for (size_t i = 0; i < count; i++) {
            size_t at = 0;
            while (at < asked_count && asked[at] != pids[i]) at++;
            if (waited >= GRACE_MILLISECONDS || at == MOST)
                kill(pids[i], SIGKILL);
            else if (at == asked_count)
                kill(asked[asked_count++] = pids[i], SIGTERM);
        }
        poll(NULL, 0, STEP_MILLISECONDS);
        for (size_t i = 0; i < count; i++) waitpid(pids[i], NULL, WNOHANG);
    }
}

static void end_running(void)
{
    if (running[0] || running[1]) end_descendants();
}

static void at_fatal_signal(int number)
{
    end_running();
    sigaction(number, &earlier_actions[number], NULL);
    raise(number);
}

static void interrupt_poll(int number)
{
    (void)number;
}

/* ---- Starting ---- */

static void prepare_once(void)
{
    if (children_path[0]) return;
    snprintf(children_path, sizeof children_path, "/proc/self/task/%d/children", getpid());
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    atexit(end_running);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction *const earlier = &earlier_actions[fatal_signals[i]];
        sigaction(fatal_signals[i], NULL, earlier);
        if (earlier->sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = at_fatal_signal}, NULL);
    }
    /* Blocked outside ppoll, so that no ending slips in just before it. */
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, &first_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = interrupt_poll, .sa_flags = SA_RESTART}, NULL);

    recording.is_whole = isatty(STDIN_FILENO) || fcntl(STDIN_FILENO, F_GETFD) < 0;
    recording.file = memfd_create("input", MFD_CLOEXEC);
    if (recording.file < 0) fail("cannot keep the standard input: %s", strerror(errno));
}

/* Gives the child's end, which is 0 for reading or 1 for writing. Ours does not block. */
static int open_pipe(int their_end, int *ours)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) fail("cannot create a pipe: %s", strerror(errno));
    *ours = ends[!their_end];
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    return ends[their_end];
}

static void close_end(int *file)
{
    if (*file >= 0) close(*file);
    *file = -1;
}

child *child_start(const child_options *options)
{
    prepare_once();
    if (running[0] && running[1]) fail("at most %d programs run at once", MAX_RUNNING);
    child *const program = allocate(1, sizeof *program);
    *program = (child){.output = -1, .input = -1, .timeout = options->timeout_seconds};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int input = options->replays_input ? open_pipe(0, &program->input) : -1;
    int output = options->hides_output ? open_pipe(1, &program->output) : -1;
    if (input >= 0) posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    for (int to = STDOUT_FILENO; output >= 0 && to <= STDERR_FILENO; to++)
        posix_spawn_file_actions_adddup2(&actions, output, to);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &first_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    fflush(NULL);
    const char *const name = options->command->items[0];
    char *const *const environment = (char *const *)environment_with(options->environment).items;
    running[running[0] != NULL] = program;
    program->started = monotonic_seconds();
    int error = posix_spawnp(&program->pid, name, &actions, &attributes,
                             (char *const *)options->command->items, environment);
    if (error == ENOEXEC) { /* a script with no #! line, which a shell would run */
        string_list command = {0};
        LIST_ADD(&command, "sh", "-c", "\"$0\" \"$@\"");
        list_extend(&command, options->command);
        error = posix_spawn(&program->pid, "/bin/sh", &actions, &attributes, (char *const *)command.items,
                            environment);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close_end(&input);
    close_end(&output);
    if (error)
        fail("cannot run %s: %s%s", name, strerror(error),
             !strchr(name, '/') && access(name, X_OK) == 0 ? format_text("; write ./%s", name) : "");
    return program;
}

/* ---- Serving ---- */

/* Returns whether there may be more right now. */
static bool keep_output(child *program)
{
    char chunk[CHUNK_BYTES];
    const ssize_t length = read(program->output, chunk, sizeof chunk);
    if (length == 0) close_end(&program->output);
    if (length <= 0) return false;
    const size_t fresh = length < KEPT_BYTES ? (size_t)length : KEPT_BYTES;
    const size_t old = program->kept_bytes < KEPT_BYTES - fresh ? program->kept_bytes : KEPT_BYTES - fresh;
    memmove(program->kept, program->kept + program->kept_bytes - old, old);
    memcpy(program->kept + old, chunk + (size_t)length - fresh, fresh);
    program->kept_bytes = old + fresh;
    return true;
}

static const char *last_lines(const child *program)
{
    size_t start = program->kept_bytes;
    for (int lines = 0; start > 0; start--)
        if (program->kept[start - 1] == '\n' && start < program->kept_bytes && ++lines == KEPT_LINES) break;
    return copy_text(program->kept + start, program->kept_bytes - start);
}

static bool needs_more_input(const child *program)
{
    return program->input >= 0 && program->input_sent == recording.bytes;
}

static void record_input(void)
{
    char chunk[CHUNK_BYTES];
    const ssize_t length = read(STDIN_FILENO, chunk, sizeof chunk);
    if (length <= 0)
        recording.is_whole = length == 0 || errno != EAGAIN;
    else if (pwrite(recording.file, chunk, (size_t)length, recording.bytes) == length)
        recording.bytes += length;
    else
        fail("cannot keep the standard input: %s", strerror(errno));
}

static void send_input(child *program)
{
    char chunk[CHUNK_BYTES];
    const ssize_t length = pread(recording.file, chunk, sizeof chunk, program->input_sent);
    /* A program need not read its input. */
    struct sigaction earlier;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &earlier);
    const ssize_t sent = length < 0 ? -1 : write(program->input, chunk, (size_t)length);
    if (sent >= 0)
        program->input_sent += sent;
    else if (errno != EAGAIN)
        close_end(&program->input);
    sigaction(SIGPIPE, &earlier, NULL);
}

static void finish(child **slot, child_result result)
{
    child *const program = *slot;
    result.seconds = monotonic_seconds() - program->started;
    /* The count bounds this where a process that it left behind keeps printing. */
    for (int i = 0; i < 32 && program->output >= 0 && keep_output(program); i++) {
    }
    close_end(&program->output);
    close_end(&program->input);
    result.last_output = last_lines(program);
    program->result = result;
    program->pid = 0;
    *slot = NULL;
}

static child_result describe(int status)
{
    if (WIFSIGNALED(status))
        return (child_result){.status = 128 + WTERMSIG(status),
                              .ending = format_text("was ended by signal %d (%s)", WTERMSIG(status),
                                                    strsignal(WTERMSIG(status)))};
    const int code = WEXITSTATUS(status);
    const char *const meaning =
        code > 128 && code <= 128 + SIGSYS
            ? format_text(", which in a script means signal %d (%s)", code - 128, strsignal(code - 128))
            : "";
    return (child_result){.succeeded = code == 0,
                          .status = code,
                          .ending = format_text("exited with status %d%s", code, meaning)};
}

void children_time_out(double seconds)
{
    end_running();
    for (child **slot = running; slot < running + MAX_RUNNING; slot++)
        if (*slot)
            finish(slot,
                   (child_result){.timed_out = true,
                                  .status = 128 + SIGKILL,
                                  .ending = format_text("timed out after %g s, and was stopped", seconds)});
}

static void note_endings(void)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (child **slot = running; slot < running + MAX_RUNNING; slot++)
            if (*slot && (*slot)->pid == pid) finish(slot, describe(status));
    for (child **slot = running; slot < running + MAX_RUNNING; slot++)
        if (*slot && (*slot)->timeout > 0 && monotonic_seconds() > (*slot)->started + (*slot)->timeout)
            children_time_out((*slot)->timeout);
}

void children_poll(struct pollfd *files, size_t count, double seconds)
{
    /* A driver's thread may take the SIGCHLD, so this also looks now and then. */
    const double longest = 0.1;
    struct pollfd all[MAX_RUNNING * FILES_EACH + 1 + count];
    struct pollfd *const standard_input = &all[(size_t)MAX_RUNNING * FILES_EACH];
    *standard_input = (struct pollfd){.fd = -1, .events = POLLIN};
    for (size_t i = 0; i < MAX_RUNNING; i++) {
        child *const program = running[i];
        if (program && needs_more_input(program) && recording.is_whole) close_end(&program->input);
        if (program && needs_more_input(program)) standard_input->fd = STDIN_FILENO;
        all[i * FILES_EACH] = (struct pollfd){.fd = program ? program->output : -1, .events = POLLIN};
        all[i * FILES_EACH + 1] = (struct pollfd){
            .fd = program && !needs_more_input(program) ? program->input : -1, .events = POLLOUT};
    }
    for (size_t i = 0; i < count; i++)
        standard_input[1 + i] = (struct pollfd){.fd = files[i].fd, .events = files[i].events};

    sigset_t mask = first_mask;
    sigdelset(&mask, SIGCHLD);
    const struct timespec timeout = {.tv_nsec = (long)((seconds < longest ? seconds : longest) * 1e9)};
    if (ppoll(all, COUNT_OF(all), &timeout, &mask) < 0 && errno != EINTR)
        fail("cannot wait for the program: %s", strerror(errno));

    for (size_t i = 0; i < count; i++) files[i].revents = standard_input[1 + i].revents;
    if (standard_input->revents) record_input();
    for (size_t i = 0; i < MAX_RUNNING; i++) {
        if (running[i] && all[i * FILES_EACH].revents) keep_output(running[i]);
        if (running[i] && all[i * FILES_EACH + 1].revents) send_input(running[i]);
    }
    note_endings();
}

const child_result *child_outcome(const child *program)
{
    return program->pid ? NULL : &program->result;
}

const child_result *child_wait(child *program)
{
    while (program->pid) children_poll(NULL, 0, 1);
    return &program->result;
}
