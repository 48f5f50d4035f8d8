/* Has the compiler describe the types in a ported file's signatures, as constants that gwcc reads. */
#ifndef GRIDWORK_PORT_PROBE_H
#define GRIDWORK_PORT_PROBE_H

#include <stdint.h>

/* A type is a bare one inside a shape of pointers, arrays and qualifiers. Each text is a function's name that
 * ends in "T = ...]". In `shape`, gw_impl_hole stands for the bare type. */
typedef struct gw_impl_description {
    int64_t offset, bytes, alignment; /* of a member */
    int64_t bare_bytes, bare_alignment, bare_is_class;
    char shape[256], bare[512];
} gw_impl_description;

#ifdef __cplusplus
#include <utility>

struct gw_impl_hole;

template <class T, bool = std::is_enum_v<T>> struct gw_impl_take_apart {
    typedef T bare;
    typedef gw_impl_hole shape;
};
template <class T> struct gw_impl_take_apart<T, true> : gw_impl_take_apart<std::underlying_type_t<T>> {
};

template <class T> struct gw_impl_parts : gw_impl_take_apart<std::remove_cv_t<T>> {
    typedef typename gw_impl_take_apart<std::remove_cv_t<T>>::shape plain;
    typedef std::conditional_t<std::is_const_v<T>, const plain, plain> shape;
};
template <class T> struct gw_impl_take_apart<T *, false> : gw_impl_parts<T> {
    typedef typename gw_impl_parts<T>::shape *shape;
};
template <class T> struct gw_impl_take_apart<T *__restrict__, false> : gw_impl_take_apart<T *> {
};
template <class T, size_t count> struct gw_impl_parts<T[count]> : gw_impl_parts<T> {
    typedef typename gw_impl_parts<T>::shape shape[count];
};
template <class T> using gw_impl_bare = typename gw_impl_parts<T>::bare;

template <class T, class = void> constexpr int64_t gw_impl_layout[2] = {0, 0};
template <class T>
constexpr int64_t gw_impl_layout<T, std::enable_if_t<std::is_object_v<T> && sizeof(T) != 0>>[2] = {
    sizeof(T), alignof(T)};

template <class T> constexpr void gw_impl_name(char *to, size_t room)
{
    for (size_t i = 0; i + 1 < room && __PRETTY_FUNCTION__[i]; i++) to[i] = __PRETTY_FUNCTION__[i];
}

template <class T> constexpr gw_impl_description gw_impl_describe(int64_t offset = 0)
{
    typedef gw_impl_bare<T> bare;
    gw_impl_description made = {offset,
                                gw_impl_layout<T>[0],
                                gw_impl_layout<T>[1],
                                gw_impl_layout<bare>[0],
                                gw_impl_layout<bare>[1],
                                std::is_class_v<bare> || std::is_union_v<bare>};
    gw_impl_name<typename gw_impl_parts<T>::shape>(made.shape, sizeof made.shape);
    gw_impl_name<bare>(made.bare, sizeof made.bare);
    return made;
}

/* Each ends with a description whose `shape` is empty. */
template <class Signature> struct gw_impl_parameters;
template <class... T> struct gw_impl_parameters<void(T...)> {
    gw_impl_description each[sizeof...(T) + 1] = {gw_impl_describe<T>()...};
};

template <int64_t... value> struct gw_impl_limits {
    int64_t each[sizeof...(value)] = {value...};
};
#endif

#endif
