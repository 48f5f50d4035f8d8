/* A mistake in a kernel file gives one message, at its own line, and no output. */
#include "runner.h"

/* An @ marks the line of the mistake. */
static void check_refused_at(int test_line, const char *marked, const char *part)
{
    char *const text = format_text(KERNEL_H "%s\n", marked), *const mark = strchr(text, '@');
    CHECK(mark);
    const size_t line = 1 + count_in(copy_text(text, (size_t)(mark - text)), "\n");
    *mark = ' ';
    put("bad.gw.c", text);
    const char *const output = expect_failure(__FILE__, test_line, RUN(GWCC_SCALAR, "bad.gw.c", "-MD"));
    const string_list lines = split_text(output, "\n");
    const char *message = "";
    for (size_t i = 0; i < lines.count; i++)
        if (strstr(lines.items[i], "error: ")) message = lines.items[i];
    if (count_in(output, "error: ") != 1 || !starts_with(message, format_text("bad.gw.c:%zu:", line)) ||
        !strstr(output, part))
        test_fail(__FILE__, test_line, "wanted one error, at line %zu, with '%s', but got:\n%s", line, part,
                  output);
    CHECK_EQ(count_files("."), 1);
}

#define REFUSED(text, part) check_refused_at(__LINE__, text, part)
#define REFUSED_ATTRIBUTES(text, part) REFUSED("GW_KERNEL\n" text "\nvoid k(int n) {}", part)
#define REFUSED_BODY(before, text, part) \
    REFUSED(before "\nGW_KERNEL void k(int n, int *p)\n{\n" text "\n}", part)

TEST(compile_errors_are_told_once_for_all_variants)
{
    REFUSED("GW_KERNEL GW_PARAM(N, 1, 2, 3)\nvoid k(int *p)\n{\n@*p = N + missing;\n}", "missing");
    REFUSED("GW_KERNEL GW_PARAM(N, 1, 2) void a(void)\n{\n}\nGW_KERNEL void b(int *p)\n{\n@*p = N;\n}", "N");
    REFUSED("GW_KERNEL GW_PARAM(N, 1, 2) void k(void)\n{\n@GW_SHARED int a[3 - 2 * N];\n}", "negative");
    REFUSED("@#include \"absent.h\"", "absent.h");
    REFUSED("#if 0\n\n#else\nGW_KERNEL GW_PARAM(N, 1) void k(void)\n#endif\n{\n@missing;\n}", "missing");
    REFUSED("#ifndef OLD\n@GW_KERNEL GW_PARAM(N, 1) void k(void)\n#endif\n{\n}", "same branch of an #if");
    REFUSED_BODY("", "@misspelt(n);", "misspelt");
}

#define REALS "GW_TYPES(real, float, double);\n"
#define REFUSED_TYPES(before, list, part) \
    REFUSED(before "\n@GW_TYPES(" list ");\nGW_KERNEL void k(void) {}", part)

TEST(bad_lists_of_types)
{
    REFUSED_TYPES("", "real", "a name and at least one type");
    REFUSED_TYPES("", "float, double", "needs a name first");
    REFUSED_TYPES("typedef float real;", "real, float", "declared at bad.gw.c:2");
    REFUSED_TYPES("", "real, float, doubel", "'doubel' is not");
    REFUSED_TYPES("", "real, float *", "a typedef");
    REFUSED_TYPES("", "real, float, float", "one type twice");
    REFUSED_TYPES("", "word, uint32_t, int unsigned", "as 'uint32_t' and as 'int unsigned'");
    REFUSED_TYPES(REALS, "word, int", "takes one GW_TYPES");
    REFUSED("GW_KERNEL void k(void) {}\n@" REALS, "there are none");
    REFUSED("@GW_KERNEL void j(real *p) {}\n" REALS "GW_KERNEL void k(void) {}", "belongs below GW_TYPES");
    REFUSED_BODY(REALS, "@#if real == float\n#endif", "#if cannot see");
    REFUSED_BODY("", "@" REALS, "file scope");
    REFUSED("GW_KERNEL void k_double(void) {}\n" REALS "@GW_KERNEL void k(void) {}", "named 'k_double'");
    REFUSED_BODY(REALS, "@GW_VECTOR(real, 5) v;", "2, 3 or 4");
    REFUSED_BODY(REALS, "@gw_make_vector(int, 1, 2);", "the name that GW_TYPES gives");
    REFUSED_BODY("GW_TYPES(flag, bool);", "@GW_VECTOR(flag, 2) v;", "no vectors of 'bool'");
    REFUSED(REALS "typedef struct { int n; } plain;\n@GW_KERNEL void k(plain p) {}", "move it");
}

TEST(a_mistake_for_one_type_names_it_and_a_warning_for_all_is_told_once)
{
    REFUSED_BODY("GW_TYPES(number, int, float);", "@*p = (number)n % 2;",
                 "bad.gw.c:2: note: where number is float");
    put("k.gw.c", "\xef\xbb\xbf#include <gridwork/kernel.h>\r\nGW_TYPES(real, float,\r\n    double);\r\n"
                  "GW_KERNEL GW_PARAM(N, 1, 2) void k(real *p)\r\n{\r\n    int spare;\r\n"
                  "    *p = gw_global_id(3);\r\n}\r\n");
    const char *const output = SUCCEEDS(GWCC_SCALAR, "--no-check", "k.gw.c", "--", "-Wall");
    CHECK_EQ(count_in(output, "warning: "), 2);
    CHECK_EQ(count_in(output, "k.gw.c:6:") + count_in(output, "k.gw.c:7:"), 2);
    CHECK(count_in(output, "In function") <= 1);

    put("mixed.h", "typedef struct { int n; } plain;\ntypedef struct { real x; } typed;\n");
    put("k.gw.c", KERNEL_H REALS "#include \"mixed.h\"\nGW_KERNEL void k(plain p) {}\n");
    CHECK_CONTAINS(FAILS(GWCC_SCALAR, "k.gw.c"), "mixed.h:1 to a header that does not depend on GW_TYPES");
}

TEST(bad_signatures)
{
    REFUSED("@GW_KERNEL int k(void) { return 0; }", "must return void");
    REFUSED("@GW_KERNEL void *k(void) { return 0; }", "must return void");
    REFUSED("GW_KERNEL void k(int n,\n@...) {}", "variable number");
    REFUSED("@GW_KERNEL void k(flaot x) {}", "flaot");
    REFUSED("@GW_KERNEL void k(int a int b) {}", "expected ','");
    REFUSED("typedef struct { int x; } local;\n@GW_KERNEL void k(local a) {}", "to a header");
    REFUSED("@GW_KERNEL void k(gw_group g) {}", "the host cannot make");
    REFUSED("GW_KERNEL void k(void) {}\n@GW_KERNEL void k(void) {}", "bad.gw.c:2");
    REFUSED("@GW_KERNEL void k(void);", "never defined");
    REFUSED("@GW_KERNEL GW_GROUP_SIZE(8) void k(void);\nGW_KERNEL void k(void) {}", "other limits");
    REFUSED("GW_KERNEL void k(void)\n@{\nif (1) {\n}", "never closed");
    REFUSED("struct s { int x; }\n@GW_KERNEL void k(void) {}", "follows '}'");
    REFUSED("@GW_FUNC GW_GROUP_SIZE(8) void f(void) {}", "between GW_KERNEL and void");
}

TEST(a_grid_needs_a_cooperative_kernel)
{
    REFUSED_BODY("", "@gw_sync(gw_this_grid());",
                 "needs GW_COOPERATIVE between GW_KERNEL and void in kernel 'k'");
    REFUSED_BODY("GW_FUNC unsigned rank(void)\n{\n@return gw_rank(gw_this_grid());\n}\n"
                 "GW_KERNEL GW_COOPERATIVE void first(unsigned *p) { *p = rank(); }",
                 "*p = (int)rank();", "in kernel 'k'");
    REFUSED_ATTRIBUTES("@GW_COOPERATIVE()", "takes no parentheses");
    REFUSED("@GW_KERNEL GW_COOPERATIVE void k(void);\nGW_KERNEL void k(void) {}", "other limits");
    REFUSED("@GW_FUNC GW_COOPERATIVE void f(void) {}", "between GW_KERNEL and void");
}

static const char *kernel_with_arguments(size_t count, const char *type)
{
    string_list arguments = {0};
    for (size_t i = 0; i < count; i++) list_add(&arguments, format_text("%s a%zu", type, i));
    return format_text("GW_KERNEL void k(%s) {}", join_list(&arguments, ", "));
}

TEST(argument_limits)
{
    put("sized.h",
        "typedef struct { char bytes[3968]; } most;\ntypedef struct { char bytes[3969]; } more;\n");
    put("good.gw.c", format_text(KERNEL_H "#include \"sized.h\"\nGW_KERNEL void big(most m) {}\n%s",
                                 kernel_with_arguments(128, "char")));
    SUCCEEDS(GWCC_SCALAR, "good.gw.c");
    put("big.gw.c", KERNEL_H "#include \"sized.h\"\nGW_KERNEL void big(more m) {}");
    CHECK_CONTAINS(FAILS(GWCC_SCALAR, "big.gw.c"),
                   "big.gw.c:3: error: the arguments of 'big' take 3969 bytes");
    put("many.gw.c", format_text(KERNEL_H "%s", kernel_with_arguments(129, "char")));
    CHECK_CONTAINS(FAILS(GWCC_SCALAR, "many.gw.c"), "many.gw.c:2: error: kernel 'k' has 129 arguments");
}

TEST(private_arrays_have_a_limit)
{
    if (!HAVE_LLVM) test_skip("built without LLVM");
    put("k.gw.c",
        KERNEL_H "GW_KERNEL GW_PARAM(MORE, 0, EXTRA) void k(char *p, int n)\n{\n"
                 "    char own[130048 + MORE];\n    own[n] = *p;\n    *p = own[gw_local_id(0)];\n}\n");
#define VECTOR_ONLY GWCC, "--backends", "cpu", "--no-check", "--isa", "baseline", "k.gw.c"
    SUCCEEDS(VECTOR_ONLY, "-DEXTRA=-1");
    CHECK_CONTAINS(FAILS(VECTOR_ONLY, "-DEXTRA=64"),
                   "k.gw.c:2: error: kernel 'k' with MORE=64 has 130112 bytes of private data");
}

TEST(each_limit_needs_a_positive_constant)
{
    const char *const names[] = {"GW_GROUP_SIZE", "GW_MAX_GROUP_SIZE", "GW_MAX_GROUP_ITEMS",
                                 "GW_SUBGROUP_SIZE", "GW_MIN_RESIDENT_GROUPS"};
    const char *const values[][2] = {{"0", "value 0"},
                                     {"-32", "value -32"},
                                     {"variable", "integer constant"},
                                     {"4294967296 + 32", "value 4294967328"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t j = 0; j < COUNT_OF(values); j++)
            REFUSED(format_text("int variable = 32;\nGW_KERNEL\n@%s(%s)\nvoid k(void) {}", names[i],
                                values[j][0]),
                    values[j][1]);
    REFUSED_ATTRIBUTES("GW_GROUP_SIZE(8,\n8,\n@0)", "value 0");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(32.0)", "integer constant");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(1 / 0)", "integer constant");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(n)", "is an argument");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(UNKNOWN)", "UNKNOWN");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE()", "one to three values");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(1, 2, 3, 4)", "one to three values");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(1, , 3)", "empty value");
    REFUSED_ATTRIBUTES("@GW_MAX_GROUP_ITEMS(8, 8)", "one value");
    REFUSED_ATTRIBUTES("@GW_SUBGROUP_SIZE(16)", "32 or 64");
}

TEST(contradictory_limits)
{
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(7, 3, 2)\nGW_MAX_GROUP_SIZE(2, 3, 7)", "on axis x");
    REFUSED_ATTRIBUTES("GW_MAX_GROUP_SIZE(64)\n@GW_GROUP_SIZE(8, 2)", "on axis y");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(8, 8) GW_MAX_GROUP_ITEMS(63)", "64 items");
    REFUSED_ATTRIBUTES("@GW_GROUP_SIZE(25, 41)", "1025 items");
    REFUSED_ATTRIBUTES("GW_GROUP_SIZE(8)\n@GW_GROUP_SIZE(16)", "twice");
    REFUSED_ATTRIBUTES("GW_PARAM(N, 64, 256)\n@GW_GROUP_SIZE(N) GW_MAX_GROUP_ITEMS(128)", "where N=256");
}

TEST(bad_parameters)
{
    REFUSED_ATTRIBUTES("@GW_PARAM(N)", "at least one value");
    REFUSED_ATTRIBUTES("@GW_PARAM(N, 1, 2.5)", "integer constant");
    REFUSED_ATTRIBUTES("@GW_PARAM(N, 2147483648)", "value 2147483648");
    REFUSED_ATTRIBUTES("@GW_PARAM(N, 4, 2 + 2)", "N=4 twice");
    REFUSED_ATTRIBUTES("GW_PARAM(N, 1)\n@GW_PARAM(N, 2)", "two parameters");
    REFUSED_ATTRIBUTES("GW_PARAM(N, 1, 2)\n@GW_REQUIRE(N > 2)", "no variant");
    REFUSED_ATTRIBUTES("@GW_PARAM(A, 1, 2, 3, 4, 5) GW_PARAM(B, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)",
                       "65 variants");
    REFUSED("#define TEN 0, 1, 2, 3, 4, 5, 6, 7, 8, 9\n@GW_KERNEL GW_PARAM(A, TEN) GW_PARAM(B, TEN) "
            "GW_PARAM(C, TEN) GW_PARAM(D, TEN) void k(void) {}",
            "4096 combinations");
    REFUSED("#define N 4\n@GW_KERNEL GW_PARAM(N, 1) void k(void) {}", "also a macro");
    REFUSED("#define MAKE(k) GW_KERNEL GW_PARAM(N, 1) void k(void) {}\n@MAKE(a)\nGW_KERNEL void b(void) {}",
            "written out");
}

TEST(a_parameter_is_not_for_the_preprocessor_or_the_signature)
{
    REFUSED("GW_KERNEL GW_PARAM(N, 1, 2)\n@void k(float m[][N]) {}", "signature");
    REFUSED("GW_KERNEL GW_PARAM(N, 1, 2)\n@void k(int N) {}", "signature");
    REFUSED("GW_KERNEL GW_PARAM(N, 1, 2) void k(void)\n{\n@#if N > 1\n#endif\n}", "#if cannot see");
    REFUSED("GW_KERNEL GW_PARAM(N, 1, 2) void k(void)\n{\n#if 0\n@#elif defined(N)\n#endif\n}",
            "#if cannot see");
    REFUSED("#define BIG (N > 1)\nGW_KERNEL GW_PARAM(N, 1, 2) void k(void)\n{\n@#if BIG\n#endif\n}",
            "#if cannot see");
    REFUSED("@#if N == 2\n#endif\nGW_KERNEL GW_PARAM(N, 1, 2) void k(void) {}", "#if cannot see");
}

TEST(what_gpus_cannot_run)
{
    REFUSED_BODY("", "@int a[n];\n*p = a[0] = 1;", "variable length");
    REFUSED_BODY("static int twice(int x) { return 2 * x; }", "@*p = twice(n);", "needs GW_FUNC");
    REFUSED("static size_t id(void)\n{\n@return gw_global_id(0);\n}", "'id' needs GW_FUNC");
    REFUSED_BODY("#include <stdlib.h>", "@*p = rand();", "host function");
    REFUSED_BODY("static const int table[] = {1, 2};", "@*p = 2 * table[n];", "GW_CONSTANT");
    REFUSED_BODY("", "@*p = (int)sinl(n);", "'sinl' is a host function");
    REFUSED_BODY("", "@*p = (int)nexttowardf(1, n);", "host function");
    REFUSED_BODY("", "@GW_SHARED int a[2], count = 0;", "initialiser");
    REFUSED_BODY("@GW_SHARED int a[2] = {0};", "*p = a[n];", "initialiser");
    REFUSED_BODY("int counter;", "@counter++;", "host data");
    REFUSED_BODY("GW_KERNEL void other(void) {}", "@other();", "is a kernel");
    REFUSED_BODY("GW_FUNC int f(int x)\n{\n@return x ? f(x - 1) : 0;\n}", "*p = f(n);",
                 "recursion: k -> f -> f");
    REFUSED_BODY("GW_FUNC int g(int x);\nGW_FUNC int f(int x) { return g(x); }\n@GW_FUNC int g(int x) { "
                 "return f(x); }",
                 "*p = f(n);", "f -> g -> f");
}

TEST(function_pointers)
{
#define HELPERS "GW_FUNC int f(int x) { return x; }\nGW_FUNC int g(int x) { return -x; }\n"
    REFUSED_BODY(HELPERS, "@int (*pick)(int) = 0;", "function pointer");
    REFUSED_BODY(HELPERS, "@*p = (n ? f : g)(1);", "function pointer");
    REFUSED_BODY(HELPERS "GW_FUNC int apply(int x, int h(int)) { return h(x); }", "@*p = apply(n, f);",
                 "function pointer");
    REFUSED_BODY("typedef int (*step)(int);", "@step s = 0;", "function pointer");
    REFUSED_BODY("struct ops { int (*run)(int); };", "@*p = ((struct ops *)p)->run(n);", "function pointer");
    REFUSED("@GW_KERNEL void k(int (*f)(int)) {}", "function pointer");
}

TEST(c_that_is_not_cxx)
{
    need_program("c++");
    REFUSED_BODY("", "@float *tile = gw_dynamic_shared();\n*tile = 0;", "valid C and C++");
    REFUSED_BODY("enum side { LEFT };", "@enum side s = n;\n*p = s;", "valid C and C++");
    REFUSED_BODY("", "@float f[] = {n};\n*p = f[0];", "valid C and C++");
    REFUSED_BODY("struct s { int a, b; };", "@struct s v = {.b = 1, .a = 2};\n*p = v.a;", "valid C and C++");
}

TEST(misused_collectives)
{
    REFUSED_BODY("", "struct { float x, y; } v = {1, 2};\n@v = gw_reduce(gw_this_group(), v, GW_ADD);",
                 "not a pointer or a struct");
    REFUSED_BODY("", "@p = gw_reduce(gw_this_group(), p, GW_MAX);", "not a pointer or a struct");
    REFUSED_BODY("", "@p = gw_shuffle_up(gw_this_subgroup(), p, 1);", "not a pointer or a struct");
    REFUSED_BODY("", "@*p = gw_reduce(gw_this_group(), GW_ADD, n);", "(set, value, GW_ADD)");
    REFUSED_BODY("", "@*p = gw_scan_exclusive(GW_MAX, gw_this_group(), 1.5f);", "(set, value, GW_MAX)");
}

TEST(headers_that_cxx_reads_differently)
{
    need_program("c++");
    static const char *const cases[][2] = {{"<complex.h>", "float complex z = *p * I;"}, {"<tgmath.h>", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put("k.gw.c", format_text(KERNEL_H "#include %s\nGW_KERNEL void k(float *p) { %s }\n", cases[i][0],
                                  cases[i][1]));
        const char *const output = FAILS(GWCC_SCALAR, "k.gw.c");
        CHECK_CONTAINS(output, "k.gw.c:2");
        CHECK_CONTAINS(output, format_text("kernels cannot use %s", cases[i][0]));
        CHECK_EQ(count_in(output, "error: "), 1);
    }
}

TEST(a_constant_that_is_no_axis_gets_a_warning)
{
    put("k.gw.c", KERNEL_H "enum { RANK = 3 };\nGW_FUNC size_t all(void) { return gw_global_size(3); }\n"
                           "GW_KERNEL GW_PARAM(N, 1, 2) void k(size_t *p, int axis)\n{\n"
                           "    p[0] = gw_local_id(RANK - 1) + gw_group_id(axis) + gw_global_id(N) + all();\n"
                           "    p[1] = gw_max(gw_num_groups(RANK), 1U);\n    p[2] = gw_group_size(-1);\n}\n");
    const char *const output = SUCCEEDS(GWCC_SCALAR, "k.gw.c");
    CHECK_CONTAINS(output, "k.gw.c:3: warning: gw_global_size has no axis 3");
    CHECK_CONTAINS(output, "k.gw.c:7: warning: gw_num_groups has no axis 3");
    CHECK_CONTAINS(output, "k.gw.c:8: warning: gw_group_size has no axis -1");
    CHECK_EQ(count_in(output, "\n"), 3);
}

/* The check comes before any GPU compiler runs, so `true` can stand in for one. */
#define FOR_NVIDIA GWCC, "--backends", "cuda", "--cuda-arch", "sm_80", "--nvcc", "true"
#define FOR_AMD GWCC, "--backends", "hip", "--hip-arch", "gfx90a", "--hipcc", "true"

TEST(floating_point_types_that_gpus_lack)
{
    put("k.gw.c", KERNEL_H "typedef long double wide;\nGW_FUNC wide half(wide x) { return x * 0.5L; }\n"
                           "GW_KERNEL void k(double *p) { *p = (double)half(*p); }\n");
    const char *const output = SUCCEEDS(GWCC_SCALAR, "--no-check", "k.gw.c");
    CHECK_CONTAINS(output, "k.gw.c:2: warning: a GPU computes long double as double");
    CHECK_CONTAINS(output, "k.gw.c:3: warning: 0.5L is a long double");
    CHECK_CONTAINS(FAILS(FOR_NVIDIA, "k.gw.c"), "k.gw.c:2: error: a GPU computes long double as double");
    CHECK_CONTAINS(FAILS(FOR_AMD, "k.gw.c"), "k.gw.c:2: error: a GPU computes long double as double");
    CHECK_CONTAINS(SUCCEEDS(FOR_NVIDIA, "--backends", "cpu", "--no-vector", "--no-check", "k.gw.c"),
                   "this file is built for the CPU alone");

    put("k.gw.c",
        KERNEL_H "GW_KERNEL void k(float *p)\n{\n#ifndef __CUDA_ARCH__\n    *p = (_Float16)*p;\n#endif\n"
                 "    *p = (_Float16)*p;\n}\n");
    CHECK_CONTAINS(FAILS(FOR_NVIDIA, "k.gw.c"), "k.gw.c:7: error: _Float16 does not build for NVIDIA GPUs");
    CHECK_CONTAINS(RUN(FOR_AMD, "k.gw.c").output, "k.gw.c:7: warning: _Float16");

    need_program("c++");
    put("k.hip",
        "static long double on_host;\n__global__ void k(float *p)\n{\n    *p = (long double)*p / 3;\n}\n");
    CHECK_CONTAINS(SUCCEEDS(GWCC_SCALAR, "--no-check", "k.hip"),
                   "k.hip:4: warning: a GPU computes long double");
    CHECK_CONTAINS(FAILS(FOR_AMD, "k.hip"), "k.hip:4: error: a GPU computes long double");
    put("k.hip", "__device__ float twice(float x) { return 2 * x; }\n"
                 "__device__ long double twice(long double x) { return 2 * x; }\n"
                 "__global__ void k(float *p) { *p = twice(*p); }\n");
    CHECK_CONTAINS(RUN(FOR_AMD, "k.hip").output, "k.hip:2: warning: a GPU computes long double");
}

TEST(lookalikes_of_those_mistakes_are_accepted)
{
    put("good.gw.c",
        KERNEL_H "#include <stdlib.h>\n#include <string.h>\n"
                 "#define POSITIVE(N) ((N) > 0)\n"
                 "static const int size = 4;\n"
                 "static const float weights[] = {1, 2};\n"
                 "int total, rows, scale;\n"
                 "typedef struct { long double sum; } host_sum;\n"
                 "static int only_on_the_host(void) { return rand() + total; }\n"
                 "GW_FUNC int step(int x) { return abs(x); }\n"
                 "GW_FUNC int shadow(int step, const int *total) { return step + *total; }\n"
                 "struct s { int step, total; };\n"
                 "GW_KERNEL GW_PARAM(N, 1) void k(int *p, float *restrict index)\n"
                 "{\n"
                 "#if POSITIVE(1)\n"
                 "    int a = 1, scale = 2, (*rows)[2] = (int (*)[2])p;\n"
                 "#endif\n"
                 "    struct s v = {.step = step(a), .total = size};\n"
                 "    if (*p) (*rows)[0] = shadow(v.step, &v.total) * scale + (int)sizeof weights;\n"
                 "    GW_SHARED int slots[N == 1 ? 2 : 3];\n"
                 "    slots[0] = (int)erff(*index);\n"
                 "    *p = slots[0];\n"
                 "    memcpy(index, p, sizeof(float));\n"
                 "    *index += (float)M_PI * sinf(*index) + (float)(DBL_EPSILON * 0xeL) + isinf(*index);\n"
                 "}\n");
    CHECK_MSG(!*SUCCEEDS(GWCC_SCALAR, "good.gw.c"), "gwcc printed something");
}
