#include "contest.h"

#include <math.h>
#include <string.h>

enum { LABEL_WIDTH = 20, CELL_WIDTH = 16, CELL_BYTES = 64 };

static const char best_peer[] = "best peer";

static const struct {
    unsigned set;
    const char *label;
} means[] = {{SET_BASELINE, "mean of baseline"},
             {SET_QUICK, "mean of quick four"},
             {SET_FURTHER, "mean of further"},
             {SET_UNSEEN, "mean of unseen"}};

typedef struct cell {
    outcome state;
    double seconds; /* 0 where no contender of the column was right */
} cell;

static cell cell_at(const contest *all, size_t entry, const char *column)
{
    cell best = {OUTCOME_NOT_RUN, 0};
    for (size_t i = 0; i < all->contender_count; i++) {
        const contender *player = all->contenders[i];
        if (column == best_peer ? player->role != ROLE_PEER : strcmp(player->column, column) != 0) continue;
        const contest_result *result = &all->results[entry][i];
        if (result->state > best.state) best.state = result->state;
        if (result->best_seconds > 0 && (best.seconds == 0 || result->best_seconds < best.seconds))
            best.seconds = result->best_seconds;
    }
    return best;
}

/* 0 where either time is missing. */
static double ratio_at(const contest *all, size_t entry, const char *column)
{
    const double first = all->results[entry][0].best_seconds;
    return first > 0 ? cell_at(all, entry, column).seconds / first : 0;
}

static bool column_ran(const contest *all, const char *column)
{
    for (size_t entry = 0; entry < all->entry_count; entry++)
        if (cell_at(all, entry, column).state != OUTCOME_NOT_RUN) return true;
    return false;
}

static bool entry_ran(const contest *all, size_t entry)
{
    for (size_t i = 0; i < all->contender_count; i++)
        if (all->results[entry][i].state != OUTCOME_NOT_RUN) return true;
    return false;
}

typedef struct table {
    const contest *all;
    FILE *out;
    const char *columns[MAX_CONTENDERS + 1];
    size_t column_count;
} table;

static void list_columns(table *self)
{
    const contest *all = self->all;
    for (size_t i = 0; i < all->contender_count; i++) {
        const char *column = all->contenders[i]->column;
        const bool repeats = i > 0 && strcmp(column, all->contenders[i - 1]->column) == 0;
        if (!repeats && column_ran(all, column)) self->columns[self->column_count++] = column;
    }
    if (column_ran(all, best_peer)) self->columns[self->column_count++] = best_peer;
}

static int column_width(const table *self, size_t column)
{
    const int length = (int)strlen(self->columns[column]);
    return length > CELL_WIDTH ? length : CELL_WIDTH;
}

static void print_cell(const table *self, size_t column, const char *text)
{
    fprintf(self->out, " %*s |", column_width(self, column), text);
}

static void print_rule(const table *self, int width, const char *end)
{
    for (int i = 0; i <= width; i++) fputc('-', self->out);
    fputs(end, self->out);
}

static void print_header(const table *self)
{
    fprintf(self->out, "| %-*s |", LABEL_WIDTH, "kernel");
    for (size_t i = 0; i < self->column_count; i++) print_cell(self, i, self->columns[i]);
    fputs("\n|", self->out);
    print_rule(self, LABEL_WIDTH, "-|");
    for (size_t i = 0; i < self->column_count; i++) print_rule(self, column_width(self, i), ":|");
    fputc('\n', self->out);
}

static void print_entry(const table *self, size_t entry)
{
    static const char *const words[] = {[OUTCOME_NOT_RUN] = "",
                                        [OUTCOME_OK] = "",
                                        [OUTCOME_UNSUPPORTED] = "none",
                                        [OUTCOME_FAILED] = "failed",
                                        [OUTCOME_WRONG] = "wrong"};
    const bench_case *spec = self->all->entries[entry].spec;
    char text[CELL_BYTES];
    snprintf(text, sizeof text, "%s, %s", spec->name, spec->batch ? "us" : "ms");
    fprintf(self->out, "| %-*s |", LABEL_WIDTH, text);
    for (size_t i = 0; i < self->column_count; i++) {
        const cell value = cell_at(self->all, entry, self->columns[i]);
        const double time = value.seconds * (spec->batch ? 1e6 : 1e3);
        const double ratio = ratio_at(self->all, entry, self->columns[i]);
        const int length = snprintf(text, sizeof text, "%.*f", time < 1 ? 3 : 2, time);
        if (i > 0 && ratio > 0) snprintf(text + length, sizeof text - (size_t)length, " %6.2fx", ratio);
        print_cell(self, i, time > 0 ? text : words[value.state]);
    }
    fputc('\n', self->out);
}

static void print_entries(const table *self, bool overheads)
{
    const contest *all = self->all;
    for (size_t entry = 0; entry < all->entry_count; entry++)
        if (entry_ran(all, entry) && (all->entries[entry].spec->batch > 0) == overheads)
            print_entry(self, entry);
}

static void print_mean(const table *self, unsigned set, const char *label)
{
    const contest *all = self->all;
    size_t timed = 0;
    for (size_t entry = 0; entry < all->entry_count; entry++)
        timed += (all->entries[entry].sets & set) && all->results[entry][0].best_seconds > 0;
    if (timed == 0) return;

    fprintf(self->out, "| %-*s |", LABEL_WIDTH, label);
    for (size_t i = 0; i < self->column_count; i++) {
        double sum = 0;
        int count = 0;
        for (size_t entry = 0; entry < all->entry_count; entry++) {
            const double ratio = ratio_at(all, entry, self->columns[i]);
            if (!(all->entries[entry].sets & set) || ratio == 0) continue;
            sum += log(ratio);
            count++;
        }
        char text[CELL_BYTES] = "";
        if (i > 0 && count > 0) snprintf(text, sizeof text, "(%d) %6.2fx", count, exp(sum / count));
        print_cell(self, i, text);
    }
    fputc('\n', self->out);
}

static void print_notes(const contest *all, FILE *out)
{
    fprintf(
        out,
        "\nBest time for a launch and wait, and its ratio to %s: above 1x is slower. Means are geometric, "
        "over\n"
        "the (count) of kernels that both got right. A tuned column is its platform's best correct setting\n"
        "other than the default. The quick four are triad, reduce, matmul and mandelbrot.\n\n",
        all->contenders[0]->name);
    for (size_t i = 0; i < all->contender_count; i++) {
        const contender *player = all->contenders[i];
        if (column_ran(all, player->column)) fprintf(out, "- %s: %s\n", player->name, player->description);
        for (size_t entry = 0; entry < all->entry_count; entry++) {
            const contest_result *result = &all->results[entry][i];
            if (result->state >= OUTCOME_FAILED)
                fprintf(out, "  - %s %s: %s\n", all->entries[entry].spec->name,
                        result->state == OUTCOME_WRONG ? "is wrong" : "failed", result->message);
        }
    }
}

void contest_print_table(const contest *all, FILE *out)
{
    table self = {.all = all, .out = out};
    list_columns(&self);
    if (self.column_count == 0) return;
    print_header(&self);
    print_entries(&self, false);
    for (size_t i = 0; i < sizeof means / sizeof *means; i++) print_mean(&self, means[i].set, means[i].label);
    print_entries(&self, true);
    print_notes(all, out);
}
