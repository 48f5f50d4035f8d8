#include "subject_types.h"
#include "test.h"
#include "tune.gw.h"

#include <gridwork/descriptor.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 100, HEIGHT = 20, N = WIDTH * HEIGHT };

static gw_device *device;
static gw_queue *queue;
static void *allocations[8];
static size_t allocation_count;

static void clean_up(void)
{
    gw_queue_wait(queue);
    while (allocation_count) gw_free(allocations[--allocation_count]);
}

static bool next_device(size_t round, const char **label)
{
    static const char *const names[] = {"cpu,threads=1", "cpu,threads=1,like=gfx942"};
    gw_queue_destroy(queue);
    if (round == sizeof names / sizeof *names) return false;
    device = gw_device_find(*label = names[round]);
    queue = gw_queue_create(device, &(gw_queue_options){.async = round == 1});
    return true;
}

__attribute__((constructor)) static void set_up(void)
{
    test_next_round = next_device;
    test_clean_up = clean_up;
}

/* Leaves the copy in the queue, so that tuning has to wait for it. */
static int *sevens(void)
{
    static int host[N];
    if (!host[0])
        for (int i = 0; i < N; i++) host[i] = 7;
    int *const memory = allocations[allocation_count++] = gw_alloc(device, sizeof host);
    gw_copy(queue, memory, host, sizeof host);
    return memory;
}

static void check_all(const void *memory, int value)
{
    int host[N] = {0};
    gw_copy(queue, host, memory, sizeof host);
    CHECK_OK(gw_queue_wait(queue));
    for (int i = 0; i < N; i++) CHECK_EQ(host[i], value);
}

typedef struct trials {
    gw_launch tried[256];
    double seconds[256];
    size_t count;
    char notes[1 << 14];
} trials;

static void remember(void *context, const gw_launch *tried, double seconds)
{
    trials *const all = context;
    all->tried[all->count] = *tried;
    all->seconds[all->count++] = seconds;
}

static void take_note(void *context, const char *text)
{
    trials *const all = context;
    const size_t used = strlen(all->notes);
    snprintf(all->notes + used, sizeof all->notes - used, "%s\n", text);
}

/* Starts `all` anew. */
static gw_tune_options watching(trials *all, bool verify)
{
    memset(all, 0, sizeof *all);
    return (gw_tune_options){.report = remember, .note = take_note, .context = all, .verify = verify};
}

TEST(each_trial_is_legal_and_starts_from_the_callers_data)
{
    int *const in = sevens(), *const out = sevens();
    trials all = {0};
    gw_launch best;
    CHECK_OK(add_once_tune(queue, (gw_launch){.global_size = GW_DIM(WIDTH, HEIGHT)},
                           &(gw_tune_options){.report = remember, .context = &all}, &best, in, out));
    check_all(out, 7);
    size_t fastest = 0, widest = 0;
    for (size_t i = 0; i < all.count; i++) {
        gw_plan plan;
        CHECK_OK(gw_plan_launch(&add_once_kernel, device, all.tried[i], &plan));
        CHECK(plan.global_size[0] == WIDTH && plan.global_size[1] == HEIGHT);
        if (all.seconds[i] < all.seconds[fastest]) fastest = i;
        widest += plan.group_size[0] == 48;
    }
    CHECK(all.count >= 6 && widest > 0);
    CHECK(memcmp(&best.group_size, &all.tried[fastest].group_size, sizeof best.group_size) == 0);
    add_once_launch(queue, best, in, out);
    check_all(out, 14);
}

TEST(the_fastest_variant_that_works_wins)
{
    unsigned *const state = (unsigned *)sevens();
    gw_launch launch = {.min_global_size = GW_DIM(30)}, best;
    CHECK_OK(churn_tune(queue, launch, NULL, &best, state));
    CHECK_CONTAINS(best.params, "FAST=1");
    CHECK(best.min_global_size.x == 30 && best.group_size.x == 32);
    check_all(state, 7);

    launch.params = "FAST=2";
    CHECK_FAILS(churn_tune(queue, launch, NULL, &best, state), GW_ERROR_KERNEL,
                "every trial of tuning failed");
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "assert(FAST != 2)");
    CHECK(best.params == launch.params);
    check_all(state, 7);
}

TEST(what_the_launch_sets_is_kept)
{
    trials all = {0};
    gw_tune_options options = {.report = remember, .context = &all};
    gw_launch best;
    int *const in = sevens(), *const out = sevens();
    CHECK_OK(add_once_tune(queue, (gw_launch){.global_size = GW_DIM(N), .group_size = GW_DIM(5)}, &options,
                           &best, in, out));
    CHECK(all.count == 1 && best.group_size.x == 5);
    CHECK_OK(add_once_tune(queue, (gw_launch){.global_size = GW_DIM(0)}, NULL, &best, in, out));
    CHECK_OK(add_once_launch(queue, best, in, out));
    options.max_seconds = 1e-9;
    CHECK_OK(
        add_once_tune(queue, (gw_launch){.global_size = GW_DIM(WIDTH, HEIGHT)}, &options, &best, in, out));
    CHECK_EQ(all.count, 2);
    CHECK_FAILS(add_once_tune(queue, (gw_launch){.global_size = GW_DIM(N), .group_size = GW_DIM(64)}, NULL,
                              &best, in, out),
                GW_ERROR_LIMIT, "add_once: ");
}

TEST(memory_behind_structs_tables_and_foreign_pointers_is_restored)
{
    int *const rows[2] = {sevens(), sevens()}, *const sums = sevens(), own = 7;
    const table cells = {allocations[allocation_count++] = gw_alloc(device, sizeof rows), (float *)sums + 1};
    gw_copy(queue, cells.rows, rows, sizeof rows);
    const gw_launch launch = {.global_size = GW_DIM(64)};
    gw_launch best;
    CHECK_FAILS(scribble_tune(queue, launch, NULL, &best, cells, &own), GW_ERROR_INVALID,
                "cannot restore what 'raw' points to");
    CHECK_EQ(gw_queue_wait(queue), GW_ERROR_INVALID);
    const gw_tune_options options = {.other_memory = &(gw_memory_range){&own, sizeof own},
                                     .other_memory_count = 1};
    CHECK_OK(scribble_tune(queue, launch, &options, &best, cells, &own));
    CHECK_EQ(own, 7);
    check_all(rows[1], 7);
    check_all(sums, 7);
}

TEST(bad_calls_are_refused)
{
    const gw_launch launch = {.global_size = GW_DIM(32)};
    gw_launch best;
    CHECK_FAILS(churn_tune(NULL, launch, NULL, &best, NULL), GW_ERROR_INVALID, "the queue is NULL");
    CHECK_FAILS(churn_tune(queue, launch, NULL, NULL, NULL), GW_ERROR_INVALID, "the result is NULL");
    CHECK_EQ(gw_queue_wait(queue), GW_ERROR_INVALID);
    CHECK_FAILS(churn_tune(queue, launch, &(gw_tune_options){.max_seconds = -1}, &best, NULL),
                GW_ERROR_INVALID, "max_seconds is -1");
    CHECK_EQ(gw_queue_wait(queue), GW_ERROR_INVALID);
    CHECK_FAILS(churn_tune(queue, launch, &(gw_tune_options){.tolerance = 1}, &best, NULL), GW_ERROR_INVALID,
                "tolerance is 1");
}

/* ---- Groups that are held, and work ---- */

static float *ramp(void)
{
    static float host[N];
    for (int i = 0; i < N; i++) host[i] = (float)(i % WIDTH) / 7;
    float *const memory = allocations[allocation_count++] = gw_alloc(device, sizeof host);
    gw_copy(queue, memory, host, sizeof host);
    CHECK_OK(gw_queue_wait(queue));
    return memory;
}

static bool is_power_of_two(int64_t size)
{
    return (size & (size - 1)) == 0;
}

TEST(groups_alone_are_held_while_their_size_varies)
{
    float *const in = ramp(), *const out = ramp();
    const gw_launch launch = {.num_groups = GW_DIM(HEIGHT)};
    gw_device_info info;
    CHECK_OK(gw_device_get_info(device, &info));
    for (int verify = 0; verify < 2; verify++) {
        trials all;
        const gw_tune_options options = watching(&all, verify);
        gw_launch best;
        CHECK_OK(centre_rows_tune(queue, launch, &options, &best, WIDTH, in, out));
        CHECK_EQ(all.count, verify ? 256 / info.subgroup_size : info.subgroup_size == 32 ? 4 : 3);
        for (size_t i = 0; i < all.count; i++) {
            CHECK(all.tried[i].num_groups.x == HEIGHT && all.tried[i].group_size.y == 1);
            CHECK_EQ(isfinite(all.seconds[i]) != 0, is_power_of_two(all.tried[i].group_size.x));
        }
        CHECK(best.num_groups.x == HEIGHT && is_power_of_two(best.group_size.x));
        if (verify)
            CHECK_CONTAINS(all.notes,
                           "centre_rows (group_size 192 x 1 x 1): dropped, as 2000 of 2000 results");
        CHECK_OK(centre_rows_launch(queue, best, WIDTH, in, (float *)sevens()));
    }
    CHECK_FAILS(centre_rows_launch(queue, launch, WIDTH, in, out), GW_ERROR_INVALID, "num_groups alone");
}

TEST(each_variant_gets_the_grid_for_its_work)
{
    int *const out = sevens();
    trials all;
    gw_tune_options options = watching(&all, true);
    gw_launch best;
    CHECK_OK(count_up_tune(queue, (gw_launch){.work_size = GW_DIM(N)}, &options, &best, N, out));
    CHECK(all.count > 4 && !*all.notes && best.work_size.x == N);
    for (size_t i = 0; i < all.count; i++) count_up_launch(queue, all.tried[i], N, out);
    int expected = 7 + (int)all.count;
    check_all(out, expected);

    options = watching(&all, true);
    CHECK_OK(count_rows_tune(queue, (gw_launch){.work_size = GW_DIM(1, HEIGHT)}, &options, &best, WIDTH,
                             HEIGHT, out));
    CHECK(all.count > 8 && !*all.notes);
    for (size_t i = 0; i < all.count; i++) count_rows_launch(queue, all.tried[i], WIDTH, HEIGHT, out);
    expected += (int)all.count;
    check_all(out, expected);

    CHECK_FAILS(count_up_tune(queue, (gw_launch){.global_size = GW_DIM(N / 8)}, NULL, &best, N, out),
                GW_ERROR_INVALID,
                "STEP=8 and STEP=1 differ in their GW_WORK_PER_ITEM, so no one global_size suits both; tune "
                "with work_size");
}

TEST(work_is_planned_in_whole_groups)
{
    gw_plan plan;
    gw_launch launch = {.work_size = GW_DIM(1001), .group_size = GW_DIM(25)}, nearest;
    CHECK_OK(gw_plan_launch(&count_up_kernel, device, launch, &plan));
    CHECK(plan.num_groups[0] == 6 && plan.global_size[0] == 150);
    launch.params = "STEP=1";
    CHECK_OK(gw_plan_launch(&count_up_kernel, device, launch, &plan));
    CHECK_EQ(plan.num_groups[0], 41);
    CHECK_OK(gw_plan_launch(&count_up_kernel, device,
                            (gw_launch){.work_size = GW_DIM(1001, 3), .num_groups = GW_DIM(1, 3)}, &plan));
    CHECK(plan.group_size[0] == 126 && plan.group_size[1] == 1);
    CHECK_OK(gw_plan_launch(&count_rows_kernel, device,
                            (gw_launch){.work_size = GW_DIM(1, 10), .params = "ROWS=3"}, &plan));
    CHECK(plan.num_groups[0] == 1 && plan.num_groups[1] == 4 && plan.group_size[0] == 256);
    CHECK_OK(gw_plan_launch(&count_rows_kernel, device, (gw_launch){.work_size = GW_DIM(1, 0)}, &plan));
    CHECK_EQ(plan.dispatches, 0);

    launch.group_size = GW_DIM(2048);
    CHECK_OK(gw_nearest_launch(&count_up_kernel, device, launch, &nearest));
    CHECK(nearest.work_size.x == 1001 && nearest.group_size.x == 1024 && !nearest.min_global_size.mark);
    launch.global_size = GW_DIM(5);
    CHECK_FAILS(gw_plan_launch(&count_up_kernel, device, launch, &plan), GW_ERROR_INVALID,
                "global_size and work_size both give the total");
    launch = (gw_launch){.work_size = GW_DIM(1, 3), .num_groups = GW_DIM(1, 3)};
    CHECK_FAILS(gw_plan_launch(&count_rows_kernel, device, launch, &plan), GW_ERROR_INVALID,
                "both give the groups");
    launch = (gw_launch){
        .work_size = GW_DIM(800), .num_groups = GW_DIM(3), .group_size = GW_DIM(10), .params = "STEP=8"};
    CHECK_FAILS(gw_plan_launch(&count_up_kernel, device, launch, &plan), GW_ERROR_INVALID,
                "work_size, in items, (100, 1, 1) disagrees with num_groups (3, 1, 1)");
}

/* ---- Verifying ---- */

TEST(a_variant_that_skips_work_is_dropped_even_where_the_output_is_right_already)
{
    float *const in = ramp(), *const out = (float *)sevens();
    const gw_launch launch = {.global_size = GW_DIM(N / 8)};
    for (int has_run = 0; has_run < 2; has_run++) {
        trials all;
        const gw_tune_options options = watching(&all, true);
        gw_launch best;
        CHECK_OK(halve_tune(queue, launch, &options, &best, in, out, NULL));
        CHECK(strcmp(best.params, "STEP=8") == 0 && all.count == 2 && isinf(all.seconds[1]));
        CHECK_CONTAINS(all.notes, "halve (STEP=1, group_size 10 x 1 x 1): dropped, as it skips 1750 of the "
                                  "2000 results of the untuned launch, from out[250] on");
        if (!has_run) check_all(out, 7);
        halve_launch(queue, best, in, out, NULL);
    }
}

TEST(arrays_in_one_allocation_are_compared_by_their_own_types)
{
    float *const arena = ramp();
    trials all;
    const gw_tune_options options = watching(&all, true);
    gw_launch best;
    CHECK_OK(halve_tune(queue, (gw_launch){.global_size = GW_DIM(10)}, &options, &best, arena, arena + 100,
                        (int *)arena + 50));
    CHECK_CONTAINS(all.notes, "1 of 50 results differ from the untuned launch's: calls[0] is ");
}

TEST(floats_are_held_to_the_tolerance)
{
    body *const bodies = allocations[allocation_count++] = gw_alloc(device, 10 * sizeof *bodies);
    gw_fill(queue, bodies, 0, 10 * sizeof *bodies);
    trials all;
    gw_tune_options options = watching(&all, true);
    gw_launch launch = {.global_size = GW_DIM(10)}, best;
    CHECK_OK(weigh_tune(queue, launch, &options, &best, bodies));
    CHECK_CONTAINS(all.notes, "bodies[0].position is 1.00");
    options = watching(&all, true);
    options.tolerance = 2e-3;
    CHECK_OK(weigh_tune(queue, launch, &options, &best, bodies));
    CHECK(!*all.notes && isfinite(all.seconds[1]));
}

static const char *notes_on_skipping(int mode, float *floats, int *integers)
{
    static trials all;
    gw_tune_options options = watching(&all, true);
    options.max_seconds = 0.05;
    gw_launch best;
    CHECK_OK(skimp_tune(queue, (gw_launch){.global_size = GW_DIM(N), .group_size = GW_DIM(50)}, &options,
                        &best, mode, floats, integers));
    return all.notes;
}

TEST(skipped_work_is_seen_where_it_would_change_little_or_nothing)
{
    float *const floats = ramp();
    int *const integers = sevens();
    CHECK_CONTAINS(notes_on_skipping(SMALL_STEP, floats, NULL), "it skips");
    gw_fill(queue, floats, 0, N * sizeof *floats);
    CHECK_CONTAINS(notes_on_skipping(ZEROS, floats, NULL), "it skips 1000 of the 2000");
    CHECK_CONTAINS(notes_on_skipping(ZEROS_AND_A_COUNT, floats, integers), "it skips 1000 of the 2000");
    CHECK_CONTAINS(notes_on_skipping(SEVENS, NULL, integers), "it skips 1000 of the 2000");
    check_all(floats, 0);
    check_all(integers, 7);
    CHECK_CONTAINS(notes_on_skipping(SEVENS, floats, integers), "the untuned launch changes no memory");
}

TEST(rounding_is_neither_skipped_work_nor_a_wrong_result)
{
    float *const out = (float *)sevens();
    const gw_launch launch = {.num_groups = GW_DIM(HEIGHT)};
    trials all;
    gw_tune_options options = watching(&all, true);
    gw_launch best;
    round_by_size_launch(queue, (gw_launch){.num_groups = launch.num_groups, .group_size = GW_DIM(64)}, 1,
                         out);
    CHECK_OK(round_by_size_tune(queue, launch, &options, &best, 1, out));
    CHECK_MSG(!*all.notes, "%s", all.notes);

    CHECK_OK(round_by_size_tune(queue, launch, &options, &best, 0, out));
    CHECK_CONTAINS(all.notes, "set abs_tolerance");
    options = watching(&all, true);
    options.abs_tolerance = 1e-5;
    CHECK_OK(round_by_size_tune(queue, launch, &options, &best, 0, out));
    CHECK_MSG(!*all.notes, "%s", all.notes);
}

TEST(tuning_hides_no_fault_from_the_check_device)
{
    gw_device *const checker = gw_device_find("check");
    gw_queue *const checked = gw_queue_create(checker, NULL);
    int *const half_set = gw_alloc(checker, 128 * sizeof *half_set);
    gw_fill(checked, half_set, 0, 64 * sizeof *half_set);
    trials all;
    gw_tune_options options = watching(&all, true);
    options.cache = "checked.cache";
    unlink(options.cache);
    gw_launch launch = {.work_size = GW_DIM(64), .group_size = GW_DIM(32)}, best;
    CHECK_OK(count_up_tune(checked, launch, &options, &best, 128, half_set));
    CHECK_CONTAINS(all.notes, "(STEP=8, group_size 32 x 1 x 1): dropped, as it failed");
    CHECK(access(options.cache, F_OK) != 0);
    launch.work_size = GW_DIM(128);
    count_up_launch(checked, launch, 128, half_set);
    CHECK_FAILS(gw_queue_destroy(checked), GW_ERROR_KERNEL, "uninitialised");
    gw_free(half_set);
}

TEST(an_untuned_launch_that_nothing_agrees_with_is_doubted_and_not_kept)
{
    trials all;
    gw_tune_options options = watching(&all, true);
    options.cache = "doubted.cache";
    unlink(options.cache);
    gw_launch best;
    CHECK_OK(tell_size_tune(queue, (gw_launch){.global_size = GW_DIM(N)}, &options, &best, sevens()));
    CHECK_CONTAINS(all.notes, "no other launch agrees");
    CHECK_FAILS(tell_size_tune(queue, (gw_launch){.num_groups = GW_DIM(1)}, &options, &best, sevens()),
                GW_ERROR_INVALID, "tell_size: under verify no other launch agrees");
    CHECK(access(options.cache, F_OK) != 0);
}

/* ---- The cache ---- */

static char cache[64];

static void write_cache(const char *text)
{
    FILE *const file = fopen(cache, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static const char *cache_text(void)
{
    static char text[1 << 14];
    FILE *const file = fopen(cache, "r");
    CHECK(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void new_cache(void)
{
    snprintf(cache, sizeof cache, "tune-%d.cache", (int)getpid());
    unlink(cache);
}

/* Gives the number of launches that were timed. */
static size_t tune_with_cache(trials *all, int count, gw_launch *best)
{
    gw_tune_options options = watching(all, false);
    options.cache = cache;
    options.max_seconds = 0.002;
    CHECK_OK(count_up_tune(queue, (gw_launch){.work_size = GW_DIM(N)}, &options, best, count, sevens()));
    gw_free(allocations[--allocation_count]);
    return all->count;
}

TEST(a_winner_is_kept_for_its_launch_and_its_integers)
{
    new_cache();
    trials all;
    gw_launch best, again;
    CHECK(tune_with_cache(&all, N, &best) > 0 && !*all.notes);
    CHECK(tune_with_cache(&all, N - 1, &again) > 0);
    CHECK(tune_with_cache(&all, N, &again) == 0 && !*all.notes);
    CHECK(memcmp(&best, &again, sizeof best) == 0);

    setenv("GW_TUNE_CACHE", cache, 1);
    const char *const choices[] = {NULL, NULL, ""};
    for (size_t i = 0; i < 3; i++) {
        gw_tune_options options = watching(&all, true);
        options.cache = choices[i];
        options.max_seconds = 0.002;
        const gw_status status =
            count_up_tune(queue, (gw_launch){.work_size = GW_DIM(N)}, &options, &best, N, sevens());
        if (i == 2 || status != GW_OK) unsetenv("GW_TUNE_CACHE");
        CHECK(status == GW_OK && (all.count == 0) == (i == 1)); /* an unverified winner does not serve */
    }
    unlink(cache);
}

TEST(a_stale_or_damaged_cache_is_ignored_with_a_reason)
{
    new_cache();
    trials all;
    gw_launch best;
    tune_with_cache(&all, N, &best);
    char line[1024], text[2048];
    snprintf(line, sizeof line, "%s", strchr(cache_text(), '\t') + 1);
    line[strcspn(line, "\n")] = '\0';

    snprintf(text, sizeof text, "\xef\xbb\xbfgridwork-tune-cache 1\r\n%08x\t%s\r\n\r\n",
             gw_image_checksum(line, strlen(line)), line);
    write_cache(text);
    CHECK(tune_with_cache(&all, N, &best) == 0 && !*all.notes);

    CHECK(truncate(cache, (off_t)strlen(text) - 6) == 0);
    CHECK(tune_with_cache(&all, N, &best) > 0);
    CHECK_CONTAINS(all.notes, "has 1 damaged line, which is ignored");
    CHECK(tune_with_cache(&all, N, &best) == 0 && !*all.notes);

    line[0] = line[0] == '0' ? '1' : '0';
    snprintf(text, sizeof text, "gridwork-tune-cache 1\n%08x\t%s\n", gw_image_checksum(line, strlen(line)),
             line);
    write_cache(text);
    CHECK(tune_with_cache(&all, N, &best) > 0);
    CHECK_CONTAINS(all.notes, "it was found for other source or options");

    CHECK(truncate(cache, 0) == 0 && truncate(cache, 100) == 0);
    CHECK(tune_with_cache(&all, N, &best) > 0);
    CHECK_EQ(tune_with_cache(&all, N, &best), 0);
    unlink(cache);
}

TEST(a_file_that_is_no_cache_of_this_release_is_left_alone)
{
    static const char *const cases[][2] = {{"my results\n", "it is not a tuning cache"},
                                           {"gridwork-tune-cache 2\n", "a later release"}};
    new_cache();
    trials all;
    gw_launch best;
    for (size_t i = 0; i < 2; i++) {
        write_cache(cases[i][0]);
        CHECK(tune_with_cache(&all, N, &best) > 0 && strcmp(cache_text(), cases[i][0]) == 0);
        CHECK_CONTAINS(all.notes, cases[i][1]);
    }
    unlink(cache);
    snprintf(cache, sizeof cache, "absent/folder");
    CHECK(tune_with_cache(&all, N, &best) > 0);
    CHECK_CONTAINS(all.notes, "the winner cannot be kept in absent/folder: No such file");
}

TEST(processes_share_a_cache_and_lose_no_winner)
{
    enum { PROCESSES = 6, EACH = 4 };
    new_cache();
    trials all;
    gw_launch best;
    for (int child = 0; child < PROCESSES; child++) {
        if (fork() != 0) continue;
        gw_queue *const own = gw_queue_create(device, NULL);
        const gw_tune_options options = {.cache = cache, .max_seconds = 0.002};
        int *const out = gw_alloc(device, N * sizeof *out);
        gw_fill(own, out, 0, N * sizeof *out);
        for (int i = 0; i < EACH; i++)
            count_up_tune(own, (gw_launch){.work_size = GW_DIM(N)}, &options, &best, child * EACH + i, out);
        _exit(gw_queue_wait(own) != GW_OK);
    }
    for (int status = 0; wait(&status) > 0;) CHECK_EQ(status, 0);
    for (int i = 0; i < PROCESSES * EACH; i++) CHECK(tune_with_cache(&all, i, &best) == 0 && !*all.notes);
    unlink(cache);
}
