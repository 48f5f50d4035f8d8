/* Every case against every contender: checks, best times and the table. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "contender.h"

#include <stdio.h>

enum { MAX_CASES = 64 };

typedef struct contest_result {
    outcome state;
    bool loaded;
    double best_seconds; /* 0 until timed */
    char message[MESSAGE_BYTES];
} contest_result;

typedef struct contest {
    bench_entry entries[MAX_CASES];
    contender *contenders[MAX_CONTENDERS]; /* ratios are to the first */
    contest_result results[MAX_CASES][MAX_CONTENDERS];
    size_t entry_count, contender_count;
    bool small;              /* use each case's small size */
    const bench_entry *open; /* only one case is in memory at a time */
    workload work;
} contest;

contest *contest_create(void);
void contest_destroy(contest *all);

/* Readies a contender for contest_time. The first time, that checks its output. */
const contest_result *contest_prepare(contest *all, size_t entry, size_t player);
/* Times one sample and keeps the best. */
bool contest_time(contest *all, size_t entry, size_t player, double *seconds);
/* False where anything but a peer failed or was wrong. */
bool contest_passed(const contest *all);

/* Markdown, with only the rows and columns that ran. */
void contest_print_table(const contest *all, FILE *out);

#endif
