/* How the calls of algorithms.h find their types, and fail to compile on wrong ones. No macro here evaluates
 * its pointers. */
#ifndef GRIDWORK_ALGORITHMS_TYPES_H
#define GRIDWORK_ALGORITHMS_TYPES_H

#ifdef __cplusplus
#include <type_traits>

#define GW_IMPL_ARRAY_TARGET_OF(p) \
    typename std::remove_cv<typename std::remove_reference<decltype(*(p))>::type>::type
#define GW_IMPL_ARRAY_ELEMENT(p) gw_impl_element<GW_IMPL_ARRAY_TARGET_OF(p)>()
#define GW_IMPL_ARRAY_AS_ELEMENT(p, value) gw_impl_address_of<GW_IMPL_ARRAY_TARGET_OF(p)>(value)
#define GW_IMPL_ARRAY_DEMAND(condition, rule, result) (gw_impl_##rule<(condition)>(), result)
#define GW_IMPL_ARRAY_AS_ENUM(code) static_cast<gw_element>(code)
#define GW_IMPL_ARRAY_RULE(rule)                               \
    template <bool holds> constexpr void gw_impl_##rule()      \
    {                                                          \
        static_assert(holds, "gridwork/algorithms.h: " #rule); \
    }

extern "C++" {
GW_IMPL_ARRAY_RULE(elements_must_be_numbers_of_32_or_64_bits)
GW_IMPL_ARRAY_RULE(out_and_in_must_have_one_type)
GW_IMPL_ARRAY_RULE(counts_must_be_integers_of_32_or_64_bits)
GW_IMPL_ARRAY_RULE(flags_and_indices_must_be_integers)
GW_IMPL_ARRAY_RULE(values_must_have_4_or_8_bytes)

template <class T> constexpr int gw_impl_element()
{
    return sizeof(T) > 8                      ? 0
           : std::is_floating_point<T>::value ? 0x300 + static_cast<int>(sizeof(T))
           : std::is_integral<T>::value
               ? (std::is_signed<T>::value ? 0x100 : 0x200) + static_cast<int>(sizeof(T))
               : 0;
}

/* The temporary lasts until the call that takes its address has returned. */
template <class T> const T *gw_impl_address_of(const T &value)
{
    return &value;
}
}
#else
/* clang-format off */
#define GW_IMPL_ARRAY_ELEMENT(p) _Generic(*(p), \
    char: (char)-1 < 0 ? GW_INT8 : GW_UINT8, signed char: GW_INT8, unsigned char: GW_UINT8, bool: GW_UINT8, \
    short: GW_INT16, unsigned short: GW_UINT16, int: GW_INT32, unsigned: GW_UINT32,                         \
    long: sizeof(long) == 8 ? GW_INT64 : GW_INT32, unsigned long: sizeof(long) == 8 ? GW_UINT64 : GW_UINT32, \
    long long: GW_INT64, unsigned long long: GW_UINT64, float: GW_FLOAT32, double: GW_FLOAT64, default: 0)
/* clang-format on */
#define GW_IMPL_ARRAY_AS_ELEMENT(p, value) (&(__typeof__(*(p))){value})
#define GW_IMPL_ARRAY_DEMAND(condition, rule, result)                \
    ((void)sizeof(struct {                                           \
         _Static_assert(condition, "gridwork/algorithms.h: " #rule); \
         char unused;                                                \
     }),                                                             \
     result)
#define GW_IMPL_ARRAY_AS_ENUM(code) ((gw_element)(code))
#endif

#define GW_IMPL_ARRAY_IS_WORD(p) (sizeof *(p) == 4 || sizeof *(p) == 8)
#define GW_IMPL_ARRAY_IS_INTEGER(p) (GW_IMPL_ARRAY_ELEMENT(p) != 0 && GW_IMPL_ARRAY_ELEMENT(p) < 0x300)
#define GW_IMPL_ARRAY_CHECKED(p, condition, rule) \
    GW_IMPL_ARRAY_DEMAND(condition, rule, GW_IMPL_ARRAY_AS_ENUM(GW_IMPL_ARRAY_ELEMENT(p)))

#define GW_IMPL_ARRAY_NUMBER(p)                                                         \
    GW_IMPL_ARRAY_CHECKED(p, GW_IMPL_ARRAY_ELEMENT(p) != 0 && GW_IMPL_ARRAY_IS_WORD(p), \
                          elements_must_be_numbers_of_32_or_64_bits)
#define GW_IMPL_ARRAY_NUMBERS(out, in)                                            \
    GW_IMPL_ARRAY_DEMAND(GW_IMPL_ARRAY_ELEMENT(out) == GW_IMPL_ARRAY_ELEMENT(in), \
                         out_and_in_must_have_one_type, GW_IMPL_ARRAY_NUMBER(out))
#define GW_IMPL_ARRAY_COUNTER(p)                                                      \
    GW_IMPL_ARRAY_CHECKED(p, GW_IMPL_ARRAY_IS_INTEGER(p) && GW_IMPL_ARRAY_IS_WORD(p), \
                          counts_must_be_integers_of_32_or_64_bits)
#define GW_IMPL_ARRAY_INTEGER(p) \
    GW_IMPL_ARRAY_CHECKED(p, GW_IMPL_ARRAY_IS_INTEGER(p), flags_and_indices_must_be_integers)
#define GW_IMPL_ARRAY_WORD_BYTES(p) \
    GW_IMPL_ARRAY_DEMAND(GW_IMPL_ARRAY_IS_WORD(p), values_must_have_4_or_8_bytes, sizeof *(p))

#endif
