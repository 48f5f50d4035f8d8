#include "signals.h"

#include "scalar.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* What __builtin_trap raises. */
#ifdef __aarch64__
enum { TRAP_SIGNAL = SIGTRAP };
#else
enum { TRAP_SIGNAL = SIGILL };
#endif

static void (*_Atomic observer)(gw_cpu_fault_kind kind, const void *address);
static bool (*_Atomic interceptor)(int number, const void *address);
static struct sigaction earlier_actions[NSIG];
static pthread_once_t installation = PTHREAD_ONCE_INIT;

static void tell_observer(int number, const siginfo_t *info)
{
    if (number == SIGSEGV) observer(GW_CPU_BAD_ADDRESS, info->si_addr);
    if (number == SIGFPE && info->si_code == FPE_INTDIV) observer(GW_CPU_BAD_DIVISION, NULL);
    if (number == TRAP_SIGNAL) observer(GW_CPU_TRAP, NULL);
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    const struct sigaction earlier = earlier_actions[number];
    const int was_sent = info->si_code <= 0;
    if (!was_sent && interceptor && interceptor(number == TRAP_SIGNAL ? SIGILL : number, info->si_addr))
        return;
    if (!was_sent && observer) tell_observer(number, info);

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

static void install_handler(int number)
{
    /* The observer may never return, so the signal must not be blocked on the way in. */
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, &earlier_actions[number]);
}

static void install_handlers(void)
{
    install_handler(SIGSEGV);
    install_handler(SIGFPE);
    install_handler(TRAP_SIGNAL);
}

void gw_cpu_watch_faults(void (*on_fault)(gw_cpu_fault_kind kind, const void *address), void *signal_stack)
{
    observer = on_fault;
    pthread_once(&installation, install_handlers);

    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = GW_CPU_SIGNAL_STACK_BYTES}, NULL);
}

void gw_cpu_intercept_faults(bool (*on_fault)(int number, const void *address))
{
    interceptor = on_fault;
    pthread_once(&installation, install_handlers);
}

void gw_cpu_retire_signal_stack(const void *signal_stack)
{
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_sp == signal_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}
