#include "case.h"

/* n is even, so that the picture is whole words. */
static void prepare(workload *work)
{
    work->shape.output_words = (size_t)work->job.n * (size_t)work->job.n / 4;
    add_ints(work, work->shape.output_words, INT32_MAX);
    launch_square(work, work->job.n);
}

static int clamp(int value, int high)
{
    return value < 0 ? 0 : value > high ? high : value;
}

static void reference(const bench_job *job)
{
    const uint8_t *in = job->input[0];
    uint8_t *out = job->output;
    const int n = job->n;
    for (int i = 0; i < n * n; i++) {
        int sum = 17 * in[i];
        for (int k = 0; k < 9; k++)
            sum -= in[clamp(i / n + k / 3 - 1, n - 1) * n + clamp(i % n + k % 3 - 1, n - 1)];
        out[i] = (uint8_t)clamp(sum / 8, 255);
    }
}

const bench_case sharpen_case = {
    .name = "sharpen",
    .sets = SET_FURTHER,
    .timed = {.n = 3000},
    .small = {.n = 54},
    .prepare = prepare,
    .reference = reference,
};
