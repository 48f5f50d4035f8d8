/* Compiling, listing, launching, saving and unloading. */
#include "fixture.h"

#include <gridwork/descriptor.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { N = 100 };

static void check_saxpy(gw_device *device, const gw_kernel *kernel)
{
    float host[N], a = 2;
    for (int i = 0; i < N; i++) host[i] = (float)i;
    gw_queue *const queue = gw_queue_create(device, NULL);
    float *x = gw_alloc(device, sizeof host), *y = gw_alloc(device, sizeof host);
    gw_copy(queue, x, host, sizeof host);
    gw_copy(queue, y, host, sizeof host);
    int n = N;
    void *const arguments[] = {&n, &x, &a, &y};
    gw_launch best;
    const gw_tune_options options = {.verify = true, .max_seconds = 0.02};
    gw_tune_with(queue, kernel, (gw_launch){.work_size = GW_DIM(N)}, &options, &best, arguments, 4);
    gw_launch_with(queue, kernel, best, arguments, 4);
    gw_copy(queue, host, y, sizeof host);
    gw_free(x), gw_free(y);
    CHECK_OK(gw_queue_destroy(queue));
    for (int i = 0; i < N; i++) CHECK(host[i] == (float)(3 * i));
}

static const char cuda_saxpy[] = "template <int STEP> __global__ void GW_WORK_PER_ITEM(STEP) saxpy(int n, "
                                 "const float *x, float a, float *y)\n"
                                 "{\n"
                                 "    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * STEP;\n"
                                 "    for (int i = first; i < min(first + STEP, n); i++) y[i] += a * x[i];\n"
                                 "}\n"
                                 "template __global__ void saxpy<4>(int, const float *, float, float *);\n";
static const char own_saxpy[] = "GW_KERNEL void saxpy(int n, const float *x, float a, float *y)\n"
                                "{\n"
                                "    const int i = (int)gw_global_id(0);\n"
                                "    if (i < n) y[i] += a * x[i];\n"
                                "}\n";

TEST(a_source_runs_on_the_default_device)
{
    enter_folder();
    unsetenv("TMPDIR"); /* nvcc gives its temporary paths to a shell */
    gw_device *const device = gw_device_find(NULL);
    gw_compile_options options = {0};
#ifdef FOR_HIP_DOUBLE
    const char *const libraries = getenv("LD_LIBRARY_PATH");
    if (libraries && strstr(libraries, "gw_double_hip")) {
        static const char *const flags[] = {FOR_HIP_DOUBLE, NULL};
        options.flags = flags;
    }
#endif
    for (int is_cached = 0; is_cached < 2; is_cached++) {
        gw_program *const program = gw_program_compile(device, own_saxpy, &options);
        check_saxpy(device, gw_program_kernel(program, "saxpy"));
        CHECK_EQ(gw_program_was_cached(program), is_cached);
        CHECK_OK(gw_program_destroy(program));
    }
}

#ifdef NVCC
TEST(an_older_nvcc_serves_on_the_default_device)
{
    enter_folder();
    unsetenv("TMPDIR");
    gw_device *const device = gw_device_find(NULL);
    gw_device_info info;
    CHECK_OK(gw_device_get_info(device, &info));
    if (strcmp(info.target, "sm_120") != 0) test_skip("it is for CUDA's double");
    write_text("nvcc",
               "#!/bin/sh\n[ \"$1\" != --list-gpu-code ] || exec echo sm_80\nexec '" NVCC "' \"$@\"\n");
    CHECK(chmod("nvcc", 0700) == 0);
    const gw_compile_options *const options =
        OPTIONS(.flags = LIST("--nvcc", real_path("nvcc")), .definitions = LIST("TEXT=\"$(x) `y`, z\""));
    CHECK_EQ(answer_of(device, ANSWER("sizeof TEXT"), options, false), sizeof "$(x) `y`, z");
}
#endif

TEST(cudas_spelling_is_told_by_its_text_and_runs_on_the_check_device)
{
    enter_folder();
    gw_device *const device = gw_device_find("check");
    if (!device) test_skip("%s", gw_last_error());
    gw_program *const program = gw_program_compile(device, cuda_saxpy, NULL);
    const gw_kernel *const kernel = gw_program_kernel_at(program, 0);
    check_saxpy(device, kernel);
    gw_plan plan;
    CHECK_OK(
        gw_plan_launch(kernel, device, (gw_launch){.work_size = GW_DIM(N), .group_size = GW_DIM(1)}, &plan));
    CHECK_EQ(plan.global_size[0], N / 4);
    CHECK_OK(gw_program_destroy(program));
}

TEST(a_report_names_the_source_and_not_where_it_was_built)
{
    enter_folder();
    gw_device *const device = gw_device_find("check");
    gw_queue *const queue = gw_queue_create(device, NULL);
    gw_program *const program =
        gw_program_compile(device, "\n" ANSWER("out[1] = 1"), OPTIONS(.name = "overrun"));
    int *out = gw_alloc(device, sizeof *out);
    CHECK_OK(gw_launch_with(queue, gw_program_kernel(program, "answer"),
                            (gw_launch){.global_size = GW_DIM(1)}, (void *[]){&out}, 1));
    CHECK_FAILS(gw_queue_destroy(queue), GW_ERROR_KERNEL, " ./overrun.gw.c:2");
    gw_free(out);
    CHECK_OK(gw_program_destroy(program));
}

TEST(kernels_and_their_arguments_are_listed)
{
    gw_device *const device = enter_folder();
    gw_program *const program = gw_program_compile(
        device,
        "\xef\xbb\xbftypedef struct { char tag; double weight; } item;\r\n"
        "GW_KERNEL void weigh(item one, const item *rest, int *out) { *out = (int)one.weight + !rest; }\r\n"
        "GW_TYPES(real, float, double);\r\n"
        "GW_KERNEL void clear(real *out) { *out = 0; }",
        NULL);
    CHECK_MSG(gw_program_kernel_count(program) == 3, "%s", gw_last_error());
    const gw_kernel *const kernel = gw_program_kernel(program, "weigh");
    CHECK(gw_kernel_argument_count(kernel) == 3 && gw_kernel_argument_bytes(kernel) == 32);
    CHECK_CONTAINS(gw_kernel_argument_name(kernel, 1), "rest");
    CHECK_CONTAINS(gw_kernel_argument_type(kernel, 1), "const item *");
    CHECK_EQ(gw_kernel_argument(kernel, 0)->values[2].offset, 8);
    CHECK(!gw_kernel_argument_name(kernel, 3) && !*gw_kernel_family(kernel));
    CHECK(strcmp(gw_kernel_family(gw_program_kernel(program, "clear_double")), "clear") == 0);
    CHECK(!gw_program_kernel_at(program, 3) && !gw_program_kernel(program, "clear"));
    CHECK_CONTAINS(gw_last_error(), "no kernel 'clear'; it has weigh, clear_float, clear_double");

    gw_queue *const queue = gw_queue_create(device, NULL);
    const gw_launch launch = {.global_size = GW_DIM(1)};
    struct {
        char tag;
        double weight;
    } one = {'a', 41};
    int value = 0, *out = &value;
    void *rest = NULL;
    CHECK_OK(gw_launch_with(queue, kernel, launch, (void *[]){&one, &rest, &out}, 3));
    CHECK_EQ(value, 42);
    CHECK_FAILS(gw_launch_with(queue, kernel, launch, (void *[]){&one, rest, &out}, 3), GW_ERROR_INVALID,
                "the address of argument 'rest' is NULL");
    CHECK_EQ(gw_queue_wait(queue), GW_ERROR_INVALID);
    gw_launch_with(queue, kernel, launch, (void *[]){&one}, 1);
    CHECK_FAILS(gw_queue_destroy(queue), GW_ERROR_INVALID, "weigh(one, rest, out) takes 3 arguments, not 1");
    CHECK_OK(gw_program_destroy(program));
}

TEST(errors_come_with_the_sources_lines)
{
    gw_device *const device = enter_folder();
    gw_program *const program =
        gw_program_compile(device, "\n\n" ANSWER("missing + 1"), OPTIONS(.name = "-my formula"));
    CHECK_CONTAINS(gw_compile_log(), "*out = missing + 1;");
    CHECK(!gw_program_kernel(program, "answer"));
    CHECK_CONTAINS(gw_last_error(), "after this failure: cannot compile -my formula.gw.c for cpu");
    CHECK_CONTAINS(gw_last_error(), "-my formula.gw.c:3:");
    CHECK(!strstr(gw_last_error(), "included from") && !strstr(gw_last_error(), "gridwork-"));

    CHECK(!gw_program_compile(device, "\nGW_KERNEL GW_GROUP_SIZE(0) void none(void) {}\n", NULL));
    CHECK_CONTAINS(gw_last_error(), "source.gw.c:2: error: GW_GROUP_SIZE has the value 0");
    CHECK_CONTAINS(gw_last_error(), "    2 | GW_KERNEL GW_GROUP_SIZE(0)");
    CHECK(
        !gw_program_compile(device, "GW_FUNC int twice(void) { return 2 * pi; }\n" ANSWER("twice()"), NULL));
    CHECK_MSG(!strstr(gw_compile_log(), "gridwork-"), "%s", gw_compile_log());
    CHECK(!gw_program_compile(device, "", NULL) && !strstr(gw_compile_log(), "cannot load"));
    CHECK_CONTAINS(gw_last_error(), "holds no kernel\nsource.gw.c: warning: this file has no GW_KERNEL");
    CHECK(files_in("tmp").count == 0 && files_in(CACHE).count == 0);
}

TEST(bad_requests_are_refused)
{
    gw_device *const device = enter_folder();
    const struct {
        const gw_compile_options *options;
        const char *reason;
    } cases[] = {{OPTIONS(.name = "../up"), "no slash"},
                 {OPTIONS(.spelling = (gw_spelling)7), "no gw_spelling"},
                 {OPTIONS(.definitions = LIST("")), "is empty"},
                 {OPTIONS(.flags = LIST("--fast")), "unknown option --fast"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(!gw_program_compile(device, ANSWER("1"), cases[i].options));
        CHECK_CONTAINS(gw_last_error(), cases[i].reason);
    }
    CHECK(!gw_program_compile(NULL, "", NULL) && !gw_program_compile(device, NULL, NULL));
    CHECK_CONTAINS(gw_last_error(), "the source is NULL");
    CHECK(!gw_program_compile_file(device, "absent.gw.c", NULL));
    CHECK_CONTAINS(gw_last_error(), "absent.gw.c: No such file");
    setenv("GW_GWCC", "absent/gwcc", 1);
    CHECK(!gw_program_compile(device, ANSWER("1"), NULL));
    CHECK_CONTAINS(gw_last_error(), "absent/gwcc cannot be run");
}

TEST(the_callers_signals_and_words_reach_no_shell_or_compiler)
{
    gw_device *const device = enter_folder();
    signal(SIGCHLD, SIG_IGN);
    gw_program *const program = gw_program_compile(device, ANSWER("sizeof TEXT"),
                                                   OPTIONS(.definitions = LIST("TEXT=\"$(x) `y`; 'z'\"")));
    gw_program *const wrong = gw_program_compile(device, ANSWER("absent"), NULL);
    signal(SIGCHLD, SIG_DFL);
    CHECK(!wrong);
    CHECK_EQ(run_kernel(device, program, "answer"), sizeof "$(x) `y`; 'z'");
    CHECK_OK(gw_program_destroy(program));
}

TEST(a_saved_program_opens_and_a_rebuilt_one_is_not_the_old)
{
    gw_device *const device = enter_folder();
    gw_program *opened[3];
    for (int i = 0; i < 3; i++) {
        gw_program *const program = gw_program_compile(device, i == 1 ? ANSWER("11") : ANSWER("10"), NULL);
        CHECK_OK(gw_program_save(program, "saved.so"));
        CHECK_FAILS(gw_program_save(program, "absent/saved.so"), GW_ERROR_INVALID, "No such file");
        CHECK_OK(gw_program_destroy(program));
        opened[i] = gw_program_open("saved.so");
    }
    for (int i = 0; i < 3; i++) {
        CHECK_EQ(run_kernel(device, opened[i], "answer"), 10 + i % 2);
        CHECK_OK(gw_program_destroy(opened[i]));
    }
    CHECK(truncate("saved.so", 5000) == 0 && !gw_program_open("saved.so"));
    CHECK_CONTAINS(gw_last_error(), "cut short");
    write_text("saved.so", ANSWER("1") ANSWER("2"));
    CHECK(!gw_program_open("saved.so") && !gw_program_open("tmp") && !gw_program_open("absent.so"));
    CHECK_CONTAINS(gw_last_error(), "cannot open the program absent.so: No such file");
}

TEST(any_shared_library_of_kernels_opens)
{
    gw_device *const device = enter_folder();
    gw_program *const program = gw_program_open(LIBRARY);
    CHECK_MSG(gw_program_kernel_count(program) == 2, "%s", gw_last_error());
    CHECK(run_kernel(device, program, "set_one") == 1 && run_kernel(device, program, "set_two") == 2);
    CHECK_OK(gw_program_destroy(program));
}

static bool is_mapped(const char *part)
{
    FILE *const maps = fopen("/proc/self/maps", "r");
    bool is_found = false;
    for (char line[1024]; maps && fgets(line, sizeof line, maps);) is_found |= strstr(line, part) != NULL;
    if (maps) fclose(maps);
    return is_found;
}

TEST(destroying_waits_for_the_kernels_and_unloads_them)
{
    gw_device *const device = enter_folder();
    gw_queue *const queue = gw_queue_create(device, &(gw_queue_options){.async = true});
    for (int round = 0; round < 4; round++) {
        static const char source[] =
            "GW_KERNEL void spin(volatile int *out) { for (*out = 0; *out < END;) ++*out; }";
        gw_program *const program = gw_program_compile(
            device, source, OPTIONS(.definitions = LIST(round % 2 ? "END=3000001" : "END=3000000")));
        int value = -1, *out = &value;
        CHECK_OK(gw_launch_with(queue, gw_program_kernel(program, "spin"),
                                (gw_launch){.global_size = GW_DIM(1)}, (void *[]){&out}, 1));
        const char *const entry = real_path(CACHE);
        CHECK(is_mapped(entry));
        CHECK_OK(gw_program_destroy(program));
        CHECK(value == 3000000 + round % 2 && !is_mapped(entry));
    }
    CHECK_OK(gw_queue_destroy(queue));
}
