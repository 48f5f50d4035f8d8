/* A piece of a queue's work, and the ways in which running one can end early.
 *
 * One lock guards the whole backend, and tasks run under it. */
#ifndef GW_CHECK_TASK_H
#define GW_CHECK_TASK_H

#include "lines.h"
#include "record.h"

#include <gridwork/backend.h>

struct gw_backend_device {
    uint64_t patience; /* accesses that a fruitless wait may take */
    bool is_reversed, keeps_going;
};

struct gw_backend_kernel {
    const gw_kernel *kernel;
    const gw_variant *variant;
};

typedef enum task_kind { LAUNCH, COPY, FILL, RETIRE, REACH_MARK, AWAIT_MARK } task_kind;

typedef struct task {
    struct task *next;
    task_kind kind;
    unsigned queue_number;
    const gw_backend_device *device;
    bool has_company; /* other queues had work left when it ran */
    stamp submitted;  /* the host has waited for all that ran before this */
    call_stack caller;
    union {
        struct {
            gw_backend_kernel code;
            gw_geometry geometry;
            void *arguments;
        } launch;
        struct {
            gw_rows rows;
            unsigned char byte;
        } memory;
        struct mark *mark;
    };
} task;

void gw_check_lock(void);
void gw_check_unlock(void);
/* Whether the calling thread has the lock. Safe in a signal handler. */
bool gw_check_is_inside(void);

/* The one that is running, or NULL. */
extern const task *gw_check_task;

/* Runs a launch, a copy, a fill or a retirement. What it gets wrong becomes findings. GW_ERROR_KERNEL means
 * that one of them ended it, and any other failure that it could not be checked. */
gw_status gw_check_run_task(const task *work);
/* What a task might have written then counts as written, so that one fault does not breed reports. */
void gw_check_skip_task(const task *work);
/* Ends the running task, after a finding that it cannot survive. */
_Noreturn void gw_check_abandon_task(void);
/* Ends the running task, which fails as gw_fail has just been told. */
_Noreturn void gw_check_refuse_task(gw_status status);

#endif
