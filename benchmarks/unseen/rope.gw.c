/* Rotary position embedding of n tokens, each with m heads of 64 values. An item turns one pair. */
#include "both_languages.h"

#define HEAD_DIM 64

GW_KERNEL void rope(GLOBAL const float *q, GLOBAL const int *positions, GLOBAL float *out, int n, int m)
{
    const int i = (int)gw_global_id(0);
    const int pairs = HEAD_DIM / 2;
    if (i >= n * m * pairs) return;
    const int token = i / (m * pairs);
    const int head = (i / pairs) % m;
    const int d = i % pairs;

    const float frequency = pow(10000.0f, -2.0f * (float)d / HEAD_DIM);
    const float angle = (float)positions[token] * frequency;
    const float c = cos(angle), s = sin(angle);
    const int base = (token * m + head) * HEAD_DIM;
    const float a = q[base + d], b = q[base + d + pairs];
    out[base + d] = a * c - b * s;
    out[base + d + pairs] = a * s + b * c;
}
