#include "fixture.h"

enum { COUNT = 256 };

static const float zeros[COUNT];

/* The queue keeps the refusal, too. */
#define CHECK_REFUSED(call, part)               \
    (CHECK_FAILS(call, GW_ERROR_INVALID, part), \
     CHECK_FAILS(gw_queue_wait(the_queue()), GW_ERROR_INVALID, part))

TEST(refusals_name_their_cause_and_write_nothing)
{
    float ones[COUNT], got[COUNT];
    for (size_t i = 0; i < COUNT; i++) ones[i] = 1;
    float *const a = upload(ones, sizeof ones), *const c = upload(ones, sizeof ones);
    gw_queue *const queue = the_queue();
#define TRY(...) gw_gemm(queue, (gw_gemm_shape){.n = 8, .k = 4, __VA_ARGS__}, 1, a, a, 0, c)
    CHECK_REFUSED(TRY(.m = 2, .lda = 3), "lda is 3, but each row of a in memory has 4 elements");
    CHECK_REFUSED(TRY(.m = 2, .transpose_b = true, .column_major = true, .ldb = 7),
                  "each column of b in memory has 8");
    CHECK_REFUSED(TRY(.m = 0, .ldc = 7), "ldc is 7");
    CHECK_REFUSED(TRY(.m = 2, .broadcast_b = true, .stride_b = 1), "broadcast_b and stride_b are both set");
    CHECK_REFUSED(TRY(.m = 33), "past the end of c");
    CHECK_REFUSED(TRY(.m = 2, .batch_count = 9), "past the end of b");
    CHECK_REFUSED(TRY(.m = 2, .batch_count = 2, .stride_c = 15), "the matrices of c overlap");
    CHECK_REFUSED(TRY(.m = SIZE_MAX), "a spans more than the address space");
    CHECK_REFUSED(TRY(.m = 2, .ldc = SIZE_MAX), "c spans more than the address space");
    CHECK_REFUSED(TRY(.m = 1, .batch_count = 3, .stride_b = SIZE_MAX / 2 + 1), "b spans more");
    const gw_gemm_shape shape = {.m = 2, .n = 2, .k = 2};
    CHECK_REFUSED(gw_gemm(queue, shape, 1, a, c + 3, 0, c), "c and b overlap");
    CHECK_REFUSED(gw_gemm(queue, shape, 1, NULL, a, 0, c), "a is NULL");
    CHECK_REFUSED(gw_gemm_sized(queue, &shape, sizeof shape, GW_GEMM_HALF, GW_GEMM_BFLOAT16, 1, a, a, 0, c),
                  "a product of gw_half cannot give gw_bfloat16");
    CHECK_REFUSED(gw_gemm_sized(queue, NULL, 0, GW_GEMM_FLOAT, GW_GEMM_FLOAT, 1, a, a, 0, c),
                  "the shape is NULL");
    CHECK_FAILS(gw_gemm(NULL, shape, 1, a, a, 0, c), GW_ERROR_INVALID, "the queue is NULL");

    /* Later products are skipped. */
    CHECK_EQ(TRY(.m = 33), GW_ERROR_INVALID);
    CHECK_REFUSED(TRY(.m = 2), "past the end of c");
    download(got, c, sizeof got);
    for (size_t i = 0; i < COUNT; i++) CHECK(got[i] == 1);
}

TEST(a_shape_travels_with_its_size)
{
    float *const x = upload((float[]){2, 3, 0}, 3 * sizeof *x), got;
    struct {
        gw_gemm_shape known;
        size_t later;
    } shape = {{.m = 1, .n = 1, .k = 1}, 0};
#define TRY_SIZE(size) \
    gw_gemm_sized(the_queue(), &shape.known, size, GW_GEMM_FLOAT, GW_GEMM_FLOAT, 1, x, x + 1, 1, x + 2)
    CHECK_OK(TRY_SIZE(sizeof shape));
    shape.later = 1;
    CHECK_REFUSED(TRY_SIZE(sizeof shape), "newer than the library");
    shape.known.batch_count = 99;
    CHECK_OK(TRY_SIZE(offsetof(gw_gemm_shape, batch_count)));
    download(&got, x + 2, sizeof got);
    CHECK(got == 12);
}

TEST(a_graph_knows_the_memory_of_its_products)
{
    float *const a = gw_alloc(the_device(), sizeof *a), *const c = upload(zeros, sizeof *c);
    gw_graph_begin(the_queue());
    gw_gemm(the_queue(), (gw_gemm_shape){.m = 1, .n = 1, .k = 1}, 1, a, a, 0, c);
    gw_graph *const graph = gw_graph_end(the_queue());
    gw_free(a);
    CHECK_REFUSED(gw_graph_launch(the_queue(), graph), "was freed");
    gw_graph_destroy(graph);
}

/* Gives whether any of the elements was taken. */
static bool mark(bool *taken, size_t first, size_t rows, size_t columns, size_t ld, size_t count,
                 size_t stride, bool takes)
{
    bool clashes = false;
    for (size_t i = 0; i < count * rows * columns; i++) {
        bool *const own =
            &taken[first + i / (rows * columns) * stride + i / columns % rows * ld + i % columns];
        clashes |= *own;
        *own |= takes;
    }
    return clashes;
}

/* Nothing has to run, so each product is recorded and dropped. */
TEST(just_the_matrices_that_share_an_element_are_refused)
{
    float *const x = upload(zeros, sizeof zeros), *const b = upload(zeros, sizeof zeros);
    size_t outcomes[2] = {0};
    for (uint64_t seed = 0; seed < (is_on("cpu") ? 20000U : 200U); seed++) {
        uint64_t state = seed;
        size_t r[10];
        for (size_t i = 0; i < 10; i++) r[i] = test_random(&state) >> 8;
        gw_gemm_shape s = {
            .m = 1 + r[0] % 4, .n = 1 + r[1] % 3, .k = 1 + r[2] % 3, .batch_count = 1 + r[3] % 3};
        s.lda = s.k + r[4] % 14, s.ldc = s.n + r[5] % 14, s.stride_a = 1 + r[6] % 30,
        s.stride_c = 1 + r[7] % 30;
        const size_t a = r[8] % 30, c = r[9] % 30;
        bool taken[COUNT] = {0};
        const bool clashes = mark(taken, c, s.m, s.n, s.ldc, s.batch_count, s.stride_c, true) ||
                             mark(taken, a, s.m, s.k, s.lda, s.batch_count, s.stride_a, false);
        gw_graph_begin(the_queue());
        const gw_status status = gw_gemm(the_queue(), s, 1, x + a, b, 0, x + c);
        gw_graph_destroy(gw_graph_end(the_queue()));
        CHECK_MSG(status == (clashes ? GW_ERROR_INVALID : GW_OK), "seed %zu gives status %d", (size_t)seed,
                  status);
        outcomes[clashes]++;
    }
    CHECK(outcomes[0] > outcomes[1] / 4 && outcomes[1] > outcomes[0] / 4);
}
