/* Runs compilers, without a shell, and keeps what they print. */
#ifndef GW_SUPPORT_PROCESS_H
#define GW_SUPPORT_PROCESS_H

#include "support.h"

typedef struct process process;

typedef struct process_result {
    bool succeeded;
    const char *output; /* standard output and error together, and the signal where one killed it */
} process_result;

/* Whether each command is printed before it starts. */
extern bool process_verbose;

/* Starts command->items[0], looking for it in PATH. `environment` holds NAME=VALUE additions, or is NULL.
 * Where jobs.h allows no more of these, first waits for one to end. */
process *process_start(const string_list *command, const string_list *environment);
/* Likewise runs `work` in a copy of this process, which must have no other threads. */
process *process_fork(const char *name, bool (*work)(void *), void *context);
process_result process_wait(process *child);
/* Waits, and returns the output. Where the command failed, prints that instead and exits with status 1. */
const char *process_finish(process *child);
/* Ends the commands that still run, and all that they started. The same happens however this process ends.
 * Safe in a signal handler. */
void process_stop_all(void);

/* This environment, with the NAME=VALUE `additions` (or NULL) in place of their namesakes. */
string_list environment_with(const string_list *additions);
/* Whether `program` names an executable, by its path or in PATH. */
bool program_exists(const char *program);

#endif
