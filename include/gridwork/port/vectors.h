/* float4 and its kin, and dim3. */
#ifndef GRIDWORK_PORT_VECTORS_H
#define GRIDWORK_PORT_VECTORS_H

#include <gridwork/port/qualifiers.h>

#define GW_IMPL_EACH_VECTOR_FAMILY(X) \
    X(char, signed char)              \
    X(uchar, unsigned char)           \
    X(short, short)                   \
    X(ushort, unsigned short)         \
    X(int, int)                       \
    X(uint, unsigned)                 \
    X(long, long)                     \
    X(ulong, unsigned long)           \
    X(longlong, long long)            \
    X(ulonglong, unsigned long long)  \
    X(float, float)                   \
    X(double, double)

#ifndef GW_IMPL_TARGET_CUDA
/* Structs of their own, not those of types.h, because overloads tell long2 from longlong2. */
#define GW_IMPL_VECTOR_FAMILY(name, T)                          \
    struct name##1                                              \
    {                                                           \
        T x;                                                    \
    };                                                          \
    struct GW_ALIGN(2 * sizeof(T)) name##2                      \
    {                                                           \
        T x, y;                                                 \
    };                                                          \
    struct name##3                                              \
    {                                                           \
        T x, y, z;                                              \
    };                                                          \
    struct GW_ALIGN(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 \
    {                                                           \
        T x, y, z, w;                                           \
    };                                                          \
    GW_FUNC name##1 make_##name##1(T x)                         \
    {                                                           \
        return {x};                                             \
    }                                                           \
    GW_FUNC name##2 make_##name##2(T x, T y)                    \
    {                                                           \
        return {x, y};                                          \
    }                                                           \
    GW_FUNC name##3 make_##name##3(T x, T y, T z)               \
    {                                                           \
        return {x, y, z};                                       \
    }                                                           \
    GW_FUNC name##4 make_##name##4(T x, T y, T z, T w)          \
    {                                                           \
        return {x, y, z, w};                                    \
    }
GW_IMPL_EACH_VECTOR_FAMILY(GW_IMPL_VECTOR_FAMILY)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const
    {
        return {x, y, z};
    }
};
#endif

/* CUDA 13's names. Those of 16 bytes are the older types, as a file for older toolkits makes them itself. */
#if !defined(GW_IMPL_TARGET_CUDA) || __CUDACC_VER_MAJOR__ < 13
#define GW_IMPL_ALIGNED_VECTORS(name, T)                                               \
    typedef name##4 name##4_16a;                                                       \
    struct GW_ALIGN(32) name##4_32a                                                    \
    {                                                                                  \
        T x, y, z, w;                                                                  \
    };                                                                                 \
    template <class = void> GW_FUNC name##4_16a make_##name##4_16a(T x, T y, T z, T w) \
    {                                                                                  \
        return {x, y, z, w};                                                           \
    }                                                                                  \
    template <class = void> GW_FUNC name##4_32a make_##name##4_32a(T x, T y, T z, T w) \
    {                                                                                  \
        return {x, y, z, w};                                                           \
    }
GW_IMPL_ALIGNED_VECTORS(long, long)
GW_IMPL_ALIGNED_VECTORS(ulong, unsigned long)
GW_IMPL_ALIGNED_VECTORS(longlong, long long)
GW_IMPL_ALIGNED_VECTORS(ulonglong, unsigned long long)
GW_IMPL_ALIGNED_VECTORS(double, double)
#endif

#ifdef GW_IMPL_HIP_SPELLING
/* HIP's vectors have arithmetic, with each other and with numbers. A file's own operators take precedence. */
template <class T> constexpr int gw_impl_components = 0;
#define GW_IMPL_COUNT_COMPONENTS(name, T)                      \
    template <> constexpr int gw_impl_components<name##1> = 1; \
    template <> constexpr int gw_impl_components<name##2> = 2; \
    template <> constexpr int gw_impl_components<name##3> = 3; \
    template <> constexpr int gw_impl_components<name##4> = 4;
GW_IMPL_EACH_VECTOR_FAMILY(GW_IMPL_COUNT_COMPONENTS)

template <class A, class B>
using gw_impl_vector_of =
    std::enable_if_t<gw_impl_components<A> ? std::is_same_v<A, B> || std::is_arithmetic_v<B>
                                           : gw_impl_components<B> != 0 && std::is_arithmetic_v<A>,
                     std::conditional_t<gw_impl_components<A> != 0, A, B>>;

template <class V, class T> GW_FUNC auto gw_impl_component(const T &value, int index)
{
    if constexpr (std::is_arithmetic_v<T>)
        return (decltype(V::x))value;
    else
        return (&value.x)[index];
}

#define GW_IMPL_VECTOR_OPERATOR(op)                                                    \
    template <class A, class B, class V = gw_impl_vector_of<A, B>>                     \
    GW_FUNC V operator op(const A &a, const B &b)                                      \
    {                                                                                  \
        V result;                                                                      \
        for (int i = 0; i < gw_impl_components<V>; i++)                                \
            (&result.x)[i] = gw_impl_component<V>(a, i) op gw_impl_component<V>(b, i); \
        return result;                                                                 \
    }                                                                                  \
    template <class A, class B, class = gw_impl_vector_of<A, B>>                       \
    GW_FUNC A &operator op##=(A & a, const B & b)                                      \
    {                                                                                  \
        return a = a op b;                                                             \
    }
GW_IMPL_VECTOR_OPERATOR(+)
GW_IMPL_VECTOR_OPERATOR(-)
GW_IMPL_VECTOR_OPERATOR(*)
GW_IMPL_VECTOR_OPERATOR(/)
GW_IMPL_VECTOR_OPERATOR(&)
GW_IMPL_VECTOR_OPERATOR(|)
GW_IMPL_VECTOR_OPERATOR(^)
GW_IMPL_VECTOR_OPERATOR(%)
GW_IMPL_VECTOR_OPERATOR(<<)
GW_IMPL_VECTOR_OPERATOR(>>)

template <class V, class = gw_impl_vector_of<V, V>> GW_FUNC V operator~(const V &v)
{
    return v ^ -1;
}

template <class V, class = gw_impl_vector_of<V, V>> GW_FUNC V operator-(const V &v)
{
    return v * -1;
}

template <class V, class = gw_impl_vector_of<V, V>> GW_FUNC bool operator==(const V &a, const V &b)
{
    bool is_equal = true;
    for (int i = 0; i < gw_impl_components<V>; i++) is_equal &= (&a.x)[i] == (&b.x)[i];
    return is_equal;
}

template <class V, class = gw_impl_vector_of<V, V>> GW_FUNC bool operator!=(const V &a, const V &b)
{
    return !(a == b);
}
#endif

#endif
