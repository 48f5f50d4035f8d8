#pragma once

#include <gridwork/types.h>

typedef struct tail {
    int number;
    char letter;
} tail;

typedef const float *samples;

typedef struct record {
    gw_float4 wide;
    double corner;
    tail padded;
    char small;
    bool flag;
} record;
