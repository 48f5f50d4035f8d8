#ifndef ROI_ALIGN_H
#define ROI_ALIGN_H

enum { MAP_SIDE = 64, POOLED = 7 };

typedef struct region {
    int image;
    float x, y, width, height;
} region;

#endif
