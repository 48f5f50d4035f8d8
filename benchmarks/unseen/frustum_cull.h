#ifndef FRUSTUM_CULL_H
#define FRUSTUM_CULL_H

typedef struct scene_object {
    float centre[3], extent[3]; /* of its bounding box; the extent is from the centre */
    int levels;                 /* of detail */
    int hidden;
} scene_object;

#endif
