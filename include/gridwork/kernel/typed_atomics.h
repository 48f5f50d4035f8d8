/* Atomics on one type; see typed.h. Pointers may be volatile, as flags in ported code often are. */

/* Defines `name` as a primitive on `native`, a type of the same size. */
#define GW_IMPL_FETCH(name, primitive, native)                                              \
    GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(name)(volatile GW_IMPL_TYPE * p, GW_IMPL_TYPE value) \
    {                                                                                       \
        return (GW_IMPL_TYPE)primitive((native *)p, (native)value);                         \
    }

/* NOLINTBEGIN(readability-non-const-parameter): the check cannot see that atomic builtins write */
#if defined(GW_IMPL_REAL)
GW_IMPL_FETCH(fetch_add, gw_impl_atomic_add_real, GW_IMPL_TYPE)
GW_IMPL_FETCH(fetch_min, gw_impl_atomic_min_real, GW_IMPL_TYPE)
GW_IMPL_FETCH(fetch_max, gw_impl_atomic_max_real, GW_IMPL_TYPE)
#else
GW_IMPL_FETCH(fetch_add, gw_impl_atomic_add, GW_IMPL_WORD)
GW_IMPL_FETCH(fetch_and, gw_impl_atomic_and, GW_IMPL_WORD)
GW_IMPL_FETCH(fetch_or, gw_impl_atomic_or, GW_IMPL_WORD)
GW_IMPL_FETCH(fetch_xor, gw_impl_atomic_xor, GW_IMPL_WORD)
#ifdef GW_IMPL_SIGNED
GW_IMPL_FETCH(fetch_min, gw_impl_atomic_min, GW_IMPL_SIGNED_WORD)
GW_IMPL_FETCH(fetch_max, gw_impl_atomic_max, GW_IMPL_SIGNED_WORD)
#else
GW_IMPL_FETCH(fetch_min, gw_impl_atomic_min, GW_IMPL_WORD)
GW_IMPL_FETCH(fetch_max, gw_impl_atomic_max, GW_IMPL_WORD)
#endif
#endif
#undef GW_IMPL_FETCH

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(fetch_sub)(volatile GW_IMPL_TYPE *p, GW_IMPL_TYPE value)
{
#ifdef GW_IMPL_REAL
    return GW_IMPL_TYPED(fetch_add)(p, -value);
#else
    return GW_IMPL_TYPED(fetch_add)(p, (GW_IMPL_TYPE)(0 - (GW_IMPL_WORD)value));
#endif
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(exchange)(volatile GW_IMPL_TYPE *p, GW_IMPL_TYPE value)
{
    return GW_IMPL_FROM_WORD(gw_impl_atomic_exchange((GW_IMPL_WORD *)p, GW_IMPL_TYPED(to_word)(value)));
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(cas)(volatile GW_IMPL_TYPE *p, GW_IMPL_TYPE expected, GW_IMPL_TYPE desired)
{
    return GW_IMPL_FROM_WORD(gw_impl_atomic_cas((GW_IMPL_WORD *)p, GW_IMPL_TYPED(to_word)(expected),
                                                GW_IMPL_TYPED(to_word)(desired)));
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(load)(const volatile GW_IMPL_TYPE *p)
{
    return GW_IMPL_FROM_WORD(gw_impl_atomic_load((const GW_IMPL_WORD *)p));
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(load_acquire)(const volatile GW_IMPL_TYPE *p)
{
    return GW_IMPL_FROM_WORD(gw_impl_atomic_load_acquire((const GW_IMPL_WORD *)p));
}

GW_FUNC void GW_IMPL_TYPED(store)(volatile GW_IMPL_TYPE *p, GW_IMPL_TYPE value)
{
    gw_impl_atomic_store((GW_IMPL_WORD *)p, GW_IMPL_TYPED(to_word)(value));
}

GW_FUNC void GW_IMPL_TYPED(store_release)(volatile GW_IMPL_TYPE *p, GW_IMPL_TYPE value)
{
    gw_impl_atomic_store_release((GW_IMPL_WORD *)p, GW_IMPL_TYPED(to_word)(value));
}
/* NOLINTEND(readability-non-const-parameter) */
