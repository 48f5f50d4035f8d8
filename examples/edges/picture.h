/* Pictures in and out. Each function ends the program with a message when it fails. */
#ifndef PICTURE_H
#define PICTURE_H

#include "edges.h"

#include <stdint.h>

typedef struct picture {
    uint8_t *rgba;     /* free() it */
    int width, height; /* when upright */
    pixel_layout layout;
} picture;

picture read_picture(const char *path);
picture draw_picture(void);
void write_grey_png(const char *path, const uint8_t *levels, int width, int height);

#endif
