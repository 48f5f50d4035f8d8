#include "check_suppressions.h"

#include "check_output.h"
#include "terminal.h"

#include <errno.h>
#include <fnmatch.h>
#include <gridwork/internal/check_log.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t"

/* ---- Reading ---- */

static const char *take_word(const char **text)
{
    const char *const word = copy_text(*text, strcspn(*text, BLANKS));
    *text += strlen(word);
    *text += strspn(*text, BLANKS);
    return word;
}

static bool names_a_rule(const char *pattern)
{
    const string_list rules = split_text(GW_CHECK_RULES, " ");
    for (size_t i = 0; i < rules.count; i++)
        if (fnmatch(pattern, rules.items[i], 0) == 0) return true;
    return false;
}

/* The file's name is the rest of the line, as it may hold spaces. */
static void read_line(char *line, location where, suppression_list *list)
{
    size_t length = 0;
    while (line[length] && !(line[length] == '#' && (length == 0 || strchr(BLANKS, line[length - 1]))))
        length++;
    while (length > 0 && strchr(BLANKS, line[length - 1])) length--;
    line[length] = '\0';
    const char *rest = line + strspn(line, BLANKS);
    if (!*rest) return;
    suppression entry = {where, .rule = take_word(&rest)};
    entry.kernel = take_word(&rest);
    entry.file = starts_with(rest, "./") ? rest + strlen("./") : rest;
    if (!*entry.file)
        fail_at(where,
                "a suppression is a kind, a kernel and a source file, as in 'data-race transpose src/a.cu'; "
                "* stands for any");
    if (!names_a_rule(entry.rule))
        fail_at(where, "'%s' is no kind of finding; the kinds are %s", printable(entry.rule),
                join_list((string_list[]){split_text(GW_CHECK_RULES, " ")}, ", "));
    *APPEND(list->items, list->count) = entry;
}

void read_suppressions(const char *path, suppression_list *list)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t size = 0;
    const char *text = read_file(path, &size);
    if (strlen(text) != size) fail("%s is not text, or is in UTF-16; save suppressions as UTF-8", path);
    if (starts_with(text, byte_order_mark)) text += strlen(byte_order_mark);
    for (unsigned number = 1; *text; number++) {
        const size_t length = strcspn(text, "\r\n");
        read_line(copy_text(text, length), (location){path, number}, list);
        text += length + (starts_with(text + length, "\r\n") ? 2 : text[length] != '\0');
    }
}

/* ---- Writing ---- */

/* A pattern that matches the text, and holds none of the characters in `awkward`. */
static const char *as_pattern(const char *text, const char *awkward)
{
    char *const pattern = allocate(2 * strlen(text) + 1, 1), *end = pattern;
    for (; *text; text++) {
        if (strchr("*?[\\", *text)) *end++ = '\\';
        *end++ = (char)(strchr(awkward, *text) ? '?' : *text);
    }
    return pattern;
}

static void add_lines(const check_report *report, const char *root, string_list *lines)
{
    const char *const file =
        report->line_count ? as_pattern(short_path(report->lines->where.file, root), "#\t\r\n") : "*";
    for (size_t i = 0; i < report->kernels.count || i == 0; i++) {
        const char *const kernel =
            report->kernels.count ? as_pattern(kernel_stem(report->kernels.items[i]), "#\r\n" BLANKS) : "*";
        list_add_once(lines, format_text("%s %s %s\n", report->rule, kernel, file));
    }
}

size_t write_suppressions(const char *path, const check_results *results, const char *root)
{
    string_list lines = {0};
    for (size_t i = 0; i < results->report_count; i++)
        if (results->reports[i].is_new) add_lines(&results->reports[i], root, &lines);
    const char *const old = access(path, F_OK) == 0 ? read_file(path, NULL) : "";
    FILE *const out = fopen(path, "a");
    if (!out) fail("cannot write %s: %s", path, strerror(errno));
    if (!*old)
        fputs("# Findings that gridwork check --suppress accepts: a kind, a kernel and a source file.\n",
              out);
    if (*old && !ends_with(old, "\n") && lines.count) fputc('\n', out);
    fputs(join_list(&lines, ""), out);
    close_file(out, path);
    return lines.count;
}
