/* GW_TRACE. */
#include "shell.h"

#include <sys/stat.h>

static const cJSON *trace_of(const char *arguments)
{
    shell("GW_TRACE=trace.json subject %s", arguments);
    return read_json("trace.json");
}

static const cJSON *last_named(const cJSON *trace, const char *name)
{
    const cJSON *event = NULL;
    CHECK_MSG(count_where(trace, "name", name, &event) > 0, "no event is called %s", name);
    return event;
}

/* They have all ended, and follow one another. */
static void check_launches(const cJSON *trace, size_t count)
{
    CHECK_EQ(count_where(trace, "cat", "launch", NULL), count);
    CHECK_EQ(count_where(trace, "ph", "B", NULL), 0);
    double end = 0;
    for (const cJSON *event = trace->child; event; event = event->next) {
        if (!cJSON_HasObjectItem(event, "cat") || strcmp(text_at(event, "cat"), "launch") != 0) continue;
        CHECK(number_at(event, "ts") > end - 0.002 && number_at(event, "dur") > 0);
        end = number_at(event, "ts") + number_at(event, "dur");
    }
}

TEST(a_trace_has_every_launch_copy_and_wait)
{
    const cJSON *const trace = trace_of("copies 3");
    check_launches(trace, 3);
    const cJSON *const launch = last_named(trace, "count_up");
    CHECK(number_at(launch, "args.global_size.0") == 1024 && number_at(launch, "args.num_groups.0") == 16 &&
          number_at(launch, "args.group_size.0") == 64 && number_at(launch, "args.group_size.2") == 1);
    CHECK_CONTAINS(text_at(launch, "args.device"), "cpu");
    CHECK_CONTAINS(text_at(launch, "args.file"), "tools/subject.gw.c");
    CHECK_EQ(number_at(last_named(trace, "fill"), "args.bytes"), 8192);
    CHECK_EQ(number_at(last_named(trace, "copy to device"), "args.bytes"), 4096);
    CHECK_EQ(number_at(last_named(trace, "copy to host"), "args.bytes"), 24);
    CHECK_EQ(count_where(trace, "cat", "load", NULL), 1);
    CHECK(count_where(trace, "cat", "wait", NULL) > 0);
    CHECK_OUTPUT(shell("tail -c 3 trace.json"), "}\n]status 0");
    CHECK_CONTAINS(text_at(last_named(trace_of("variants"), "spin"), "args.variant"), "BLOCK=2");
}

TEST(a_trace_has_each_launch_and_host_call_of_each_replay)
{
    const cJSON *const trace = trace_of("graph 3");
    check_launches(trace, 6);
    CHECK_EQ(count_where(trace, "cat", "call", NULL), 2);
}

TEST(an_async_queue_is_timed_by_its_events)
{
    check_launches(trace_of("async 3000"), 3000);
    check_launches(trace_of("unwaited 1"), 1);
    CHECK_CONTAINS(text_at(last_named(trace_of("unwaited 0"), "count_up"), "ph"), "B");
}

TEST(a_long_trace_leaves_out_only_args_that_repeat)
{
    const cJSON *const trace = trace_of("many 30000");
    check_launches(trace, 30002);
    CHECK(!cJSON_HasObjectItem(last_named(trace, "set_float"), "args"));
    CHECK_CONTAINS(text_at(last_named(trace, "spin"), "args.variant"), "BLOCK=2");
}

TEST(a_crash_keeps_the_trace_whole_and_shows_what_was_running)
{
    check_launches(trace_of("killed 20000"), 20000);
    const cJSON *const trace = trace_of("crash 2");
    CHECK_EQ(count_where(trace, "cat", "launch", NULL), 3);
    CHECK(ends_with(read_file("trace.json", NULL), "]"));
    CHECK_CONTAINS(text_at(last_named(trace, "set_float"), "ph"), "B");
}

TEST(a_failure_and_tuning_each_have_one_event)
{
    CHECK_CONTAINS(text_at(last_named(trace_of("refused"), "queue failed"), "args.message"), "count_up: ");
    const cJSON *const trace = trace_of("tune");
    CHECK_EQ(count_where(trace, "cat", "tune", NULL), 1);
    check_launches(trace, 1);
}

TEST(a_trace_stops_at_its_limit_and_the_program_goes_on)
{
    CHECK_OUTPUT(shell("GW_TRACE_MAX_MIB=1 GW_TRACE=trace.json subject many 30000"), "status 0");
    struct stat status;
    CHECK(stat("trace.json", &status) == 0 && status.st_size <= 1 << 20 && status.st_size > 1 << 19);
    last_named(read_json("trace.json"), "trace stopped");
}

TEST(processes_do_not_overwrite_each_other)
{
    shell("export GW_TRACE=t.json; for r in 0 1 2; do OMPI_COMM_WORLD_RANK=$r SLURM_PROCID=0 subject count "
          "1$r; done");
    check_launches(read_json("t.json"), 10);
    check_launches(read_json("t.rank2.json"), 12);

    shell("export GW_TRACE=u.json; mkfifo in out; subject prompt <in >out & exec 3>in; read -r line <out\n"
          "subject count 2; echo 5 >&3; wait; mv u.*.json second.json");
    check_launches(read_json("u.json"), 5);
    check_launches(read_json("second.json"), 2);

    shell("GW_TRACE=f.json subject forks; mv f.*.json child.json");
    check_launches(read_json("f.json"), 2);
    check_launches(read_json("child.json"), 2);
    last_named(read_json("child.json"), "set_real");

    CHECK_OUTPUT(shell("mkdir all; export GW_TRACE=all; subject count; subject count; ls all | grep -c "
                       "'^subject.*json$'"),
                 "2\n");
}

TEST(threads_share_one_trace)
{
    const cJSON *const trace = trace_of("threads");
    CHECK_EQ(count_where(trace, "cat", "launch", NULL), 200);
    CHECK_EQ(count_where(trace, "ph", "B", NULL), 0);
}

TEST(a_program_name_stays_text)
{
    shell("cp -P bin/subject 'a\"b\\'; GW_TRACE=trace.json './a\"b\\' count");
    CHECK_CONTAINS(text_at(last_named(read_json("trace.json"), "process_name"), "args.name"), "a\"b\\");
    shell("cp -P bin/subject " ANY_BYTES "; GW_TRACE=trace.json ./" ANY_BYTES " count");
    CHECK_CONTAINS(text_at(last_named(read_json("trace.json"), "process_name"), "args.name"),
                   ANY_BYTES_AS_UTF8);
}

TEST(a_trace_that_cannot_be_written_is_an_error)
{
    CHECK_OUTPUT(shell("GW_TRACE=absent/t.json subject count"),
                 "GW_TRACE: cannot write absent/t.json: No such file", "status 1");
    CHECK_OUTPUT(shell("GW_TRACE=/dev/null subject count"), "is neither a regular file nor a folder",
                 "status 1");
    CHECK_OUTPUT(shell("GW_TRACE=t.json GW_TRACE_MAX_MIB=1G subject count"), "GW_TRACE_MAX_MIB is '1G'",
                 "status 1");
}
