/* Sets of numbers, kept as runs. A set never changes, and counts its references; NULL is the empty one. */
#ifndef GW_CHECK_SPANS_H
#define GW_CHECK_SPANS_H

#include <stdint.h>

typedef struct span {
    uint32_t first, end;
} span;

typedef struct span_set {
    uint32_t references, count;
    span spans[]; /* in order, and apart */
} span_set;

/* These change what `*set` refers to. Where a union has too many runs, its lowest gaps are filled in. */
void gw_check_unite(span_set **set, span_set *other);
void gw_check_include(span_set **set, uint32_t number);
void gw_check_clear(span_set **set);

#endif
