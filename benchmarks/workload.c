#include "workload.h"

#include <error.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void *allocate(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory) error(EXIT_FAILURE, 0, "out of memory for %zu bytes", bytes);
    return memory;
}

void *add_input(workload *work, size_t bytes)
{
    const size_t index = work->shape.input_count++;
    if (index == MAX_INPUTS) error(EXIT_FAILURE, 0, "a case may have %d inputs at most", MAX_INPUTS);
    void *input = allocate(bytes);
    work->job.input[index] = input;
    work->shape.input_bytes[index] = bytes;
    return input;
}

float *add_floats(workload *work, size_t count, float low, float high)
{
    float *values = add_input(work, count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = low + (high - low) * (float)erand48(work->random_state);
    return values;
}

int32_t *add_ints(workload *work, size_t count, int32_t limit)
{
    int32_t *values = add_input(work, count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (int32_t)(limit * erand48(work->random_state));
    return values;
}

static void set_axis(workload *work, int axis, int items, size_t group_size)
{
    work->shape.items[axis] = ((size_t)items + group_size - 1) / group_size * group_size;
    work->shape.group_size[axis] = group_size;
}

void launch_line(workload *work, int items)
{
    set_axis(work, 0, items, 256);
    set_axis(work, 1, 1, 1);
}

void launch_square(workload *work, int side)
{
    set_axis(work, 0, side, 16);
    set_axis(work, 1, side, 16);
}

workload workload_create(const bench_case *spec, bench_size size)
{
    workload work = {.job = {.n = size.n, .m = size.m}, .random_state = {1, 2, 3}};
    spec->prepare(&work);
    work.job.output = allocate(work.shape.output_words * sizeof(int32_t));
    if (spec->reference) spec->reference(&work.job);
    return work;
}

void workload_destroy(workload *work)
{
    for (size_t i = 0; i < work->shape.input_count; i++) free((void *)work->job.input[i]);
    free(work->job.output);
    *work = (workload){0};
}

static double word_at(const void *words, size_t index, bool is_float)
{
    return is_float ? (double)((const float *)words)[index] : (double)((const int32_t *)words)[index];
}

bool workload_accepts(const workload *work, bench_tolerance tolerance, const void *output,
                      char message[MESSAGE_BYTES])
{
    const bool is_float = tolerance.absolute > 0 || tolerance.relative > 0;
    const size_t words = work->shape.output_words;
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < words; i++) {
        const double got = word_at(output, i, is_float), want = word_at(work->job.output, i, is_float);
        const bool close = fabs(got - want) <= tolerance.absolute + tolerance.relative * fabs(want);
        if (!close && wrong++ == 0) first = i;
    }
    if ((double)wrong <= tolerance.outliers * (double)words) return true;
    snprintf(message, MESSAGE_BYTES, "%zu of %zu values differ; value %zu is %.10g, not %.10g", wrong, words,
             first, word_at(output, first, is_float), word_at(work->job.output, first, is_float));
    return false;
}
