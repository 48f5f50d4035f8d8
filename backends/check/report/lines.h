/* Call stacks, and the lines of the user's source that they pass through. */
#ifndef GW_CHECK_LINES_H
#define GW_CHECK_LINES_H

#include <stddef.h>
#include <stdint.h>

enum { STACK_DEPTH = 16, PLACE_DEPTH = 3 };

/* Each address is within a call, the innermost first. A zero ends a short stack. */
typedef struct call_stack {
    uintptr_t addresses[STACK_DEPTH];
} call_stack;

/* A line and then those that called it. Lines of Gridwork and of the system's libraries are left out. */
typedef struct place {
    struct source_line {
        const char *file; /* lasts for good */
        unsigned number;
    } lines[PLACE_DEPTH];
    size_t count; /* zero where the code has no debug information */
} place;

/* The calling thread's. It passes through a signal handler's frame. */
void gw_check_capture_stack(call_stack *stack);
/* Slow on its first use. */
place gw_check_place_of(const call_stack *stack);

#endif
