/* Ends kernel.h in the check device's code. What follows is the user's, and all its accesses must be seen. */
#ifndef GRIDWORK_KERNEL_CPU_CHECKED_H
#define GRIDWORK_KERNEL_CPU_CHECKED_H

/* Gives `p`, which the C library is about to write through. */
#define GW_IMPL_WRITTEN(p) ((__typeof__(&*(p)))gw_impl_written(p, sizeof *(p)))
GW_FUNC void *gw_impl_written(void *address, size_t bytes)
{
    gw_impl_engine_hooks.write(GW_IMPL_FRAME, address, bytes);
    return address;
}

#undef frexp
#undef modf
#undef remquo
#define frexp(x, exponent) GW_IMPL_REAL_AND(frexp, x, GW_IMPL_WRITTEN(exponent))
#define frexpf(x, exponent) frexpf(x, GW_IMPL_WRITTEN(exponent))
#define modf(x, whole) GW_IMPL_REAL_AND(modf, x, GW_IMPL_WRITTEN(whole))
#define modff(x, whole) modff(x, GW_IMPL_WRITTEN(whole))
#define remquo(x, y, quotient) GW_IMPL_REAL_2_AND(remquo, x, y, GW_IMPL_WRITTEN(quotient))
#define remquof(x, y, quotient) remquof(x, y, GW_IMPL_WRITTEN(quotient))

/* gcc would expand these in place, unseen. */
#ifndef __clang__
#define __builtin_memcpy gw_impl_as_memcpy
#define __builtin_memmove gw_impl_as_memmove
#define __builtin_memset gw_impl_as_memset
#endif

/* gcc does not see a struct that a real call takes from memory or returns into it. */
#undef GW_FUNC
#define GW_FUNC static inline __attribute__((always_inline, unused))

#endif
