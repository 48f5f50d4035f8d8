/* Counts past 2^32, in arrays of zeros that take almost no memory. */
#include "test.h"

#include <gridwork/algorithms.h>
#include <sys/mman.h>
#include <unistd.h>

#define FIRST_HIGH ((size_t)1 << 32)
enum { TAIL = 5000 };
static const size_t count = FIRST_HIGH + TAIL;

static void *zeros(size_t bytes)
{
    void *const array =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (array == MAP_FAILED) test_skip("%zu bytes of address space are not to be had", bytes);
    madvise(array, bytes, MADV_HUGEPAGE);
    return array;
}

static gw_queue *full_queue(void)
{
    if (!test_full()) test_skip("it reads over 16 GiB; set GW_TEST_FULL=1");
    return gw_queue_create(gw_device_find("cpu"), NULL);
}

TEST(a_reduction_reaches_past_32_bits)
{
    gw_queue *const queue = full_queue();
    uint32_t *const in = zeros(count * sizeof *in), sum = 0;
    in[5] = 1, in[FIRST_HIGH + 5] = 20, in[count - 1] = 300;
    gw_array_reduce(queue, &sum, in, count, GW_ADD);
    CHECK_OK(gw_queue_destroy(queue));
    munmap(in, count * sizeof *in);
    CHECK_EQ(sum, 321);
}

TEST(a_histogram_and_a_selection_count_past_32_bits)
{
    gw_queue *const queue = full_queue();
    uint8_t *const flags = zeros(count);
    uint32_t *const in = zeros(count * sizeof *in), *const out = zeros(count * sizeof *out);
    flags[7] = flags[FIRST_HIGH + 9] = 1;
    in[7] = 70, in[FIRST_HIGH + 9] = 90;
    uint64_t counts[2], selected = 0;
    gw_array_histogram(queue, counts, 2, flags, count);
    gw_array_select(queue, out, &selected, in, flags, count);
    CHECK_OK(gw_queue_destroy(queue));
    CHECK(counts[0] == count - 2 && counts[1] == 2 && selected == 2 && out[0] == 70 && out[1] == 90);
    munmap(flags, count), munmap(in, count * sizeof *in), munmap(out, count * sizeof *out);
}

/* All below the tail is one block of memory, over and over. */
static uint32_t *folded_array(void)
{
    const size_t block = (size_t)1 << 24;
    char *const array = zeros(count * sizeof(uint32_t));
    const int file = memfd_create("block", 0);
    CHECK(file >= 0 && ftruncate(file, (off_t)block) == 0);
    for (size_t at = 0; at < FIRST_HIGH * sizeof(uint32_t); at += block)
        CHECK(mmap(array + at, block, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED);
    close(file);
    return (uint32_t *)array;
}

TEST(a_fill_and_a_scan_write_past_32_bits)
{
    gw_queue *const queue = full_queue();
    uint32_t *const in = folded_array(), *const out = folded_array();
    gw_array_fill(queue, in, 3, count);
    in[0] = 4; /* once in each of the 1,024 blocks */
    gw_array_scan_inclusive(queue, out, in, count, GW_ADD);
    CHECK_OK(gw_queue_destroy(queue));
    for (size_t i = 0; i < TAIL; i++) CHECK_EQ(out[FIRST_HIGH + i], 1024 + 3 * (i + 1));
    munmap(in, count * sizeof *in), munmap(out, count * sizeof *out);
}

TEST(a_sort_moves_keys_past_32_bits)
{
    if (sysconf(_SC_AVPHYS_PAGES) < ((long)17 << 30) / sysconf(_SC_PAGESIZE))
        test_skip("its scratch memory needs 17 GiB");
    gw_queue *const queue = full_queue();
    uint32_t *const keys = folded_array();
    keys[0] = 200, keys[1] = 100, keys[count - 1] = 150;
    gw_array_sort(queue, keys, count);
    CHECK_OK(gw_queue_destroy(queue));
    for (size_t back = 1; back <= TAIL; back++)
        CHECK_EQ(keys[count - back], back <= 1024 ? 200 : back == 1025 ? 150 : back <= 2049 ? 100 : 0);
    munmap(keys, count * sizeof *keys);
}
