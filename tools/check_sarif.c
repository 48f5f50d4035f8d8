/* Saves the results of `gridwork check` for a code host. */
#include "check_output.h"

#include "unicode.h"

#include <ctype.h>
#include <string.h>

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
    if (report->is_accepted)
        cJSON_AddStringToObject(add_element(cJSON_AddArrayToObject(result, "suppressions")), "kind",
                                "external");
    cJSON_AddItemToObject(cJSON_AddObjectToObject(result, "properties"), "profiles",
                          cJSON_CreateStringArray(report->profiles.items, (int)report->profiles.count));
}

static void add_tool(cJSON *run, const check_results *results)
{
    cJSON *const driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
    cJSON_AddStringToObject(driver, "name", "gridwork check");
    cJSON_AddStringToObject(driver, "version", GW_TOOL_VERSION);
    cJSON *const rules = cJSON_AddArrayToObject(driver, "rules");
    string_list listed = {0};
    for (const check_report *report = results->reports;
         report != END_OF(results->reports, results->report_count); report++) {
        if (list_contains(&listed, report->rule)) continue;
        list_add(&listed, report->rule);
        cJSON *const rule = add_element(rules);
        cJSON_AddStringToObject(rule, "id", report->rule);
        add_text(rule, "shortDescription", report->title);
    }
}

static void add_notifications(cJSON *array, const char *level, const string_list *texts)
{
    for (size_t i = 0; i < texts->count; i++) {
        cJSON *const notification = add_element(array);
        cJSON_AddStringToObject(notification, "level", level);
        add_text(notification, "message", texts->items[i]);
    }
}

void write_sarif(FILE *out, const check_results *results, const check_remarks *remarks, const char *program,
                 const char *root)
{
    cJSON *const log = cJSON_CreateObject();
    cJSON_AddStringToObject(
        log, "$schema",
        "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
    cJSON_AddStringToObject(log, "version", "2.1.0");
    cJSON *const run = add_element(cJSON_AddArrayToObject(log, "runs"));
    add_tool(run, results);
    cJSON_AddStringToObject(
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "originalUriBaseIds"), "SRCROOT"), "uri",
        uri_of("file://", ends_with(root, "/") ? root : format_text("%s/", root)));

    cJSON *const invocation = add_element(cJSON_AddArrayToObject(run, "invocations"));
    cJSON_AddBoolToObject(invocation, "executionSuccessful", remarks->problems.count == 0);
    cJSON *const notifications = cJSON_AddArrayToObject(invocation, "toolExecutionNotifications");
    add_notifications(notifications, "error", &remarks->problems);
    add_notifications(notifications, "warning", &remarks->warnings);
    add_notifications(notifications, "note", &remarks->notes);
    cJSON *const array = cJSON_AddArrayToObject(run, "results");
    for (size_t i = 0; i < results->report_count; i++) add_result(array, &results->reports[i], program, root);
    print_json(out, log);
}
