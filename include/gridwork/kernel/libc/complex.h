/* C++ compilers turn this header into <complex>, which the maths macros of kernel.h break in a hundred
 * places. */
#pragma GCC system_header
#ifndef GRIDWORK_KERNEL_LIBC_COMPLEX_H
#define GRIDWORK_KERNEL_LIBC_COMPLEX_H

#if defined(__cplusplus) && defined(GRIDWORK_KERNEL_MATHS_H) && !defined(GW_IMPL_PORTED)
#error "kernels cannot use <complex.h>; keep the two parts in a gw_float2 or a gw_double2"
/* So that no further errors follow. */
#define complex _Complex
#define I 0
#else
#include_next <complex.h>
#endif

#endif
