#include "signals.h"

#include "findings.h"
#include "launch.h"
#include "order.h"
#include "queue.h"
#include "report.h"
#include "scalar.h"
#include "sites.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pid_t first_process;

/* ---- Signals ---- */

static _Noreturn void end_task(int number, const void *address)
{
    const bool is_overflow = number == SIGSEGV && gw_cpu_scalar_is_overflow(address);
    call_stack stack = gw_check_task->caller;
    if (gw_check_task->kind == LAUNCH) gw_check_capture_stack(&stack);
    finding *const found = gw_check_add_finding(is_overflow ? STACK_OVERFLOW : CRASH, 0,
                                                record_now(gw_check_number_stack(&stack), PLAIN_READ));
    if (found && is_overflow) {
        found->parties->action = "call";
        gw_check_add_detail(found, ", past the %d KiB that an item has for its private data",
                            GW_CPU_STACK_BYTES / 1024);
    } else if (found) {
        found->parties->action = number == SIGFPE   ? "integer division by zero (or of the least value by -1)"
                                 : number == SIGILL ? "trap"
                                                    : "segmentation fault";
        if (number == SIGSEGV)
            found->hint =
                "Look for a bad pointer given to printf, or host memory that was freed before the wait.";
    }
    gw_check_abandon_task();
}

/* The C library may read for a kernel, as printf does a string. */
static bool admit_task(const void *address)
{
    region *const memory = gw_check_region_near(address);
    return memory && !memory->is_open && !memory->is_freed && gw_check_open_region(memory);
}

/* The access then goes ahead, so that the program can reach its next wait. */
static bool admit_host(const void *address)
{
    gw_check_lock();
    region *const memory = gw_check_region_near(address);
    const bool is_barred = memory && (memory->kind == DEVICE_MEMORY || memory->is_freed);
    call_stack stack;
    if (is_barred) gw_check_capture_stack(&stack);
    finding *const found =
        is_barred && !memory->is_open ? gw_check_add_host_finding(HOST_ACCESS, "access", &stack) : NULL;
    if (found) {
        gw_check_add_location(found, memory, offset_in(memory, address));
        if (memory->is_freed) found->hint = "This memory has been freed.";
        gw_check_settle_findings(gw_check_deliver);
    }
    const bool is_admitted = is_barred && gw_check_open_region(memory);
    gw_check_unlock();
    return is_admitted;
}

static bool on_fault(int number, const void *address)
{
    const int error = errno;
    const bool is_inside = gw_check_is_inside();
    const bool is_resolved = number == SIGSEGV && (is_inside ? admit_task(address) : admit_host(address));
    if (!is_resolved && is_inside && gw_check_task) end_task(number, address);
    errno = error;
    return is_resolved;
}

void gw_check_watch_host(void)
{
    first_process = getpid();
    pthread_atfork(gw_check_lock, gw_check_unlock, gw_check_unlock);
    gw_cpu_intercept_faults(on_fault);
}

/* ---- For `gridwork check` only ---- */

void gw_check_note_refusal(void)
{
    if (!gw_check_has_log()) return;
    call_stack stack;
    gw_check_capture_stack(&stack);
    gw_check_lock();
    gw_check_log_refusal(&stack);
    gw_check_unlock();
}

static void find_leaks(void)
{
    for (const region *memory = NULL; (memory = gw_check_next_region(memory));) {
        if (!is_allocation(memory) || memory->is_freed) continue;
        finding *const found = gw_check_add_host_finding(LEAK, "allocation", &memory->allocated_by);
        if (!found) continue;
        size_t count = 0, bytes = 0;
        for (const region *other = memory; other; other = gw_check_next_region(other))
            if (is_allocation(other) && !other->is_freed &&
                site_of(gw_check_number_stack(&other->allocated_by)) == found->parties->site_number)
                count++, bytes += other->bytes;
        gw_check_add_detail(found, ", of %zu bytes in %zu block%s, was never freed", bytes, count,
                            count == 1 ? "" : "s");
    }
}

/* It runs after the program's exit handlers, and frees nothing. A forked child owns none of this. */
__attribute__((destructor)) static void log_what_is_left(void)
{
    if (getpid() != first_process || !gw_check_has_log() || gw_check_is_inside()) return;
    gw_check_lock();
    gw_check_find_missing_waits();
    find_leaks();
    gw_check_settle_findings(NULL);
    gw_check_unlock();
}
