/* Usage: mpirun -n RANKS heat [SIZE [STEPS]]
 *
 * Heat spreads through a square plate whose rim is held at zero. Each rank has a device and a band of rows,
 * between two halo rows that mirror its neighbours' edges. */
#include "example.h"
#include "heat.gw.h"

#include <math.h>
#include <mpi.h>
#include <string.h>

typedef struct band {
    gw_queue *queue;
    gw_event *edges_are_out;
    size_t columns, rows;       /* columns with the rim, rows without the halos */
    float *now, *next;          /* on the device */
    float *outgoing, *incoming; /* pinned: the upper row, then the lower */
    int above, below;           /* ranks, or MPI_PROC_NULL at the rim */
} band;

/* The ranks of one machine take its devices in turn. */
static gw_queue *open_queue_for_rank(void)
{
    MPI_Comm machine;
    int local_rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);
    gw_device *device = gw_device_find_for_rank(NULL, local_rank);
    gw_queue *queue = gw_queue_create(device, &(gw_queue_options){.async = true});
    if (!queue) fail("%s", gw_last_error());
    return queue;
}

static void diffuse_rows(const band *b, size_t first, size_t stride, size_t count)
{
    diffuse_launch(b->queue, (gw_launch){.global_size = GW_DIM(b->columns - 2, count)}, b->columns, first,
                   stride, b->now, b->next);
}

/* The edges go first, so that they travel while the device works on the rows between them. */
static void step(band *b)
{
    const size_t width = b->columns, row_bytes = width * sizeof(float), edges = b->rows > 1 ? 2 : 1;
    diffuse_rows(b, 1, b->rows - 1, edges);
    gw_copy(b->queue, b->outgoing, b->next + width, row_bytes);
    gw_copy(b->queue, b->outgoing + width, b->next + b->rows * width, row_bytes);
    must(gw_event_record(b->queue, b->edges_are_out));
    diffuse_rows(b, 2, 1, b->rows - edges);

    must(gw_event_wait(b->edges_are_out));
    MPI_Sendrecv(b->outgoing, (int)width, MPI_FLOAT, b->above, 0, b->incoming + width, (int)width, MPI_FLOAT,
                 b->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(b->outgoing + width, (int)width, MPI_FLOAT, b->below, 0, b->incoming, (int)width, MPI_FLOAT,
                 b->above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (b->above != MPI_PROC_NULL) gw_copy(b->queue, b->next, b->incoming, row_bytes);
    if (b->below != MPI_PROC_NULL)
        gw_copy(b->queue, b->next + (b->rows + 1) * width, b->incoming + width, row_bytes);

    float *const done = b->next;
    b->next = b->now, b->now = done;
}

/* One arch of a sine each way. A step only scales it, so the right answer is known. */
static double arch(size_t size, size_t row, size_t column)
{
    const double angle = acos(-1) / (double)(size + 1);
    return row > size || column > size ? 0 : sin(angle * (double)row) * sin(angle * (double)column);
}

static size_t first_row(size_t size, int rank, int ranks)
{
    return size * (size_t)rank / (size_t)ranks;
}

static band open_band(size_t size, int rank, int ranks)
{
    const size_t first = first_row(size, rank, ranks);
    band b = {.queue = open_queue_for_rank(),
              .columns = size + 2,
              .rows = first_row(size, rank + 1, ranks) - first,
              .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
              .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
    gw_device *const device = gw_queue_device(b.queue);
    b.edges_are_out = gw_event_create(device);
    b.outgoing = gw_alloc_host(device, 2 * b.columns * sizeof(float));
    b.incoming = gw_alloc_host(device, 2 * b.columns * sizeof(float));
    if (!b.edges_are_out || !b.outgoing || !b.incoming) fail("%s", gw_last_error());

    const size_t count = (b.rows + 2) * b.columns;
    float *const start = host_array(count, sizeof *start);
    for (size_t i = 0; i < count; i++) start[i] = (float)arch(size, first + i / b.columns, i % b.columns);
    b.now = upload(b.queue, start, count, sizeof *start);
    b.next = upload(b.queue, start, count, sizeof *start);
    must(gw_queue_wait(b.queue));
    free(start);
    return b;
}

static void close_band(const band *b)
{
    gw_free(b->now), gw_free(b->next), gw_free(b->outgoing), gw_free(b->incoming);
    gw_event_destroy(b->edges_are_out), gw_queue_destroy(b->queue);
}

/* Checks the band, and gives a sum of its bits that does not depend on how the plate is divided. */
static uint64_t check_band(const band *b, size_t size, size_t first, uint32_t steps)
{
    float *const values = download(b->queue, b->now + b->columns, b->rows * b->columns, sizeof *values);
    const double decay = pow(0.5 + 0.5 * cos(acos(-1) / (double)(size + 1)), steps);
    uint64_t checksum = 0;
    for (size_t i = 0; i < b->rows * b->columns; i++) {
        const size_t row = first + 1 + i / b->columns, column = i % b->columns;
        const double expected = decay * arch(size, row, column);
        if (!(fabs(values[i] - expected) <= 1e-7 * (1 + steps)))
            fail("row %zu, column %zu is %.9g, not %.9g", row, column, values[i], expected);
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        checksum += bits * (uint64_t)(2 * (row * b->columns + column) + 1);
    }
    free(values);
    return checksum;
}

int main(int argc, char **argv)
{
    int rank, ranks, threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const uint32_t size = count_argument(argc, argv, 1, 1000, 1u << 20);
    const uint32_t steps = count_argument(argc, argv, 2, 200, 1u << 30);
    if (size < (uint32_t)ranks) fail("%u rows are too few for %d ranks", size, ranks);

    band b = open_band(size, rank, ranks);
    for (uint32_t i = 0; i < steps; i++) step(&b);
    const uint64_t own = check_band(&b, size, first_row(size, rank, ranks), steps);
    uint64_t checksum = 0;
    MPI_Reduce(&own, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);

    const gw_device_info info = device_of(b.queue);
    printf("Rank %d: %zu rows on %s, processors: %u\n", rank, b.rows, info.name, info.processors);
    if (rank == 0)
        printf("%u steps agree with the exact decay; checksum %016llx\n", steps,
               (unsigned long long)checksum);
    close_band(&b);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
