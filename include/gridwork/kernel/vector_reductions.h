/* gw_reduce of a vector, as one reduction for each component. */
#ifndef GRIDWORK_KERNEL_VECTOR_REDUCTIONS_H
#define GRIDWORK_KERNEL_VECTOR_REDUCTIONS_H

#include <gridwork/kernel/generic.h>

/* Calls `each` with a vector, the function for its components, and its count. */
#define GW_IMPL_EACH_COUNT(each, stem, reduce) \
    each(stem##2, reduce, 2) each(stem##3, reduce, 3) each(stem##4, reduce, 4)
#define GW_IMPL_EACH_VECTOR(each)                                 \
    GW_IMPL_EACH_COUNT(each, gw_int, GW_IMPL_REDUCE_OF(int))      \
    GW_IMPL_EACH_COUNT(each, gw_uint, GW_IMPL_REDUCE_OF(uint))    \
    GW_IMPL_EACH_COUNT(each, gw_long, GW_IMPL_REDUCE_OF(llong))   \
    GW_IMPL_EACH_COUNT(each, gw_ulong, GW_IMPL_REDUCE_OF(ullong)) \
    GW_IMPL_EACH_COUNT(each, gw_float, GW_IMPL_REDUCE_OF(float))  \
    GW_IMPL_EACH_COUNT(each, gw_double, GW_IMPL_REDUCE_OF(double))

#ifdef __cplusplus
#define GW_IMPL_REDUCE_OF(type) gw_impl_typed_reduce
#define GW_IMPL_REDUCER(value) gw_impl_typed_reduce
#else
#define GW_IMPL_REDUCE_OF(type) gw_impl_reduce_##type
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define GW_IMPL_VECTOR_CASE(vector, reduce, count) vector: GW_IMPL_REDUCE_OF(vector),
#define GW_IMPL_ZERO_CASE(vector, reduce, count) vector: 0,
/* NOLINTEND(bugprone-macro-parentheses) */
/* The default case has to be valid for a vector too. */
#define GW_IMPL_UNLESS_VECTOR(value) _Generic(value, GW_IMPL_EACH_VECTOR(GW_IMPL_ZERO_CASE) default: value)
#define GW_IMPL_REDUCER(value)                               \
    _Generic(value, GW_IMPL_EACH_VECTOR(GW_IMPL_VECTOR_CASE) \
             default: GW_IMPL_FOR_NUMBER(reduce, GW_IMPL_PROMOTED(GW_IMPL_UNLESS_VECTOR(value))))
/* clang-format on */
#endif

#define GW_IMPL_REDUCE_PART(reduce, part) value.part = reduce(set, value.part, op)
#define GW_IMPL_REDUCE_2(reduce) GW_IMPL_REDUCE_PART(reduce, x), GW_IMPL_REDUCE_PART(reduce, y)
#define GW_IMPL_REDUCE_3(reduce) GW_IMPL_REDUCE_2(reduce), GW_IMPL_REDUCE_PART(reduce, z)
#define GW_IMPL_REDUCE_4(reduce) GW_IMPL_REDUCE_3(reduce), GW_IMPL_REDUCE_PART(reduce, w)
#define GW_IMPL_VECTOR_REDUCTION(vector, reduce, count)                                  \
    GW_FUNC vector GW_IMPL_REDUCE_OF(vector)(gw_group set, vector value, gw_operator op) \
    {                                                                                    \
        GW_IMPL_REDUCE_##count(reduce);                                                  \
        return value;                                                                    \
    }

GW_IMPL_EACH_VECTOR(GW_IMPL_VECTOR_REDUCTION)

#endif
