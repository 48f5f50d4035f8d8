/* Allocations, copies and fills. */
#include "launches.gw.h"
#include "suite.h"

static void *(*const allocators[])(gw_device *, size_t) = {gw_alloc, gw_alloc_host, gw_alloc_managed};

TEST(allocations_are_aligned_and_may_be_empty)
{
    const size_t sizes[] = {0, 1, 255, 257, 4096, 1000003};
    for (size_t kind = 0; kind < COUNT(allocators); kind++)
        for (size_t i = 0; i < COUNT(sizes); i++) {
            void *const pointer = allocators[kind](device, sizes[i]);
            CHECK_MSG(pointer, "%s", gw_last_error());
            CHECK_EQ((uintptr_t)pointer % 256, 0);
            CHECK_OK(gw_fill(queue, pointer, 1, sizes[i]));
            CHECK_OK(gw_free(pointer));
        }
    CHECK_OK(gw_queue_wait(queue));
}

TEST(an_impossible_allocation_fails_and_harms_nothing)
{
    CHECK(!gw_alloc(device, (size_t)1 << 60));
    CHECK_NAMES_NUMBER(INT64_C(1) << 60);
    CHECK(!gw_alloc(device, SIZE_MAX));
    CHECK_ARRAY(device_zeros(sizeof(uint32_t)), &(const uint32_t){0});
}

TEST(free_takes_only_null_or_the_start_of_a_live_allocation)
{
    char *const pointer = gw_alloc(device, 1024), on_stack = 0;
    CHECK(pointer);
    CHECK_OK(gw_free(NULL));
    CHECK_EQ(gw_free(pointer + 256), GW_ERROR_INVALID);
    CHECK_EQ(gw_free((void *)&on_stack), GW_ERROR_INVALID);
    CHECK_OK(gw_free(pointer));
    CHECK_EQ(gw_free(pointer), GW_ERROR_INVALID);
}

/* Offsets and lengths that are no multiple of any word, from nothing to enough for several threads. */
static const size_t lengths[] = {0, 1, 3, 17, 255, 4099, 2100001};
enum { SLACK = 16 };

TEST(fill_sets_exactly_its_range)
{
    for (size_t i = 0; i < COUNT(lengths); i++) {
        unsigned char *const want = host_unwritten(lengths[i] + SLACK), *const array = device_unwritten(
                                                                            lengths[i] + SLACK);
        set_case("%zu bytes", lengths[i]);
        memset(want + i, 0xfe, lengths[i]);
        CHECK_OK(gw_fill(queue, array + i, 0xfe, lengths[i]));
        CHECK_ARRAY(array, want);
    }
}

TEST(copies_in_every_direction_move_exactly_their_range)
{
    for (size_t i = 0; i < COUNT(lengths); i++) {
        const size_t length = lengths[i], bytes = length + SLACK;
        const unsigned char *const source = (unsigned char *)host_random(bytes / sizeof(uint32_t), i);
        unsigned char *const first = device_unwritten(bytes), *const second = device_unwritten(bytes);
        unsigned char *const back = host_unwritten(bytes), *const last = host_unwritten(bytes);
        unsigned char *const want = host_unwritten(bytes);
        set_case("%zu bytes", length);
        CHECK_OK(gw_copy(queue, first + 1, source + 2, length));
        CHECK_OK(gw_copy(queue, second + 7, first + 1, length));
        CHECK_OK(gw_copy(queue, back + 7, second + 7, length));
        CHECK_OK(gw_copy(queue, last + 7, back + 7, length));
        memcpy(want + 7, source + 2, length);
        CHECK_ARRAY(second, want);
        CHECK(memcmp(back, want, bytes) == 0);
        CHECK(memcmp(last, want, bytes) == 0);
        release_all();
    }
}

typedef struct side {
    size_t start, row_pitch, layer_pitch;
} side;

/* Often with no gaps, which takes other paths. */
static side random_side(uint64_t *seed, const size_t size[3])
{
    const size_t row_pitch = size[0] + (size_t)random_between(seed, 0, 1) * random_between(seed, 0, 20);
    const size_t layer_pitch =
        row_pitch * size[1] + (size_t)random_between(seed, 0, 1) * random_between(seed, 0, 40);
    return (side){random_between(seed, 0, 40), row_pitch, layer_pitch};
}

static size_t place_of(side where, const size_t size[3], size_t byte)
{
    const size_t row = byte / size[0];
    return where.start + row / size[1] * where.layer_pitch + row % size[1] * where.row_pitch + byte % size[0];
}

static gw_status copy_box(unsigned char *to, side into, const unsigned char *from, side out_of,
                          const size_t size[3])
{
    return gw_copy_pitched(queue, to + into.start, from + out_of.start,
                           (gw_pitched){GW_DIM(size[0], size[1], size[2]), into.row_pitch, out_of.row_pitch,
                                        into.layer_pitch, out_of.layer_pitch});
}

TEST(pitched_copies_move_exactly_their_box_and_refuse_only_shared_bytes)
{
    enum { BYTES = 1024 };
    uint64_t seed = 7;
    size_t overlaps = 0, interleavings = 0;
    for (int round = 0; round < 300; round++) {
        const size_t size[3] = {random_between(&seed, 1, 9), random_between(&seed, 1, 4),
                                random_between(&seed, 1, 4)};
        const side host = random_side(&seed, size), first = random_side(&seed, size),
                   second = random_side(&seed, size);
        const size_t volume = size[0] * size[1] * size[2];
        const unsigned char *const source = (unsigned char *)host_random(BYTES / 4, seed);
        unsigned char *const array = device_unwritten(BYTES), *const back = host_unwritten(BYTES);
        unsigned char *const want = host_unwritten(BYTES), *const want_back = host_unwritten(BYTES);
        set_case("round %d", round);

        bool in_first[BYTES] = {0}, overlap = false;
        for (size_t i = 0; i < volume; i++) {
            want[place_of(first, size, i)] = want_back[place_of(host, size, i)] =
                source[place_of(host, size, i)];
            in_first[place_of(first, size, i)] = true;
        }
        for (size_t i = 0; i < volume; i++) overlap |= in_first[place_of(second, size, i)];
        CHECK_OK(copy_box(array, first, source, host, size));
        CHECK_OK(copy_box(back, host, array, first, size));
        if (overlap) {
            CHECK_REFUSED(copy_box(array, second, array, first, size), GW_ERROR_INVALID, "overlap");
            overlaps++;
        } else {
            CHECK_OK(copy_box(array, second, array, first, size));
            for (size_t i = 0; i < volume; i++)
                want[place_of(second, size, i)] = want[place_of(first, size, i)];
            interleavings += first.start < second.start && second.start < place_of(first, size, volume - 1);
        }
        CHECK_ARRAY(array, want);
        CHECK(memcmp(back, want_back, BYTES) == 0);
        release_all();
    }
    CHECK(overlaps > 0 && interleavings > 0);
}

TEST(a_copy_to_another_gpu_and_back_changes_nothing)
{
    enum { WORDS = 1 << 18, BYTES = WORDS * sizeof(uint32_t) };
    gw_device *const first = gw_device_find_for_rank(device_info.backend, 0);
    gw_device *const other = first == device ? gw_device_find_for_rank(device_info.backend, 1) : first;
    if (on_host() || other == device) test_skip("it needs two GPUs");
    const uint32_t *const want = host_random(WORDS, 1);
    uint32_t *const there = gw_alloc(other, BYTES), *const back = device_unwritten(BYTES);
    CHECK_OK(gw_copy(queue, there, device_copy_of(want, BYTES), BYTES));
    CHECK_OK(gw_copy(queue, back, there, BYTES));
    CHECK_ARRAY(back, want);
    CHECK_OK(gw_free(there));
}

TEST(ranges_past_the_end_of_an_allocation_are_refused)
{
    char *const pointer = gw_alloc(device, 1000), *const host = host_zeros(1001);
    CHECK(pointer);
    CHECK_REFUSED(gw_fill(queue, pointer + 1, 0, 1000), GW_ERROR_INVALID, "1000");
    CHECK_REFUSED(gw_copy(queue, pointer, host, 1001), GW_ERROR_INVALID, "1001");
    CHECK_REFUSED(gw_copy(queue, host, pointer, 1001), GW_ERROR_INVALID, "1001");
    CHECK_OK(gw_free(pointer));
}

static void check_host_and_kernels_share(uint32_t *numbers, size_t count)
{
    CHECK_MSG(numbers, "%s", gw_last_error());
    for (size_t i = 0; i < count; i++) numbers[i] = (uint32_t)i;
    CHECK_OK(append_digit_launch(queue, LAUNCH(.global_size = GW_DIM(count)), 7, numbers));
    CHECK_OK(gw_queue_wait(queue));
    for (size_t i = 0; i < count; i++) CHECK_EQ(numbers[i], 10 * i + 7);
    CHECK_OK(gw_free(numbers));
}

TEST(kernels_and_the_host_both_reach_pinned_memory)
{
    check_host_and_kernels_share(gw_alloc_host(device, 5000 * sizeof(uint32_t)), 5000);
}

TEST(kernels_and_the_host_both_reach_managed_memory)
{
    check_host_and_kernels_share(gw_alloc_managed(device, 5000 * sizeof(uint32_t)), 5000);
}
