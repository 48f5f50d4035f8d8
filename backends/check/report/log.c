/* Tells `gridwork check` what has been found, and what has been checked; see internal/check_log.h. */
#include "report.h"

#include <fcntl.h>
#include <gridwork/internal/notes.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SUBJECT_TEXTS = 6, MOST_TEXTS = SUBJECT_TEXTS + GW_CHECK_LOG_FIELDS + 3 * MAX_REPORT_LINES };

static const char *log_path(void)
{
    const char *const path = secure_getenv(GW_CHECK_LOG_VARIABLE);
    return path && *path ? path : NULL;
}

bool gw_check_has_log(void)
{
    return log_path() != NULL;
}

/* One write, so that the entries of several processes do not mix. */
static void append_entry(const char *const *texts, size_t count)
{
    struct iovec parts[MOST_TEXTS + 1];
    for (size_t i = 0; i <= count; i++) {
        const char *const text = i < count ? texts[i] : "";
        parts[i] = (struct iovec){(void *)text, strlen(text) + 1};
    }
    const int file = open(log_path(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0 || writev(file, parts, (int)count + 1) < 0)
        perror("gridwork: cannot write to " GW_CHECK_LOG_VARIABLE);
    if (file >= 0) close(file);
}

/* Forgets a key only where another takes its place, which the reader of the log makes up for. */
static bool is_new(reporter *reports, uint64_t key)
{
    uint64_t *const slot = &reports->logged[mix(0, key) >> 54];
    const bool is_known = *slot == key;
    *slot = key;
    return !is_known;
}

static const char *or_none(const char *text)
{
    return text && *text ? text : GW_CHECK_LOG_NONE;
}

static void append_report(const report *text, const char *acceptance)
{
    const finding *const found = text->found;
    const party *const subject = &found->parties[found->party_count - 1];
    char key[sizeof "0123456789abcdef"], numbers[MAX_REPORT_LINES][sizeof "4294967295"];
    char labels[MAX_REPORT_LINES][64];
    snprintf(key, sizeof key, "%016" PRIx64, text->key);
    const char *texts[MOST_TEXTS] = {
        GW_CHECK_LOG_SUBJECT,
        or_none(subject->kernel ? subject->kernel->name : NULL),
        or_none(subject->kernel ? subject->variant->params : NULL),
        or_none(found->object),
        acceptance,
        "",
        [SUBJECT_TEXTS + GW_CHECK_LOG_LEVEL] =
            is_warning(found->kind) && !found->is_fatal ? "warning" : "error",
        [SUBJECT_TEXTS + GW_CHECK_LOG_RULE] = text->rule->id,
        [SUBJECT_TEXTS + GW_CHECK_LOG_TITLE] = text->title,
        [SUBJECT_TEXTS + GW_CHECK_LOG_KEY] = key,
        [SUBJECT_TEXTS + GW_CHECK_LOG_MESSAGE] = text->message,
        [SUBJECT_TEXTS + GW_CHECK_LOG_HINT] = text->hint,
    };
    size_t count = SUBJECT_TEXTS + GW_CHECK_LOG_FIELDS;
    for (size_t i = 0; i < text->line_count; i++) {
        snprintf(numbers[i], sizeof *numbers, "%u", text->lines[i].line.number);
        texts[count++] = text->lines[i].line.file;
        texts[count++] = numbers[i];
        snprintf(labels[i], sizeof *labels, "%s", text->lines[i].label);
        gw_check_reword(labels[i], sizeof *labels);
        texts[count++] = labels[i];
    }
    append_entry(texts, count);
}

bool gw_check_log_report(reporter *reports, const report *text)
{
    const finding *const found = text->found;
    if (!log_path()) {
        const bool must_be_heard = found->kind == HOST_ACCESS || found->kind == EARLY_ACCESS;
        if (must_be_heard && is_new(reports, text->key))
            dprintf(STDERR_FILENO, "gridwork: %s\n", text->message);
        return false;
    }
    const size_t entry = gw_check_find_acceptance(&reports->asked, text);
    const bool is_accepted = entry < reports->asked.accept_count && !found->is_fatal;
    char number[sizeof "18446744073709551615"];
    snprintf(number, sizeof number, "%zu", entry);
    if (is_new(reports, text->key))
        append_report(text, is_accepted ? number : found->is_fatal ? GW_CHECK_LOG_FATAL : GW_CHECK_LOG_NONE);
    return is_accepted;
}

void gw_check_log_refusal(reporter *reports, const call_stack *caller)
{
    if (!log_path()) return;
    finding found = {.kind = REFUSED, .party_count = 1};
    found.parties[0] =
        (party){.action = "call", .site_number = gw_check_number_stack(&reports->sites, caller)};
    snprintf(found.detail, sizeof found.detail, ": %s", gw_last_error());
    report text;
    gw_check_write_report(&reports->sites, &found, &text);
    gw_check_log_report(reports, &text);
}

/* ---- What was checked ---- */

static void log_variant(const wishes *asked, const char *event, const char *file, const char *name,
                        const char *params)
{
    for (size_t i = 0; i < asked->pick_count; i++)
        if (gw_check_kernel_matches(asked->picks[i], name))
            append_entry((const char *[]){GW_CHECK_LOG_MATCHED, asked->picks[i]}, 2);
    append_entry((const char *[]){event, or_none(file), or_none(name), or_none(params)}, 4);
}

void gw_check_log_variant(const reporter *reports, const char *event, const gw_kernel *kernel,
                          const gw_variant *variant)
{
    if (log_path()) log_variant(&reports->asked, event, kernel->module->file, kernel->name, variant->params);
}

static void log_note(void *asked, const char *text, const char *end)
{
    while (text < end) {
        const char *const name = text + strlen(text) + 1, *const params = name + strlen(name) + 1;
        /* Gridwork's own are of no interest. */
        if (strncmp(name, "gw_impl_", strlen("gw_impl_")) != 0 && !gw_check_is_in_library(text))
            log_variant(asked, GW_CHECK_LOG_EXISTS, text, name, params);
        text = params + strlen(params) + 1;
    }
}

static int log_notes(struct dl_phdr_info *object, size_t size, void *asked)
{
    (void)size;
    gw_impl_read_notes(object, GW_NOTE_VARIANTS, log_note, asked);
    return 0;
}

void gw_check_log_kernels(reporter *reports)
{
    if (!log_path() || reports->loads_listed == gw_check_load_count()) return;
    reports->loads_listed = gw_check_load_count();
    append_entry((const char *[]){GW_CHECK_LOG_OPENED}, 1);
    dl_iterate_phdr(log_notes, &reports->asked);
}

void gw_check_log_totals(const reporter *reports)
{
    const launch_totals *const totals = &reports->totals;
    const uint64_t counts[] = {totals->launches, totals->checked_launches, totals->groups,
                               totals->checked_groups};
    char numbers[COUNT_OF(counts)][sizeof "18446744073709551615"];
    const char *texts[1 + COUNT_OF(counts)] = {GW_CHECK_LOG_TOTALS};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        snprintf(numbers[i], sizeof *numbers, "%" PRIu64, counts[i]);
        texts[1 + i] = numbers[i];
    }
    if (totals->launches > 0) append_entry(texts, COUNT_OF(texts));
}
