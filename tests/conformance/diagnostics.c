/* printf and assert in kernels. */
#include "launches.gw.h"
#include "suite.h"

#include <unistd.h>

TEST(printf_writes_whole_lines_by_the_wait)
{
    FILE *const capture = tmpfile();
    CHECK(capture);
    const int original = dup(STDOUT_FILENO);
    CHECK(original >= 0 && fflush(stdout) == 0 && dup2(fileno(capture), STDOUT_FILENO) >= 0);
    (void)print_some_launch(queue, LAUNCH(.global_size = GW_DIM(100), .group_size = GW_DIM(64)), 2.25);
    const gw_status status = gw_queue_wait(queue);
    (void)fflush(stdout);
    (void)dup2(original, STDOUT_FILENO);
    (void)close(original);
    char text[1024] = "";
    const ssize_t length = pread(fileno(capture), text, sizeof text - 1, 0);
    (void)fclose(capture);
    CHECK_OK(status);

    int want_length = 0;
    for (int item = 7; item < 100; item += 25) {
        char line[128];
        want_length += snprintf(line, sizeof line, "item %-3d: %d %lld 2.25 %d.0 %%zd %%zu %d %x0000000000\n",
                                item, -(item % 64), (long long)item << 33, item / 64, -item, item);
        CHECK_CONTAINS(text, line);
    }
    CHECK_EQ(length, want_length);
}

enum { ITEMS = 300, GROUP = 100 };

static gw_status launch_assert(gw_queue *on, size_t chosen, uint32_t *line, uint32_t *survived)
{
    return assert_not_chosen_launch(on, LAUNCH(.global_size = GW_DIM(ITEMS), .group_size = GW_DIM(GROUP)),
                                    chosen, line, survived);
}

TEST(a_failed_assert_ends_its_item_and_fails_the_queue)
{
    enum { CHOSEN = 271 };
    for (int async = 0; async < 2; async++) {
        gw_queue *const own = new_queue(async);
        uint32_t *const line = device_zeros(sizeof *line), *const survived =
                                                               device_zeros(ITEMS * sizeof *survived);
        (void)launch_assert(own, CHOSEN, line, survived);
        CHECK_FAILS(gw_queue_wait(own), GW_ERROR_KERNEL, "item != chosen");
        CHECK_CONTAINS(gw_last_error(), "assert_not_chosen");
        CHECK_MSG(error_names_number(CHOSEN) ||
                      (error_names_number(CHOSEN % GROUP) && error_names_number(CHOSEN / GROUP)),
                  "\"%s\" does not name the item", gw_last_error());
        char place[64];
        (void)snprintf(place, sizeof place, "launches.gw.c:%" PRIu32, *(uint32_t *)download(line));
        CHECK_CONTAINS(gw_last_error(), place);
        CHECK_EQ(((uint32_t *)download(survived))[CHOSEN], 0);

        /* The failure is handed over once, and an assert that holds is silent. */
        CHECK_OK(launch_assert(own, ITEMS, line, survived));
        CHECK_OK(gw_queue_wait(own));
        uint32_t want[ITEMS];
        for (size_t i = 0; i < ITEMS; i++) want[i] = 1;
        CHECK_ARRAY(survived, want);
    }
}
