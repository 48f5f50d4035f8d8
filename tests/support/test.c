#include "test.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum outcome { PASSED, FAILED, SKIPPED, OUTCOMES } outcome;
typedef struct test_case {
    const char *name;
    void (*body)(void);
} test_case;

enum { MAX_TESTS = 1024, EXIT_SKIPPED = 77 };

static test_case tests[MAX_TESTS];
static size_t test_count;
static const char *running = "set-up";
static const char *round_label = "";
static jmp_buf test_end;

bool (*test_next_round)(size_t round, const char **label);
void (*test_clean_up)(void);

void test_register(const char *name, void (*body)(void))
{
    if (test_count == MAX_TESTS) abort();
    tests[test_count++] = (test_case){name, body};
}

__attribute__((format(printf, 1, 0))) static void finish_line(const char *format, va_list values)
{
    vprintf(format, values);
    putchar('\n');
}

void test_fail(const char *file, int line, const char *format, ...)
{
    printf("FAIL %s %s\n  %s:%d: ", running, round_label, file, line);
    va_list values;
    va_start(values, format);
    finish_line(format, values);
    va_end(values);
    longjmp(test_end, FAILED);
}

void test_skip(const char *format, ...)
{
    printf("SKIP %s %s: ", running, round_label);
    va_list values;
    va_start(values, format);
    finish_line(format, values);
    va_end(values);
    longjmp(test_end, SKIPPED);
}

void test_check_equal(const char *file, int line, const char *expression, int64_t got, int64_t want)
{
    if (got != want) test_fail(file, line, "%s is %" PRId64 ", not %" PRId64, expression, got, want);
}

void test_check_contains(const char *file, int line, const char *text, const char *part)
{
    if (!text || !strstr(text, part)) test_fail(file, line, "\"%s\" lacks \"%s\"", text ? text : "", part);
}

bool test_full(void)
{
    const char *full = getenv("GW_TEST_FULL");
    return full && strcmp(full, "1") == 0;
}

uint64_t test_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static outcome run(const test_case *test)
{
    running = test->name;
    switch (setjmp(test_end)) {
    case 0: test->body(); return PASSED;
    case SKIPPED: return SKIPPED;
    default: return FAILED;
    }
}

static bool selected(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strstr(name, argv[i])) return true;
    return argc == 1;
}

int main(int argc, char **argv)
{
    if (argc > 1 && argv[1][0] == '-') {
        printf("Usage: %s [TEXT...]\nRuns the tests whose names contain any TEXT, or all. GW_DEVICE picks "
               "the device.\n",
               argv[0]);
        return strcmp(argv[1], "--help") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    size_t counts[OUTCOMES] = {0};
    for (size_t round = 0; test_next_round ? test_next_round(round, &round_label) : round == 0; round++)
        for (size_t i = 0; i < test_count; i++) {
            if (!selected(tests[i].name, argc, argv)) continue;
            counts[run(&tests[i])]++;
            if (test_clean_up) test_clean_up();
        }
    printf("%zu passed, %zu failed, %zu skipped\n", counts[PASSED], counts[FAILED], counts[SKIPPED]);
    if (counts[FAILED] > 0 || counts[PASSED] + counts[SKIPPED] == 0) return EXIT_FAILURE;
    return counts[PASSED] > 0 ? EXIT_SUCCESS : EXIT_SKIPPED;
}
