/* One page with no scripts and nothing to fetch. */
#include "page_style.h"
#include "reports.h"
#include "unicode.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { COLOURS = 8, TICKS = 8 };
static const int zooms[] = {1, 4, 16, 64};

static const char *escaped(const char *text)
{
    text = as_utf8(text);
    char *const result = allocate(strlen(text) + 1, sizeof "&#00;"), *end = result;
    for (; *text; text++)
        if (strchr("&<>\"'", *text))
            end += sprintf(end, "&#%d;", *text);
        else
            *end++ = *text;
    return result;
}

static const char *time_markup(double seconds)
{
    const char *const text = time_text(seconds);
    return ends_with(text, " us") ? format_text("%.*s &micro;s", (int)strlen(text) - 3, text) : text;
}

/* ---- Devices and verdicts ---- */

static void write_notice(FILE *out, const char *mood, const char *title, const char *text,
                         const char *details)
{
    fprintf(out, "<div class=\"notice %s\"><strong>%s</strong>%s%s", mood, escaped(title), *title ? ": " : "",
            escaped(text));
    if (*details) fprintf(out, "<pre>%s</pre>", escaped(details));
    fputs("</div>\n", out);
}

static void write_overview(FILE *out, const results *all)
{
    fputs("<div class=\"devices\">\n", out);
    for (size_t i = 0; i < all->column_count; i++) {
        fprintf(out, "<div><span class=\"key c%zu\"></span><strong>%s</strong><small>%s</small>", i % COLOURS,
                escaped(all->columns[i].label), escaped(describe_hardware(&all->columns[i])));
        const string_list notes = notes_on(all, i);
        for (size_t n = 0; n < notes.count; n++) fprintf(out, "<small>%s</small>", escaped(notes.items[n]));
        fputs("</div>\n", out);
    }
    fputs("</div>\n", out);
    for (const column *c = all->columns; c != END_OF(all->columns, all->column_count); c++)
        if (c->failure) write_notice(out, "bad", format_text("Failed on %s", c->label), c->failure, "");
    for (const verdict *found = all->verdicts; found != END_OF(all->verdicts, all->verdict_count); found++)
        write_notice(out, found->outcome == RESULTS_AGREE ? "good" : "bad", verdict_title(found),
                     found->summary, join_list(&found->details, "\n"));
    for (size_t i = 0; i < all->slowdown_count; i++)
        write_notice(out, "bad", "Slower", all->slowdowns[i].text, "");
    for (size_t i = 0; i < all->baseline_notes.count; i++)
        write_notice(out, "", "", all->baseline_notes.items[i], "");
}

/* ---- Bar charts ---- */

static const char *cell_details(const timing *cell)
{
    string_list parts = {0};
    if (*cell->variant) list_add(&parts, cell->variant);
    if (*cell->group_size) list_add(&parts, format_text("groups of %s", cell->group_size));
    if (cell->bytes > 0 && cell->total > 0)
        list_add(&parts,
                 format_text("%.0f bytes at %.3g GB/s", cell->bytes, cell->bytes / cell->total * 1e-9));
    if (cell->kind < WORK_LOAD) list_add(&parts, format_text("first call %s", time_text(cell->first)));
    return join_list(&parts, ", ");
}

static void write_cell(FILE *out, const results *all, const row *line, size_t index, double scale)
{
    const timing *const cell = line->cells[index];
    fprintf(out, "<td class=\"left\">%s</td>", escaped(all->columns[index].label));
    if (!cell) {
        fputs("<td class=\"left\" colspan=\"6\"><small>did not run</small></td>", out);
        return;
    }
    const double width = 100 * cell->median / scale, reach = width * fmin(cell->spread, 1);
    static const char *const standings[] = {"faster", "", "slower"};
    fprintf(out,
            "<td><div class=\"bar c%zu\" title=\"%s\"><b style=\"width:%.2f%%\"></b>"
            "<i style=\"left:%.2f%%;width:%.2f%%\"></i></div></td>",
            index % COLOURS, escaped(cell_details(cell)), width, width - reach, 2 * reach);
    const char *const spread = spread_text(cell);
    fprintf(out, "<td><strong>%s</strong></td><td>%s%s</td><td class=\"%s\">%s</td><td>%s</td><td>%s</td>",
            time_markup(cell->median), *spread == '-' ? "" : "&plusmn;", spread,
            standings[1 + standing_of(all, line, index)], ratio_text(ratio_of(all, line, index)),
            calls_text(cell), time_markup(cell->total));
}

static void write_row(FILE *out, const results *all, const row *line)
{
    double scale = 1e-12;
    const char *file = "";
    for (size_t i = 0; i < all->column_count; i++) {
        if (!line->cells[i]) continue;
        scale = fmax(scale, line->cells[i]->median * (1 + fmin(line->cells[i]->spread, 1)));
        file = line->cells[i]->file;
    }
    fprintf(out,
            "<tbody><tr><th scope=\"rowgroup\" rowspan=\"%zu\"><span "
            "class=\"%s\">%s</span><small>%s</small></th>",
            all->column_count, line->kind == WORK_KERNEL ? "name" : "", escaped(line->label),
            escaped(base_name(file)));
    for (size_t i = 0; i < all->column_count; i++) {
        if (i) fputs("\n<tr>", out);
        write_cell(out, all, line, i, scale);
        fputs("</tr>", out);
    }
    fputs("</tbody>\n", out);
}

static void write_charts(FILE *out, const results *all)
{
    const row *const end = all->rows + all->row_count;
    for (const row *line = all->rows; line < end; line++) {
        if (line == all->rows || line->kind != line[-1].kind) {
            fprintf(out, "<h2>%s</h2>\n", work_kind_titles[line->kind]);
            if (line == all->rows) fprintf(out, "<p>Shorter is faster. %s</p>\n", escaped(legend_text(all)));
            fputs("<div class=\"card\"><table><thead><tr><th class=\"left\">name</th><th "
                  "class=\"left\">device</th>"
                  "<th></th><th>median</th><th>spread</th><th>ratio</th><th>calls</th><th>total</th></tr></"
                  "thead>\n",
                  out);
        }
        write_row(out, all, line);
        if (line + 1 == end || line[1].kind != line->kind) fputs("</table></div>\n", out);
    }
}

/* ---- The timeline ---- */

static void write_axis(FILE *out, int zoom, double seconds)
{
    const double least = seconds / (zoom * TICKS), power = pow(10, floor(log10(least)));
    const double step = power * (least > 5 * power ? 10 : least > 2 * power ? 5 : 2);
    const int unit = seconds >= 10 ? 0 : seconds >= 2e-3 ? 1 : 2;
    static const char *const units[] = {"s", "ms", "&micro;s"};
    fprintf(out, "<div class=\"axis zoom%d\">", zoom);
    for (int tick = 0; tick * step < seconds * (1 - 0.05 / zoom); tick++)
        fprintf(out, "<span style=\"left:%.4f%%\">%g %s</span>", 100 * tick * step / seconds,
                tick * step * pow(1000, unit), units[unit]);
    fputs("</div>\n", out);
}

static const char *class_of(const span *drawn, string_list *kernels)
{
    if (strcmp(drawn->category, "launch") != 0) return escaped(drawn->category);
    if (!drawn->name) return "mixed";
    size_t index = 0;
    while (index < kernels->count && strcmp(kernels->items[index], drawn->name) != 0) index++;
    if (index == kernels->count) list_add(kernels, drawn->name);
    return format_text("k%zu", index % COLOURS);
}

static void write_span(FILE *out, const span *drawn, double seconds, string_list *kernels)
{
    const char *name = drawn->name ? drawn->name : "events";
    if (strcmp(drawn->category, "load") == 0) name = format_text("loading %s", name);
    if (strcmp(drawn->category, "tune") == 0) name = format_text("tuning %s", name);
    if (drawn->count > 1) name = format_text("%" PRIu64 " x %s", drawn->count, name);
    fprintf(out, "<span class=\"%s\" style=\"left:%.4f%%;width:%.4f%%\" title=\"%s: %s, at %s\"></span>\n",
            class_of(drawn, kernels), 100 * drawn->start / seconds,
            100 * (drawn->end - drawn->start) / seconds, escaped(name),
            time_markup(drawn->end - drawn->start), time_markup(drawn->start));
}

static void write_lanes(FILE *out, const results *all, double seconds, string_list *kernels)
{
    const column *const end = all->columns + all->column_count;
    fputs("<div class=\"chart\"><div class=\"labels\"><div class=\"axis\"></div>\n", out);
    for (const column *c = all->columns; c < end; c++) {
        if (c->lanes.count) fprintf(out, "<div class=\"heading\">%s</div>", escaped(c->label));
        for (size_t lane = 0; lane < c->lanes.count; lane++)
            fprintf(out, "<div class=\"lane\">%s</div>", c->lanes.items[lane]);
    }
    fputs("</div><div class=\"scroll\"><div class=\"lanes\">\n", out);
    for (size_t i = 0; i < COUNT_OF(zooms); i++) write_axis(out, zooms[i], seconds);
    for (const column *c = all->columns; c < end; c++) {
        if (c->lanes.count) fputs("<div class=\"heading\"></div>", out);
        for (size_t lane = 0; lane < c->lanes.count; lane++) {
            fputs("<div class=\"lane\">", out);
            for (size_t i = 0; i < c->span_count; i++)
                if (c->spans[i].lane == lane) write_span(out, &c->spans[i], seconds, kernels);
            fputs("</div>\n", out);
        }
    }
    fputs("</div></div></div>\n", out);
}

static void write_timeline(FILE *out, const results *all)
{
    static const char *const others[][2] = {{"copy", "copy or fill"},
                                            {"load", "loading or tuning"},
                                            {"wait", "waiting"},
                                            {"mixed", "several, merged"}};
    double seconds = 0;
    for (const column *c = all->columns; c != END_OF(all->columns, all->column_count); c++)
        for (size_t i = 0; i < c->span_count; i++) seconds = fmax(seconds, c->spans[i].end);
    if (seconds <= 0) return;
    fputs("<h2>Timeline</h2>\n<p>The last run on each device, from its first event. Point at a span for its "
          "name and "
          "time.</p>\n<div class=\"card timeline\">\n",
          out);
    for (size_t i = 0; i < COUNT_OF(zooms); i++)
        fprintf(
            out,
            "<input type=\"radio\" name=\"zoom\" id=\"zoom%d\"%s><label for=\"zoom%d\">%d&times;</label>\n",
            zooms[i], i ? "" : " checked", zooms[i], zooms[i]);
    string_list kernels = {0};
    write_lanes(out, all, seconds, &kernels);
    fputs("<div class=\"legend\">", out);
    for (size_t i = 0; i < kernels.count; i++)
        fprintf(out, "<span class=\"name\"><span class=\"key k%zu\"></span>%s</span>", i % COLOURS,
                escaped(kernels.items[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        fprintf(out, "<span><span class=\"key %s\"></span>%s</span>", others[i][0], others[i][1]);
    fputs("</div></div>\n", out);
}

void write_html(FILE *out, const results *all)
{
    const char *const command = escaped(command_text(&all->columns[0].command));
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<title>%s: Gridwork comparison</title>\n<style>\n%s</style>\n</head>\n<body>\n<main>\n"
            "<h1>Gridwork comparison</h1>\n<p><code>%s</code></p>\n",
            command, page_style, command);
    if (!all->columns[0].source)
        fprintf(out, "<p><small>Measured on %s at %s</small></p>\n", escaped(all->columns[0].host),
                escaped(all->columns[0].date));
    write_overview(out, all);
    write_charts(out, all);
    write_timeline(out, all);
    fputs("</main>\n</body>\n</html>\n", out);
}
