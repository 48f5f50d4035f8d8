/* Argument types: one with tail padding, and the over-aligned vectors. */
#ifndef GW_TEST_GPU_ARGUMENTS_H
#define GW_TEST_GPU_ARGUMENTS_H

#include <gridwork/types.h>

typedef struct padded {
    int number;
    char letter;
} padded;

#endif
