/* Replaces the C library's assert. Like assert.h, this follows NDEBUG afresh each time it is included, except
 * in the check device's code. A whole program keeps the C library's, which its host code needs. */
#ifndef GW_IMPL_TARGET_NEUTRAL
#define GW_IMPL_OWNS_ASSERT

#undef assert
#if defined(NDEBUG) && !defined(GW_IMPL_KEEPS_ASSERTS)
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : gw_impl_assert_failed(#__VA_ARGS__, __FILE__, __LINE__))
#endif
#endif
