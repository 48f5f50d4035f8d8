/* Non-maximum suppression: for each of n boxes, sorted by score, a bit mask of the later boxes of its class
 * that it overlaps. A group compares 32 boxes with 32 others. */
#include "nms_mask.h"
#include "both_languages.h"

GW_FUNC float overlap(detection a, detection b)
{
    float w = fmax(fmin(a.right, b.right) - fmax(a.left, b.left), 0.0f);
    float h = fmax(fmin(a.bottom, b.bottom) - fmax(a.top, b.top), 0.0f);
    float area_a = (a.right - a.left) * (a.bottom - a.top);
    float area_b = (b.right - b.left) * (b.bottom - b.top);
    return w * h / (area_a + area_b - w * h);
}

GW_KERNEL void nms_mask(GLOBAL const detection *boxes, GLOBAL uint32_t *mask, int n, int m)
{
    GW_SHARED detection others[32];
    const int t = (int)gw_local_id(0);
    const int row_block = (int)gw_group_id(0), col_block = (int)gw_group_id(1);
    const int count = gw_min(n - col_block * 32, 32);
    if (t < count) others[t] = boxes[col_block * 32 + t];
    gw_barrier();

    const int i = row_block * 32 + t;
    if (i >= n || col_block < row_block) return;
    const detection mine = boxes[i];
    uint32_t bits = 0;
    for (int j = row_block == col_block ? t + 1 : 0; j < count; j++) {
        if (others[j].label == mine.label && overlap(mine, others[j]) > 0.45f) bits |= 1u << j;
    }
    mask[i * ((n + 31) / 32) + col_block] = bits;
}
