/* Collects findings, and decides which of them are told. */
#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* ---- Collecting ---- */

finding *gw_check_new_finding(reporter *reports, finding_kind kind, uint64_t place_key)
{
    const uint64_t key = mix(place_key, kind);
    uint16_t *const guess = &reports->guesses[key % COUNT_OF(reports->guesses)];
    for (size_t i = reports->count; i-- > 0 && (*guess >= reports->count || reports->keys[*guess] != key);)
        if (reports->keys[i] == key) *guess = (uint16_t)i;
    const bool is_known = *guess < reports->count && reports->keys[*guess] == key;
    if (is_known) reports->latest = *guess;
    if (is_known || reports->count == MAX_FINDINGS) return NULL;
    reports->keys[reports->latest = reports->count] = key;
    /* Those that follow the last are lost, so the wait must fail whatever it is. */
    reports->findings[reports->count] =
        (finding){.kind = kind, .is_fatal = reports->count + 1 == MAX_FINDINGS};
    return &reports->findings[reports->count++];
}

finding *gw_check_add_host_finding(reporter *reports, finding_kind kind, const char *action,
                                   const call_stack *stack)
{
    const unsigned site_number = gw_check_number_stack(&reports->sites, stack);
    finding *const found = gw_check_new_finding(reports, kind, mix(0, site_number));
    if (found) found->parties[found->party_count++] = (party){.action = action, .site_number = site_number};
    return found;
}

void gw_check_add_detail(finding *found, const char *format, ...)
{
    const size_t length = strlen(found->detail);
    va_list values;
    va_start(values, format);
    vsnprintf(found->detail + length, sizeof found->detail - length, format, values);
    va_end(values);
}

void gw_check_name_object(finding *found, const char *name)
{
    snprintf(found->object, sizeof found->object, "%s", name);
}

void gw_check_make_latest_fatal(reporter *reports)
{
    if (reports->latest < reports->count) reports->findings[reports->latest].is_fatal = true;
}

/* ---- Settling ---- */

static unsigned queue_of(const finding *found)
{
    return found->parties[found->party_count - 1].queue_number;
}

bool gw_check_has_findings(const reporter *reports, unsigned queue_number)
{
    for (size_t i = 0; reports->asked.accept_count == 0 && i < reports->count; i++)
        if (queue_of(&reports->findings[i]) == queue_number && !is_warning(reports->findings[i].kind))
            return true;
    return false;
}

bool gw_check_findings_await_queues(const reporter *reports)
{
    for (size_t i = 0; i < reports->count; i++)
        if (reports->findings[i].awaits_other_queues) return true;
    return false;
}

static bool same_line(site_table *sites, const party *a, const party *b)
{
    if (a->site_number == b->site_number) return true;
    const place here = gw_check_place_of(sites, a->site_number);
    const place there = gw_check_place_of(sites, b->site_number);
    return here.count && there.count && here.lines[0].number == there.lines[0].number &&
           strcmp(here.lines[0].file, there.lines[0].file) == 0;
}

/* A read that comes before the write it races with finds nothing written, racing writes may happen to agree,
 * and a bad index is better told as the access that it leads to. */
static const finding *best_account(reporter *reports, const finding *found)
{
    for (const finding *other = reports->findings;
         found->is_of_launch && other < reports->findings + reports->count; other++)
        if (other->kind == found->kind && !other->is_of_launch &&
            other->parties->kernel == found->parties->kernel && !found->is_fatal)
            return other;
    const finding_kind better = found->kind == UNWRITTEN || found->kind == SAME_VALUE_STORES ? RACE
                                : found->kind == BAD_INDEX                                   ? OUT_OF_BOUNDS
                                : found->kind == CLAMPED_SHIFT                               ? WIDE_SHIFT
                                                                                             : found->kind;
    if (better == found->kind || found->is_fatal) return found;
    for (const finding *other = reports->findings; other < reports->findings + reports->count; other++) {
        if (other->kind != better || (found->memory && found->memory != other->memory)) continue;
        for (size_t i = 0; i < other->party_count; i++)
            if ((!other->parties[i].kernel ||
                 other->parties[i].kernel == found->parties[found->party_count - 1].kernel) &&
                same_line(&reports->sites, &found->parties[0], &other->parties[i]))
                return other;
    }
    return found;
}

const report *gw_check_next_report(reporter *reports, unsigned *queue_number)
{
    /* Twice round: memory that a broken promise lets two pointers reach has races too, and the promise comes
     * first. */
    while (reports->turn < 2 * reports->count) {
        const bool is_later = reports->turn >= reports->count;
        const finding *const found = &reports->findings[reports->turn++ % reports->count];
        if ((found->kind != BROKEN_RESTRICT) != is_later) continue;
        gw_check_write_report(&reports->sites, best_account(reports, found), &reports->text);
        *queue_number = queue_of(found);
        const uint64_t key = reports->told[reports->told_count] = mix(reports->text.key, *queue_number);
        size_t first = 0;
        while (reports->told[first] != key) first++;
        if (first < reports->told_count) continue;
        reports->told_count++;
        if (!gw_check_log_report(reports, &reports->text)) return &reports->text;
    }
    reports->count = reports->turn = reports->told_count = 0;
    return NULL;
}
