"""Finds each point's nearest neighbour in a cloud, and so the strays. Usage: neighbours.py [POINTS]"""
import sys

import numpy as np

import gridwork

SOURCE = """
/* Each group passes over the cloud a tile at a time, which it keeps in shared memory. */
GW_KERNEL GW_PARAM(TILE, 64, 256) GW_GROUP_SIZE(TILE)
void nearest(uint32_t count, const gw_float3 *points, float *distances)
{
    GW_SHARED gw_float3 tile[TILE];
    const uint32_t i = gw_global_id(0), lane = gw_local_id(0);
    const gw_float3 own = points[i < count ? i : 0];
    float least = INFINITY;
    for (uint32_t first = 0; first < count; first += TILE) {
        if (first + lane < count) tile[lane] = points[first + lane];
        gw_barrier();
        for (uint32_t j = 0; j < TILE && first + j < count; j++) {
            const float x = tile[j].x - own.x, y = tile[j].y - own.y, z = tile[j].z - own.z;
            const float square = x * x + y * y + z * z;
            if (square < least && first + j != i) least = square;
        }
        gw_barrier();
    }
    if (i < count) distances[i] = sqrtf(least);
}
"""
STRAYS = 3


def main(count: int) -> None:
    cloud = np.random.default_rng(1).random((count, 3), np.float32)
    cloud[:STRAYS] += 3 * np.eye(STRAYS, 3)

    program = gridwork.compile(SOURCE)
    points, distances = gridwork.to_device(cloud), gridwork.empty(count, np.float32)
    best = program.nearest.tune(count, points, distances, min_global_size=count, max_seconds=0.1)
    program.nearest(count, points, distances, **best)

    order = np.arange(count)
    gridwork.sort_pairs(distances, order)
    strays = order[-STRAYS:]
    print(f"On {program.device.name} with {best['params']}, the strays are {sorted(strays.tolist())}")

    expected = [np.sort(np.linalg.norm(cloud - cloud[stray], axis=1))[1] for stray in strays]
    if not np.allclose(distances[-STRAYS:].numpy(), expected):
        sys.exit("The distances are wrong")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20000)
