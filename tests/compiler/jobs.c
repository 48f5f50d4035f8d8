/* How many commands gwcc runs at once under a build tool. */
#include "jobs.h"
#include "support.h"
#include "test.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Stands in for the C library's, so that the limits below are not the machine's. */
int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    (void)pid;
    CPU_ZERO_S(cpusetsize, cpuset);
    for (size_t i = 0; i < 8; i++) CPU_SET_S(i, cpusetsize, cpuset);
    return 0;
}

static int most_jobs(const char *flags)
{
    setenv("MAKEFLAGS", flags, 1);
    jobs_open();
    int running = 0;
    while (jobs_take(running)) running++;
    return running;
}

static int waiting_in(int pipe)
{
    int bytes = 0;
    CHECK_EQ(ioctl(pipe, FIONREAD, &bytes), 0);
    return bytes;
}

TEST(the_limit_is_the_processors_or_makes)
{
    CHECK_EQ(most_jobs(""), 8);
    CHECK_EQ(most_jobs("ks -j1"), 1);
    CHECK_EQ(most_jobs(" -j3"), 3);
    CHECK_EQ(most_jobs(" -j99"), 8);
    CHECK_EQ(most_jobs(" -j -- X=a\\ -j2"), 8);
    CHECK_EQ(most_jobs(" -j4 --jobserver-auth=900,901"), 1);
}

TEST(spare_jobs_come_from_the_jobserver_and_go_back)
{
    int ends[2];
    CHECK_EQ(pipe(ends), 0);
    const char *const fifo = format_text("/tmp/gw-jobs-%d", getpid());
    CHECK_EQ(mkfifo(fifo, 0600), 0);
    const int named = open(fifo, O_RDWR);
    for (int is_named = 0; is_named < 2; is_named++) {
        const int server = is_named ? named : ends[1];
        CHECK_EQ(write(server, "++", 2), 2);
        CHECK_EQ(most_jobs(is_named ? format_text("-j6 --jobserver-auth=fifo:%s", fifo)
                                    : format_text("-j6 --jobserver-auth=%d,%d", ends[0], ends[1])),
                 3);
        CHECK_EQ(waiting_in(server), 0);
        jobs_give_back(2);
        CHECK_EQ(waiting_in(server), 1);
        jobs_give_back(0);
        CHECK_EQ(waiting_in(server), 2);
    }
    unlink(fifo);
}
