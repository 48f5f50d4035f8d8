#include "case.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "nms_mask.h"
#include "roi_align.h"
#include "seir_sweep.h"
#include "truss_forces.h"

static float between(workload *work, double low, double high)
{
    return (float)(low + (high - low) * erand48(work->random_state));
}

static int below(workload *work, int limit)
{
    return (int)(erand48(work->random_state) * limit);
}

/* This many whole groups along each axis, each of width x height items. */
static void launch_groups(workload *work, size_t across, size_t down, size_t width, size_t height)
{
    work->shape.items[0] = across * width;
    work->shape.items[1] = down * height;
    work->shape.group_size[0] = width;
    work->shape.group_size[1] = height;
}

/* Smooth shading with a little noise. */
static uint8_t shade(workload *work, size_t x, size_t y, size_t channel)
{
    const double wave = sin(0.05 * (double)x + (double)channel) * cos(0.037 * (double)y);
    return (uint8_t)(128 + 100 * wave + between(work, -12, 12));
}

static void prepare_nms_mask(workload *work)
{
    const size_t n = (size_t)work->job.n, blocks = (n + 31) / 32;
    detection *boxes = add_input(work, n * sizeof *boxes);
    for (size_t i = 0; i < n; i++) {
        const int object = below(work, 60);
        detection *box = &boxes[i];
        box->left = (float)(30 + object % 10 * 90 + below(work, 30));
        box->top = (float)(30 + object / 10 * 90 + below(work, 30));
        box->right = box->left + (float)(60 + below(work, 60));
        box->bottom = box->top + (float)(60 + below(work, 60));
        box->label = object % work->job.m;
    }
    work->shape.output_words = n * blocks;
    launch_groups(work, blocks, blocks, 32, 1);
}

const bench_case nms_mask_case = {.name = "nms_mask",
                                  .timed = {4000, 4},
                                  .small = {150, 3},
                                  .prepare = prepare_nms_mask,
                                  .tolerance = {.outliers = 1e-3}};

static void prepare_rope(workload *work)
{
    const size_t n = (size_t)work->job.n, values = n * (size_t)work->job.m * 64;
    add_floats(work, values, -1, 1);
    int32_t *positions = add_input(work, n * sizeof *positions);
    for (size_t i = 0; i < n; i++) positions[i] = (int32_t)(i % 512);
    work->shape.output_words = values;
    launch_line(work, (int)(values / 2));
}

const bench_case rope_case = {.name = "rope",
                              .timed = {2048, 16},
                              .small = {37, 3},
                              .prepare = prepare_rope,
                              .tolerance = {.absolute = 1e-3}};

static void prepare_roi_align(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    add_floats(work, 2 * m * MAP_SIDE * MAP_SIDE, 0, 1);
    region *regions = add_input(work, n * sizeof *regions);
    for (size_t i = 0; i < n; i++) {
        region *r = &regions[i];
        r->image = i >= n / 2;
        r->width = (float)below(work, 22) + 3.5f;
        r->height = (float)below(work, 22) + 3.5f;
        r->x = between(work, 0, MAP_SIDE - r->width);
        r->y = between(work, 0, MAP_SIDE - r->height);
    }
    work->shape.output_words = n * m * POOLED * POOLED;
    launch_line(work, (int)work->shape.output_words);
}

const bench_case roi_align_case = {.name = "roi_align",
                                   .timed = {128, 48},
                                   .small = {9, 3},
                                   .prepare = prepare_roi_align,
                                   .tolerance = {.absolute = 1e-4}};

static void prepare_ising(workload *work)
{
    const size_t sites = (size_t)work->job.n * (size_t)work->job.n;
    int8_t *spins = add_input(work, sites);
    for (size_t i = 0; i < sites; i++) spins[i] = (int8_t)(below(work, 10) < 7 ? 1 : -1);
    work->shape.output_words = sites / 4;
    launch_square(work, work->job.n);
}

const bench_case ising_case = {
    .name = "ising", .timed = {1536, 17}, .small = {42, 3}, .prepare = prepare_ising};

static void prepare_yee_update(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m, cells = n * n * m;
    add_floats(work, 3 * cells, -1, 1);
    add_floats(work, 3 * cells, -1, 1);
    uint8_t *material = add_input(work, cells);
    for (size_t i = 0; i < cells; i++) {
        const size_t x = i % n, y = i / n % n, z = i / (n * n);
        material[i] = (uint8_t)(z < m / 4 ? 1 : z < m / 2 ? (x / 12 + y / 20) % 4 : 0);
    }
    add_floats(work, 2 * 4, 0.3f, 1);
    work->shape.output_words = 3 * cells;
    launch_square(work, work->job.n);
}

const bench_case yee_update_case = {.name = "yee_update",
                                    .timed = {160, 48},
                                    .small = {21, 6},
                                    .prepare = prepare_yee_update,
                                    .tolerance = {.absolute = 1e-5}};

static void prepare_viterbi(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    add_floats(work, 64 * 64, -8, -2);
    add_floats(work, 64 * 20, -6, -1);
    add_ints(work, n * m, 20);
    work->shape.output_words = n * m * 64 / 4;
    launch_groups(work, n, 1, 64, 1);
}

const bench_case viterbi_case = {
    .name = "viterbi", .timed = {128, 32}, .small = {3, 7}, .prepare = prepare_viterbi};

static void add_walks(workload *work, size_t count, size_t samples)
{
    float *walks = add_floats(work, count * samples, -1, 1);
    for (size_t i = 0; i < count * samples; i++)
        if (i % samples != 0) walks[i] += walks[i - 1];
}

static void prepare_time_warp(workload *work)
{
    add_walks(work, (size_t)work->job.n, (size_t)work->job.m);
    add_walks(work, 1, (size_t)work->job.m);
    work->shape.output_words = (size_t)work->job.n;
    launch_line(work, work->job.n);
}

const bench_case time_warp_case = {.name = "time_warp",
                                   .timed = {8192, 64},
                                   .small = {300, 21},
                                   .prepare = prepare_time_warp,
                                   .tolerance = {.relative = 1e-4}};

static void prepare_dirty_image(workload *work)
{
    const size_t m = (size_t)work->job.m;
    float *baselines = add_floats(work, 4 * m, -300, 300);
    for (size_t k = 0; k < m; k++) {
        baselines[4 * k + 2] *= 0.1f;
        baselines[4 * k + 3] = between(work, 0.5, 1);
    }
    add_floats(work, 2 * m, -1, 1);
    work->shape.output_words = (size_t)work->job.n * (size_t)work->job.n;
    launch_square(work, work->job.n);
}

const bench_case dirty_image_case = {.name = "dirty_image",
                                     .timed = {128, 120},
                                     .small = {20, 15},
                                     .prepare = prepare_dirty_image,
                                     .tolerance = {.absolute = 2e-4}};

static void prepare_kaplan_meier(workload *work)
{
    const size_t n = (size_t)work->job.n, patients = n * (size_t)work->job.m;
    int32_t *days = add_input(work, patients * sizeof *days);
    uint8_t *died = add_input(work, patients);
    for (size_t i = 0; i < patients; i++) {
        days[i] = (int32_t)(-900 * log(1 - erand48(work->random_state)));
        died[i] = below(work, 10) < 6;
    }
    work->shape.output_words = n * 256;
    launch_groups(work, n, 1, 256, 1);
}

const bench_case kaplan_meier_case = {.name = "kaplan_meier",
                                      .timed = {256, 5000},
                                      .small = {3, 400},
                                      .prepare = prepare_kaplan_meier,
                                      .tolerance = {.absolute = 1e-6, .relative = 1e-4}};

static void prepare_bc1_encode(workload *work)
{
    const size_t n = (size_t)work->job.n;
    uint8_t *texture = add_input(work, 4 * n * n);
    for (size_t i = 0; i < n * n; i++) {
        for (size_t c = 0; c < 3; c++) texture[4 * i + c] = shade(work, i % n, i / n, c);
        texture[4 * i + 3] = 255;
    }
    work->shape.output_words = n * n / 8;
    launch_square(work, work->job.n / 4);
}

const bench_case bc1_encode_case = {
    .name = "bc1_encode", .timed = {768, 1}, .small = {72, 1}, .prepare = prepare_bc1_encode};

static void prepare_hog_cells(workload *work)
{
    const size_t n = (size_t)work->job.n;
    uint8_t *image = add_input(work, n * n);
    for (size_t i = 0; i < n * n; i++) image[i] = shade(work, i % n, i / n, 0);
    work->shape.output_words = n / 8 * (n / 8) * 9;
    launch_groups(work, n / 8, n / 8, 8, 8);
}

const bench_case hog_cells_case = {.name = "hog_cells",
                                   .timed = {1024, 1},
                                   .small = {40, 1},
                                   .prepare = prepare_hog_cells,
                                   .tolerance = {.absolute = 2e-4}};

static void prepare_wavelet53(workload *work)
{
    const size_t n = (size_t)work->job.n;
    int16_t *samples = add_input(work, n * 512 * sizeof *samples);
    for (size_t i = 0; i < n * 512; i++)
        samples[i] = (int16_t)(1800 * sin(0.03 * (double)i) + between(work, -200, 200));
    work->shape.output_words = n * 256;
    launch_groups(work, n, 1, 256, 1);
}

const bench_case wavelet53_case = {
    .name = "wavelet53", .timed = {4096, 1}, .small = {3, 1}, .prepare = prepare_wavelet53};

/* A slightly deformed lattice, m nodes wide and deep, in which six bars start at each node. */
static void prepare_truss_forces(workload *work)
{
    const int n = work->job.n, m = work->job.m, count = n / 6 + m * m + m + 1;
    const int reach[6] = {1, m, m * m, m + 1, m * m + 1, m * m + m};
    truss_bar *bars = add_input(work, (size_t)n * sizeof *bars);
    float *nodes = add_input(work, (size_t)count * 4 * sizeof *nodes);
    for (int i = 0; i < count; i++) {
        const int place[3] = {i % m, i / m % m, i / (m * m)};
        for (int c = 0; c < 3; c++) nodes[4 * i + c] = (float)place[c] + between(work, -0.05, 0.05);
    }
    for (int i = 0; i < n; i++) {
        truss_bar *bar = &bars[i];
        bar->from = i / 6;
        bar->to = bar->from + reach[i % 6];
        float squares = 0;
        for (int c = 0; c < 3; c++) {
            const float d = nodes[4 * bar->to + c] - nodes[4 * bar->from + c];
            squares += d * d;
        }
        bar->rest_length = sqrtf(squares) * between(work, 0.998, 1.002);
        bar->area = between(work, 1e-3, 4e-3);
        bar->modulus = 2e5f;
        bar->yield_stress = 350;
    }
    work->shape.output_words = 3 * (size_t)count;
    launch_line(work, n);
}

const bench_case truss_forces_case = {.name = "truss_forces",
                                      .timed = {600000, 40},
                                      .small = {700, 5},
                                      .prepare = prepare_truss_forces,
                                      .accumulates = true,
                                      .tolerance = {.absolute = 2e-3, .relative = 1e-4}};

static void prepare_erasure_code(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    uint8_t *data = add_input(work, n * m);
    uint8_t *matrix = add_input(work, 4 * m);
    uint8_t *logs = add_input(work, 256);
    uint8_t *powers = add_input(work, 256);
    for (size_t i = 0; i < n * m; i++) data[i] = (uint8_t)below(work, 256);
    for (unsigned k = 0, x = 1; k < 255; k++) {
        powers[k] = (uint8_t)x;
        logs[x] = (uint8_t)k;
        x = x & 128 ? x << 1 ^ 0x11d : x << 1;
    }
    for (size_t p = 0; p < 4; p++) /* a Cauchy matrix */
        for (size_t s = 0; s < m; s++) matrix[p * m + s] = powers[(255 - logs[(m + p) ^ s]) % 255];
    work->shape.output_words = n;
    launch_line(work, work->job.n);
}

const bench_case erasure_code_case = {
    .name = "erasure_code", .timed = {1 << 17, 10}, .small = {700, 6}, .prepare = prepare_erasure_code};

static void prepare_parse_decimal(workload *work)
{
    const size_t n = (size_t)work->job.n;
    char *text = add_input(work, 16 * n);
    int32_t *offsets = add_input(work, (n + 1) * sizeof *offsets);
    int at = 0;
    for (size_t i = 0; i < n; i++) {
        const int whole = (int)pow(10, between(work, 0, 5.9));
        if (below(work, 50) == 0) {
            at += sprintf(text + at, "n/a");
        } else {
            if (below(work, 5) == 0) text[at++] = ' ';
            if (below(work, 4) == 0) text[at++] = '-';
            if (whole >= 1000)
                at += sprintf(text + at, "%d,%03d", whole / 1000, whole % 1000);
            else
                at += sprintf(text + at, "%d", whole);
            if (below(work, 5) != 0) at += sprintf(text + at, ".%02d", below(work, 100));
        }
        offsets[i + 1] = at;
    }
    work->shape.output_words = n;
    launch_line(work, work->job.n);
}

const bench_case parse_decimal_case = {
    .name = "parse_decimal", .timed = {600000, 1}, .small = {500, 1}, .prepare = prepare_parse_decimal};

static void prepare_seir_sweep(workload *work)
{
    const size_t n = (size_t)work->job.n;
    scenario *scenarios = add_input(work, n * sizeof *scenarios);
    for (size_t i = 0; i < n; i++) {
        scenarios[i].contact_rate = between(work, 0.15, 0.8);
        scenarios[i].incubation_rate = between(work, 0.15, 0.5);
        scenarios[i].recovery_rate = between(work, 0.08, 0.25);
        scenarios[i].first_cases = between(work, 1e-5, 1e-3);
    }
    work->shape.output_words = 2 * n;
    launch_line(work, work->job.n);
}

const bench_case seir_sweep_case = {.name = "seir_sweep",
                                    .timed = {4096, 180},
                                    .small = {300, 20},
                                    .prepare = prepare_seir_sweep,
                                    .tolerance = {.relative = 1e-5}};

static void prepare_pipe_loss(workload *work)
{
    const size_t n = (size_t)work->job.n;
    float *flow = add_floats(work, n, -0.05f, 0.05f);
    for (size_t i = 0; i < n; i++)
        if (below(work, 10) == 0) flow[i] *= 0.005f;
    add_floats(work, n, 0.1f, 0.6f);
    add_floats(work, n, 10, 500);
    add_floats(work, n, 2e-6f, 1e-3f);
    work->shape.output_words = n;
    launch_line(work, work->job.n);
}

const bench_case pipe_loss_case = {.name = "pipe_loss",
                                   .timed = {200000, 30},
                                   .small = {500, 30},
                                   .prepare = prepare_pipe_loss,
                                   .tolerance = {.relative = 1e-5}};

/* Sweeps of a spinning sensor with 64 beams. */
static void prepare_lidar_map(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    float *points = add_input(work, 4 * n * sizeof *points);
    for (size_t i = 0; i < n; i++) {
        const float bearing = 0.003f * (float)(i / 64), elevation = -0.4f + 0.007f * (float)(i % 64);
        float range = between(work, 0.5, 0.12 * (double)m);
        if (elevation < 0) range = fminf(range, between(work, 1.6, 1.75) / -sinf(elevation));
        points[4 * i] = range * cosf(elevation) * cosf(bearing);
        points[4 * i + 1] = range * cosf(elevation) * sinf(bearing);
        points[4 * i + 2] = range * sinf(elevation);
        points[4 * i + 3] = between(work, 0, 1);
    }
    const float mounting[12] = {0.8f, -0.6f, 0, 0.9f, 0.6f, 0.8f, 0, 0.1f, 0, 0, 1, 1.8f};
    float *pose = add_input(work, sizeof mounting);
    for (int k = 0; k < 12; k++) pose[k] = mounting[k];
    work->shape.output_words = 2 * m * m;
    launch_line(work, work->job.n);
}

const bench_case lidar_map_case = {.name = "lidar_map",
                                   .timed = {1 << 20, 512},
                                   .small = {3000, 64},
                                   .prepare = prepare_lidar_map,
                                   .accumulates = true,
                                   .tolerance = {.outliers = 2e-3}};

static void prepare_nmo_stack(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    float *traces = add_floats(work, n * 24 * m, -0.1f, 0.1f);
    for (size_t i = 0; i < n * 24 * m; i++) traces[i] += sinf(0.4f * (float)(i % m));
    float *offsets = add_floats(work, n * 24, -5, 5);
    for (size_t i = 0; i < n * 24; i++) offsets[i] += 50 + 75 * (float)(i % 24);
    float *velocity = add_floats(work, n * m, 1490, 1510);
    for (size_t i = 0; i < n * m; i++) velocity[i] += 2 * (float)(i % m);
    work->shape.output_words = n * m;
    launch_groups(work, (m + 127) / 128, n, 128, 1);
}

const bench_case nmo_stack_case = {.name = "nmo_stack",
                                   .timed = {128, 1000},
                                   .small = {5, 200},
                                   .prepare = prepare_nmo_stack,
                                   .tolerance = {.absolute = 5e-4, .outliers = 2e-3}};

static void prepare_allele_stats(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    uint8_t *genotypes = add_input(work, n * m);
    for (size_t v = 0; v < n; v++) {
        const int percent = 2 + below(work, 48);
        for (size_t p = 0; p < m; p++) {
            int copies = below(work, 100) < percent;
            copies += below(work, 100) < percent;
            genotypes[v * m + p] = (uint8_t)(below(work, 50) == 0 ? 3 : copies);
        }
    }
    work->shape.output_words = 2 * n;
    launch_groups(work, n, 1, 128, 1);
}

const bench_case allele_stats_case = {.name = "allele_stats",
                                      .timed = {3000, 2500},
                                      .small = {5, 300},
                                      .prepare = prepare_allele_stats,
                                      .tolerance = {.absolute = 1e-4, .relative = 1e-4}};
