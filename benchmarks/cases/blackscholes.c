#include "case.h"

#include <math.h>

static void prepare(workload *work)
{
    const size_t n = (size_t)work->job.n;
    add_floats(work, n, 5, 30);
    add_floats(work, n, 1, 100);
    add_floats(work, n, 0.25f, 10);
    work->shape.output_words = 2 * n;
    launch_line(work, work->job.n);
}

static double normal_cdf(double d)
{
    return erfc(-d * M_SQRT1_2) / 2;
}

static void reference(const bench_job *job)
{
    const float *price = job->input[0], *strike = job->input[1], *years = job->input[2];
    float *call = job->output, *put = call + job->n;
    for (int i = 0; i < job->n; i++) {
        const double s = price[i], t = years[i], spread = 0.3 * sqrt(t);
        const double d = (log(s / strike[i]) + 0.065 * t) / spread, discounted = strike[i] * exp(-0.02 * t);
        const double value = s * normal_cdf(d) - discounted * normal_cdf(d - spread);
        call[i] = (float)value;
        put[i] = (float)(value - s + discounted);
    }
}

const bench_case blackscholes_case = {
    .name = "blackscholes",
    .sets = SET_BASELINE,
    .timed = {.n = 1 << 21},
    .small = {.n = 1000},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.absolute = 1e-4}, /* differences of terms up to 100, each good to a few parts in 1e7 */
};
