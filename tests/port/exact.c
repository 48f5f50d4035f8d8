#include "data.h"
#include "exact.gw.h"
#include "hip_only.gw.h"
#include "kernels/hip_only.h"

enum { ROWS = 9 };

typedef struct exact_case {
    const char *text;
    unsigned long long bits;
} exact_case;

#define AS_CASE(expression, bits) {#expression, bits},

static void check_rows(const unsigned long long *got, const exact_case *cases, size_t count)
{
    for (size_t i = 0; i < ROWS * count; i++) {
        const exact_case *const want = &cases[i % count];
        /* AMD's double leaves this instruction to LLVM, which rounds it twice on the host. */
        if (on_double() && strcmp(device_info.backend, "hip") == 0 && strstr(want->text, "__hfma(H"))
            continue;
        CHECK_MSG(got[i] == want->bits, "%s is %#llx, not %#llx", want->text, got[i], want->bits);
    }
}

TEST(intrinsics_round_once_and_treat_edges_as_cuda_does)
{
    static const exact_case cases[] = {EXACT_CASES(AS_CASE)};
    unsigned long long *const out = device_unwritten(ROWS * COUNT(cases) * sizeof *out);
    exact_results_launch(queue, LINE_OF(1, ROWS), out, device_zeros(ROWS * sizeof(int)));
    check_rows(download(out), cases, COUNT(cases));
}

TEST(atomics_on_16_bits_touch_no_more)
{
    const gw_half want_three[] = {gw_to_half(20), gw_to_half(7), gw_to_half(20)};
    const unsigned short want_one = 5;
    gw_half *const three = device_zeros(sizeof want_three);
    unsigned short *const one = device_zeros(sizeof want_one);
    short_atomics_launch(queue, LINE_OF(1, 40), three, one);
    CHECK_ARRAY(three, want_three);
    CHECK_ARRAY(one, &want_one);
}

TEST(a_hip_file_has_hips_own_intrinsics)
{
    static const exact_case cases[] = {HIP_CASES(AS_CASE)};
    unsigned long long *const out = device_unwritten(ROWS * COUNT(cases) * sizeof *out);
    hip_results_launch(queue, LINE_OF(1, ROWS), out, device_zeros(ROWS * sizeof(int)));
    check_rows(download(out), cases, COUNT(cases));
}

TEST(hips_lane_masks_hold_the_active_lanes)
{
    enum { THREADS = 128 };
    const unsigned width = device_info.subgroup_size;
    const unsigned long long evens = 0x5555555555555555ULL >> (64 - width);
    unsigned long long want[THREADS][LANE_RESULTS] = {{0}},
                       (*const out)[LANE_RESULTS] = device_zeros(sizeof want);
    for (unsigned t = 0; t < THREADS; t++) {
        const unsigned lane = t % width;
        want[t][0] = 1ULL << lane;
        want[t][1] = 100 + lane / 2;
        want[t][2] = t ^ 1;
        if (lane % 2) continue;
        want[t][3] = evens & ~(~0ULL << lane);
        want[t][4] = evens & ~1ULL << lane;
        want[t][5] = evens & 0x1111111111111111ULL;
    }
    lane_masks_launch(queue, LINE_OF(1, THREADS), out);
    CHECK_ARRAY(out, &want[0][0]);
}

TEST(hips_atomics_take_an_order_and_a_scope)
{
    const unsigned want[] = {-120U, 59, 0xff, 3, 33};
    const double one = 1, want_product = 0x1p60;
    unsigned *const counters = device_zeros(sizeof want);
    double *const product = UPLOAD(&one, 1);
    ordered_atomics_launch(queue, LINE_OF(3, 20), counters, device_unwritten(3 * sizeof(unsigned)), product);
    CHECK_ARRAY(counters, want);
    CHECK_ARRAY(product, &want_product);
}
