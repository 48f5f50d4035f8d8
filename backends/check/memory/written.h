/* Which bytes have been written, in a bit each. */
#ifndef GW_CHECK_WRITTEN_H
#define GW_CHECK_WRITTEN_H

#include "record.h"
#include "regions.h"

void gw_check_mark_written(region *memory, size_t offset, size_t bytes);
/* As a copy does, the destination is written just where the source was. */
void gw_check_copy_marks(region *to, size_t to_offset, const region *from, size_t from_offset, size_t bytes);
void gw_check_forget_writes(region *memory);

/* Reports a read of bytes that were not, unless they may be a struct's padding. `is_block` means that the
 * read is not of one number. */
void gw_check_expect_written(const region *memory, size_t start, size_t bytes, bool is_block, record access);

#endif
