/* Type-generic functions. typed.h is included once for each type; C then picks a copy with _Generic, and C++
 * by overloading. */
#ifndef GRIDWORK_KERNEL_GENERIC_H
#define GRIDWORK_KERNEL_GENERIC_H

#include <gridwork/kernel/sets.h>

#define GW_IMPL_PASTE(a, b) a##b
#define GW_IMPL_JOIN(a, b) GW_IMPL_PASTE(a, b)

#ifdef __cplusplus
#define GW_IMPL_TYPED(name) gw_impl_typed_##name
#define GW_IMPL_FOR_INTEGER(name, example) gw_impl_typed_##name
#define GW_IMPL_FOR_NUMBER(name, example) gw_impl_typed_##name
#define GW_IMPL_FOR_PAIR(name, a, b) gw_impl_pair_##name(a, b)
#else
#define GW_IMPL_TYPED(name) GW_IMPL_JOIN(gw_impl_##name##_, GW_IMPL_SUFFIX)
/* clang-format off */
#define GW_IMPL_INTEGER_CASES(stem)                                                    \
    int: stem##int, unsigned: stem##uint, long: stem##long, unsigned long: stem##ulong, \
    long long: stem##llong, unsigned long long: stem##ullong
#define GW_IMPL_NUMBER_CASES(stem) GW_IMPL_INTEGER_CASES(stem), float: stem##float, double: stem##double
/* clang-format on */
/* Has the type of +x, and is never evaluated. Given anything but a number, compilers quote the next line. */
int gw_impl_must_be_a_number(double value); /* not a pointer or a struct: pass its members one by one */
#define GW_IMPL_PROMOTED(x) (gw_impl_must_be_a_number(x) * (x))
#define GW_IMPL_FOR_INTEGER(name, example) _Generic(example, GW_IMPL_INTEGER_CASES(gw_impl_##name##_))
#define GW_IMPL_FOR_NUMBER(name, example) _Generic(example, GW_IMPL_NUMBER_CASES(gw_impl_##name##_))
#define GW_IMPL_FOR_PAIR(name, a, b) _Generic((a) + (b), GW_IMPL_NUMBER_CASES(gw_impl_##name##_))(a, b)
#endif

#define GW_IMPL_SHUFFLE(set, value, source, operand) \
    GW_IMPL_FOR_NUMBER(shuffle, GW_IMPL_PROMOTED(value))(set, value, source, (unsigned)(operand))

#define GW_IMPL_TYPE int
#define GW_IMPL_SUFFIX int
#define GW_IMPL_BITS 32
#define GW_IMPL_SIGNED
#include <gridwork/kernel/typed.h>

#define GW_IMPL_TYPE unsigned
#define GW_IMPL_SUFFIX uint
#define GW_IMPL_BITS 32
#include <gridwork/kernel/typed.h>

#if LONG_MAX == INT_MAX
#define GW_IMPL_LONG_BITS 32
#else
#define GW_IMPL_LONG_BITS 64
#endif

#define GW_IMPL_TYPE long
#define GW_IMPL_SUFFIX long
#define GW_IMPL_BITS GW_IMPL_LONG_BITS
#define GW_IMPL_SIGNED
#include <gridwork/kernel/typed.h>

#define GW_IMPL_TYPE unsigned long
#define GW_IMPL_SUFFIX ulong
#define GW_IMPL_BITS GW_IMPL_LONG_BITS
#include <gridwork/kernel/typed.h>

#define GW_IMPL_TYPE long long
#define GW_IMPL_SUFFIX llong
#define GW_IMPL_BITS 64
#define GW_IMPL_SIGNED
#include <gridwork/kernel/typed.h>

#define GW_IMPL_TYPE unsigned long long
#define GW_IMPL_SUFFIX ullong
#define GW_IMPL_BITS 64
#include <gridwork/kernel/typed.h>

#define GW_IMPL_TYPE float
#define GW_IMPL_SUFFIX float
#define GW_IMPL_BITS 32
#define GW_IMPL_REAL(function) function##f
#include <gridwork/kernel/typed.h>

#define GW_IMPL_TYPE double
#define GW_IMPL_SUFFIX double
#define GW_IMPL_BITS 64
#define GW_IMPL_REAL(function) function
#include <gridwork/kernel/typed.h>

#ifdef __cplusplus
template <class A, class B> GW_FUNC auto gw_impl_pair_min(A a, B b) -> decltype(a + b)
{
    return gw_impl_typed_min(static_cast<decltype(a + b)>(a), static_cast<decltype(a + b)>(b));
}

template <class A, class B> GW_FUNC auto gw_impl_pair_max(A a, B b) -> decltype(a + b)
{
    return gw_impl_typed_max(static_cast<decltype(a + b)>(a), static_cast<decltype(a + b)>(b));
}
#endif

#endif
