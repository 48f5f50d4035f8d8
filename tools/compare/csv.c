#include "reports.h"

#include "unicode.h"

#include <string.h>

/* As RFC 4180 quotes it. The apostrophe keeps a spreadsheet from running the text as a formula. */
static void write_text(FILE *out, const char *text, char after)
{
    const bool is_formula = *text && strchr("=+-@\t\r\n", text[strspn(text, " ")]);
    const bool is_quoted = is_formula || strpbrk(text, "\",;\t\r\n");
    fputs(is_formula ? "\"'" : is_quoted ? "\"" : "", out);
    for (text = as_utf8(text); *text; text++) {
        if (*text == '"') fputc('"', out);
        fputc(*text, out);
    }
    fprintf(out, "%s%c", is_quoted ? "\"" : "", after);
}

static void write_cell(FILE *out, const column *c, const timing *cell, double ratio)
{
    const char *const before[] = {work_kind_names[cell->kind], cell->name, cell->variant, c->device};
    for (size_t i = 0; i < COUNT_OF(before); i++) write_text(out, before[i], ',');
    fprintf(out, "%.15g,%.6g,%.4g,%s,%.6g,%.6g,%.15g,%zu,", cell->calls, cell->median, cell->spread,
            ratio > 0 ? format_text("%.4g", ratio) : "", cell->first, cell->total, cell->bytes, c->runs);
    const char *const after[] = {cell->engine,
                                 cell->group_size,
                                 cell->file,
                                 c->product,
                                 c->source ? c->source : "",
                                 command_text(&c->command),
                                 c->failure ? c->failure : "",
                                 cell->prefix ? cell->prefix : ""};
    for (size_t i = 0; i < COUNT_OF(after); i++)
        write_text(out, after[i], i + 1 < COUNT_OF(after) ? ',' : '\n');
}

void write_csv(FILE *out, const results *all)
{
    fputs("kind,name,variant,device,calls,median_seconds,spread,ratio,first_seconds,total_seconds,bytes,runs,"
          "engine,group_size,file,product,baseline,command,failure,prefix\n",
          out);
    for (const row *line = all->rows; line != END_OF(all->rows, all->row_count); line++)
        for (size_t i = 0; i < all->column_count; i++)
            if (line->cells[i]) write_cell(out, &all->columns[i], line->cells[i], ratio_of(all, line, i));
}
