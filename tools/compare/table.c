#include "reports.h"
#include "terminal.h"

#include <string.h>

enum { FIELDS = 4, RATIO = 3, GAP = 4, FIELD_GAP = 2 };
static const char *const headings[FIELDS] = {"calls", "median", "spread", "ratio"};

typedef struct layout {
    FILE *out;
    const results *all;
    int label_width;
    int (*widths)[FIELDS]; /* for each column; 0 for a field that it leaves out */
    int pending;           /* spaces, which are dropped at the end of a line */
} layout;

static const char *field_text(const results *all, const row *line, size_t index, int field)
{
    const timing *const cell = line->cells[index];
    if (!cell) return field == 1 ? "-" : "";
    switch (field) {
    case 0: return calls_text(cell);
    case 1: return time_text(cell->median);
    case 2: return spread_text(cell);
    default: return ratio_text(ratio_of(all, line, index));
    }
}

static const char *heading_of(const column *c)
{
    return printable(c->failure ? format_text("%s (failed)", c->label) : c->label);
}

static void widen(int *width, const char *text)
{
    if ((int)strlen(text) > *width) *width = (int)strlen(text);
}

static int column_width(const int widths[FIELDS])
{
    int total = -FIELD_GAP;
    for (int field = 0; field < FIELDS; field++) total += widths[field] ? widths[field] + FIELD_GAP : 0;
    return total;
}

static layout lay_out(FILE *out, const results *all)
{
    layout l = {out, all, .widths = allocate(all->column_count, sizeof *l.widths)};
    for (const row *line = all->rows; line != END_OF(all->rows, all->row_count); line++) {
        widen(&l.label_width, format_text("  %s", line->label));
        widen(&l.label_width, work_kind_titles[line->kind]);
    }
    for (size_t i = 0; i < all->column_count; i++) {
        for (int field = 0; field < (all->column_count > 1 ? FIELDS : RATIO); field++) {
            widen(&l.widths[i][field], headings[field]);
            for (size_t r = 0; r < all->row_count; r++)
                widen(&l.widths[i][field], field_text(all, &all->rows[r], i, field));
        }
        const int excess = (int)strlen(heading_of(&all->columns[i])) - column_width(l.widths[i]);
        if (excess > 0) l.widths[i][0] += excess;
    }
    return l;
}

/* A negative width aligns left. */
static void put(layout *l, int gap, int width, colour paint, const char *text)
{
    const int padding = (width < 0 ? -width : width) - (int)strlen(text);
    l->pending += gap + (width < 0 ? 0 : padding);
    if (*text) {
        fprintf(l->out, "%*s%s", l->pending, "", painted(l->out, paint, printable(text)));
        l->pending = 0;
    }
    if (width < 0) l->pending += padding;
}

static void end_line(layout *l)
{
    fputc('\n', l->out);
    l->pending = 0;
}

static colour colour_of(const results *all, const row *line, size_t index, int field)
{
    const int standing = field == RATIO ? standing_of(all, line, index) : 0;
    return standing < 0 ? GREEN : standing > 0 ? RED : PLAIN;
}

/* NULL gives the headings. */
static void write_fields(layout *l, const row *line)
{
    for (size_t i = 0; i < l->all->column_count; i++)
        for (int field = 0; field < FIELDS && l->widths[i][field]; field++)
            put(l, field ? FIELD_GAP : GAP, l->widths[i][field],
                line ? colour_of(l->all, line, i, field) : FAINT,
                line ? field_text(l->all, line, i, field) : headings[field]);
    end_line(l);
}

static void write_rows(FILE *out, const results *all)
{
    layout l = lay_out(out, all);
    l.pending = l.label_width;
    for (size_t i = 0; i < all->column_count; i++)
        put(&l, GAP, -column_width(l.widths[i]), BOLD, heading_of(&all->columns[i]));
    end_line(&l);
    for (const row *line = all->rows; line != END_OF(all->rows, all->row_count); line++) {
        if (line == all->rows || line->kind != line[-1].kind) {
            put(&l, 0, -l.label_width, BOLD, work_kind_titles[line->kind]);
            if (line == all->rows)
                write_fields(&l, NULL);
            else
                end_line(&l);
        }
        put(&l, 2, 2 - l.label_width, PLAIN, line->label);
        write_fields(&l, line);
    }
}

static void write_devices(FILE *out, const results *all)
{
    fprintf(out, "\n%s\n", printable(legend_text(all)));
    for (size_t i = 0; i < all->column_count; i++) {
        const column *const c = &all->columns[i];
        fprintf(out, "%s: %s\n", painted(out, BOLD, printable(c->label)), printable(describe_hardware(c)));
        const string_list notes = notes_on(all, i);
        for (size_t n = 0; n < notes.count; n++) fprintf(out, "  %s\n", printable(notes.items[n]));
        if (c->source && c->failure) fprintf(out, "  it failed: %s\n", printable(c->failure));
    }
}

void write_table(FILE *out, const results *all)
{
    write_rows(out, all);
    write_devices(out, all);
    if (all->slowdown_count + all->baseline_notes.count) fputc('\n', out);
    for (size_t i = 0; i < all->slowdown_count; i++)
        fprintf(out, "%s %s\n", painted(out, RED, "Slower:"), printable(all->slowdowns[i].text));
    for (size_t i = 0; i < all->baseline_notes.count; i++)
        fprintf(out, "%s\n", printable(all->baseline_notes.items[i]));
    for (const verdict *found = all->verdicts; found != END_OF(all->verdicts, all->verdict_count); found++) {
        fprintf(out, "\n%s: %s\n",
                painted(out, found->outcome == RESULTS_AGREE ? GREEN : RED, printable(verdict_title(found))),
                printable(found->summary));
        for (size_t i = 0; i < found->details.count; i++)
            fprintf(out, "  %s\n", printable(found->details.items[i]));
    }
}
