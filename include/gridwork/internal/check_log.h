/* How the check device tells `gridwork check` what it has found. The two must be of one version.
 *
 * Every process appends entries to the file that GW_CHECK_LOG names. An entry is the texts below, in order,
 * then a file, a line number and a label for each place that it involves, and then an empty text. Each text
 * ends in a zero byte, and no other is empty. */
#ifndef GRIDWORK_CHECK_LOG_H
#define GRIDWORK_CHECK_LOG_H

#define GW_CHECK_LOG_VARIABLE "GW_CHECK_LOG"

typedef enum gw_check_log_field {
    GW_CHECK_LOG_LEVEL, /* "error" or "warning"; or one of the two below, with no more fields */
    GW_CHECK_LOG_RULE,  /* "data-race" */
    GW_CHECK_LOG_TITLE, /* of the rule */
    GW_CHECK_LOG_KEY,   /* equal for reports of the same site */
    GW_CHECK_LOG_MESSAGE,
    GW_CHECK_LOG_HINT,
    GW_CHECK_LOG_FIELDS
} gw_check_log_field;

/* The process has opened the device, and has run a kernel on it. */
#define GW_CHECK_LOG_OPENED "opened"
#define GW_CHECK_LOG_RAN "ran"

#endif
