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

TEST(a_copied_struct_that_the_host_lays_out_otherwise_fails_the_build)
{
    put("k.gw.c", KERNEL_H "GW_TYPES(real, float, double);\n#pragma pack(push, 1)\n"
                           "typedef struct { char tag; real value; } item;\n#pragma pack(pop)\n"
                           "GW_KERNEL void k(item *p) { p->value = 1; }\n");
    CHECK_CONTAINS(FAILS(GWCC_SCALAR, "--no-check", "k.gw.c"), "at p[0].value");
}

TEST(a_call_picks_one_type_or_is_an_error_in_c_and_cxx)
{
    put("pair.h", "typedef struct { real low, high; } pair;\n");
    put("a.gw.c", KERNEL_H "GW_TYPES(real, float, double);\n#include \"pair.h\"\n"
                           "GW_KERNEL void both(real a, const real *x, real *y) {}\n"
                           "GW_KERNEL void number(real a, real b) {}\n"
                           "GW_KERNEL void span(pair p) {}\n"
                           "GW_KERNEL void unsaid(int *n) {}\n");
    put("b.gw.c", KERNEL_H "#include <string.h>\nGW_TYPES(real, double);\n#include \"pair.h\"\n"
                           "GW_KERNEL void rows(const real m[][3], pair p, pair *q) {}\n");
    SUCCEEDS(GWCC_SCALAR, "--no-check", "a.gw.c");
    SUCCEEDS(GWCC_SCALAR, "--no-check", "b.gw.c");
    const char *const callers[][2] = {{C_COMPILER, "-xc"}, {"clang-19", "-xc"}, {"c++", "-xc++"}};
    const char *const calls[][3] = {
        {"both_launch(q, l, 1, f, f) == both_launch(q, l, 2.0f, d, d) && number_launch(q, l, 0, 1.0f) == "
         "rows_launch(q, l, NULL, p, &p) && both_tune(q, l, NULL, &l, 1, NULL, d) == GW_OK"},
        {"both_launch(q, l, 1, f, d)", "picks by the type of x and y", "no matching"},
        {"both_launch(q, l, 1, NULL, NULL)", "exactly one of: float, double", "ambiguous"},
        {"number_launch(q, l, 1.0, 1.0f)", "picks by the type of a and b", "ambiguous"},
        {"unsaid_launch(q, l, NULL)", "as in unsaid_float_launch", "as in unsaid_float_launch"}};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        put("main.c", format_text("#include \"a.gw.h\"\n#include \"b.gw.h\"\n"
                                  "int call(gw_queue *q, gw_launch l, float *f, double *d, pair_double p)\n"
                                  "{\n    return %s;\n}\n",
                                  calls[i][0]));
        for (size_t c = 0; c < COUNT_OF(callers); c++) {
            if (!program_exists(callers[c][0])) continue;
            const process_result result = RUN(callers[c][0], callers[c][1], STRICT, "main.c");
            CHECK_MSG(result.succeeded == (i == 0), "%s, %s: %s", callers[c][0], calls[i][0], result.output);
            if (i > 0) CHECK_CONTAINS(result.output, calls[i][1 + ends_with(callers[c][1], "++")]);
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

/* Runs as C and, where there is a compiler for it, as C++. `part` is NULL where it has to compile. */
static void check_host(const char *flag, const char *part)
{
    static const char *const languages[][2] = {{C_COMPILER, "-xc"}, {"c++", "-xc++"}};
    put("main.c", "#include \"k.gw.h\"\n");
    for (size_t i = 0; i < COUNT_OF(languages) && program_exists(languages[i][0]); i++) {
        const process_result result =
            RUN(languages[i][0], languages[i][1], i ? "-std=c++17" : "-std=c11", STRICT, flag, "main.c");
        CHECK_MSG(part ? !result.succeeded && strstr(result.output, part) : result.succeeded, "%s %s:\n%s",
                  languages[i][0], flag, result.output);
    }
}

TEST(a_layout_that_differs_behind_a_pointer_or_within_padding_is_an_error)
{
    put("types.h", "#pragma once\n#include <gridwork/types.h>\n"
                   "#ifndef REAL\n#define REAL double\n#endif\ntypedef REAL real;\n"
                   "#ifndef NARROW\n#define NARROW gw_half\n#endif\n"
                   "#ifndef WIDTH\n#define WIDTH 4\n#endif\nenum { COLUMNS = WIDTH };\n"
                   "typedef struct { double x;\n#ifdef TAGGED\nint tag;\n#endif\nint id; } particle;\n"
                   "struct cell { struct cell *next; particle *inside[2]; NARROW weight; };\n");
    put("k.gw.c", KERNEL_H "#include \"types.h\"\n"
                           "GW_KERNEL void k(const real *r, struct cell c, float m[][COLUMNS]) {}\n");
    SUCCEEDS(GWCC_SCALAR, "--no-check", "--prefix", "my_", "k.gw.c");
    check_host("-DREAL=double", NULL);
    check_host("-DREAL=float", "kernel file, at r[0];");
    check_host("-DREAL=long", "kernel file, at r[0];");
    check_host("-DTAGGED", "kernel file, at c.inside[0][0].id;");
    check_host("-DNARROW=gw_bfloat16", "kernel file, at c.weight;");
    check_host("-DWIDTH=5", "kernel file, at m[0];");
    put("unchecked.c", "#define GW_NO_LAYOUT_CHECKS\n#define REAL float\n#include \"k.gw.h\"\n");
    put("later_macro.c",
        "#include \"types.h\"\n#define weight 3\n#include \"k.gw.h\"\nint heavy = weight;\n");
    SUCCEEDS(C_COMPILER, STRICT, "unchecked.c", "later_macro.c");

    put("k.cu", "#include \"types.h\"\n__global__ void k(particle *p) {}\n");
    need_program("c++");
    SUCCEEDS(GWCC_SCALAR, "--no-check", "k.cu");
    check_host("-UTAGGED", NULL);
    check_host("-DTAGGED", "kernel file, at p[0].id;");
}

TEST(the_host_may_see_less_of_a_type_or_other_names_in_it)
{
    put("types.h",
        "#pragma once\n#include <time.h>\ntypedef struct hidden hidden;\n"
        "#ifdef GW_KERNEL\nstruct secret { int x; };\ntypedef struct { gw_float2 at; } point;\n"
        "#else\nstruct secret;\ntypedef struct { float x, y; } point;\n#endif\n"
        "#if defined(__cplusplus) && !defined(GW_KERNEL)\nclass number { public: float parts[2]; };\n"
        "#else\ntypedef struct { float re, im; } number;\n#endif\n");
    put("k.gw.c",
        KERNEL_H "#include \"types.h\"\nstruct hidden { int x; };\n"
                 "GW_KERNEL void k(hidden *h, struct secret *s, point *p, number *n, struct tm *t) {}\n");
    SUCCEEDS(GWCC_SCALAR, "--no-check", "k.gw.c");
    check_host("-DHOST", NULL);
}

TEST(it_finds_the_types_where_it_was_made_as_a_copy_and_after_an_install)
{
    put("source/near.h", "#pragma once\ntypedef struct { int x; } near;\n");
    put("source/k.gw.c", KERNEL_H "#include \"near.h\"\n#include <library/far.h>\n#include <time.h>\n"
                                  "GW_KERNEL void k(near n, far *f, time_t t) {}\n");
    put("public/keep", "");
    put("public/library/far.h", "#pragma once\ntypedef struct { int y; } far;\n");
    put("other/near.h", "#error a namesake\n");
    put("build/keep", "");
    SUCCEEDS(GWCC_SCALAR, "--no-check", "source/k.gw.c", "-Iother", "-Ipublic", "-o", "build/k.gw.o");
    put("main.c", "#include <k.gw.h>\n");
    SUCCEEDS(C_COMPILER, STRICT, "-Ibuild", "-Iother", "main.c");
    CHECK_CONTAINS(read_file("build/k.gw.h", NULL), "#include <time.h>");

    put("prefix/keep", "");
    put("prefix/include/k.gw.h", read_file("build/k.gw.h", NULL));
    SUCCEEDS(C_COMPILER, STRICT, "-Iprefix/include", "main.c");

    SUCCEEDS("mv", "source/near.h", "public/library", "prefix/include");
    put("main.c", "#include <near.h>\n#include <library/far.h>\n#include <k.gw.h>\n");
    SUCCEEDS(C_COMPILER, STRICT, "-Iprefix/include", "main.c");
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
