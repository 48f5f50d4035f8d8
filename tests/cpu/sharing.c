/* The choices that rest on timings, given made-up ones, and the reading of CPU quotas. */
#include "quota.h"
#include "team.h"
#include "test.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Lays out a membership file and the groups with a shell, in a folder of their own. */
static int quota_after(const char *script)
{
    char folder[] = "/tmp/gw-quota-XXXXXX", command[1024], membership[64];
    CHECK(mkdtemp(folder));
    snprintf(command, sizeof command, "cd %s && mkdir -p a/b cpu/a && %s", folder, script);
    CHECK_EQ(system(command), 0);
    snprintf(membership, sizeof membership, "%s/self", folder);
    const int quota = gw_cpu_quota(membership, folder);
    snprintf(command, sizeof command, "rm -r %s", folder);
    CHECK_EQ(system(command), 0);
    return quota;
}

TEST(the_least_quota_on_the_way_to_the_root_counts)
{
    CHECK_EQ(quota_after("true"), 0);
    CHECK_EQ(quota_after("echo 0::/a/b >self; echo max 100000 >a/b/cpu.max"), 0);
    CHECK_EQ(quota_after("echo 0::/a/b >self; echo 150000 100000 >a/b/cpu.max"), 2);
    CHECK_EQ(quota_after("echo 0::/a/b >self; echo 800000 100000 >a/b/cpu.max; echo 30000 10000 >a/cpu.max"),
             3);
    CHECK_EQ(quota_after("echo 0::/ >self; echo 20000 100000 >cpu.max"), 1);
    CHECK_EQ(quota_after(
                 "printf '5:cpuset:/a\\n4:cpu,cpuacct:/docker/unseen\\n' >self; echo 400000 "
                 ">cpu/cpu.cfs_quota_us; "
                 "echo 100000 | tee cpu/cpu.cfs_period_us cpu/a/cpu.cfs_period_us >cpu/a/cpu.cfs_quota_us"),
             4);
    CHECK_EQ(
        quota_after(
            "echo 4:cpu:/a >self; echo -1 >cpu/a/cpu.cfs_quota_us; echo 100000 >cpu/a/cpu.cfs_period_us"),
        0);
}

enum { US = 1000, MS = 1000 * US };

TEST(a_late_team_is_halved_for_a_while)
{
    gw_cpu_pace pace = {0};
    gw_cpu_pace_record(&pace, 8, (gw_cpu_effort){INT64_C(4) * MS, INT64_C(80) * US, INT64_C(10) * US}, 0);
    CHECK_EQ(gw_cpu_paced_threads(&pace, 8, MS), 4);
    gw_cpu_pace_record(&pace, 4, (gw_cpu_effort){INT64_C(4) * MS, INT64_C(80) * US, INT64_C(20) * US}, MS);
    CHECK_EQ(gw_cpu_paced_threads(&pace, 8, MS), 2);
    CHECK_EQ(gw_cpu_paced_threads(&pace, 2, MS), 1);
    CHECK_EQ(gw_cpu_paced_threads(&pace, 8, INT64_C(1000) * MS), 8);
}

TEST(a_team_that_pays_outlasts_a_delay_and_uneven_groups)
{
    gw_cpu_pace pace = {0};
    for (int i = 0; i < 100; i++) gw_cpu_pace_record(&pace, 2, (gw_cpu_effort){MS, MS + MS, MS}, 0);
    gw_cpu_pace_record(&pace, 2, (gw_cpu_effort){INT64_C(6) * MS, MS + MS, MS}, 0);
    for (int i = 0; i < 100; i++) gw_cpu_pace_record(&pace, 64, (gw_cpu_effort){MS, MS + US, MS}, 0);
    CHECK_EQ(gw_cpu_paced_threads(&pace, 64, 0), 64);
}

/* One launch, whose groups take `seconds` in each lowering. The sample `delayed` takes far longer. Returns
 * how many groups were sampled. */
static uint64_t launch(gw_cpu_trial *trial, uint64_t groups, const double seconds[2], unsigned delayed)
{
    uint64_t done = 0;
    if (!gw_cpu_trial_enter(trial, groups)) return 0;
    for (unsigned sample = 1; done < groups; sample++) {
        const uint64_t count = trial->sample_groups < groups - done ? trial->sample_groups : groups - done;
        done += count;
        const double taken = (double)count * seconds[gw_cpu_trial_next(trial)] + (sample == delayed ? 1 : 0);
        if (!gw_cpu_trial_record(trial, count, taken)) break;
    }
    gw_cpu_trial_leave(trial);
    return done;
}

TEST(the_faster_lowering_wins_despite_an_interruption)
{
    for (unsigned delayed = 0; delayed < 8; delayed++)
        for (unsigned faster = 0; faster < 2; faster++) {
            gw_cpu_trial trial = {0};
            const double seconds[] = {faster ? 4e-6 : 3e-6, faster ? 3e-6 : 4e-6};
            CHECK(launch(&trial, 100000, seconds, delayed) < 300);
            CHECK_EQ(trial.favourite, faster);
        }
}

TEST(trials_span_small_launches_grow_rare_and_follow_a_change)
{
    gw_cpu_trial trial = {0};
    unsigned sampled = 0;
    for (int i = 0; i < 5000; i++) sampled += launch(&trial, 1, (const double[]){9e-6, 1e-6}, 0) > 0;
    CHECK_EQ(trial.favourite, 1);
    CHECK(sampled < 60);
    launch(&trial, 10000, (const double[]){1e-6, 9e-6}, 0);
    CHECK_EQ(trial.favourite, 0);
}
