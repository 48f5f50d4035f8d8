#include "aligned.gw.h"
#include "data.h"

static void check_alignments(const size_t *addresses, const size_t *alignments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CHECK_MSG(addresses[i] % alignments[i] == 0, "variable %zu is at %#zx, not aligned to %zu", i,
                  addresses[i], alignments[i]);
}

TEST(shared_arrays_are_aligned_to_16_bytes_or_as_declared)
{
    const size_t alignments[] = {16, 16, 16, 64, 256, 1, 1};
    size_t *const out = device_unwritten(sizeof alignments);
    shared_addresses_launch(queue, LINE_OF(1, 1), out, 0);
    check_alignments(download(out), alignments, COUNT(alignments));
}

TEST(large_alignments_hold_for_every_kind_of_data)
{
    if (!on_host()) test_skip("only the host promises such alignments");
    const size_t alignments[] = {8192, 512, 512, 512};
    size_t *const out = device_unwritten(sizeof alignments);
    wide_addresses_launch(queue, LINE_OF(1, 1), out, 0);
    check_alignments(download(out), alignments, COUNT(alignments));
}

TEST(a_shared_array_of_floats_is_read_by_fours_and_needs_no_padding)
{
    enum { FOURS = 33, PARTS = 4 * FOURS };
    const float *const in = small_floats(PARTS, 1);
    float want[PARTS];
    for (int i = 0; i < PARTS; i++) want[i] = in[(FOURS - 1 - i / 4) * 4 + i % 4];
    gw_float4 *const fours = UPLOAD(in, PARTS);
    reverse_by_fours_launch(queue, LINE_OF(1, FOURS), fours);
    CHECK_ARRAY(fours, want);
}

TEST(vectors_that_name_their_alignment_are_arguments)
{
    const double start[] = {1, 2, 3, 4}, want[] = {11, 22, 33, 44};
    gw_double4 *const sum = UPLOAD(start, 4);
    const aligned_double4_32a more = {.x = 10, .y = 20, .z = 30, .w = 40};
    add_fours_launch(queue, LINE_OF(1, 1), sum, UPLOAD(&more, 1));
    CHECK_ARRAY(sum, want);
}
