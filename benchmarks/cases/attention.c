#include "case.h"

#include <math.h>

enum { DEPTH = 32 };

static void prepare(workload *work)
{
    work->shape.output_words = (size_t)work->job.n * DEPTH;
    add_floats(work, work->shape.output_words, -2, 2);
    add_floats(work, (size_t)work->job.m * DEPTH, -2, 2);
    add_floats(work, (size_t)work->job.m * DEPTH, -1, 1);
    launch_line(work, work->job.n);
}

static void reference(const bench_job *job)
{
    const float *queries = job->input[0], *keys = job->input[1], *values = job->input[2];
    float *out = job->output;
    for (int i = 0; i < job->n; i++) {
        double mixed[DEPTH] = {0}, total = 0;
        for (int j = 0; j < job->m; j++) {
            double score = 0;
            for (int d = 0; d < DEPTH; d++) score += (double)queries[i * DEPTH + d] * keys[j * DEPTH + d];
            const double share = exp(score / sqrt(DEPTH));
            for (int d = 0; d < DEPTH; d++) mixed[d] += share * values[j * DEPTH + d];
            total += share;
        }
        for (int d = 0; d < DEPTH; d++) out[i * DEPTH + d] = (float)(mixed[d] / total);
    }
}

const bench_case attention_case = {
    .name = "attention",
    .sets = SET_FURTHER,
    .timed = {.n = 4096, .m = 512},
    .small = {.n = 256, .m = 128},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.absolute = 2e-5}, /* a weighted mean of 512 values below 1 */
};
