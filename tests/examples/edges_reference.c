#include "edges_reference.h"

#include <math.h>
#include <stdlib.h>

typedef struct plane {
    int *values;
    int width, height;
} plane;

static int clamp(int value, int high)
{
    return value < 0 ? 0 : value > high ? high : value;
}

static int at(plane source, int x, int y)
{
    return source.values[clamp(y, source.height - 1) * source.width + clamp(x, source.width - 1)];
}

static int grey_of(const uint8_t *pixel)
{
    const int luma = (int)lround((77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) / 256.0);
    return (int)lround(128 + (luma - 128) * pixel[3] / 255.0);
}

static int blur_at(plane grey, int x, int y)
{
    static const int weights[] = {1, 4, 6, 4, 1};
    int sum = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) sum += weights[i] * weights[j] * at(grey, x + i - 2, y + j - 2);
    return (int)lround(sum / 16.0);
}

static int edge_at(plane blurred, int x, int y)
{
    int dx = 0, dy = 0;
    for (int k = -1; k <= 1; k++) {
        dx += (2 - abs(k)) * (at(blurred, x + 1, y + k) - at(blurred, x - 1, y + k));
        dy += (2 - abs(k)) * (at(blurred, x + k, y + 1) - at(blurred, x + k, y - 1));
    }
    const int level = (int)(sqrtf((float)(dx * dx + dy * dy)) / 32);
    return level < 6 ? 0 : clamp(level, 255);
}

uint8_t *reference_edges(const uint8_t *rgba, int width, int height)
{
    const int pixels = width * height;
    const plane grey = {calloc((size_t)pixels, sizeof(int)), width, height};
    const plane blurred = {calloc((size_t)pixels, sizeof(int)), width, height};
    uint8_t *levels = calloc((size_t)pixels, 1);
    if (!grey.values || !blurred.values || !levels) abort();

    for (int i = 0; i < pixels; i++) grey.values[i] = grey_of(rgba + 4 * (size_t)i);
    for (int i = 0; i < pixels; i++) blurred.values[i] = blur_at(grey, i % width, i / width);
    for (int i = 0; i < pixels; i++) levels[i] = (uint8_t)edge_at(blurred, i % width, i / width);

    long no_stronger[256] = {0};
    for (int i = 0; i < pixels; i++) no_stronger[levels[i]] += levels[i] != 0;
    for (int level = 1; level < 256; level++) no_stronger[level] += no_stronger[level - 1];
    for (int i = 0; i < pixels; i++)
        if (levels[i]) levels[i] = (uint8_t)(255 * no_stronger[levels[i]] / no_stronger[255]);

    free(grey.values), free(blurred.values);
    return levels;
}
