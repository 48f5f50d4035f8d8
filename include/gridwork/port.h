/* CUDA's and HIP's spelling of the kernel language. gwcc includes this ahead of every .cu and .hip file, so
 * such a file can also use most of kernel.h. docs/porting.md lists what it holds.
 *
 * gwcc defines __GRIDWORK__ for these files, and reads one more form at namespace scope:
 *
 *     GW_INSTANCE(sum_float, sum<float, 256>);    builds that instance, as sum_float_launch()
 *     GW_INSTANCE(fill_int, fill(int *, int));    picks an overload
 *
 * Where a GPU's compiler already has a name, its own is used. */
#ifndef GRIDWORK_PORT_H
#define GRIDWORK_PORT_H
#pragma GCC system_header

#define GW_IMPL_PORTED
#include <gridwork/kernel.h>
#include <string.h>

#include <new>
#include <type_traits>

#ifdef GW_IMPL_TARGET_SCAN
#include <gridwork/port/scan.h>
#else
#include <gridwork/port/atomics.h>
#include <gridwork/port/builtins.h>
#include <gridwork/port/intrinsics.h>
#include <gridwork/port/maths.h>
#include <gridwork/port/warps.h>
#endif

#endif
