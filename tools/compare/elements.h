/* Compares two devices' copies of one argument, element by element, as the kernel's types say. */
#ifndef GW_COMPARE_ELEMENTS_H
#define GW_COMPARE_ELEMENTS_H

#include "results.h"

#include <gridwork/internal/snapshot_abi.h>

enum { MAX_TYPE_VALUES = 1 << 16 };

/* Negative where not given. */
typedef struct tolerance {
    double relative, absolute;
} tolerance;

/* Some elements, as each of the two devices has them. */
typedef struct block_pair {
    const gw_snapshot_value *type; /* of an element */
    const unsigned char *data[2];
    const unsigned char *changed[2]; /* a bit for each byte; NULL where the kernel only reads */
    int64_t first_index;
    uint64_t count;
} block_pair;

typedef struct mismatch {
    uint64_t count; /* of elements */
    /* Of the first. */
    int64_t index;
    char member[128];
    char values[2][48];
    uint32_t kind;
    uint64_t bytes;
} mismatch;

/* Whether the `count` values describe one element, within its bounds. */
bool is_sound_type(const gw_snapshot_value *type, size_t count);
/* Adds to `written` what differs where either device's launch changed it, and the rest to `untouched`. */
void compare_block(const block_pair *block, tolerance allowed, mismatch *written, mismatch *untouched);

/* "float", "int32_t". */
const char *type_text(const mismatch *found);
/* 0 for a type that has to be equal. */
double relative_tolerance(tolerance allowed, uint32_t kind, uint64_t bytes);

#endif
