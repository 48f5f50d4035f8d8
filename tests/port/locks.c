#include "data.h"
#include "locks.gw.h"

enum { BLOCKS = 3, THREADS = 64 };

TEST(every_thread_takes_a_lock_in_a_device_variable)
{
    if (!on_host()) test_skip("a GPU that runs threads in lockstep hangs");
    unsigned *const sums = device_zeros(3 * sizeof *sums);
    lock_a_variable_launch(queue, LINE_OF(BLOCKS, THREADS), sums);
    lock_with_delays_launch(queue, LINE_OF(BLOCKS, THREADS), sums + 1);
    lock_by_version_launch(queue, LINE_OF(BLOCKS, THREADS), sums + 2);
    const unsigned *const got = download(sums);
    for (int i = 0; i < 3; i++) CHECK_EQ(got[i], BLOCKS * THREADS);
}

TEST(a_static_variable_serves_as_a_lock_between_blocks)
{
    unsigned *const sum = device_zeros(sizeof *sum);
    lock_a_static_launch(queue, LINE_OF(BLOCKS, THREADS), sum);
    const unsigned *const got = download(sum);
    CHECK_EQ(*got, BLOCKS);
}
