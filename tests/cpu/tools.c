/* Kernels as debuggers, sanitizers, signal handlers and compilers see them. */
#include "test.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_INSTALLED = 127, KILLED = 128 };

static char output[1 << 16];

/* Leaves what the command printed in `output`, and gives its status as a shell would. */
#define RUN(...) run((const char *const[]){__VA_ARGS__, NULL})

static int run(const char *const *command)
{
    FILE *capture = tmpfile();
    CHECK(capture);
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(fileno(capture), STDOUT_FILENO);
        dup2(fileno(capture), STDERR_FILENO);
        execvp(command[0], (char *const *)command);
        _exit(NOT_INSTALLED);
    }
    int status = 0;
    const bool ended = child > 0 && waitpid(child, &status, 0) == child;
    const ssize_t length = pread(fileno(capture), output, sizeof output - 1, 0);
    fclose(capture);
    CHECK(ended && length >= 0);
    output[length] = '\0';
    return WIFSIGNALED(status) ? KILLED + WTERMSIG(status) : WEXITSTATUS(status);
}

TEST(gdb_stops_at_a_kernel_line_and_shows_its_variables)
{
    if (RUN("gdb", "-nx", "-batch", "-ex", "run", "true") == NOT_INSTALLED) test_skip("gdb is not installed");
    if (!strstr(output, "exited normally")) test_skip("gdb cannot run programs here: %s", output);

    RUN("gdb", "-nx", "-batch", "-ex", "break subject.gw.c:14 if item == 5 && next < 1064", "-ex", "run",
        "-ex", "print next", "-ex", "print ring[63]", "-ex", "backtrace", SUBJECT);
    CHECK_CONTAINS(output, "data[gw_global_id(0)] = next;");
    CHECK_CONTAINS(output, "$1 = 1006");
    CHECK_CONTAINS(output, "$2 = 1063");
    CHECK_CONTAINS(output, "rotate");
}

static void need_asan(void)
{
    if (!HAVE_ASAN) test_skip("the C compiler has no AddressSanitizer");
}

TEST(asan_is_silent_on_a_correct_program)
{
    need_asan();
    CHECK_MSG(RUN("env", "ASAN_OPTIONS=detect_stack_use_after_return=0", SUBJECT) == 0 &&
                  strcmp(output, "first is 1001\n") == 0,
              "%s", output);
    CHECK_MSG(RUN("env", "ASAN_OPTIONS=detect_stack_use_after_return=1", SUBJECT) == 0 &&
                  strcmp(output, "first is 1001\n") == 0,
              "%s", output);
}

TEST(asan_reports_overruns_in_a_kernel)
{
    need_asan();
    CHECK(RUN(SUBJECT, "global-overrun") != 0);
    CHECK_CONTAINS(output, "heap-buffer-overflow");
    CHECK(RUN(SUBJECT, "private-overrun") != 0);
    /* UBSan speaks first where the whole build has it. */
    CHECK_MSG(strstr(output, "stack-buffer-overflow") || strstr(output, "index 4 out of bounds"), "%s",
              output);
}

TEST(other_faults_reach_whatever_handled_them_before)
{
    CHECK_EQ(RUN(SUBJECT, "crash"), KILLED + SIGSEGV);
    CHECK_EQ(RUN(SUBJECT, "handled-crash"), SIGSEGV);
    CHECK_CONTAINS(output, "the program's own handler");
#ifdef __x86_64__
    CHECK_EQ(RUN(SUBJECT, "division"), KILLED + SIGFPE);
    CHECK_EQ(RUN(SUBJECT, "handled-division"), SIGFPE);
#endif
}

static bool compiles(const char *statement)
{
    char definition[256];
    snprintf(definition, sizeof definition, "-DSTATEMENT=%s", statement);
    static const char include[] = "-I" SOURCE_DIR "/include", file[] = SOURCE_DIR "/tests/cpu/statement.in";
    return RUN(C_COMPILER, "-std=c11", "-fsyntax-only", include, definition, "-x", "c", file) == 0;
}

TEST(a_fixed_size_must_be_a_constant_power_of_two_up_to_32)
{
    CHECK_MSG(compiles("gw_fixed_size_group(1), gw_fixed_size_group(8 * 4)"), "%s", output);
    const char *const wrong[] = {"gw_fixed_size_group(0)", "gw_fixed_size_group(12)",
                                 "gw_fixed_size_group(64)", "gw_fixed_size_group(-4)"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        CHECK(!compiles(wrong[i]));
        CHECK_CONTAINS(output, "constant power of two up to 32");
    }
    CHECK(!compiles("gw_fixed_size_group(n)"));
}

TEST(generic_functions_refuse_other_types)
{
    CHECK_MSG(compiles("gw_atomic_or(&n, gw_popcount(n)), gw_atomic_add(&x, 1)"), "%s", output);
    CHECK(!compiles("gw_atomic_or(&x, 1)"));
    CHECK(!compiles("gw_atomic_add((short *)&n, 1)"));
    CHECK(!compiles("gw_popcount(x)"));
    CHECK(!compiles("gw_reduce(gw_this_group(), gw_to_half(x), GW_ADD)"));
}
