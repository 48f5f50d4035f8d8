#include "rules.h"

#include "terminal.h"

#include <string.h>

void add_rule(verify_rules *rules, rule_kind kind, const char *option, const char *subject, double value)
{
    const char *const colon = subject ? strchr(subject, ':') : NULL;
    *APPEND(rules->items, rules->count) =
        (rule){.kind = kind,
               .option = option,
               .kernel = colon ? copy_text(subject, (size_t)(colon - subject)) : subject,
               .argument = colon ? colon + 1 : NULL,
               .value = value};
}

/* With its prefix, a name stands for one build of the kernel, and without it for all. */
static bool names_kernel(const char *text, const char *prefix, const char *name)
{
    return strcmp(text, name) == 0 || (starts_with(text, prefix) && strcmp(text + strlen(prefix), name) == 0);
}

/* "cells" covers "cells.rows[1]". */
static bool names_view(const char *text, const char *view)
{
    return starts_with(view, text) && strchr(".[", view[strlen(text)]);
}

static bool matches(rule *r, const gw_snapshot *head, const char *view)
{
    if (!r->kernel) return true;
    if (!head || !names_kernel(r->kernel, gw_snapshot_prefix(head), head->kernel)) return false;
    r->has_met_kernel |= view != NULL;
    const bool is_match = !r->argument || (view && names_view(r->argument, view));
    r->has_matched |= is_match;
    return is_match;
}

static size_t narrowness(const rule *r)
{
    return (r->kernel ? strlen(r->kernel) : 0) + (r->argument ? UINT16_MAX + strlen(r->argument) : 0);
}

static const rule *rule_for(verify_rules *rules, rule_kind kind, const gw_snapshot *head, const char *view)
{
    const rule *best = NULL;
    for (rule *r = rules->items; r != END_OF(rules->items, rules->count); r++)
        if (matches(r, head, view) && r->kind == kind && (!best || narrowness(r) >= narrowness(best)))
            best = r;
    return best;
}

bool is_ignored(verify_rules *rules, const gw_snapshot *head, const char *view)
{
    return rule_for(rules, RULE_IGNORE, head, view) != NULL;
}

tolerance tolerance_for(verify_rules *rules, const gw_snapshot *head, const char *view)
{
    const rule *const relative = rule_for(rules, RULE_RELATIVE, head, view);
    const rule *const absolute = rule_for(rules, RULE_ABSOLUTE, head, view);
    return (tolerance){relative ? relative->value : -1, absolute ? absolute->value : -1};
}

/* A comparison stops at the first difference, so only the timed runs show all the kernels. */
static bool was_launched(const char *kernel, const column *columns, size_t column_count)
{
    for (const column *c = columns; c != END_OF(columns, column_count); c++)
        for (const timing *t = c->timings; t != END_OF(c->timings, c->timing_count); t++)
            if (t->kind == WORK_KERNEL && names_kernel(kernel, t->prefix, t->name)) return true;
    return false;
}

void warn_of_idle_rules(const verify_rules *rules, const column *columns, size_t column_count)
{
    for (const rule *r = rules->items; r != END_OF(rules->items, rules->count); r++) {
        if (!r->kernel || r->has_matched) continue;
        if (r->has_met_kernel)
            print_warning(format_text("%s matches nothing: no argument '%s' of %s was compared", r->option,
                                      r->argument, r->kernel));
        else if (!was_launched(r->kernel, columns, column_count))
            print_warning(
                format_text("%s matches nothing: the program launched no kernel '%s'", r->option, r->kernel));
    }
}
