/* Ordinary C means the same in a kernel, however the items' paths diverge. */
#include "item_cases.h"
#include "items.gw.h"
#include "suite.h"

typedef void item_function(unsigned i, unsigned n, const uint32_t *in, uint32_t *out);
typedef gw_status item_launcher(gw_queue *, gw_launch, unsigned n, const uint32_t *in, uint32_t *out);

/* An engine may have other code for where all its lanes agree, or all but one. */
typedef enum pattern { RANDOM, ALL_ZERO, ALL_ONES, LONG_RUNS, RARE_EXCEPTIONS, RAMP, PATTERNS } pattern;

static const uint32_t *make_input(size_t words, pattern kind, uint64_t seed)
{
    const uint32_t *const random = host_random(words, seed);
    uint32_t *const in = host_zeros(words * sizeof *in);
    for (size_t i = 0; i < words; i++) {
        const uint32_t choices[PATTERNS] = {
            random[i], 0, UINT32_MAX, random[i / 80], random[i % 47 == 46 ? i : 0], (uint32_t)i};
        in[i] = choices[kind];
    }
    return in;
}

static void check_items(item_function *on_the_host, item_launcher *launch)
{
    static const struct {
        unsigned items, group;
    } sizes[] = {{67, 1}, {100, 7}, {256, 64}, {301, 33}, {1002, 256}, {1031, 1024}};
    for (size_t size = 0; size < COUNT(sizes); size++)
        for (pattern kind = RANDOM; kind < PATTERNS; kind++) {
            const unsigned n = sizes[size].items;
            const size_t words = (size_t)ITEM_WORDS * n, bytes = words * sizeof(uint32_t);
            set_case("%u items in groups of %u, input pattern %d", n, sizes[size].group, kind);
            const uint32_t *const in = make_input(words, kind, size);
            uint32_t *const want = host_unwritten(bytes), *const out = device_unwritten(bytes);
            for (unsigned i = 0; i < n; i++) on_the_host(i, n, in, want);
            CHECK_OK(launch(queue, LAUNCH(.global_size = GW_DIM(n), .group_size = GW_DIM(sizes[size].group)),
                            n, device_copy_of(in, bytes), out));
            CHECK_ARRAY(out, want);
            release_all();
        }
}

#define ITEM_TEST(name)                          \
    TEST(name)                                   \
    {                                            \
        check_items(name##_item, name##_launch); \
    }

ITEM_CASES(ITEM_TEST)

TEST(grid_stride_loop)
{
    enum { N = 10007 };
    const gw_launch launches[] = {{.flags = GW_FILL_DEVICE},
                                  {.global_size = GW_DIM(333), .group_size = GW_DIM(100)}};
    float *const x = host_zeros(N * sizeof *x), *const want = host_zeros(N * sizeof *want);
    for (size_t i = 0; i < N; i++) x[i] = (float)i, want[i] = (float)(3 * i);
    for (size_t i = 0; i < COUNT(launches); i++) {
        float *const y = device_copy_of(x, N * sizeof *x);
        CHECK_OK(grid_stride_launch(queue, launches[i], N, device_copy_of(x, N * sizeof *x), y));
        CHECK_ARRAY(y, want);
    }
}
