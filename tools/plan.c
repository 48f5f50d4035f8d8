/* gridwork plan */
#include "commands.h"
#include "plan_report.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_REFUSED = 2 };

static const char help[] =
    "Usage: gridwork plan FILE [OPTION]...\n\n"
    "Compiles a kernel file for each GPU and shows how a launch would fit it. No GPU is needed.\n\n"
    "The launch, as in gw_launch (with no size, it fills the device):\n"
    "  --num-groups X[,Y[,Z]]        --shared-bytes N\n"
    "  --global-size X[,Y[,Z]]       --shared-bytes-per-item N\n"
    "  --min-global-size X[,Y[,Z]]   --params NAME=VALUE,...\n"
    "  --work-size X[,Y[,Z]]         --fill-device, --best-occupancy\n"
    "  --group-size X[,Y[,Z]]\n\n"
    "Other options:\n"
    "  --kernel NAME     this kernel only (default: each in the file)\n"
    "  --gpu NAME,...    targets or products, such as sm_90,mi300x (default: every target, and portable)\n"
    "  -I FOLDER, -D NAME[=VALUE], -U NAME   for the preprocessor\n"
    "  --json            print JSON\n\n"
    "The exit status is 0 where no GPU refuses the launch, 2 where one does, and 1 after an error or\n"
    "where the launch is invalid for a kernel.\n\n"
    "Example:\n  gridwork plan blur.gw.c --global-size 1920,1080 --group-size 32,8 --gpu h100,mi300x\n";

typedef struct plan_options {
    const char *file;
    const char *kernel;
    gw_launch launch;
    string_list gpus;
    string_list flags;
    bool json;
} plan_options;

/* Reads a number and moves `text` past it. */
static bool read_count(const char **text, int64_t *count)
{
    if (!isdigit((unsigned char)**text)) return false;
    char *end;
    errno = 0;
    *count = strtoll(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static size_t parse_bytes(const char *option, const char *text)
{
    const char *rest = text;
    int64_t bytes;
    if (!read_count(&rest, &bytes) || *rest)
        fail("--%s takes a number of bytes below 2^63, not '%s'", option, text);
    return (size_t)bytes;
}

static gw_dim parse_dim(const char *option, const char *text)
{
    int64_t extent[3] = {1, 1, 1};
    const char *rest = text;
    for (int axis = 0; axis < 3 && read_count(&rest, &extent[axis]); axis++) {
        if (*rest == '\0') return GW_DIM(extent[0], extent[1], extent[2]);
        if (*rest != ',' && *rest != 'x') break;
        rest++;
    }
    fail("--%s takes one to three numbers below 2^63, such as 32,8, not '%s'", option, text);
}

static plan_options parse_options(int argc, char **argv)
{
    enum {
        NUM_GROUPS = 256,
        GLOBAL,
        MIN_GLOBAL,
        WORK,
        GROUP,
        SHARED,
        PER_ITEM,
        PARAMS,
        FILL,
        BEST,
        KERNEL,
        GPU,
        JSON
    };
    static const struct option known[] = {
        {"num-groups", required_argument, NULL, NUM_GROUPS},
        {"global-size", required_argument, NULL, GLOBAL},
        {"min-global-size", required_argument, NULL, MIN_GLOBAL},
        {"work-size", required_argument, NULL, WORK},
        {"group-size", required_argument, NULL, GROUP},
        {"shared-bytes", required_argument, NULL, SHARED},
        {"shared-bytes-per-item", required_argument, NULL, PER_ITEM},
        {"params", required_argument, NULL, PARAMS},
        {"fill-device", no_argument, NULL, FILL},
        {"best-occupancy", no_argument, NULL, BEST},
        {"kernel", required_argument, NULL, KERNEL},
        {"gpu", required_argument, NULL, GPU},
        {"json", no_argument, NULL, JSON},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    plan_options options = {0};
    gw_launch *launch = &options.launch;
    for (int letter, index = 0; (letter = getopt_long(argc, argv, ":hI:D:U:", known, &index)) != -1;) {
        const char *name = known[index].name;
        switch (letter) {
        case NUM_GROUPS: launch->num_groups = parse_dim(name, optarg); break;
        case GLOBAL: launch->global_size = parse_dim(name, optarg); break;
        case MIN_GLOBAL: launch->min_global_size = parse_dim(name, optarg); break;
        case WORK: launch->work_size = parse_dim(name, optarg); break;
        case GROUP: launch->group_size = parse_dim(name, optarg); break;
        case SHARED: launch->shared_bytes = parse_bytes(name, optarg); break;
        case PER_ITEM: launch->shared_bytes_per_item = parse_bytes(name, optarg); break;
        case PARAMS: launch->params = optarg; break;
        case FILL: launch->flags |= GW_FILL_DEVICE; break;
        case BEST: launch->flags |= GW_BEST_OCCUPANCY; break;
        case KERNEL: options.kernel = optarg; break;
        case JSON: options.json = true; break;
        case GPU: {
            const string_list names = split_text(optarg, ", ");
            if (names.count == 0) fail("--gpu takes names, such as sm_90,mi300x");
            list_extend(&options.gpus, &names);
            break;
        }
        case 'I':
        case 'D':
        case 'U': LIST_ADD(&options.flags, format_text("-%c", letter), optarg); break;
        case 'h': fputs(help, stdout); exit(EXIT_SUCCESS);
        case ':': fail("%s needs a value", argv[optind - 1]);
        default:
            fail("plan has no option %s; see gridwork plan --help",
                 optopt > 0 && optopt < NUM_GROUPS ? format_text("-%c", optopt) : argv[optind - 1]);
        }
    }
    if (argc - optind != 1)
        fail("plan takes one kernel file, not %d; see gridwork plan --help", argc - optind);
    options.file = argv[optind][0] == '-' ? format_text("./%s", argv[optind]) : argv[optind];
    if (!launch->num_groups.mark && !launch->global_size.mark && !launch->min_global_size.mark &&
        !launch->work_size.mark)
        launch->flags |= GW_FILL_DEVICE;
    if (options.gpus.count == 0)
        for (size_t i = 0; gw_profile_name_at(i); i++) list_add(&options.gpus, gw_profile_name_at(i));
    return options;
}

static gw_device *stand_in(const char *gpu)
{
    gw_device *device = gw_device_find(format_text("cpu,like=%s", gpu));
    if (!device) fail("%s", gw_last_error());
    return device;
}

static const char *target_of(const char *gpu)
{
    gw_device_info info;
    if (gw_device_get_info(stand_in(gpu), &info) != GW_OK) fail("%s", gw_last_error());
    return info.like;
}

/* "portable" answers to the code of every target. */
static target_build *targets_to_build(const string_list *gpus, size_t *count)
{
    string_list wanted = {0};
    for (size_t i = 0; i < gpus->count; i++) list_add(&wanted, target_of(gpus->items[i]));
    target_build *targets = NULL;
    const char *name;
    for (size_t i = 0; (name = gw_profile_name_at(i)); i++)
        if (strcmp(name, "portable") != 0 &&
            (list_contains(&wanted, name) || list_contains(&wanted, "portable")))
            APPEND(targets, *count)->target = name;
    return targets;
}

static plan_row plan_on(const char *gpu, const gw_kernel *kernel, const gw_launch *launch,
                        const target_build *targets, size_t target_count)
{
    plan_row row = {.gpu = gpu, .target = target_of(gpu), .has_plan = true};
    for (size_t i = 0; i < target_count; i++)
        if (strcmp(targets[i].target, row.target) == 0 ||
            (strcmp(row.target, "portable") == 0 && targets[i].outcome == REJECTED))
            row.build = &targets[i];
    gw_device *device = stand_in(gpu);
    const gw_status status = gw_plan_launch(kernel, device, *launch, &row.plan);
    if (status == GW_OK) return row;
    row.is_invalid = status == GW_ERROR_INVALID;
    if (status != GW_ERROR_LIMIT && !row.is_invalid) fail("%s", gw_last_error());
    row.refusal = format_text("%s", gw_last_error());
    row.has_plan = gw_nearest_launch(kernel, device, *launch, &row.nearest) == GW_OK &&
                   gw_plan_launch(kernel, device, row.nearest, &row.plan) == GW_OK;
    return row;
}

int plan_command(int argc, char **argv)
{
    const plan_options options = parse_options(argc, argv);
    size_t target_count = 0;
    target_build *targets = targets_to_build(&options.gpus, &target_count);
    const gw_module *module = load_kernel_file(options.file, &options.flags, targets, target_count);

    kernel_report *reports = NULL;
    size_t report_count = 0;
    string_list names = {0}, errors = {0};
    bool all_fit = true, any_is_valid = false;
    for (uint32_t k = 0; k < module->kernel_count; k++) {
        const gw_kernel *kernel = module->kernels[k];
        list_add(&names, kernel->name);
        if (options.kernel && strcmp(options.kernel, kernel->name) != 0) continue;
        plan_row *rows = allocate(options.gpus.count, sizeof *rows);
        bool is_named = false;
        for (size_t i = 0; i < options.gpus.count; i++) {
            rows[i] = plan_on(options.gpus.items[i], kernel, &options.launch, targets, target_count);
            all_fit &= row_fits(&rows[i]);
            any_is_valid |= !rows[i].is_invalid;
            if (rows[i].is_invalid && !is_named) list_add(&errors, rows[i].refusal);
            is_named |= rows[i].is_invalid;
        }
        *APPEND(reports, report_count) = (kernel_report){kernel->name, rows, options.gpus.count};
    }
    if (names.count == 0) fail("%s has no kernels", options.file);
    if (report_count == 0)
        fail("%s has no kernel '%s'; it has %s", options.file, options.kernel, join_list(&names, ", "));

    if (any_is_valid && options.json) print_plan_json(options.file, reports, report_count);
    if (any_is_valid && !options.json) print_plan_tables(reports, report_count);
    fflush(stdout);
    for (size_t i = 0; i < errors.count; i++) fprintf(stderr, "gridwork: error: %s\n", errors.items[i]);
    return errors.count ? EXIT_FAILURE : all_fit ? EXIT_SUCCESS : EXIT_REFUSED;
}
