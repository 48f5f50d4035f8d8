/* Arguments reach the kernel whole, whatever their size, padding and alignment. */
#include "launches.gw.h"
#include "suite.h"

TEST(kernel_without_arguments)
{
    CHECK_OK(no_arguments_launch(queue, LAUNCH(.global_size = GW_DIM(100))));
    CHECK_OK(gw_queue_wait(queue));
}

TEST(arguments_keep_their_padding_and_alignment)
{
    const tail_padded padded = {-123456789, -7};
    const over_aligned aligned = {-30000, 0x1p52 + 1, {1, 2, 250}};
    const int64_t want[] = {'q', -123456789,          -7, 200,      -30000, (INT64_C(1) << 52) + 1, 250,
                            1,   -(INT64_C(1) << 40), -2, 16777215, DOUBLE};
    /* A group cut short can take another path to the device than a whole one. */
    for (int group_size = 1; group_size <= 2; group_size++) {
        int64_t *const out = device_unwritten(sizeof want);
        CHECK_OK(
            echo_arguments_launch(queue, LAUNCH(.global_size = GW_DIM(1), .group_size = GW_DIM(group_size)),
                                  'q', out, padded, 200, aligned, true, -0x1p40, -2, 16777215.0f, DOUBLE));
        CHECK_ARRAY(out, want);
    }
}

TEST(arguments_are_read_before_the_launch_returns)
{
    const uint32_t *const want = host_random(LARGE_ARGUMENT_WORDS, 1);
    large_argument large;
    uint32_t *const first = device_unwritten(sizeof large), *const second = device_unwritten(sizeof large);
    gw_queue *const async = new_queue(true);
    const gw_launch launch = {.global_size = GW_DIM(LARGE_ARGUMENT_WORDS)};
    memcpy(&large, want, sizeof large);
    CHECK_OK(echo_large_argument_launch(async, launch, large, first));
    memset(&large, 0, sizeof large);
    CHECK_OK(echo_large_argument_launch(async, launch, large, second));
    CHECK_OK(gw_queue_wait(async));
    CHECK_ARRAY(first, want);
    CHECK_ARRAY(second, large.words);
}

TEST(each_item_has_its_own_copy_of_the_arguments)
{
    enum { ITEMS = 250, GROUP = 100 };
    uint32_t want[ITEMS], *const out = device_unwritten(sizeof want);
    for (uint32_t i = 0; i < ITEMS; i++) want[i] = 5000 + (i % 3 == 0 ? i : 0) + 7 * (i % GROUP);
    CHECK_OK(change_arguments_launch(queue, LAUNCH(.global_size = GW_DIM(ITEMS), .group_size = GW_DIM(GROUP)),
                                     (tail_padded){5000, 0}, 7, out));
    CHECK_ARRAY(out, want);
}
