/* gwcc's options, inputs and outputs. */
#include "runner.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SIMPLE KERNEL_H "GW_KERNEL void k(int *p)\n{\n    *p = 7;\n}\n"
#define TUNED                                                                                          \
    KERNEL_H "/* été */\nGW_KERNEL GW_PARAM(N, 1, \\\n 2) // one\nvoid k(int *p)\n{\n#if 1\n    *p = " \
             "N;\n#endif\n}\n"

static bool have_same_bytes(const char *a, const char *b)
{
    size_t a_size = 0, b_size = 0;
    const char *const a_data = read_file(a, &a_size), *const b_data = read_file(b, &b_size);
    return a_size == b_size && memcmp(a_data, b_data, a_size) == 0;
}

TEST(help_and_version)
{
    CHECK_CONTAINS(SUCCEEDS(GWCC, "--help"), "Example:");
    CHECK_CONTAINS(SUCCEEDS(GWCC, "--version"), "gwcc (Gridwork) ");
}

TEST(bad_command_lines)
{
    put("k.gw.c", SIMPLE);
    CHECK_CONTAINS(FAILS(GWCC), "no kernel file");
    CHECK_CONTAINS(FAILS(GWCC, "absent.gw.c"), "cannot read absent.gw.c");
    CHECK_CONTAINS(FAILS(GWCC, "k.txt"), "not a kernel file");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "j.gw.c"), "one kernel file");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "--fast"), "unknown option --fast");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "-Wall"), "after --");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "-o"), "-o needs a value");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "--backends", "cpu,metal"), "'metal'");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "--isa", "sse9"), "'sse9'");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "--cuda-arch", "../x"), "no GPU target");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "--prefix", "1-"), "C identifier");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "--cc", "no-such-compiler"), "cannot run no-such-compiler");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "-o", "./k.gw.c"), "named twice");
    CHECK(strcmp(read_file("k.gw.c", NULL), SIMPLE) == 0);
    CHECK_EQ(count_files("."), 1);
}

TEST(a_missing_gpu_compiler_is_an_error_unless_its_targets_may_be_skipped)
{
    put("k.gw.c", SIMPLE);
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "--backends", "cuda", "--nvcc", "absent"), "cannot run absent");
    CHECK_CONTAINS(FAILS(GWCC, "k.gw.c", "--backends", "hip", "--hipcc", "absent"), "GW_KERNEL_BACKENDS");
    SUCCEEDS(GWCC, "k.gw.c", "--backends", "cuda,hip", "--nvcc", "absent", "--hipcc", "absent",
             "--skip-unknown-targets");
}

TEST(files_that_are_not_kernels)
{
    write_file("wide.gw.c", "\xff\xfe#\0i\0", 6);
    CHECK_CONTAINS(FAILS(GWCC, "wide.gw.c"), "UTF-8");
    put("bare.gw.c", "GW_KERNEL void k(void) {}\n");
    CHECK_CONTAINS(FAILS(GWCC, "bare.gw.c"),
                   "bare.gw.c:1: error: GW_KERNEL needs #include <gridwork/kernel.h>");
    put("empty.gw.c", KERNEL_H);
    CHECK_CONTAINS(SUCCEEDS(GWCC, "empty.gw.c"), "has no GW_KERNEL");
}

TEST(a_failure_leaves_old_outputs_and_no_new_files)
{
    put("temporary/keep", "");
    put("k.gw.c", SIMPLE);
    put("k.gw.o", "old");
    CHECK_CONTAINS(FAILS("env", "TMPDIR=temporary", GWCC_SCALAR, "k.gw.c", "--header", "absent/k.gw.h"),
                   "cannot write absent/k.gw.h");
    CHECK(strcmp(read_file("k.gw.o", NULL), "old") == 0);
    CHECK_EQ(count_files("."), 3);
    CHECK_EQ(count_files("temporary"), 1);
}

TEST(an_interrupt_leaves_no_files)
{
    put("temporary/keep", "");
    put("k.gw.c", SIMPLE);
    put("interrupting-cc", "#!/bin/sh\nkill -TERM $PPID\nexec sleep 30\n");
    CHECK(chmod("interrupting-cc", 0700) == 0);
    CHECK_CONTAINS(FAILS("env", "TMPDIR=temporary", GWCC_SCALAR, "k.gw.c", "--cc", "./interrupting-cc"),
                   "signal");
    CHECK_EQ(count_files("."), 3);
    CHECK_EQ(count_files("temporary"), 1);
}

TEST(a_signal_to_gwcc_alone_ends_all_that_its_compilers_started)
{
    put("temporary/keep", "");
    put("k.gw.c", SIMPLE);
    put("cc",
        "#!/bin/sh\nexec 3>alive\nsleep 60 &\n(trap '' TERM; kill -$SIGNAL $PPID; exec sleep 60) &\nwait\n");
    CHECK(chmod("cc", 0700) == 0 && mkfifo("alive", 0600) == 0);
    static const char *const signals[] = {"SIGNAL=TERM", "SIGNAL=KILL"};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        /* It hangs up when its last writer has ended. */
        struct pollfd alive = {.fd = open("alive", O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
        CHECK_CONTAINS(FAILS("env", "TMPDIR=temporary", signals[i], GWCC_SCALAR, "k.gw.c", "--cc", "./cc"),
                       "signal");
        CHECK_MSG(poll(&alive, 1, 30 * 1000) == 1, "a process outlived gwcc, with %s", signals[i]);
        close(alive.fd);
    }
}

TEST(runs_at_once_give_the_same_bytes_for_every_target)
{
    put("k.gw.c", TUNED);
#define ONE_ARCH_EACH "--backends", BACKENDS, "--cuda-arch", "sm_80", "--hip-arch", "gfx90a"
    process *const first = START(GWCC, "k.gw.c", ONE_ARCH_EACH, "-g", "-o", "1.o", "--header", "1.h");
    SUCCEEDS(GWCC, "k.gw.c", ONE_ARCH_EACH, "-g", "-o", "2.o", "--header", "2.h", "--save-temps",
             "kept/here");
    expect_success(__FILE__, __LINE__, process_wait(first));
    CHECK(have_same_bytes("1.o", "2.o"));
    CHECK(have_same_bytes("1.h", "2.h"));
    CHECK(exists("kept/here/k.scalar.c"));
    CHECK_EQ(exists("kept/here/k.vector.bc"), HAVE_LLVM);
    CHECK_EQ(exists("kept/here/k.sm_80.cubin"), is_one_of("cuda", BACKENDS));
    CHECK_EQ(exists("kept/here/k.gfx90a.hsaco"), is_one_of("hip", BACKENDS));
}

TEST(line_ends_and_a_byte_order_mark_change_nothing)
{
    put("k.gw.c", TUNED);
    SUCCEEDS(GWCC, "--backends", "cpu", "-g0", "k.gw.c", "-o", "plain.o", "--header", "plain.h");
    const string_list lines = split_text(TUNED, "\n");
    static const char *const line_ends[] = {"\r\n", "\r"};
    for (size_t i = 0; i < COUNT_OF(line_ends); i++) {
        put("k.gw.c", format_text("\xef\xbb\xbf%s", join_list(&lines, line_ends[i])));
        SUCCEEDS(GWCC, "--backends", "cpu", "-g0", "k.gw.c", "-o", "saved.o", "--header", "saved.h");
        CHECK(have_same_bytes("plain.o", "saved.o"));
        CHECK(have_same_bytes("plain.h", "saved.h"));
    }
}

TEST(a_kernel_means_the_same_however_it_is_laid_out)
{
#define HEAD "GW_KERNEL GW_PARAM(N, 1, 2) void k(int *p)"
#define OLD_HEAD "GW_KERNEL GW_PARAM(N, 5) void k(float *p)"
    static const char *const layouts[] = {
        "/* \xe9t\xe9, in Latin-1 */\f" HEAD " { *p += N; // \xe9\n}",
        "GW_KERNEL /* ( */ GW_PARAM(N, // one\n1, /* , */ 2)\nvoid // {\nk /* ) */ (\nint\n* p /* , q "
        "*/\n)\n{ *p += N; }",
        "GW_KERNEL void k(int *);\nGW_FUNC int f(int);\n" HEAD
        " { *p += f(N); }\nGW_FUNC int f(int x) { return x; }",
        "#if 0\nIt's gone: " OLD_HEAD " {\n#endif\n" HEAD "\n{\n#if 0\n}}} don't\n#endif\n*p += N; }",
        "#if 0 /* old */\n" OLD_HEAD " {\n#ifdef A\n#else\n#endif\n#else\n" HEAD " {\n#endif\n*p += N; }",
        "#if 1\n" HEAD "\n#else\n" OLD_HEAD "\n#endif\n{\n#if 0\n*p = 0;\n#elif 1\n*p += N;\n#endif\n}",
        "GW_KERNEL GW_PARAM(N, 1, 2) void k(int *p\n#if 0\n, float q\n#endif\n) { *p += N; } // end \\",
    };
    put("main.c", "#include \"k.gw.h\"\n#include <stdio.h>\nint main(void)\n{\n    int value = 40;\n"
                  "    k_launch(gw_queue_create(gw_device_find(NULL), NULL),\n"
                  "             (gw_launch){.global_size = GW_DIM(1), .params = \"N=2\"}, &value);\n"
                  "    printf(\"value %d\", value);\n}\n");
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        put("k.gw.c", format_text(KERNEL_H "%s", layouts[i]));
        SUCCEEDS(GWCC_SCALAR, "--no-check", "k.gw.c");
        link_program("k.gw.o");
        CHECK_CONTAINS(SUCCEEDS("./program"), "value 42");
    }
}

TEST(paths_stay_text)
{
    const char *const source = "a b;$(touch x)'é/k ü.gw.c";
    put(source, "#include \"near.h\"\n#define NEAR \"near.h\"\n#include NEAR\n" TUNED);
    put(format_text("%s/near.h", directory_of(source)), "");
    SUCCEEDS(GWCC, "--backends", "cpu", source);
    CHECK(exists("k ü.gw.o") && exists("k ü.gw.h") && !exists("x"));
}

TEST(make_rebuilds_after_a_header_of_any_target_changes)
{
    need_program("make");
    put("my dir/a#$.h", "");
    put("my dir/gpu.h", "");
    put("k.gw.c", "#include <a#$.h>\n#ifdef __CUDA_ARCH__\n#include \"my dir/gpu.h\"\n#endif\n" SIMPLE);
    put("Makefile", "k.gw.o:\n\ttrue\ninclude k.gw.d\n");
    SUCCEEDS(GWCC_SCALAR, "k.gw.c", "-MD", "-I", "my dir");
    CHECK_CONTAINS(read_file("k.gw.d", NULL), "gridwork/kernel.h");
#define IS_UP_TO_DATE "env", "MAKEFLAGS=", "make", "-q", "k.gw.o"
    const char *const headers[] = {"my dir/a#$.h", "my dir/gpu.h"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        SUCCEEDS(IS_UP_TO_DATE);
        SUCCEEDS("touch", "-d", "tomorrow", headers[i]);
        FAILS(IS_UP_TO_DATE);
        SUCCEEDS("touch", "-d", "yesterday", headers[i]);
    }
}

TEST(warnings_come_once_and_only_when_asked_for)
{
    put("k.gw.c", KERNEL_H "GW_KERNEL GW_PARAM(N, 1, 2) void k(void)\n{\n    int idle;\n}\n");
    CHECK_EQ(strlen(SUCCEEDS(GWCC_SCALAR, "k.gw.c")), 0);
    const char *const output = SUCCEEDS(GWCC, "--backends", "cpu", "k.gw.c", "--", "-Wall");
    CHECK_CONTAINS(output, "k.gw.c:4:");
    CHECK_EQ(count_in(output, "warning: "), 1);
}

TEST(an_error_comes_once_with_every_compiler_enabled)
{
    put("k.gw.c", KERNEL_H "GW_KERNEL void k(int *p)\n{\n    *p = missing;\n}\n");
    const char *const output = FAILS(GWCC, "k.gw.c");
    CHECK_CONTAINS(output, "k.gw.c:4:");
    CHECK_EQ(count_in(output, "error: "), 1);
    CHECK(!strstr(output, "gwcc-"));
}

TEST(host_flags_reach_the_scalar_code)
{
    put("k.gw.c", SIMPLE);
    SUCCEEDS(GWCC_SCALAR, "k.gw.c", "--", "-fsanitize=address", "-flto", "-std=gnu89");
    CHECK_CONTAINS(SUCCEEDS("nm", "k.gw.o"), "__asan_report_store4");
}

TEST(a_kernel_that_cannot_be_vectorized_falls_back_at_its_line)
{
    if (!HAVE_LLVM) test_skip("built without LLVM");
    put("k.gw.c", KERNEL_H "GW_KERNEL GW_PARAM(N, 1, 2) void k(int *p)\n{\n    __asm__ volatile(\"\");\n    "
                           "*p = N + gw_subgroup_id();\n}\n");
    const char *const output = SUCCEEDS(GWCC, "--backends", "cpu", "k.gw.c");
    CHECK_CONTAINS(output, "k.gw.c:4: warning: kernel 'k' will run on the slower scalar engine: ");
    CHECK_EQ(count_in(output, "\n"), 1);
    CHECK_CONTAINS(FAILS(GWCC, "--backends", "cpu", "--require-vector", "k.gw.c"), "k.gw.c:4: error: ");
}

TEST(remarks_name_the_line_of_a_gather)
{
    if (!HAVE_LLVM) test_skip("built without LLVM");
    put("k.gw.c", KERNEL_H
        "GW_KERNEL void k(int *p, const int *q)\n{\n    p[gw_global_id(0)] = q[p[gw_global_id(0)]];\n}\n");
    CHECK_EQ(strlen(SUCCEEDS(GWCC, "--backends", "cpu", "k.gw.c")), 0);
    CHECK_CONTAINS(SUCCEEDS(GWCC, "--backends", "cpu", "--remarks", "k.gw.c"), "k.gw.c:4: remark: a gather");
}

TEST(gdb_stops_at_a_line_of_a_kernel)
{
    need_program("gdb");
    put("k.gw.c", TUNED);
    put("main.c",
        "#include \"k.gw.h\"\nint main(void)\n{\n    int value = 41;\n"
        "    gw_queue *queue = gw_queue_create(gw_device_find(\"cpu,engine=scalar\"), NULL);\n"
        "    k_launch(queue, (gw_launch){.global_size = GW_DIM(1), .params = \"N=2\"}, &value);\n}\n");
    SUCCEEDS(GWCC_SCALAR, "k.gw.c", "-O0");
    link_program("k.gw.o");
    const char *const output =
        RUN("gdb", "-nx", "-batch", "-ex", "break k.gw.c:8", "-ex", "run", "-ex", "print *p", "./program")
            .output;
    if (strstr(output, "ptrace")) test_skip("this system does not let gdb trace a program");
    CHECK_CONTAINS(output, "*p = N;");
    CHECK_CONTAINS(output, "$1 = 41");
}
