/* Catches the faults that a kernel's stack overflow, division or trap causes. */
#ifndef GW_CPU_SIGNALS_H
#define GW_CPU_SIGNALS_H

enum { GW_CPU_SIGNAL_STACK_BYTES = 64 * 1024 };

typedef enum gw_cpu_fault_kind { GW_CPU_BAD_ADDRESS, GW_CPU_BAD_DIVISION, GW_CPU_TRAP } gw_cpu_fault_kind;

/* From now on `on_fault`, which is the same in every call, sees each fault of these kinds. If it returns, the
 * fault goes to whatever handled it before. The calling thread's faults are handled on `signal_stack`, unless
 * it already has one. */
void gw_cpu_watch_faults(void (*on_fault)(gw_cpu_fault_kind kind, const void *address), void *signal_stack);
/* The thread that watched calls this before it frees `signal_stack`. */
void gw_cpu_retire_signal_stack(const void *signal_stack);

#endif
