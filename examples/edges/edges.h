/* What the host and the kernels must agree on. */
#ifndef EDGES_H
#define EDGES_H

enum { LEVELS = 256, PIXELS_PER_COUNTING_GROUP = 64 * LEVELS };

/* Pixel (x, y) of the upright picture is stored at origin + x * step_x + y * step_y. */
typedef struct pixel_layout {
    int origin, step_x, step_y;
} pixel_layout;

#endif
