/* The generated header, as the host's compilers see it. */
#include "runner.h"

#define STRICT "-fsyntax-only", "-I", INCLUDE_FOLDER, "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"

static void build_kernels(void)
{
    put("inc/shape.h",
        "#pragma once\nenum { COLUMNS = 4 };\ntypedef struct point { int32_t x, y; } point;\n");
    put("inc/helpers.h", "GW_FUNC int one(void) { return 1; }\n");
    put("k.gw.c", KERNEL_H
        "#include <helpers.h>\n#include <shape.h>\n#include <time.h>\n"
        "GW_KERNEL void typed(int n, const float *in, int *out, point p) {}\n"
        "GW_KERNEL void names(int queue, int launch, bool I, float *GW_RESTRICT errno, point point) {}\n"
        "GW_KERNEL void types(const float m[][COLUMNS], gw_half h, time_t t, struct timespec *s) {}\n"
        "GW_KERNEL void none(void) {}\n");
    SUCCEEDS(GWCC_SCALAR, "k.gw.c", "-Iinc");
}

static process_result compile_call(const char *compiler, const char *arguments)
{
    put("main.c",
        format_text("#include \"k.gw.h\"\n"
                    "void f(float *f, const int *c, int *i, unsigned *u, double *d, void *v, point p)\n"
                    "{\ntyped_launch(0, (gw_launch){.global_size = GW_DIM(1, 2), .shared_bytes = 4}, %s);\n"
                    "i = u; /* still only a warning */\n}\n",
                    arguments));
    return RUN(compiler, "-fsyntax-only", "-I", INCLUDE_FOLDER, "main.c");
}

TEST(wrong_arguments_are_errors_without_any_flag)
{
    const char *const compilers[] = {C_COMPILER, "gcc", "clang-19"};
    const char *const right[] = {"1, f, i, p", "'a', v, NULL, (point){1, 2}",
                                 "(char)GW_DIM(1, 2, 3).x, f, i, p"};
    const char *const wrong[] = {"1, d, i, p", "1, f, c, p",    "1, f, u, p",
                                 "i, f, i, p", "1, 7, i, p",    "1, f, i, 1",
                                 "1, f, i",    "1, f, i, p, 1", "(char)GW_DIM(1, 2, 3, 4).x, f, i, p"};
    build_kernels();
    for (size_t c = 0; c < COUNT_OF(compilers); c++) {
        if (!program_exists(compilers[c])) continue;
        for (size_t i = 0; i < COUNT_OF(right); i++)
            expect_success(__FILE__, __LINE__, compile_call(compilers[c], right[i]));
        for (size_t i = 0; i < COUNT_OF(wrong); i++) {
            const process_result result = compile_call(compilers[c], wrong[i]);
            CHECK_MSG(!result.succeeded, "%s took (%s)", compilers[c], wrong[i]);
            CHECK_CONTAINS(result.output, "main.c:4:");
        }
    }
}

TEST(stands_alone_and_is_free_of_warnings_in_c_and_cxx)
{
    build_kernels();
    put("main.c",
        "#include <complex.h>\n#include <errno.h>\n#include \"k.gw.h\"\n#include \"k.gw.h\"\n"
        "#ifdef GW_FUNC\n#error the kernel language leaked\n#endif\n"
        "#define SAME(x) x\n"
        "int main(void)\n{\n    gw_launch l;\n    l.group_size = GW_DIM(8);\n    none_launch(NULL, l);\n"
        "    return SAME(none_launch(NULL, l) == GW_OK) && gw_kernel_name(&types_kernel);\n}\n");
    SUCCEEDS(C_COMPILER, "-std=c11", STRICT, "main.c");
    need_program("c++");
    SUCCEEDS("c++", "-x", "c++", "-std=c++17", STRICT, "main.c");
}

TEST(a_type_that_differs_on_the_host_is_an_error)
{
    put("real.h", "#ifndef REAL\n#define REAL float\n#endif\ntypedef REAL real;\n");
    put("k.gw.c", KERNEL_H "#include \"real.h\"\nGW_KERNEL void k(real x) {}\n");
    SUCCEEDS(GWCC_SCALAR, "k.gw.c", "-DREAL=double");
    put("main.c", "#include \"k.gw.h\"\n");
    SUCCEEDS(C_COMPILER, STRICT, "-DREAL=double", "main.c");
    CHECK_CONTAINS(FAILS(C_COMPILER, STRICT, "main.c"), "differ from those in its kernel file");
}

TEST(prefixes_let_one_source_use_two_kernels_of_one_name)
{
    put("k.gw.c", KERNEL_H "GW_KERNEL void k(int *p) { *p = VALUE; }\n");
    SUCCEEDS(GWCC_SCALAR, "k.gw.c", "-DVALUE=1", "--prefix", "a_", "-o", "a.o", "--header", "a.h");
    SUCCEEDS(GWCC_SCALAR, "k.gw.c", "-DVALUE=2", "--prefix", "b_", "-o", "b.o", "--header", "b.h");
    put("main.c", "#include \"a.h\"\n#include \"b.h\"\n#include <stdio.h>\n"
                  "int main(void)\n{\n    int a = 0, b = 0;\n"
                  "    gw_queue *queue = gw_queue_create(gw_device_find(NULL), NULL);\n"
                  "    a_k_launch(queue, (gw_launch){.global_size = GW_DIM(1)}, &a);\n"
                  "    b_k_launch(queue, (gw_launch){.global_size = GW_DIM(1)}, &b);\n"
                  "    return gw_queue_destroy(queue) != GW_OK || printf(\"%d %d\", a, b) < 0;\n}\n");
    link_program("a.o b.o a.o"); /* one module may also be linked twice */
    CHECK_CONTAINS(SUCCEEDS("./program"), "1 2");
}
