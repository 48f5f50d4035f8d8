#include "data.h"
#include "simulation.gw.h"

TEST(diffuse_takes_a_struct_that_the_host_shares)
{
    enum { COLUMNS = 21, ROWS = 13, CELLS = COLUMNS * ROWS };
    const struct plate plate = {COLUMNS, ROWS, 0.125f, WRAP_EDGES};
    float *const before = small_floats(CELLS, 1), want[CELLS], *const after = device_unwritten(sizeof want);
    diffuse_launch(queue, BLOCKS((3, 2), (8, 8), ), plate, UPLOAD(before, CELLS), after);
    for (int i = 0; i < CELLS; i++) {
        const int row = i - i % COLUMNS;
        const float round = before[row + (i + 1) % COLUMNS] + before[row + (i + COLUMNS - 1) % COLUMNS] +
                            before[(i + COLUMNS) % CELLS] + before[(i + CELLS - COLUMNS) % CELLS];
        want[i] = before[i] + 0.125f * (round - 4 * before[i]);
    }
    CHECK_ARRAY(after, want);
}

TEST(breadth_first_search)
{
    enum { NODES = 100, DEGREE = 2, EDGES = NODES * DEGREE };
    node nodes[NODES];
    int edges[EDGES], want[NODES], order[NODES] = {0}, found = 1;
    uint64_t state = 1;
    for (int i = 0; i < NODES; i++) nodes[i] = (node){i * DEGREE, DEGREE}, want[i] = i ? -1 : 0;
    for (int e = 0; e < EDGES; e++) edges[e] = (int)random_between(&state, 0, NODES - 1);
    int *const distance = UPLOAD(want, NODES);
    const node *const on_nodes = UPLOAD(nodes, NODES);
    const int *const on_edges = UPLOAD(edges, EDGES);
    bool *const has_grown = device_zeros(2 * sizeof(bool));
    for (int level = 0; level == 0 || memchr(download(has_grown), true, 2); level++)
        widen_frontier_launch(queue, LINE_OF(2, 64), on_nodes, on_edges, distance, has_grown, level, NODES);
    for (int i = 0; i < found; i++)
        for (int e = order[i] * DEGREE; e < (order[i] + 1) * DEGREE; e++)
            if (want[edges[e]] < 0) want[order[found++] = edges[e]] = want[order[i]] + 1;
    CHECK(found > NODES / 2);
    CHECK_ARRAY(distance, want);
}

TEST(cheapest_path)
{
    enum { WIDTH = 64, ROWS = 9, CELLS = WIDTH * ROWS };
    int *const wall = small_ints(CELLS, 1), *const cost = device_unwritten(WIDTH * sizeof *cost);
    cheapest_path_launch(queue, LINE_OF(1, WIDTH), UPLOAD(wall, CELLS), ROWS, cost);
    for (int i = WIDTH; i < CELLS; i++) {
        const int *const above = wall + i - WIDTH;
        wall[i] += (int)fmin(*above, fmin(above[i % WIDTH ? -1 : 0], above[(i + 1) % WIDTH ? 1 : 0]));
    }
    CHECK_ARRAY(cost, wall + CELLS - WIDTH);
}

TEST(accelerate_takes_nested_classes_and_a_variable_in_a_namespace)
{
    enum { BODIES = 96 };
    const gw_float4 *const bodies = (const gw_float4 *)small_floats((size_t)4 * BODIES, 1);
    const simulation_physics_Settings settings = {
        .gravity = 0.5, .softening = {.squared = 2}, .bodies = BODIES};
    gw_float3 *const wind = NEW(gw_float3, 2), *const out = device_unwritten(BODIES * sizeof *out);
    wind[1] = (gw_float3){-3, 0, 1};
    gw_read_variable(queue, &accelerate_kernel, "physics::wind", wind, sizeof *wind);
    gw_write_variable(queue, &accelerate_kernel, "physics::wind", wind + 1, sizeof *wind);
    accelerate_launch(queue, BLOCKS((3), (32), .shared_bytes_per_item = sizeof *bodies),
                      UPLOAD(bodies, BODIES), out, settings);
    const gw_float3 *const got = download(out);
    CHECK(wind->z == 1);
    for (int i = 0; i < BODIES; i++) {
        double want_x = 3, want_z = 1;
        for (const gw_float4 *other = bodies; other < bodies + BODIES; other++) {
            const double x = other->x - bodies[i].x, y = other->y - bodies[i].y, z = other->z - bodies[i].z;
            const double pull = 0.5 * other->w * pow(x * x + y * y + z * z + 2, -1.5);
            want_x += x * pull, want_z += z * pull;
        }
        CHECK_NEAR(got[i].x, want_x, 1e-5);
        CHECK_NEAR(got[i].z, want_z, 1e-5);
    }
}

TEST(assign_clusters_has_its_own_atomic_and_its_own_block_dim)
{
    enum { POINTS = 200, CENTRES = 8 };
    const gw_float2 *const points = (const gw_float2 *)small_floats((size_t)2 * POINTS, 1);
    const gw_float2 *const centres = (const gw_float2 *)small_floats((size_t)2 * CENTRES, 2);
    int want[POINTS] = {0}, *const cluster = device_unwritten(sizeof want);
    float want_farthest = 0, *const farthest = NEW(float, 1);
    gw_write_variable(queue, &assign_clusters_kernel, "centres", centres, CENTRES * sizeof *centres);
    gw_fill(queue, gw_variable_address(device, &assign_clusters_kernel, "farthest", NULL), 0, sizeof(float));
    assign_clusters_launch(queue, LINE_OF(4, 64), UPLOAD(points, POINTS), cluster, 64, POINTS);
    gw_read_variable(queue, &assign_clusters_kernel, "farthest", farthest, sizeof *farthest);
    for (int i = 0; i < POINTS; i++) {
        float best = INFINITY;
        for (int c = 0; c < CENTRES; c++) {
            const float distance = fabsf(points[i].x - centres[c].x) + 2 * fabsf(points[i].y - centres[c].y);
            if (distance < best) best = distance, want[i] = c;
        }
        want_farthest = fmaxf(want_farthest, best);
    }
    CHECK_ARRAY(cluster, want);
    CHECK(*farthest == want_farthest);
}
