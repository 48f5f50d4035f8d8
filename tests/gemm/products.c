/* Seeded products against plain C. The elements are small integers, so every order of the sums is exact. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

enum { ROOM = 1 << 17 };

static const size_t element_bytes[] = {
    [GW_GEMM_FLOAT] = 4, [GW_GEMM_DOUBLE] = 8, [GW_GEMM_HALF] = 2, [GW_GEMM_BFLOAT16] = 2};

typedef struct array {
    gw_gemm_type type;
    size_t row_step, column_step, matrix_step, count;
    union {
        float floats[ROOM];
        double doubles[ROOM];
        gw_half halves[ROOM];
        gw_bfloat16 bfloats[ROOM];
    } as;
} array;

static void set(array *self, size_t at, double value)
{
    if (self->type == GW_GEMM_FLOAT) self->as.floats[at] = (float)value;
    if (self->type == GW_GEMM_DOUBLE) self->as.doubles[at] = value;
    if (self->type == GW_GEMM_HALF) self->as.halves[at] = gw_to_half((float)value);
    if (self->type == GW_GEMM_BFLOAT16) self->as.bfloats[at] = gw_to_bfloat16((float)value);
}

static double get(const array *self, size_t at)
{
    return self->type == GW_GEMM_FLOAT    ? self->as.floats[at]
           : self->type == GW_GEMM_DOUBLE ? self->as.doubles[at]
           : self->type == GW_GEMM_HALF   ? gw_to_float(self->as.halves[at])
                                          : gw_to_float(self->as.bfloats[at]);
}

static size_t place(const array *self, size_t matrix, size_t row, size_t column)
{
    return matrix * self->matrix_step + row * self->row_step + column * self->column_step;
}

static size_t below(uint64_t *state, size_t limit)
{
    return test_random(state) % limit;
}

/* Often at or just past the edge of a tile. */
static size_t random_extent(uint64_t *state, size_t most)
{
    static const size_t edges[] = {0, 1, 1, 2, 32, 33, 48, 49, 64, 65, 96, 97, 129};
    const size_t edge = edges[below(state, sizeof edges / sizeof *edges)];
    return below(state, 2) && edge <= most ? edge : 1 + below(state, most);
}

typedef struct layout {
    size_t rows, columns, count;
    bool has_rows_in_memory, is_broadcast, is_read;
} layout;

/* Chooses `ld` and `stride`. Gaps hold NaNs, as do elements that must not be read. */
static void lay_out(array *self, layout asked, size_t *ld, size_t *stride, uint64_t *state)
{
    const size_t length = asked.has_rows_in_memory ? asked.columns : asked.rows;
    const size_t lines = asked.has_rows_in_memory ? asked.rows : asked.columns;
    const bool interleaves = !asked.is_broadcast && below(state, 4) == 0;
    *ld = interleaves ? asked.count * length + below(state, 2) : below(state, 2) * (length + below(state, 4));
    const size_t pitch = *ld ? *ld : length;
    *stride = asked.is_broadcast ? 0
              : interleaves      ? length
                                 : below(state, 2) * (lines * pitch + below(state, 4));
    self->row_step = asked.has_rows_in_memory ? pitch : 1;
    self->column_step = asked.has_rows_in_memory ? 1 : pitch;
    self->matrix_step = asked.is_broadcast ? 0 : *stride ? *stride : lines * pitch;
    self->count =
        length * lines == 0 ? 0 : place(self, asked.count - 1, asked.rows - 1, asked.columns - 1) + 1;
    CHECK(self->count <= ROOM);
    for (size_t i = 0; i < self->count; i++) set(self, i, NAN);
    for (size_t each = 0; asked.is_read && each < asked.count; each++)
        for (size_t i = 0; i < asked.rows * asked.columns; i++)
            set(self, place(self, each, i / asked.columns, i % asked.columns), (double)below(state, 9) - 4);
}

static void *upload_array(const array *self)
{
    return upload(&self->as, self->count * element_bytes[self->type]);
}

static void try_seed(uint64_t seed, size_t most, bool own_kernel)
{
    static const double scalars[] = {0, 1, 1, -1, 0.5, 3};
    static array a, b, c, got;
    uint64_t state = seed;
    gw_gemm_shape s = {.own_kernel = own_kernel};
    s.m = random_extent(&state, most), s.n = random_extent(&state, most), s.k = random_extent(&state, most);
    s.transpose_a = below(&state, 2), s.transpose_b = below(&state, 2), s.column_major = below(&state, 2);
    s.broadcast_a = !below(&state, 4), s.broadcast_b = !below(&state, 4), s.batch_count = below(&state, 4);
    const size_t count = s.batch_count ? s.batch_count : 1;
    const double alpha = scalars[below(&state, 6)], beta = scalars[below(&state, 6)];
    a.type = b.type = (gw_gemm_type)(seed % 4);
    got.type = c.type = a.type != GW_GEMM_DOUBLE && below(&state, 2) ? GW_GEMM_FLOAT : a.type;
    lay_out(&a, (layout){s.m, s.k, count, s.transpose_a == s.column_major, s.broadcast_a, alpha != 0}, &s.lda,
            &s.stride_a, &state);
    lay_out(&b, (layout){s.k, s.n, count, s.transpose_b == s.column_major, s.broadcast_b, alpha != 0}, &s.ldb,
            &s.stride_b, &state);
    lay_out(&c, (layout){s.m, s.n, count, !s.column_major, false, beta != 0}, &s.ldc, &s.stride_c, &state);

    void *const on_device = upload_array(&c);
    CHECK_MSG(gw_gemm_sized(the_queue(), &s, sizeof s, a.type, c.type, alpha, upload_array(&a),
                            upload_array(&b), beta, on_device) == GW_OK,
              "seed %zu: %s", (size_t)seed, gw_last_error());
    download(&got.as, on_device, c.count * element_bytes[c.type]);
    release_all();

    for (size_t each = 0; each < count; each++)
        for (size_t i = 0; i < s.m * s.n; i++) {
            const size_t row = i / s.n, column = i % s.n, at = place(&c, each, row, column);
            double sum = 0;
            for (size_t j = 0; alpha != 0 && j < s.k; j++)
                sum += get(&a, place(&a, each, row, j)) * get(&b, place(&b, each, j, column));
            set(&c, at, alpha * sum + (beta != 0 ? beta * get(&c, at) : 0));
        }
    for (size_t i = 0; i < c.count; i++)
        CHECK_MSG(get(&got, i) == get(&c, i) || (isnan(get(&got, i)) && isnan(get(&c, i))),
                  "seed %zu: c[%zu] is %g, not %g", (size_t)seed, i, get(&got, i), get(&c, i));
}

/* The doubles of GPUs interpret kernels. */
static void sweep(uint64_t first, bool own_kernel)
{
    const bool is_slow = own_kernel && !is_on("cpu");
    const uint64_t seeds = (uint64_t)(is_slow ? 24 : 240) * (test_full() ? 50U : 1U);
    for (uint64_t seed = first; seed < first + seeds; seed++) try_seed(seed, is_slow ? 100 : 130, own_kernel);
}

TEST(the_kernel_agrees_with_plain_c)
{
    sweep(0, true);
}

TEST(the_library_agrees_with_plain_c)
{
    if (!*gw_gemm_library(the_device())) test_skip("the device has no library");
    sweep(1000000, false);
}

TEST(sums_keep_their_precision)
{
    enum { TERMS = 2100 }; /* past the integers that 16 bits count */
    static gw_half halves[TERMS];
    static gw_bfloat16 bfloats[TERMS];
    for (size_t i = 0; i < TERMS; i++) halves[i] = gw_to_half(1), bfloats[i] = gw_to_bfloat16(1);
    const gw_half *const half_ones = upload(halves, sizeof halves);
    const gw_bfloat16 *const bfloat_ones = upload(bfloats, sizeof bfloats);
    const double fine = 1 + 0x1p-40, *const fines = upload(&fine, sizeof fine);
    struct {
        double wide;
        float of_halves, of_bfloats;
        gw_half half;
        gw_bfloat16 bfloat;
    } got = {0}, *const c = upload(&got, sizeof got);

    const gw_gemm_shape dot = {.m = 1, .n = 1, .k = 300};
    gw_gemm(the_queue(), (gw_gemm_shape){.m = 1, .n = 1, .k = TERMS}, 1, half_ones, half_ones, 0, &c->half);
    gw_gemm(the_queue(), dot, 1, bfloat_ones, bfloat_ones, 0, &c->bfloat);
    gw_gemm(the_queue(), dot, 1 + 0x1p-12, half_ones, half_ones, 0, &c->of_halves);
    gw_gemm(the_queue(), dot, 1 + 0x1p-12, bfloat_ones, bfloat_ones, 0, &c->of_bfloats);
    gw_gemm(the_queue(), (gw_gemm_shape){.m = 1, .n = 1, .k = 1}, fine, fines, fines, 0, &c->wide);
    download(&got, c, sizeof got);
    CHECK(gw_to_float(got.half) == (float)TERMS && gw_to_float(got.bfloat) == 300);
    CHECK(got.of_halves == 300 * (1 + 0x1p-12) && got.of_bfloats == got.of_halves);
    CHECK(got.wide == 1 + 3 * 0x1p-40);
}

TEST(a_shape_may_name_every_field)
{
    float *const x = upload((float[]){2, 3, 4}, 3 * sizeof *x), got;
    CHECK_OK(gw_gemm(the_queue(),
                     (gw_gemm_shape){
                         .m = 1,
                         .n = 1,
                         .k = 1,
                         .transpose_a = true,
                         .transpose_b = true,
                         .column_major = true,
                         .broadcast_a = true,
                         .broadcast_b = true,
                         .own_kernel = true,
                         .lda = 1,
                         .ldb = 1,
                         .ldc = 1,
                         .batch_count = 1,
                         .stride_a = 0,
                         .stride_b = 0,
                         .stride_c = 1,
                     },
                     10, x, x + 1, 1, x + 2));
    download(&got, x + 2, sizeof got);
    CHECK(got == 64);
}

TEST(what_is_not_touched_may_be_null)
{
    float *const c = upload((float[]){2, 3}, 2 * sizeof *c), got[2];
    CHECK_OK(gw_gemm(the_queue(), (gw_gemm_shape){.m = 2, .n = 1, .k = 5}, 0, NULL, NULL, 2, c));
    CHECK_OK(gw_gemm(the_queue(), (gw_gemm_shape){.m = 2, .n = 1}, INFINITY, NULL, NULL, 3, c));
    CHECK_OK(gw_gemm(the_queue(), (gw_gemm_shape){.n = SIZE_MAX, .k = 5}, 1, NULL, NULL, 0, (float *)NULL));
    download(got, c, sizeof got);
    CHECK(got[0] == 12 && got[1] == 18);
}

/* With one row, no memory has to be that large. */
TEST(distances_past_32_bits_work)
{
    const size_t far = ((size_t)1 << 32) + 1;
    float *const x = upload((float[]){1, 2, 3, 4, 5, 6, 0, 0}, 8 * sizeof *x), got[2];
    CHECK_OK(gw_gemm(the_queue(), (gw_gemm_shape){.m = 1, .n = 2, .k = 2, .lda = far, .ldc = far}, 1, x,
                     x + 2, 0, x + 6));
    download(got, x + 6, sizeof got);
    CHECK(got[0] == 13 && got[1] == 16);
}

/* Each product adds to C, and the shape is gone before it runs. */
TEST(products_keep_their_place_in_async_queues_and_graphs)
{
    enum { SIDE = 3, STEPS = 5 };
    const double start[3][SIDE * SIDE] = {{1, 0, 0, 0, 1, 0, 0, 0, 1}, {1, 2, 3, 4, 5, 6, 7, 8, 9}};
    double *const identity = upload(start[0], sizeof *start), *const b = upload(start[1], sizeof *start);
    double *const c = upload(start[2], sizeof *start), got[SIDE * SIDE];
    const gw_gemm_shape shape = {.m = SIDE, .n = SIDE, .k = SIDE};
    gw_queue *const recorder = gw_queue_create(the_device(), NULL), *const queue = make_queue(true);
    gw_graph_begin(recorder);
    gw_gemm(recorder, shape, 100, identity, b, 1, c);
    gw_graph *const graph = gw_graph_end(recorder);
    gw_queue_destroy(recorder);

    for (int step = 1; step <= STEPS; step++) {
        gw_gemm(queue, shape, step, identity, b, 1, c);
        gw_graph_launch(queue, graph);
    }
    gw_copy(queue, got, c, sizeof got);
    gw_fill(queue, b, 0, sizeof got);
    const gw_status status = gw_queue_wait(queue);
    gw_graph_destroy(graph);
    CHECK_OK(status);
    for (size_t i = 0; i < sizeof got / sizeof *got; i++) CHECK(got[i] == 515 * start[1][i]);
}
