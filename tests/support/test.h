/* A small test harness. A program is a list of TEST bodies; test.c supplies main, which runs those whose
 * names contain an argument (or all) and prints "N passed, N failed, N skipped". */
#ifndef GW_TEST_H
#define GW_TEST_H

#include <gridwork/gridwork.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

void test_register(const char *name, void (*body)(void));
__attribute__((noreturn, format(printf, 3, 4))) void test_fail(const char *file, int line, const char *format,
                                                               ...);
/* Ends the test, which counts as skipped and not as passed. */
__attribute__((noreturn, format(printf, 1, 2))) void test_skip(const char *format, ...);
/* Whether to run large sweeps whole (GW_TEST_FULL=1) instead of their fixed slice. */
bool test_full(void);
/* SplitMix64. Seed `state` with a constant. */
uint64_t test_random(uint64_t *state);

/* Where a program sets this (from a constructor), main runs all tests again for as long as it returns true,
 * passing 0, 1, 2 and so on. It points `label` at a name for the round. */
extern bool (*test_next_round)(size_t round, const char **label);
/* Where a program sets this, main calls it after each test, however that ended. It must not use the checks.
 */
extern void (*test_clean_up)(void);

#define TEST(name)                                                 \
    static void test_##name(void);                                 \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(#name, test_##name);                         \
    }                                                              \
    static void test_##name(void)

/* A failed check ends its test. Use them on the test's own thread. */
#define CHECK_MSG(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECK_MSG(condition, "%s", #condition)
#define CHECK_OK(call) CHECK_MSG((call) == GW_OK, "%s: %s", #call, gw_last_error())
#define CHECK_EQ(got, want) test_check_equal(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(want))
#define CHECK_CONTAINS(text, part) test_check_contains(__FILE__, __LINE__, text, part)
/* The call fails with `status`, and gw_last_error() contains `part`. */
#define CHECK_FAILS(call, status, part) (CHECK_EQ(call, status), CHECK_CONTAINS(gw_last_error(), part))

void test_check_equal(const char *file, int line, const char *expression, int64_t got, int64_t want);
void test_check_contains(const char *file, int line, const char *text, const char *part);

#ifdef __cplusplus
}
#endif
#endif
