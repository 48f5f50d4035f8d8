#include "check_log.h"

#include <gridwork/internal/check_log.h>
#include <stdlib.h>
#include <string.h>

static void add_entry(const string_list *entry, const char *profile, check_reports *reports)
{
    const char *const *const fields = entry->items;
    reports->opened_device = true;
    if (entry->count == 1) reports->ran_kernel |= strcmp(fields[GW_CHECK_LOG_LEVEL], GW_CHECK_LOG_RAN) == 0;
    if (entry->count < GW_CHECK_LOG_FIELDS) return;

    size_t index = 0;
    while (index < reports->count && strcmp(reports->items[index].key, fields[GW_CHECK_LOG_KEY]) != 0)
        index++;
    if (index == reports->count) {
        check_report *const added = APPEND(reports->items, reports->count);
        *added = (check_report){.is_error = strcmp(fields[GW_CHECK_LOG_LEVEL], "warning") != 0,
                                .rule = fields[GW_CHECK_LOG_RULE],
                                .title = fields[GW_CHECK_LOG_TITLE],
                                .key = fields[GW_CHECK_LOG_KEY],
                                .message = fields[GW_CHECK_LOG_MESSAGE],
                                .hint = fields[GW_CHECK_LOG_HINT]};
        reports->error_count += added->is_error;
        for (size_t i = GW_CHECK_LOG_FIELDS; i + 2 < entry->count; i += 3)
            *APPEND(added->lines, added->line_count) =
                (check_line){{fields[i], (unsigned)strtoul(fields[i + 1], NULL, 10)}, fields[i + 2]};
    }
    if (!list_contains(&reports->items[index].profiles, profile))
        list_add(&reports->items[index].profiles, profile);
}

void read_check_log(const char *path, const char *profile, check_reports *reports)
{
    size_t size = 0;
    const char *const log = read_file(path, &size);
    string_list entry = {0};
    for (const char *text = log; text < log + size; text += strlen(text) + 1) {
        if (*text) {
            list_add(&entry, text);
        } else {
            add_entry(&entry, profile, reports);
            entry = (string_list){0};
        }
    }
}
