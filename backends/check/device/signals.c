/* Faults that no hook foresaw: a task's crash, and the host touching device memory. */
#include "device.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static _Noreturn void end_task(checker *self, int number, const void *address)
{
    const bool is_overflow = number == SIGSEGV && gw_cpu_scalar_is_overflow(address);
    call_stack stack = self->order.running->caller;
    if (self->order.running->kind == LAUNCH) gw_check_capture_stack(&stack);
    finding *const found = gw_check_add_finding(
        &self->order, is_overflow ? STACK_OVERFLOW : CRASH, 0,
        record_now(&self->order, gw_check_number_stack(&self->reports.sites, &stack), PLAIN_READ));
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
    gw_check_abandon_task(&self->order);
}

/* The C library may read for a kernel, as printf does a string. */
static bool admit_task(checker *self, const void *address)
{
    region *const memory = gw_check_region_near(&self->space, address);
    return memory && !memory->is_open && !memory->is_freed && gw_check_open_region(&self->space, memory);
}

static void report_early_access(checker *self, const region *memory, const void *address, const task *copy)
{
    call_stack stack;
    gw_check_capture_stack(&stack);
    finding *const found = gw_check_add_host_finding(&self->reports, EARLY_ACCESS, "access", &stack);
    if (!found) return;
    gw_check_add_detail(found, ", before any wait for the copy");
    const place where =
        gw_check_place_of(&self->reports.sites, gw_check_number_stack(&self->reports.sites, &copy->caller));
    if (where.count) gw_check_add_detail(found, " at %s:%u", where.lines[0].file, where.lines[0].number);
    gw_check_add_detail(found, " that writes there");
    gw_check_add_location(&self->space, found, memory, offset_in(memory, address));
    gw_check_deliver_reports(self);
}

/* The access then goes ahead, so that the program can reach its next wait. */
static bool admit_host(checker *self, const void *address)
{
    const bool has_lock = gw_check_is_inside(self);
    if (!has_lock) gw_check_lock(self);
    region *const memory = gw_check_region_near(&self->space, address);
    const task *const copy = gw_check_breach_guards(self, address);
    if (copy) report_early_access(self, memory, address, copy);
    /* Another thread's wait may have ended the guard since the fault. */
    const bool was_guarded =
        copy || (memory && memory->kind == PINNED_MEMORY && !memory->is_freed && holds(memory, address, 1));
    const bool is_barred = memory && (memory->kind == DEVICE_MEMORY || memory->is_freed);
    call_stack stack;
    if (is_barred) gw_check_capture_stack(&stack);
    finding *const found = is_barred && !memory->is_open
                               ? gw_check_add_host_finding(&self->reports, HOST_ACCESS, "access", &stack)
                               : NULL;
    if (found) {
        gw_check_add_location(&self->space, found, memory, offset_in(memory, address));
        if (memory->is_freed) found->hint = "This memory has been freed.";
        gw_check_deliver_reports(self);
    }
    const bool is_admitted = is_barred && gw_check_open_region(&self->space, memory);
    if (!has_lock) gw_check_unlock(self);
    return is_admitted || was_guarded;
}

/* The thread that has the lock waits for this one, which may be of the cpu backend's team. */
static bool admit_unchecked(const checker *self, const void *address)
{
    const region *const memory = gw_check_region_near(&self->space, address);
    if (memory && memory->is_open && keeps_host_out(memory)) return true;
    dprintf(STDERR_FILENO, "gridwork: %s crashed in a group that was not checked; check all of that kernel\n",
            self->order.running->launch.code.kernel->name);
    return false;
}

bool gw_check_on_fault(int number, const void *address)
{
    checker *const self = &gw_check_checker;
    if (self->cpu.is_running) return number == SIGSEGV && admit_unchecked(self, address);
    const int error = errno;
    const bool is_inside = gw_check_is_inside(self) && !self->is_in_host_call;
    const bool is_resolved =
        number == SIGSEGV && (is_inside ? admit_task(self, address) : admit_host(self, address));
    if (!is_resolved && is_inside && self->order.running) end_task(self, number, address);
    errno = error;
    return is_resolved;
}
