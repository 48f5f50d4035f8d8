#include "check_output.h"

#include "terminal.h"
#include "unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* ---- Paths and sources ---- */

/* NULL where the file is not in `root`. */
static const char *from_root(const char *path, const char *root)
{
    const char *const real = real_path(path), *const prefix =
                                                  ends_with(root, "/") ? root : format_text("%s/", root);
    return real && starts_with(real, prefix) ? real + strlen(prefix) : NULL;
}

static const char *short_path(const char *path, const char *root)
{
    const char *const inside = strcmp(root, "/") != 0 ? from_root(path, root) : NULL;
    return inside ? inside : path;
}

static const char *short_message(const check_report *report, const char *root)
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

void print_check_report(FILE *out, const check_report *report, const char *root)
{
    const char *const level =
        painted(out, report->is_error ? RED : YELLOW, report->is_error ? "error" : "warning");
    const check_line *const first = report->lines;
    const char *const start =
        report->line_count ? format_text("%s:%u", short_path(first->where.file, root), first->where.line)
                           : "gridwork";
    fprintf(out, "%s: %s: %s\n", painted(out, BOLD, printable(start)), level,
            printable(short_message(report, root)));
    for (const check_line *line = first; line != END_OF(first, report->line_count); line++) {
        const char *const text = source_line(line->where);
        fprintf(out, "  %s\n",
                painted(out, FAINT,
                        printable(format_text("%s, %s:%u", line->label, short_path(line->where.file, root),
                                              line->where.line))));
        if (text) fprintf(out, "  %6u | %s\n", line->where.line, printable(text));
    }
    fprintf(out, "  %s %s\n  seen as: %s\n\n", painted(out, GREEN, "hint:"), printable(report->hint),
            join_list(&report->profiles, " and "));
}

/* ---- SARIF ---- */

static const char *uri_of(const char *scheme, const char *path)
{
    char *const uri = allocate(3 * strlen(path) + 1, 1), *end = uri;
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        end += sprintf(end, isalnum(*c) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
    return format_text("%s%s", scheme, uri);
}

static cJSON *add_element(cJSON *array)
{
    cJSON *const element = cJSON_CreateObject();
    cJSON_AddItemToArray(array, element);
    return element;
}

static void add_text(cJSON *owner, const char *name, const char *text)
{
    cJSON_AddStringToObject(cJSON_AddObjectToObject(owner, name), "text", text);
}

static cJSON *add_location(cJSON *array, const check_line *line, const char *root)
{
    cJSON *const element = add_element(array), *const physical =
                                                   cJSON_AddObjectToObject(element, "physicalLocation");
    cJSON *const artifact = cJSON_AddObjectToObject(physical, "artifactLocation");
    const char *const path = line->where.file, *const inside = from_root(path, root);
    cJSON_AddStringToObject(artifact, "uri",
                            inside ? uri_of("", inside) : uri_of(path[0] == '/' ? "file://" : "", path));
    if (inside) cJSON_AddStringToObject(artifact, "uriBaseId", "SRCROOT");
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(physical, "region"), "startLine", line->where.line);
    add_text(element, "message", line->label);
    return element;
}

static void add_result(cJSON *results, const check_report *report, const char *program, const char *root)
{
    cJSON *const result = add_element(results);
    cJSON_AddStringToObject(result, "ruleId", report->rule);
    cJSON_AddStringToObject(result, "level", report->is_error ? "error" : "warning");
    add_text(result, "message", format_text("%s. %s", short_message(report, root), report->hint));
    cJSON *const main_places = cJSON_AddArrayToObject(result, "locations");
    cJSON *const related = cJSON_AddArrayToObject(result, "relatedLocations");
    /* GitHub rejects the whole file over one result that has no place in a file. */
    if (report->line_count == 0)
        add_location(main_places,
                     &(check_line){{program, 1}, "somewhere in this program; build it with -g for the line"},
                     root);
    for (size_t i = 0; i < report->line_count; i++) {
        cJSON *const added = add_location(i == 0 ? main_places : related, &report->lines[i], root);
        if (i > 0) cJSON_AddNumberToObject(added, "id", (double)i);
    }
    cJSON_AddItemToObject(cJSON_AddObjectToObject(result, "properties"), "profiles",
                          cJSON_CreateStringArray(report->profiles.items, (int)report->profiles.count));
}

static void add_tool(cJSON *run, const check_reports *reports)
{
    cJSON *const driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
    cJSON_AddStringToObject(driver, "name", "gridwork check");
    cJSON_AddStringToObject(driver, "version", GW_TOOL_VERSION);
    cJSON *const rules = cJSON_AddArrayToObject(driver, "rules");
    string_list listed = {0};
    for (const check_report *report = reports->items; report != END_OF(reports->items, reports->count);
         report++) {
        if (list_contains(&listed, report->rule)) continue;
        list_add(&listed, report->rule);
        cJSON *const rule = add_element(rules);
        cJSON_AddStringToObject(rule, "id", report->rule);
        add_text(rule, "shortDescription", report->title);
    }
}

void write_sarif(FILE *out, const check_reports *reports, const string_list *problems, const char *program,
                 const char *root)
{
    cJSON *const log = cJSON_CreateObject();
    cJSON_AddStringToObject(
        log, "$schema",
        "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
    cJSON_AddStringToObject(log, "version", "2.1.0");
    cJSON *const run = add_element(cJSON_AddArrayToObject(log, "runs"));
    add_tool(run, reports);
    cJSON_AddStringToObject(
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "originalUriBaseIds"), "SRCROOT"), "uri",
        uri_of("file://", ends_with(root, "/") ? root : format_text("%s/", root)));

    cJSON *const invocation = add_element(cJSON_AddArrayToObject(run, "invocations"));
    cJSON_AddBoolToObject(invocation, "executionSuccessful", problems->count == 0);
    cJSON *const notifications = cJSON_AddArrayToObject(invocation, "toolExecutionNotifications");
    for (size_t i = 0; i < problems->count; i++) {
        cJSON *const notification = add_element(notifications);
        cJSON_AddStringToObject(notification, "level", "error");
        add_text(notification, "message", problems->items[i]);
    }
    cJSON *const results = cJSON_AddArrayToObject(run, "results");
    for (size_t i = 0; i < reports->count; i++) add_result(results, &reports->items[i], program, root);
    print_json(out, log);
}
