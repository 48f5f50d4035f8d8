/* Stands in for gwcc where an editor or a linter reads a .gw.c file by itself. No build sees these. */
#ifndef GRIDWORK_KERNEL_EDITOR_H
#define GRIDWORK_KERNEL_EDITOR_H

#if defined(__clang__) && !defined(__cplusplus) && !defined(GW_IMPL_TARGET_SCAN) && \
    !defined(GW_IMPL_TARGET_CPU_SCALAR) && !defined(GW_IMPL_TARGET_CPU_VECTOR) &&   \
    !defined(GW_IMPL_TARGET_CPU_CHECK)

/* ---- GW_TYPES: the first type's vectors ---- */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names */
#define GW_IMPL_VECTOR_MAKER(name, n)         \
    _Generic(*(name *)0,                      \
        signed char: gw_make_char##n,         \
        unsigned char: gw_make_uchar##n,      \
        short: gw_make_short##n,              \
        unsigned short: gw_make_ushort##n,    \
        int: gw_make_int##n,                  \
        unsigned: gw_make_uint##n,            \
        long: gw_make_long##n,                \
        unsigned long: gw_make_ulong##n,      \
        long long: gw_make_long##n,           \
        unsigned long long: gw_make_ulong##n, \
        gw_half: gw_make_half##n,             \
        gw_bfloat16: gw_make_bfloat16x##n,    \
        double: gw_make_double##n,            \
        default: gw_make_float##n)
#define GW_IMPL_A_PART(name) \
    _Generic(*(name *)0, gw_half: (gw_half){0}, gw_bfloat16: (gw_bfloat16){0}, default: (unsigned char)0)
#define GW_IMPL_TYPE_MADE(name, n, ...) \
    typedef __typeof__(GW_IMPL_VECTOR_MAKER(name, n)(__VA_ARGS__)) GW_IMPL_VECTOR_OF(name, n)
#define GW_IMPL_TYPES_MADE(name, part)            \
    GW_IMPL_TYPE_MADE(name, 2, part, part);       \
    GW_IMPL_TYPE_MADE(name, 3, part, part, part); \
    GW_IMPL_TYPE_MADE(name, 4, part, part, part, part)

#undef GW_IMPL_MAKE_VECTOR
#define GW_IMPL_MAKE_VECTOR(name, count, ...) GW_IMPL_VECTOR_MAKER(name, count)(__VA_ARGS__)
#undef GW_IMPL_TYPES
#define GW_IMPL_TYPES(name, ...)                      \
    typedef GW_IMPL_CHOOSE_TYPE(__VA_ARGS__, ~) name; \
    GW_IMPL_TYPES_MADE(name, GW_IMPL_A_PART(name))

/* ---- GW_PARAM: the first value, or the next if that is zero, which tends to switch code off ----
 *
 * No macro ahead of a function can declare a name in its body, so the name gets file scope. Several kernels
 * may have it, and only -fms-extensions gives C a way to ask whether it is declared yet. */
#define GW_IMPL_EDITOR
#define GW_IMPL_SHOWN_VALUE(first, next, ...) ((first) ? (first) : (next))
/* Ends the declaration that GW_KERNEL began, and begins it again. */
#define GW_IMPL_AHEAD_OF_KERNEL(...)    \
    void gw_impl_ahead_of_kernel(void); \
    __VA_ARGS__ GW_KERNEL

// clang-format off
#if !__is_identifier(__if_not_exists)
#undef GW_PARAM
#define GW_PARAM(name, ...) GW_IMPL_AHEAD_OF_KERNEL( \
    __if_exists(name) { extern char gw_impl_a_param_repeats; } \
    __if_not_exists(name) { enum { name = GW_IMPL_SHOWN_VALUE(__VA_ARGS__, 0, ~) }; })

/* A repeated name has another kernel's value, so then any constant passes. */
#undef GW_IMPL_CHECKED_FIXED_SIZE
#define GW_IMPL_CHECKED_FIXED_SIZE(n) __extension__({ \
    _Static_assert((n) * 0 == 0, GW_IMPL_FIXED_SIZE_RULE); \
    __if_not_exists(gw_impl_a_param_repeats) { \
        _Static_assert(GW_IMPL_IS_FIXED_SIZE(n), GW_IMPL_FIXED_SIZE_RULE); \
    } \
    (unsigned)(n); })
#elif !defined(__clang_analyzer__) /* for which a project may declare the names itself */
#undef GW_PARAM
#define GW_PARAM(name, ...) GW_IMPL_AHEAD_OF_KERNEL(enum { name = GW_IMPL_SHOWN_VALUE(__VA_ARGS__, 0, ~) };)
#endif
// clang-format on
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
#endif
