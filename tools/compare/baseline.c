#include "baseline.h"

#include "reports.h"
#include "samples.h"
#include "terminal.h"
#include "unicode.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* ---- Reading ---- */

enum { MAX_FILE_MIB = 256 };

typedef struct place {
    const char *path;
    const cJSON *object;
} place;

static _Noreturn void refuse(place at, const char *name, const char *wanted)
{
    fail("the baseline %s is damaged: \"%s\" is missing, or is not %s", at.path, name, wanted);
}

static const cJSON *member(place at, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(at.object, name);
}

static const char *text_at(place at, const char *name)
{
    if (!cJSON_IsString(member(at, name))) refuse(at, name, "text");
    return format_text("%s", member(at, name)->valuestring);
}

static const char *text_or_null_at(place at, const char *name)
{
    return cJSON_IsNull(member(at, name)) ? NULL : text_at(at, name);
}

static double amount_of(place at, const char *name, const cJSON *item)
{
    if (!cJSON_IsNumber(item) || !(item->valuedouble >= 0 && item->valuedouble < 1e18))
        refuse(at, name, "a number from 0 up");
    return item->valuedouble;
}

static double amount_at(place at, const char *name)
{
    return amount_of(at, name, member(at, name));
}

static const cJSON *first_in(place at, const char *name)
{
    if (!cJSON_IsArray(member(at, name))) refuse(at, name, "a list");
    return member(at, name)->child;
}

static string_list texts_at(place at, const char *name)
{
    string_list texts = {0};
    for (const cJSON *item = first_in(at, name); item; item = item->next) {
        if (!cJSON_IsString(item)) refuse(at, name, "a list of text");
        list_add(&texts, format_text("%s", item->valuestring));
    }
    return texts;
}

static double *amounts_at(place at, const char *name, size_t *count)
{
    double *amounts = NULL;
    for (const cJSON *item = first_in(at, name); item; item = item->next)
        *APPEND(amounts, *count) = amount_of(at, name, item);
    return amounts;
}

static void read_timing(place at, column *into)
{
    const char *const kind_name = text_at(at, "kind");
    work_kind kind = 0;
    while (kind < WORK_KINDS && strcmp(kind_name, work_kind_names[kind]) != 0) kind++;
    /* A later version may add kinds. */
    if (kind == WORK_KINDS) {
        print_warning(
            format_text("the baseline %s has a row of the unknown kind '%s', which is left out: %s on %s",
                        at.path, kind_name, text_at(at, "name"), into->device));
        return;
    }
    timing read = {.kind = kind,
                   .name = text_at(at, "name"),
                   .prefix = member(at, "prefix") ? text_at(at, "prefix") : NULL,
                   .file = text_at(at, "file"),
                   .variant = text_at(at, "variant"),
                   .engine = text_at(at, "engine"),
                   .group_size = text_at(at, "group_size"),
                   .calls = amount_at(at, "calls"),
                   .bytes = amount_at(at, "bytes"),
                   .total = amount_at(at, "total_seconds"),
                   .median = amount_at(at, "median_seconds"),
                   .spread = amount_at(at, "spread"),
                   .first = amount_at(at, "first_seconds")};
    size_t mean_count = 0;
    read.run_medians = amounts_at(at, "run_median_seconds", &read.run_count);
    read.run_means = amounts_at(at, "run_mean_seconds", &mean_count);
    if (read.run_count == 0 || mean_count != read.run_count)
        refuse(at, "run_mean_seconds", "a time for each run");
    *APPEND(into->timings, into->timing_count) = read;
}

static column read_column(place at)
{
    column read = {.device = text_at(at, "device"),
                   .product = text_at(at, "product"),
                   .target = text_at(at, "target"),
                   .like = text_at(at, "like"),
                   .host = text_at(at, "host"),
                   .date = text_at(at, "date"),
                   .command = texts_at(at, "command"),
                   .source = at.path,
                   .runs = (size_t)amount_at(at, "runs"),
                   .failure = text_or_null_at(at, "failure"),
                   .last_output = "",
                   .notes = texts_at(at, "notes")};
    read.label = format_text("%s in %s", read.device, at.path);
    for (const cJSON *item = first_in(at, "timings"); item; item = item->next)
        read_timing((place){at.path, item}, &read);
    for (const cJSON *item = member(at, "pooled_timings") ? first_in(at, "pooled_timings") : NULL; item;
         item = item->next)
        read_timing((place){at.path, item}, &read);
    return read;
}

static cJSON *parse(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > (off_t)MAX_FILE_MIB << 20)
        fail("the baseline %s is not from gridwork compare --json: it has over %d MiB", path, MAX_FILE_MIB);
    size_t size;
    const char *const text = read_file(path, &size), *end = NULL;
    if (size == 0) fail("the baseline %s is empty", path);
    cJSON *const root = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    if (root) return root;
    size_t line = 1;
    for (const char *c = text; end && c < end; c++) line += *c == '\n';
    if (strstr(text, RESULTS_FORMAT))
        fail("the baseline %s is truncated or damaged: its JSON breaks at line %zu", path, line);
    fail("the baseline %s is not from gridwork compare --json, or is truncated: it is not valid JSON at line "
         "%zu",
         path, line);
}

void read_baseline(const char *path, results *all)
{
    /* Static, so that a refusal leaves it reachable for leak checkers. */
    static cJSON *volatile root;
    root = parse(path);
    const place top = {path, root};
    const char *const format = cJSON_GetStringValue(member(top, "format"));
    if (!format || strcmp(format, RESULTS_FORMAT) != 0)
        fail("the baseline %s is JSON, but not from gridwork compare --json: it lacks \"format\": \"%s\"",
             path, RESULTS_FORMAT);
    if (amount_at(top, "version") != (double)RESULTS_VERSION)
        fail("the baseline %s has format version %g, but this command reads version %d", path,
             amount_at(top, "version"), RESULTS_VERSION);

    /* A file brings its own baselines along only where it measured nothing itself. */
    const bool is_merger = !first_in(top, "command");
    size_t timing_count = 0;
    for (const cJSON *item = first_in(top, "devices"); item; item = item->next) {
        const place at = {path, item};
        if (text_or_null_at(at, "baseline") && !is_merger) continue;
        const column read = read_column(at);
        *APPEND(all->columns, all->column_count) = read;
        timing_count += read.timing_count;
    }
    if (timing_count == 0) fail("the baseline %s holds no times", path);
    cJSON_Delete(root);
}

/* ---- Judging ---- */

/* Three standard deviations, estimated from the median distance so that one bad run does not count. */
static double noise_of(const double *runs, size_t count)
{
    double *const values = memcpy(allocate(count, sizeof *values), runs, count * sizeof *values);
    const double middle = quantile_of(values, count, 0.5);
    for (size_t i = 0; i < count; i++) values[i] = fabs(values[i] - middle);
    return 3 * 1.4826 * quantile_of(values, count, 0.5);
}

/* Noise only ever adds time, so even the best of the new runs has to be too slow. */
static bool is_slower(double before, const double *before_runs, size_t before_count, const double *after_runs,
                      size_t after_count, double threshold)
{
    const double clock_resolution = 0.5e-6; /* of a GPU's events */
    double best = INFINITY;
    for (size_t i = 0; i < after_count; i++) best = fmin(best, after_runs[i]);
    return best > before * (1 + threshold) + fmax(noise_of(before_runs, before_count), clock_resolution);
}

static void judge(results *all, const row *line, size_t before_index, size_t after_index, double threshold)
{
    const timing *const before = line->cells[before_index], *const after = line->cells[after_index];
    const char *measure = "median";
    double old = before->median, new = after->median;
    if (!is_slower(old, before->run_medians, before->run_count, after->run_medians, after->run_count,
                   threshold)) {
        /* Where calls differ in size, the median misses the few that take most of the time. */
        if (before->calls != after->calls || before->calls == 0) return;
        measure = "mean";
        old = before->total / before->calls;
        new = after->total / after->calls;
        if (!is_slower(old, before->run_means, before->run_count, after->run_means, after->run_count,
                       threshold))
            return;
    }
    const double ratio = new / fmax(old, 1e-9);
    *APPEND(all->slowdowns, all->slowdown_count) =
        (slowdown){line, before_index, after_index, ratio,
                   format_text("%s on %s: its %s is %s, against %s in %s (%s)", line->label,
                               all->columns[after_index].label, measure, time_text(new), time_text(old),
                               all->columns[before_index].source, ratio_text(ratio))};
}

static void judge_column(results *all, size_t before, size_t after, double threshold)
{
    const column *const old = &all->columns[before], *const new = &all->columns[after];
    const size_t earlier_slowdowns = all->slowdown_count;
    size_t judged = 0;
    string_list gone = {0};
    for (const row *line = all->rows; line != END_OF(all->rows, all->row_count); line++) {
        if (line->kind != WORK_KERNEL || !line->cells[before]) continue;
        if (line->spans_builds && line->cells[before]->prefix && line->cells[after] &&
            line->cells[after]->prefix)
            continue;
        if (line->cells[after]) judge(all, line, before, after, threshold);
        if (!line->cells[after]) list_add(&gone, line->label);
        judged += line->cells[after] != NULL;
    }
    string_list *const notes = &all->baseline_notes;
    if (judged && all->slowdown_count == earlier_slowdowns)
        list_add(notes, format_text("No kernel on %s is slower than in %s, beyond %g%% and the noise",
                                    new->label, old->source, 100 * threshold));
    if (gone.count)
        list_add(notes, format_text("%s has kernels that did not run on %s: %s", old->source, new->label,
                                    join_list(&gone, ", ")));
    if (strcmp(as_utf8(command_text(&old->command)), as_utf8(command_text(&new->command))) != 0)
        list_add(notes, format_text("%s was measured with another command: %s", old->label,
                                    command_text(&old->command)));
}

/* "cuda" is "cuda:0". */
static const char *without_first_index(const char *device)
{
    const int stem = (int)strcspn(device, ":,");
    return starts_with(device + stem, ":0") ? format_text("%.*s%s", stem, device, device + stem + 2) : device;
}

bool is_same_hardware(const column *a, const column *b)
{
    return strcmp(without_first_index(a->device), without_first_index(b->device)) == 0 &&
           strcmp(a->product, b->product) == 0;
}

const char *unrelated_baseline(const results *all)
{
    for (const column *c = all->columns; all->command.count && c != END_OF(all->columns, all->column_count);
         c++) {
        bool is_related = !c->source;
        for (const row *line = all->rows; line != END_OF(all->rows, all->row_count); line++) {
            bool is_in_file = false, is_measured = false;
            for (size_t i = 0; line->kind == WORK_KERNEL && i < all->column_count; i++) {
                is_in_file |= line->cells[i] && all->columns[i].source == c->source;
                is_measured |= line->cells[i] && !all->columns[i].source;
            }
            is_related |= is_in_file && is_measured;
        }
        if (!is_related) return c->source;
    }
    return NULL;
}

void find_slowdowns(results *all, double threshold)
{
    for (size_t before = 0; before < all->column_count; before++) {
        const column *const old = &all->columns[before];
        bool is_matched = false;
        for (size_t after = 0; old->source && after < all->column_count; after++) {
            const column *const new = &all->columns[after];
            const bool is_later =
                all->command.count ? !new->source : after > before &&new->source != old->source;
            if (!is_later || !is_same_hardware(old, new)) continue;
            is_matched = true;
            if (new->timing_count) judge_column(all, before, after, threshold);
        }
        if (old->source && all->command.count && !is_matched)
            list_add(&all->baseline_notes,
                     format_text("%s is from another device or processor, so it is shown but not judged",
                                 old->label));
    }
}
