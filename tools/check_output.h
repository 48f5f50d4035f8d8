/* What `gridwork check` shows and saves. Files in `root`, an absolute folder, are named from there. */
#ifndef GW_TOOL_CHECK_OUTPUT_H
#define GW_TOOL_CHECK_OUTPUT_H

#include "check_log.h"

/* What there is to say beside the reports. */
typedef struct check_remarks {
    string_list problems; /* what kept the program from being checked whole */
    string_list warnings;
    string_list notes; /* what was not checked */
} check_remarks;

/* NULL where the file is not in `root`. */
const char *from_root(const char *path, const char *root);
const char *short_path(const char *path, const char *root);
const char *short_message(const check_report *report, const char *root);
/* Without a template's arguments. */
const char *kernel_stem(const char *name);
/* "1 fault", "2 faults". */
const char *counted(size_t count, const char *noun);

/* The verdict and the source lines, and then the details and a hint. */
void print_check_report(FILE *out, const check_report *report, const char *root);
/* Adds notes on the kernels, variants, launches and groups that were not checked. */
void note_omissions(const check_results *results, string_list *notes);
/* SARIF 2.1.0. A report with no line is placed at `program`. */
void write_sarif(FILE *out, const check_results *results, const check_remarks *remarks, const char *program,
                 const char *root);

#endif
