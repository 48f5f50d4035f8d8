/* What `gridwork compare` found: a column of timings for each device, and the verdicts on them. */
#ifndef GW_COMPARE_RESULTS_H
#define GW_COMPARE_RESULTS_H

#include "support.h"

#include <stdint.h>

/* In the order shown. A kernel or a copy is measured by the call, and the others by their sum in a run. */
typedef enum work_kind { WORK_KERNEL, WORK_COPY, WORK_LOAD, WORK_TOTAL, WORK_KINDS } work_kind;
extern const char *const work_kind_names[WORK_KINDS];
extern const char *const work_kind_titles[WORK_KINDS];

/* One piece of work on one device. Times are in seconds. */
typedef struct timing {
    work_kind kind;
    const char *name, *file, *variant;
    /* Of gwcc's --prefix. It is NULL in a baseline that does not tell builds apart, and POOLED in the sum of
     * several builds that such a timing is set against. */
    const char *prefix;
    const char *engine, *group_size; /* of a kernel's first launch */
    double calls, bytes, total;      /* in a run */
    double median;
    double spread; /* half the distance between the quartiles, over the median */
    double first;  /* a run's first call */
    double *run_medians, *run_means;
    size_t run_count;
} timing;

#define POOLED "*"
bool is_pooled(const timing *cell);

/* Events that are too short to draw apart share a span. */
typedef struct span {
    const char *name; /* NULL where they differ */
    const char *category;
    double start, end; /* from the run's first event */
    uint64_t count;
    size_t lane;
} span;

typedef struct column {
    const char *label;
    const char *device, *product, *target, *like;
    const char *host, *date;
    string_list command;
    const char *source; /* the baseline file that it came from; NULL where it was measured now */
    size_t runs;
    timing *timings;
    size_t timing_count;
    const char *failure;     /* NULL where every run succeeded */
    const char *last_output; /* of the run that failed */
    bool timed_out;
    string_list notes;

    span *spans; /* of one run */
    size_t span_count;
    string_list lanes;
} column;

typedef struct row {
    work_kind kind;
    const char *label;
    const timing **cells; /* one for each column, NULL where it has none */
    bool spans_builds;    /* which have rows of their own too */
} row;

typedef struct slowdown {
    const row *row;
    size_t before, after; /* columns */
    double ratio;
    const char *text;
} slowdown;

typedef enum agreement { RESULTS_AGREE, RESULTS_DIFFER, LAUNCHES_DIFFER, NOT_VERIFIED } agreement;

/* The first element that differs after a launch. */
typedef struct difference {
    const char *kernel, *argument;
    const char *member; /* ".position[2]", or "" */
    int64_t index;
    const char *values[2];
    uint64_t count, of;
} difference;

typedef struct verdict {
    const char *labels[2];
    agreement outcome;
    uint64_t launches; /* that were compared, the one at fault included */
    bool has_compared_output;
    difference first; /* for RESULTS_DIFFER */
    const char *summary;
    string_list details;
} verdict;

typedef struct results {
    string_list command;
    column *columns;
    size_t column_count;
    size_t reference; /* the column that ratios are to */
    row *rows;
    size_t row_count;
    slowdown *slowdowns;
    size_t slowdown_count;
    string_list baseline_notes;
    verdict *verdicts;
    size_t verdict_count;
} results;

/* Lines the columns' timings up in rows. */
void arrange_rows(results *all);
/* A cell's median over the reference column's; 0 where either is missing. */
double ratio_of(const results *all, const row *line, size_t column_index);
/* Below 0 where the cell is faster than the reference by more than their spreads, above 0 where slower. */
int standing_of(const results *all, const row *line, size_t column_index);
/* What the column's times are of: "AMD EPYC, standing in for sm_90". */
const char *describe_hardware(const column *described);
/* A column's own notes, and where it ran a kernel in a way that its name does not show. */
string_list notes_on(const results *all, size_t column_index);
/* Says what the spreads and ratios mean. */
const char *legend_text(const results *all);
/* What the verdict's summary follows. */
const char *verdict_title(const verdict *found);

/* Three digits and a unit: "12.3 us". */
const char *time_text(double seconds);
const char *ratio_text(double ratio);
const char *spread_text(const timing *cell);
const char *calls_text(const timing *cell);
/* Quoted, so that a shell would read the same words. */
const char *command_text(const string_list *command);

#endif
