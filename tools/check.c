/* gridwork check */
#include "check_output.h"
#include "check_suppressions.h"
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
    "gw_device_find(NULL). It runs as an NVIDIA GPU (sm_90), and then as an AMD one (gfx942) that starts\n"
    "groups and items in reverse.\n\n"
    "  --like GPU            run as this GPU instead; repeatable. It may have the device's options after\n"
    "                        it, as in mi300x,order=reverse\n"
    "  --quick               check a sample of the groups of each kernel's first launches, and run the\n"
    "                        rest at full speed\n"
    "  --kernel PATTERN      check only the kernels that match, as 'softmax*' does; repeatable\n"
    "  --all-variants        also check the other variants that could have served each launch\n"
    "  --strict              fail on warnings too\n"
    "  --suppress FILE       accept the findings that it lists, each as KIND KERNEL SOURCE; repeatable\n"
    "  --write-suppressions FILE\n"
    "                        accept all findings, and add the new ones to that file\n"
    "  --sarif FILE          also write the reports as SARIF 2.1.0\n"
    "  --source-root FOLDER  name files from this folder (default: the present one)\n"
    "  --timeout SECONDS     stop a run that takes longer\n"
    "  -q, --quiet           show the program's own output only if it fails\n\n"
    "Reports go to the standard error. The exit status is 1 after a fault, even if the program ignored it,\n"
    "and where the program never used the device; otherwise it is the program's.\n\n"
    "Example:\n"
    "  gridwork check --quick --suppress known.txt -- ./app input.bin\n";

typedef struct check_options {
    string_list profiles, command, kernels;
    suppression_list suppressions;
    const char *sarif, *root, *new_suppressions;
    bool is_quick, is_strict, tries_variants;
    child_options user;
} check_options;

/* Before the runs, so that none is wasted. */
static void check_output_path(const char *option, const char *path, const char *usual_ending)
{
    if (!*path) fail("%s takes a file's name", option);
    const bool exists = access(path, F_OK) == 0;
    if (exists && access(format_text("%s/", path), F_OK) == 0) fail("cannot write %s: it is a folder", path);
    if (exists && access(path, X_OK) == 0 && !ends_with(path, usual_ending))
        fail("%s would overwrite the program %s; put -- before the program to run", option, path);
    if (access(exists ? path : format_text("%s/", directory_of(path)), W_OK) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
}

static check_options parse_options(int argc, char **argv)
{
    enum { LIKE = 256, SARIF, ROOT, TIMEOUT, QUICK, KERNEL, VARIANTS, STRICT, SUPPRESS, WRITE };
    static const struct option known[] = {
        {"like", required_argument, NULL, LIKE},
        {"quick", no_argument, NULL, QUICK},
        {"kernel", required_argument, NULL, KERNEL},
        {"all-variants", no_argument, NULL, VARIANTS},
        {"strict", no_argument, NULL, STRICT},
        {"suppress", required_argument, NULL, SUPPRESS},
        {"write-suppressions", required_argument, NULL, WRITE},
        {"sarif", required_argument, NULL, SARIF},
        {"source-root", required_argument, NULL, ROOT},
        {"timeout", required_argument, NULL, TIMEOUT},
        {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    check_options o = {.root = ".", .user.replays_input = true};
    string_list suppression_files = {0};
    char *end = NULL;
    for (int letter; (letter = getopt_long(argc, argv, "+:hq", known, NULL)) != -1;) {
        switch (letter) {
        case LIKE: list_add(&o.profiles, optarg); break;
        case QUICK: o.is_quick = true; break;
        case KERNEL: list_add_once(&o.kernels, optarg); break;
        case VARIANTS: o.tries_variants = true; break;
        case STRICT: o.is_strict = true; break;
        case SUPPRESS: list_add(&suppression_files, optarg); break;
        case WRITE: o.new_suppressions = optarg; break;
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
        default:
            fail("check has no option %s; see gridwork check --help",
                 optopt && optopt < LIKE ? format_text("-%c", optopt) : argv[optind - 1]);
        }
    }
    list_add_all(&o.command, (const char *const *)argv + optind, (size_t)(argc - optind));
    if (!o.command.count) fail("check takes a program to run, as in gridwork check -- ./app");
    if (!o.profiles.count) LIST_ADD(&o.profiles, "sm_90", "gfx942,order=reverse");
    const char *const root = real_path(o.root);
    if (!root) fail("cannot find %s: %s", o.root, strerror(errno));
    o.root = root;
    if (list_contains(&o.kernels, ""))
        fail("--kernel takes a kernel's name, or a pattern such as 'softmax*'");
    if (o.sarif) check_output_path("--sarif", o.sarif, ".sarif");
    if (o.new_suppressions) check_output_path("--write-suppressions", o.new_suppressions, ".txt");
    if (o.new_suppressions && real_path(o.new_suppressions)) list_add(&suppression_files, o.new_suppressions);
    if (o.sarif && o.new_suppressions && strcmp(o.sarif, o.new_suppressions) == 0)
        fail("--sarif would overwrite the suppressions in %s", o.sarif);
    string_list read = {0};
    for (size_t i = 0; i < suppression_files.count; i++) {
        const char *const path = suppression_files.items[i], *const real = real_path(path);
        if (o.sarif && real && real_path(o.sarif) && strcmp(real, real_path(o.sarif)) == 0)
            fail("--sarif would overwrite the suppressions in %s", path);
        if (list_add_once(&read, real ? real : path)) read_suppressions(path, &o.suppressions);
    }
    return o;
}

/* One run then shows the faults of all its kernels, and not only of the first before each wait. */
static const char *device_for(const check_options *o, const char *profile)
{
    const char *const name = format_text(
        "check,like=%s%s%s%s", profile, strstr(profile, "after_fault=") ? "" : ",after_fault=continue",
        o->is_quick && !strstr(profile, "coverage=") ? ",coverage=quick" : "",
        o->tries_variants && !strstr(profile, "variants=") ? ",variants=all" : "");
    if (!gw_device_find(name)) fail("%s", gw_last_error());
    return name;
}

static void write_entry(FILE *out, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) fwrite(texts[i], 1, strlen(texts[i]) + 1, out);
    fputc('\0', out);
}

static const char *write_wishes(const check_options *o)
{
    const char *const path = workspace_path("wishes");
    FILE *const out = create_file(path);
    for (size_t i = 0; i < o->kernels.count; i++)
        write_entry(out, (const char *[]){GW_CHECK_WISH_PICK, o->kernels.items[i]}, 2);
    for (size_t i = 0; i < o->suppressions.count; i++) {
        const suppression *const entry = &o->suppressions.items[i];
        write_entry(out, (const char *[]){GW_CHECK_WISH_ACCEPT, entry->rule, entry->kernel, entry->file}, 4);
    }
    /* The program then goes on past each finding, as it will once the file accepts them. */
    if (o->new_suppressions) write_entry(out, (const char *[]){GW_CHECK_WISH_ACCEPT, "*", "*", "*"}, 4);
    const char *const terminal = is_terminal(stderr) ? ttyname(STDERR_FILENO) : NULL;
    if (terminal) write_entry(out, (const char *[]){GW_CHECK_WISH_PROGRESS, terminal}, 2);
    close_file(out, path);
    return real_path(path);
}

static const child_result *run_as(const check_options *o, size_t run, const char *wishes,
                                  check_results *results)
{
    const char *const profile = o->profiles.items[run], *const log = workspace_path("log_%zu", run);
    write_file(log, "", 0);
    string_list environment = {0};
    LIST_ADD(&environment, format_text("GW_DEVICE=%s", device_for(o, profile)),
             format_text(GW_CHECK_LOG_VARIABLE "=%s", real_path(log)),
             format_text(GW_CHECK_WISHES_VARIABLE "=%s", wishes));
    child_options user = o->user;
    user.command = &o->command;
    user.environment = &environment;
    fprintf(stderr, "%s\n",
            painted(stderr, FAINT, printable(format_text("gridwork: checking as %s", profile))));
    const child_result *const result = child_run(&user);
    if (!result->succeeded && is_terminal(stderr)) fputs("\033[K", stderr); /* its progress */
    if (!result->succeeded) fputs(printable(result->last_output), stderr);
    read_check_log(log, profile, results);
    results->is_partial |= o->is_quick || o->kernels.count || strstr(profile, "coverage=quick");
    return result;
}

/* ---- The outcome ---- */

static void add_remarks(const check_options *o, const check_results *results, check_remarks *remarks)
{
    const bool ran_to_end = remarks->problems.count == 0;
    for (size_t i = 0; results->opened_device && i < o->kernels.count; i++)
        if (!list_contains(&results->matched_patterns, o->kernels.items[i]))
            list_add(&remarks->problems, format_text("--kernel %s matches no kernel", o->kernels.items[i]));
    /* What an entry is for may lie in work that was not checked. */
    const bool saw_all = ran_to_end && !results->is_partial;
    for (size_t i = 0; i < o->suppressions.count; i++) {
        const suppression *const entry = &o->suppressions.items[i];
        if (!results->is_suppression_used[i])
            list_add(saw_all ? &remarks->warnings : &remarks->notes,
                     format_text("%s:%u: this suppression matches nothing%s: %s %s %s", entry->where.file,
                                 entry->where.line, saw_all ? "" : " that was checked", entry->rule,
                                 entry->kernel, entry->file));
    }
    for (size_t i = 0; (o->suppressions.count || o->new_suppressions) && i < results->report_count; i++)
        if (results->reports[i].is_fatal)
            list_add_once(&remarks->notes, "a fault that ends a launch or a copy cannot be suppressed");
    note_omissions(results, &remarks->notes);
}

static void print_remarks(const string_list *texts, const char *level, colour paint)
{
    for (size_t i = 0; i < texts->count; i++)
        fprintf(stderr, "gridwork: %s: %s\n", painted(stderr, paint, level), printable(texts->items[i]));
}

/* Returns whether the findings fail the check. */
static bool print_outcome(const check_options *o, const check_results *results, const check_remarks *remarks)
{
    size_t errors = 0, warnings = remarks->warnings.count, accepted = 0, shown = 0;
    for (int is_error = 1; is_error >= 0; is_error--)
        for (const check_report *r = results->reports; r != END_OF(results->reports, results->report_count);
             r++) {
            if (r->is_error != is_error) continue;
            ++*(r->is_accepted ? &accepted : is_error ? &errors : &warnings);
            if (r->is_accepted && !r->is_new) continue;
            if (shown++ == 0) fputc('\n', stderr);
            print_check_report(stderr, r, o->root);
        }
    print_remarks(&remarks->notes, "note", FAINT);
    print_remarks(&remarks->warnings, "warning", YELLOW);
    print_remarks(&remarks->problems, "error", RED);
    if (!results->opened_device) return false;

    bool has_checked = false, has_skipped = false;
    for (size_t i = 0; i < results->variant_count; i++) {
        has_checked |= results->variants[i].was_checked;
        has_skipped |= results->variants[i].was_skipped;
    }
    const bool fails_on_warnings = warnings && o->is_strict;
    fprintf(stderr, "gridwork: %s found%s%s%s%s\n",
            errors ? painted(stderr, RED, counted(errors, "fault")) : "no faults",
            warnings ? format_text(", with %s", counted(warnings, "warning")) : "",
            fails_on_warnings ? ", on which --strict fails" : "",
            accepted ? format_text("; %zu suppressed", accepted) : "",
            has_checked   ? ""
            : has_skipped ? "; no kernel was checked"
                          : "; no kernel ran");
    return errors || fails_on_warnings;
}

int check_command(int argc, char **argv)
{
    const check_options o = parse_options(argc, argv);
    for (size_t i = 0; i < o.profiles.count; i++) device_for(&o, o.profiles.items[i]);
    workspace_open("check", NULL);
    const char *const wishes = write_wishes(&o);

    check_results results = {.is_suppression_used = allocate(o.suppressions.count + 1, sizeof(bool)),
                             .suppression_count = o.suppressions.count};
    check_remarks remarks = {0};
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < o.profiles.count; i++) {
        const child_result *const result = run_as(&o, i, wishes, &results);
        if (result->succeeded) continue;
        list_add(&remarks.problems,
                 format_text("as %s, the program %s", o.profiles.items[i], result->ending));
        if (status == EXIT_SUCCESS) status = result->timed_out ? EXIT_FAILURE : result->status;
    }
    if (!results.opened_device && status == EXIT_SUCCESS)
        list_add(&remarks.problems, "nothing was checked: the program never opened the check device, which "
                                    "gw_device_find(NULL) would give it");
    add_remarks(&o, &results, &remarks);
    if (remarks.problems.count && status == EXIT_SUCCESS) status = EXIT_FAILURE;
    if (o.new_suppressions)
        list_add(&remarks.notes,
                 format_text("added %s to %s",
                             counted(write_suppressions(o.new_suppressions, &results, o.root), "suppression"),
                             o.new_suppressions));

    const bool has_failed = print_outcome(&o, &results, &remarks);
    if (o.sarif) {
        FILE *const out = create_file(o.sarif);
        write_sarif(out, &results, &remarks, o.command.items[0], o.root);
        close_file(out, o.sarif);
    }
    return has_failed ? EXIT_FAILURE : status;
}
