/* The reports of one `gridwork check`, gathered from the logs of its runs. */
#ifndef GW_TOOL_CHECK_LOG_H
#define GW_TOOL_CHECK_LOG_H

#include "support.h"

typedef struct check_line {
    location where;
    const char *label;
} check_line;

typedef struct check_report {
    bool is_error;
    const char *rule, *title, *key, *message, *hint;
    check_line *lines; /* the first is the main one */
    size_t line_count;
    string_list profiles; /* of the runs that made it */
} check_report;

typedef struct check_reports {
    check_report *items;
    size_t count, error_count;
    bool opened_device, ran_kernel;
} check_reports;

/* Adds the log's reports that are new. */
void read_check_log(const char *path, const char *profile, check_reports *reports);

#endif
