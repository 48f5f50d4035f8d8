#include "kernels/branches.h"
#include "branches.gw.h"
#include "data.h"

enum { THREADS = 64 };

static void check_counts(int t, const int *got, const int *want)
{
    for (int i = 0; i < COUNTS; i++)
        CHECK_MSG(got[i] == want[i], "count %d of thread %d is %d, not %d", i, t, got[i], want[i]);
}

TEST(active_lanes_part_in_a_switch_and_within_an_expression)
{
    int(*const out)[COUNTS] = device_zeros(THREADS * sizeof *out);
    choices_launch(queue, LINE_OF(1, THREADS), out);
    int(*const got)[COUNTS] = download(out);
    for (int t = 0; t < THREADS; t++) {
        const int lane = t % 32, arm = (int[]){8, 108, 216, 216}[lane % 4];
        const int chosen = lane < 5 ? 105 : lane < 12 ? 207 : 20;
        check_counts(t, got[t],
                     (int[COUNTS]){arm, arm, chosen, 32, (lane < 3 ? 300 : 0) + (lane < 9 ? 0 : 23),
                                   lane < 6 ? 3206 : 3200, (lane < 4) + 2 * (lane == 0), 64});
    }
}

TEST(active_lanes_part_in_initialisers_and_in_the_step_of_a_loop)
{
    int(*const out)[COUNTS] = device_zeros(THREADS * sizeof *out);
    initialisers_launch(queue, LINE_OF(1, THREADS), out);
    int(*const got)[COUNTS] = download(out);
    for (int t = 0; t < THREADS; t++) {
        const int lane = t % 32;
        check_counts(t, got[t],
                     (int[COUNTS]){32, 96, lane < 5 ? 10 : 0, lane < 6 ? 6 : 126, 32, lane < 8 ? 8 : 124,
                                   lane < 9 ? 9 : 0, lane < 10 ? 10 : 122});
    }
}

TEST(active_lanes_follow_a_goto)
{
    int(*const out)[COUNTS] = device_zeros(THREADS * sizeof *out);
    jumps_launch(queue, LINE_OF(1, THREADS), out);
    int(*const got)[COUNTS] = download(out);
    for (int t = 0; t < THREADS; t++) {
        const int lane = t % 32;
        check_counts(t, got[t],
                     (int[COUNTS]){lane < 10 ? 110 : 22, 32, lane >= 2 && lane < 6 ? 4 : 0, lane < 6,
                                   lane % 3 == 0 ? 11 : 0, lane % 3 == 1 ? 11 : 0, 32, lane < 11 ? 11 : 121});
    }
}

TEST(lanes_that_leave_a_loop_in_different_trips_stay_apart_until_they_have_left)
{
    if (!on_host()) test_skip("a GPU's compiler may move such code out of the loop");
    int(*const out)[COUNTS] = device_zeros(THREADS * sizeof *out);
    leavers_launch(queue, LINE_OF(1, THREADS), out, 4);
    int(*const got)[COUNTS] = download(out);
    for (int t = 0; t < THREADS; t++)
        check_counts(t, got[t], (int[COUNTS]){8, 8, 8, (int[]){80, 72, 56, 32}[t % 4], 32});
}
