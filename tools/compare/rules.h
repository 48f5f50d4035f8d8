/* What --ignore, --tolerance and --abs-tolerance ask of --verify. */
#ifndef GW_COMPARE_RULES_H
#define GW_COMPARE_RULES_H

#include "elements.h"

typedef enum rule_kind { RULE_IGNORE, RULE_RELATIVE, RULE_ABSOLUTE } rule_kind;

typedef struct rule {
    rule_kind kind;
    const char *option;            /* as the user wrote it */
    const char *kernel, *argument; /* NULL for all */
    double value;
    bool has_met_kernel, has_matched;
} rule;

typedef struct verify_rules {
    rule *items;
    size_t count;
} verify_rules;

/* `subject` is "KERNEL" or "KERNEL:ARGUMENT", or NULL for all. */
void add_rule(verify_rules *rules, rule_kind kind, const char *option, const char *subject, double value);

/* These two note which rules match. A NULL `head` asks about every kernel, and a NULL `view` about the whole
 * of one. The narrowest rule holds, and of equals the last. */
bool is_ignored(verify_rules *rules, const gw_snapshot *head, const char *view);
tolerance tolerance_for(verify_rules *rules, const gw_snapshot *head, const char *view);

/* Of rules that name no kernel of the program, or no argument of a kernel that was compared. */
void warn_of_idle_rules(const verify_rules *rules, const column *columns, size_t column_count);

#endif
