/* What a benchmark kernel consists of. Kernel NAME is four files in cases/, which the build finds by itself:
 *
 *   NAME.c      defines NAME_case: the sizes, inputs, plain C reference and tolerance
 *   NAME.gw.c   the Gridwork kernel; it takes the inputs, the output, and whichever of `n` and `m` it needs
 *   NAME.cl     the same statements in OpenCL C; it takes the inputs, the output, `n` and `m`
 *   NAME.omp.c  defines NAME_openmp: the same result by whatever algorithm suits a CPU
 *
 * One of the unseen set is only unseen/NAME.gw.c, written with both_languages.h, and a NAME_case in
 * unseen/cases.c. It has no reference: the scalar engine gives the result that the others must match. */
#ifndef BENCH_CASE_H
#define BENCH_CASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_INPUTS = 6 };

typedef struct bench_size {
    int n, m;
} bench_size;

/* The operands of one launch. The output starts as zeros. */
typedef struct bench_job {
    const void *input[MAX_INPUTS];
    void *output;
    int n, m;
} bench_job;

/* A job's extents. */
typedef struct bench_shape {
    size_t items[2];
    size_t group_size[2];
    size_t input_bytes[MAX_INPUTS];
    size_t input_count;
    size_t output_words; /* of 32 bits */
} bench_shape;

typedef struct workload {
    bench_job job; /* its output holds the reference's result */
    bench_shape shape;
    unsigned short random_state[3];
} workload;

/* A float passes within absolute + relative * |expected|. With both zero, words must be equal. */
typedef struct bench_tolerance {
    double absolute, relative;
    double outliers; /* the fraction of words that may fail */
} bench_tolerance;

/* The table gives a geometric mean for each set. */
enum { SET_BASELINE = 1, SET_QUICK = 2, SET_FURTHER = 4, SET_UNSEEN = 8 };

typedef struct bench_case {
    const char *name;
    unsigned sets;
    bench_size timed, small;
    /* Adds the inputs, and sets the launch and the output's size, from job.n and job.m. */
    void (*prepare)(workload *work);
    void (*reference)(const bench_job *job);
    bench_tolerance tolerance;
    bool accumulates;              /* the output is zeroed, untimed, before each launch */
    bool plan_only;                /* time gw_plan_launch, which only Gridwork has */
    int batch;                     /* for work too short to time alone: this many make one sample */
    const struct bench_case *next; /* another case for the same kernel */
} bench_case;

/* ---- For `prepare`. Inputs are numbered in the order of these calls, and are the same on every run. ---- */

/* Zeros, for the case to fill. */
void *add_input(workload *work, size_t bytes);
/* Uniform from low to high. */
float *add_floats(workload *work, size_t count, float low, float high);
/* Uniform from 0 to limit - 1. */
int32_t *add_ints(workload *work, size_t count, int32_t limit);
/* At least this many items, in whole groups of 256 or of 16 x 16. */
void launch_line(workload *work, int items);
void launch_square(workload *work, int side);

#endif
