/* Times the ways to run many dependent steps on the device that GW_DEVICE names: launches, a graph of them,
 * and one cooperative kernel. The ways take turns, and each figure is a median, from the first call to the
 * wait. With --full, it runs the device's largest grids instead, and gives the process's peak memory. */
#include "clock.h"
#include "example.h"
#include "steps.gw.h"

#include <string.h>
#include <sys/resource.h>

enum { GROUP = 256, GRAPH_STEPS = 30, GRID_STEPS = 200, ROUNDS = 101 };

typedef enum way { LAUNCHES, GRAPH, GRID } way;

typedef struct rod {
    gw_queue *queue;
    gw_launch launch;
    unsigned count, steps;
    float *sides[2];
    gw_graph *graph;
} rod;

static void submit(const rod *work, way how)
{
    if (how == GRAPH) gw_graph_launch(work->queue, work->graph);
    if (how == GRID)
        all_steps_launch(work->queue, work->launch, work->sides[0], work->sides[1], work->count, work->steps);
    for (unsigned i = 0; how == LAUNCHES && i < work->steps; i++)
        one_step_launch(work->queue, work->launch, work->sides[i % 2], work->sides[!(i % 2)], work->count);
}

/* The caller frees it. */
static float *result_of(const rod *work, way how, const float *start)
{
    for (int i = 0; i < 2; i++)
        gw_copy(work->queue, work->sides[i], start, (work->count + 2) * sizeof *start);
    submit(work, how);
    return download(work->queue, work->sides[0], work->count + 2, sizeof *start);
}

static int compare_times(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void compare(gw_queue *queue, way rival, unsigned groups, unsigned count)
{
    rod work = {queue,
                {.num_groups = GW_DIM(groups), .params = count > groups * GROUP ? "LOOPS=1" : "LOOPS=0"},
                count,
                .steps = rival == GRAPH ? GRAPH_STEPS : GRID_STEPS};
    float *const start = host_array(count + 2, sizeof *start);
    for (unsigned i = 0; i < count + 2; i++) start[i] = 2 + random_float();
    for (int i = 0; i < 2; i++) work.sides[i] = device_array(queue, count + 2, sizeof *start);
    gw_graph_begin(queue);
    submit(&work, LAUNCHES);
    work.graph = gw_graph_end(queue);
    float *const want = result_of(&work, LAUNCHES, start), *const got = result_of(&work, rival, start);
    if (memcmp((void *)want, (void *)got, (count + 2) * sizeof *got) != 0) fail("the two ways disagree");

    double seconds[2][ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t turn = round; turn < round + 2; turn++) {
            const double before = clock_seconds();
            submit(&work, turn % 2 ? rival : LAUNCHES);
            must(gw_queue_wait(queue));
            seconds[turn % 2][round] = (clock_seconds() - before) / work.steps;
        }
    for (int side = 0; side < 2; side++) qsort(seconds[side], ROUNDS, sizeof(double), compare_times);
    const double launched = seconds[0][ROUNDS / 2], other = seconds[1][ROUNDS / 2];
    printf("| %u | %u | %.3f | %.3f | %.2fx |\n", groups, count, launched * 1e6, other * 1e6,
           launched / other);

    must(gw_graph_destroy(work.graph));
    for (int i = 0; i < 2; i++) gw_free(work.sides[i]);
    free(start), free(want), free(got);
}

static void run_full_grids(gw_queue *queue)
{
    enum { SHARED_BYTES_PER_ITEM = 64, REDUCTIONS = 3 };
    puts("| Groups | Items in each | Seconds | Peak MiB so far |\n|--:|--:|--:|--:|");
    for (unsigned size = 512; size >= 32; size /= 4) {
        const gw_launch launch = {.group_size = GW_DIM(size),
                                  .shared_bytes_per_item = SHARED_BYTES_PER_ITEM,
                                  .flags = GW_FILL_DEVICE};
        gw_plan plan;
        must(gw_plan_launch(&hold_data_kernel, gw_queue_device(queue), launch, &plan));
        unsigned *const held = device_array(queue, plan.global_size[0], sizeof *held);
        const double before = clock_seconds();
        hold_data_launch(queue, launch, held, REDUCTIONS);
        unsigned *const got = download(queue, held, plan.global_size[0], sizeof *held);
        const double seconds = clock_seconds() - before;
        for (size_t i = 0; i < plan.global_size[0]; i++)
            if (got[i] != 1) fail("an item lost its data");
        struct rusage used;
        getrusage(RUSAGE_SELF, &used);
        printf("| %u | %u | %.3f | %ld |\n", plan.num_groups[0], size, seconds, used.ru_maxrss / 1024);
        gw_free(held);
        free(got);
    }
}

static void compare_all(gw_queue *plain)
{
    gw_queue *const async = gw_queue_create(gw_queue_device(plain), &(gw_queue_options){.async = true});
    gw_plan full;
    must(gw_plan_launch(&all_steps_kernel, gw_queue_device(plain), (gw_launch){.flags = GW_FILL_DEVICE},
                        &full));
    printf("%s: %s. Microseconds a step\n\n", device_of(plain).name, device_of(plain).product);

    puts("| Groups | Elements | Launches | Grid barriers | Speed-up |\n|--:|--:|--:|--:|--:|");
    for (unsigned groups = 4; groups <= 1024 && groups <= full.max_cooperative_groups; groups *= 16)
        compare(plain, GRID, groups, groups * GROUP);
    for (unsigned each = 1; each <= 1024 && each * full.global_size[0] <= 1U << 22; each *= 32)
        compare(plain, GRID, full.num_groups[0], each * (unsigned)full.global_size[0]);

    puts("\n| Groups | Elements | 30 launches, async | Their graph | Speed-up |\n|--:|--:|--:|--:|--:|");
    for (unsigned groups = 1; groups <= 256; groups *= 4) compare(async, GRAPH, groups, groups * GROUP);
    must(gw_queue_destroy(async));
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "--full") != 0)) fail("the only option is --full");
    gw_queue *const queue = open_queue();
    (argc == 2 ? run_full_grids : compare_all)(queue);
    return gw_queue_destroy(queue) != GW_OK;
}
