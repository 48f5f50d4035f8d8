#include "example.h"
#include "tile_sort.gw.h"

int main(void)
{
    enum { COUNT = 512 };
    uint32_t keys[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) keys[i] = i * 37 % COUNT / 4;
    gw_queue *const queue = open_queue();
    uint32_t *const in = upload(queue, keys, COUNT, sizeof *in), *const out =
                                                                     device_array(queue, COUNT, sizeof *out);
    tile_sort_launch(queue, (gw_launch){.num_groups = GW_DIM(1)}, COUNT, in, out);
    uint32_t *const sorted = download(queue, out, COUNT, sizeof *sorted);
    for (uint32_t i = 0; i < COUNT; i++)
        if (sorted[i] != i / 4) fail("key %u is %u", i, sorted[i]);
    free(sorted), gw_free(in), gw_free(out), gw_queue_destroy(queue);
    return EXIT_SUCCESS;
}
