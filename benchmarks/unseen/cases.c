#include "case.h"

#include <math.h>
#include <stdlib.h>

#include "equalizer.h"
#include "evaporation.h"
#include "plasticity.h"

#define N ((size_t)work->job.n)
#define M ((size_t)work->job.m)

static double between(workload *work, double low, double high)
{
    return low + (high - low) * erand48(work->random_state);
}

static float betweenf(workload *work, double low, double high)
{
    return (float)between(work, low, high);
}

static int below(workload *work, int limit)
{
    return (int)between(work, 0, limit);
}

static void launch_groups(workload *work, size_t groups, size_t size)
{
    work->shape.items[0] = groups * size;
    work->shape.group_size[0] = size;
    work->shape.items[1] = work->shape.group_size[1] = 1;
}

static void launch_image(workload *work, size_t width, size_t height)
{
    work->shape.items[0] = (width + 15) / 16 * 16;
    work->shape.items[1] = (height + 15) / 16 * 16;
    work->shape.group_size[0] = work->shape.group_size[1] = 16;
}

/* A textured scene, from -1 to 1. */
static double scene(double x, double y)
{
    return 0.4 * sin(0.021 * x + 0.013 * y) + 0.3 * sin(0.31 * x) * cos(0.27 * y) +
           0.3 * cos(0.11 * x - 0.17 * y);
}

static void prepare_tonemap(workload *work)
{
    float *hdr = add_input(work, N * M * 4 * sizeof *hdr);
    for (size_t y = 0; y < M; y++)
        for (size_t x = 0; x < N; x++) {
            float *p = hdr + 4 * (y * N + x);
            double light = 0.1 * exp(5 * scene((double)x, (double)y));
            for (int c = 0; c < 3; c++) p[c] = (float)(light * between(work, 0.7, 1.3));
            p[3] = 1;
        }
    add_floats(work, 1, 0.3f, 0.7f);
    work->shape.output_words = N * M * 4;
    launch_image(work, N, M);
}

const bench_case tonemap_case = {.name = "tonemap",
                                 .timed = {960, 540},
                                 .small = {50, 35},
                                 .prepare = prepare_tonemap,
                                 .tolerance = {.absolute = 2e-5, .relative = 1e-4}};

static void prepare_flatten_layers(workload *work)
{
    uint8_t *layers = add_input(work, N * M * 4);
    for (size_t layer = 0; layer < M; layer++)
        for (size_t i = 0; i < N; i++) {
            uint8_t *p = layers + 4 * (layer * N + i);
            for (int c = 0; c < 3; c++) p[c] = (uint8_t)below(work, 256);
            double alpha = layer ? 150 + 500 * sin(0.013 * (double)i + 1.7 * (double)layer) : 255;
            p[3] = (uint8_t)fmin(fmax(alpha, 0), 255);
        }
    int32_t *modes = add_input(work, M * sizeof *modes);
    int32_t *opacity = add_input(work, M * sizeof *opacity);
    for (size_t layer = 0; layer < M; layer++) {
        modes[layer] = (int32_t)(layer % 4);
        opacity[layer] = 128 + below(work, 128);
    }
    work->shape.output_words = N;
    launch_line(work, work->job.n);
}

const bench_case flatten_layers_case = {
    .name = "flatten_layers", .timed = {640 * 480, 6}, .small = {700, 5}, .prepare = prepare_flatten_layers};

static void prepare_jump_flood(workload *work)
{
    const int n = work->job.n, m = work->job.m, count = n * n / (6 * m * m) + 1;
    int32_t *owner = add_input(work, N * N * sizeof *owner);
    const int32_t *seeds = add_ints(work, 2 * (size_t)count, n);
    for (int i = 0; i < n * n; i++) owner[i] = -1;
    /* Midway through a flood, each seed is known to cells around it. */
    for (int s = 0; s < count; s++)
        for (int y = seeds[2 * s + 1] - m; y <= seeds[2 * s + 1] + m; y++)
            for (int x = seeds[2 * s] - m; x <= seeds[2 * s] + m; x++)
                if (x >= 0 && x < n && y >= 0 && y < n) owner[y * n + x] = s;
    work->shape.output_words = N * N;
    launch_square(work, n);
}

const bench_case jump_flood_case = {
    .name = "jump_flood", .timed = {768, 8}, .small = {45, 2}, .prepare = prepare_jump_flood};

static void prepare_equalizer(workload *work)
{
    int16_t *pcm = add_input(work, N * M * sizeof *pcm);
    for (size_t i = 0; i < N * M; i++)
        pcm[i] = (int16_t)(9000 * sin(0.07 * (double)i) + between(work, -4000, 4000));
    biquad *bands = add_input(work, N * EQ_BANDS * sizeof *bands);
    for (size_t i = 0; i < N * EQ_BANDS; i++) {
        double w = 0.04 * pow(2.5, (double)(i % EQ_BANDS)) * between(work, 0.8, 1.2);
        double gain = pow(10, between(work, -6, 6) / 40), alpha = sin(w) / 2, a0 = 1 + alpha / gain;
        bands[i].b0 = (float)((1 + alpha * gain) / a0);
        bands[i].b1 = bands[i].a1 = (float)(-2 * cos(w) / a0);
        bands[i].b2 = (float)((1 - alpha * gain) / a0);
        bands[i].a2 = (float)((1 - alpha / gain) / a0);
    }
    work->shape.output_words = N * M;
    launch_groups(work, (N + 63) / 64, 64);
}

const bench_case equalizer_case = {.name = "equalizer",
                                   .timed = {2048, 480},
                                   .small = {70, 50},
                                   .prepare = prepare_equalizer,
                                   .tolerance = {.absolute = 3e-4, .relative = 1e-4}};

static void prepare_ldpc_checks(workload *work)
{
    int32_t *first = add_input(work, (N + 1) * sizeof *first);
    for (size_t c = 0; c < N; c++) first[c + 1] = first[c] + 6 + below(work, 3);
    int32_t *bits = add_input(work, (size_t)first[N] * sizeof *bits);
    for (size_t c = 0; c < N; c++) {
        int degree = first[c + 1] - first[c], band = 2 * work->job.n / degree;
        for (int k = 0; k < degree; k++) bits[first[c] + k] = k * band + below(work, band);
    }
    add_floats(work, 2 * N * M, -8, 8);
    add_floats(work, (size_t)first[N] * M, -2, 2);
    work->shape.output_words = (size_t)first[N] * M;
    launch_line(work, work->job.n * work->job.m);
}

const bench_case ldpc_checks_case = {.name = "ldpc_checks",
                                     .timed = {972, 320},
                                     .small = {60, 7},
                                     .prepare = prepare_ldpc_checks,
                                     .tolerance = {.absolute = 1e-6, .relative = 1e-6}};

static void prepare_kmer_bloom(workload *work)
{
    char *reads = add_input(work, N * M);
    for (size_t i = 0; i < N * M; i++) reads[i] = "ACGTN"[below(work, 400) ? below(work, 4) : 4];
    work->shape.output_words = (1u << 24) / 32;
    launch_line(work, work->job.n);
}

const bench_case kmer_bloom_case = {.name = "kmer_bloom",
                                    .timed = {8192, 100},
                                    .small = {300, 40},
                                    .prepare = prepare_kmer_bloom,
                                    .accumulates = true};

static void prepare_evaporation(workload *work)
{
    weather_day *weather = add_input(work, N * M * sizeof *weather);
    for (size_t i = 0; i < N * M; i++) {
        weather[i].t_min = betweenf(work, -5, 22);
        weather[i].t_max = weather[i].t_min + betweenf(work, 3, 16);
        weather[i].humidity = betweenf(work, 0.2, 0.95);
        weather[i].wind = betweenf(work, 0.3, 8);
        weather[i].radiation = betweenf(work, -1, 20);
    }
    add_floats(work, N, 0, 2500);
    work->shape.output_words = N * M;
    launch_line(work, work->job.n * work->job.m);
}

const bench_case evaporation_case = {.name = "evaporation",
                                     .timed = {18000, 30},
                                     .small = {110, 7},
                                     .prepare = prepare_evaporation,
                                     .tolerance = {.absolute = 2e-5, .relative = 1e-4}};

static void prepare_plasticity(workload *work)
{
    material_point *points = add_input(work, N * sizeof *points);
    double *strain = add_input(work, 6 * N * sizeof *strain);
    metal *metals = add_input(work, 3 * sizeof *metals);
    metals[0] = (metal){80e3, 160e3, 250, 200, 0.2};
    metals[1] = (metal){26e3, 70e3, 180, 120, 0.15};
    metals[2] = (metal){45e3, 130e3, 120, 300, 0.35};
    for (size_t i = 0; i < N; i++) {
        double load = 0.6 + 0.5 * sin(0.01 * (double)i);
        for (size_t k = 0; k < 6; k++) {
            points[i].stress[k] = load * between(work, -90, 90);
            strain[6 * i + k] = load * between(work, -0.003, 0.003);
        }
        points[i].plastic_strain = load * between(work, 0, 0.01);
        points[i].material = (int)(3 * i / N);
        points[i].element = (int)(i / 8);
    }
    work->shape.output_words = 6 * N;
    launch_line(work, work->job.n);
}

const bench_case plasticity_case = {.name = "plasticity",
                                    .timed = {200000, 20},
                                    .small = {500, 20},
                                    .prepare = prepare_plasticity,
                                    .tolerance = {.absolute = 1e-4, .relative = 1e-5}};

static void prepare_expert_gates(workload *work)
{
    add_floats(work, N * M, -4, 4);
    add_floats(work, M, -0.2f, 0.2f);
    work->shape.output_words = N * M;
    launch_line(work, work->job.n);
}

const bench_case expert_gates_case = {.name = "expert_gates",
                                      .timed = {1 << 16, 64},
                                      .small = {300, 12},
                                      .prepare = prepare_expert_gates,
                                      .tolerance = {.absolute = 1e-7, .relative = 1e-5}};

static void prepare_split_dates(workload *work)
{
    int64_t *stamps = add_input(work, N * sizeof *stamps);
    for (size_t i = 0; i < N; i++) stamps[i] = (int64_t)between(work, 0.9e12, 1.8e12);
    work->shape.output_words = 4 * N;
    launch_line(work, work->job.n);
}

const bench_case split_dates_case = {
    .name = "split_dates", .timed = {600000, 330}, .small = {700, 60}, .prepare = prepare_split_dates};

static void prepare_golf_carry(workload *work)
{
    float *shots = add_input(work, 4 * N * sizeof *shots);
    for (size_t i = 0; i < N; i++) {
        shots[4 * i] = betweenf(work, 35, 75);
        shots[4 * i + 1] = betweenf(work, 0.15, 0.45);
        shots[4 * i + 2] = betweenf(work, -0.1, 0.1);
        shots[4 * i + 3] = betweenf(work, 200, 700);
    }
    add_floats(work, 2 * N, -5, 5);
    work->shape.output_words = 2 * N;
    launch_line(work, work->job.n);
}

const bench_case golf_carry_case = {.name = "golf_carry",
                                    .timed = {8192, 1000},
                                    .small = {100, 1000},
                                    .prepare = prepare_golf_carry,
                                    .tolerance = {.absolute = 5e-3, .relative = 1e-4}};

/* A height field, m cells wide. */
static void prepare_vertex_normals(workload *work)
{
    const int m = work->job.m;
    const size_t vertices = (M + 1) * (N / (2 * M) + 2);
    float *positions = add_input(work, 3 * vertices * sizeof *positions);
    for (size_t v = 0; v < vertices; v++) {
        double x = (double)(v % (M + 1)), y = (double)(v / (M + 1));
        positions[3 * v] = (float)(x + between(work, -0.2, 0.2));
        positions[3 * v + 1] = (float)(y + between(work, -0.2, 0.2));
        positions[3 * v + 2] = (float)(5 * scene(x, y));
    }
    int32_t *indices = add_input(work, 3 * N * sizeof *indices);
    for (int t = 0; t < work->job.n; t++) {
        int corner = t / 2 / m * (m + 1) + t / 2 % m;
        indices[3 * t] = corner;
        indices[3 * t + 1] = corner + (t % 2 ? m + 2 : 1);
        indices[3 * t + 2] = corner + (t % 2 ? m + 1 : m + 2);
    }
    work->shape.output_words = 3 * vertices;
    launch_line(work, work->job.n);
}

const bench_case vertex_normals_case = {.name = "vertex_normals",
                                        .timed = {400000, 500},
                                        .small = {600, 15},
                                        .prepare = prepare_vertex_normals,
                                        .accumulates = true,
                                        .tolerance = {.absolute = 1e-5, .relative = 1e-5}};

static void prepare_wave_packet(workload *work)
{
    add_floats(work, N * N * M, -1, 1);
    add_floats(work, N * N * M, -1, 1);
    add_floats(work, N * N * M, 0, 10);
    work->shape.output_words = N * N * M;
    launch_line(work, work->job.n * work->job.n * work->job.m);
}

const bench_case wave_packet_case = {.name = "wave_packet",
                                     .timed = {120, 80},
                                     .small = {11, 7},
                                     .prepare = prepare_wave_packet,
                                     .tolerance = {.absolute = 1e-6, .relative = 1e-5}};

static void prepare_terrain_noise(workload *work)
{
    int32_t *permutation = add_input(work, 256 * sizeof *permutation);
    for (int i = 0; i < 256; i++) {
        int j = below(work, i + 1);
        permutation[i] = permutation[j];
        permutation[j] = i;
    }
    work->shape.output_words = N * N;
    launch_square(work, work->job.n);
}

const bench_case terrain_noise_case = {.name = "terrain_noise",
                                       .timed = {416, 6},
                                       .small = {40, 4},
                                       .prepare = prepare_terrain_noise,
                                       .tolerance = {.absolute = 3e-5, .relative = 1e-5}};

static void prepare_optical_flow(workload *work)
{
    for (int frame = 0; frame < 2; frame++) {
        uint8_t *image = add_input(work, N * M);
        for (size_t y = 0; y < M; y++)
            for (size_t x = 0; x < N; x++) {
                double v = scene((double)x - 0.7 * frame, (double)y + 0.4 * frame);
                image[y * N + x] = (uint8_t)(128 + 115 * v + between(work, -4, 4));
            }
    }
    work->shape.output_words = 2 * N * M;
    launch_image(work, N, M);
}

const bench_case optical_flow_case = {.name = "optical_flow",
                                      .timed = {640, 360},
                                      .small = {52, 37},
                                      .prepare = prepare_optical_flow,
                                      .tolerance = {.absolute = 1e-3, .relative = 1e-3, .outliers = 1e-4}};

static void prepare_periodogram(workload *work)
{
    double *times = add_input(work, M * sizeof *times);
    double *flux = add_input(work, M * sizeof *flux);
    double *omega = add_input(work, N * sizeof *omega);
    double now = 0, mean = 0;
    for (size_t j = 0; j < M; j++) {
        times[j] = now += between(work, 0.05, 2);
        flux[j] = 0.3 * sin(4.1 * now) + between(work, -0.1, 0.1);
        mean += flux[j] / work->job.m;
    }
    for (size_t j = 0; j < M; j++) flux[j] -= mean;
    for (size_t f = 0; f < N; f++) omega[f] = 0.05 + 12.0 * (double)f / work->job.n;
    work->shape.output_words = N;
    launch_line(work, work->job.n);
}

const bench_case periodogram_case = {.name = "periodogram",
                                     .timed = {6144, 320},
                                     .small = {270, 270},
                                     .prepare = prepare_periodogram,
                                     .tolerance = {.absolute = 1e-8, .relative = 1e-5}};

static void prepare_quantize_rows(workload *work)
{
    float *in = add_floats(work, N * M, -1, 1);
    for (size_t i = 0; i < N * M; i++) in[i] *= betweenf(work, 0, below(work, 200) ? 2 : 10);
    work->shape.output_words = N * (M / 4 + 1);
    launch_groups(work, N, 128);
}

const bench_case quantize_rows_case = {.name = "quantize_rows",
                                       .timed = {2048, 2048},
                                       .small = {9, 300},
                                       .prepare = prepare_quantize_rows,
                                       .tolerance = {.outliers = 1e-3}};

static void prepare_haralick(workload *work)
{
    uint16_t *image = add_input(work, N * N * sizeof *image);
    for (size_t y = 0; y < N; y++)
        for (size_t x = 0; x < N; x++)
            image[y * N + x] =
                (uint16_t)(2048 + 1600 * scene((double)x, (double)y) + between(work, -400, 400));
    work->shape.output_words = 4 * (N / M) * (N / M);
    launch_image(work, N / M * 16, N / M * 16);
}

const bench_case haralick_case = {.name = "haralick",
                                  .timed = {1536, 32},
                                  .small = {60, 20},
                                  .prepare = prepare_haralick,
                                  .tolerance = {.absolute = 1e-6, .relative = 1e-4}};

/* m is the mean length of a run. */
static void prepare_run_lengths(workload *work)
{
    int32_t *column = add_input(work, N * sizeof *column);
    for (size_t i = 0; i < N; i++)
        column[i] = i && below(work, work->job.m) ? column[i - 1] : below(work, 1000);
    work->shape.output_words = (N + 255) / 256 * 513;
    launch_line(work, work->job.n);
}

const bench_case run_lengths_case = {
    .name = "run_lengths", .timed = {1000000, 8}, .small = {900, 5}, .prepare = prepare_run_lengths};

static void prepare_knapsack(workload *work)
{
    int32_t *weights = add_ints(work, N * M, 60);
    int32_t *values = add_ints(work, N * M, 100);
    for (size_t i = 0; i < N * M; i++) {
        weights[i] += 1;
        values[i] += 2 * weights[i];
    }
    work->shape.output_words = N * 512;
    launch_groups(work, N, 128);
}

const bench_case knapsack_case = {
    .name = "knapsack", .timed = {400, 50}, .small = {5, 23}, .prepare = prepare_knapsack};
