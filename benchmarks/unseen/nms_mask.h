#ifndef NMS_MASK_H
#define NMS_MASK_H

typedef struct detection {
    float left, top, right, bottom;
    int label;
} detection;

#endif
