/* Files of findings that are known and accepted. Each line is a rule, a kernel and a source file. */
#ifndef GW_TOOL_CHECK_SUPPRESSIONS_H
#define GW_TOOL_CHECK_SUPPRESSIONS_H

#include "check_log.h"

typedef struct suppression {
    location where;
    const char *rule, *kernel, *file; /* patterns */
} suppression;

typedef struct suppression_list {
    suppression *items;
    size_t count;
} suppression_list;

/* Fails at a malformed line. */
void read_suppressions(const char *path, suppression_list *list);
/* Adds a line for each report that is new, keeping what the file holds. Gives how many. */
size_t write_suppressions(const char *path, const check_results *results, const char *root);

#endif
