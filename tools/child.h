/* Runs the user's program, which may be a wrapper script, with a changed environment. A timeout, a signal
 * that ends this command, and its exit before the program's all end every process that the program started.
 */
#ifndef GW_TOOL_CHILD_H
#define GW_TOOL_CHILD_H

#include "support.h"

#include <poll.h>

typedef struct child child;

typedef struct child_options {
    const string_list *command;     /* items[0] is looked for in PATH */
    const string_list *environment; /* NAME=VALUE additions, or NULL */
    double timeout_seconds;         /* 0 is none */
    bool hides_output;              /* otherwise it prints where this command does */
    /* Every child with this reads the same input, which is this command's unless that is a terminal.
     * Otherwise the child inherits the standard input. */
    bool replays_input;
} child_options;

typedef struct child_result {
    bool succeeded, timed_out;
    int status; /* as a shell gives it: the exit status, or 128 plus the signal */
    /* Follows "the program": "exited with status 3", "was ended by signal 11 (Segmentation fault)". */
    const char *ending;
    const char *last_output; /* where it was hidden, its last lines; else "" */
    double seconds;
} child_result;

/* Call workspace_open first, if at all. Fails where the program cannot be started. */
child *child_start(const child_options *options);
/* NULL while it runs. */
const child_result *child_outcome(const child *program);
const child_result *child_wait(child *program);
static inline const child_result *child_run(const child_options *options)
{
    return child_wait(child_start(options));
}

/* As poll, while it serves all children. It may return early with nothing ready, as it does when one ends. */
void children_poll(struct pollfd *files, size_t count, double seconds);
/* Ends all children, which then count as timed out after `seconds`. */
void children_time_out(double seconds);

double monotonic_seconds(void);

#endif
