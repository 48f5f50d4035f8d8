/* Arithmetic and bit operations on one type; see typed.h. */

#ifdef GW_IMPL_REAL

GW_FUNC GW_IMPL_WORD GW_IMPL_TYPED(to_word)(GW_IMPL_TYPE value)
{
    return GW_IMPL_JOIN(GW_IMPL_JOIN(gw_, GW_IMPL_SUFFIX), _to_bits)(value);
}

#define GW_IMPL_FROM_WORD(word) GW_IMPL_JOIN(gw_bits_to_, GW_IMPL_SUFFIX)(word)

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(min)(GW_IMPL_TYPE a, GW_IMPL_TYPE b)
{
    return GW_IMPL_REAL(fmin)(a, b);
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(max)(GW_IMPL_TYPE a, GW_IMPL_TYPE b)
{
    return GW_IMPL_REAL(fmax)(a, b);
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(abs)(GW_IMPL_TYPE x)
{
    return GW_IMPL_REAL(fabs)(x);
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(combine)(GW_IMPL_TYPE a, GW_IMPL_TYPE b, gw_operator op)
{
    switch (op) {
    case GW_ADD: return a + b;
    case GW_MUL: return a * b;
    case GW_MIN: return GW_IMPL_TYPED(min)(a, b);
    default: return GW_IMPL_TYPED(max)(a, b);
    }
}

#define GW_IMPL_ENFORCE_OPERATOR(op) GW_IMPL_ENFORCE((op) <= GW_MAX, "GW_AND, GW_OR and GW_XOR take integers")
#define GW_IMPL_IDENTITY(op) \
    ((GW_IMPL_TYPE)((op) == GW_ADD ? 0.0f : (op) == GW_MUL ? 1.0f : (op) == GW_MIN ? INFINITY : -INFINITY))
/* Unlike the identity, this leaves even -0 and NaN as they are. */
#define GW_IMPL_PADDING(op) ((GW_IMPL_TYPE)((op) == GW_ADD ? -0.0f : (op) == GW_MUL ? 1.0f : NAN))

#else

GW_FUNC GW_IMPL_WORD GW_IMPL_TYPED(to_word)(GW_IMPL_TYPE value)
{
    return (GW_IMPL_WORD)value;
}

#define GW_IMPL_FROM_WORD(word) ((GW_IMPL_TYPE)(word))

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(min)(GW_IMPL_TYPE a, GW_IMPL_TYPE b)
{
    return b < a ? b : a;
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(max)(GW_IMPL_TYPE a, GW_IMPL_TYPE b)
{
    return b > a ? b : a;
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(abs)(GW_IMPL_TYPE x)
{
#ifdef GW_IMPL_SIGNED
    return x < 0 ? (GW_IMPL_TYPE)(0 - (GW_IMPL_WORD)x) : x;
#else
    return x;
#endif
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(combine)(GW_IMPL_TYPE a, GW_IMPL_TYPE b, gw_operator op)
{
    switch (op) {
    case GW_ADD: return (GW_IMPL_TYPE)((GW_IMPL_WORD)a + (GW_IMPL_WORD)b);
    case GW_MUL: return (GW_IMPL_TYPE)((GW_IMPL_WORD)a * (GW_IMPL_WORD)b);
    case GW_MIN: return GW_IMPL_TYPED(min)(a, b);
    case GW_MAX: return GW_IMPL_TYPED(max)(a, b);
    case GW_AND: return a & b;
    case GW_OR: return a | b;
    default: return a ^ b;
    }
}

#ifdef GW_IMPL_SIGNED
#define GW_IMPL_GREATEST ((GW_IMPL_TYPE)(~(GW_IMPL_WORD)0 >> 1))
#else
#define GW_IMPL_GREATEST (~(GW_IMPL_TYPE)0)
#endif
#define GW_IMPL_ENFORCE_OPERATOR(op) ((void)0)
#define GW_IMPL_IDENTITY(op)              \
    ((op) == GW_MIN   ? GW_IMPL_GREATEST  \
     : (op) == GW_MAX ? ~GW_IMPL_GREATEST \
     : (op) == GW_AND ? ~(GW_IMPL_TYPE)0  \
                      : (GW_IMPL_TYPE)((op) == GW_MUL))
#define GW_IMPL_PADDING(op) GW_IMPL_IDENTITY(op)

GW_FUNC unsigned GW_IMPL_TYPED(count_ones)(GW_IMPL_TYPE x)
{
    return (unsigned)GW_IMPL_JOIN(gw_impl_popcount, GW_IMPL_BITS)((GW_IMPL_WORD)x);
}

GW_FUNC unsigned GW_IMPL_TYPED(leading_zeros)(GW_IMPL_TYPE x)
{
    return (unsigned)GW_IMPL_JOIN(gw_impl_clz, GW_IMPL_BITS)((GW_IMPL_WORD)x);
}

GW_FUNC unsigned GW_IMPL_TYPED(trailing_zeros)(GW_IMPL_TYPE x)
{
    return (unsigned)GW_IMPL_JOIN(gw_impl_popcount, GW_IMPL_BITS)(~(GW_IMPL_WORD)x & ((GW_IMPL_WORD)x - 1));
}

GW_FUNC GW_IMPL_TYPE GW_IMPL_TYPED(reverse_bits)(GW_IMPL_TYPE x)
{
    return (GW_IMPL_TYPE)GW_IMPL_JOIN(gw_impl_reverse, GW_IMPL_BITS)((GW_IMPL_WORD)x);
}

#endif
