#include "check_log.h"

#include <gridwork/internal/check_log.h>
#include <stdlib.h>
#include <string.h>

/* ---- Reports ---- */

enum { SUBJECT_KERNEL = 1, SUBJECT_PARAMS, SUBJECT_OBJECT, SUBJECT_ACCEPTANCE };

static const char *text_of(const string_list *entry, size_t index)
{
    return index < entry->count && strcmp(entry->items[index], GW_CHECK_LOG_NONE) != 0 ? entry->items[index]
                                                                                       : NULL;
}

static bool is_history(const check_line *line)
{
    return strcmp(line->label, GW_CHECK_LOG_ALLOCATION) == 0 || strcmp(line->label, GW_CHECK_LOG_FREE) == 0;
}

bool is_main_line(const check_line *line)
{
    return !is_history(line) && strcmp(line->label, GW_CHECK_LOG_CALLER) != 0;
}

bool is_same_place(const check_line *a, const check_line *b)
{
    return a->where.line == b->where.line && strcmp(a->where.file, b->where.file) == 0;
}

/* Whether it is in a helper that races with the very line that calls it, as an operator does member by
 * member. */
static bool is_part_of_statement(const check_report *report, const check_line *part)
{
    const check_line *const end = END_OF(report->lines, report->line_count);
    if (!is_main_line(part) || part + 1 == end || is_main_line(part + 1) || is_history(part + 1))
        return false;
    for (const check_line *line = report->lines; line != end; line++)
        if (line != part && is_main_line(line) && is_same_place(line, part + 1)) return true;
    return false;
}

static bool has_lines_of(const check_report *report, const check_report *other)
{
    for (const check_line *wanted = other->lines; wanted != END_OF(other->lines, other->line_count);
         wanted++) {
        bool is_found = is_history(wanted) || is_part_of_statement(other, wanted);
        for (const check_line *line = report->lines; line != END_OF(report->lines, report->line_count);
             line++)
            is_found |= is_same_place(line, wanted);
        if (!is_found) return false;
    }
    return true;
}

/* As the instances of a template have. */
static bool is_same_fault(const check_report *a, const check_report *b)
{
    return a->is_accepted == b->is_accepted && a->is_new == b->is_new && a->is_error == b->is_error &&
           a->line_count > 0 && strcmp(a->title, b->title) == 0 && has_lines_of(a, b) && has_lines_of(b, a) &&
           (strcmp(a->rule, "unset-value") != 0 ||
            strcmp(a->object ? a->object : "", b->object ? b->object : "") == 0);
}

static check_report read_report(const string_list *subject, const string_list *entry, check_results *results)
{
    const char *const *const fields = entry->items;
    const char *const kernel = text_of(subject, SUBJECT_KERNEL), *const params =
                                                                     text_of(subject, SUBJECT_PARAMS);
    const char *const acceptance = text_of(subject, SUBJECT_ACCEPTANCE);
    check_report report = {.is_error = strcmp(fields[GW_CHECK_LOG_LEVEL], "warning") != 0,
                           .is_fatal = acceptance && strcmp(acceptance, GW_CHECK_LOG_FATAL) == 0,
                           .rule = fields[GW_CHECK_LOG_RULE],
                           .title = fields[GW_CHECK_LOG_TITLE],
                           .message = fields[GW_CHECK_LOG_MESSAGE],
                           .hint = fields[GW_CHECK_LOG_HINT],
                           .subject = kernel && params ? format_text("%s (%s)", kernel, params) : kernel,
                           .object = text_of(subject, SUBJECT_OBJECT)};
    report.is_accepted = acceptance && !report.is_fatal;
    const size_t number = report.is_accepted ? strtoul(acceptance, NULL, 10) : 0;
    report.is_new = report.is_accepted && number >= results->suppression_count;
    if (report.is_accepted && !report.is_new) results->is_suppression_used[number] = true;
    for (size_t i = GW_CHECK_LOG_FIELDS; i + 2 < entry->count; i += 3)
        *APPEND(report.lines, report.line_count) =
            (check_line){{fields[i], (unsigned)strtoul(fields[i + 1], NULL, 10)}, fields[i + 2]};
    return report;
}

static void add_report(const string_list *subject, const string_list *entry, const char *profile,
                       check_results *results)
{
    const check_report report = read_report(subject, entry, results);
    const char *const key = entry->items[GW_CHECK_LOG_KEY];
    size_t index = 0;
    while (index < results->report_count && !list_contains(&results->reports[index].keys, key) &&
           !is_same_fault(&results->reports[index], &report))
        index++;
    if (index == results->report_count) *APPEND(results->reports, results->report_count) = report;
    check_report *const known = &results->reports[index];
    known->is_fatal |= report.is_fatal;
    list_add_once(&known->keys, key);
    list_add_once(&known->profiles, profile);
    if (text_of(subject, SUBJECT_KERNEL)) list_add_once(&known->kernels, subject->items[SUBJECT_KERNEL]);
}

/* ---- What was checked ---- */

static void add_variant(const string_list *entry, check_results *results)
{
    const char *const params = text_of(entry, 3);
    const check_variant named = {entry->items[1], entry->items[2], .params = params ? params : ""};
    check_variant *known = results->variants;
    while (known != END_OF(results->variants, results->variant_count) &&
           (strcmp(known->kernel, named.kernel) != 0 || strcmp(known->params, named.params) != 0 ||
            strcmp(known->file, named.file) != 0))
        known++;
    if (known == END_OF(results->variants, results->variant_count)) {
        known = APPEND(results->variants, results->variant_count);
        *known = named;
    }
    known->was_checked |= strcmp(entry->items[0], GW_CHECK_LOG_CHECKED) == 0;
    known->was_skipped |= strcmp(entry->items[0], GW_CHECK_LOG_SKIPPED) == 0;
}

static void add_totals(const string_list *entry, check_results *results)
{
    uint64_t *const totals[] = {&results->launches, &results->checked_launches, &results->groups,
                                &results->checked_groups};
    for (size_t i = 0; i < COUNT_OF(totals) && i + 1 < entry->count; i++)
        *totals[i] += strtoull(entry->items[i + 1], NULL, 10);
}

void read_check_log(const char *path, const char *profile, check_results *results)
{
    size_t size = 0;
    const char *const log = read_file(path, &size);
    string_list entry = {0}, before = {0};
    for (const char *text = log; text < log + size; text += strlen(text) + 1) {
        if (*text) list_add(&entry, text);
        if (*text || entry.count == 0) continue;
        const char *const kind = entry.items[0];
        results->opened_device = true;
        if (entry.count >= GW_CHECK_LOG_FIELDS) add_report(&before, &entry, profile, results);
        if (entry.count == 4 &&
            is_one_of(kind, GW_CHECK_LOG_EXISTS " " GW_CHECK_LOG_CHECKED " " GW_CHECK_LOG_SKIPPED))
            add_variant(&entry, results);
        if (entry.count == 2 && strcmp(kind, GW_CHECK_LOG_MATCHED) == 0)
            list_add_once(&results->matched_patterns, entry.items[1]);
        if (strcmp(kind, GW_CHECK_LOG_TOTALS) == 0) add_totals(&entry, results);
        before = strcmp(kind, GW_CHECK_LOG_SUBJECT) == 0 ? entry : (string_list){0};
        entry = (string_list){0};
    }
}
