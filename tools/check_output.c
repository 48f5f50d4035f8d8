#include "check_output.h"

#include "terminal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- Paths and sources ---- */

const char *from_root(const char *path, const char *root)
{
    const char *const real = real_path(path), *const prefix =
                                                  ends_with(root, "/") ? root : format_text("%s/", root);
    return real && starts_with(real, prefix) ? real + strlen(prefix) : NULL;
}

const char *short_path(const char *path, const char *root)
{
    const char *const inside = strcmp(root, "/") != 0 ? from_root(path, root) : NULL;
    return inside ? inside : path;
}

const char *short_message(const check_report *report, const char *root)
{
    const char *done = "", *rest = report->message;
    for (const check_line *line = report->lines; line != END_OF(report->lines, report->line_count); line++) {
        const char *const found = strstr(rest, line->where.file);
        if (!found) continue;
        done = format_text("%s%.*s%s", done, (int)(found - rest), rest, short_path(line->where.file, root));
        rest = found + strlen(line->where.file);
    }
    return format_text("%s%s", done, rest);
}

/* Without its indent; NULL where it cannot be read. */
static const char *source_line(location where)
{
    FILE *const file = fopen(where.file, "r");
    if (!file) return NULL;
    char *line = NULL;
    size_t room = 0;
    unsigned number = 0;
    while (number < where.line && getline(&line, &room, file) >= 0) number++;
    fclose(file);
    const char *const start = line && number == where.line ? line + strspn(line, " \t") : NULL;
    const char *const text = start ? copy_text(start, strcspn(start, "\r\n")) : NULL;
    free(line);
    return text;
}

/* ---- Text ---- */

const char *counted(size_t count, const char *noun)
{
    return format_text("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *kernel_stem(const char *name)
{
    return copy_text(name, strcspn(name, "<"));
}

static const char *place_of(const check_line *line, const char *root)
{
    return printable(format_text("%s:%u", short_path(line->where.file, root), line->where.line));
}

static void print_lines(FILE *out, const check_report *report, bool main_ones, const char *root)
{
    for (const check_line *line = report->lines; line != END_OF(report->lines, report->line_count); line++) {
        bool is_repeat = false;
        for (const check_line *earlier = report->lines; earlier != line; earlier++)
            is_repeat |= is_main_line(earlier) == main_ones && is_same_place(earlier, line) &&
                         (main_ones || strcmp(earlier->label, line->label) == 0);
        if (is_main_line(line) != main_ones || is_repeat) continue;
        const char *const text = main_ones ? source_line(line->where) : NULL;
        if (text) fprintf(out, "  %6u | %s\n", line->where.line, printable(text));
        if (!main_ones)
            fprintf(out, "  %s\n",
                    painted(out, FAINT, format_text("%s, %s", printable(line->label), place_of(line, root))));
    }
}

static void remove_part(char *start, size_t length)
{
    memmove(start, start + length, strlen(start + length) + 1);
}

/* The message, less what the other lines say. */
static const char *details_of(const check_report *report, const char *root)
{
    char *details = format_text("%s", short_message(report, root));
    const char *const verdict = format_text("%s: ", report->title);
    if (strstr(details, verdict)) details = strstr(details, verdict) + strlen(verdict);
    for (char *callers; (callers = strstr(details, " (called from ")) && strchr(callers, ')');)
        remove_part(callers, strcspn(callers, ")") + 1);
    char *const history = strstr(details, ", allocated at ");
    if (history) *history = '\0';
    for (const check_line *line = report->lines; line != END_OF(report->lines, report->line_count); line++) {
        const char *const place =
            format_text(" at %s:%u", short_path(line->where.file, root), line->where.line);
        if (is_main_line(line) && strstr(details, place)) remove_part(strstr(details, place), strlen(place));
    }
    return details;
}

static const char *verdict_of(const check_report *report, const char *root)
{
    string_list parts = {0};
    for (const check_line *line = report->lines; line != END_OF(report->lines, report->line_count); line++)
        if (is_main_line(line))
            list_add_once(&parts, format_text("%s at %s", line->label, place_of(line, root)));
    if (report->object) list_add(&parts, format_text("of '%s'", report->object));
    return format_text("%s%s%s%s%s", report->subject ? report->subject : "", report->subject ? ": " : "",
                       report->title, parts.count ? ": " : "", join_list(&parts, ", "));
}

void print_check_report(FILE *out, const check_report *report, const char *root)
{
    enum { MOST_KERNELS = 3 };
    fprintf(out, "%s: %s: %s [%s]\n",
            painted(out, BOLD, report->line_count ? place_of(report->lines, root) : "gridwork"),
            painted(out, report->is_error ? RED : YELLOW, report->is_error ? "error" : "warning"),
            printable(verdict_of(report, root)), printable(report->rule));
    print_lines(out, report, true, root);
    fprintf(out, "  %s\n", printable(details_of(report, root)));
    print_lines(out, report, false, root);
    const size_t others = report->kernels.count > 1 ? report->kernels.count - 1 : 0;
    if (others)
        fprintf(out, "  also in: %s\n",
                others > MOST_KERNELS
                    ? counted(others, "other kernel")
                    : printable(join_list(&(string_list){report->kernels.items + 1, others}, ", ")));
    fprintf(out, "  %s %s\n  seen as: %s\n\n", painted(out, GREEN, "hint:"), printable(report->hint),
            join_list(&report->profiles, " and "));
}

/* ---- What was not checked ---- */

static bool has_run(const check_variant *variant)
{
    return variant->was_checked || variant->was_skipped;
}

static bool has_sibling_run(const check_results *results, const check_variant *variant)
{
    for (size_t i = 0; i < results->variant_count; i++)
        if (has_run(&results->variants[i]) && strcmp(results->variants[i].kernel, variant->kernel) == 0 &&
            strcmp(results->variants[i].file, variant->file) == 0)
            return true;
    return false;
}

/* Many names with one stem, which is what comes before `opening`, are only counted. */
static void add_note(string_list *notes, const char *reason, const string_list *names, const char *opening,
                     const char *noun)
{
    enum { MOST_OF_A_STEM = 8 };
    string_list shown = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *const end = strstr(names->items[i], opening);
        const char *const stem = end ? copy_text(names->items[i], (size_t)(end - names->items[i])) : NULL;
        size_t count = 0;
        for (size_t k = 0; stem && k < names->count; k++)
            count +=
                starts_with(names->items[k], stem) && starts_with(names->items[k] + strlen(stem), opening);
        list_add_once(&shown, count > MOST_OF_A_STEM ? format_text("%s (%s)", stem, counted(count, noun))
                                                     : names->items[i]);
    }
    if (shown.count) list_add(notes, format_text("not checked, as %s: %s", reason, join_list(&shown, ", ")));
}

void note_omissions(const check_results *results, string_list *notes)
{
    string_list kernels = {0}, variants = {0}, skipped = {0};
    for (const check_variant *v = results->variants; v != END_OF(results->variants, results->variant_count);
         v++) {
        if (v->was_checked) continue;
        if (v->was_skipped)
            list_add_once(&skipped, v->kernel);
        else if (has_sibling_run(results, v))
            list_add_once(&variants, format_text("%s (%s)", v->kernel, v->params));
        else
            list_add_once(&kernels, v->kernel);
    }
    add_note(notes, "these kernels never ran", &kernels, "<", "instance");
    add_note(notes, "these variants never ran", &variants, " (", "variant");
    add_note(notes, "--kernel skipped them", &skipped, "<", "instance");
    if (results->checked_groups == results->groups || !results->is_partial) return;
    const uint64_t whole = results->launches - results->checked_launches;
    list_add(notes,
             format_text("skipped %" PRIu64 " of %" PRIu64 " groups%s; they ran unchecked",
                         results->groups - results->checked_groups, results->groups,
                         whole ? format_text(" in all, and the whole of %" PRIu64 " of %" PRIu64 " launches",
                                             whole, results->launches)
                               : ""));
}
