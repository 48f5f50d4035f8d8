/* Types that Fortran has to lay out as C does. */
#ifndef GW_TEST_SHAPES_H
#define GW_TEST_SHAPES_H

#include <gridwork/types.h>
#include <stdbool.h>

typedef enum colour { RED, GREEN } colour;

typedef struct body_tag {
    bool is_live;
    gw_float4 place; /* C aligns it to 16, and Fortran to 4 */
    short n, N;
    double corners[2][2];
    const int *extra;
    union {
        int whole;
        float real;
    } either;
} body;

struct __attribute__((packed)) tight {
    char first;
    int second;
};

typedef struct {
    float re, im;
} complex;

#endif
