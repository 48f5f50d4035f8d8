#include "case.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "forest_predict.h"
#include "frustum_cull.h"
#include "hodgkin_huxley.h"
#include "sales_by_region.h"

static double draw_between(workload *work, double low, double high)
{
    return low + (high - low) * erand48(work->random_state);
}

static int draw_below(workload *work, int limit)
{
    return (int)draw_between(work, 0, limit);
}

/* At least width x height items, in whole groups. */
static void launch_groups_of(workload *work, size_t width, size_t height, size_t group_x, size_t group_y)
{
    work->shape.items[0] = (width + group_x - 1) / group_x * group_x;
    work->shape.items[1] = (height + group_y - 1) / group_y * group_y;
    work->shape.group_size[0] = group_x;
    work->shape.group_size[1] = group_y;
}

/* A noisy, rolling field, between 0 and 1. */
static double rolling_field(workload *work, size_t x, size_t y)
{
    const double u = (double)x, v = (double)y;
    return 0.5 + 0.3 * sin(u * 0.013) * cos(v * 0.017) + 0.15 * sin(u * 0.11 + v * 0.07) +
           draw_between(work, -0.02, 0.02);
}

static void prepare_demosaic(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    uint16_t *raw = add_input(work, n * m * sizeof *raw);
    for (size_t i = 0; i < n * m; i++)
        raw[i] = (uint16_t)(rolling_field(work, i % n, i / n) * ((i % n + i / n) % 2 ? 4095 : 2800));
    uint8_t *curve = add_input(work, 4096);
    for (int i = 0; i < 4096; i++) curve[i] = (uint8_t)(255 * pow(i / 4095.0, 1 / 2.2) + 0.5);
    work->shape.output_words = n * m;
    launch_groups_of(work, n, m, 16, 16);
}

const bench_case demosaic_case = {
    .name = "demosaic", .timed = {1920, 1080}, .small = {70, 38}, .prepare = prepare_demosaic};

static void prepare_jpeg_dct(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    uint8_t *image = add_input(work, n * m);
    for (size_t i = 0; i < n * m; i++) image[i] = (uint8_t)(255 * rolling_field(work, i % n, i / n));
    float *basis = add_input(work, 64 * sizeof *basis);
    int32_t *quant = add_input(work, 64 * sizeof *quant);
    for (int u = 0; u < 8; u++)
        for (int k = 0; k < 8; k++) {
            basis[u * 8 + k] = (float)((u ? 0.5 : sqrt(0.125)) * cos((2 * k + 1) * u * M_PI / 16));
            quant[u * 8 + k] = 11 + 3 * (u + k);
        }
    work->shape.output_words = n * m / 2;
    launch_groups_of(work, n, m, 8, 8);
}

const bench_case jpeg_dct_case = {.name = "jpeg_dct",
                                  .timed = {1920, 1080},
                                  .small = {96, 64},
                                  .prepare = prepare_jpeg_dct,
                                  .tolerance = {.outliers = 2e-3}};

static void prepare_fir_decimate(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    add_floats(work, 2 * (4 * n + m), -1, 1);
    float *taps = add_input(work, m * sizeof *taps);
    for (size_t k = 0; k < m; k++) {
        const double t = (double)k - (double)(m - 1) / 2;
        const double window = 0.54 + 0.46 * cos(2 * M_PI * t / (double)(m - 1));
        taps[k] = (float)(window * (2 * k == m - 1 ? 0.25 : sin(M_PI * t / 4) / (M_PI * t)));
    }
    work->shape.output_words = 2 * n;
    launch_line(work, work->job.n);
}

const bench_case fir_decimate_case = {.name = "fir_decimate",
                                      .timed = {200000, 63},
                                      .small = {300, 15},
                                      .prepare = prepare_fir_decimate,
                                      .tolerance = {.absolute = 1e-5, .relative = 1e-5}};

static void prepare_sph_density(workload *work)
{
    const int n = work->job.n, m = work->job.m, cells = m * m * m;
    float *pos = add_input(work, (size_t)n * 4 * sizeof *pos);
    int32_t *start = add_input(work, (size_t)(cells + 1) * sizeof *start);
    for (int i = 0; i < n; i++) start[1 + draw_below(work, cells)]++;
    for (int c = 0; c < cells; c++) {
        start[c + 1] += start[c];
        const int corner[3] = {c % m, c / m % m, c / (m * m)};
        for (int i = start[c]; i < start[c + 1]; i++) {
            for (int k = 0; k < 3; k++)
                pos[4 * i + k] = (float)((corner[k] + draw_between(work, 0.001, 0.999)) / m);
            pos[4 * i + 3] = 1000.0f / (float)n;
        }
    }
    work->shape.output_words = (size_t)n;
    launch_line(work, n);
}

const bench_case sph_density_case = {.name = "sph_density",
                                     .timed = {32000, 16},
                                     .small = {300, 4},
                                     .prepare = prepare_sph_density,
                                     .tolerance = {.relative = 1e-4}};

static void prepare_flow_direction(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    float *dem = add_input(work, n * m * sizeof *dem);
    for (size_t i = 0; i < n * m; i++) {
        const double height = 600 * rolling_field(work, i % n, i / n) - 90;
        dem[i] = height < 0 ? -9999.0f : (float)height;
    }
    work->shape.output_words = n * m;
    launch_groups_of(work, n, m, 16, 16);
}

const bench_case flow_direction_case = {
    .name = "flow_direction", .timed = {1000, 900}, .small = {50, 37}, .prepare = prepare_flow_direction};

/* Grows a random tree from nodes[*used] on, and gives its root. */
static int grow_random_tree(workload *work, tree_node *nodes, int *used, int depth)
{
    const int index = (*used)++;
    tree_node *node = &nodes[index];
    if (depth == 8 || (depth >= 3 && draw_below(work, 5) == 0)) {
        node->feature = -1;
        node->value = (float)draw_between(work, -0.3, 0.3);
    } else {
        node->feature = draw_below(work, FOREST_FEATURES);
        node->value = (float)draw_between(work, 0.15, 0.85);
        node->left = grow_random_tree(work, nodes, used, depth + 1);
        node->right = grow_random_tree(work, nodes, used, depth + 1);
    }
    return index;
}

static void prepare_forest_predict(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    add_floats(work, n * FOREST_FEATURES, 0, 1);
    tree_node *nodes = add_input(work, m * 511 * sizeof *nodes);
    int32_t *roots = add_input(work, m * sizeof *roots);
    int used = 0;
    for (size_t t = 0; t < m; t++) roots[t] = grow_random_tree(work, nodes, &used, 0);
    work->shape.output_words = n;
    launch_line(work, work->job.n);
}

const bench_case forest_predict_case = {.name = "forest_predict",
                                        .timed = {20000, 60},
                                        .small = {300, 5},
                                        .prepare = prepare_forest_predict,
                                        .tolerance = {.relative = 1e-5}};

static void prepare_cross_entropy(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    add_floats(work, n * m, -6, 6);
    add_ints(work, n, work->job.m);
    work->shape.output_words = n;
    launch_groups_of(work, n * 128, 1, 128, 1);
}

const bench_case cross_entropy_case = {.name = "cross_entropy",
                                       .timed = {4096, 1000},
                                       .small = {9, 200},
                                       .prepare = prepare_cross_entropy,
                                       .tolerance = {.absolute = 1e-5, .relative = 1e-5}};

static void prepare_embedding_grad(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m, words = n / 2;
    int32_t *tokens = add_input(work, n * sizeof *tokens);
    for (size_t i = 0; i < n; i++) /* Zipf's law, in sequences of 128 with padded ends */
        tokens[i] = i % 128 >= 116 ? 0 : (int32_t)pow((double)(words - 1), draw_between(work, 0, 1));
    add_floats(work, n * m, -0.01f, 0.01f);
    work->shape.output_words = words * m;
    launch_line(work, work->job.n * work->job.m);
}

const bench_case embedding_grad_case = {.name = "embedding_grad",
                                        .timed = {16384, 192},
                                        .small = {140, 24},
                                        .prepare = prepare_embedding_grad,
                                        .accumulates = true,
                                        .tolerance = {.absolute = 1e-4, .relative = 1e-4}};

static void prepare_adam_update(workload *work)
{
    const size_t n = (size_t)work->job.n;
    add_floats(work, n, -0.5f, 0.5f);
    add_floats(work, n, -1.2f, 1.2f);
    add_floats(work, n, -0.2f, 0.2f);
    add_floats(work, n, 0.001f, 0.3f);
    work->shape.output_words = 3 * n;
    launch_line(work, work->job.n);
}

const bench_case adam_update_case = {.name = "adam_update",
                                     .timed = {1500000, 200},
                                     .small = {700, 10},
                                     .prepare = prepare_adam_update,
                                     .tolerance = {.absolute = 1e-6, .relative = 1e-5}};

static void prepare_hough_lines(workload *work)
{
    const int n = work->job.n, m = work->job.m;
    uint8_t *edges = add_input(work, (size_t)n * (size_t)n);
    for (int line = 0; line < n / 8; line++) {
        const double x = draw_between(work, 0, n), y = draw_between(work, 0, n);
        const double angle = draw_between(work, 0, 2 * M_PI);
        for (int t = 0; t < n / 4; t++) {
            const int px = (int)(x + t * cos(angle)), py = (int)(y + t * sin(angle));
            if (px >= 0 && px < n && py >= 0 && py < n) edges[py * n + px] = 255;
        }
    }
    for (int i = 0; i < n * n / 200; i++) edges[draw_below(work, n * n)] = 255;
    /* With 12 bits of fraction every distance is exact, so contraction moves no vote. */
    float *cosines = add_input(work, (size_t)m * sizeof *cosines);
    float *sines = add_input(work, (size_t)m * sizeof *sines);
    for (int a = 0; a < m; a++) {
        cosines[a] = (float)(round(4096 * cos(a * M_PI / m)) / 4096);
        sines[a] = (float)(round(4096 * sin(a * M_PI / m)) / 4096);
    }
    work->shape.output_words = (size_t)m * 4 * (size_t)n;
    launch_square(work, n);
}

const bench_case hough_lines_case = {.name = "hough_lines",
                                     .timed = {900, 180},
                                     .small = {60, 18},
                                     .prepare = prepare_hough_lines,
                                     .accumulates = true};

static void prepare_geodetic(workload *work)
{
    const size_t n = (size_t)work->job.n;
    const double e2 = 6.69437999014e-3;
    double *ecef = add_input(work, 3 * n * sizeof *ecef);
    for (size_t i = 0; i < n; i++) {
        const double lat = draw_between(work, -1.4, 1.4), lon = draw_between(work, -3.14, 3.14);
        const double height = draw_between(work, 0, 12000);
        const double radius = 6378137.0 / sqrt(1 - e2 * sin(lat) * sin(lat));
        ecef[3 * i] = (radius + height) * cos(lat) * cos(lon);
        ecef[3 * i + 1] = (radius + height) * cos(lat) * sin(lon);
        ecef[3 * i + 2] = (radius * (1 - e2) + height) * sin(lat);
    }
    work->shape.output_words = 3 * n;
    launch_line(work, work->job.n);
}

const bench_case geodetic_case = {.name = "geodetic",
                                  .timed = {200000, 10},
                                  .small = {300, 10},
                                  .prepare = prepare_geodetic,
                                  .tolerance = {.absolute = 1e-4, .relative = 1e-6}};

static void prepare_in_polygon(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    add_floats(work, 2 * n, -1, 1);
    float *vertices = add_input(work, 2 * m * sizeof *vertices);
    for (size_t k = 0; k < m; k++) {
        const double angle = 2 * M_PI * (double)k / (double)m;
        const double radius = 0.7 + 0.2 * sin(5 * angle) + draw_between(work, -0.03, 0.03);
        vertices[2 * k] = (float)(radius * cos(angle));
        vertices[2 * k + 1] = (float)(radius * sin(angle));
    }
    work->shape.output_words = n;
    launch_line(work, work->job.n);
}

const bench_case in_polygon_case = {.name = "in_polygon",
                                    .timed = {20000, 600},
                                    .small = {300, 270},
                                    .prepare = prepare_in_polygon,
                                    .tolerance = {.outliers = 1e-4}};

static void prepare_base64_encode(workload *work)
{
    const size_t n = (size_t)work->job.n;
    uint8_t *bytes = add_input(work, n);
    for (size_t i = 0; i < n; i++) bytes[i] = (uint8_t)draw_below(work, 256);
    memcpy(add_input(work, 64), "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 64);
    work->shape.output_words = (n + 2) / 3;
    launch_line(work, (work->job.n + 2) / 3);
}

const bench_case base64_encode_case = {
    .name = "base64_encode", .timed = {8000000, 1}, .small = {1000, 1}, .prepare = prepare_base64_encode};

static void prepare_sales_by_region(workload *work)
{
    const size_t n = (size_t)work->job.n;
    sale_record *sales = add_input(work, n * sizeof *sales);
    for (size_t i = 0; i < n; i++) {
        const double u = draw_between(work, 0, 1);
        sales[i].day = draw_below(work, 365);
        sales[i].cents = 99 + draw_below(work, 20000);
        sales[i].quantity = (short)(1 + draw_below(work, 8));
        sales[i].region = (unsigned char)(u * u * SALES_REGIONS);
        sales[i].discount = (unsigned char)(5 * draw_below(work, 7));
    }
    work->shape.output_words = 3 * SALES_REGIONS;
    launch_line(work, work->job.n);
}

const bench_case sales_by_region_case = {.name = "sales_by_region",
                                         .timed = {2000000, 90},
                                         .small = {700, 90},
                                         .prepare = prepare_sales_by_region,
                                         .accumulates = true};

static void prepare_autocorrelate(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m, samples = (n - 1) * 160 + 400;
    int16_t *pcm = add_input(work, samples * sizeof *pcm);
    double phase = 0;
    for (size_t i = 0; i < samples; i++) {
        phase += 0.06 + 0.02 * sin((double)i * 4e-4);
        pcm[i] = (int16_t)(8000 * sin(phase) + 3000 * sin(3 * phase) + draw_between(work, -800, 800));
    }
    work->shape.output_words = n * m;
    launch_groups_of(work, n * 64, 1, 64, 1);
}

const bench_case autocorrelate_case = {.name = "autocorrelate",
                                       .timed = {300, 256},
                                       .small = {4, 70},
                                       .prepare = prepare_autocorrelate,
                                       .tolerance = {.absolute = 1e-4, .relative = 1e-4}};

static void prepare_hodgkin_huxley(workload *work)
{
    const size_t n = (size_t)work->job.n;
    neuron_state *cells = add_input(work, n * sizeof *cells);
    for (size_t i = 0; i < n; i++) {
        cells[i].v = (float)draw_between(work, -72, -52);
        cells[i].na_on = (float)draw_between(work, 0.03, 0.12);
        cells[i].na_off = (float)draw_between(work, 0.45, 0.65);
        cells[i].k_on = (float)draw_between(work, 0.28, 0.4);
    }
    add_floats(work, n, 0, 15);
    work->shape.output_words = 4 * n;
    launch_line(work, work->job.n);
}

const bench_case hodgkin_huxley_case = {.name = "hodgkin_huxley",
                                        .timed = {12000, 50},
                                        .small = {300, 10},
                                        .prepare = prepare_hodgkin_huxley,
                                        .tolerance = {.absolute = 1e-3, .relative = 1e-4, .outliers = 1e-3}};

static void prepare_column_diffuse(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    float *theta = add_floats(work, n * m, 283, 287);
    for (size_t i = 0; i < n * m; i++) theta[i] += 0.8f * (float)(i / n);
    add_floats(work, n * m, 0.1f, 30);
    float *dz = add_input(work, m * sizeof *dz);
    for (size_t k = 0; k < m; k++) dz[k] = 40 + 10 * (float)k;
    work->shape.output_words = n * m;
    launch_line(work, work->job.n);
}

const bench_case column_diffuse_case = {.name = "column_diffuse",
                                        .timed = {360 * 120, 50},
                                        .small = {300, 12},
                                        .prepare = prepare_column_diffuse,
                                        .tolerance = {.relative = 2e-5}};

static void prepare_shallow_water(workload *work)
{
    const size_t n = (size_t)work->job.n, m = (size_t)work->job.m;
    float *depth = add_input(work, n * m * sizeof *depth);
    for (size_t i = 0; i < n * m; i++) depth[i] = (float)(1 + rolling_field(work, i % n, i / n));
    add_floats(work, n * m, -0.3f, 0.3f);
    add_floats(work, n * m, -0.3f, 0.3f);
    work->shape.output_words = 3 * n * m;
    launch_groups_of(work, n, m, 16, 16);
}

const bench_case shallow_water_case = {.name = "shallow_water",
                                       .timed = {1024, 768},
                                       .small = {50, 37},
                                       .prepare = prepare_shallow_water,
                                       .tolerance = {.absolute = 1e-5, .relative = 1e-5}};

static void prepare_frustum_cull(workload *work)
{
    static const float planes[6][4] = {{0.7071f, 0, 0.7071f, 0}, {-0.7071f, 0, 0.7071f, 0},
                                       {0, 0.866f, 0.5f, 0},     {0, -0.866f, 0.5f, 0},
                                       {0, 0, 1, -0.5f},         {0, 0, -1, 450}};
    const size_t n = (size_t)work->job.n;
    scene_object *objects = add_input(work, n * sizeof *objects);
    for (size_t i = 0; i < n; i++) {
        for (int k = 0; k < 3; k++) {
            objects[i].centre[k] = (float)(draw_between(work, -1, 1) * (k == 1 ? 40 : 500));
            objects[i].extent[k] = (float)draw_between(work, 0.3, 5);
        }
        objects[i].levels = 2 + draw_below(work, 4);
        objects[i].hidden = draw_below(work, 20) == 0;
    }
    memcpy(add_input(work, sizeof planes), planes, sizeof planes);
    work->shape.output_words = n;
    launch_line(work, work->job.n);
}

const bench_case frustum_cull_case = {.name = "frustum_cull",
                                      .timed = {1000000, 6},
                                      .small = {700, 6},
                                      .prepare = prepare_frustum_cull,
                                      .tolerance = {.outliers = 1e-4}};

static void prepare_miller_rabin(workload *work)
{
    const size_t n = (size_t)work->job.n;
    uint32_t *numbers = add_input(work, n * sizeof *numbers);
    for (size_t i = 0; i < n; i++) numbers[i] = (uint32_t)draw_between(work, 1e6, 4e9) | 1u;
    work->shape.output_words = n;
    launch_line(work, work->job.n);
}

const bench_case miller_rabin_case = {
    .name = "miller_rabin", .timed = {120000, 3}, .small = {300, 3}, .prepare = prepare_miller_rabin};
