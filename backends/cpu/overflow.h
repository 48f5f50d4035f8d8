/* Catches the fault that a fiber's stack overflow causes. */
#ifndef GW_CPU_OVERFLOW_H
#define GW_CPU_OVERFLOW_H

#include <stdbool.h>

enum { GW_CPU_SIGNAL_STACK_BYTES = 64 * 1024 };

/* From now on `on_fault`, which is the same in every call, sees the address of each segmentation fault. If it
 * returns, the fault goes to whatever handled it before. The calling thread's faults are handled on
 * `signal_stack`, unless it already has one. */
void gw_cpu_watch_faults(void (*on_fault)(const void *address), void *signal_stack);
/* Call it once. From then on `on_fault` sees each such fault first, and SIGFPE and SIGILL too. It returns
 * true to try the instruction again. */
void gw_cpu_intercept_faults(bool (*on_fault)(int number, const void *address));
/* The thread that watched calls this before it frees `signal_stack`. */
void gw_cpu_retire_signal_stack(const void *signal_stack);

#endif
