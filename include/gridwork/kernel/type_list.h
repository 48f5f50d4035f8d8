/* GW_TYPES. gwcc builds the file once for each type, and defines GW_IMPL_CHOSEN_TYPE as that. Where the type
 * has vectors, GW_IMPL_CHOSEN_VECTOR(gw_, 3) is the name of one. */
#ifndef GRIDWORK_KERNEL_TYPE_LIST_H
#define GRIDWORK_KERNEL_TYPE_LIST_H

#ifdef GW_IMPL_CHOSEN_TYPE
#define GW_IMPL_CHOOSE_TYPE(...) GW_IMPL_CHOSEN_TYPE
#else
/* For the scan that finds the list, and for editors; see editor.h. */
#define GW_IMPL_CHOOSE_TYPE(first, ...) first
#define GW_IMPL_CHOSEN_VECTOR(start, count) start##float##count
#endif

#ifdef GW_IMPL_TARGET_SCAN
#define GW_IMPL_MARK_TYPES(...) gw_impl_types_marker(__VA_ARGS__)
#else
#define GW_IMPL_MARK_TYPES(...)
#endif

#define GW_IMPL_VECTOR_OF(name, count) gw_impl_vector_of_##name##_##count

#define GW_IMPL_COUNT_PARTS(x, y, z, w, count, ...) count
/* The sizeof lets gwcc check the name and the count. */
#define GW_IMPL_MAKE_VECTOR(name, count, ...) \
    ((void)sizeof(GW_IMPL_VECTOR_OF(name, count)), GW_IMPL_CHOSEN_VECTOR(gw_make_, count)(__VA_ARGS__))

#ifdef GW_IMPL_CHOSEN_VECTOR
#define GW_IMPL_NAME_VECTOR(name, count) \
    typedef GW_IMPL_CHOSEN_VECTOR(gw_, count) GW_IMPL_VECTOR_OF(name, count);
#else
#define GW_IMPL_NAME_VECTOR(name, count)
#endif

#define GW_IMPL_TYPES(name, ...)          \
    GW_IMPL_MARK_TYPES(name, __VA_ARGS__) \
    GW_IMPL_NAME_VECTOR(name, 2)          \
    GW_IMPL_NAME_VECTOR(name, 3)          \
    GW_IMPL_NAME_VECTOR(name, 4)          \
    typedef GW_IMPL_CHOOSE_TYPE(__VA_ARGS__, ~) name

#endif
