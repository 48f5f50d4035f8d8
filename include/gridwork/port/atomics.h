/* The overloads are CUDA's own, so that those which a file adds, such as atomicMax on float, do not clash. */
#ifndef GRIDWORK_PORT_ATOMICS_H
#define GRIDWORK_PORT_ATOMICS_H

#include <gridwork/port/qualifiers.h>

#define GW_IMPL_ATOMIC_AT_EACH_SCOPE(T, name, parameters, ...) \
    GW_FUNC T name parameters                                  \
    {                                                          \
        return __VA_ARGS__;                                    \
    }                                                          \
    GW_FUNC T name##_block parameters                          \
    {                                                          \
        return __VA_ARGS__;                                    \
    }                                                          \
    GW_FUNC T name##_system parameters                         \
    {                                                          \
        return __VA_ARGS__;                                    \
    }
#define GW_IMPL_ATOMIC_ON(T, name, operation) \
    GW_IMPL_ATOMIC_AT_EACH_SCOPE(T, name, (T * p, T value), gw_atomic_##operation(p, value))

#ifndef GW_IMPL_TARGET_CUDA
/* Stores update(old), and gives old. A value of 16 bits goes by way of the word that holds it. */
template <class T, class Update> GW_FUNC T gw_impl_atomic_update(T *p, Update update)
{
    const unsigned offset = sizeof(T) == 4 ? 0 : (unsigned)((uintptr_t)p & 2);
    const unsigned shift = 8 * offset, others = ~(UINT32_MAX >> (32 - 8 * sizeof(T)) << shift);
    unsigned *const word = (unsigned *)((char *)p - offset);
    for (unsigned seen = gw_atomic_load(word);;) {
        const unsigned expected = seen, old_bits = seen >> shift;
        unsigned new_bits = 0;
        T old;
        __builtin_memcpy((void *)&old, &old_bits, sizeof old);
        const T wanted = update(old);
        __builtin_memcpy(&new_bits, (const void *)&wanted, sizeof wanted);
        seen = gw_atomic_cas(word, expected, (expected & others) | new_bits << shift);
        if (seen == expected) return old;
    }
}

#define GW_IMPL_INTEGER_ATOMICS(T)                                             \
    GW_IMPL_ATOMIC_ON(T, atomicAdd, add)                                       \
    GW_IMPL_ATOMIC_ON(T, atomicExch, exchange)                                 \
    GW_IMPL_ATOMIC_ON(T, atomicMin, min)                                       \
    GW_IMPL_ATOMIC_ON(T, atomicMax, max)                                       \
    GW_IMPL_ATOMIC_ON(T, atomicAnd, and)                                       \
    GW_IMPL_ATOMIC_ON(T, atomicOr, or)                                         \
    GW_IMPL_ATOMIC_ON(T, atomicXor, xor)                                       \
    GW_IMPL_ATOMIC_AT_EACH_SCOPE(T, atomicCAS, (T * p, T expected, T desired), \
                                 gw_atomic_cas(p, expected, desired))
GW_IMPL_INTEGER_ATOMICS(int)
GW_IMPL_INTEGER_ATOMICS(unsigned)
GW_IMPL_INTEGER_ATOMICS(unsigned long long)
GW_IMPL_ATOMIC_ON(long long, atomicMin, min)
GW_IMPL_ATOMIC_ON(long long, atomicMax, max)
GW_IMPL_ATOMIC_ON(long long, atomicAnd, and)
GW_IMPL_ATOMIC_ON(long long, atomicOr, or)
GW_IMPL_ATOMIC_ON(long long, atomicXor, xor)
GW_IMPL_ATOMIC_ON(int, atomicSub, sub)
GW_IMPL_ATOMIC_ON(unsigned, atomicSub, sub)
GW_IMPL_ATOMIC_ON(float, atomicAdd, add)
GW_IMPL_ATOMIC_ON(double, atomicAdd, add)
GW_IMPL_ATOMIC_ON(float, atomicExch, exchange)
GW_IMPL_ATOMIC_AT_EACH_SCOPE(unsigned, atomicInc, (unsigned *p, unsigned last),
                             gw_impl_atomic_update(p,
                                                   [=](unsigned old) { return old >= last ? 0 : old + 1; }))
GW_IMPL_ATOMIC_AT_EACH_SCOPE(unsigned, atomicDec, (unsigned *p, unsigned last),
                             gw_impl_atomic_update(p, [=](unsigned old) {
                                 return old - 1 >= last ? last : old - 1;
                             }))

GW_FUNC unsigned short atomicCAS(unsigned short *p, unsigned short expected, unsigned short desired)
{
    return gw_impl_atomic_update(p, [=](unsigned short old) { return old == expected ? desired : old; });
}
#endif

/* HIP has them on more types. As templates, these give way to a file's own. */
#ifdef GW_IMPL_HIP_SPELLING
#define GW_IMPL_ATOMIC_ON_ANY(name, operation)                     \
    template <class T> GW_FUNC T name(T *p, gw_impl_same<T> value) \
    {                                                              \
        return gw_atomic_##operation(p, value);                    \
    }
GW_IMPL_ATOMIC_ON_ANY(atomicAdd, add)
GW_IMPL_ATOMIC_ON_ANY(unsafeAtomicAdd, add)
GW_IMPL_ATOMIC_ON_ANY(safeAtomicAdd, add)
GW_IMPL_ATOMIC_ON_ANY(atomicSub, sub)
GW_IMPL_ATOMIC_ON_ANY(atomicExch, exchange)
GW_IMPL_ATOMIC_ON_ANY(atomicMin, min)
GW_IMPL_ATOMIC_ON_ANY(atomicMax, max)
GW_IMPL_ATOMIC_ON_ANY(atomicAnd, and)
GW_IMPL_ATOMIC_ON_ANY(atomicOr, or)
GW_IMPL_ATOMIC_ON_ANY(atomicXor, xor)

template <class T> GW_FUNC T atomicCAS(T *p, gw_impl_same<T> expected, gw_impl_same<T> desired)
{
    return gw_atomic_cas(p, expected, desired);
}
#endif

#endif
