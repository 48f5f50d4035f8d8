#include "reports.h"

#include "unicode.h"

#include <math.h>

static void add_text(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static void add_texts(cJSON *object, const char *name, const char *const *texts, size_t count)
{
    cJSON *const list = cJSON_AddArrayToObject(object, name);
    for (size_t i = 0; i < count; i++) cJSON_AddItemToArray(list, cJSON_CreateString(texts[i]));
}

/* To the picosecond, which drops only the noise of binary fractions. */
static cJSON *tidy(double value)
{
    return cJSON_CreateNumber(round(value * 1e12) / 1e12);
}

static void add_times(cJSON *object, const char *name, const double *times, size_t count)
{
    cJSON *const list = cJSON_AddArrayToObject(object, name);
    for (size_t i = 0; i < count; i++) cJSON_AddItemToArray(list, tidy(times[i]));
}

static cJSON *add_object(cJSON *list)
{
    cJSON *const object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

static void fill_timing(cJSON *object, const timing *cell, double ratio)
{
    add_text(object, "kind", work_kind_names[cell->kind]);
    add_text(object, "name", cell->name);
    add_text(object, "file", cell->file);
    if (cell->prefix) add_text(object, "prefix", cell->prefix);
    add_text(object, "variant", cell->variant);
    add_text(object, "engine", cell->engine);
    add_text(object, "group_size", cell->group_size);
    cJSON_AddNumberToObject(object, "calls", cell->calls);
    cJSON_AddNumberToObject(object, "bytes", cell->bytes);
    cJSON_AddItemToObject(object, "median_seconds", tidy(cell->median));
    cJSON_AddItemToObject(object, "spread", tidy(cell->spread));
    cJSON_AddItemToObject(object, "ratio", ratio > 0 ? tidy(ratio) : cJSON_CreateNull());
    cJSON_AddItemToObject(object, "first_seconds", tidy(cell->first));
    cJSON_AddItemToObject(object, "total_seconds", tidy(cell->total));
    add_times(object, "run_median_seconds", cell->run_medians, cell->run_count);
    add_times(object, "run_mean_seconds", cell->run_means, cell->run_count);
}

static void fill_column(cJSON *object, const results *all, size_t index)
{
    const column *const c = &all->columns[index];
    add_text(object, "label", c->label);
    add_text(object, "device", c->device);
    add_text(object, "product", c->product);
    add_text(object, "target", c->target);
    add_text(object, "like", c->like);
    add_text(object, "host", c->host);
    add_text(object, "date", c->date);
    add_texts(object, "command", c->command.items, c->command.count);
    add_text(object, "baseline", c->source);
    cJSON_AddNumberToObject(object, "runs", (double)c->runs);
    add_text(object, "failure", c->failure);
    add_texts(object, "notes", c->notes.items, c->notes.count);
    cJSON *const timings = cJSON_AddArrayToObject(object, "timings");
    for (const row *line = all->rows; line != END_OF(all->rows, all->row_count); line++)
        if (line->cells[index] && !(line->spans_builds && line->cells[index]->prefix))
            fill_timing(add_object(timings), line->cells[index], ratio_of(all, line, index));
    cJSON *const pooled = cJSON_AddArrayToObject(object, "pooled_timings");
    for (const timing *cell = c->timings; cell != END_OF(c->timings, c->timing_count); cell++)
        if (is_pooled(cell)) fill_timing(add_object(pooled), cell, 0);
}

static void fill_verdict(cJSON *object, const verdict *found)
{
    static const char *const outcomes[] = {"agree", "results differ", "launches differ", "not verified"};
    add_texts(object, "devices", found->labels, 2);
    add_text(object, "outcome", outcomes[found->outcome]);
    cJSON_AddNumberToObject(object, "launches", (double)found->launches);
    add_text(object, "summary", found->summary);
    add_texts(object, "details", found->details.items, found->details.count);
    if (found->outcome != RESULTS_DIFFER) return;
    cJSON *const first = cJSON_AddObjectToObject(object, "difference");
    add_text(first, "kernel", found->first.kernel);
    add_text(first, "argument", found->first.argument);
    cJSON_AddNumberToObject(first, "index", (double)found->first.index);
    add_text(first, "member", found->first.member);
    add_texts(first, "values", found->first.values, 2);
    cJSON_AddNumberToObject(first, "differing", (double)found->first.count);
    cJSON_AddNumberToObject(first, "elements", (double)found->first.of);
}

void write_json(FILE *out, const results *all)
{
    cJSON *const root = cJSON_CreateObject();
    add_text(root, "format", RESULTS_FORMAT);
    cJSON_AddNumberToObject(root, "version", RESULTS_VERSION);
    add_texts(root, "command", all->command.items, all->command.count);
    cJSON *list = cJSON_AddArrayToObject(root, "devices");
    for (size_t i = 0; i < all->column_count; i++) fill_column(add_object(list), all, i);
    list = cJSON_AddArrayToObject(root, "slowdowns");
    for (const slowdown *slower = all->slowdowns; slower != END_OF(all->slowdowns, all->slowdown_count);
         slower++) {
        cJSON *const object = add_object(list);
        add_text(object, "kernel", slower->row->label);
        add_text(object, "device", all->columns[slower->after].label);
        add_text(object, "baseline", all->columns[slower->before].source);
        cJSON_AddItemToObject(object, "ratio", tidy(slower->ratio));
    }
    list = cJSON_AddArrayToObject(root, "verification");
    for (size_t i = 0; i < all->verdict_count; i++) fill_verdict(add_object(list), &all->verdicts[i]);
    print_json(out, root);
}
