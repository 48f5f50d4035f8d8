#include "fiber.h"

#include "scalar.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* Both are multiples of any page size. Stacks start at different offsets into the stagger, because their top
 * frames would otherwise compete for the same few cache sets. */
enum { GUARD_BYTES = 64 * 1024, STAGGER_BYTES = 64 * 1024, STAGGER_STEP = 5 * 64 };
enum { MAPPING_BYTES = GUARD_BYTES + GW_CPU_STACK_BYTES + STAGGER_BYTES };

static atomic_size_t fiber_count;

/* ---- AddressSanitizer ---- */

/* Weak, because a sanitized program may load a backend that was built without. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's own names */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom,
                                                          size_t bytes);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_bottom,
                                                           size_t *old_bytes);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *address, size_t bytes);
/* NOLINTEND(bugprone-reserved-identifier) */

static void announce_arrival(gw_cpu_fiber *self)
{
    if (!__sanitizer_finish_switch_fiber) return;
    gw_cpu_fiber *previous = self->sanitizer.resumed_by;
    __sanitizer_finish_switch_fiber(self->sanitizer.fake_stack, &previous->sanitizer.bottom,
                                    &previous->sanitizer.bytes);
}

/* Frames that never returned still have their red zones. */
static void forget_frames(gw_cpu_fiber *fiber)
{
    const uintptr_t deepest = (uintptr_t)fiber->sanitizer.deepest_frame;
    if (!deepest || !__asan_unpoison_memory_region) return;
    const char *bottom = fiber->mapping + GUARD_BYTES;
    /* After an overflow, the fiber was left from the signal stack. */
    const bool on_own_stack = deepest >= (uintptr_t)bottom && deepest < (uintptr_t)fiber->top;
    const char *from = on_own_stack ? fiber->sanitizer.deepest_frame : bottom;
    __asan_unpoison_memory_region(from, (size_t)(fiber->top - from));
}

/* ---- Switching ---- */

static void start(gw_cpu_fiber *self)
{
    announce_arrival(self);
    self->body();
}

#ifdef GW_CPU_PORTABLE_FIBERS

/* makecontext passes only ints. */
static _Thread_local gw_cpu_fiber *arriving;

static void start_arriving(void)
{
    start(arriving);
}

static void lay_out_start(gw_cpu_fiber *fiber)
{
    getcontext(&fiber->context);
    fiber->context.uc_stack.ss_sp = fiber->mapping + GUARD_BYTES;
    fiber->context.uc_stack.ss_size = (size_t)(fiber->top - (fiber->mapping + GUARD_BYTES));
    fiber->context.uc_link = NULL;
    makecontext(&fiber->context, start_arriving, 0);
}

static void gw_cpu_swap_stacks(gw_cpu_fiber *to, gw_cpu_fiber *from)
{
    enum { FRAME_BYTES = 512 };
    from->stack_pointer = (char *)__builtin_frame_address(0) - FRAME_BYTES;
    arriving = to;
    swapcontext(&from->context, &to->context);
}

#else

/* Saves the registers that a callee must keep, and leaves `to` in place as the argument of start(). Fibers
 * share the thread's floating-point modes. */
__attribute__((visibility("hidden"))) void gw_cpu_swap_stacks(gw_cpu_fiber *to, gw_cpu_fiber *from);

#define ASSEMBLY_FUNCTION(name, body)                                                        \
    __asm__(".pushsection .text\n.p2align 4\n.globl " name "\n.hidden " name "\n.type " name \
            ", %function\n" name ":\n" body "\n.size " name ", .-" name "\n.popsection")

#ifdef __x86_64__

ASSEMBLY_FUNCTION("gw_cpu_swap_stacks",
                  "pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15\n"
                  "movq %rsp, (%rsi); movq (%rdi), %rsp\n"
                  "popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp\n"
                  "ret");

typedef struct first_frame {
    uint64_t saved_registers[6];
    void (*resume_at)(gw_cpu_fiber *);
    void *caller; /* NULL ends a backtrace */
} first_frame;
#define FIRST_FRAME {.resume_at = start}

#else

ASSEMBLY_FUNCTION("gw_cpu_swap_stacks",
                  "stp x19, x30, [sp, #-160]!; stp x20, x21, [sp, #16]; stp x22, x23, [sp, #32]\n"
                  "stp x24, x25, [sp, #48]; stp x26, x27, [sp, #64]; stp x28, x29, [sp, #80]\n"
                  "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]\n"
                  "stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
                  "mov x2, sp; str x2, [x1]; ldr x2, [x0]; mov sp, x2\n"
                  "ldp d14, d15, [sp, #144]; ldp d12, d13, [sp, #128]\n"
                  "ldp d10, d11, [sp, #112]; ldp d8, d9, [sp, #96]\n"
                  "ldp x28, x29, [sp, #80]; ldp x26, x27, [sp, #64]; ldp x24, x25, [sp, #48]\n"
                  "ldp x22, x23, [sp, #32]; ldp x20, x21, [sp, #16]; ldp x19, x30, [sp], #160\n"
                  "ret");

/* Jumps to x19 with no return address, which ends a backtrace. */
__attribute__((visibility("hidden"))) void gw_cpu_enter_stack(void);
ASSEMBLY_FUNCTION("gw_cpu_enter_stack", "mov x16, x19; mov x30, xzr; br x16");

typedef struct first_frame {
    void (*x19)(gw_cpu_fiber *);
    void (*x30)(void);
    uint64_t other_registers[18];
} first_frame;
#define FIRST_FRAME {.x19 = start, .x30 = gw_cpu_enter_stack}

#endif

static void lay_out_start(gw_cpu_fiber *fiber)
{
    first_frame *frame = (first_frame *)fiber->top - 1;
    *frame = (first_frame)FIRST_FRAME;
    fiber->stack_pointer = frame;
}

#endif

__attribute__((noinline)) static void switch_and_announce(gw_cpu_fiber *from, gw_cpu_fiber *to)
{
    to->sanitizer.resumed_by = from;
    from->sanitizer.deepest_frame = __builtin_frame_address(0);
    __sanitizer_start_switch_fiber(&from->sanitizer.fake_stack, to->sanitizer.bottom, to->sanitizer.bytes);
    gw_cpu_swap_stacks(to, from);
    announce_arrival(from);
}

void gw_cpu_fiber_switch(gw_cpu_fiber *from, gw_cpu_fiber *to)
{
    if (__sanitizer_start_switch_fiber)
        switch_and_announce(from, to);
    else
        gw_cpu_swap_stacks(to, from);
}

void gw_cpu_fiber_restart(gw_cpu_fiber *fiber, void (*body)(void))
{
    forget_frames(fiber);
    fiber->body = body;
    lay_out_start(fiber);
}

/* ---- Copies. They lose their frames' red zones ---- */

static size_t stack_in_use(const gw_cpu_fiber *fiber)
{
    return (size_t)(fiber->top - (const char *)fiber->stack_pointer);
}

size_t gw_cpu_fiber_saved_bytes(const gw_cpu_fiber *fiber)
{
    return sizeof *fiber + stack_in_use(fiber);
}

char *gw_cpu_fiber_save(gw_cpu_fiber *fiber, char *to)
{
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(fiber->stack_pointer, stack_in_use(fiber));
    return mempcpy(mempcpy(to, fiber, sizeof *fiber), fiber->stack_pointer, stack_in_use(fiber));
}

const char *gw_cpu_fiber_load(gw_cpu_fiber *fiber, const char *from)
{
    forget_frames(fiber);
    memcpy(fiber, from, sizeof *fiber);
    memcpy(fiber->stack_pointer, from + sizeof *fiber, stack_in_use(fiber));
    return from + gw_cpu_fiber_saved_bytes(fiber);
}

/* ---- Stacks ---- */

bool gw_cpu_fiber_create(gw_cpu_fiber *fiber, unsigned number)
{
    char *mapping = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) return false;
    if (mprotect(mapping, GUARD_BYTES, PROT_NONE) != 0) {
        munmap(mapping, MAPPING_BYTES);
        return false;
    }
    memset(fiber, 0, sizeof *fiber);
    fiber->mapping = mapping;
    fiber->top = mapping + MAPPING_BYTES - number * STAGGER_STEP % STAGGER_BYTES;
    fiber->sanitizer.bottom = mapping + GUARD_BYTES;
    fiber->sanitizer.bytes = MAPPING_BYTES - GUARD_BYTES;
    fiber_count++;
    return true;
}

void gw_cpu_fiber_destroy(gw_cpu_fiber *fiber)
{
    forget_frames(fiber);
    munmap(fiber->mapping, MAPPING_BYTES);
    fiber_count--;
}

size_t gw_cpu_fiber_count(void)
{
    return fiber_count;
}

bool gw_cpu_fiber_guard_holds(const gw_cpu_fiber *fiber, const void *address)
{
    return (uintptr_t)address - (uintptr_t)fiber->mapping < GUARD_BYTES;
}
