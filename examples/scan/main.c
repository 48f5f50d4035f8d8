/* Usage: scan [COUNT] */
#include "example.h"
#include "scan.gw.h"
#include "scan.h"

/* out[i] = in[0] + ... + in[i], modulo 2^32. Both are device memory. */
static void prefix_sum(gw_queue *queue, uint32_t count, const uint32_t *in, uint32_t *out)
{
    const uint32_t tiles = divide_up(count, SCAN_TILE);
    uint64_t *statuses = device_array(queue, tiles, sizeof *statuses);
    uint32_t *next_tile = device_array(queue, 1, sizeof *next_tile);
    gw_fill(queue, statuses, 0, tiles * sizeof *statuses);
    gw_fill(queue, next_tile, 0, sizeof *next_tile);
    scan_launch(queue, (gw_launch){.num_groups = GW_DIM(tiles)}, count, in, out, statuses, next_tile);
    gw_free(statuses), gw_free(next_tile);
}

int main(int argc, char **argv)
{
    const uint32_t count = count_argument(argc, argv, 1, 1000003, 1u << 30);
    uint32_t *values = host_array(count, sizeof *values);
    for (uint32_t i = 0; i < count; i++) values[i] = random_bits() % 1000;

    gw_queue *queue = open_queue();
    uint32_t *device_values = upload(queue, values, count, sizeof *values);
    prefix_sum(queue, count, device_values, device_values);
    uint32_t *sums = download(queue, device_values, count, sizeof *sums);

    uint32_t expected = 0;
    for (uint32_t i = 0; i < count; i++) {
        expected += values[i];
        if (sums[i] != expected) fail("sum %u is %u, not %u", i, sums[i], expected);
    }
    printf("Scanned %u values on %s; plain C agrees\n", count, device_of(queue).name);

    free(values), free(sums);
    gw_free(device_values), gw_queue_destroy(queue);
    return EXIT_SUCCESS;
}
