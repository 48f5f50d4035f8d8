#include "data.h"
#include "short_groups.gw.h"

TEST(cooperative_groups_rank_the_real_items_of_a_short_block)
{
    enum { WIDTH = 22, HEIGHT = 10, FULL_X = 16, FULL_Y = 6 };
    unsigned(*const out)[8] = device_unwritten(sizeof *out * WIDTH * HEIGHT);
    group_ranks_launch(queue,
                       LAUNCH(.global_size = GW_DIM(WIDTH, HEIGHT), .group_size = GW_DIM(FULL_X, FULL_Y)),
                       out, WIDTH);
    unsigned want[HEIGHT][WIDTH][8];
    for (unsigned y = 0; y < HEIGHT; y++)
        for (unsigned x = 0; x < WIDTH; x++) {
            const unsigned across = x < FULL_X ? FULL_X : WIDTH - FULL_X;
            const unsigned size = across * (y < FULL_Y ? FULL_Y : HEIGHT - FULL_Y);
            const unsigned rank = y % FULL_Y * across + x % FULL_X, block = y / FULL_Y * 2 + x / FULL_X;
            const unsigned row[] = {
                rank,     size,     FULL_X,           block * FULL_X * FULL_Y + rank,
                rank % 4, size / 4, rank / 4 * 4 + 1, (unsigned)smaller(size - rank / 16 * 16, 16)};
            memcpy(want[y][x], row, sizeof row);
        }
    CHECK_ARRAY(out, &want[0][0][0]);
}

TEST(a_call_that_asks_not_to_be_inlined_has_its_ids_in_a_short_block)
{
    unsigned want[100], *const out = device_unwritten(sizeof want);
    for (unsigned i = 0; i < COUNT(want); i++) want[i] = 3 * (i % 64);
    ids_in_calls_launch(queue, LAUNCH(.global_size = GW_DIM(COUNT(want)), .group_size = GW_DIM(64)), out);
    CHECK_ARRAY(out, want);
}
