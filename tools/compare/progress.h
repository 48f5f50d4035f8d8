/* Says on the standard error what is being done: in one changing line on a terminal, else a line each. */
#ifndef GW_COMPARE_PROGRESS_H
#define GW_COMPARE_PROGRESS_H

#include "support.h"

typedef enum progress_style { PROGRESS_IN_PLACE, PROGRESS_IN_LINES, PROGRESS_NONE } progress_style;
extern progress_style progress_shown;

PRINTF_LIKE(1) void show_progress(const char *format, ...);
/* For a count that would flood a log, which therefore does not get it. */
PRINTF_LIKE(1) void update_progress(const char *format, ...);
void clear_progress(void);

#endif
