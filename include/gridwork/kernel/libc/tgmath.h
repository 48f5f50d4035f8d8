/* As for complex.h, which this header includes. */
#pragma GCC system_header
#ifndef GRIDWORK_KERNEL_LIBC_TGMATH_H
#define GRIDWORK_KERNEL_LIBC_TGMATH_H

#if defined(__cplusplus) && defined(GRIDWORK_KERNEL_MATHS_H) && !defined(GW_IMPL_PORTED)
#error "kernels cannot use <tgmath.h>, and need not: the maths names of kernel.h are type-generic"
#else
#include_next <tgmath.h>
#endif

#endif
