/* Puts a finding into words, for gw_last_error and for `gridwork check`. */
#ifndef GW_CHECK_REPORT_H
#define GW_CHECK_REPORT_H

#include "findings.h"

#include <gridwork/internal/check_log.h>

enum { REPORT_BYTES = 2048, MAX_REPORT_LINES = 2 * PLACE_DEPTH + 2 };

typedef struct report {
    const struct rule *rule;
    const char *hint;
    uint64_t key; /* equal for findings of one kind, in one kernel, at the same lines */
    char message[REPORT_BYTES];
    struct labelled_line {
        struct source_line line;
        const char *label;
    } lines[MAX_REPORT_LINES];
    size_t line_count;
} report;

void gw_check_write_report(const finding *found, report *text);

/* Whether `gridwork check` is listening. If not, the rest do nothing. */
bool gw_check_has_log(void);
void gw_check_log_report(const report *text);
/* Of the call that gw_last_error() is about. */
void gw_check_log_refusal(const call_stack *caller);
/* Takes GW_CHECK_LOG_OPENED or GW_CHECK_LOG_RAN. */
void gw_check_log_milestone(const char *name);

#endif
