#include "case.h"
#include "xorshift.h"

#include <math.h>

static void prepare(workload *work)
{
    add_ints(work, (size_t)work->job.n, INT32_MAX);
    work->shape.output_words = (size_t)work->job.n;
    launch_line(work, work->job.n);
}

static void reference(const bench_job *job)
{
    for (int i = 0; i < job->n; i++) {
        uint32_t state = ((const uint32_t *)job->input[0])[i] + 1;
        double growth = 0, sum = 0;
        for (int step = 0; step < job->m; step++) {
            const double radius = sqrt(-2 * log((double)draw(&state)));
            growth += 0.0005 + 0.02 * radius * cos(2 * M_PI * draw(&state));
            sum += 100 * exp(growth);
        }
        ((float *)job->output)[i] = (float)(sum / job->m);
    }
}

const bench_case montecarlo_case = {
    .name = "montecarlo",
    .sets = SET_FURTHER,
    .timed = {.n = 1 << 16, .m = 64},
    .small = {.n = 1000, .m = 5},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.relative = 3e-5}, /* 64 factors, each good to 4 ulp */
};
