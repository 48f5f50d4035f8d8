/* gridwork compare: timings, reports, baselines, and programs that misbehave. */
#include "shell.h"

#define COMPARE "gridwork compare -q -n 2 "
#define WIDTHS "-d cpu,like=sm_90 -d cpu,like=gfx942 "

static const cJSON *timing_of(const cJSON *report, int device, const char *name)
{
    const cJSON *found = NULL;
    CHECK_MSG(count_where(json_at(report, format_text("devices.%d.timings", device)), "name", name, &found) >
                  0,
              "no timing is called %s", name);
    return found;
}

static void check_no_leftovers(void)
{
    CHECK_OUTPUT(shell("ls -A tmp | wc -l"), "0\nstatus 0");
}

TEST(devices_take_turns_and_each_gets_a_column)
{
    const char *const output =
        shell("gridwork compare -n 2 -d cpu -d cpu,threads=1 --json r.json -- subject copies 7");
    CHECK_OUTPUT(
        output,
        "Run 1 of 2 on cpu\nRun 1 of 2 on cpu,threads=1\nRun 2 of 2 on cpu,threads=1\nRun 2 of 2 on cpu\n",
        "\n  count_up ", "spread  ratio", "\nCopies\n", "\n  copy to host ", "\n  loading kernels ",
        "status 0");
    CHECK(!strchr(output, '\033'));
    const cJSON *const report = read_json("r.json");
    CHECK_EQ(number_at(report, "version"), 1);
    CHECK_EQ(number_at(report, "devices.1.runs"), 2);
    const cJSON *const first = timing_of(report, 0, "count_up"), *const second =
                                                                     timing_of(report, 1, "count_up");
    CHECK(number_at(second, "calls") == 7 && number_at(first, "ratio") == 1);
    const double error = number_at(second, "ratio") * number_at(first, "median_seconds") /
                             number_at(second, "median_seconds") -
                         1;
    CHECK(error > -1e-4 && error < 1e-4);
    CHECK_EQ(number_at(timing_of(report, 0, "copy to device"), "bytes"), 4096);
    check_no_leftovers();
    CHECK_OUTPUT(shell("GW_DEVICE=absent " COMPARE "subject count"), "cpu: 2 runs on ", "status 0");
}

/* The traces are written by hand, so every figure is known. */
#define EVENT(name, args, start, length)                                                               \
    "{\"name\":\"" name "\",\"cat\":\"launch\",\"pid\":1,\"tid\":1" args ",\"ph\":\"X\",\"ts\":" start \
    ",\"dur\":" length "},\n"
#define ON_CPU ",\"args\":{\"device\":\"cpu\",\"file\":\"a/k.gw.c\",\"variant\":\"\",\"engine\":\"vector\"}"
#define REPLAY(file) "-d cpu -- sh -c 'cp " file " \"$GW_TRACE/t.json\"'"

static void write_trace(const char *path, const char *name, const double microseconds[5])
{
    shell(":");
    FILE *const out = create_file(path);
    for (int i = 0; i < 5; i++)
        fprintf(out, EVENT("%s", "%s", "%d", "%g"), name, i ? "" : ON_CPU, 10000 * i, microseconds[i]);
    close_file(out, path);
}

TEST(the_figures_are_those_of_the_trace)
{
    write_trace("t", "k", (double[]){1000, 10, 40, 20, 30});
    CHECK_OUTPUT(shell(COMPARE "--json r.json --csv r.csv " REPLAY("t") "; cat r.csv"),
                 "5  30.0 us     33%\n", "\nkernel,k,,cpu,5,3e-05,0.3333,1,0.001,0.0011,0,2,vector,");
    CHECK(number_at(timing_of(read_json("r.json"), 0, "all kernels"), "median_seconds") == 0.0011);
}

TEST(a_long_run_is_counted_whole)
{
    shell("gridwork compare -n 1 -d cpu --json r.json --html r.html -- subject many 50000");
    CHECK_EQ(number_at(timing_of(read_json("r.json"), 0, "set_float"), "calls"), 50000);
    size_t bytes;
    CHECK_CONTAINS(read_file("r.html", &bytes), " x set_float: ");
    CHECK(bytes < 400000);
}

TEST(variants_share_a_row_unless_one_device_runs_several)
{
    CHECK_OUTPUT(shell(COMPARE "-d cpu -- subject variants"), "\n  spin BLOCK=1 ", "\n  spin BLOCK=2 ");
    CHECK_OUTPUT(shell(COMPARE WIDTHS "-- subject one_variant 1 2"), "\n  spin   ", "spin ran as BLOCK=1",
                 "spin ran as BLOCK=2");
}

TEST(each_build_of_a_file_has_a_row)
{
    const char *const output = shell(COMPARE "-d cpu --json r.json -- subject two_builds");
    CHECK_OUTPUT(output, "\n  one_store ", "\n  two_store ", "status 0");
    CHECK(!strstr(output, "all builds"));
    const cJSON *const report = read_json("r.json"), *const timings = json_at(report, "devices.0.timings"),
                       *second = NULL;
    CHECK_EQ(count_where(timings, "name", "store", NULL), 2);
    CHECK(count_where(timings, "prefix", "two_", &second) == 1 && number_at(second, "calls") == 2);
    CHECK_EQ(number_at(timing_of(report, 0, "all kernels"), "calls"), 3);
}

/* A baseline's row with only the fields that every version 1 file has, and five calls of 100 us. */
#define STORED(kind, file)                                                                                  \
    "{\"kind\":\"" kind "\",\"name\":\"k\",\"file\":\"" file "\",\"variant\":\"\",\"engine\":\"vector\","   \
    "\"group_size\":\"1\",\"calls\":5,\"bytes\":0,\"median_seconds\":1e-4,\"spread\":0,\"ratio\":1,"        \
    "\"first_seconds\":1e-4,\"total_seconds\":5e-4,\"run_median_seconds\":[1e-4],\"run_mean_seconds\":[1e-" \
    "4]}"
#define LAUNCH_OF(file, prefix, length) \
    EVENT("k", ",\"args\":{\"device\":\"cpu\",\"file\":\"" file "\",\"prefix\":\"" prefix "\"}", "0", length)

/* Writes old.json, for this machine's CPU, and the trace t. */
static void write_past_and_present(const char *rows, const char *trace)
{
    shell(":");
    write_file("t", trace, strlen(trace));
    shell(COMPARE "--json r.json " REPLAY("t"));
    const char *const text = format_text(
        "{\"format\":\"gridwork-compare\",\"version\":1,\"command\":[\"app\"],\"devices\":[{\"device\":"
        "\"cpu\","
        "\"product\":\"%s\",\"target\":\"\",\"like\":\"\",\"host\":\"\",\"date\":\"\",\"command\":[\"app\"],"
        "\"baseline\":null,\"runs\":1,\"failure\":null,\"notes\":[],\"timings\":[%s]}]}",
        text_at(read_json("r.json"), "devices.0.product"), rows);
    write_file("old.json", text, strlen(text));
}

TEST(a_baseline_with_one_row_for_all_builds_is_judged_against_them_all)
{
    write_past_and_present(STORED("kernel", "k.c"),
                           LAUNCH_OF("k.c", "", "100") LAUNCH_OF("k.c", "b_", "300"));
    const char *const slower = "its median is 200 us, against 100 us in old.json";
    CHECK_OUTPUT(shell(COMPARE "--baseline old.json --json new.json " REPLAY("t")), "\n  k   ", "\n  b_k ",
                 "Slower: k (all builds) on cpu", slower, "status 2");
    CHECK_EQ(count_where(json_at(read_json("new.json"), "devices.0.timings"), "name", "k", NULL), 2);
    CHECK_OUTPUT(shell("gridwork compare --baseline old.json --baseline r.json"), slower, "status 2");
    CHECK(!strstr(shell(COMPARE "--baseline new.json " REPLAY("t")), "all builds"));

    write_past_and_present(STORED("kernel", "k.c"), LAUNCH_OF("k.c", "b_", "200"));
    CHECK_OUTPUT(shell(COMPARE "--baseline old.json " REPLAY("t")), "Slower: k on cpu", slower);
}

TEST(a_baseline_with_latin_1_paths_still_finds_its_rows)
{
    write_past_and_present(STORED("kernel", "\xe8/k.c") "," STORED("kernel", "\xe9/k.c"),
                           LAUNCH_OF("\xc3\xa8/k.c", "", "100") LAUNCH_OF("\xc3\xa9/k.c", "", "300"));
    const char *const output = shell(COMPARE "--baseline old.json " REPLAY("t"));
    CHECK_OUTPUT(output, "Slower: k (\xc3\xa9/k.c) on cpu", "status 2");
    CHECK(!strstr(output, "did not run"));
}

TEST(a_baselines_row_of_an_unknown_kind_draws_a_warning)
{
    write_past_and_present(STORED("kernel", "k.c") "," STORED("kernal", "k.c"), LAUNCH_OF("k.c", "", "100"));
    CHECK_OUTPUT(shell("gridwork compare --baseline old.json"),
                 "warning: the baseline old.json has a row of the unknown kind 'kernal'", "status 0");
}

TEST(reports_are_utf_8_whatever_the_arguments)
{
    shell(COMPARE "-d cpu --json r.json --csv r.csv --html r.html -- subject count 1 " ANY_BYTES);
    const char *const reports[] = {"r.json", "r.csv", "r.html"};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        CHECK_CONTAINS(read_file(reports[i], NULL), ANY_BYTES_AS_UTF8);
    CHECK(
        !strstr(shell(COMPARE "-d cpu --baseline r.json -- subject count 1 " ANY_BYTES), "another command"));
}

TEST(a_fallback_is_never_timed_under_another_name)
{
    const char *output = shell(COMPARE "-d cpu -d cpu,threads=1 --json r.json -- subject fixed_device");
    CHECK_OUTPUT(output, "error: on cpu, subject ran its kernels on cpu,threads=1 instead", "status 1");
    CHECK_EQ(cJSON_GetArraySize(json_at(read_json("r.json"), "devices.0.timings")), 0);
    CHECK_OUTPUT(shell(COMPARE "-d cpu,like=sm_90 -- env GW_DEVICE=cpu subject count"),
                 "ran its kernels on cpu instead", "status 1");
    output = shell(COMPARE "-d cpu -d cpu:7 -- touch ran; ls");
    CHECK_OUTPUT(output, "device 'cpu:7': there is no device 7");
    CHECK(!strstr(output, "\nran\n"));
    CHECK_OUTPUT(shell(COMPARE "-d 'cpu:0, threads=1,like=h100' -- subject count"), "status 0");
}

TEST(a_wrapper_may_run_several_programs_and_each_run_gets_the_input)
{
    shell("printf 'cd /\\nsubject count 2 &\\nsubject prompt\\nwait\\n' >w; chmod +x w; echo 5 "
          "| " COMPARE WIDTHS "--json r.json ./w");
    for (int device = 0; device < 2; device++)
        CHECK_EQ(number_at(timing_of(read_json("r.json"), device, "count_up"), "calls"), 7);
    CHECK_OUTPUT(shell("yes | " COMPARE "-d cpu -- sh -c 'head -c 300000; subject count'"), "status 0");
    CHECK_OUTPUT(shell("echo 1 | " COMPARE "-d cpu --show-output -- subject prompt"), "ready\nready\n");
}

TEST(a_program_that_fails_gets_a_clear_message)
{
    CHECK_OUTPUT(shell(COMPARE "-d cpu -- subject crash"),
                 "error: on cpu, subject was ended by signal 11 (Segmentation fault) while kernel set_float "
                 "was running\n  | last words\n",
                 "cpu (failed)", "status 1");
    CHECK_OUTPUT(shell(COMPARE "-d cpu -- sh -c 'subject crash; exit'"),
                 "exited with status 139, which in a script means signal 11");
    CHECK_OUTPUT(shell(COMPARE "-d cpu -- subject nothing"), "error: on cpu, subject launched no kernels\n",
                 "status 1");
    CHECK_OUTPUT(shell(COMPARE "-d cpu -- true"), "launched no kernels and made no Gridwork queue",
                 "status 1");
    CHECK_OUTPUT(shell(COMPARE "-d cpu -- subject unwaited 0"), "never waited for its launches", "status 1");
    CHECK_OUTPUT(shell(COMPARE "-d cpu -- subject refused"),
                 "a queue failed and skipped work: count_up: ", "status 0");
    CHECK_OUTPUT(shell(COMPARE "-d cpu -- ./absent"), "cannot run ./absent: No such file", "status 1");
    CHECK_OUTPUT(shell("echo kept >r.json; " COMPARE "-d cpu --json r.json -- false; cat r.json"),
                 "false exited with status 1 before it launched a kernel", "kept");
    check_no_leftovers();
}

#define STUBBORN "sh -c 'trap \"\" TERM; setsid subject hang & echo $! >pid; wait'"

TEST(a_timeout_or_a_signal_ends_all_that_the_program_started)
{
    CHECK_OUTPUT(shell(COMPARE "-d cpu --timeout 1.5 -- " STUBBORN), "timed out after 1.5 s, and was stopped",
                 "status 1");
    CHECK_OUTPUT(shell("kill -0 $(cat pid)"), "status 1");
    CHECK_OUTPUT(shell("rm pid; " COMPARE "-d cpu -- " STUBBORN
                       " &\nuntil [ -s pid ]; do sleep 0.02; done; kill $!; wait $!"),
                 "status 143");
    CHECK_OUTPUT(shell("kill -0 $(cat pid)"), "status 1");
    check_no_leftovers();
}

TEST(names_and_arguments_stay_text)
{
    write_trace("t", "=<i>k</i>,\\\"\\u001b", (double[]){1, 2, 3, 4, 5});
    const char *const table =
        shell(COMPARE "--json r.json --csv r.csv --html r.html " REPLAY("t") " '<script>\"&\n'");
    CHECK_OUTPUT(table, "  =<i>k</i>,\"? ", "status 0");
    const cJSON *const report = read_json("r.json");
    CHECK_CONTAINS(text_at(report, "command.3"), "<script>\"&\n");
    timing_of(report, 0, "=<i>k</i>,\"\033");
    CHECK_OUTPUT(read_file("r.csv", NULL), "\nkernel,\"'=<i>k</i>,\"\"\033\",", "'<script>\"\"&\n'\",");
    const char *const page = read_file("r.html", NULL);
    CHECK_OUTPUT(page, "&#60;script&#62;&#34;&#38;", "=&#60;i&#62;k", "class=\"bar ", "Timeline");
    CHECK(!strstr(page, "<script") && !strstr(page, "<i>k") && !strstr(page, "http:") &&
          !strstr(page, "https:"));
}

TEST(a_report_can_go_to_the_standard_output)
{
    CHECK_OUTPUT(shell(COMPARE "-d cpu --json -- subject count >r.json"), "\n  count_up ");
    timing_of(read_json("r.json"), 0, "count_up");
}

TEST(only_a_terminal_gets_colour)
{
    if (!ends_with(shell("command -v script"), "status 0\n")) test_skip("there is no script command");
    const char *const command = "script -qec 'gridwork compare -n 1 -d cpu -- subject count' /dev/null";
    CHECK_OUTPUT(shell("%s", command), "\033[1mKernels\033[0m", "\r\033[KRun 1 of 1 on cpu\r");
    CHECK(!strstr(shell("NO_COLOR=1 %s", command), "\033[1m"));
}

TEST(a_baseline_fails_only_a_slowdown_beyond_the_noise)
{
    write_trace("t", "k", (double[]){100, 100, 100, 100, 100});
    shell(COMPARE "--json old.json " REPLAY("t"));
    write_trace("t", "k", (double[]){109, 109, 109, 109, 109});
    CHECK_OUTPUT(shell(COMPARE "--baseline old.json " REPLAY("t")), "cpu in old.json",
                 "No kernel on cpu is slower", "status 0");
    CHECK_OUTPUT(shell(COMPARE "--threshold 5 --baseline old.json --json new.json " REPLAY("t")),
                 "Slower: k on cpu: its median is 109 us, against 100 us in old.json (1.09x)", "status 2");
    CHECK_CONTAINS(text_at(read_json("new.json"), "slowdowns.0.kernel"), "k");
    CHECK_OUTPUT(shell("gridwork compare --threshold 5 --baseline old.json --baseline new.json"),
                 "Slower: k on cpu in new.json", "status 2");
    write_trace("t", "k", (double[]){100, 100, 100, 100, 900});
    CHECK_OUTPUT(shell(COMPARE "--baseline old.json " REPLAY("t")), "its mean is 260 us", "status 2");

    /* One slow run now is noise, and so is what the baseline's own runs varied by. */
    write_trace("t", "k", (double[]){100, 100, 100, 100, 100});
    write_trace("u", "k", (double[]){150, 150, 150, 150, 150});
    const char *const alternate = "-d cpu -- sh -c 'cp u \"$GW_TRACE/t.json\"; mv t v; mv u t; mv v u'";
    CHECK_OUTPUT(shell(COMPARE "--baseline old.json --json noisy.json %s", alternate), "status 0");
    CHECK_OUTPUT(shell(COMPARE "--baseline noisy.json " REPLAY("u")), "status 0");
}

TEST(another_machines_results_stand_beside_these_unjudged)
{
    shell(COMPARE "-d cpu --json r.json -- subject spin 1\n"
                  "sed 's/\"cpu\"/\"cuda\"/; s/\\(\"product\":\\).*/\\1 \"H100\",/' r.json >nvidia.json\n"
                  "{ printf '\\357\\273\\277'; sed 's/\"cpu\"/\"hip\"/; s/$/\\r/' r.json; } >amd.json");
    CHECK_OUTPUT(shell(COMPARE "-d cpu --baseline nvidia.json -- subject spin 100000"),
                 "cuda in nvidia.json: 2 runs on H100", "shown but not judged", "status 0");
    CHECK_OUTPUT(shell("gridwork compare --baseline nvidia.json --baseline amd.json --json both.json"),
                 "hip in amd.json", "status 0");
    CHECK_OUTPUT(shell("gridwork compare --baseline both.json"), "cuda in both.json", "hip in both.json");
}

TEST(a_baseline_brings_its_devices_and_must_share_a_kernel)
{
    shell(COMPARE "-d cpu,like=sm_90 --json r.json -- subject spin 1");
    CHECK_OUTPUT(shell(COMPARE "--baseline r.json -- subject spin 1000000"),
                 "Slower: spin on cpu,like=sm_90");
    CHECK_OUTPUT(shell(COMPARE "-d cpu --baseline r.json -- subject count"), "r.json is from another program",
                 "status 1");
}

TEST(a_bad_baseline_is_refused_before_any_run)
{
    shell(COMPARE "-d cpu --json r.json -- subject count");
    const char *const cases[][2] = {
        {"head -c 700 r.json", "b.json is truncated or damaged: its JSON breaks at line "},
        {"true", "b.json is empty"},
        {"echo hello", "b.json is not from gridwork compare --json"},
        {"echo '{\"version\": 1, \"benchmarks\": []}'", "is JSON, but not from gridwork compare --json"},
        {"echo '[1]'", "is JSON, but not from gridwork compare --json"},
        {"sed 's/\\(\"version\":\\).*/\\1 2,/' r.json",
         "has format version 2, but this command reads version 1"},
        {"sed 's/\\(\"calls\":\\).*/\\1 \"x\",/' r.json", "\"calls\" is missing, or is not a number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const output =
            shell("%s >b.json; gridwork compare --baseline b.json -- subject count", cases[i][0]);
        CHECK_OUTPUT(output, cases[i][1], "status 1");
        CHECK(starts_with(output, "gridwork: error: the baseline"));
    }
}

TEST(a_mistake_in_the_options_is_refused_before_any_run)
{
    const char *const cases[][2] = {
        {"", "compare needs a program to run"},
        {"--runs 0 true", "--runs takes a whole number"},
        {"--timeout soon true", "--timeout takes a positive number of seconds, not 'soon'"},
        {"--tolerance 1 true", "--tolerance needs --verify"},
        {"--fast true", "compare has no option --fast"},
        {"--json --csv -- true", "--json and --csv cannot both go to the standard output"},
        {"--html absent/r.html true", "cannot write absent/r.html: No such file"},
        {"--json bin/subject count", "--json would overwrite the program bin/subject"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const output = shell("gridwork compare %s", cases[i][0]);
        CHECK_OUTPUT(output, cases[i][1], "status 1");
        CHECK(starts_with(output, "gridwork: error: "));
    }
}

TEST(a_plan_is_utf_8_whatever_the_path)
{
    shell("printf '#include <gridwork/kernel.h>\\nGW_KERNEL void k(void) {}' >\xe9.gw.c\n"
          "gridwork plan \xe9.gw.c --gpu gfx1201 --json >p.json");
    CHECK_CONTAINS(text_at(read_json("p.json"), "file"), "\xc3\xa9.gw.c");
}
