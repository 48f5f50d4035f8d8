/* Usage: conjugate_gradient [SIZE]
 *
 * Solves A x = b for diffusion through an uneven SIZE x SIZE plate, with a Jacobi preconditioner. The scalars
 * stay on the device, so the host waits only now and then, to test for convergence. */
#include "conjugate_gradient.gw.h"
#include "example.h"

#include <math.h>

enum { PASSES_PER_WAIT = 8, MAX_SIZE = 20000 /* so that an int counts the entries */ };
static const double TOLERANCE = 1e-8; /* of the residual's norm, relative to b's */

static double conductivity(int cell)
{
    return 1 + cell % 5 * 10;
}

/* Symmetric and positive definite. Fills `scale` with the inverse of its diagonal. */
static csr_matrix diffusion_matrix(int size, double *scale)
{
    const int rows = size * size;
    const csr_matrix a = {rows, host_array((size_t)rows + 1, sizeof(int)),
                          host_array((size_t)rows * 5, sizeof(int)),
                          host_array((size_t)rows * 5, sizeof(double))};
    for (int row = 0, count = 0; row < rows; row++) {
        const int neighbours[] = {row - size, row - 1, row + 1, row + size};
        const bool is_inside[] = {row >= size, row % size > 0, row % size < size - 1, row < rows - size};
        double diagonal = 0;
        for (int k = 0; k < 4; k++) {
            const double flow = conductivity(row) * (is_inside[k] ? conductivity(neighbours[k]) : 1);
            diagonal += flow;
            if (is_inside[k]) a.columns[count] = neighbours[k], a.values[count++] = -flow;
        }
        a.columns[count] = row, a.values[count++] = diagonal;
        a.starts[row + 1] = count;
        scale[row] = 1 / diagonal;
    }
    return a;
}

/* The norm of b - A x. */
static double residual_norm(csr_matrix a, const double *b, const double *x)
{
    double sum = 0;
    for (int row = 0; row < a.rows; row++) {
        double r = b[row];
        for (int k = a.starts[row]; k < a.starts[row + 1]; k++) r -= a.values[k] * x[a.columns[k]];
        sum += r * r;
    }
    return sqrt(sum);
}

static void *device_zeros(gw_queue *queue, size_t count, size_t item_bytes)
{
    void *const array = device_array(queue, count, item_bytes);
    gw_fill(queue, array, 0, count * item_bytes);
    return array;
}

/* Iterates until the residual's norm is within `goal`, counts its passes, and gives a host copy of x. */
static double *solve(gw_queue *queue, csr_matrix host_a, const double *host_scale, const double *b,
                     double goal, int *passes)
{
    const size_t rows = (size_t)host_a.rows, entries = (size_t)host_a.starts[rows];
    const uint32_t groups = divide_up((uint32_t)rows, GROUP_ITEMS);
    const csr_matrix a = {host_a.rows, upload(queue, host_a.starts, rows + 1, sizeof(int)),
                          upload(queue, host_a.columns, entries, sizeof(int)),
                          upload(queue, host_a.values, entries, sizeof(double))};
    double *const scale = upload(queue, host_scale, rows, sizeof *scale);
    double *const r = upload(queue, b, rows, sizeof *r), *const x = device_zeros(queue, rows, sizeof *x);
    double *const p = device_zeros(queue, rows, sizeof *p), *const q = device_array(queue, rows, sizeof *q);
    double *const parts = device_array(queue, groups, sizeof *parts);
    double *const rr_parts = device_array(queue, groups, sizeof *rr_parts);
    cg_scalars *const s = device_zeros(queue, 1, sizeof *s), latest;

    const gw_launch each_row = {.global_size = GW_DIM(rows)};
    const gw_launch whole_groups = {.num_groups = GW_DIM(groups)}, one_group = {.num_groups = GW_DIM(1)};
    *passes = 0;
    do {
        /* p starts as zero, so the first pass only sets it to z. */
        for (int i = 0; i < PASSES_PER_WAIT; i++, ++*passes) {
            multiply_launch(queue, whole_groups, a, p, q, parts);
            find_alpha_launch(queue, one_group, groups, parts, s);
            advance_launch(queue, whole_groups, rows, s, scale, p, q, x, r, parts, rr_parts);
            find_beta_launch(queue, one_group, groups, parts, rr_parts, s);
            turn_launch(queue, each_row, s, scale, r, p);
        }
        gw_copy(queue, &latest, s, sizeof latest);
        must(gw_queue_wait(queue));
    } while (sqrt(latest.r_dot_r) > goal && *passes < 2 * a.rows);

    double *const solution = download(queue, x, rows, sizeof *x);
    void *const arrays[] = {a.starts, a.columns, a.values, scale, r, x, p, q, parts, rr_parts, s};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) gw_free(arrays[i]);
    return solution;
}

int main(int argc, char **argv)
{
    const size_t size = count_argument(argc, argv, 1, 200, MAX_SIZE), rows = size * size;
    double *const b = host_array(rows, sizeof *b), *const scale = host_array(rows, sizeof *scale);
    const csr_matrix a = diffusion_matrix((int)size, scale);
    double b_dot_b = 0;
    for (size_t i = 0; i < rows; i++) b[i] = random_float(), b_dot_b += b[i] * b[i];
    const double goal = TOLERANCE * sqrt(b_dot_b);

    gw_queue *const queue = open_queue();
    int passes;
    double *const x = solve(queue, a, scale, b, goal, &passes);
    const double residual = residual_norm(a, b, x);
    /* Rounding makes the device's r drift from b - A x. */
    if (!(residual <= 10 * goal)) fail("the residual is %g after %d passes, not %g", residual, passes, goal);
    printf("%zu unknowns on %s: residual %.2g after %d passes; plain C agrees\n", rows, device_of(queue).name,
           residual, passes);

    gw_queue_destroy(queue);
    free(a.starts), free(a.columns), free(a.values), free(b), free(x), free(scale);
    return EXIT_SUCCESS;
}
