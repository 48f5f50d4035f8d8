#include "data.h"
#include "tutorials.gw.h"

#include <stdlib.h>

enum { N = 1000 };

static int compare_words(const void *a, const void *b)
{
    const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

TEST(vector_add_takes_whole_and_short_groups)
{
    const float *const a = small_floats(N, 1), *const b = small_floats(N, 2);
    float *const want = NEW(float, N);
    for (int i = 0; i < N; i++) want[i] = a[i] + b[i];
    const gw_launch launches[] = {LINE_OF(4, 256), {.global_size = GW_DIM(N), .group_size = GW_DIM(96)}};
    for (size_t i = 0; i < COUNT(launches); i++) {
        float *const c = device_unwritten(N * sizeof *c);
        vector_add_launch(queue, launches[i], UPLOAD(a, N), UPLOAD(b, N), c, N);
        CHECK_ARRAY(c, want);
    }
}

TEST(strided_saxpy)
{
    float *const x = small_floats(N, 1), *const want = small_floats(N, 2), *const y = UPLOAD(want, N);
    strided_saxpy_launch(queue, LINE_OF(3, 64), N, 3, UPLOAD(x, N), y);
    for (int i = 0; i < N; i++) want[i] += 3 * x[i];
    CHECK_ARRAY(y, want);
}

TEST(transpose)
{
    enum { WIDTH = 40, HEIGHT = N / WIDTH };
    float *const in = small_floats(N, 1), *const want = NEW(float, N),
                 *const out = device_unwritten(N * sizeof *out);
    transpose_launch(queue, BLOCKS((3, 2), (16, 16), ), out, UPLOAD(in, N), WIDTH, HEIGHT);
    for (int i = 0; i < N; i++) want[i % WIDTH * HEIGHT + i / WIDTH] = in[i];
    CHECK_ARRAY(out, want);
}

TEST(matmul_takes_structs_and_keeps_its_launch_bounds)
{
    enum { SIDE = 24, AREA = SIDE * SIDE };
    float *const a = small_floats(AREA, 1), *const b = small_floats(AREA, 2), *const want = NEW(float, AREA);
    const tutorials_Matrix on_a = {SIDE, UPLOAD(a, AREA)}, on_b = {SIDE, UPLOAD(b, AREA)};
    const tutorials_Matrix on_c = {.width = SIDE, .elements = device_unwritten(AREA * sizeof(float))};
    matmul_8_launch(queue, BLOCKS((3, 3), (8, 8), ), on_a, on_b, on_c);
    for (int i = 0; i < AREA; i++)
        for (int k = 0; k < SIDE; k++) want[i] += a[i - i % SIDE + k] * b[k * SIDE + i % SIDE];
    CHECK_ARRAY(on_c.elements, want);
    CHECK_REFUSED(matmul_8_launch(queue, LINE_OF(1, 65), on_a, on_b, on_c), GW_ERROR_LIMIT, "64");
}

TEST(tree_sum_has_an_instance_for_each_type)
{
    int *const in = small_ints(N, 1), want[8] = {0}, *const out = device_unwritten(sizeof want);
    double *const reals = NEW(double, N),
                  want_reals[16] = {0}, *const out_reals = device_unwritten(sizeof want_reals);
    for (int i = 0; i < N; i++) want[i / 128] += in[i], want_reals[i / 64] += reals[i] = in[i] / 4.0;
    tree_sum_int_128_launch(queue, BLOCKS((8), (128), .shared_bytes_per_item = sizeof(int)), UPLOAD(in, N),
                            out, N);
    tree_sum_double_launch(queue, BLOCKS((16), (64), .shared_bytes = 64 * sizeof(double)), UPLOAD(reals, N),
                           out_reals, N);
    CHECK_ARRAY(out, want);
    CHECK_ARRAY(out_reals, want_reals);
}

TEST(shuffle_sum_assumes_32_lanes)
{
    int *const in = small_ints(N, 1), want = 0, *const total = device_zeros(sizeof want);
    shuffle_sum_launch(queue, LINE_OF(7, 160), UPLOAD(in, N), total, N);
    for (int i = 0; i < N; i++) want += in[i];
    CHECK_ARRAY(total, &want);
}

TEST(exclusive_scan_uses_a_dynamic_array_at_file_scope)
{
    enum { RUN = 128, ITEMS = 3 * RUN };
    uint32_t *const in = host_random(ITEMS, 1), want[ITEMS], *const out = device_unwritten(sizeof want);
    exclusive_scan_launch(queue, BLOCKS((3), (RUN / 2), .shared_bytes = RUN * sizeof *in), UPLOAD(in, ITEMS),
                          out);
    for (int i = 0; i < ITEMS; i++) want[i] = i % RUN ? want[i - 1] + in[i - 1] : 0;
    CHECK_ARRAY(out, want);
}

TEST(histogram)
{
    const gw_uchar4 *const pixels = (const gw_uchar4 *)host_random(N, 1);
    unsigned want[256] = {0}, *const bins = device_zeros(sizeof want);
    histogram_launch(queue, LINE_OF(3, 96), UPLOAD(pixels, N), N, bins);
    for (int i = 0; i < N; i++) want[(int)fmaxf(pixels[i].x, fmaxf(pixels[i].y, pixels[i].z))]++;
    CHECK_ARRAY(bins, want);
}

TEST(convolve_reads_the_weights_that_were_written_last)
{
    float *const in = small_floats(N, 1), *const out = device_unwritten(N * sizeof *out);
    for (uint64_t seed = 2; seed < 4; seed++) {
        float *const weights = small_floats(7, seed), *const want = NEW(float, N);
        gw_write_variable(queue, &convolve_kernel, "weights", weights, 7 * sizeof *weights);
        convolve_launch(queue, LINE_OF(8, 128), UPLOAD(in, N), out, N);
        for (int i = 0; i < N; i++)
            for (int k = i - 3; k <= i + 3; k++)
                want[i] += weights[k - i + 3] * in[k < 0 ? 0 : k < N ? k : N - 1];
        CHECK_ARRAY(out, want);
    }
}

TEST(bitonic_sort)
{
    uint32_t *const want = host_random(256, 1), *const keys = UPLOAD(want, 256);
    bitonic_sort_launch(queue, BLOCKS((2), (128), .shared_bytes_per_item = sizeof *keys), keys);
    qsort(want, 128, sizeof *want, compare_words);
    qsort(want + 128, 128, sizeof *want, compare_words);
    CHECK_ARRAY(keys, want);
}

TEST(last_block_sum_counts_in_a_device_variable)
{
    int want = 20 * 21 / 2, *const total = device_unwritten(sizeof want);
    unsigned *const done = NEW(unsigned, 1);
    *done = 99;
    last_block_sum_launch(queue, LINE_OF(20, 32), device_unwritten(20 * sizeof want), total);
    gw_read_variable(queue, &vector_add_kernel, "blocks_done", done, sizeof *done);
    CHECK_ARRAY(total, &want);
    CHECK_EQ(*done, 0);
}

TEST(keep_odd_aggregates_over_the_active_lanes)
{
    int *const in = (int *)host_random(N, 1), *const want = NEW(int, N), kept = 0;
    int *const out = device_zeros(N * sizeof *out), *const count = device_zeros(sizeof kept);
    keep_odd_launch(queue, LINE_OF(8, 128), out, count, UPLOAD(in, N), N);
    for (int i = 0; i < N; i++)
        if (in[i] & 1) want[kept++] = in[i];
    CHECK_ARRAY(count, &kept);
    int *const got = download(out);
    qsort(got, N, sizeof *got, compare_words);
    qsort(want, N, sizeof *want, compare_words);
    CHECK(memcmp(got, want, N * sizeof *got) == 0);
}

TEST(variables_refuse_wrong_names_and_sizes)
{
    float *const values = NEW(float, 8);
    size_t bytes = 0;
    CHECK(gw_variable_address(device, &convolve_kernel, "weights", &bytes));
    CHECK_EQ(bytes, 7 * sizeof *values);
    CHECK_REFUSED(gw_write_variable(queue, &convolve_kernel, "weights", values, 8 * sizeof *values),
                  GW_ERROR_INVALID, "32 bytes run past the end of 'weights', which has 28");
    CHECK_REFUSED(gw_read_variable(queue, &convolve_kernel, "wieghts", values, 4), GW_ERROR_INVALID,
                  "no variable 'wieghts' that the host can reach; it has weights, blocks_done");
    CHECK_REFUSED(gw_read_variable(queue, &convolve_kernel, NULL, values, 4), GW_ERROR_INVALID, "the name");
    CHECK(!gw_variable_address(device, NULL, "weights", NULL));
}
