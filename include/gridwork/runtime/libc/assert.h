/* Keeps a whole program's asserts, under NDEBUG, for the check device alone. The host's pass reads their
 * conditions too, as both passes must agree on what a lambda captures. */
#pragma GCC system_header

#include_next <assert.h>

#ifdef NDEBUG
#undef assert
#ifdef GW_IMPL_DEVICE_PASS
#define assert(...)                                                                       \
    (!__builtin_is_constant_evaluated() && gw_impl_neutral_is_checked() && !(__VA_ARGS__) \
         ? gw_impl_neutral_assert_failed(#__VA_ARGS__, __FILE__, __LINE__)                \
         : (void)0)
#else
#define assert(...) ((void)(false && !(__VA_ARGS__)))
#endif
#endif
