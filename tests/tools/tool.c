/* Runs the gridwork command as a user would. */
#include "process.h"
#include "test.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

static const char sample[] = FOLDER "/sample.gw.c";

/* Gives both output streams, and then "status N". */
static const char *run_tool(const char *variable, const char *const *arguments)
{
    string_list command = {0}, environment = {0};
    LIST_ADD(&command, "sh", "-c", "\"$0\" \"$@\"; echo status $?", TOOL);
    for (; *arguments; arguments++) list_add(&command, *arguments);
    list_add(&environment, variable);
    return process_wait(process_start(&command, &environment)).output;
}
#define GRIDWORK_WITH(variable, ...) run_tool(variable, (const char *[]){__VA_ARGS__, NULL})
#define GRIDWORK(...) GRIDWORK_WITH("GW_DEVICE=", __VA_ARGS__)

static void check_one_error(const char *output, const char *part)
{
    CHECK_CONTAINS(output, part);
    CHECK_MSG(starts_with(output, "gridwork: error: ") && strcmp(strchr(output, '\n'), "\nstatus 1\n") == 0,
              "%s", output);
}

TEST(devices_lists_limits_and_accounts_for_every_backend)
{
    const char *output = GRIDWORK_WITH("GW_DEVICE=cpu,threads=1", "devices");
    CHECK_CONTAINS(output, "  group           1024 items");
    CHECK_CONTAINS(output, "status 0");
    CHECK_CONTAINS(strstr(output, "cpu,threads=1: "), "(default)");
    CHECK(strstr(output, "cuda:0: ") || strstr(output, "no device 'cuda': "));
    CHECK(strstr(output, "hip:0: ") || strstr(output, "no device 'hip': "));
    if (!HAVE_HIP) CHECK_CONTAINS(output, "the hip backend was not built");

    output = GRIDWORK("devices", "cpu,like=mi300x");
    CHECK_CONTAINS(output, "stands in for   gfx942");
    CHECK_CONTAINS(output, "sub-group       64 items");
    CHECK_CONTAINS(output, "groups or 4294967295 items");
}

TEST(a_mistake_gives_one_message_and_status_1)
{
    check_one_error(GRIDWORK_WITH("GW_DEVICE=cdua", "devices"),
                    "GW_DEVICE 'cdua': no backend is called 'cdua'");
    check_one_error(GRIDWORK("devices", "cpu", "cpu:3"), "device 'cpu:3': there is no device 3");
    check_one_error(GRIDWORK("device"), "there is no command 'device'");
    check_one_error(GRIDWORK("plan"), "plan takes one kernel file");
    check_one_error(GRIDWORK("plan", sample, "--gpu", "h1000"), "like=h1000 names no known GPU");
    check_one_error(GRIDWORK("plan", sample, "--colour"), "plan has no option --colour");
    check_one_error(GRIDWORK("plan", sample, "--params"), "--params needs a value");
    check_one_error(GRIDWORK("plan", sample, "--shared-bytes", "4k"),
                    "--shared-bytes takes a number of bytes");
    const char *const bad_extents[] = {"", "-1", "1,", "1,2,3,4", "8 8", "9223372036854775808"};
    for (size_t i = 0; i < COUNT_OF(bad_extents); i++)
        check_one_error(GRIDWORK("plan", sample, "--group-size", bad_extents[i]),
                        "--group-size takes one to three");
}

TEST(each_command_has_help_with_an_example)
{
    const char *const outputs[] = {GRIDWORK("--help"), GRIDWORK("devices", "--help"),
                                   GRIDWORK("plan", "--help"), GRIDWORK("check", "--help"),
                                   GRIDWORK("compare", "--help")};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        CHECK_CONTAINS(outputs[i], "Example:\n  gridwork ");
        CHECK_CONTAINS(outputs[i], "status 0");
    }
}

TEST(a_file_that_does_not_compile_gives_its_own_line)
{
    const char *output = GRIDWORK("plan", sample, "-D", "BROKEN");
    CHECK_CONTAINS(output, "sample.gw.c:4:");
    CHECK(ends_with(output, "status 1\n"));
    output = GRIDWORK("plan", FOLDER "/absent.gw.c");
    CHECK_CONTAINS(output, "absent.gw.c");
    CHECK(ends_with(output, "status 1\n"));
}

TEST(a_launch_that_is_invalid_for_one_kernel_leaves_the_others_planned)
{
    const char *output = GRIDWORK("plan", sample, "--gpu", "gfx1201", "--params", "BLOCK=64");
    CHECK_CONTAINS(output, "gfx1201  invalid");
    CHECK_CONTAINS(output, "\nblocked\nGPU ");
    CHECK_CONTAINS(output, "gridwork: error: staged: params names 'BLOCK'");
    CHECK(ends_with(output, "status 1\n"));
}

static void need_gpu_compilers(void)
{
    if (!HAVE_CUDA) test_skip("this build lacks the cuda backend");
    if (!HAVE_HIP) test_skip("this build lacks the hip backend");
}

static const cJSON *field(const cJSON *object, const char *name)
{
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, name);
    CHECK_MSG(found, "no field '%s'", name);
    return found;
}

TEST(json_has_the_compilers_figures_and_the_nearest_launch)
{
    need_gpu_compilers();
    const char *output =
        GRIDWORK("plan", sample, "--kernel", "staged", "--gpu", "a10,mi210,gfx1201", "--json",
                 "--global-size", "4096x4096", "--group-size", "16,8", "--shared-bytes", "50000");
    CHECK_MSG(ends_with(output, "status 2\n"), "%s", output);
    cJSON *root = cJSON_Parse(output);
    CHECK_EQ(cJSON_GetArraySize(field(root, "kernels")), 1);
    const cJSON *gpus = field(cJSON_GetArrayItem(field(root, "kernels"), 0), "gpus");
    const cJSON *nvidia = cJSON_GetArrayItem(gpus, 0), *amd = cJSON_GetArrayItem(gpus, 1),
                *newest = cJSON_GetArrayItem(gpus, 2);

    const cJSON *used = field(nvidia, "resources");
    CHECK(cJSON_IsTrue(field(nvidia, "fits")) && field(used, "registers")->valueint > 0);
    CHECK_CONTAINS(field(nvidia, "target")->valuestring, "sm_86");
    CHECK_EQ(field(used, "static_shared_bytes")->valueint, 20000);
    CHECK_EQ(field(used, "resident_groups")->valueint, 1);
    CHECK_CONTAINS(field(used, "limited_by")->valuestring, "shared memory");

    CHECK(cJSON_IsFalse(field(amd, "fits")) &&
          field(field(amd, "resources"), "scalar_registers")->valueint > 0);
    CHECK_CONTAINS(field(amd, "refusal")->valuestring, "shared_bytes 50000 plus 20000 static bytes");
    CHECK_EQ(field(field(amd, "nearest"), "shared_bytes")->valueint, 65536 - 20000);

    /* Whether or not a compiler knows it, its limits hold; only a compiler gives figures. */
    CHECK(cJSON_IsFalse(field(newest, "fits")));
    CHECK_EQ(cJSON_IsNull(field(newest, "resources")),
             strcmp(field(newest, "build")->valuestring, "no compiler") == 0);
    cJSON_Delete(root);
}

TEST(one_vendors_refusal_leaves_the_others_row)
{
    need_gpu_compilers();
    const char *output =
        GRIDWORK("plan", sample, "-DFLOATS=15000", "--gpu", "sm_80,gfx90a", "--group-size", "256");
    CHECK_CONTAINS(output, "staged\nGPU ");
    CHECK_CONTAINS(output, "sm_80   refused");
    CHECK_CONTAINS(output, "gfx90a  fits");
    CHECK_CONTAINS(output, "sm_80: staged: the kernel has 60000 bytes of static shared memory");
    CHECK_CONTAINS(output, "BLOCK=256");
    CHECK_CONTAINS(output, "status 2");
}

TEST(a_cooperative_kernels_plan_has_each_gpus_largest_grid)
{
#define PLAN_TOGETHER "plan", sample, "-DCOOPERATIVE", "--kernel", "together", "--group-size", "1024", "--gpu"
    const char *const output = GRIDWORK(PLAN_TOGETHER, "h100,t4", "--num-groups", "100");
    CHECK_CONTAINS(output, " 264 groups");
    CHECK_CONTAINS(output, "holds at most 40 groups of 1024 items");
    CHECK_CONTAINS(output, "status 2");
    cJSON *const root = cJSON_Parse(GRIDWORK(PLAN_TOGETHER, "t4", "--json"));
    const cJSON *const row = field(field(root, "kernels")->child, "gpus")->child;
    CHECK_EQ(field(field(row, "plan"), "max_cooperative_groups")->valueint, 40);
    cJSON_Delete(root);
}
