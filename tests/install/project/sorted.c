#include <gridwork/algorithms.h>
#include <stdio.h>

/* Sorts particles by their cells, and finds where each cell's particles start. */
static gw_status sort_into_cells(gw_queue *queue, uint32_t *starts, size_t cell_count, uint32_t *cells,
                                 uint32_t *particles, size_t count)
{
    gw_array_histogram(queue, starts, cell_count, cells, count);
    gw_array_scan_exclusive(queue, starts, starts, cell_count, GW_ADD);
    gw_array_sort_pairs(queue, cells, particles, count);
    return gw_queue_wait(queue);
}

int main(void)
{
    uint32_t starts[3] = {0}, cells[] = {2, 0, 2, 0}, particles[] = {0, 1, 2, 3};
    gw_queue *const queue = gw_queue_create(gw_device_find("cpu"), NULL);
    if (sort_into_cells(queue, starts, 3, cells, particles, 4) != GW_OK) puts(gw_last_error());
    printf("cell 2 has particles %u and %u\n", particles[starts[2]], particles[starts[2] + 1]);
    return gw_queue_destroy(queue) != GW_OK;
}
