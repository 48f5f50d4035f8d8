#include "task.h"

#include "arguments.h"
#include "float_state.h"
#include "launch.h"
#include "transfer.h"

#include <pthread.h>
#include <setjmp.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Other kinds of thread-local data may be allocated on first use. */
static _Thread_local bool has_lock __attribute__((tls_model("initial-exec")));

const task *gw_check_task;
static jmp_buf early_end;
static gw_status outcome;

void gw_check_lock(void)
{
    pthread_mutex_lock(&lock);
    has_lock = true;
}

void gw_check_unlock(void)
{
    has_lock = false;
    pthread_mutex_unlock(&lock);
}

bool gw_check_is_inside(void)
{
    return has_lock;
}

void gw_check_skip_task(const task *work)
{
    if (work->kind == LAUNCH) gw_check_assume_arguments_written(work);
    if (work->kind == COPY || work->kind == FILL) gw_check_assume_written(work->memory.rows.to);
}

gw_status gw_check_run_task(const task *work)
{
    gw_check_task = work;
    outcome = GW_OK;
    const gw_cpu_float_state callers = gw_cpu_enter_default_float_state();
    if (setjmp(early_end) != 0)
        gw_check_skip_task(work);
    else if (work->kind == LAUNCH)
        gw_check_run_launch(work);
    else
        gw_check_run_transfer(work);
    gw_cpu_restore_float_state(callers);
    gw_check_task = NULL;
    return outcome;
}

void gw_check_abandon_task(void)
{
    if (outcome == GW_OK) outcome = GW_ERROR_KERNEL;
    gw_check_leave_kernel();
    longjmp(early_end, 1);
}

void gw_check_refuse_task(gw_status status)
{
    outcome = status;
    gw_check_abandon_task();
}
