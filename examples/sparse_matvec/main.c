/* Usage: sparse_matvec [ROWS [MEAN_ROW_LENGTH]] */
#include "csr.h"
#include "example.h"
#include "sparse_matvec.gw.h"

#include <float.h>
#include <math.h>

/* y = A x, all in device memory. Short rows would leave most of a wide team idle. */
static void multiply(gw_queue *queue, csr_matrix a, uint32_t entries, const float *x, float *y)
{
    const uint32_t mean_length = a.rows ? entries / a.rows : 0;
    const unsigned lanes = mean_length < 6 ? 2 : mean_length < 24 ? 8 : 32;
    char params[16];
    snprintf(params, sizeof params, "LANES=%u", lanes);
    const gw_launch launch = {.min_global_size = GW_DIM((size_t)a.rows * lanes), .params = params};
    sparse_matvec_launch(queue, launch, a, x, y);
}

/* Square, with rows of any length from empty to twice the mean. */
static csr_matrix random_matrix(uint32_t rows, uint32_t mean_length)
{
    csr_matrix a = {.row_starts = host_array((size_t)rows + 1, sizeof *a.row_starts), .rows = rows};
    for (uint32_t row = 0; row < rows; row++)
        a.row_starts[row + 1] = a.row_starts[row] + random_bits() % (2 * mean_length + 1);
    a.columns = host_array(a.row_starts[rows], sizeof *a.columns);
    a.values = host_array(a.row_starts[rows], sizeof *a.values);
    for (uint32_t i = 0; i < a.row_starts[rows]; i++) {
        a.columns[i] = random_bits() % rows;
        a.values[i] = random_float();
    }
    return a;
}

static void check(csr_matrix a, const float *x, const float *y)
{
    for (uint32_t row = 0; row < a.rows; row++) {
        double want = 0, magnitude = 0;
        for (uint32_t i = a.row_starts[row]; i < a.row_starts[row + 1]; i++) {
            const double term = (double)a.values[i] * x[a.columns[i]];
            want += term;
            magnitude += fabs(term);
        }
        /* The most that a float sum of these terms can lose, in any order. */
        const double bound = (a.row_starts[row + 1] - a.row_starts[row]) * magnitude * FLT_EPSILON;
        if (!(fabs(y[row] - want) <= bound)) fail("row %u is %g, not %g", row, y[row], want);
    }
}

int main(int argc, char **argv)
{
    const uint32_t rows = count_argument(argc, argv, 1, 100003, 1u << 22);
    const csr_matrix a = random_matrix(rows, count_argument(argc, argv, 2, 12, 256));
    const uint32_t entries = a.row_starts[rows];
    float *x = host_array(rows, sizeof *x);
    for (uint32_t i = 0; i < rows; i++) x[i] = random_float();

    gw_queue *queue = open_queue();
    const csr_matrix device_a = {.row_starts =
                                     upload(queue, a.row_starts, (size_t)rows + 1, sizeof *a.row_starts),
                                 .columns = upload(queue, a.columns, entries, sizeof *a.columns),
                                 .values = upload(queue, a.values, entries, sizeof *a.values),
                                 .rows = rows};
    float *device_x = upload(queue, x, rows, sizeof *x),
          *device_y = device_array(queue, rows, sizeof *device_y);
    multiply(queue, device_a, entries, device_x, device_y);
    float *y = download(queue, device_y, rows, sizeof *y);

    check(a, x, y);
    printf("Multiplied %u rows with %u entries on %s; plain C agrees\n", rows, entries,
           device_of(queue).name);

    free(a.row_starts), free(a.columns), free(a.values), free(x), free(y);
    gw_free(device_a.row_starts), gw_free(device_a.columns), gw_free(device_a.values);
    gw_free(device_x), gw_free(device_y), gw_queue_destroy(queue);
    return EXIT_SUCCESS;
}
