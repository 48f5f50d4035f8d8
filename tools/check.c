/* gridwork check */
#include "check_output.h"
#include "child.h"
#include "commands.h"
#include "terminal.h"
#include "workspace.h"

#include <errno.h>
#include <getopt.h>
#include <gridwork/gridwork.h>
#include <gridwork/internal/check_log.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: gridwork check [OPTION]... -- PROGRAM [ARGUMENT]...\n\n"
    "Runs a program on the check device, which needs no GPU, and shows its races, stray accesses and other\n"
    "faults. The program, or a script around it, needs no change if it takes its device from\n"
    "gw_device_find(NULL). It runs as an NVIDIA GPU (sm_90), and then as an AMD one (gfx942) that starts "
    "groups\n"
    "and items in reverse.\n\n"
    "  --like GPU            run as this GPU instead; repeatable. It may have the device's options after "
    "it,\n"
    "                        as in mi300x,order=reverse\n"
    "  --sarif FILE          also write the reports as SARIF 2.1.0\n"
    "  --source-root FOLDER  name files from this folder (default: the present one)\n"
    "  --timeout SECONDS     stop a run that takes longer\n"
    "  -q, --quiet           show the program's own output only if it fails\n\n"
    "Reports go to the standard error. The exit status is 1 after a fault, even if the program ignored it, "
    "and\n"
    "where the program never used the device; otherwise it is the program's. Leaks are only warnings.\n\n"
    "Example:\n"
    "  gridwork check --sarif check.sarif -- ./app input.bin\n";

typedef struct check_options {
    string_list profiles, command;
    const char *sarif, *root;
    child_options user;
} check_options;

static check_options parse_options(int argc, char **argv)
{
    enum { LIKE = 256, SARIF, ROOT, TIMEOUT };
    static const struct option known[] = {
        {"like", required_argument, NULL, LIKE},
        {"sarif", required_argument, NULL, SARIF},
        {"source-root", required_argument, NULL, ROOT},
        {"timeout", required_argument, NULL, TIMEOUT},
        {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    check_options o = {.root = ".", .user.replays_input = true};
    char *end = NULL;
    for (int letter; (letter = getopt_long(argc, argv, "+:hq", known, NULL)) != -1;) {
        switch (letter) {
        case LIKE: list_add(&o.profiles, optarg); break;
        case SARIF: o.sarif = optarg; break;
        case ROOT: o.root = optarg; break;
        case TIMEOUT:
            o.user.timeout_seconds = strtod(optarg, &end);
            if (*end || !(o.user.timeout_seconds > 0 && o.user.timeout_seconds < 1e9))
                fail("--timeout takes a number of seconds above 0, not '%s'", optarg);
            break;
        case 'q': o.user.hides_output = true; break;
        case 'h': fputs(help, stdout); exit(EXIT_SUCCESS);
        case ':': fail("%s needs a value", argv[optind - 1]);
        default: fail("check has no option %s; see gridwork check --help", argv[optind - 1]);
        }
    }
    list_add_all(&o.command, (const char *const *)argv + optind, (size_t)(argc - optind));
    if (!o.command.count) fail("check takes a program to run, as in gridwork check -- ./app");
    if (!o.profiles.count) LIST_ADD(&o.profiles, "sm_90", "gfx942,order=reverse");
    const char *const root = real_path(o.root);
    if (!root) fail("cannot find %s: %s", o.root, strerror(errno));
    o.root = root;
    return o;
}

/* One run then shows the faults of all its kernels, and not only of the first before each wait. */
static const char *device_for(const char *profile)
{
    const char *const name = format_text("check,like=%s%s", profile,
                                         strstr(profile, "after_fault=") ? "" : ",after_fault=continue");
    if (!gw_device_find(name)) fail("%s", gw_last_error());
    return name;
}

/* Before the runs, so that none is wasted. */
static void check_sarif_path(const char *path)
{
    const bool exists = access(path, F_OK) == 0;
    if (exists && access(format_text("%s/", path), F_OK) == 0) fail("cannot write %s: it is a folder", path);
    if (exists && access(path, X_OK) == 0 && !ends_with(path, ".sarif"))
        fail("--sarif would overwrite the program %s; put -- before the program to run", path);
    if (access(exists ? path : format_text("%s/", directory_of(path)), W_OK) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
}

static const child_result *run_as(const check_options *o, size_t run, check_reports *reports)
{
    const char *const profile = o->profiles.items[run], *const log = workspace_path("log_%zu", run);
    write_file(log, "", 0);
    string_list environment = {0};
    LIST_ADD(&environment, format_text("GW_DEVICE=%s", device_for(profile)),
             format_text(GW_CHECK_LOG_VARIABLE "=%s", real_path(log)));
    child_options user = o->user;
    user.command = &o->command;
    user.environment = &environment;
    fprintf(stderr, "%s\n",
            painted(stderr, FAINT, printable(format_text("gridwork: checking as %s", profile))));
    const child_result *const result = child_run(&user);
    if (!result->succeeded) fputs(printable(result->last_output), stderr);
    read_check_log(log, profile, reports);
    return result;
}

static const char *counted(size_t count, const char *noun)
{
    return format_text("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static void print_all(const check_reports *reports, const string_list *problems, const char *root)
{
    if (reports->count) fputc('\n', stderr);
    for (int errors = 1; errors >= 0; errors--)
        for (size_t i = 0; i < reports->count; i++)
            if (reports->items[i].is_error == errors) print_check_report(stderr, &reports->items[i], root);
    for (size_t i = 0; i < problems->count; i++)
        fprintf(stderr, "gridwork: %s: %s\n", painted(stderr, RED, "error"), printable(problems->items[i]));
    if (!reports->opened_device) return;
    const size_t warnings = reports->count - reports->error_count;
    fprintf(stderr, "gridwork: %s found%s%s\n",
            reports->error_count ? painted(stderr, RED, counted(reports->error_count, "fault")) : "no faults",
            warnings ? format_text(", with %s", counted(warnings, "warning")) : "",
            reports->ran_kernel ? "" : "; no kernel ran");
}

int check_command(int argc, char **argv)
{
    const check_options o = parse_options(argc, argv);
    for (size_t i = 0; i < o.profiles.count; i++) device_for(o.profiles.items[i]);
    if (o.sarif) check_sarif_path(o.sarif);
    workspace_open("check", NULL);

    check_reports reports = {0};
    string_list problems = {0};
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < o.profiles.count; i++) {
        const child_result *const result = run_as(&o, i, &reports);
        if (result->succeeded) continue;
        list_add(&problems, format_text("as %s, the program %s", o.profiles.items[i], result->ending));
        if (status == EXIT_SUCCESS) status = result->timed_out ? EXIT_FAILURE : result->status;
    }
    if (!reports.opened_device && status == EXIT_SUCCESS) {
        list_add(&problems, "nothing was checked: the program never opened the check device, which "
                            "gw_device_find(NULL) would give it");
        status = EXIT_FAILURE;
    }

    print_all(&reports, &problems, o.root);
    if (o.sarif) {
        FILE *const out = create_file(o.sarif);
        write_sarif(out, &reports, &problems, o.command.items[0], o.root);
        close_file(out, o.sarif);
    }
    return reports.error_count ? EXIT_FAILURE : status;
}
