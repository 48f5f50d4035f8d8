#include "case.h"

/* The output must stay zero. */
static void prepare(workload *work)
{
    work->shape.output_words = 1;
    launch_line(work, work->job.n);
}

#define GROUPS(count) .timed = {.n = (count) * 256}, .small = {.n = (count) * 256}, .prepare = prepare

static const bench_case plan_case = {.name = "plan", GROUPS(64), .batch = 1000, .plan_only = true};
static const bench_case one_group_case = {.name = "one_group", GROUPS(1), .batch = 100, .next = &plan_case};
const bench_case empty_case = {.name = "empty", GROUPS(64), .batch = 100, .next = &one_group_case};
