#include "data.h"
#include "transformer.gw.h"

enum { ROWS = 5, CHANNELS = 200, VALUES = ROWS * CHANNELS };

static gw_half *to_halves(const float *values, size_t count)
{
    gw_half *const halves = NEW(gw_half, count);
    for (size_t i = 0; i < count; i++) halves[i] = gw_to_half(values[i]);
    return device_copy_of(halves, count * sizeof *halves);
}

/* The mean of (x - centre) ^ power over the row that holds element `i`. */
static double moment(const float *values, int i, double centre, int power)
{
    double sum = 0;
    for (int c = 0; c < CHANNELS; c++) sum += pow(values[i - i % CHANNELS + c] - centre, power);
    return sum / (double)CHANNELS;
}

TEST(layernorm_on_tiles)
{
    float *const in = small_floats(VALUES, 1), *const out = device_unwritten(VALUES * sizeof *out);
    layernorm_launch(queue, LINE_OF(2, 96), out, UPLOAD(in, VALUES), ROWS, CHANNELS);
    const float *const got = download(out);
    for (int i = 0; i < VALUES; i++) {
        const double mean = moment(in, i, 0, 1);
        CHECK_NEAR(got[i], (in[i] - mean) / sqrt(moment(in, i, mean, 2) + 1e-5), 1e-5);
    }
}

TEST(softmax)
{
    float *const in = small_floats(VALUES, 1), *const out = device_unwritten(VALUES * sizeof *out);
    softmax_launch(queue, LINE_OF(ROWS, 96), out, UPLOAD(in, VALUES), CHANNELS);
    const float *const got = download(out);
    double sums[ROWS] = {0};
    for (int i = 0; i < VALUES; i++) sums[i / CHANNELS] += exp((double)in[i]);
    for (int i = 0; i < VALUES; i++) CHECK_NEAR(log((double)got[i]), in[i] - log(sums[i / CHANNELS]), 1e-5);
}

TEST(gelu_on_packed_bfloat16)
{
    gw_bfloat16 in[512], *const out = device_unwritten(sizeof in);
    for (int i = 0; i < 512; i++) in[i] = gw_to_bfloat16((float)(i - 256) / 64);
    gelu_launch(queue, LINE_OF(2, 32), out, UPLOAD(in, 512));
    const gw_bfloat16 *const got = download(out);
    for (int i = 0; i < 512; i++) {
        const double x = gw_to_float(in[i]);
        CHECK_NEAR(gw_to_float(got[i]), x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))),
                   4e-3);
    }
}

TEST(rms_norm_on_halves)
{
    const float *const in = small_floats(VALUES, 1);
    gw_half *const out = device_unwritten(VALUES * sizeof *out);
    rms_norm_half_true_launch(queue, LINE_OF(ROWS, 32), to_halves(in, VALUES), out, CHANNELS, 0.5f);
    const gw_half *const got = download(out);
    for (int i = 0; i < VALUES; i++)
        CHECK_NEAR(gw_to_float(got[i]), 2 * in[i] / sqrt(moment(in, i, 0, 2) + 0.5), 5e-4);
}

TEST(quantized_dot)
{
    enum { PAIRS = 16 };
    transformer_block_q8 blocks[2][PAIRS];
    float want[PAIRS] = {0}, *const out = device_unwritten(sizeof want);
    uint64_t state = 1;
    for (int pair = 0; pair < PAIRS; pair++) {
        blocks[0][pair].scale = gw_to_half(0.25f), blocks[1][pair].scale = gw_to_half((float)pair);
        for (int i = 0; i < 32; i++) {
            const int a = (int)random_between(&state, 0, 255) - 128,
                      b = (int)random_between(&state, 0, 255) - 128;
            blocks[0][pair].quants[i] = (int8_t)a, blocks[1][pair].quants[i] = (int8_t)b;
            want[pair] += (float)(a * b * pair) / 4;
        }
    }
    quantized_dot_launch(queue, LINE_OF(2, 64), UPLOAD(blocks[0], PAIRS), UPLOAD(blocks[1], PAIRS), out);
    const float *const got = download(out);
    for (int pair = 0; pair < PAIRS; pair++) CHECK_NEAR(got[pair], want[pair], 0);
}

TEST(rotate_pairs_of_halves)
{
    enum { PAIRS = CHANNELS / 2 };
    const float *const in = small_floats(VALUES, 1);
    gw_half2 *const pairs = (gw_half2 *)to_halves(in, VALUES);
    rotate_launch(queue, LINE_OF(ROWS, PAIRS), pairs, PAIRS, 100);
    const gw_half2 *const got = download(pairs);
    for (size_t i = 0; i < VALUES / 2; i++) {
        const size_t row = i / PAIRS;
        const double angle = (double)row * pow(100, -(double)(i % PAIRS) / (double)PAIRS), x = in[2 * i],
                     y = in[2 * i + 1];
        CHECK_NEAR(gw_to_float(got[i].x), 2 * (x * cos(angle) - y * sin(angle)), 1e-3);
        CHECK_NEAR(gw_to_float(got[i].y), 2 * (x * sin(angle) + y * cos(angle)), 1e-3);
    }
}

TEST(argmax_reduces_a_struct_with_a_lambda)
{
    enum { SCORES = 192, TILE = 16 };
    const float *const scores = small_floats(SCORES, 1);
    int want[SCORES / TILE], want_before[SCORES];
    int *const best = device_unwritten(sizeof want), *const before = device_unwritten(sizeof want_before);
    argmax_launch(queue, LINE_OF(2, 96), UPLOAD(scores, SCORES), best, before);
    for (int i = 0; i < SCORES; i++) {
        if (i % TILE == 0 || scores[i] > scores[want[i / TILE]]) want[i / TILE] = i;
        want_before[i] = i % TILE ? want_before[i - 1] + (scores[i - 1] > 0) : 0;
    }
    CHECK_ARRAY(best, want);
    CHECK_ARRAY(before, want_before);
}
