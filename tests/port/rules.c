#include "kernels/rules.h"
#include "data.h"
#include "rules.gw.h"
#include "waves.gw.h"

enum { THREADS = 96 };

/* The ballot, in thread t's warp, of `thread % divisor == remainder`. */
static long long ballot_of(int t, int divisor, int remainder)
{
    long long bits = 0;
    for (int lane = 0; lane < 32; lane++)
        bits |= (long long)((t - t % 32 + lane) % divisor == remainder) << lane;
    return bits;
}

static void check_row(int t, const long long *got, const long long *want)
{
    for (int i = 0; i < ROW; i++)
        CHECK_MSG(got[i] == want[i], "result %d of thread %d is %#llx, not %#llx", i, t, got[i], want[i]);
}

TEST(shuffles_and_votes_follow_cudas_rules)
{
    long long(*const out)[ROW] = device_zeros(THREADS * sizeof *out);
    shuffles_launch(queue, BLOCKS((1), (THREADS / 4, 4), ), out);
    long long(*const got)[ROW] = download(out);
    for (int t = 0; t < THREADS; t++) {
        const int lane = t % 32, stays = lane < 20;
        check_row(t, got[t],
                  (long long[ROW]){t - t % 8 + (t + 13) % 8, t % 16 >= 3 ? t - 3 : t,
                                   lane + 5 < 32 ? t + 5 : t, t & 8 ? t ^ 9 : t, ballot_of(t, 3, 0),
                                   ballot_of(t, 5, t % 5),
                                   t < 32   ? 1
                                   : t < 64 ? 2
                                            : 0,
                                   t % 2 ? ballot_of(t, 4, 1) : 0, stays ? 0xfffff : 0,
                                   stays ? t - lane + 7 : 0, stays ? 30 : 0, stays ? 2 : 0});
    }
}

TEST(active_lanes_part_and_meet_again)
{
    long long(*const out)[ROW] = device_zeros(THREADS * sizeof *out);
    active_lanes_launch(queue, LINE_OF(1, THREADS), out);
    long long(*const got)[ROW] = download(out);
    for (int t = 0; t < THREADS; t++) {
        const int lane = t % 32, stays = lane % 3 == 0;
        check_row(t, got[t],
                  (long long[ROW]){ballot_of(t, 2, t % 2), UINT32_MAX, UINT32_MAX, UINT32_MAX,
                                   lane < 4 ? 0xf : 0, UINT32_MAX << (lane - lane % 8), lane < 9 ? 1 : 2,
                                   (t ^ 16) + t + (lane < 31) + t - (lane > 0) + t - lane + (t < 32),
                                   stays ? 1100 + lane / 3 : 0, stays ? t - lane + 6 : 0, stays ? 165 : 0,
                                   ballot_of(t, 2, t % 2)});
    }
}

#define AS_TEXT(expression, value) #expression,
#define AS_VALUE(expression, value) value,

TEST(integer_intrinsics)
{
    const char *const names[] = {INTEGER_CASES(AS_TEXT)};
    const long long want[] = {INTEGER_CASES(AS_VALUE)};
    long long *const out = device_unwritten(sizeof want);
    integer_intrinsics_launch(queue, LINE_OF(1, 1), out, 0);
    const long long *const got = download(out);
    for (size_t i = 0; i < COUNT(want); i++)
        CHECK_MSG(got[i] == want[i], "%s is %#llx, not %#llx", names[i], got[i], want[i]);
}

TEST(real_intrinsics)
{
    const char *const names[] = {REAL_CASES(AS_TEXT)};
    const double want[] = {REAL_CASES(AS_VALUE)};
    double *const out = device_unwritten(sizeof want);
    real_intrinsics_launch(queue, LINE_OF(1, 1), out, 1);
    const double *const got = download(out);
    for (size_t i = 0; i < COUNT(want); i++) {
        set_case("%s", names[i]);
        CHECK_NEAR(got[i], want[i], 1e-6);
    }
}

TEST(atomics)
{
    unsigned want[] = {100 % 7, 7 - 100 % 7, -200U, 0, -49U, -99U}, *const counters =
                                                                        device_zeros(sizeof want);
    for (unsigned t = 0; t < 100; t++) want[3] ^= t * t;
    unsigned long long want_wide = 99ULL << 40, *const wide = device_zeros(sizeof want_wide);
    double want_sum = 50, *const sum = device_zeros(sizeof want_sum);
    gw_half want_halves[] = {gw_to_half(50), gw_to_half(100)}, *const halves =
                                                                   device_zeros(sizeof want_halves);
    atomics_launch(queue, LINE_OF(2, 50), counters, wide, sum, halves);
    CHECK_ARRAY(counters, want);
    CHECK_ARRAY(wide, &want_wide);
    CHECK_ARRAY(sum, &want_sum);
    CHECK_ARRAY(halves, want_halves);
}

TEST(check_reports_a_warp_synchronous_reduction_at_its_line)
{
    if (strcmp(device_info.backend, "check") != 0) test_skip("only the check device finds races");
    int *const line = device_zeros(sizeof *line);
    lockstep_sum_launch(queue, LINE_OF(1, 64), UPLOAD(small_ints(64, 1), 64), device_zeros(sizeof(int)),
                        line);
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "race");
    char report[2048], place[32];
    snprintf(report, sizeof report, "%s", gw_last_error());
    snprintf(place, sizeof place, "rules.cu:%d", *(int *)download(line));
    CHECK_CONTAINS(report, place);
    CHECK_CONTAINS(report, "sums");
}

TEST(a_hip_file_gets_the_devices_own_width)
{
    const unsigned width = device_info.subgroup_size;
    const int *const in = small_ints(128, 1);
    int want[4] = {0}, *const sums = device_zeros(sizeof want);
    unsigned long long want_ballots[128] = {0}, *const ballots = device_unwritten(sizeof want_ballots);
    wave_sums_launch(queue, LINE_OF(1, 128), UPLOAD(in, 128), sums, ballots);
    for (unsigned t = 0; t < 128; t++) {
        want[t / width] += in[t];
        for (unsigned lane = 0; lane < width; lane++)
            want_ballots[t] |= (unsigned long long)(((unsigned)in[t - t % width + lane] ^ lane) & 1) << lane;
    }
    CHECK_ARRAY(sums, want);
    CHECK_ARRAY(ballots, want_ballots);
}

TEST(hip_vectors_have_arithmetic)
{
    enum { COLOURS = 40, PARTS = 4 * COLOURS };
    const float *const in = small_floats(PARTS, 1);
    float want[PARTS], want_brightest = 0, *const brightest = device_zeros(sizeof want_brightest);
    gw_half weights[COLOURS];
    for (int i = 0; i < PARTS; i++) {
        const int colour = i / 4;
        weights[colour] = gw_to_half((float)colour / 64);
        want[i] = in[i] + (in[(COLOURS - 1 - colour) * 4 + i % 4] - in[i]) * (float)colour / 64;
        if (i % 4 == 3) want_brightest = fmaxf(want_brightest, want[i]);
    }
    gw_float4 *const colours = UPLOAD(in, PARTS);
    blend_launch(queue, BLOCKS((1), (COLOURS), .shared_bytes = sizeof want), colours,
                 UPLOAD(weights, COLOURS), brightest);
    CHECK_ARRAY(colours, want);
    CHECK_ARRAY(brightest, &want_brightest);
}
