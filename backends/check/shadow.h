/* What has been done to each byte: whether it was written, and the accesses that a new one may race with. */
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

/* Which of the bytes, at most 32, have been written: bit k is byte k. */
uint32_t gw_check_written_bytes(const region *memory, size_t offset, size_t bytes);
void gw_check_mark_written(region *memory, size_t offset, size_t bytes);
/* As a copy does, the destination is written just where the source was. */
void gw_check_copy_marks(region *to, size_t to_offset, const region *from, size_t from_offset, size_t bytes);
void gw_check_forget_writes(region *memory);

void gw_check_drop_shadow(region *memory);

#endif
