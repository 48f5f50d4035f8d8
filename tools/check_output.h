/* What `gridwork check` shows and saves. */
#ifndef GW_TOOL_CHECK_OUTPUT_H
#define GW_TOOL_CHECK_OUTPUT_H

#include "check_log.h"

/* Both name the files in `root`, an absolute folder, from there. */

/* With the source lines and a hint. */
void print_check_report(FILE *out, const check_report *report, const char *root);
/* SARIF 2.1.0. `problems` says what kept the program from being checked whole. A report with no line is
 * placed at `program`. */
void write_sarif(FILE *out, const check_reports *reports, const string_list *problems, const char *program,
                 const char *root);

#endif
