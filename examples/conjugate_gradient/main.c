/* Usage: conjugate_gradient [SIZE]
 *
 * Solves A x = b for diffusion through an uneven SIZE x SIZE plate, with a Jacobi preconditioner. It does so
 * in three forms: by launches, whose scalars stay on the device so that the host waits only now and then; by
 * a graph of those launches; and by one cooperative kernel. */
#include "conjugate_gradient.gw.h"
#include "example.h"

#include <math.h>
#include <string.h>

enum { MAX_SIZE = 20000 /* so that an int counts the entries */ };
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

/* On the device. */
typedef struct problem {
    csr_matrix a;
    uint32_t groups;
    double *scale, *r, *x, *p, *q, *parts, *rr_parts;
    cg_scalars *s;
} problem;

/* p starts as zero, so the very first pass only sets it to z. */
static void submit_passes(gw_queue *queue, const problem *on, cg_scalars *latest)
{
    const size_t rows = (size_t)on->a.rows;
    const gw_launch each_row = {.global_size = GW_DIM(rows)};
    const gw_launch whole_groups = {.num_groups = GW_DIM(on->groups)}, one_group = {.num_groups = GW_DIM(1)};
    for (int i = 0; i < PASSES_PER_TEST; i++) {
        multiply_launch(queue, whole_groups, on->a, on->p, on->q, on->parts);
        find_alpha_launch(queue, one_group, on->groups, on->parts, on->s);
        advance_launch(queue, whole_groups, rows, on->s, on->scale, on->p, on->q, on->x, on->r, on->parts,
                       on->rr_parts);
        find_beta_launch(queue, one_group, on->groups, on->parts, on->rr_parts, on->s);
        turn_launch(queue, each_row, on->s, on->scale, on->r, on->p);
    }
    gw_copy(queue, latest, on->s, sizeof *latest);
}

static void iterate(gw_queue *queue, const problem *on, double goal, bool uses_graph)
{
    cg_scalars latest;
    gw_graph *graph = NULL;
    if (uses_graph) {
        gw_graph_begin(queue);
        submit_passes(queue, on, &latest);
        graph = gw_graph_end(queue);
    }
    int passes = 0;
    do {
        if (uses_graph)
            gw_graph_launch(queue, graph);
        else
            submit_passes(queue, on, &latest);
        must(gw_queue_wait(queue));
        passes += PASSES_PER_TEST;
    } while (sqrt(latest.r_dot_r) > goal && passes < 2 * on->a.rows);
    gw_graph_destroy(graph);
}

/* With as many groups as the device holds at once, or as the rows need. */
static void iterate_on_device(gw_queue *queue, const problem *on, double goal)
{
    gw_plan full;
    must(gw_plan_launch(&solve_at_once_kernel, gw_queue_device(queue), (gw_launch){.flags = GW_FILL_DEVICE},
                        &full));
    const uint32_t groups = on->groups < full.num_groups[0] ? on->groups : full.num_groups[0];
    solve_at_once_launch(queue, (gw_launch){.num_groups = GW_DIM(groups)}, on->a, on->scale, goal, on->p,
                         on->q, on->x, on->r);
}

typedef enum form { LAUNCHES, GRAPH, COOPERATIVE, FORMS } form;

/* Iterates until the residual's norm is within `goal`, and gives a host copy of x. */
static double *solve(gw_queue *queue, form how, csr_matrix a, const double *scale, const double *b,
                     double goal)
{
    const size_t rows = (size_t)a.rows, entries = (size_t)a.starts[rows];
    const uint32_t groups = divide_up((uint32_t)rows, GROUP_ITEMS);
    const problem on = {.a = {a.rows, upload(queue, a.starts, rows + 1, sizeof(int)),
                              upload(queue, a.columns, entries, sizeof(int)),
                              upload(queue, a.values, entries, sizeof(double))},
                        .groups = groups,
                        .scale = upload(queue, scale, rows, sizeof(double)),
                        .r = upload(queue, b, rows, sizeof(double)),
                        .x = device_zeros(queue, rows, sizeof(double)),
                        .p = device_zeros(queue, rows, sizeof(double)),
                        .q = device_array(queue, rows, sizeof(double)),
                        .parts = device_array(queue, groups, sizeof(double)),
                        .rr_parts = device_array(queue, groups, sizeof(double)),
                        .s = device_zeros(queue, 1, sizeof(cg_scalars))};
    if (how == COOPERATIVE)
        iterate_on_device(queue, &on, goal);
    else
        iterate(queue, &on, goal, how == GRAPH);

    double *const solution = download(queue, on.x, rows, sizeof *solution);
    void *const arrays[] = {on.a.starts, on.a.columns, on.a.values, on.scale,    on.r, on.x,
                            on.p,        on.q,         on.parts,    on.rr_parts, on.s};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) gw_free(arrays[i]);
    return solution;
}

/* The graph does the same arithmetic as the launches. The cooperative kernel adds in another order. */
static void expect_agreement(double *const x[FORMS], size_t rows)
{
    if (memcmp((void *)x[GRAPH], (void *)x[LAUNCHES], rows * sizeof **x) != 0)
        fail("the graph's solution differs");
    double largest = 0, difference = 0;
    for (size_t i = 0; i < rows; i++) {
        largest = fmax(largest, fabs(x[LAUNCHES][i]));
        difference = fmax(difference, fabs(x[COOPERATIVE][i] - x[LAUNCHES][i]));
    }
    if (difference > 1e-5 * largest) fail("the cooperative kernel's solution differs by %g", difference);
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
    double *x[FORMS], worst = 0;
    for (form how = LAUNCHES; how < FORMS; how++) {
        x[how] = solve(queue, how, a, scale, b, goal);
        const double residual = residual_norm(a, b, x[how]);
        /* Rounding makes the device's r drift from b - A x. */
        if (!(residual <= 10 * goal)) fail("the residual of form %d is %g, not %g", how + 1, residual, goal);
        worst = fmax(worst, residual);
    }
    expect_agreement(x, rows);
    printf(
        "%zu unknowns on %s: residual %.2g by launches, a graph and a cooperative kernel; plain C agrees\n",
        rows, device_of(queue).name, worst);

    gw_queue_destroy(queue);
    for (form how = LAUNCHES; how < FORMS; how++) free(x[how]);
    free(a.starts), free(a.columns), free(a.values), free(b), free(scale);
    return EXIT_SUCCESS;
}
