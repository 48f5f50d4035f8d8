/* Paths that only launches larger than the sweep's reach: stores past the caches, and rows wider than a
 * strip. */
#include "large.gw.h"
#include "test.h"

#include <stdio.h>

enum { MARGIN = 64, UNWRITTEN = 0x5a };
static const uint32_t unwritten_word = UNWRITTEN * 0x01010101u;

static void on_each_isa(void (*run)(gw_queue *))
{
    static const char *const isas[] = {"baseline", "x86-64-v3", "x86-64-v4"};
    unsigned ran = 0;
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++) {
        char name[64];
        snprintf(name, sizeof name, "cpu,engine=vector,threads=1,isa=%s", isas[i]);
        gw_device *const device = gw_device_find(name);
        if (!device) continue;
        gw_queue *const queue = gw_queue_create(device, NULL);
        run(queue);
        CHECK_OK(gw_queue_destroy(queue));
        ran++;
    }
    CHECK(ran > 0);
}

static uint32_t *new_words(gw_queue *queue, size_t count)
{
    const size_t bytes = (MARGIN + count + MARGIN) * sizeof(uint32_t);
    uint32_t *const words = gw_alloc(gw_queue_device(queue), bytes);
    CHECK_OK(gw_fill(queue, words, UNWRITTEN, bytes));
    return words;
}

/* `words` holds 3 i + 1 in its `count` places from `start`, and nothing else. */
static void check_and_free(uint32_t *words, size_t start, size_t count)
{
    for (size_t i = 0; i < MARGIN + count + MARGIN; i++) {
        const uint32_t want = i - start < count ? (uint32_t)(i - start) * 3u + 1u : unwritten_word;
        CHECK_MSG(words[i] == want, "word %zu is %#x, not %#x", i, words[i], want);
    }
    CHECK_OK(gw_free(words));
}

static void fill_large_arrays(gw_queue *queue)
{
    static const struct {
        int64_t width, height, group[2];
        size_t start;
    } cases[] = {{2200003, 1, {256, 1}, MARGIN},
                 {2200003, 1, {100, 1}, MARGIN - 3},
                 {9001, 245, {16, 16}, MARGIN},
                 {8192, 270, {7, 3}, MARGIN}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const size_t count = (size_t)(cases[i].width * cases[i].height) - 5;
        uint32_t *const words = new_words(queue, count);
        const gw_launch launch = {.global_size = GW_DIM(cases[i].width, cases[i].height),
                                  .group_size = GW_DIM(cases[i].group[0], cases[i].group[1])};
        guarded_fill_launch(queue, launch, words + cases[i].start, count);
        CHECK_OK(gw_queue_wait(queue));
        check_and_free(words, cases[i].start, count);
    }
}

TEST(large_outputs_are_whole_at_any_alignment_and_width)
{
    on_each_isa(fill_large_arrays);
}

static void stride_over_arrays(gw_queue *queue)
{
    enum { COUNT = 100003 };
    static const size_t grids[] = {1, 64, 1000, 4096, 9001, COUNT + 70};
    for (size_t g = 0; g < sizeof grids / sizeof *grids; g++) {
        uint32_t *const words = new_words(queue, COUNT), *const hashes = new_words(queue, grids[g]);
        stride_twice_launch(queue, (gw_launch){.global_size = GW_DIM(grids[g])}, words + MARGIN, hashes,
                            COUNT);
        CHECK_OK(gw_queue_wait(queue));
        for (size_t item = 0; item < grids[g]; item++) {
            uint32_t hash = 0;
            for (size_t i = item; i < COUNT; i += grids[g]) hash = hash * 31u + (uint32_t)i * 3u + 1u;
            CHECK_EQ(hashes[item], hash);
        }
        check_and_free(words, MARGIN, COUNT);
        CHECK_OK(gw_free(hashes));
    }
}

TEST(grid_stride_loops_keep_each_items_order)
{
    on_each_isa(stride_over_arrays);
}
