/* Runs the manual's snippets. */
#include "manual.gw.h"
#include "test.h"

#include <gridwork/compile.h>
#include <gridwork/random.h>
#include <stdio.h>

static gw_queue *queue;

/* start, start + step, and so on. */
static float *series(size_t count, float start, float step)
{
    if (!queue) queue = gw_queue_create(gw_device_find(NULL), NULL);
    float *const values = gw_alloc_managed(gw_queue_device(queue), count * sizeof *values);
    CHECK_MSG(values, "%s", gw_last_error());
    for (size_t i = 0; i < count; i++) values[i] = start + step * (float)i;
    return values;
}

TEST(row_sums_adds_each_row)
{
    float *const in = series((size_t)3 * 20, 0, 1), *const out = series(3, 0, 0);
    row_sums_launch(queue, (gw_launch){.min_global_size = GW_DIM(3 * 8)}, 3, 20, in, out);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(out[0] == 190 && out[1] == 590 && out[2] == 990);
    gw_free(in), gw_free(out);
}

TEST(the_last_group_adds_the_parts)
{
    float *const in = series(256, 1, 1), *const parts = series(4, 0, 0), *const out = series(1, 0, 0);
    unsigned *const finished = gw_alloc(gw_queue_device(queue), sizeof *finished);
    gw_fill(queue, finished, 0, sizeof *finished);
    total_launch(queue, (gw_launch){.num_groups = GW_DIM(4), .group_size = GW_DIM(64)}, in, parts, finished,
                 out);
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(*out, 256 * 257 / 2);
    gw_free(in), gw_free(parts), gw_free(out), gw_free(finished);
}

TEST(a_grid_normalises_a_vector)
{
    const size_t count = 10000;
    float *const x = series(count, 3, 0);
    normalise_launch(queue, (gw_launch){.flags = GW_FILL_DEVICE}, count, x);
    CHECK_OK(gw_queue_wait(queue));
    for (size_t i = 0; i < count; i++) CHECK(x[i] > 0.00999f && x[i] < 0.01001f);
    gw_free(x);
}

TEST(the_host_can_tell_how_a_place_jiggles)
{
    gw_float3 *const places = (gw_float3 *)series(6, 1, 0);
    jiggle_launch(queue, (gw_launch){.global_size = GW_DIM(2)}, 0.5, 7, places);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(places[1].z == 1 + 0.5f * gw_normal_float4(gw_random_bits(2024, 1, 7)).z);
    gw_free(places);
}

TEST(graphs_replay_their_steps_and_branches)
{
    float *const x = series(4, 1, 0), *const y = series(4, 0, 0);
    const gw_launch launch = {.global_size = GW_DIM(4)};
    gw_graph_begin(queue);
    scale_launch(queue, launch, 2.0f, x); /* recorded, and not run */
    saxpy_launch(queue, launch, 1.0f, x, y);
    gw_graph *step = gw_graph_end(queue);

    for (int i = 0; i < 3; i++) gw_graph_launch(queue, step);
    gw_graph_destroy(step);

    gw_queue *const side = gw_queue_create(gw_queue_device(queue), NULL);
    gw_event *const event = gw_event_create(gw_queue_device(queue));
    gw_graph_begin(queue);
    gw_event_record(queue, event), gw_queue_wait_event(side, event); /* fork */
    scale_launch(queue, launch, 2.0f, x);
    scale_launch(side, launch, 3.0f, y);
    gw_event_record(side, event), gw_queue_wait_event(queue, event); /* join */
    gw_graph *both = gw_graph_end(queue);
    gw_graph_launch(queue, both);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(x[3] == 16 && y[3] == 42);
    gw_graph_destroy(both), gw_event_destroy(event), gw_queue_destroy(side), gw_free(x), gw_free(y);
}

TEST(a_pitched_copy_takes_the_last_column)
{
    const size_t rows = 3, width = 5;
    float *const grid = series(rows * width, 0, 1), *const edge = series(rows, 0, 0);
    gw_copy_pitched(
        queue, edge, &grid[width - 1],
        (gw_pitched){.size = GW_DIM(sizeof(float), rows), .from_row_pitch = width * sizeof(float)});
    CHECK_OK(gw_queue_wait(queue));
    CHECK(edge[0] == 4 && edge[1] == 9 && edge[2] == 14);
    gw_free(grid), gw_free(edge);
}

TEST(shared_memory_grows_with_the_chosen_group)
{
    gw_launch launch = {.flags = GW_FILL_DEVICE, .shared_bytes_per_item = sizeof(double)};
    gw_plan plan;
    CHECK_OK(gw_plan_launch(&scale_kernel, gw_device_find(NULL), launch, &plan));
    CHECK_EQ(plan.dynamic_shared_bytes, plan.group_size[0] * sizeof(double));
}

#undef saxpy_launch
#undef saxpy_tune

/* Declaring them again compiles only if the types agree with the header's. */
/* NOLINTBEGIN(readability-redundant-declaration, readability-inconsistent-declaration-parameter-name) */
extern const gw_kernel saxpy_kernel; /* pass &saxpy_kernel to gw_plan_launch */
gw_status saxpy_launch(gw_queue *queue, gw_launch launch, float a, const float *x, float *y);
gw_status saxpy_tune(gw_queue *queue, gw_launch launch, const gw_tune_options *options, gw_launch *best,
                     float a, const float *x, float *y);
/* NOLINTEND(readability-redundant-declaration, readability-inconsistent-declaration-parameter-name) */

TEST(each_variant_negates_all_of_its_work)
{
    enum { COUNT = 1001 };
    float *const x = series(COUNT, 1, 1);
    for (size_t i = 0; i < gw_kernel_variant_count(&negate_kernel); i++)
        negate_launch(
            queue,
            (gw_launch){.work_size = GW_DIM(COUNT), .params = gw_kernel_variant_params(&negate_kernel, i)},
            COUNT, x);
    CHECK_OK(gw_queue_wait(queue));
    for (size_t i = 0; i < COUNT; i++) CHECK(x[i] == -1 - (float)i);
    gw_free(x);
}

TEST(a_formula_is_compiled_at_run_time)
{
    const size_t count = 100;
    float *in = series(count, 0, 1), *out = series(count, 0, 0);
    gw_device *const device = gw_queue_device(queue);
    const char *const formula = "x * x + 1";
    char source[1024];
    snprintf(source, sizeof source,
             "GW_KERNEL void apply(const float *in, float *out)\n"
             "{\n"
             "    const float x = in[gw_global_id(0)];\n"
             "    out[gw_global_id(0)] = %s;\n"
             "}\n",
             formula);
    gw_program *program = gw_program_compile(device, source, NULL);
    const gw_kernel *apply = gw_program_kernel(program, "apply");
    gw_launch_with(queue, apply, (gw_launch){.global_size = GW_DIM(count)}, (void *[]){&in, &out}, 2);
    if (gw_queue_wait(queue) != GW_OK) fprintf(stderr, "%s\n", gw_last_error());
    gw_program_destroy(program);
    CHECK(out[0] == 1 && out[99] == 99 * 99 + 1);
    gw_free(in), gw_free(out);
}
