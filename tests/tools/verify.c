/* gridwork compare --verify. The subject takes its last value on the second device. */
#include "shell.h"

#define VERIFY "gridwork compare -q -n 1 --verify -d cpu,like=sm_90 -d cpu,like=gfx942 "
#define AGREE "cpu,like=sm_90 and cpu,like=gfx942 agree: "

TEST(a_kernel_that_assumes_width_32_is_pinpointed)
{
    CHECK_OUTPUT(shell(VERIFY "--json r.json --html r.html -- subject rows"),
                 "first after launch 3, kernel sum_rows (", "subject.gw.c:10)",
                 "Argument sums: 32 of 32 elements differ (int32_t, exact)",
                 "sums[0] is 992 on cpu,like=sm_90 and 4032 on cpu,like=gfx942", "\n  count_up ", "status 2");
    const cJSON *const found = json_at(read_json("r.json"), "verification.0.difference");
    CHECK(strcmp(text_at(found, "argument"), "sums") == 0 && strcmp(text_at(found, "values.1"), "4032") == 0);
    CHECK_CONTAINS(read_file("r.html", NULL), "sums[0] is 992");
    CHECK_OUTPUT(shell(VERIFY "--ignore sum_rows:sums -- subject rows"), AGREE "4 launches", "status 0");
    CHECK_OUTPUT(shell(VERIFY "--ignore sum_rows:in --ignore sum -- subject rows"), "status 2");
    CHECK_OUTPUT(shell("ls -A tmp | wc -l"), "0\n");
}

TEST(a_correct_program_passes)
{
    const char *const scenes[] = {"copies 3", "async 50", "threads 0 1", "forks",
                                  "tune",     "one_body", "one_cell"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        CHECK_OUTPUT(shell(VERIFY "-- subject %s", scenes[i]), AGREE, "status 0");
    CHECK_OUTPUT(shell("gridwork compare -n 1 --verify -d cpu -- subject rows"),
                 "cpu and cpu (run again) agree", "status 0");
    CHECK_OUTPUT(shell(VERIFY "-- sh -c 'subject count; subject foreign 1 2'"),
                 "argument out is not compared", "status 0");
}

TEST(each_launch_of_a_graph_is_compared)
{
    CHECK_OUTPUT(shell("gridwork compare -q -n 1 --verify -d cpu -d check -- subject graph 3"),
                 "agree: 6 launches", "\n  count_up ", "status 0");
}

TEST(floats_have_a_tolerance)
{
    const struct {
        const char *options, *scene;
        bool agrees;
    } cases[] = {
        {"", "one_float 1 1.00005", true},
        {"", "one_float 1 1.0002", false},
        {"", "one_float 1e-20 2e-20", false},
        {"", "one_float 0 -0", true},
        {"", "one_float nan -nan", true},
        {"", "one_float nan 1", false},
        {"--tolerance 9", "one_float inf 3e38", false},
        {"--tolerance 1e-3", "one_float 1 1.0002", true},
        {"--tolerance 0", "one_float 1 1.0000002", false},
        {"--abs-tolerance 0.1", "one_float 0 0.05", true},
        {"", "among_thousands 0.001 0.002", true},
        {"", "among_thousands 0.001 0.02", false},
        {"--abs-tolerance 0", "among_thousands 0.001 0.002", false},
        {"", "one_real 1 1.0000000001", true},
        {"", "one_real 1 1.00000001", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_MSG(ends_with(shell(VERIFY "%s -- subject %s", cases[i].options, cases[i].scene),
                            cases[i].agrees ? "status 0\n" : "status 2\n"),
                  "%s %s", cases[i].options, cases[i].scene);
}

TEST(a_kernel_or_an_argument_may_have_its_own_tolerance)
{
    const char *const cases[][2] = {
        {"--tolerance set_real=1e-3", "status 0"},
        {"--abs-tolerance set_real:out=1e-3", "status 0"},
        {"--tolerance set_real=1e-3 --tolerance 0", "status 0"},
        {"--tolerance set_float=1e-3", "(double, tolerance 1e-09)"},
        {"--tolerance set_real:index=1e-3", "(double, tolerance 1e-09)"},
        {"--tolerance set_real=1e-6 --tolerance 1", "(double, tolerance 1e-06)"},
        {"--tolerance set_real:out=1e-6 --tolerance set_real=1", "(double, tolerance 1e-06)"},
        {"--tolerance set_real=", "--tolerance takes a number from 0 up"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const output = shell(VERIFY "%s -- subject one_real 1 1.0001", cases[i][0]);
        CHECK_OUTPUT(output, cases[i][1]);
        CHECK_MSG(!strstr(output, "warning"), "%s", output);
    }
}

TEST(a_rule_that_matches_nothing_draws_a_warning)
{
    CHECK_OUTPUT(shell(VERIFY "--ignore count --ignore count_up:in --tolerance up=1 -- subject count"),
                 "warning: --ignore count matches nothing: the program launched no kernel 'count'",
                 "warning: --ignore count_up:in matches nothing: no argument 'in' of count_up was compared",
                 "warning: --tolerance up=1 matches nothing", "status 0");
    /* The comparison ends before it comes to this kernel. */
    CHECK(!strstr(shell(VERIFY "--ignore set_float:out -- subject one_real 1 2"), "warning"));
    CHECK_OUTPUT(shell(VERIFY "--ignore set_cell:cells -- sh -c 'subject count; subject one_cell 0 4'"),
                 "Except as set by --ignore set_cell:cells", "status 0");
}

TEST(a_difference_names_the_kernels_own_file_and_build)
{
    CHECK_OUTPUT(shell(VERIFY "--ignore one_store -- subject two_builds 1 2"), "launch 2, kernel two_store (",
                 "/twice_kernel.h:3)", "status 2");
    CHECK_OUTPUT(shell(VERIFY "--ignore two_store -- subject two_builds 1 2"), AGREE, "status 0");
    CHECK_OUTPUT(shell(VERIFY "--tolerance store=1 -- subject two_builds 1 2"), AGREE, "status 0");
}

TEST(the_types_come_from_the_signature)
{
    CHECK_OUTPUT(shell(VERIFY "-- subject one_float 1.5 2"), "out[-3] is 1.5 on", "(float, tolerance 0.0001)",
                 "Already before the launch, value is 1.5 on");
    CHECK_OUTPUT(shell(VERIFY "-- subject one_real 0.1 2"), "1 of 1024 elements",
                 "out[5] is 0.10000000000000001 on", "(double");
    CHECK_OUTPUT(shell(VERIFY "-- subject one_body -7 7"), "bodies[2].parts[1].charge is -7 on", "(int16_t");
    CHECK_OUTPUT(shell(VERIFY "-- subject one_cell 0 4"), "cells.rows[1][3] is 0 on cpu,like=sm_90 and 4 on");
}

TEST(runs_that_launch_different_things_fail)
{
    const char *const cases[][2] = {
        {"count 2 3",
         "launch 3 is count_up on cpu,like=gfx942, but on cpu,like=sm_90 that queue launches nothing more"},
        {"count 3 2",
         "launch 3 is count_up on cpu,like=sm_90, but on cpu,like=gfx942 that queue launches nothing more"},
        {"choose 1 0", "launch 1 is count_up on cpu,like=sm_90 and set_float on cpu,like=gfx942"},
        {"sized 8 9", "argument out has 8 elements on cpu,like=sm_90 and 9 on"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++)
        CHECK_OUTPUT(shell(VERIFY "--max-disk %zu -- subject %s", i % 2, cases[i / 2][0]),
                     "launch different things", cases[i / 2][1], "status 2");
    CHECK_OUTPUT(shell(VERIFY "-- sh -c 'subject count; [ $GW_DEVICE = cpu,like=sm_90 ] || subject count'"),
                 "launch 2 is count_up on cpu,like=gfx942", "status 2");
}

TEST(disk_use_is_bounded_and_nothing_is_missed)
{
    /* No file may pass 2 MiB, and the snapshots take 8. */
    CHECK_OUTPUT(shell("ulimit -f 4096; " VERIFY "-d cpu --max-disk 1 -- subject long_way 1 2"),
                 "first after launch 801, kernel set_float", "cpu,like=sm_90 and cpu agree: 801 launches",
                 "status 2");
    CHECK_OUTPUT(shell(VERIFY "--max-disk 0 -- subject threads 0 1"), AGREE "200 launches", "status 0");
}

TEST(a_wrapper_may_run_ranks_and_its_runs_follow_each_other)
{
    CHECK_OUTPUT(shell(VERIFY "-d cpu -- sh -c 'mkdir lock && { RANK=1 subject count 2 & subject count 3; "
                              "wait; subject one_float; rmdir lock; }'"),
                 AGREE "6 launches", "cpu,like=sm_90 and cpu agree: 6 launches", "status 0");
    CHECK_OUTPUT(shell(VERIFY "-- sh -c 'subject count && RANK=3 subject one_float 1 2'"),
                 "launch 2 (on rank 3)", "status 2");
    CHECK_OUTPUT(shell("mkdir %0120d; TMPDIR=%0120d " VERIFY "-- subject count", 0, 0), AGREE, "status 0");
}

TEST(what_could_not_be_verified_does_not_pass)
{
    CHECK_OUTPUT(shell(VERIFY "-- env -u GW_SNAPSHOT_SOCKET subject count"),
                 "could not be compared: no launch was reported", "status 1");
    CHECK_OUTPUT(shell(VERIFY "-- subject foreign 1 2"),
                 "could not be compared: nothing was compared in 1 launch", "argument out is not compared",
                 "status 1");
    CHECK_OUTPUT(shell(VERIFY "--ignore sum_rows:sums --ignore count_up -- subject rows"),
                 "nothing was compared in 4 launches", "status 1");
    CHECK_OUTPUT(shell(VERIFY "-- subject killed 3 2"),
                 "the program was ended by signal 9 (Killed) before it", "status 1");
    CHECK_OUTPUT(shell(VERIFY "--timeout 3 -- sh -c 'subject count; [ \"$GW_TRACE\" ] || sleep 60'"),
                 "nothing happened for 3 s", "status 1");
    /* A program that notices its own wrong answer is still traced to the launch. */
    CHECK_OUTPUT(shell(VERIFY "-- sh -c 'subject rows; [ $GW_DEVICE = cpu,like=sm_90 ]'"), "kernel sum_rows",
                 "exited with status 1", "status 2");
}
