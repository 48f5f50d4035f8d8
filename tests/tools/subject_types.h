#ifndef SUBJECT_TYPES_H
#define SUBJECT_TYPES_H

#include <gridwork/types.h>

typedef double real, point[3];

typedef struct body {
    char tag; /* padding follows */
    point position;
    struct {
        gw_half weight;
        unsigned flags : 3;
        short charge;
    } parts[2];
    struct body *next;
} body;

enum skimping { SMALL_STEP, ZEROS, ZEROS_AND_A_COUNT, SEVENS };

typedef struct table {
    int **rows;
    float *sums;
} table;

#endif
