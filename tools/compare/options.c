#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: gridwork compare [OPTION]... -- PROGRAM [ARGUMENT]...\n"
    "       gridwork compare [OPTION]... --baseline FILE...\n\n"
    "Runs a program on each device in turn, and shows each kernel's times side by side. The program, or a "
    "script\n"
    "around it, needs no change if it takes its device from gw_device_find(NULL).\n\n"
    "Running:\n"
    "  -d, --device NAME      repeat it for each device (default: all present); ratios are to the first\n"
    "  -n, --runs N           runs on each device (5)\n"
    "  --timeout SECONDS      stop a run that takes longer\n"
    "  --show-output          let the program print; otherwise its last lines are shown if it fails\n"
    "  -q, --quiet            show no progress\n\n"
    "Reports; with no FILE, one goes to the standard output, and the table to the standard error:\n"
    "  --json [FILE], --csv [FILE], --html [FILE]\n\n"
    "Earlier results:\n"
    "  --baseline FILE        show a file from --json too, and fail where a kernel has become slower; "
    "repeatable\n"
    "  --threshold PERCENT    the slow-down allowed, beyond the noise (10)\n\n"
    "Results:\n"
    "  --verify               in one more pass, find the first launch after which the devices' memory "
    "differs\n"
    "  --tolerance X          relative, for floats (float 1e-4, double 1e-9, gw_half 4e-3, gw_bfloat16 "
    "3e-2)\n"
    "  --abs-tolerance X      for floats near zero (the tolerance times a tenth of the median value nearby)\n"
    "                         both also take KERNEL[:ARG]=X, for that alone; repeatable\n"
    "  --ignore KERNEL[:ARG]  leave out memory that is meant to differ; repeatable\n"
    "  --max-disk MIB         for snapshots (1024); past it, two runs go on side by side\n\n"
    "The exit status is 2 where results differ or a kernel is slower, else 1 after an error or a failed "
    "run.\n\n"
    "Example:\n"
    "  gridwork compare --verify -d cpu,like=sm_90 -d cpu,like=gfx942 --html report.html -- ./app "
    "input.bin\n";

static const char *const format_options[FORMATS] = {"--json", "--csv", "--html"};

static double parse_number(const char *option, const char *text, double least, double most,
                           const char *wanted)
{
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        fail("--%s takes %s, not '%s'", option, wanted, text);
    return value;
}

static size_t parse_runs(const char *text)
{
    const char *const wanted = "a whole number from 1 to 10000";
    const double runs = parse_number("runs", text, 1, 10000, wanted);
    if (runs != floor(runs)) fail("--runs takes %s, not '%s'", wanted, text);
    return (size_t)runs;
}

static void parse_tolerance(verify_rules *rules, rule_kind kind, const char *option, const char *text)
{
    const char *const equals = strchr(text, '=');
    const double value = parse_number(option, equals ? equals + 1 : text, 0, 1e300,
                                      "a number from 0 up, alone or after KERNEL[:ARGUMENT]=");
    add_rule(rules, kind, format_text("--%s %s", option, text),
             equals ? copy_text(text, (size_t)(equals - text)) : NULL, value);
}

/* getopt takes an optional value only after '='. */
static const char *optional_file(int argc, char **argv)
{
    const char *file = optarg ? optarg : "-";
    if (!optarg && optind < argc && (argv[optind][0] != '-' || strcmp(argv[optind], "-") == 0))
        file = argv[optind++];
    return strcmp(file, "/dev/stdout") == 0 ? "-" : file;
}

/* Before the runs, so that none is wasted. */
static void check_file(const char *option, const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!*path) fail("%s takes the name of a file", option);
    if (exists && S_ISDIR(status.st_mode)) fail("cannot write %s: it is a folder", path);
    if (exists && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR &&
        !ends_with(path, option + strlen("--")))
        fail("%s would overwrite the program %s; put -- before the program to run", option, path);
    const bool is_replaced = !exists || S_ISREG(status.st_mode);
    if ((exists && access(path, W_OK) != 0) ||
        (is_replaced && access(format_text("%s/", directory_of(path)), W_OK) != 0))
        fail("cannot write %s: %s", path, strerror(errno));
}

static void check_files(const compare_options *options)
{
    for (report_format format = 0; format < FORMATS; format++) {
        const char *const path = options->files[format];
        for (report_format other = 0; path && other < format; other++)
            if (options->files[other] && strcmp(options->files[other], path) == 0)
                fail("%s and %s cannot both go to %s; give each a file of its own", format_options[other],
                     format_options[format], strcmp(path, "-") == 0 ? "the standard output" : path);
        if (path && strcmp(path, "-") == 0 && options->user.shows_output)
            fail("with --show-output, %s needs a file", format_options[format]);
        if (path && strcmp(path, "-") != 0) check_file(format_options[format], path);
    }
}

compare_options parse_compare_options(int argc, char **argv)
{
    enum {
        JSON = 256,
        CSV,
        HTML,
        TIMEOUT,
        SHOW,
        BASELINE,
        THRESHOLD,
        VERIFY,
        RELATIVE,
        ABSOLUTE,
        IGNORE,
        DISK
    };
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'},
        {"runs", required_argument, NULL, 'n'},
        {"timeout", required_argument, NULL, TIMEOUT},
        {"show-output", no_argument, NULL, SHOW},
        {"quiet", no_argument, NULL, 'q'},
        {"json", optional_argument, NULL, JSON},
        {"csv", optional_argument, NULL, CSV},
        {"html", optional_argument, NULL, HTML},
        {"baseline", required_argument, NULL, BASELINE},
        {"threshold", required_argument, NULL, THRESHOLD},
        {"verify", no_argument, NULL, VERIFY},
        {"tolerance", required_argument, NULL, RELATIVE},
        {"abs-tolerance", required_argument, NULL, ABSOLUTE},
        {"ignore", required_argument, NULL, IGNORE},
        {"max-disk", required_argument, NULL, DISK},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    compare_options o = {.runs = 5, .threshold = 0.1, .disk_bytes = UINT64_C(1) << 30};
    const char *needs_verify = NULL;
    for (int letter, index = 0; (letter = getopt_long(argc, argv, "+:hqd:n:", known, &index)) != -1;) {
        const char *const name = known[index].name;
        if (letter > VERIFY) needs_verify = name;
        switch (letter) {
        case 'd': list_add(&o.devices, optarg); break;
        case 'n': o.runs = parse_runs(optarg); break;
        case 'q': o.is_quiet = true; break;
        case TIMEOUT:
            o.user.timeout_seconds = parse_number(name, optarg, 1e-3, 1e9, "a positive number of seconds");
            break;
        case SHOW: o.user.shows_output = true; break;
        case JSON:
        case CSV:
        case HTML: o.files[letter - JSON] = optional_file(argc, argv); break;
        case BASELINE: list_add(&o.baselines, optarg); break;
        case THRESHOLD:
            o.threshold = parse_number(name, optarg, 0, 1e9, "a percentage, such as 10") / 100;
            break;
        case VERIFY: o.verifies = true; break;
        case RELATIVE: parse_tolerance(&o.rules, RULE_RELATIVE, name, optarg); break;
        case ABSOLUTE: parse_tolerance(&o.rules, RULE_ABSOLUTE, name, optarg); break;
        case IGNORE: add_rule(&o.rules, RULE_IGNORE, format_text("--ignore %s", optarg), optarg, 0); break;
        case DISK:
            o.disk_bytes = (uint64_t)(parse_number(name, optarg, 0, 1e12, "a number of MiB") * (1 << 20));
            break;
        case 'h': fputs(help, stdout); exit(EXIT_SUCCESS);
        case ':': fail("%s needs a value", argv[optind - 1]);
        default:
            fail("compare has no option %s; see gridwork compare --help",
                 optopt > 0 && optopt < JSON ? format_text("-%c", optopt) : argv[optind - 1]);
        }
    }
    list_add_all(&o.user.command, (const char *const *)argv + optind, (size_t)(argc - optind));
    check_files(&o);
    if (needs_verify && !o.verifies) fail("--%s needs --verify", needs_verify);
    if (!o.user.command.count && (!o.baselines.count || o.verifies || o.devices.count))
        fail("compare needs a program to run, after --; see gridwork compare --help");
    return o;
}
