/* Runs whole programs under `gridwork check`, and under the bare device. */
#include "process.h"
#include "test.h"

#include <cjson/cJSON.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Gives both output streams, and then "status N". */
static const char *run(const char *const *words)
{
    string_list command = {0};
    LIST_ADD(&command, "sh", "-c", "ulimit -c 0; env \"$@\" </dev/null; echo status $?", "sh");
    for (; *words; words++) list_add(&command, *words);
    return process_wait(process_start(&command, NULL)).output;
}
#define RUN(...) run((const char *[]){__VA_ARGS__, NULL})
#define GRIDWORK_CHECK(...) RUN(TOOL, "check", "--source-root", FOLDER, __VA_ARGS__)

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

TEST(a_correct_program_passes_as_both_vendors)
{
    const char *const output = GRIDWORK_CHECK("--", SUBJECT, "fork");
    CHECK_MSG(strcmp(output,
                     "gridwork: checking as sm_90\nfirst is 128\ngridwork: checking as gfx942,order=reverse\n"
                     "first is 128\ngridwork: note: not checked, as these kernels never ran: raise_flag\n"
                     "gridwork: no faults found\nstatus 0\n") == 0,
              "%s", output);
}

TEST(each_vendors_fault_is_shown_with_its_source_though_the_program_ignores_it)
{
    const char *const output = GRIDWORK_CHECK("-q", "--", "sh", "-c", "\"$0\" wide narrow", SUBJECT);
    CHECK_CONTAINS(output,
                   "\nsubject.gw.c:11: error: swap: data race: read at subject.gw.c:11, write at "
                   "subject.gw.c:9, of 'slots' [data-race]\n      11 | data[gw_global_id(0)] = slots[");
    CHECK_CONTAINS(output, "       9 | slots[gw_local_id(0)] = data[gw_global_id(0)];\n"
                           "  read by item (0, 0, 0) of group (0, 0, 0), and write by item (32, 0, 0)");
    CHECK_CONTAINS(
        output,
        "  hint: Put gw_barrier() between the two accesses, or make both atomic.\n  seen as: sm_90\n");
    CHECK_CONTAINS(output, "\nsubject.gw.c:16: error: count_lanes: out-of-bounds access");
    CHECK_CONTAINS(output, "  allocated here, subject.c:28\n");
    CHECK_CONTAINS(output, "  seen as: gfx942,order=reverse\n");
    CHECK_CONTAINS(output, "gridwork: 2 faults found\nstatus 1\n");
    CHECK(!strstr(output, "first is") && !strchr(output, '\033'));
    CHECK(strcmp(output, GRIDWORK_CHECK("-q", "--", SUBJECT, "wide", "narrow")) == 0);
}

TEST(a_launch_that_one_vendor_refuses_is_a_fault)
{
    const char *const output = GRIDWORK_CHECK(SUBJECT, "greedy");
    CHECK_CONTAINS(output, "subject.c:33: error: refused call");
    CHECK_CONTAINS(output, "  seen as: gfx942,order=reverse\n");
    CHECK_CONTAINS(output, "gridwork: 1 fault found\nstatus 1\n");
    CHECK_CONTAINS(GRIDWORK_CHECK("--like", "h100", SUBJECT, "greedy"), "status 0\n");
}

TEST(leaks_are_warnings_and_the_programs_status_stands)
{
    const char *output = GRIDWORK_CHECK(SUBJECT, "leak");
    CHECK_EQ(count_of(output, "subject.c:27: warning: leak"), 1);
    CHECK_CONTAINS(output, "allocation, of 1024 bytes in 1 block");
    CHECK_CONTAINS(output, "seen as: sm_90 and gfx942,order=reverse\n");
    CHECK_CONTAINS(output, "gridwork: no faults found, with 1 warning\nstatus 0\n");
    CHECK_CONTAINS(GRIDWORK_CHECK("--strict", SUBJECT, "leak"), "on which --strict fails\nstatus 1\n");
    output = GRIDWORK_CHECK(SUBJECT, "leak", "fail");
    CHECK_CONTAINS(output, "error: as sm_90, the program exited with status 3");
    CHECK_CONTAINS(output, "\nstatus 3\n");
}

TEST(the_host_may_not_touch_device_memory)
{
    const char *output = GRIDWORK_CHECK(SUBJECT, "touch");
    CHECK_CONTAINS(output, "subject.c:43: error: host access to device memory");
    CHECK_CONTAINS(output, "access, at offset 12 of");
    CHECK_CONTAINS(output, "1 fault found\nstatus 1\n");
    /* Once on the standard error, and once from the next wait. */
    output = RUN("GW_DEVICE=check", SUBJECT, "touch");
    CHECK_MSG(count_of(output, "host access to device memory") == 2, "%s", output);
    CHECK_CONTAINS(output, "first is 128\nstatus 0\n");
}

TEST(work_that_never_ran_is_a_fault)
{
    const char *const output = GRIDWORK_CHECK(SUBJECT, "no-wait");
    CHECK_CONTAINS(output, "subject.c:33: error: missing wait");
    CHECK_CONTAINS(output, "launch, of swap, which never ran");
    CHECK_CONTAINS(output, "no kernel ran\nstatus 1\n");
}

TEST(reports_outlive_a_crash_and_a_hang)
{
    const char *output = GRIDWORK_CHECK("--like", "t4", SUBJECT, "wide", "abort");
    CHECK(strstr(output, "data race") && strstr(output, "signal 6") && strstr(output, "status 1\n"));
    output = GRIDWORK_CHECK("--like", "t4", "--timeout", "0.5", SUBJECT, "hang");
    CHECK_MSG(strstr(output, "error: as t4, the program ") && strstr(output, "status 1\n"), "%s", output);
}

TEST(a_fault_that_the_program_prints_is_shown_once)
{
    const char *const output = GRIDWORK_CHECK(SUBJECT, "wide", "tell");
    CHECK_EQ(count_of(output, "data race"), 1);
    CHECK_CONTAINS(output, "gridwork check reports it at the end");
}

TEST(stores_of_one_value_fail_only_a_strict_check)
{
    if (!IS_INSTRUMENTED) test_skip("only gwcc's own pass tells them from other races");
    const char *const output = GRIDWORK_CHECK(SUBJECT, "flag");
    CHECK_CONTAINS(output, "warning: raise_flag (SURPLUS=0): unordered stores of the same value");
    CHECK_CONTAINS(output, "no faults found, with 1 warning\nstatus 0\n");
    CHECK_CONTAINS(GRIDWORK_CHECK("--strict", SUBJECT, "flag"), "status 1\n");
}

TEST(variants_that_never_ran_are_listed_and_can_be_checked)
{
    const char *output = GRIDWORK_CHECK(SUBJECT, "flag", "lone");
    CHECK_CONTAINS(output,
                   "these variants never ran: raise_flag (SURPLUS=1)\ngridwork: no faults found\nstatus 0\n");
    output = GRIDWORK_CHECK("--all-variants", SUBJECT, "flag", "lone");
    CHECK_CONTAINS(output, "error: raise_flag (SURPLUS=1): out-of-bounds access");
    CHECK(!strstr(output, "never ran"));
}

TEST(only_picked_kernels_are_checked_and_the_rest_still_run)
{
    const char *output = GRIDWORK_CHECK("--kernel", "count_*", SUBJECT, "wide", "narrow");
    CHECK_CONTAINS(output, "error: count_lanes: out-of-bounds");
    CHECK_CONTAINS(output, "not checked, as --kernel skipped them: swap\n");
    CHECK_CONTAINS(output, "the whole of 2 of 4 launches");
    CHECK_CONTAINS(output, "1 fault found");
    CHECK_EQ(count_of(output, "first is 128"), 2);
    output = GRIDWORK_CHECK("--kernel", "swap", "--kernel", "swop", SUBJECT);
    CHECK_CONTAINS(output, "error: --kernel swop matches no kernel\ngridwork: no faults found\nstatus 1\n");
}

TEST(a_quick_check_finds_faults_and_says_what_it_skipped)
{
    const char *const output = GRIDWORK_CHECK("--quick", "--like", "t4", SUBJECT, "large", "wide");
    CHECK_CONTAINS(output, "error: swap: data race");
    CHECK_CONTAINS(output, "gridwork: note: skipped ");
    CHECK_CONTAINS(output, " groups; they ran unchecked");
}

static const char *with_suppressions(const char *text, const char *mistake)
{
    write_file("known.txt", text, strlen(text));
    const char *const output =
        GRIDWORK_CHECK("--strict", "--suppress", "known.txt", SUBJECT, "wide", "tell", mistake);
    unlink("known.txt");
    return output;
}

TEST(a_suppression_needs_its_kind_its_kernel_and_its_file)
{
    const char *const accepting[] = {"data-race swap subject.gw.c", "data-* sw?p check/*.c # why\n",
                                     "\xef\xbb\xbf# Known\r\n\r\n\t*  *\t./subject.gw.c \r\n"};
    for (size_t i = 0; i < COUNT_OF(accepting); i++) {
        const char *const output = with_suppressions(accepting[i], "");
        CHECK_CONTAINS(output, "no faults found; 1 suppressed\nstatus 0\n");
        CHECK_MSG(!strstr(output, "found a fault"), "%s", output);
    }
    const char *const others[] = {"\nleak swap subject.gw.c", "\ndata-race wap subject.gw.c",
                                  "\ndata-race swap ject.gw.c"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const char *const output = with_suppressions(others[i], "");
        CHECK_CONTAINS(output, "warning: known.txt:2: this suppression matches nothing");
        CHECK_CONTAINS(output, "1 fault found, with 1 warning");
    }
    CHECK_CONTAINS(with_suppressions("* * *", "null"), "cannot be suppressed\n");
    CHECK_CONTAINS(with_suppressions("# Known\r\ndata-race swap\r\n", ""),
                   "known.txt:2: error: a suppression is a kind,");
    CHECK_CONTAINS(with_suppressions("\n\nrace swap a.c", ""), "known.txt:3: error: 'race' is no kind");
}

TEST(written_suppressions_accept_what_was_found_and_keep_the_old)
{
    write_file("written.txt", "leak * * # by hand", strlen("leak * * # by hand"));
    const char *const writing =
        GRIDWORK_CHECK("--write-suppressions", "written.txt", SUBJECT, "wide", "narrow", "leak");
    const char *const reading = GRIDWORK_CHECK("--strict", "--suppress", "written.txt", "--sarif",
                                               "written.sarif", SUBJECT, "wide", "narrow", "leak");
    const char *const text = read_file("written.txt", NULL), *const sarif = read_file("written.sarif", NULL);
    unlink("written.txt");
    unlink("written.sarif");
    CHECK_CONTAINS(writing, "added 2 suppressions to written.txt\n");
    CHECK_MSG(
        strcmp(text,
               "leak * * # by hand\ndata-race swap subject.gw.c\nout-of-bounds count_lanes subject.gw.c\n") ==
            0,
        "%s", text);
    CHECK_CONTAINS(reading, "no faults found; 3 suppressed\nstatus 0\n");
    CHECK_EQ(count_of(sarif, "\"external\""), 3);
}

TEST(a_long_check_shows_progress_on_a_terminal)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    CHECK(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    RUN("TERM=xterm", "sh", "-c", "\"$0\" check --like t4 \"$1\" slow flag lone 2>\"$2\"", TOOL, SUBJECT,
        ptsname(terminal));
    char shown[4096] = "";
    const bool has_output = read(terminal, shown, sizeof shown - 1) > 0;
    close(terminal);
    CHECK(has_output);
    CHECK_CONTAINS(shown, "checking launch 3, raise_flag: group 1 of 1");
}

TEST(past_its_memory_it_refuses)
{
    const char *output = RUN("GW_DEVICE=check,memory=150", SUBJECT, "large", "tell");
    CHECK_CONTAINS(output, "swap: too large to check: the process may hold only 150 MiB");
    CHECK_CONTAINS(output, "status 0\n");
    output = RUN("GW_DEVICE=check,memory=60", SUBJECT, "large", "tell");
    CHECK_CONTAINS(output, "cannot allocate 67108864 bytes");
}

TEST(mistakes_in_the_command_are_named)
{
    const char *const cases[][2] = {
        {RUN(TOOL, "check"), "check takes a program"},
        {GRIDWORK_CHECK("--like", "h1000", SUBJECT), "like=h1000 names no known GPU"},
        {GRIDWORK_CHECK("--timeout", "soon", SUBJECT), "--timeout takes a number"},
        {GRIDWORK_CHECK("--sarif", "/nowhere/a.sarif", SUBJECT), "cannot write /nowhere/a.sarif"},
        {GRIDWORK_CHECK("--sarif", SUBJECT, "true"), "would overwrite the program"},
        {GRIDWORK_CHECK("--suppress", "/nowhere/known.txt", SUBJECT), "/nowhere/known.txt"},
        {GRIDWORK_CHECK("--write-suppressions", SUBJECT, "true"), "would overwrite the program"},
        {GRIDWORK_CHECK("--kernel", "", SUBJECT), "--kernel takes a kernel's name"},
        {GRIDWORK_CHECK("--colour", SUBJECT), "check has no option --colour"},
        {GRIDWORK_CHECK("./no-such-program"), "no-such-program"},
        {GRIDWORK_CHECK("true"), "nothing was checked"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_CONTAINS(cases[i][0], cases[i][1]);
        CHECK_CONTAINS(cases[i][0], "\nstatus 1\n");
    }
    CHECK_CONTAINS(RUN(TOOL, "check", "--help"), "Example:\n  gridwork check");
}

/* Follows names, and "0" or "1" into an array. */
static const cJSON *at(const cJSON *json, const char *path)
{
    const string_list steps = split_text(path, "/");
    for (size_t i = 0; i < steps.count; i++)
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, steps.items[i][0] - '0')
                                   : cJSON_GetObjectItem(json, steps.items[i]);
    CHECK_MSG(json, "no %s", path);
    return json;
}

TEST(sarif_has_each_result_with_its_places)
{
    static cJSON *log;
    const char *const root = FOLDER "/../..";
    RUN(TOOL, "check", "--source-root", root, "--sarif", "command.sarif", "--", SUBJECT, "wide", "leak");
    log = cJSON_Parse(read_file("command.sarif", NULL));
    unlink("command.sarif");
    CHECK_CONTAINS(at(log, "version")->valuestring, "2.1.0");
    CHECK_CONTAINS(at(log, "runs/0/tool/driver/rules/0/id")->valuestring, "data-race");
    CHECK(cJSON_IsTrue(at(log, "runs/0/invocations/0/executionSuccessful")));
    const cJSON *const results = at(log, "runs/0/results");
    CHECK_EQ(cJSON_GetArraySize(results), 2);
    CHECK_CONTAINS(at(results, "0/level")->valuestring, "error");
    CHECK(strcmp(at(results, "0/locations/0/physicalLocation/artifactLocation/uri")->valuestring,
                 "tests/check/subject.gw.c") == 0);
    CHECK_EQ(at(results, "0/locations/0/physicalLocation/region/startLine")->valueint, 11);
    CHECK_EQ(at(results, "0/relatedLocations/0/physicalLocation/region/startLine")->valueint, 9);
    CHECK_CONTAINS(at(results, "1/ruleId")->valuestring, "leak");
    CHECK_CONTAINS(at(results, "1/level")->valuestring, "warning");
}

TEST(sarif_places_a_result_that_has_no_line_at_the_program)
{
    static cJSON *log;
    const char *const program = "./caf\xe9";
    RUN("objcopy", "--strip-debug", SUBJECT, program);
    RUN(TOOL, "check", "--like", "t4", "--sarif", "stripped.sarif", "--", program, "leak");
    log = cJSON_Parse(read_file("stripped.sarif", NULL));
    unlink("stripped.sarif");
    unlink(program);
    const cJSON *const result = at(log, "runs/0/results/0");
    CHECK_CONTAINS(at(result, "ruleId")->valuestring, "leak");
    CHECK(strcmp(at(result, "locations/0/physicalLocation/artifactLocation/uri")->valuestring, "caf%E9") ==
          0);
}

TEST(sarif_is_utf_8_whatever_a_report_holds)
{
    RUN(TOOL, "check", "--sarif", "latin.sarif", "sh", "-c",
        "printf 'error\\0rule\\0title\\0key\\0at caf\xe9.c\\0hint\\0\\0' >>\"$GW_CHECK_LOG\"");
    const char *const text = read_file("latin.sarif", NULL);
    unlink("latin.sarif");
    CHECK_CONTAINS(text, "\"at caf\xc3\xa9.c. hint\"");
}

TEST(a_correct_program_is_clean_under_asan_on_every_engine)
{
    if (!HAVE_ASAN) test_skip("the C compiler has no AddressSanitizer");
    const char *const devices[] = {"check", "check,like=gfx942", "cpu,engine=scalar", "cpu",
                                   "cpu,like=gfx942"};
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        for (int moves_frames = 0; moves_frames < 2; moves_frames++) {
            const char *const output =
                RUN(format_text("ASAN_OPTIONS=detect_stack_use_after_return=%d", moves_frames),
                    format_text("GW_DEVICE=%s", devices[i]), SUBJECT, "tell");
            CHECK_MSG(strcmp(output, "first is 128\nstatus 0\n") == 0, "%s: %s", devices[i], output);
        }
}
