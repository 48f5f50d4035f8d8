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
/* kernel.h has these for 32 and 64 bits only. */
template <class Word> static GW_IMPL_ENGINE_CODE Word gw_impl_load_word(Word *p)
{
    return gw_impl_atomic_load(p);
}

template <class Word> static GW_IMPL_ENGINE_CODE Word gw_impl_cas_word(Word *p, Word expected, Word desired)
{
    return gw_impl_atomic_cas(p, expected, desired);
}

/* Stores update(old), and gives old. */
template <class T, class Update> GW_FUNC T gw_impl_atomic_update(T *p, Update update)
{
    typedef std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t> Word;
    for (Word seen = gw_impl_load_word((Word *)p);;) {
        const Word expected = seen;
        Word desired;
        T old;
        __builtin_memcpy((void *)&old, &expected, sizeof old);
        const T wanted = update(old);
        __builtin_memcpy(&desired, (const void *)&wanted, sizeof desired);
        seen = gw_impl_cas_word((Word *)p, expected, desired);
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
    return gw_impl_cas_word(p, expected, desired);
}
#endif

#endif
