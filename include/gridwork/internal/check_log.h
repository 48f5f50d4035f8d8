/* How the check device and `gridwork check` talk. The two must be of one version.
 *
 * Both files below are rows of entries. An entry is some texts and then an empty one. Each text ends in a
 * zero byte, and no other is empty. */
#ifndef GRIDWORK_CHECK_LOG_H
#define GRIDWORK_CHECK_LOG_H

/* ---- The log, to which every process appends ---- */

#define GW_CHECK_LOG_VARIABLE "GW_CHECK_LOG"

/* A report is these, and then a file, a line number and a label for each place that it involves. */
typedef enum gw_check_log_field {
    GW_CHECK_LOG_LEVEL, /* "error" or "warning" */
    GW_CHECK_LOG_RULE,  /* "data-race" */
    GW_CHECK_LOG_TITLE, /* of the rule */
    GW_CHECK_LOG_KEY,   /* equal for reports of the same site */
    GW_CHECK_LOG_MESSAGE,
    GW_CHECK_LOG_HINT,
    GW_CHECK_LOG_FIELDS
} gw_check_log_field;

/* The labels of the places that are not where the fault itself lies. */
#define GW_CHECK_LOG_CALLER "called from here"
#define GW_CHECK_LOG_ALLOCATION "allocated here"
#define GW_CHECK_LOG_FREE "freed here"

/* Stands for a text that would be empty. */
#define GW_CHECK_LOG_NONE "-"

/* The other entries, by their first text. */

/* Precedes a report: its kernel, the variant's parameters, the object concerned, and the number from 0 of the
 * ACCEPT entry that covers it, or FATAL where none could. */
#define GW_CHECK_LOG_SUBJECT "subject"
#define GW_CHECK_LOG_FATAL "fatal"
/* The process has opened the device. */
#define GW_CHECK_LOG_OPENED "opened"
/* A variant's file, kernel and parameters. */
#define GW_CHECK_LOG_EXISTS "exists"
#define GW_CHECK_LOG_CHECKED "checked"
#define GW_CHECK_LOG_SKIPPED "skipped"
/* The pattern of a PICK entry that some kernel matches. */
#define GW_CHECK_LOG_MATCHED "matched"
/* At the exit: the launches, those of them that were checked at all, the groups, and those checked. */
#define GW_CHECK_LOG_TOTALS "totals"

/* Every rule. */
#define GW_CHECK_RULES                                                                                   \
    "data-race same-value-stores seeding-read unfenced-handover out-of-bounds misaligned-access "        \
    "use-after-free constant-write "                                                                     \
    "host-pointer null-pointer broken-restrict uninitialised-read unset-value undefined-arithmetic "     \
    "different-barriers missed-collective absent-source bad-mask bad-width endless-wait stack-overflow " \
    "failed-assert crash host-access missing-wait refused leak"

/* ---- The command's wishes, which every process reads ---- */

#define GW_CHECK_WISHES_VARIABLE "GW_CHECK_WISHES"

/* A pattern for the kernels to check. With no such entry, all are. */
#define GW_CHECK_WISH_PICK "pick"
/* Patterns for a rule, a kernel and a source file. What matches all three fails no wait. */
#define GW_CHECK_WISH_ACCEPT "accept"
/* The path of a terminal to show progress on. */
#define GW_CHECK_WISH_PROGRESS "progress"

#endif
