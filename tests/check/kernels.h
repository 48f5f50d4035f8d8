#ifndef GW_TEST_CHECK_KERNELS_H
#define GW_TEST_CHECK_KERNELS_H

#include <gridwork/types.h>

typedef struct pointers {
    long unused;
    const int *first;
} pointers;

// clang-format off
typedef struct short_char { short a; char b; } short_char;
typedef struct int_char { int a; char b; } int_char;
typedef struct char_int { char a; int b; } char_int;
typedef struct char_double { char a; double b; } char_double;
typedef struct int_and_vector { int a; gw_int4 b; } int_and_vector;
typedef struct GW_ALIGN(4) pixel { char r, g, b; } pixel;
typedef struct GW_ALIGN(16) aligned_int_char { int a; char b; } aligned_int_char;
typedef struct GW_ALIGN(64) cache_line { int a; } cache_line;
// clang-format on

#endif
