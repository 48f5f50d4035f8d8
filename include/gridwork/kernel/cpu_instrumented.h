/* What instrumented code has beyond the scalar engine's. gwcc's pass adds only calls, to the functions here.
 */
#ifndef GRIDWORK_KERNEL_CPU_INSTRUMENTED_H
#define GRIDWORK_KERNEL_CPU_INSTRUMENTED_H

#include <gridwork/kernel/instrumented_abi.h>

/* The pass knows these by their symbols, which C++ must leave alone. */
#define GW_IMPL_KNOWN_AS(name) __asm__("gw_impl_check_" #name)

static gw_check_link gw_impl_link GW_IMPL_KNOWN_AS(link) __attribute__((used));

/* ---- What the pass defines ---- */

extern const gw_check_object gw_impl_check_objects[];
extern const char gw_impl_check_names[];

__attribute__((const, nothrow)) gw_check_state gw_impl_check_state_of(uint64_t value);
/* Gives `value`, which has that state unless it already had a bad one. */
__attribute__((const, nothrow)) uint64_t gw_impl_check_with_state(uint64_t value, gw_check_state state);
/* Differs for each call that is left after inlining. */
__attribute__((nothrow)) uint32_t gw_impl_check_number(void);

__attribute__((nothrow)) signed char gw_impl_check_in_phases(void);
/* Gives zero once the kernel is taken on again; before that, it is to return, which the other call marks. */
__attribute__((nothrow)) signed char gw_impl_check_pauses(void);
__attribute__((nothrow)) void gw_impl_check_leave(void);

#ifdef GW_IMPL_PORTED
#define GW_IMPL_FIRST_TRAITS GW_CHECK_IS_PORTED
#else
#define GW_IMPL_FIRST_TRAITS 0
#endif

/* Defines `symbol`, a hidden gw_instrumented_code that runs `void function(const void *arguments)`. The pass
 * fills in its numbers. */
#define GW_IMPL_INSTRUMENTED_CODE(symbol, function)                                                      \
    static void gw_impl_body_##symbol(const void *,                                                      \
                                      const gw_scalar_item *) __asm__("gw_impl_body_" #symbol);          \
    static void gw_impl_body_##symbol(const void *gw_impl_arguments, const gw_scalar_item *gw_impl_item) \
    {                                                                                                    \
        gw_impl_engine_item = gw_impl_item;                                                              \
        function(gw_impl_arguments);                                                                     \
    }                                                                                                    \
    GW_IMPL_EXTERN_C __attribute__((visibility("hidden"))) const gw_instrumented_code symbol;            \
    const gw_instrumented_code symbol = {{{gw_impl_body_##symbol}, NULL, NULL},                          \
                                         &gw_impl_link,                                                  \
                                         gw_impl_check_objects,                                          \
                                         gw_impl_check_names,                                            \
                                         GW_IMPL_FIRST_TRAITS,                                           \
                                         0};

/* ---- What the pass calls. Every number has 64 bits ---- */

#define GW_IMPL_HELPER(result, name, ...)                                   \
    static result gw_impl_check_##name(__VA_ARGS__) GW_IMPL_KNOWN_AS(name); \
    static __attribute__((used, always_inline)) result gw_impl_check_##name(__VA_ARGS__)
#define GW_IMPL_RARELY(condition) __builtin_expect(!!(condition), 0)

GW_IMPL_HELPER(void *, within, void *address, void *start, size_t bytes, size_t manner, size_t size,
               size_t distance, size_t name)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)start;
    if (GW_IMPL_RARELY(bytes > size || offset > size - bytes))
        return gw_impl_link.stray((ptrdiff_t)offset, bytes, manner, size, distance, name);
    const size_t alignment = (size_t)1 << (manner & GW_CHECK_ALIGNMENT_BITS);
    if (GW_IMPL_RARELY(offset & (alignment - 1))) gw_impl_link.misuse(GW_CHECK_MISALIGNED, alignment);
    return address;
}

GW_IMPL_HELPER(gw_check_state, recall, const unsigned char *shadow, size_t offset, size_t bytes)
{
    uint64_t marks = 0;
    if (!shadow) return 0;
    if (bytes <= sizeof marks) __builtin_memcpy(&marks, shadow + offset, bytes);
    return GW_IMPL_RARELY(marks || bytes > sizeof marks) ? gw_impl_link.recall(shadow + offset, bytes) : 0;
}

GW_IMPL_HELPER(void, remember, void *address, unsigned char *shadow, size_t offset, size_t bytes,
               gw_check_state state, size_t use)
{
    if (GW_IMPL_RARELY(state >> GW_CHECK_BYTES_SHIFT))
        gw_impl_link.remember(address, shadow ? shadow + offset : shadow, bytes, state, use);
    else if (shadow)
        __builtin_memset(shadow + offset, 0, bytes);
}

GW_IMPL_HELPER(void, copy, void *to, unsigned char *to_shadow, size_t to_offset,
               const unsigned char *from_shadow, size_t from_offset, size_t bytes)
{
    if (from_shadow)
        gw_impl_link.copy(to, to_shadow ? to_shadow + to_offset : to_shadow, from_shadow + from_offset,
                          bytes);
    else if (to_shadow)
        __builtin_memset(to_shadow + to_offset, 0, bytes);
}

GW_IMPL_HELPER(void, use, gw_check_state state, size_t use)
{
    if (GW_IMPL_RARELY(state >> GW_CHECK_BYTES_SHIFT)) gw_impl_link.use(state, use);
}

GW_IMPL_HELPER(uint64_t, doubt, uint64_t value, uint64_t is_undefined, uint64_t cause, uint64_t detail)
{
    return gw_impl_check_with_state(
        value, GW_IMPL_RARELY(is_undefined) ? gw_impl_link.doubt((gw_check_cause)cause, detail) : 0);
}

#define GW_IMPL_MULTIPLY_ADD(real)                                                              \
    GW_IMPL_HELPER(real, multiply_add_##real, real a, real b, real c)                           \
    {                                                                                           \
        if (GW_IMPL_RARELY(gw_impl_link.fuse_##real)) return gw_impl_link.fuse_##real(a, b, c); \
        const real product = a * b;                                                             \
        return product + c;                                                                     \
    }
GW_IMPL_MULTIPLY_ADD(float)
GW_IMPL_MULTIPLY_ADD(double)

/* ---- What the compiler and the language call ---- */

static __attribute__((used)) void gw_impl_bad_index(const gw_check_operation *,
                                                    uintptr_t) __asm__("__ubsan_handle_out_of_bounds");
static void gw_impl_bad_index(const gw_check_operation *operation, uintptr_t index)
{
    gw_impl_link.bad_index(NULL, operation, index);
}

#define GW_IMPL_IS_CHECKED 1
#define GW_IMPL_HAS_ABSENT_SOURCE
#define gw_impl_absent_source(word, mask) \
    ((uint32_t)gw_impl_check_doubt(word, true, GW_CHECK_ABSENT_PARTNER, mask))
#define GW_IMPL_HAS_MISUSES
#define gw_impl_mask_omits_caller(mask) gw_impl_link.misuse(GW_CHECK_MASK_OMITS_CALLER, mask)
#define gw_impl_bad_width(width) gw_impl_link.misuse(GW_CHECK_BAD_WIDTH, (uint64_t)(width))

GW_FUNC uint64_t gw_impl_meet_checked(const gw_scalar_item *self, gw_scalar_meeting meeting, uint64_t members,
                                      uint32_t value, unsigned lane)
{
    const uint32_t numbered = meeting | gw_impl_check_number() << 8;
    if (meeting == GW_MEET_BARRIER || meeting == GW_MEET_FULL_BARRIER) {
        if (!gw_impl_check_in_phases()) {
            gw_impl_link.barrier(self, numbered);
            return 0;
        }
        if (gw_impl_link.latest_meeting != numbered) gw_impl_link.arrive(numbered);
        gw_impl_link.has_paused = 1;
        if (!gw_impl_check_pauses()) return 0;
        gw_impl_check_leave();
        __builtin_unreachable();
    }
    const uint64_t result =
        gw_impl_link.meet(self, numbered, members, value, lane, gw_impl_check_state_of(value));
    return gw_impl_check_with_state(gw_impl_check_with_state(result, gw_impl_check_state_of(lane)),
                                    gw_impl_link.received);
}

#endif
