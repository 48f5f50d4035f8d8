/* gwcc on .cu and .hip files: what it refuses, and what the files that it makes are like. */
#include "runner.h"

/* An @ marks the line of the first error. Gives all that gwcc printed. */
static const char *check_refused_at(int test_line, const char *name, const char *marked, const char *part)
{
    char *const text = format_text("%s\n", marked), *const mark = strchr(text, '@');
    const size_t line = 1 + count_in(copy_text(text, (size_t)(mark - text)), "\n");
    *mark = ' ';
    put(name, text);
    const char *const output = expect_failure(__FILE__, test_line, RUN(GWCC_SCALAR, name));
    const char *first = strstr(output, "error: ");
    while (first && first > output && first[-1] != '\n') first--;
    if (!first || !starts_with(first, format_text("%s:%zu:", name, line)) || !strstr(output, part))
        test_fail(__FILE__, test_line, "wanted an error at line %zu, with '%s', but got:\n%s", line, part,
                  output);
    CHECK(!exists("bad.gw.o"));
    return output;
}

#define REFUSED(text, part) check_refused_at(__LINE__, "bad.cu", text, part)
#define REFUSED_BODY(before, text, part) REFUSED(before "\n__global__ void k(float *p)\n{\n" text "\n}", part)

/* `body` is that of main, which has `queue`, and `out`, 64 ints of zeros that are printed after it. */
static const char *run_main(const char *objects, const char *includes, const char *body, int printed)
{
    put("main.c", format_text("%s\n#include <stdio.h>\nint main(void)\n{\n"
                              "gw_queue *queue = gw_queue_create(gw_device_find(NULL), NULL);\n"
                              "int *out = gw_alloc_host(gw_queue_device(queue), 64 * sizeof *out);\n"
                              "const gw_launch one = {.global_size = GW_DIM(1)};\n"
                              "gw_fill(queue, out, 0, 64 * sizeof *out);\n%s\n"
                              "if (gw_queue_destroy(queue) != GW_OK) puts(gw_last_error());\n"
                              "for (int i = 0; i < %d; i++) printf(\"%%d \", out[i]);\n"
                              "return gw_free(out);\n}\n",
                              includes, body, printed));
    link_program(objects);
    const char *const output = SUCCEEDS("env", "GW_DEVICE=cpu", "./program");
    CHECK_CONTAINS(SUCCEEDS("env", "GW_DEVICE=check", "./program"), output);
    return output;
}

#define CHECK_TEXT(got, want) CHECK_CONTAINS(format_text("[%s]", got), "[" want "]")

TEST(vendor_features_are_refused_by_name)
{
    REFUSED_BODY("texture<float, 2> image;", "@*p = tex2D(image, 0, 0);",
                 "textures and surfaces are not supported");
    REFUSED("\n@__global__ void k(cudaTextureObject_t t) {}", "cudaTextureObject_t");
    REFUSED_BODY("__device__ void f()\n{\n@asm volatile(\"exit;\");\n}", "f();", "inline PTX");
    REFUSED_BODY("#include <mma.h>\nusing namespace nvcuda;",
                 "@wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;", "tensor-core fragments");
    REFUSED_BODY("__global__ void child() {}", "@child<<<1, 1>>>();", "dynamic parallelism");
    REFUSED_BODY("", "@cudaDeviceSynchronize();", "dynamic parallelism");
    REFUSED_BODY("", "@*p = clock64();", "clock64() is not supported");
    REFUSED("\n@#include <thrust/absent.h>", "Thrust is not supported");
    REFUSED("\n@#include <cub/absent.cuh>", "CUB is not supported");
    REFUSED_BODY("", "@p = new float[4];", "gw_alloc");
    REFUSED_BODY("#include <cooperative_groups.h>",
                 "auto grid = cooperative_groups::this_grid();\n@grid.sync();", "grid sync");
    REFUSED_BODY("#include <cooperative_groups.h>", "@sync(cooperative_groups::this_grid());", "grid sync");
    REFUSED_BODY("", "@gw_sync(gw_this_grid());", "gw_this_grid");
}

TEST(the_dependencies_include_the_headers_that_spell_cuda)
{
    put("k.cu", "__global__ void k(int *p) { *p = 1; }\n");
    SUCCEEDS(GWCC_SCALAR, "k.cu", "-MD");
    CHECK_CONTAINS(read_file("k.gw.d", NULL), "gridwork/port/places.h");
    CHECK_CONTAINS(read_file("k.gw.d", NULL), "gridwork/kernel/sets.h");
}

TEST(host_code_is_shown_the_calls_to_write)
{
    const char *const output = REFUSED("template <class T, int N> __global__ void fill(T *p) { *p = N; }\n"
                                       "template __global__ void fill<int, 4>(int *);\n"
                                       "void run(int *p, int n)\n{\n"
                                       "@cudaMalloc(&p, 4);\n"
                                       "fill<int, 4><<<dim3(n >> 1, 2), min(n, 256), 64, 0>>>(p + 1);\n}",
                                       "p = gw_alloc(device, bytes);");
    CHECK_CONTAINS(output, "bad.cu:6: error: a launch is host code");
    CHECK_CONTAINS(output,
                   "fill_int_4_launch(queue, (gw_launch){.num_groups = GW_DIM(n >> 1, 2), .group_size = "
                   "GW_DIM(min(n, 256)), .shared_bytes = 64}, p + 1);");
    CHECK_CONTAINS(output, "--skip-host-code");
    SUCCEEDS(GWCC_SCALAR, "bad.cu", "--skip-host-code", "-o", "good.o");
    CHECK_TEXT(run_main("good.o", "#include \"bad.gw.h\"", "fill_int_4_launch(queue, one, out);", 1), "4 ");

    REFUSED("@int main() {}", "NAME_launch(");
    check_refused_at(
        __LINE__, "bad.hip", "void run()\n{\n@hipLaunchKernelGGL(k, dim3(4), dim3(64), 0, 0, a, b);\n}",
        "k_launch(queue, (gw_launch){.num_groups = GW_DIM(4), .group_size = GW_DIM(64)}, a, b);");
}

TEST(mistakes_are_told_at_their_line)
{
    REFUSED_BODY("\nfloat twice(float x) { return 2 * x; }", "@*p = twice(1);",
                 "'twice', at bad.cu:2, is host code");
    REFUSED("@__global__ void k(int &n) {}", "only values and pointers");
    REFUSED("@__global__ void k(int (*f)(int)) {}", "function pointer");
    REFUSED("\n@__global__ void __launch_bounds__(2048) k() {}", "from 1 to 1024");
    REFUSED("@GW_INSTANCE(a, absent<int>);", "no __global__ function named 'absent'");
    REFUSED("template <int> __global__ void k() {}\n@GW_INSTANCE(k<1>);", "expected a name and a kernel");
    REFUSED("template <int> __global__ void k() {}\nGW_INSTANCE(a, k<1>);\n@GW_INSTANCE(a, k<2>);",
            "both make a_launch");
    REFUSED("__global__ void k()\n@{", "never closed");
    REFUSED_BODY("", "const char *text = R\"(\n\n)\";\n@*p = absent;", "absent");
}

TEST(what_is_left_out_or_missing_is_warned_of_at_its_line)
{
    put("idle.h", "\ntemplate <class T> __global__ void idle(T *p) {}\n");
    put("k.cu",
        "#include \"idle.h\"\n#include <time.h>\n"
        "__global__ void over(int *p) {}\n"
        "__global__ void over(float *p) {}\nGW_INSTANCE(real, over(float *));\n"
        "extern \"C\" __device__ int elsewhere(int), unused(int);\n"
        "extern __device__ int far;\n"
        "struct Cell { __device__ int get(); __device__ int idle_method(); __device__ int later(void); };\n"
        "__device__ int Cell::later() { return 1; }\n"
        "__global__ void k(int *p) { *p = elsewhere(far) + Cell().get() + Cell().later() + clock(); }\n");
    const char *const output = SUCCEEDS(GWCC_SCALAR, "k.cu");
    CHECK_CONTAINS(output, "idle.h:2: warning: kernel 'idle' is a template");
    CHECK_CONTAINS(output, "k.cu:3: warning: kernel 'over' is overloaded");
    CHECK_CONTAINS(output, "k.cu:6: warning: 'elsewhere' is not defined in this file");
    CHECK_CONTAINS(output, "k.cu:7: warning: 'far' is not defined in this file");
    CHECK_CONTAINS(output, "k.cu:8: warning: 'get' is not defined in this file");
    CHECK_CONTAINS(output, "k.cu:10: warning: clock() counts cycles only on NVIDIA");
    CHECK_MSG(count_in(output, "\n") == 6, "gwcc said:\n%s", output);

    put("deep.cu", "__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                   "__global__ void k(int *p) { *p = fib(*p); }\n");
    CHECK(!strstr(SUCCEEDS(GWCC_SCALAR, "deep.cu"), "error"));
}

/* For every backend, as each compiler has headers and names of its own. */
TEST(what_only_host_code_needs_does_not_stop_a_file)
{
    put("k.cu",
        "#if __has_include(<omp.h>)\n#include <omp.h>\n#endif\n#include <cuda_gl_interop.h>\n#include "
        "<cufftXt.h>\n#include <cublas_v2.h>\n"
        "#define SCRIPT R\"(/*)\"\n"
        "static const char *json = R\"x({\"a)\": \"{\n#if )x\";\n"
        "namespace host { inline int f() { return 1; } int level; struct Log {};\n"
        "                 inline Log operator<<(Log log, int) { return log; } }\n"
        "namespace device { __device__ int f(int n) { return n; } }\n"
        "using host::f; using host::level; using host::operator<<; using device::f;\n"
        "template <class T> __device__ T min(T a, T b) { return a < b ? a : b; }\n"
        "template <class T> __device__ const T &max(const T &a, const T &b) { return a < b ? b : a; }\n"
        "__global__ void k(int *p)\n{\n"
        "const short level = 3, high = 4;\n"
        "const cufftComplex z = {5, 6};\n"
        "p[0] = min(level, high), p[1] = max(level, high), p[2] = f(z.y);\n"
        "p[3] = __bfloat162float(__float2bfloat16(257)), p[4] = sizeof u8R\"(\"{)\";\n}\n");
    SUCCEEDS(GWCC, "k.cu", "--backends", BACKENDS, "--cuda-arch", "sm_80", "--hip-arch", "gfx90a");
    CHECK_TEXT(run_main("k.gw.o", "#include \"k.gw.h\"", "k_launch(queue, one, out);", 5), "3 4 6 256 3 ");
}

TEST(instances_overloads_and_namespaces_get_their_own_names)
{
    put("k.cu", "\xef\xbb\xbf#define STEPS (1 + 1)\r\n"
                "namespace a { __global__ void put(int *p) { *p = 1; } }\r\n"
                "namespace b { __global__ void put(int *p) { *p = 2; } }\r\n"
                "__global__ void over(int *p) { *p = 3; }\n"
                "__global__ void over(int *p, int n) { *p = n; }\n"
                "GW_INSTANCE(with_value, over(int *, int));\nGW_INSTANCE(without, over(int *));\n"
                "template <class U, int N = 5> __global__ void __launch_bounds__(N) t(U *p);\n"
                "template <class U, int N> __global__ void t(U *p) { *p = N; }\n"
                "template __global__ void t(int *);\n"
                "template <> __global__ void t<int, 1>(int *p) { *p = 1'006 - 1000; }\n"
                "#define DEFINE(name) extern \"C\" __global__ GW_GROUP_SIZE(1) void name##_made(T *p)\n"
                "DEFINE(macro) {\n#pragma unroll STEPS\nfor (int i = 0; i < 7; i++) ++*p;\n}\n"
                "__global__ void round(int *p) { *p = round(7.6f); }\n");
    CHECK_TEXT(SUCCEEDS(GWCC, "--backends", "cpu", "-DT=int", "k.cu"), "");
    CHECK_TEXT(run_main("k.gw.o", "#include \"k.gw.h\"",
                        "a_put_launch(queue, one, out), b_put_launch(queue, one, out + 1);\n"
                        "gw_kernel_limits limits;\n"
                        "gw_kernel_get_limits(&t_int_kernel, gw_queue_device(queue), NULL, &limits);\n"
                        "with_value_launch(queue, one, out + 2, limits.max_group_items);\n"
                        "t_int_launch(queue, one, out + 3), t_int_1_launch(queue, one, out + 4);\n"
                        "macro_made_launch(queue, (gw_launch){.num_groups = GW_DIM(1)}, out + 5);\n"
                        "round_launch(queue, one, out + 6);",
                        7),
               "1 2 5 5 6 7 8 ");
}

/* The program is linked as C, so this also shows that no C++ library is needed. */
TEST(two_files_and_the_host_may_use_the_same_names)
{
    put("both.h",
        "#include <cublas_v2.h>\n#include <iostream>\n#include <vector>\n"
        "inline void report(cudaError_t e) { if (e) throw std::vector<int>(); }\n"
        "cublasHandle_t handle;\n"
        "struct Base { void print() { std::cout << 1; } };\n"
        "struct Cell : Base { using Base::print; int n; __device__ Cell() {} };\n"
        "__device__ int counter = VALUE;\n"
        "extern \"C\" __device__ __noinline__ int helper() { return VALUE; }\n"
        "template <class T> __device__ T &shared() { __shared__ T cell; return cell; }\n"
        "__global__ void k(int *p) { shared<Cell>().n = helper(); *p = shared<Cell>().n + counter++; }\n");
    put("one.cu", "#define VALUE 1\n#include \"both.h\"\n");
    put("two.cu", "#define VALUE 10\n#include \"both.h\"\n");
    SUCCEEDS(GWCC_SCALAR, "one.cu", "--prefix", "one_", "-O0");
    SUCCEEDS(GWCC, "--backends", "cpu", "two.cu", "--prefix", "two_");
    CHECK_TEXT(run_main("one.gw.o two.gw.o",
                        "#include \"one.gw.h\"\n#include \"two.gw.h\"\nint helper, counter;",
                        "for (int i = 0; i < 4; i += 2) one_k_launch(queue, one, out + i), "
                        "two_k_launch(queue, one, out + i + 1);",
                        4),
               "2 20 3 21 ");
}

TEST(the_cpus_engines_share_static_locals_and_template_variables)
{
    put("k.cu", "__device__ int next() { static int n; return ++n; }\n"
                "static __device__ int seeded();\n"
                "static __device__ int seeded() { static __device__ int n[2] = {0, 10}; return ++n[1]; }\n"
                "template <class T> static __device__ T total;\n"
                "template <> __device__ long total<long> = 20;\n"
                "template <class F> __device__ int calls(F f) { static int n; return n += f(); }\n"
                "struct Counter { static __device__ int next() { static int n; return ++n; } };\n"
                "extern \"C\" __global__ void k(int *p)\n{\n"
                "__shared__ int n;\n"
                "n = next(), p[0] = n, p[1] = seeded(), p[2] = ++total<int>, p[3] = ++total<long>;\n"
                "p[4] = calls([] { static int n; return ++n; }), p[5] = Counter::next();\n}\n");
    CHECK_TEXT(SUCCEEDS(GWCC, "--backends", "cpu", "k.cu"), "");
    CHECK_TEXT(run_main("k.gw.o", "#include \"k.gw.h\"",
                        "const char *const others[] = {\"cpu,engine=scalar\", \"check\"};\n"
                        "for (int i = 0; i < 2; i++) {\n"
                        "gw_queue *other = gw_queue_create(gw_device_find(others[i]), NULL);\n"
                        "int *scratch = gw_alloc(gw_queue_device(other), 64);\n"
                        "k_launch(other, one, scratch);\n"
                        "if (gw_queue_destroy(other) != GW_OK) puts(gw_last_error());\n"
                        "gw_free(scratch);\n}\n"
                        "k_launch(queue, one, out);",
                        6),
               "3 13 3 23 6 3 ");
}

/* Each `size` and `count` is also the name of a function that asks for the active lanes. */
TEST(destructors_and_pure_functions_need_no_cxx_library)
{
    put("k.cu",
        "struct Cell { int n; __device__ ~Cell() {} };\n"
        "__global__ void k(int *p) { __shared__ Cell cells[2]; cells[*p].n = 4, *p = cells[0].n; }\n");
    put("shapes.cu",
        "struct Shape { __device__ virtual int sides() = 0; __device__ virtual ~Shape() {} };\n"
        "struct Square : Shape { __device__ int sides() override { return 4; } };\n"
        "__global__ void count(int *p) { Square s; Shape *volatile shape = &s; *p = shape->sides(); }\n");
    SUCCEEDS(GWCC, "--backends", "cpu", "k.cu");
    SUCCEEDS(GWCC, "--backends", "cpu", "--no-check", "-O0", "shapes.cu");
    CHECK_TEXT(run_main("k.gw.o shapes.gw.o", "#include \"k.gw.h\"", "k_launch(queue, one, out);", 1), "4 ");
}

TEST(bit_fields_assumptions_and_own_vector_types_pass_the_check)
{
    put("k.cu", "struct __align__(16) double4_16a { double x, y, z, w; };\n"
                "struct Flags { unsigned low : 3, high : 29; };\n"
                "__global__ void k(int *p)\n{\n"
                "__shared__ Flags flags[1];\n"
                "flags[*p].low = 1, flags[*p].high = double4_16a{2}.x;\n"
                "*(int *)__builtin_assume_aligned(p, 4) = flags[*p].low + 10 * flags[*p].high;\n}\n");
    SUCCEEDS(GWCC, "--backends", "cpu", "k.cu");
    CHECK_TEXT(run_main("k.gw.o", "#include \"k.gw.h\"", "k_launch(queue, one, out);", 1), "21 ");
}

TEST(a_reciprocal_length_does_not_overflow_and_maths_can_be_overloaded)
{
    put("k.cu", "__device__ int sinpif(int2 a) { return a.y; }\n"
                "__global__ void k(int *p, float x)\n{\n"
                "p[0] = rintf(1e4f * (rhypotf(x, x) * x)), p[1] = rintf(1e4f * (rnorm4df(x, x, x, x) * x));\n"
                "static_assert(sizeof(erfinv(x)) + sizeof(exp10(x)) == 8 && sizeof(normcdf(1)) == 8);\n"
                "p[2] = sinpif(make_int2(5, 6)) + sinpif(0.5);\n}\n");
    SUCCEEDS(GWCC_SCALAR, "k.cu");
    CHECK_TEXT(run_main("k.gw.o", "#include \"k.gw.h\"", "k_launch(queue, one, out, 3e38f);", 3),
               "7071 5000 7 ");
}

TEST(marking_calls_leaves_their_lookalikes_alone)
{
    put("k.cu", "__device__ int count() { return __popc(__activemask()); }\n"
                "struct Warp { __device__ ~Warp() { count(); }\n"
                "              template <int N> __device__ int size() { return N * count(); } };\n"
                "template <class T> __device__ int twice(T *w) { return w->template size<2>(); }\n"
                "__global__ void k(int *p)\n{\n"
                "Warp w;\n"
                "int n(5), size(1), *count(p);\n"
                "p[0] = 9 + size < n && n > (2);\n"
                "p[1] = n > ::count() ? twice(&w) : 0;\n"
                "if (n) (&w)->size<1>(); else static_cast<Warp *>(&w)->size<1>();\n"
                "do n && ::count(); while (0);\n"
                "switch (n % 2) { case 0: do { p[2] += ::count(); case 1: p[2]++; } while (--n > 3); }\n"
                "count[3] = sizeof(::count()) + (int)w.size<3>();\n"
                "w.~Warp();\n}\n");
    SUCCEEDS(GWCC, "--backends", "cpu", "k.cu");
    CHECK_TEXT(run_main("k.gw.o", "#include \"k.gw.h\"", "k_launch(queue, one, out);", 4), "0 2 3 7 ");
}

TEST(a_class_that_c_cannot_see_is_mirrored_with_its_layout)
{
    put("k.cu",
        "enum class Mode : short { A = 3 };\n"
        "struct Base { char hidden[5]; };\n"
        "template <class T> class Box : public Base { T inner; public: __device__ T get() { return inner; } "
        "};\n"
        "struct alignas(32) Odd { unsigned bits : 3; union { int whole; float real; }; Box<int> boxes[2];\n"
        "                         const Mode mode; Odd *next; static const int none = 0; };\n"
        "struct Twice { __device__ int operator()(int n) const { return 2 * n; } };\n"
        "__global__ void k(int *p, Odd odd, Twice twice, dim3 d, Mode)\n"
        "{ p[0] = odd.whole, p[1] = odd.boxes[1].get(), p[2] = twice((int)odd.mode), p[3] = d.z; }\n");
    SUCCEEDS(GWCC_SCALAR, "k.cu");
    CHECK_TEXT(run_main("k.gw.o", "#include \"k.gw.h\"",
                        "k_Odd odd = {.whole = 7, .boxes[1].inner = 8, .mode = 3};\n"
                        "k_launch(queue, one, out, odd, (k_Twice){0}, (gw_uint3){1, 2, 9}, 0);",
                        4),
               "7 8 6 9 ");
}

static const char *code_block(const char *page, const char *language)
{
    const char *const fence = strstr(page, format_text("```%s\n", language));
    CHECK(fence);
    const char *const code = strchr(fence, '\n') + 1;
    return copy_text(code, (size_t)(strstr(code, "```") - code));
}

TEST(the_porting_pages_program_works)
{
    const char *const page = read_file(PORTING_PAGE, NULL);
    put("blur.cu", code_block(page, "cuda"));
    put("main.c", code_block(page, "c"));
    CHECK_CONTAINS(FAILS(GWCC_SCALAR, "blur.cu"), "gw_write_variable(");
    SUCCEEDS(GWCC_SCALAR, "blur.cu", "--skip-host-code");
    link_program("blur.gw.o");
    CHECK_TEXT(SUCCEEDS("env", "GW_DEVICE=check", "./program"), "2 1\n");
}

TEST(code_for_one_gpu_reaches_only_that_gpu)
{
    if (!is_one_of("cuda", BACKENDS)) test_skip("this build has no cuda backend");
    put("k.cu", "__global__ void k(int *p)\n{\n#if defined(__NVCC__) && __CUDA_ARCH__ == 900\n"
                "asm(\"mov.u32 %0, %%smid;\" : \"=r\"(*p));\n#endif\n}\n");
    SUCCEEDS(GWCC, "k.cu", "--backends", "cuda", "--cuda-arch", "sm_80,sm_90", "--save-temps", "kept");
    CHECK(strstr(read_file("kept/k.compute_90.ptx", NULL), "%smid"));
    CHECK(!strstr(read_file("kept/k.compute_80.ptx", NULL), "%smid"));
}
