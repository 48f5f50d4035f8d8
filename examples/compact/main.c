/* Usage: compact [COUNT] */
#include "compact.gw.h"
#include "compact.h"
#include "example.h"

/* Writes the values above `threshold` to `kept`, and their number to `kept_count`. All are device memory. */
static void compact(gw_queue *queue, uint32_t count, const float *values, float threshold, float *kept,
                    uint32_t *kept_count)
{
    const uint32_t groups = divide_up(count, COMPACT_GROUP);
    uint32_t *offsets = device_array(queue, groups, sizeof *offsets);
    const gw_launch every_value = {.num_groups = GW_DIM(groups)}, one_group = {.num_groups = GW_DIM(1)};
    count_kept_launch(queue, every_value, count, values, threshold, offsets);
    counts_to_offsets_launch(queue, one_group, groups, offsets, kept_count);
    write_kept_launch(queue, every_value, count, values, threshold, offsets, kept);
    gw_free(offsets);
}

int main(int argc, char **argv)
{
    const uint32_t count = count_argument(argc, argv, 1, 1000003, 1u << 30);
    const float threshold = 0.25f;
    float *values = host_array(count, sizeof *values);
    for (uint32_t i = 0; i < count; i++) values[i] = random_float();

    gw_queue *queue = open_queue();
    float *device_values = upload(queue, values, count, sizeof *values);
    float *device_kept = device_array(queue, count, sizeof *device_kept);
    uint32_t *device_count = device_array(queue, 1, sizeof *device_count);
    compact(queue, count, device_values, threshold, device_kept, device_count);
    uint32_t *kept_count = download(queue, device_count, 1, sizeof *kept_count);

    uint32_t expected = 0;
    for (uint32_t i = 0; i < count; i++)
        if (values[i] > threshold) values[expected++] = values[i];
    if (*kept_count != expected) fail("%u values were kept, not %u", *kept_count, expected);
    float *kept = download(queue, device_kept, expected, sizeof *kept);
    for (uint32_t i = 0; i < expected; i++)
        if (kept[i] != values[i]) fail("value %u is %g, not %g", i, kept[i], values[i]);
    printf("Kept %u of %u values on %s; plain C agrees\n", expected, count, device_of(queue).name);

    free(values), free(kept), free(kept_count);
    gw_free(device_values), gw_free(device_kept), gw_free(device_count), gw_queue_destroy(queue);
    return EXIT_SUCCESS;
}
