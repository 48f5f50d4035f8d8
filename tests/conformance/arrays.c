/* Holds gridwork/algorithms.h to plain C, bit for bit. Every device meets the same reference on the same
 * seeds, and so meets every other device. */
#include "suite.h"

#include <gridwork/algorithms.h>
#include <math.h>
#include <stdlib.h>

static const gw_element numbers[] = {GW_INT32, GW_UINT32, GW_INT64, GW_UINT64, GW_FLOAT32, GW_FLOAT64};
static const gw_element integers[] = {GW_INT8,  GW_UINT8,  GW_INT16, GW_UINT16,
                                      GW_INT32, GW_UINT32, GW_INT64, GW_UINT64};

static size_t size_of(gw_element type)
{
    return (size_t)type & 0xff;
}

static bool is_float(gw_element type)
{
    return type == GW_FLOAT32 || type == GW_FLOAT64;
}

static bool is_signed(gw_element type)
{
    return type < GW_UINT8;
}

/* ---- Elements, as their bits. Signed integers are extended ---- */

static uint64_t get(gw_element type, const void *array, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * size_of(type), size_of(type));
    const uint64_t sign = is_signed(type) ? (uint64_t)1 << (8 * size_of(type) - 1) : 0;
    return (bits ^ sign) - sign;
}

static void put(gw_element type, void *array, size_t index, uint64_t bits)
{
    memcpy((char *)array + index * size_of(type), &bits, size_of(type));
}

static double real_of(gw_element type, uint64_t bits)
{
    return type == GW_FLOAT32 ? gw_bits_to_float((uint32_t)bits) : gw_bits_to_double(bits);
}

static uint64_t bits_of(gw_element type, double real)
{
    if (isnan(real)) return type == GW_FLOAT32 ? 0x7fc00000 : 0x7ff8000000000000;
    return type == GW_FLOAT32 ? gw_float_to_bits((float)real) : gw_double_to_bits(real);
}

static bool is_nan(gw_element type, uint64_t bits)
{
    return is_float(type) && isnan(real_of(type, bits));
}

/* The order of a sort. */
static bool is_less(gw_element type, uint64_t a, uint64_t b)
{
    if (!is_float(type)) return is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
    const double x = real_of(type, a), y = real_of(type, b);
    return !isnan(x) && (isnan(y) || x < y || (x == y && signbit(x) && !signbit(y)));
}

typedef enum mix { PLAIN, ANY_BITS, NARROW, FEW, ODDITIES, CLUSTERS, MIXES } mix;

static uint64_t random_element(gw_element type, mix kind, unsigned narrow_bits, uint64_t *seed)
{
    const uint64_t bits = test_random(seed), sign = (uint64_t)1 << (8 * size_of(type) - 1);
    if (kind == ANY_BITS) return bits;
    if (kind == CLUSTERS) return (bits >> (64 - narrow_bits) % 64) * 0x9e3779b97f4a7c15 ^ bits % 5;
    if (kind == FEW) return 1000 + bits % 200;
    if (kind == NARROW) return (bits >> 1 >> (63 - narrow_bits)) - 3;
    if (!is_float(type)) return kind == PLAIN ? bits | 1 : (bits & sign) + bits % 3 - 1;
    /* Sums and products of these stay finite, and change with the order. */
    if (kind == PLAIN) return bits_of(type, 1 + (double)(int64_t)bits * 0x1p-69) | (bits & 1 ? sign : 0);
    const uint64_t odd[] = {0, 0, 0, 1, 12345, bits_of(type, NAN) | (bits >> 50), bits_of(type, INFINITY)};
    return odd[bits % (narrow_bits % COUNT(odd) + 1)] | (narrow_bits % 2 ? sign : bits & sign);
}

/* `narrow_bits` is random where it is 0. */
static void *random_array(gw_element type, mix kind, unsigned narrow_bits, size_t count, uint64_t *seed)
{
    void *const array = host_zeros(count * size_of(type));
    if (narrow_bits == 0) narrow_bits = random_between(seed, 0, 8 * size_of(type) - 1);
    for (size_t i = 0; i < count; i++) put(type, array, i, random_element(type, kind, narrow_bits, seed));
    return array;
}

/* ---- Cases ---- */

/* The devices that run an item at a time get fewer and smaller cases. */
static bool is_quick(void)
{
    return strcmp(device_info.backend, "cpu") == 0 || (!on_host() && !on_double());
}

/* Counts crowd around the powers of two, where tiles and levels end. */
static size_t random_count(size_t round, uint64_t *seed)
{
    if (round % 16 < 2) return round % 16;
    const unsigned most_bits = is_quick() ? (test_full() ? 18 : 17) : (test_full() ? 16 : 13);
    const size_t power = (size_t)1 << random_between(seed, round % 4 ? most_bits - 6 : 1, most_bits);
    return power - 1 + (round % 3 ? random_between(seed, 0, 2) : random_between(seed, 0, power / 2));
}

/* Runs `check` at least `kinds` times. */
static void for_each_case(size_t kinds, void (*check)(size_t round, size_t count, uint64_t *seed))
{
    const size_t mark = resource_mark();
    for (size_t round = 0; round < kinds * (test_full() ? 16 : is_quick() ? 2 : 1); round++) {
        uint64_t seed = round;
        check(round, random_count(round / kinds + round, &seed), &seed);
        release_since(mark);
    }
}

static void check_same(gw_element type, const void *array, const void *want)
{
    check_array(__FILE__, __LINE__, "the result", array, want, size_of(type));
}

/* ---- Reductions and scans ---- */

static uint64_t combine(gw_element type, uint64_t a, uint64_t b, gw_operator op)
{
    /* A double holds twice a float's digits and more, so rounding twice changes nothing. */
    const double x = real_of(type, a), y = real_of(type, b);
    switch (op) {
    case GW_ADD: return is_float(type) ? bits_of(type, x + y) : a + b;
    case GW_MUL: return is_float(type) ? bits_of(type, x * y) : a * b;
    case GW_MIN: return is_less(type, b, a) ? b : a;
    case GW_MAX: return is_nan(type, a) || (!is_nan(type, b) && is_less(type, a, b)) ? b : a;
    case GW_AND: return a & b;
    case GW_OR: return a | b;
    default: return a ^ b;
    }
}

static uint64_t identity(gw_element type, gw_operator op)
{
    if (is_float(type))
        return bits_of(type, op == GW_MIN ? INFINITY : op == GW_MAX ? -INFINITY : (float)(op == GW_MUL));
    const uint64_t greatest = UINT64_MAX >> (64 - 8 * size_of(type) + is_signed(type));
    return op == GW_MIN ? greatest : op == GW_MAX ? ~greatest : op == GW_AND ? UINT64_MAX : op == GW_MUL;
}

static uint64_t as_result(gw_element type, uint64_t bits)
{
    return is_nan(type, bits) ? bits_of(type, NAN) : bits;
}

static uint64_t tree(gw_element type, const void *in, size_t first, size_t count, gw_operator op)
{
    if (count == 1) return get(type, in, first);
    size_t left = 1;
    while (2 * left < count) left *= 2;
    return combine(type, tree(type, in, first, left, op), tree(type, in, first + left, count - left, op), op);
}

/* Element k combines the first k. */
static char *prefixes_of(gw_element type, const void *in, size_t count, gw_operator op)
{
    char *const prefixes = host_zeros((count + 1) * size_of(type));
    put(type, prefixes, 0, identity(type, op));
    for (size_t end = 1; end <= count; end++) {
        const size_t first = end & (end - 1);
        const uint64_t run = tree(type, in, first, end - first, op);
        put(type, prefixes, end,
            as_result(type, first ? combine(type, get(type, prefixes, first), run, op) : run));
    }
    return prefixes;
}

static void check_sums(gw_element type, gw_operator op, mix kind, size_t count, bool is_inclusive,
                       uint64_t *seed)
{
    set_case("type %#x, operator %d, mix %d, count %zu", type, op, kind, count);
    const size_t bytes = count * size_of(type);
    const void *const host = random_array(type, kind, 0, count, seed);
    void *const in = device_copy_of(host, bytes), *const total = device_unwritten(size_of(type));
    CHECK_OK(gw_array_reduce_typed(queue, type, total, in, count, op));
    const uint64_t want = count ? as_result(type, tree(type, host, 0, count, op)) : identity(type, op);
    check_same(type, total, &want);

    void *const out = test_random(seed) % 2 ? in : device_unwritten(bytes);
    CHECK_OK((is_inclusive ? gw_array_scan_inclusive_typed : gw_array_scan_exclusive_typed)(queue, type, out,
                                                                                            in, count, op));
    check_same(type, out, prefixes_of(type, host, count, op) + is_inclusive * size_of(type));
}

static void check_any_sum(size_t round, size_t count, uint64_t *seed)
{
    const gw_element type = numbers[round % COUNT(numbers)];
    const gw_operator op = (gw_operator)(round / COUNT(numbers) % (is_float(type) ? GW_AND : GW_XOR + 1));
    const mix kind = round % 42 < 12 && is_float(type) ? PLAIN : (mix)random_between(seed, 0, MIXES - 1);
    check_sums(type, op, kind, count, test_random(seed) % 2, seed);
}

TEST(array_reductions_and_scans_follow_the_stated_order)
{
    for_each_case(COUNT(numbers) * (GW_XOR + 1), check_any_sum);
}

/* On a GPU, more than 32 tiles make another level of the tree, and more than 1,024 a third. */
TEST(array_sums_over_many_tiles_follow_it_too)
{
    uint64_t seed = 1;
    const bool has_third = test_full() || (!on_host() && !on_double());
    check_sums(GW_FLOAT64, GW_ADD, PLAIN, 2048 * (has_third ? 1024 + 64 + 3 : 35) + 5, true, &seed);
    if (has_third) check_sums(GW_FLOAT32, GW_ADD, PLAIN, (size_t)4096 * 1024, true, &seed);
}

TEST(array_sums_keep_zeros_subnormals_and_nans_as_stated)
{
    const float tiny = 0x1p-149f, nan = gw_bits_to_float(0xffc12345), quiet = gw_bits_to_float(0x7fc00000);
    const struct {
        gw_operator op;
        float in[4], want[4];
    } cases[] = {{GW_ADD, {-0.0f, -0.0f, tiny, nan}, {-0.0f, -0.0f, tiny, quiet}},
                 {GW_ADD, {INFINITY, 1, -INFINITY, 1}, {INFINITY, INFINITY, quiet, quiet}},
                 {GW_ADD, {0x1p24f, 1, 1, 1}, {0x1p24f, 0x1p24f, 0x1p24f, 0x1.000002p24f}},
                 {GW_MIN, {nan, 0.0f, -0.0f, 0.0f}, {quiet, 0.0f, -0.0f, -0.0f}},
                 {GW_MAX, {-0.0f, nan, 0.0f, -0.0f}, {-0.0f, -0.0f, 0.0f, 0.0f}}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        set_case("case %zu", i);
        float *const values = device_copy_of(cases[i].in, sizeof cases[i].in);
        CHECK_OK(gw_array_scan_inclusive(queue, values, values, 4, cases[i].op));
        CHECK_ARRAY(values, cases[i].want);
    }
}

/* ---- Sorting ---- */

static gw_element sorted_type;
static const void *sorted_keys;

static int compare_places(const void *left, const void *right)
{
    const size_t i = *(const size_t *)left, j = *(const size_t *)right;
    const uint64_t a = get(sorted_type, sorted_keys, i), b = get(sorted_type, sorted_keys, j);
    return is_less(sorted_type, a, b) ? -1 : is_less(sorted_type, b, a) ? 1 : (i > j) - (i < j);
}

static void check_sort(gw_element type, size_t value_bytes, mix kind, unsigned narrow_bits, size_t count,
                       uint64_t *seed)
{
    const gw_element value_type = value_bytes == 4 ? GW_UINT32 : GW_UINT64;
    const bool has_values = value_bytes > 0;
    set_case("type %#x, values %zu, mix %d, count %zu", type, value_bytes, kind, count);
    const void *const keys = random_array(type, kind, narrow_bits, count, seed);
    const void *const values = random_array(value_type, ANY_BITS, 0, count, seed);
    size_t *const places = host_zeros(count * sizeof *places);
    for (size_t i = 0; i < count; i++) places[i] = i;
    sorted_type = type, sorted_keys = keys;
    qsort(places, count, sizeof *places, compare_places);
    void *const want_keys = host_zeros(count * size_of(type)), *const want_values = host_zeros(count * 8);
    for (size_t i = 0; i < count; i++) {
        put(type, want_keys, i, get(type, keys, places[i]));
        put(value_type, want_values, i, get(value_type, values, places[i]));
    }

    void *const got_keys = device_copy_of(keys, count * size_of(type));
    void *const got_values = device_copy_of(values, count * size_of(value_type));
    CHECK_OK(has_values
                 ? gw_array_sort_pairs_typed(queue, type, got_keys, size_of(value_type), got_values, count)
                 : gw_array_sort_typed(queue, type, got_keys, count));
    check_same(type, got_keys, want_keys);
    if (has_values) check_same(value_type, got_values, want_values);
}

static void check_any_sort(size_t round, size_t count, uint64_t *seed)
{
    const mix kind = (mix)random_between(seed, 0, MIXES - 1);
    check_sort(numbers[round % COUNT(numbers)], round / COUNT(numbers) % 3 * 4, kind, 0, count, seed);
}

TEST(array_sorts_are_stable)
{
    for_each_case(COUNT(numbers) * 3, check_any_sort);
}

/* A CPU first sorts long keys by their top digits. These tie there in runs, from the whole array down to
 * pairs. */
TEST(array_sorts_of_keys_that_differ_only_in_their_low_bits_are_too)
{
    if (!is_quick()) test_skip("it is slow here");
    const size_t mark = resource_mark();
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t state = seed;
        check_sort(seed % 2 ? GW_INT64 : GW_FLOAT64, seed % 3 * 4, CLUSTERS, 2 + (unsigned)seed, 50000,
                   &state);
        release_since(mark);
    }
}

/* A group then takes several tiles in turn. */
TEST(array_sorts_of_more_tiles_than_a_gpu_holds_are_too)
{
    if (!is_quick() && !test_full() && strcmp(device_info.backend, "check") != 0)
        test_skip("it is slow here");
    if (strcmp(device_info.backend, "check") == 0) stand_in_for("t4");
    uint64_t seed = 2;
    const size_t tiles = on_host() ? 85 : 8 * (size_t)device_info.processors + 5;
    check_sort(GW_UINT64, 4, FEW, 0, 2048 * tiles - 9, &seed);
}

TEST(array_sorts_place_zeros_and_nans_as_stated)
{
    const float in[] = {NAN, 0.0f, -NAN, INFINITY, -0.0f, -1, 0.0f, -INFINITY, 0x1p-149f, NAN, -2};
    const int32_t ids[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, want[] = {7, 10, 5, 4, 1, 6, 8, 3, 0, 2, 9};
    int32_t *const values = device_copy_of(ids, sizeof ids);
    CHECK_OK(gw_array_sort_pairs(queue, (float *)device_copy_of(in, sizeof in), values, COUNT(in)));
    CHECK_ARRAY(values, want);
}

/* ---- The rest ---- */

static void check_fill(size_t round, size_t count, uint64_t *seed)
{
    const gw_element type = numbers[round % COUNT(numbers)];
    set_case("type %#x, count %zu", type, count);
    const uint64_t value = test_random(seed);
    void *const want = host_zeros(count * size_of(type)), *const out =
                                                              device_unwritten(count * size_of(type));
    for (size_t i = 0; i < count; i++) put(type, want, i, value);
    CHECK_OK(gw_array_fill_typed(queue, type, out, &value, count));
    check_same(type, out, want);
}

TEST(array_fills_set_each_element)
{
    for_each_case(COUNT(numbers), check_fill);
}

static void check_selection(size_t round, size_t count, uint64_t *seed)
{
    const gw_element type = numbers[round % COUNT(numbers)], flag_type = integers[round % COUNT(integers)];
    const gw_element count_type = numbers[random_between(seed, 0, 3)];
    const uint32_t share = random_between(seed, 0, 4);
    set_case("type %#x, flags %#x, %u in 4, count %zu", type, flag_type, share, count);
    const size_t bytes = count * size_of(type);
    void *const in = random_array(type, ANY_BITS, 0, count, seed), *const want = host_unwritten(bytes);
    void *const flags = host_zeros(count * size_of(flag_type));
    uint64_t selected = 0;
    for (size_t i = 0; i < count; i++) {
        if (test_random(seed) % 4 >= share) continue;
        put(flag_type, flags, i, (uint64_t)1 << random_between(seed, 0, 8 * size_of(flag_type) - 1));
        put(type, want, selected++, get(type, in, i));
    }
    void *const out = device_unwritten(bytes), *const out_count = device_unwritten(size_of(count_type));
    CHECK_OK(gw_array_select_typed(queue, type, out, count_type, out_count, device_copy_of(in, bytes),
                                   flag_type, device_copy_of(flags, count * size_of(flag_type)), count));
    check_same(count_type, out_count, &selected);
    check_same(type, out, want);
}

TEST(array_selections_keep_the_order_and_leave_the_rest)
{
    for_each_case(2 * COUNT(integers), check_selection);
}

static void check_histogram(size_t round, size_t count, uint64_t *seed)
{
    static const size_t bin_counts[] = {300, 1, 5000, 0, 70000};
    const gw_element type = numbers[random_between(seed, 0, 3)],
                     index_type = integers[round % COUNT(integers)];
    const size_t bins = bin_counts[round % COUNT(bin_counts)];
    set_case("counts %#x, indices %#x, %zu bins, count %zu", type, index_type, bins, count);
    void *const indices = host_zeros(count * size_of(index_type)), *const want =
                                                                       host_zeros(bins * size_of(type));
    for (size_t i = 0; i < count; i++) {
        /* Some are negative, or just too large, or in range but for one high bit. */
        const uint64_t high_bit = i % 7 ? 0 : (uint64_t)1 << random_between(seed, 7, 63);
        put(index_type, indices, i, (random_between(seed, 0, bins + 3) - (uint64_t)2) ^ high_bit);
        const uint64_t index = get(index_type, indices, i);
        if (index < bins) put(type, want, index, get(type, want, index) + 1);
    }
    void *const counts = device_unwritten(bins * size_of(type));
    CHECK_OK(gw_array_histogram_typed(queue, type, counts, bins, index_type,
                                      device_copy_of(indices, count * size_of(index_type)), count));
    check_same(type, counts, want);
}

TEST(array_histograms_count_no_index_outside_the_bins)
{
    for_each_case(2 * COUNT(integers), check_histogram);
}

/* Small whole numbers, so that every order of the sums gives the same. */
TEST(array_products_agree_with_or_without_a_vendors_library)
{
    enum { M = 5, N = 70, K = 37 };
    float a[M * K], b[N * K], start[M * N], want[M * N];
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT(b); i++) a[i % COUNT(a)] = b[i] = (float)random_between(&seed, 0, 9) - 4;
    for (size_t i = 0; i < COUNT(want); i++) {
        start[i] = b[i] + 0.5f, want[i] = 3 * start[i];
        for (size_t k = 0; k < K; k++) want[i] += 2 * a[i / N * K + k] * b[i % N * K + k];
    }
    for (int own = 0; own < 2; own++) {
        float *const c = device_copy_of(start, sizeof start);
        const gw_gemm_shape shape = {M, N, K, .transpose_b = true, .own_kernel = own};
        CHECK_OK(gw_gemm(queue, shape, 2, (float *)device_copy_of(a, sizeof a),
                         (float *)device_copy_of(b, sizeof b), 3, c));
        CHECK_ARRAY(c, want);
    }
}

TEST(array_calls_share_no_scratch_memory_with_a_nested_graph)
{
    const uint32_t ones[] = {1, 1, 1}, once[] = {1, 2, 3}, twice[] = {1, 3, 6};
    uint32_t *const x = device_copy_of(ones, sizeof ones), *const y = device_copy_of(ones, sizeof ones);
    gw_queue *const branch = new_queue(true);
    gw_event *const event = new_event();
    gw_graph_begin(queue);
    gw_array_scan_inclusive(queue, x, x, 3, GW_ADD);
    gw_graph *const inner = end_graph(queue);

    gw_graph_begin(queue);
    gw_graph_launch(queue, inner);
    gw_event_record(queue, event), gw_queue_wait_event(branch, event);
    gw_graph_launch(branch, inner);
    gw_array_scan_inclusive(queue, y, y, 3, GW_ADD);
    gw_event_record(branch, event), gw_queue_wait_event(queue, event);
    CHECK_OK(gw_graph_launch(queue, end_graph(queue)));
    CHECK_ARRAY(x, twice);
    CHECK_ARRAY(y, once);
}

/* The two branches and the queue's own sort may all run at once, so none can share its scratch memory. */
TEST(array_calls_replay_in_a_graph_that_outlives_their_queues)
{
    enum { N = 300, ARRAYS = 3 };
    gw_queue *const first = gw_queue_create(device, NULL), *const branch = gw_queue_create(device, NULL);
    gw_event *const event = new_event();
    uint32_t *arrays[ARRAYS], falling[N], want[N];
    for (size_t k = 0; k < ARRAYS; k++) arrays[k] = device_zeros(sizeof want);
    gw_graph_begin(first);
    gw_event_record(first, event), gw_queue_wait_event(branch, event);
    for (size_t k = 0; k < 2; k++) {
        gw_array_sort(k ? branch : first, arrays[k], N);
        gw_array_scan_inclusive(k ? branch : first, arrays[k], arrays[k], N, GW_ADD);
    }
    gw_event_record(branch, event), gw_queue_wait_event(first, event);
    gw_graph *const graph = end_graph(first);
    CHECK_EQ(gw_queue_scratch_bytes(first), 0);
    CHECK_OK(gw_queue_destroy(first));
    CHECK_OK(gw_queue_destroy(branch));

    gw_queue *const other = new_queue(true);
    for (uint32_t replay = 1; replay <= 2; replay++) {
        for (uint32_t i = 0; i < N; i++)
            falling[i] = replay * (N - i), want[i] = replay * (i + 1) * (i + 2) / 2;
        for (size_t k = 0; k < ARRAYS; k++)
            gw_copy(k < 2 ? other : queue, arrays[k], falling, sizeof falling);
        CHECK_OK(gw_graph_launch(other, graph));
        gw_array_sort(queue, arrays[2], N);
        CHECK_OK(gw_array_scan_inclusive(queue, arrays[2], arrays[2], N, GW_ADD));
        CHECK_OK(gw_queue_wait(other));
        for (size_t k = 0; k < ARRAYS; k++) CHECK_ARRAY(arrays[k], want);
    }
}
