#include "results.h"

#include "unicode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const work_kind_names[] = {"kernel", "copy", "load", "total"};
const char *const work_kind_titles[] = {"Kernels", "Copies", "First use, in a run", "In a whole run"};

/* ---- Rows ---- */

/* Which of a name's timings need more than the name to tell them apart. */
typedef struct distinction {
    bool by_file, by_prefix, by_variant;
} distinction;

static bool is_namesake(const timing *a, const timing *b)
{
    return a->kind == b->kind && strcmp(a->name, b->name) == 0;
}

bool is_pooled(const timing *cell)
{
    return cell->prefix && strcmp(cell->prefix, POOLED) == 0;
}

static void distinguish(distinction *needed, const timing *a, const timing *b)
{
    if (strcmp(a->file, b->file) != 0) {
        needed->by_file = true;
        return;
    }
    needed->by_prefix |= a->prefix && b->prefix && strcmp(a->prefix, b->prefix) != 0;
    needed->by_variant |= strcmp(a->variant, b->variant) != 0;
}

/* Devices that each pick one variant share a row, as do builds from different folders. */
static distinction distinction_for(const results *all, const timing *wanted)
{
    distinction needed = {0};
    for (const column *c = all->columns; c != END_OF(all->columns, all->column_count); c++) {
        const timing *const end = END_OF(c->timings, c->timing_count);
        for (const timing *a = c->timings; a != end; a++)
            for (const timing *b = is_namesake(a, wanted) ? a + 1 : end; b < end; b++)
                if (is_namesake(a, b)) distinguish(&needed, a, b);
    }
    return needed;
}

/* A NULL `prefix` is for all builds. A baseline may hold a path as it was, and a trace holds it as UTF-8. */
static const char *label_of(const timing *cell, const char *prefix, distinction needed)
{
    const char *label = needed.by_prefix && prefix ? format_text("%s%s", prefix, cell->name) : cell->name;
    if (needed.by_variant && *cell->variant) label = format_text("%s %s", label, cell->variant);
    if (needed.by_file) label = format_text("%s (%s)", label, cell->file);
    return as_utf8(needed.by_prefix && !prefix ? format_text("%s (all builds)", label) : label);
}

static row *find_row(const results *all, work_kind kind, const char *label)
{
    for (row *line = all->rows; line != END_OF(all->rows, all->row_count); line++)
        if (line->kind == kind && strcmp(line->label, label) == 0) return line;
    return NULL;
}

static row *row_for(results *all, const timing *cell)
{
    const distinction needed = distinction_for(all, cell);
    const char *const label = label_of(cell, cell->prefix, needed);
    row *line = find_row(all, cell->kind, label);
    if (line) return line;
    line = APPEND(all->rows, all->row_count);
    *line = (row){cell->kind, label, allocate(all->column_count, sizeof(timing *)),
                  needed.by_prefix && !cell->prefix};
    return line;
}

/* Only a baseline that does not tell builds apart makes a row for them all. */
static void join_row_of_all_builds(const results *all, size_t column_index, const timing *cell)
{
    const row *const line = find_row(all, cell->kind, label_of(cell, NULL, distinction_for(all, cell)));
    if (line && line->spans_builds && (is_pooled(cell) || !line->cells[column_index]))
        line->cells[column_index] = cell;
}

void arrange_rows(results *all)
{
    for (work_kind kind = 0; kind < WORK_KINDS; kind++)
        for (size_t c = 0; c < all->column_count; c++)
            for (size_t i = 0; i < all->columns[c].timing_count; i++) {
                const timing *const cell = &all->columns[c].timings[i];
                if (cell->kind == kind && !is_pooled(cell)) row_for(all, cell)->cells[c] = cell;
            }
    for (size_t c = 0; c < all->column_count; c++)
        for (size_t i = 0; i < all->columns[c].timing_count; i++)
            join_row_of_all_builds(all, c, &all->columns[c].timings[i]);
    while (all->reference + 1 < all->column_count && all->columns[all->reference].timing_count == 0)
        all->reference++;
}

double ratio_of(const results *all, const row *line, size_t column_index)
{
    const timing *const cell = line->cells[column_index], *const reference = line->cells[all->reference];
    return cell && reference && reference->median > 0 ? cell->median / reference->median : 0;
}

int standing_of(const results *all, const row *line, size_t column_index)
{
    const double ratio = ratio_of(all, line, column_index);
    if (ratio == 0) return 0;
    const double margin = 1.05 + line->cells[column_index]->spread + line->cells[all->reference]->spread;
    return (ratio > margin) - (ratio < 1 / margin);
}

/* ---- Text ---- */

const char *describe_hardware(const column *described)
{
    const char *text =
        format_text("%zu run%s on %s", described->runs, described->runs == 1 ? "" : "s", described->product);
    if (*described->like)
        text = format_text("%s, standing in for %s (these are CPU times)", text, described->like);
    return described->source ? format_text("%s, measured on %s at %s", text, described->host, described->date)
                             : text;
}

static bool variants_differ(const results *all, const row *line, const timing *cell)
{
    for (size_t i = 0; i < all->column_count; i++)
        if (line->cells[i] && strcmp(line->cells[i]->variant, cell->variant) != 0) return true;
    return false;
}

string_list notes_on(const results *all, size_t column_index)
{
    const column *const c = &all->columns[column_index];
    string_list notes = {0}, scalar = {0};
    list_extend(&notes, &c->notes);
    for (const row *line = all->rows; line != END_OF(all->rows, all->row_count); line++) {
        const timing *const cell = line->cells[column_index];
        if (!cell || line->kind != WORK_KERNEL) continue;
        if (variants_differ(all, line, cell))
            list_add(&notes, format_text("%s ran as %s", line->label, cell->variant));
        if (strcmp(cell->engine, "scalar") == 0 && starts_with(c->device, "cpu") &&
            !strstr(c->device, "engine=scalar"))
            list_add(&scalar, line->label);
    }
    if (scalar.count)
        list_add(&notes, format_text("the slower scalar engine ran %s", join_list(&scalar, ", ")));
    return notes;
}

const char *legend_text(const results *all)
{
    const char *const spread = "Half of the times lie within the spread of their median.";
    if (all->column_count == 1) return spread;
    return format_text("%s A ratio above 1 is slower than %s.", spread, all->columns[all->reference].label);
}

const char *verdict_title(const verdict *found)
{
    static const char *const endings[] = {"agree", "give different results", "launch different things",
                                          "could not be compared"};
    return format_text("%s and %s %s", found->labels[0], found->labels[1], endings[found->outcome]);
}

static const char *three_digits(double value)
{
    return format_text("%.*f", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value);
}

const char *time_text(double seconds)
{
    if (seconds < 999.5e-9) return format_text("%.0f ns", seconds * 1e9);
    if (seconds < 999.5e-6) return format_text("%s us", three_digits(seconds * 1e6));
    if (seconds < 999.5e-3) return format_text("%s ms", three_digits(seconds * 1e3));
    return format_text("%s s", three_digits(seconds));
}

const char *ratio_text(double ratio)
{
    if (ratio <= 0) return "-";
    return ratio < 0.095 ? format_text("%.2gx", ratio) : format_text("%sx", three_digits(ratio));
}

const char *spread_text(const timing *cell)
{
    const bool is_one_time = cell->run_count == 1 && (cell->calls <= 1 || cell->kind >= WORK_LOAD);
    return is_one_time ? "-" : format_text("%.*f%%", cell->spread < 0.0995 ? 1 : 0, 100 * cell->spread);
}

const char *calls_text(const timing *cell)
{
    return cell->calls > 0 ? format_text("%.0f", round(cell->calls)) : "";
}

const char *command_text(const string_list *command)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    string_list words = {0};
    for (size_t i = 0; i < command->count; i++) {
        const char *const word = command->items[i];
        if (*word && word[strspn(word, plain)] == '\0') {
            list_add(&words, word);
            continue;
        }
        char *const escaped = allocate(strlen(word) + 1, 4), *end = escaped;
        for (const char *c = word; *c; c++) end = *c == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, c, 1);
        list_add(&words, format_text("'%s'", escaped));
    }
    return join_list(&words, " ");
}
