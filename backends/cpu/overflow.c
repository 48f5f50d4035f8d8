#include "overflow.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static void (*_Atomic observer)(const void *address);
static bool (*_Atomic interceptor)(const void *address);
static struct sigaction earlier;
static pthread_once_t installation = PTHREAD_ONCE_INIT;

static void handle_fault(int number, siginfo_t *info, void *context)
{
    const int was_sent = info->si_code <= 0;
    if (!was_sent && interceptor && interceptor(info->si_addr)) return;
    if (!was_sent && observer) observer(info->si_addr);

    if (earlier.sa_handler == SIG_IGN && was_sent) return;
    if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
        /* Returning repeats a real fault, so that a core dump shows its origin. */
        sigaction(number, &earlier, NULL);
        if (was_sent) raise(number);
        return;
    }

    /* Do for the earlier handler what the system would have done. */
    sigset_t blocked = earlier.sa_mask;
    if (!(earlier.sa_flags & SA_NODEFER)) sigaddset(&blocked, number);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    if ((unsigned)earlier.sa_flags & SA_RESETHAND) signal(number, SIG_DFL);
    if (earlier.sa_flags & SA_SIGINFO)
        earlier.sa_sigaction(number, info, context);
    else
        earlier.sa_handler(number);
}

static void install_handler(void)
{
    /* The observer may never return, so the signal must not be blocked on the way in. */
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigemptyset(&action.sa_mask);
    sigaction(SIGSEGV, &action, &earlier);
}

void gw_cpu_watch_faults(void (*on_fault)(const void *address), void *signal_stack)
{
    observer = on_fault;
    pthread_once(&installation, install_handler);

    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = GW_CPU_SIGNAL_STACK_BYTES}, NULL);
}

void gw_cpu_intercept_faults(bool (*on_fault)(const void *address))
{
    interceptor = on_fault;
    pthread_once(&installation, install_handler);
}

void gw_cpu_retire_signal_stack(const void *signal_stack)
{
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_sp == signal_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}
