#ifndef FOREST_PREDICT_H
#define FOREST_PREDICT_H

enum { FOREST_FEATURES = 24 };

typedef struct tree_node {
    int feature; /* -1 in a leaf */
    float value; /* the threshold, or a leaf's score */
    int left, right;
} tree_node;

#endif
