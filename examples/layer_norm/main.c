/* Usage: layer_norm [ROWS [COLUMNS]]
 * It tunes its group size first. With GW_TUNE_CACHE naming a file, only the first run does. */
#include "example.h"
#include "layer_norm.gw.h"

#include <gridwork/types.h>
#include <math.h>

static const float epsilon = 1e-5f;

static gw_bfloat16 *random_values(size_t count, float centre)
{
    gw_bfloat16 *values = host_array(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = gw_to_bfloat16(centre + random_float());
    return values;
}

static void check_row(uint32_t row, uint32_t columns, const gw_bfloat16 *in, const gw_bfloat16 *weight,
                      const gw_bfloat16 *bias, const gw_bfloat16 *out)
{
    double mean = 0, variance = 0;
    for (uint32_t i = 0; i < columns; i++) mean += gw_to_float(in[i]) / (double)columns;
    for (uint32_t i = 0; i < columns; i++) variance += pow(gw_to_float(in[i]) - mean, 2) / columns;
    for (uint32_t i = 0; i < columns; i++) {
        const double normal = (gw_to_float(in[i]) - mean) / sqrt(variance + epsilon);
        const double want = normal * gw_to_float(weight[i]) + gw_to_float(bias[i]), got = gw_to_float(out[i]);
        /* Rounding to bfloat16 loses up to 2^-8 of a value; float arithmetic adds a little. */
        if (!(fabs(got - want) <= 0x1p-8 * fabs(want) + 1e-4))
            fail("row %u, column %u is %g, not %g", row, i, got, want);
    }
}

static void print_note(void *context, const char *text)
{
    (void)context;
    fprintf(stderr, "note: %s\n", text);
}

int main(int argc, char **argv)
{
    const uint32_t rows = count_argument(argc, argv, 1, 1024, 1u << 20);
    const uint32_t columns = count_argument(argc, argv, 2, 1000, 1u << 16);
    const size_t count = (size_t)rows * columns;
    gw_bfloat16 *in = random_values(count, 3), *weight = random_values(columns, 1),
                *bias = random_values(columns, 0);

    gw_queue *queue = open_queue();
    gw_bfloat16 *device_in = upload(queue, in, count, sizeof *in);
    gw_bfloat16 *device_weight = upload(queue, weight, columns, sizeof *weight);
    gw_bfloat16 *device_bias = upload(queue, bias, columns, sizeof *bias);
    gw_bfloat16 *device_out = device_array(queue, count, sizeof *device_out);
    const gw_tune_options options = {.verify = true, .max_seconds = 1, .note = print_note};
    gw_launch launch = {.num_groups = GW_DIM(rows)};
    layer_norm_tune(queue, launch, &options, &launch, columns, device_in, device_weight, device_bias, epsilon,
                    device_out);
    layer_norm_launch(queue, launch, columns, device_in, device_weight, device_bias, epsilon, device_out);
    gw_bfloat16 *out = download(queue, device_out, count, sizeof *out);

    for (uint32_t row = 0; row < rows; row++) {
        const size_t first = (size_t)row * columns;
        check_row(row, columns, in + first, weight, bias, out + first);
    }
    printf("Normalised %u rows of %u on %s, in groups of %d; plain C agrees\n", rows, columns,
           device_of(queue).name, (int)launch.group_size.x);

    free(in), free(weight), free(bias), free(out);
    gw_free(device_in), gw_free(device_weight), gw_free(device_bias), gw_free(device_out);
    gw_queue_destroy(queue);
    return EXIT_SUCCESS;
}
