/* Shows on a terminal how far a long check has got. The text stands after the cursor, and only while the
 * host waits, so it takes nothing from what the program prints. */
#include "report.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { FIRST_MILLISECONDS = 1000, LATER_MILLISECONDS = 100 };

/* Saves the cursor, erases the rest of its line, and stops lines from wrapping; and the reverse. */
#define BEGIN "\0337\033[K\033[?7l"
#define END "\033[?7h\0338"

void gw_check_show_progress(reporter *reports, const char *kernel_name, uint64_t group, uint64_t groups)
{
    if (!reports->asked.terminal) return;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    const int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (!reports->progress.next_milliseconds) {
        reports->progress.next_milliseconds = now + FIRST_MILLISECONDS;
        reports->progress.terminal = open(reports->asked.terminal, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    }
    if (now < reports->progress.next_milliseconds) return;
    reports->progress.next_milliseconds = now + LATER_MILLISECONDS;
    reports->progress.is_shown = true;
    dprintf(reports->progress.terminal,
            BEGIN "checking launch %" PRIu64 ", %.40s: group %" PRIu64 " of %" PRIu64 END,
            reports->totals.launches, kernel_name, group, groups);
}

void gw_check_hide_progress(reporter *reports)
{
    if (reports->progress.is_shown) dprintf(reports->progress.terminal, BEGIN END);
    reports->progress.is_shown = false;
}
