/* gridwork compare */
#include "baseline.h"
#include "commands.h"
#include "measure.h"
#include "options.h"
#include "progress.h"
#include "reports.h"
#include "terminal.h"
#include "verify.h"
#include "workspace.h"

#include <gridwork/gridwork.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

enum { EXIT_DIFFERENT = 2 };

/* ---- Devices ---- */

static gw_device_info info_of(const gw_device *device)
{
    gw_device_info info;
    if (!device || gw_device_get_info(device, &info) != GW_OK) fail("%s", gw_last_error());
    return info;
}

/* The CPU comes first, as the ratios are to it. The check device is for finding faults, not for timing. */
static string_list devices_present(void)
{
    string_list names = {0}, gpus = {0};
    for (size_t i = 0; i < gw_device_count(); i++) {
        const gw_device_info info = info_of(gw_device_at(i));
        if (strcmp(info.backend, "check") != 0)
            list_add(strcmp(info.backend, "cpu") == 0 ? &names : &gpus, info.name);
    }
    list_extend(&names, &gpus);
    if (names.count == 0) fail("no device is present; gridwork devices says why");
    return names;
}

/* The name as the library spells it in a trace, but with no index where none was asked for. */
static const char *name_for_program(const char *asked, const gw_device_info *info)
{
    if (strcspn(asked, ":") < strcspn(asked, ",")) return info->name;
    return format_text("%s%s", info->backend, info->name + strcspn(info->name, ","));
}

static void add_device(results *all, const char *name)
{
    if (!*name) fail("--device takes a name, such as cpu or cuda:1");
    const gw_device_info info = info_of(gw_device_find(name));
    struct utsname machine = {0};
    uname(&machine);
    char date[sizeof "2000-01-01T00:00:00Z"];
    strftime(date, sizeof date, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    column fresh = {.device = name_for_program(name, &info),
                    .product = info.product,
                    .target = info.target,
                    .like = info.like,
                    .host = format_text("%s", machine.nodename),
                    .date = format_text("%s", date),
                    .command = all->command};
    size_t namesakes = 0;
    for (size_t i = 0; i < all->column_count; i++)
        namesakes += strcmp(all->columns[i].device, fresh.device) == 0;
    fresh.label = namesakes ? format_text("%s #%zu", fresh.device, namesakes + 1) : fresh.device;
    *APPEND(all->columns, all->column_count) = fresh;
}

/* So that a baseline from this machine is judged, whichever devices it was measured on. */
static void add_devices_of(const results *earlier, results *all)
{
    for (const column *old = earlier->columns; old != END_OF(earlier->columns, earlier->column_count);
         old++) {
        bool is_listed = false;
        for (size_t i = 0; i < all->column_count; i++) is_listed |= is_same_hardware(old, &all->columns[i]);
        const gw_device *const device = is_listed || !*old->device ? NULL : gw_device_find(old->device);
        if (device && strcmp(info_of(device).product, old->product) == 0) add_device(all, old->device);
    }
}

/* ---- Reporting ---- */

/* A file changes in one step, so a failure leaves the old one. */
static void write_reports(const compare_options *options, const results *all)
{
    static void (*const writers[FORMATS])(FILE *, const results *) = {write_json, write_csv, write_html};
    FILE *table = stdout;
    for (report_format format = 0; format < FORMATS; format++)
        if (options->files[format] && strcmp(options->files[format], "-") == 0) table = stderr;
    write_table(table, all);
    fflush(table);
    for (report_format format = 0; format < FORMATS; format++) {
        const char *const path = options->files[format];
        if (!path) continue;
        if (strcmp(path, "-") == 0) {
            writers[format](stdout, all);
            continue;
        }
        const char *const draft = workspace_path("report");
        FILE *const out = create_file(draft);
        writers[format](out, all);
        close_file(out, draft);
        workspace_stage(draft, real_path(path) ? real_path(path) : path);
        workspace_commit();
    }
}

/* Returns whether there were any. */
static bool print_failures(const results *all, size_t measured)
{
    fflush(stdout);
    const char *shown = NULL;
    for (const column *c = all->columns; c != END_OF(all->columns, measured); c++) {
        if (!c->failure) continue;
        fprintf(stderr, "gridwork: error: on %s, %s\n", printable(c->label), printable(c->failure));
        const string_list lines =
            split_text(shown && strcmp(shown, c->last_output) == 0 ? "" : c->last_output, "\r\n");
        for (size_t i = 0; i < lines.count; i++) fprintf(stderr, "  | %s\n", printable(lines.items[i]));
        shown = c->last_output;
    }
    return shown != NULL;
}

static int exit_status(const results *all, bool has_failed)
{
    if (all->slowdown_count) return EXIT_DIFFERENT;
    for (size_t i = 0; i < all->verdict_count; i++) {
        const agreement outcome = all->verdicts[i].outcome;
        if (outcome == RESULTS_DIFFER || outcome == LAUNCHES_DIFFER) return EXIT_DIFFERENT;
        has_failed |= outcome == NOT_VERIFIED;
    }
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int compare_command(int argc, char **argv)
{
    compare_options options = parse_compare_options(argc, argv);
    progress_shown = options.is_quiet            ? PROGRESS_NONE
                     : options.user.shows_output ? PROGRESS_IN_LINES
                                                 : PROGRESS_IN_PLACE;
    results all = {.command = options.user.command}, earlier = {0};
    for (size_t i = 0; i < options.baselines.count; i++) read_baseline(options.baselines.items[i], &earlier);
    const bool picks_devices = all.command.count && !options.devices.count;
    const string_list devices = picks_devices ? devices_present() : options.devices;
    for (size_t i = 0; i < devices.count; i++) add_device(&all, devices.items[i]);
    if (picks_devices) add_devices_of(&earlier, &all);
    const size_t measured = all.column_count;
    for (size_t i = 0; i < earlier.column_count; i++)
        *APPEND(all.columns, all.column_count) = earlier.columns[i];

    workspace_open("compare", NULL);
    measure(&options.user, all.columns, measured, options.runs);
    if (options.verifies) verify(&options.user, &options.rules, options.disk_bytes, &all, measured);
    arrange_rows(&all);
    find_slowdowns(&all, options.threshold);
    /* With no times at all, an earlier report is worth more than a new one. */
    if (measured == 0 || (all.reference < measured && all.row_count)) write_reports(&options, &all);
    const int status = exit_status(&all, print_failures(&all, measured));
    if (status == EXIT_SUCCESS && unrelated_baseline(&all))
        fail("the baseline %s is from another program: it has none of these kernels",
             unrelated_baseline(&all));
    return status;
}
