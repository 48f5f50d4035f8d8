#include "plan_report.h"

#include "unicode.h"

#include <inttypes.h>
#include <string.h>

enum { JSON_FORMAT_VERSION = 1 };

/* Without the compiler's figures, an occupancy would be a guess. */
static bool has_figures(const plan_row *row)
{
    return row->has_plan && row->plan.compiled_for[0] != '\0';
}

static bool outcome_is(const plan_row *row, build_outcome outcome)
{
    return row->build && row->build->outcome == outcome;
}

/* ---- Text ---- */

static const char *extent_text(int64_t x, int64_t y, int64_t z)
{
    if (z != 1) return format_text("%" PRId64 ",%" PRId64 ",%" PRId64, x, y, z);
    return y != 1 ? format_text("%" PRId64 ",%" PRId64, x, y) : format_text("%" PRId64, x);
}

static void add_dim_option(string_list *options, const char *name, gw_dim dim)
{
    if (dim.mark) LIST_ADD(options, name, extent_text(dim.x, dim.y, dim.z));
}

/* As this command takes it. */
static const char *launch_text(const gw_launch *launch)
{
    string_list options = {0};
    add_dim_option(&options, "--num-groups", launch->num_groups);
    add_dim_option(&options, "--global-size", launch->global_size);
    add_dim_option(&options, "--min-global-size", launch->min_global_size);
    add_dim_option(&options, "--work-size", launch->work_size);
    add_dim_option(&options, "--group-size", launch->group_size);
    if (launch->shared_bytes) LIST_ADD(&options, "--shared-bytes", format_text("%zu", launch->shared_bytes));
    if (launch->shared_bytes_per_item)
        LIST_ADD(&options, "--shared-bytes-per-item", format_text("%zu", launch->shared_bytes_per_item));
    if (launch->params) LIST_ADD(&options, "--params", launch->params);
    if (launch->flags)
        LIST_ADD(&options, launch->flags & GW_FILL_DEVICE ? "--fill-device" : "--best-occupancy");
    return join_list(&options, " ");
}

static const char *const headings[] = {"GPU",    "Launch",   "Group",     "Groups",     "Registers", "Shared",
                                       "Spills", "Resident", "Occupancy", "Limited by", "Notes"};
enum { COLUMNS = COUNT_OF(headings), FIRST_NUMBER = 2, LAST_NUMBER = 8 };

static const char *notes(const plan_row *row)
{
    string_list parts = {0};
    if (row->refusal && row->has_plan)
        list_add(&parts, format_text("nearest: %s", launch_text(&row->nearest)));
    if (!row->refusal && row->plan.params[0]) list_add(&parts, row->plan.params);
    if (row->has_plan && row->plan.dispatches > 1)
        list_add(&parts, format_text("%" PRIu64 " dispatches", row->plan.dispatches));
    if (row->has_plan && row->plan.max_cooperative_groups)
        list_add(&parts, format_text("largest grid: %s%" PRIu64 " groups", has_figures(row) ? "" : "at most ",
                                     row->plan.max_cooperative_groups));
    if (outcome_is(row, NO_COMPILER)) list_add(&parts, "no installed compiler knows this target");
    if (outcome_is(row, REJECTED)) list_add(&parts, "does not compile");
    return join_list(&parts, "; ");
}

static string_list cells(const plan_row *row)
{
    const gw_plan *plan = &row->plan;
    string_list line = {0};
    /* Registers that nobody has counted may yet refuse a launch. */
    LIST_ADD(&line, row->gpu,
             row->is_invalid                ? "invalid"
             : !row_fits(row)               ? "refused"
             : outcome_is(row, NO_COMPILER) ? "may fit"
                                            : "fits");
    if (row->has_plan)
        LIST_ADD(&line, extent_text(plan->group_size[0], plan->group_size[1], plan->group_size[2]),
                 extent_text(plan->num_groups[0], plan->num_groups[1], plan->num_groups[2]));
    if (has_figures(row))
        LIST_ADD(&line, format_text("%u", plan->registers),
                 format_text("%u", plan->static_shared_bytes + plan->dynamic_shared_bytes),
                 format_text("%u", plan->spill_bytes), format_text("%u", plan->resident_groups),
                 format_text("%.0f%%", 100.0 * plan->occupancy), plan->limited_by);
    while (line.count < COLUMNS - 1) list_add(&line, "-");
    list_add(&line, notes(row));
    return line;
}

static void print_aligned(const string_list *lines, size_t count)
{
    int widths[COLUMNS] = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < COLUMNS; column++)
            if ((int)strlen(lines[i].items[column]) > widths[column])
                widths[column] = (int)strlen(lines[i].items[column]);
    for (size_t i = 0; i < count; i++) {
        const size_t last = lines[i].items[COLUMNS - 1][0] ? COLUMNS - 1 : COLUMNS - 2;
        for (size_t column = 0; column < last; column++)
            printf("%*s  ",
                   column >= FIRST_NUMBER && column <= LAST_NUMBER ? widths[column] : -widths[column],
                   lines[i].items[column]);
        puts(lines[i].items[last]);
    }
}

static const char *reason(const plan_row *row)
{
    if (row_fits(row)) return "";
    return row->refusal ? format_text("%s\n", row->refusal) : row->build->diagnostics;
}

/* Each reason once, under the GPUs that share it. */
static void print_reasons(const kernel_report *kernel)
{
    string_list shown = {0};
    for (size_t i = 0; i < kernel->row_count; i++) {
        const char *text = reason(&kernel->rows[i]);
        if (text[0] == '\0' || list_contains(&shown, text)) continue;
        string_list gpus = {0};
        for (size_t k = i; k < kernel->row_count; k++)
            if (strcmp(reason(&kernel->rows[k]), text) == 0) list_add(&gpus, kernel->rows[k].gpu);
        printf("%s%s: %s", shown.count == 0 ? "\n" : "", join_list(&gpus, ", "), text);
        list_add(&shown, text);
    }
}

void print_plan_tables(const kernel_report *kernels, size_t count)
{
    for (const kernel_report *kernel = kernels; kernel != END_OF(kernels, count); kernel++) {
        string_list *lines = allocate(kernel->row_count + 1, sizeof *lines);
        list_add_all(&lines[0], headings, COLUMNS);
        for (size_t i = 0; i < kernel->row_count; i++) lines[i + 1] = cells(&kernel->rows[i]);
        printf("%s%s\n", kernel == kernels ? "" : "\n", kernel->name);
        print_aligned(lines, kernel->row_count + 1);
        print_reasons(kernel);
    }
}

/* ---- JSON ---- */

static void add_extent(cJSON *object, const char *name, double x, double y, double z)
{
    cJSON_AddItemToObject(object, name, cJSON_CreateDoubleArray((const double[]){x, y, z}, 3));
}

static void add_dim(cJSON *object, const char *name, gw_dim dim)
{
    if (dim.mark) add_extent(object, name, (double)dim.x, (double)dim.y, (double)dim.z);
}

static void add_text_or_null(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static cJSON *launch_json(const gw_launch *launch)
{
    cJSON *object = cJSON_CreateObject();
    add_dim(object, "num_groups", launch->num_groups);
    add_dim(object, "global_size", launch->global_size);
    add_dim(object, "min_global_size", launch->min_global_size);
    add_dim(object, "work_size", launch->work_size);
    add_dim(object, "group_size", launch->group_size);
    cJSON_AddNumberToObject(object, "shared_bytes", (double)launch->shared_bytes);
    cJSON_AddNumberToObject(object, "shared_bytes_per_item", (double)launch->shared_bytes_per_item);
    add_text_or_null(object, "params", launch->params);
    cJSON_AddBoolToObject(object, "fill_device", (launch->flags & GW_FILL_DEVICE) != 0);
    cJSON_AddBoolToObject(object, "best_occupancy", launch->flags != 0);
    return object;
}

static cJSON *plan_json(const gw_plan *plan)
{
    cJSON *object = cJSON_CreateObject();
    add_extent(object, "global_size", (double)plan->global_size[0], (double)plan->global_size[1],
               (double)plan->global_size[2]);
    add_extent(object, "num_groups", plan->num_groups[0], plan->num_groups[1], plan->num_groups[2]);
    add_extent(object, "group_size", plan->group_size[0], plan->group_size[1], plan->group_size[2]);
    cJSON_AddNumberToObject(object, "dispatches", (double)plan->dispatches);
    cJSON_AddStringToObject(object, "params", plan->params);
    cJSON_AddNumberToObject(object, "subgroup_size", plan->subgroup_size);
    cJSON_AddNumberToObject(object, "dynamic_shared_bytes", plan->dynamic_shared_bytes);
    if (plan->max_cooperative_groups)
        cJSON_AddNumberToObject(object, "max_cooperative_groups", (double)plan->max_cooperative_groups);
    return object;
}

static cJSON *resources_json(const gw_plan *plan)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "registers", plan->registers);
    cJSON_AddNumberToObject(object, "scalar_registers", plan->scalar_registers);
    cJSON_AddNumberToObject(object, "static_shared_bytes", plan->static_shared_bytes);
    cJSON_AddNumberToObject(object, "private_bytes", plan->private_bytes);
    cJSON_AddNumberToObject(object, "spill_bytes", plan->spill_bytes);
    cJSON_AddNumberToObject(object, "resident_groups", plan->resident_groups);
    cJSON_AddNumberToObject(object, "occupancy", (double)(int)(plan->occupancy * 1e4 + 0.5) / 1e4);
    cJSON_AddStringToObject(object, "limited_by", plan->limited_by);
    return object;
}

static cJSON *row_json(const plan_row *row)
{
    static const char *const outcomes[] = {
        [BUILT] = "built", [NO_COMPILER] = "no compiler", [REJECTED] = "rejected"};
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "gpu", row->gpu);
    cJSON_AddStringToObject(object, "target", row->target);
    add_text_or_null(object, "build", row->build ? outcomes[row->build->outcome] : NULL);
    add_text_or_null(object, "diagnostics", outcome_is(row, REJECTED) ? row->build->diagnostics : NULL);
    cJSON_AddBoolToObject(object, "fits", row_fits(row));
    cJSON_AddBoolToObject(object, "invalid", row->is_invalid);
    add_text_or_null(object, "refusal", row->refusal);
    cJSON_AddItemToObject(object, "nearest",
                          row->refusal && row->has_plan ? launch_json(&row->nearest) : cJSON_CreateNull());
    cJSON_AddItemToObject(object, "plan", row->has_plan ? plan_json(&row->plan) : cJSON_CreateNull());
    cJSON_AddItemToObject(object, "resources",
                          has_figures(row) ? resources_json(&row->plan) : cJSON_CreateNull());
    return object;
}

void print_plan_json(const char *file, const kernel_report *kernels, size_t count)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "version", JSON_FORMAT_VERSION);
    cJSON_AddStringToObject(root, "file", file);
    cJSON *list = cJSON_AddArrayToObject(root, "kernels");
    for (const kernel_report *kernel = kernels; kernel != END_OF(kernels, count); kernel++) {
        cJSON *object = cJSON_CreateObject();
        cJSON_AddItemToArray(list, object);
        cJSON_AddStringToObject(object, "name", kernel->name);
        cJSON *rows = cJSON_AddArrayToObject(object, "gpus");
        for (size_t i = 0; i < kernel->row_count; i++) cJSON_AddItemToArray(rows, row_json(&kernel->rows[i]));
    }
    print_json(stdout, root);
}
