#include "test.h"
#include "tune.gw.h"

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
} trials;

static void remember(void *context, const gw_launch *tried, double seconds)
{
    trials *const all = context;
    all->tried[all->count] = *tried;
    all->seconds[all->count++] = seconds;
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
}
