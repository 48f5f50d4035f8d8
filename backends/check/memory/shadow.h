/* For each byte, the accesses that a new one may race with. */
#ifndef GW_CHECK_SHADOW_H
#define GW_CHECK_SHADOW_H

#include "record.h"
#include "regions.h"

/* Stands for an aligned word, or for a byte of a word that has seen a narrower access. */
typedef struct cell {
    record write; /* the latest plain one; its kind's bits hold flags */
    record others[2];
} cell;

/* Reports the access's races, and remembers it. */
void gw_check_touch(region *memory, size_t offset, size_t bytes, record access);

void gw_check_drop_shadow(region *memory);

#endif
