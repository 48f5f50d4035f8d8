/* The user's program, and how each pass starts it on a device. */
#ifndef GW_COMPARE_PROGRAM_H
#define GW_COMPARE_PROGRAM_H

#include "child.h"

typedef struct program {
    string_list command;
    double timeout_seconds;
    bool shows_output;
} program;

/* `settings` are further NAME=VALUEs. */
static inline child *start_program(const program *user, const char *device, const string_list *settings,
                                   double timeout_seconds)
{
    string_list environment = {0};
    list_add(&environment, format_text("GW_DEVICE=%s", device));
    list_extend(&environment, settings);
    return child_start(&(child_options){.command = &user->command,
                                        .environment = &environment,
                                        .timeout_seconds = timeout_seconds,
                                        .hides_output = !user->shows_output,
                                        .replays_input = true});
}

#endif
