/* Stacks that one thread switches between. */
#ifndef GW_CPU_FIBER_H
#define GW_CPU_FIBER_H

#include <stdbool.h>
#include <stddef.h>

/* Define GW_CPU_PORTABLE_FIBERS to use the slower ucontext.h everywhere. */
#if !defined(GW_CPU_PORTABLE_FIBERS) && \
    !(defined(__ELF__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__)))
#define GW_CPU_PORTABLE_FIBERS
#endif
#ifdef GW_CPU_PORTABLE_FIBERS
#include <ucontext.h>
#endif

/* A zeroed fiber stands for the thread's own stack. */
typedef struct gw_cpu_fiber {
#ifdef GW_CPU_PORTABLE_FIBERS
    ucontext_t context;
    void *stack_pointer; /* or a little below it */
#else
    void *stack_pointer; /* the switch expects it first */
#endif
    char *mapping;
    char *top;
    void (*body)(void);
    struct {
        const void *bottom;
        size_t bytes;
        void *fake_stack;
        const char *deepest_frame; /* when the fiber was last left */
        struct gw_cpu_fiber *resumed_by;
    } sanitizer;
} gw_cpu_fiber;

/* Maps a stack above a guard. Fibers that run together pass different numbers. On failure errno says why. */
bool gw_cpu_fiber_create(gw_cpu_fiber *fiber, unsigned number);
void gw_cpu_fiber_destroy(gw_cpu_fiber *fiber);
/* How many fibers exist, over all threads. */
size_t gw_cpu_fiber_count(void);

/* Drops whatever the fiber was doing; the next switch to it calls `body`, which must not return. */
void gw_cpu_fiber_restart(gw_cpu_fiber *fiber, void (*body)(void));
/* Suspends `from`, which is running, until something switches back to it. */
void gw_cpu_fiber_switch(gw_cpu_fiber *from, gw_cpu_fiber *to);

/* Copies of a suspended fiber, which only the same fiber can take back. Both give the end of the copy. */
size_t gw_cpu_fiber_saved_bytes(const gw_cpu_fiber *fiber);
char *gw_cpu_fiber_save(gw_cpu_fiber *fiber, char *to);
const char *gw_cpu_fiber_load(gw_cpu_fiber *fiber, const char *from);

/* Fetches what a suspended fiber will touch first. */
static inline void gw_cpu_fiber_prefetch(const gw_cpu_fiber *fiber)
{
#ifdef GW_CPU_PORTABLE_FIBERS
    __builtin_prefetch(&fiber->context);
#else
    for (size_t offset = 0; offset < 192; offset += 64)
        __builtin_prefetch((char *)fiber->stack_pointer + offset);
#endif
}

bool gw_cpu_fiber_guard_holds(const gw_cpu_fiber *fiber, const void *address);

#endif
