/* Kernels run in the default floating-point state: round to nearest, subnormals kept and no traps. The
 * registers are quick to read and slow to write, so each is written only where it differs. */
#ifndef GW_CPU_FLOAT_STATE_H
#define GW_CPU_FLOAT_STATE_H

#include <stdint.h>

/* gw_cpu_enter_default_float_state() gives the calling thread's state, exception flags included, and
 * gw_cpu_restore_float_state() puts that back. */

#ifdef __x86_64__

/* The x87 unit does long double, and the C library reads its rounding mode and raises flags in it. */
typedef struct gw_cpu_float_state {
    uint32_t mxcsr;
    uint16_t x87_control, x87_status;
} gw_cpu_float_state;

static inline gw_cpu_float_state gw_cpu_read_float_state(void)
{
    gw_cpu_float_state state;
    __asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
                     : "=m"(state.mxcsr), "=m"(state.x87_control), "=a"(state.x87_status)
                     :
                     : "memory");
    return state;
}

static inline void gw_cpu_change_float_state(gw_cpu_float_state from, gw_cpu_float_state to)
{
    enum { X87_FLAGS = 0xff };
    if (from.mxcsr != to.mxcsr) __asm__ volatile("ldmxcsr %0" : : "m"(to.mxcsr) : "memory");
    if (from.x87_control == to.x87_control && !((from.x87_status ^ to.x87_status) & X87_FLAGS)) return;
    /* Unlike fldcw, this pair can set flags, and does not deliver a trap that is pending. */
    struct {
        uint32_t control, status, rest[5];
    } x87;
    __asm__ volatile("fnstenv %0" : "=m"(x87));
    x87.control = to.x87_control;
    x87.status = to.x87_status;
    __asm__ volatile("fldenv %0" : : "m"(x87) : "memory");
}

static inline gw_cpu_float_state gw_cpu_with_default_modes(gw_cpu_float_state state)
{
    enum { MXCSR_FLAGS = 0x3f, MXCSR_DEFAULT = 0x1f80, X87_DEFAULT = 0x37f };
    return (gw_cpu_float_state){(state.mxcsr & MXCSR_FLAGS) | MXCSR_DEFAULT, X87_DEFAULT, state.x87_status};
}

#elif defined(__aarch64__)

typedef struct gw_cpu_float_state {
    uint64_t fpcr, fpsr;
} gw_cpu_float_state;

static inline gw_cpu_float_state gw_cpu_read_float_state(void)
{
    gw_cpu_float_state state;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(state.fpcr), "=r"(state.fpsr) : : "memory");
    return state;
}

static inline void gw_cpu_change_float_state(gw_cpu_float_state from, gw_cpu_float_state to)
{
    if (from.fpcr != to.fpcr) __asm__ volatile("msr fpcr, %0" : : "r"(to.fpcr) : "memory");
    if (from.fpsr != to.fpsr) __asm__ volatile("msr fpsr, %0" : : "r"(to.fpsr) : "memory");
}

static inline gw_cpu_float_state gw_cpu_with_default_modes(gw_cpu_float_state state)
{
    return (gw_cpu_float_state){0, state.fpsr};
}

#endif

#if defined(__x86_64__) || defined(__aarch64__)

static inline gw_cpu_float_state gw_cpu_enter_default_float_state(void)
{
    const gw_cpu_float_state callers = gw_cpu_read_float_state();
    gw_cpu_change_float_state(callers, gw_cpu_with_default_modes(callers));
    return callers;
}

static inline void gw_cpu_restore_float_state(gw_cpu_float_state callers)
{
    gw_cpu_change_float_state(gw_cpu_read_float_state(), callers);
}

#else

#include <fenv.h>

typedef fenv_t gw_cpu_float_state;

static inline gw_cpu_float_state gw_cpu_enter_default_float_state(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void gw_cpu_restore_float_state(gw_cpu_float_state callers)
{
    fesetenv(&callers);
}

#endif

#endif
