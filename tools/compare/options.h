#ifndef GW_COMPARE_OPTIONS_H
#define GW_COMPARE_OPTIONS_H

#include "program.h"
#include "snapshots.h"

typedef enum report_format { FORMAT_JSON, FORMAT_CSV, FORMAT_HTML, FORMATS } report_format;

typedef struct compare_options {
    program user; /* its command is empty where only baselines are shown */
    string_list devices, baselines;
    size_t runs;
    double threshold;           /* a share */
    const char *files[FORMATS]; /* "-" is the standard output, and NULL is not wanted */
    bool verifies;
    verify_rules rules;
    uint64_t disk_bytes;
    bool is_quiet;
} compare_options;

/* Exits after --help or a mistake. */
compare_options parse_compare_options(int argc, char **argv);

#endif
