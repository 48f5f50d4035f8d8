/* Edge detection in six kernels. Pictures have fewer than 2^29 pixels, so indices are int. */
#include <gridwork/kernel.h>

#include "edges.h"

enum { TILE_WIDTH = 32, TILE_HEIGHT = 8, RADIUS = 2 };
/* Weaker edges than this are film grain or JPEG noise, which equalising would make as bright as the rest. */
enum { NOISE_LEVEL = 6 };

GW_CONSTANT int blur_weights[2 * RADIUS + 1] = {1, 4, 6, 4, 1};

GW_FUNC int clamp_index(int index, int size)
{
    return gw_min(gw_max(index, 0), size - 1);
}

/* Turns RGBA into upright grey. Transparent parts become mid-grey, where both dark and light shapes show.
 * The launch has exactly one item for each pixel, so there is no guard. */
GW_KERNEL void grey(const uint8_t *GW_RESTRICT rgba, pixel_layout layout, int width, uint8_t *GW_RESTRICT out)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    const int from = 4 * (layout.origin + x * layout.step_x + y * layout.step_y), alpha = rgba[from + 3];
    const int luma = (77 * rgba[from] + 150 * rgba[from + 1] + 29 * rgba[from + 2] + 128) >> 8;
    out[y * width + x] = (uint8_t)((luma * alpha + 128 * (255 - alpha) + 127) / 255);
}

/* A 5 x 5 Gaussian, across and then down, in sixteenths of a grey level. The picture's border repeats. */
GW_KERNEL GW_GROUP_SIZE(TILE_WIDTH, TILE_HEIGHT) void blur(const uint8_t *GW_RESTRICT in, int width,
                                                           int height, uint16_t *GW_RESTRICT out)
{
    GW_SHARED int tile[TILE_HEIGHT + 2 * RADIUS][TILE_WIDTH + 2 * RADIUS];
    GW_SHARED int across[TILE_HEIGHT + 2 * RADIUS][TILE_WIDTH];
    const int local_x = (int)gw_local_id(0), local_y = (int)gw_local_id(1);
    const int left = (int)gw_group_id(0) * TILE_WIDTH, top = (int)gw_group_id(1) * TILE_HEIGHT;

    for (int row = local_y; row < TILE_HEIGHT + 2 * RADIUS; row += TILE_HEIGHT) {
        const int line = clamp_index(top + row - RADIUS, height) * width;
        for (int column = local_x; column < TILE_WIDTH + 2 * RADIUS; column += TILE_WIDTH)
            tile[row][column] = in[line + clamp_index(left + column - RADIUS, width)];
    }
    gw_barrier();

    for (int row = local_y; row < TILE_HEIGHT + 2 * RADIUS; row += TILE_HEIGHT) {
        int sum = 0;
        for (int k = 0; k <= 2 * RADIUS; k++) sum += blur_weights[k] * tile[row][local_x + k];
        across[row][local_x] = sum;
    }
    gw_barrier();

    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++) sum += blur_weights[k] * across[local_y + k][local_x];
    const int x = left + local_x, y = top + local_y;
    if (x < width && y < height) out[y * width + x] = (uint16_t)((sum + 8) >> 4);
}

/* The length of the gradient, in quarters of a grey level for each pixel. */
GW_KERNEL void sobel(const uint16_t *GW_RESTRICT in, int width, int height, uint8_t *GW_RESTRICT out)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    const int left = gw_max(x - 1, 0), right = gw_min(x + 1, width - 1);
    const int above = gw_max(y - 1, 0) * width, here = y * width, below = gw_min(y + 1, height - 1) * width;
    const int dx = in[above + right] + 2 * in[here + right] + in[below + right] -
                   (in[above + left] + 2 * in[here + left] + in[below + left]);
    const int dy = in[below + left] + 2 * in[below + x] + in[below + right] -
                   (in[above + left] + 2 * in[above + x] + in[above + right]);
    const int level = (int)sqrt((float)(dx * dx + dy * dy)) / 32;
    out[here + x] = (uint8_t)(level < NOISE_LEVEL ? 0 : gw_min(level, LEVELS - 1));
}

/* Each group counts in shared memory, and then adds its counts to `histogram`, which starts as zeros. */
GW_KERNEL GW_GROUP_SIZE(LEVELS) void count_levels(const uint8_t *GW_RESTRICT in, int pixels,
                                                  int *GW_RESTRICT histogram)
{
    GW_SHARED int counts[LEVELS];
    const int local = (int)gw_local_id(0), first = (int)gw_group_id(0) * PIXELS_PER_COUNTING_GROUP;
    counts[local] = 0;
    gw_barrier();
    for (int step = 0; step < PIXELS_PER_COUNTING_GROUP; step += LEVELS) {
        const int i = first + step + local;
        if (i < pixels && in[i] != 0) gw_atomic_add(&counts[in[i]], 1);
    }
    gw_barrier();
    gw_atomic_add(&histogram[local], counts[local]);
}

/* One group maps each level to the share of edge pixels that are no stronger. Zero stays black. */
GW_KERNEL GW_GROUP_SIZE(LEVELS) void make_curve(const int *GW_RESTRICT histogram, uint8_t *GW_RESTRICT curve)
{
    const gw_group group = gw_this_group();
    const unsigned level = gw_rank(group);
    const int through = gw_scan_inclusive(group, histogram[level], GW_ADD);
    const int total = gw_broadcast(group, through, LEVELS - 1);
    curve[level] = (uint8_t)((int64_t)through * (LEVELS - 1) / gw_max(total, 1));
}

GW_KERNEL void equalise(const uint8_t *GW_RESTRICT curve, uint8_t *GW_RESTRICT levels)
{
    const size_t i = gw_global_id(0);
    levels[i] = curve[levels[i]];
}
