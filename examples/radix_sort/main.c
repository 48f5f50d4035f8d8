/* Usage: radix_sort [COUNT] */
#include "example.h"
#include "radix_sort.gw.h"
#include "radix_sort.h"

/* Sorts device arrays by key, in place. Equal keys keep their order. */
static void radix_sort(gw_queue *queue, uint32_t count, uint32_t *keys, uint32_t *values)
{
    const uint32_t tiles = divide_up(count, SORT_TILE);
    uint32_t *table = device_array(queue, (size_t)DIGITS * tiles, sizeof *table);
    uint32_t *digit_counts = device_array(queue, DIGITS, sizeof *digit_counts);
    /* Passes go back and forth, and there is an even number of them. */
    uint32_t *key_sets[2] = {keys, device_array(queue, count, sizeof *keys)};
    uint32_t *value_sets[2] = {values, device_array(queue, count, sizeof *values)};
    const gw_launch every_tile = {.num_groups = GW_DIM(tiles)}, every_digit = {.num_groups = GW_DIM(DIGITS)};

    for (uint32_t shift = 0, from = 0; shift < 32; shift += DIGIT_BITS, from = !from) {
        count_digits_launch(queue, every_tile, count, key_sets[from], shift, table);
        scan_rows_launch(queue, every_digit, tiles, table, digit_counts);
        scatter_launch(queue, every_tile, count, key_sets[from], value_sets[from], shift, table, digit_counts,
                       key_sets[!from], value_sets[!from]);
    }
    gw_free(table), gw_free(digit_counts), gw_free(key_sets[1]), gw_free(value_sets[1]);
}

static int compare_pairs(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    const uint32_t count = count_argument(argc, argv, 1, 1000003, 1u << 30);
    uint32_t *keys = host_array(count, sizeof *keys), *values = host_array(count, sizeof *values);
    uint64_t *pairs = host_array(count, sizeof *pairs);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = i % 4 == 3 ? keys[random_bits() % i] : random_bits(); /* repeats show that it is stable */
        values[i] = i;
        pairs[i] = (uint64_t)keys[i] << 32 | i;
    }

    gw_queue *queue = open_queue();
    uint32_t *device_keys = upload(queue, keys, count, sizeof *keys);
    uint32_t *device_values = upload(queue, values, count, sizeof *values);
    radix_sort(queue, count, device_keys, device_values);
    gw_copy(queue, keys, device_keys, count * sizeof *keys);
    gw_copy(queue, values, device_values, count * sizeof *values);
    must(gw_queue_wait(queue));

    qsort(pairs, count, sizeof *pairs, compare_pairs);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t key = (uint32_t)(pairs[i] >> 32), value = (uint32_t)pairs[i];
        if (keys[i] != key || values[i] != value)
            fail("pair %u is (%u, %u), not (%u, %u)", i, keys[i], values[i], key, value);
    }
    printf("Sorted %u pairs on %s; plain C agrees\n", count, device_of(queue).name);

    free(keys), free(values), free(pairs);
    gw_free(device_keys), gw_free(device_values), gw_queue_destroy(queue);
    return EXIT_SUCCESS;
}
