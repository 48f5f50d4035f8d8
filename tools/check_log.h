/* What one `gridwork check` has learnt from the logs of its runs. */
#ifndef GW_TOOL_CHECK_LOG_H
#define GW_TOOL_CHECK_LOG_H

#include "support.h"

#include <stdint.h>

typedef struct check_line {
    location where;
    const char *label;
} check_line;

/* One fault, however many runs, kernels and variants showed it. */
typedef struct check_report {
    bool is_error;
    bool is_accepted; /* by a suppression */
    bool is_fatal;    /* so that none can accept it */
    bool is_new;      /* only the suppression that is about to be written accepts it */
    const char *rule, *title, *message, *hint;
    const char *subject; /* the first kernel with its variant, or NULL */
    const char *object;  /* or NULL */
    check_line *lines;   /* the first is the main one */
    size_t line_count;
    string_list keys, kernels, profiles;
} check_report;

typedef struct check_variant {
    const char *file, *kernel, *params; /* the last may be "" */
    bool was_checked, was_skipped;
} check_variant;

typedef struct check_results {
    check_report *reports;
    size_t report_count;
    check_variant *variants;
    size_t variant_count;
    string_list matched_patterns;
    /* For each suppression, whether it accepted anything. One more may have been given, which accepts all. */
    bool *is_suppression_used;
    size_t suppression_count;
    uint64_t launches, checked_launches, groups, checked_groups;
    bool opened_device;
    bool is_partial; /* some groups were not to be checked */
} check_results;

void read_check_log(const char *path, const char *profile, check_results *results);
/* Whether the fault itself lies there, and not merely a caller or an allocation. */
bool is_main_line(const check_line *line);
bool is_same_place(const check_line *a, const check_line *b);

#endif
