/* What makes a hit, and what the cache survives. */
#include "fixture.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(headers_and_options_are_part_of_the_key)
{
    gw_device *const device = enter_folder();
    CHECK(mkdir("first", 0777) == 0 && mkdir("second", 0777) == 0);
    write_text("second/base.h", "#define BASE 100\n");
    static const char source[] = "#include <base.h>\n" ANSWER("BASE + MORE");
    gw_compile_options options = {.definitions = LIST("MORE=1"), .include_folders = LIST("first", "second/")};
    CHECK_EQ(answer_of(device, source, &options, false), 101);
    write_text("second/base.h", "#define BASE 100\n");
    CHECK_EQ(answer_of(device, source, &options, true), 101);
    write_text("second/base.h", "#define BASE 200\n");
    CHECK_EQ(answer_of(device, source, &options, false), 201);
    write_text("first/base.h", "#define BASE 300\n");
    CHECK_EQ(answer_of(device, source, &options, false), 301);
    options.definitions = LIST("MORE=2");
    CHECK_EQ(answer_of(device, source, &options, false), 302);
    CHECK(unlink("first/base.h") == 0 && unlink("second/base.h") == 0);
    CHECK(!gw_program_compile(device, source, &options));
}

TEST(a_header_that_turns_up_where_one_was_looked_for_is_a_miss)
{
    gw_device *const device = enter_folder();
    CHECK(mkdir("first", 0777) == 0 && mkdir("first/deep", 0777) == 0);
    write_text("first/deep/outer.h", "#include \"inner.h\"\n#if __has_include(<extra.h>)\n#define EXTRA 10\n"
                                     "#else\n#define EXTRA 0\n#endif\n");
    write_text("first/inner.h", "#define INNER 1\n");
    static const char source[] =
        "/* no gridwork/kernel.h */\n#include <deep/outer.h>\n" ANSWER("INNER + EXTRA");
    const gw_compile_options *const options = OPTIONS(.include_folders = LIST("first"));
    CHECK_EQ(answer_of(device, source, options, false), 1);
    write_text("first/deep/inner.h", "#define INNER 2\n");
    CHECK_EQ(answer_of(device, source, options, false), 2);
    write_text("first/extra.h", "");
    CHECK_EQ(answer_of(device, source, options, false), 12);
}

TEST(a_file_is_compiled_again_once_it_changes)
{
    gw_device *const device = enter_folder();
    write_text("value.h", "#define VALUE 5\n");
    gw_program *programs[3];
    for (int i = 0; i < 3; i++) {
        write_text(
            "answer.gw.c",
            format_text("#include <gridwork/kernel.h>\n#include \"value.h\"\n" ANSWER("VALUE + %d"), i / 2));
        programs[i] = gw_program_compile_file(device, "answer.gw.c", NULL);
    }
    for (int i = 0; i < 3; i++) {
        CHECK_EQ(run_kernel(device, programs[i], "answer"), 5 + i / 2);
        CHECK_EQ(gw_program_was_cached(programs[i]), i == 1);
        CHECK_OK(gw_program_destroy(programs[i]));
    }
}

/* A C compiler that first runs a line of shell. Gives gwcc's option for it. */
static const char *write_compiler(const char *line)
{
    write_text("cc", format_text("#!/bin/sh\n%s\nexec '" CC "' \"$@\"\n", line));
    CHECK(chmod("cc", 0700) == 0);
    return format_text("--cc=%s", real_path("cc"));
}

TEST(a_hit_needs_no_compiler_but_another_one_misses)
{
    gw_device *const device = enter_folder();
    static const char source[] = "#warning mind this\n" ANSWER("3");
    const gw_compile_options *const options = OPTIONS(.flags = LIST(write_compiler("# 1.0")));
    CHECK_EQ(answer_of(device, source, options, false), 3);
    CHECK(unlink("cc") == 0 && rmdir("tmp") == 0);
    setenv("GW_GWCC", "absent/gwcc", 1);
    CHECK_EQ(answer_of(device, source, options, true), 3);
    CHECK_CONTAINS(gw_compile_log(), "mind this");
    CHECK(mkdir("tmp", 0777) == 0);
    setenv("GW_GWCC", "false", 1);
    CHECK(!gw_program_compile(device, source, options));
    unsetenv("GW_GWCC");
    write_compiler("# 1.0.1");
    CHECK_EQ(answer_of(device, source, options, false), 3);
}

TEST(a_damaged_entry_is_built_again)
{
    gw_device *const device = enter_folder();
    answer_of(device, ANSWER("4"), NULL, false);
    const char *const entry = files_in(CACHE).items[0];
    size_t bytes = 0;
    char *const data = read_file(entry, &bytes);
    data[bytes / 3] ^= 1;
    const size_t lengths[] = {bytes, bytes / 2, 0};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        write_file(entry, data, lengths[i]);
        CHECK_EQ(answer_of(device, ANSWER("4"), NULL, false), 4);
        CHECK_CONTAINS(gw_compile_log(), "is damaged");
    }
    CHECK_EQ(answer_of(device, ANSWER("4"), NULL, true), 4);
}

static void *compile_on_thread(void *device)
{
    return gw_program_compile(device, ANSWER("6"), NULL);
}

TEST(of_many_processes_and_threads_one_compiles)
{
    enum { PROCESSES = 12, THREADS = 2, FAILED = 100 };
    gw_device *const device = enter_folder();
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() != 0) continue;
        pthread_t threads[THREADS];
        int compiles = 0;
        for (int t = 0; t < THREADS; t++) pthread_create(&threads[t], NULL, compile_on_thread, device);
        for (int t = 0; t < THREADS; t++) {
            void *program = NULL;
            pthread_join(threads[t], &program);
            compiles += gw_program_kernel(program, "answer") ? !gw_program_was_cached(program) : FAILED;
        }
        _exit(compiles);
    }
    int compiles = 0;
    for (int status = 0; wait(&status) > 0;) compiles += WIFEXITED(status) ? WEXITSTATUS(status) : FAILED;
    CHECK_EQ(compiles, 1);
    CHECK_EQ(files_in(CACHE).count, 1);
}

TEST(a_killed_compile_holds_nobody_up)
{
    gw_device *const device = enter_folder();
    CHECK(mkfifo("started", 0600) == 0);
    setenv("STARTED", real_path("started"), 1);
    const gw_compile_options *const options =
        OPTIONS(.flags = LIST(write_compiler("if [ -p \"$STARTED\" ]; then : >\"$STARTED\"; sleep 60; fi")));
    const pid_t child = fork();
    if (child == 0) _exit(setpgid(0, 0) != 0 || !gw_program_compile(device, ANSWER("7"), options));
    close(open("started", O_RDONLY));
    CHECK(unlink("started") == 0 && kill(-child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    CHECK_EQ(answer_of(device, ANSWER("7"), options, false), 7);
}

TEST(the_cache_is_bounded_and_drops_what_was_used_longest_ago)
{
    gw_device *const device = enter_folder();
    setenv("GW_COMPILE_CACHE_MIB", "1", 1);
    answer_of(device, ANSWER("8"), NULL, false);
    const char *const entry = files_in(CACHE).items[0];
    const struct timespec long_ago[] = {{1, 0}, {1, 0}}, later[] = {{2, 0}, {2, 0}};
    write_text(CACHE "/left.so.half", "");
    CHECK(truncate(CACHE "/left.so.half", (1 << 20) - 1000) == 0);
    CHECK(utimensat(AT_FDCWD, entry, long_ago, 0) == 0 &&
          utimensat(AT_FDCWD, CACHE "/left.so.half", later, 0) == 0);
    answer_of(device, ANSWER("8"), NULL, true);
    struct stat status;
    CHECK(stat(entry, &status) == 0 && status.st_mtime > later->tv_sec && (status.st_mode & 077) == 0);
    answer_of(device, ANSWER("9"), NULL, false);
    CHECK(files_in(CACHE).count == 2 && access(CACHE "/left.so.half", F_OK) != 0);

    setenv("GW_COMPILE_CACHE_MIB", "0", 1);
    CHECK_EQ(answer_of(device, ANSWER("9"), NULL, false), 9);
    setenv("GW_COMPILE_CACHE_MIB", "1G", 1);
    CHECK(!gw_program_compile(device, ANSWER("9"), NULL));
    CHECK_CONTAINS(gw_last_error(), "GW_COMPILE_CACHE_MIB is '1G'");
}

TEST(a_folder_that_others_can_write_is_not_used)
{
    gw_device *const device = enter_folder();
    answer_of(device, ANSWER("2"), NULL, false);
    struct stat status;
    CHECK(stat(CACHE, &status) == 0 && (status.st_mode & 077) == 0 && chmod(CACHE, 0777) == 0);
    CHECK_EQ(answer_of(device, ANSWER("2"), NULL, false), 2);
    CHECK_CONTAINS(gw_compile_log(), "others can write to it");
    CHECK_EQ(files_in("tmp").count, 0);
}
