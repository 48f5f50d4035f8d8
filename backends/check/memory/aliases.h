/* Finds memory that is written, and that both a GW_RESTRICT argument and another reach.
 *
 * An access does not say which pointer it came from. A site is taken to use the nearest argument at or below
 * the lowest address that it touches, and no site writes through a pointer to const. */
#ifndef GW_CHECK_ALIASES_H
#define GW_CHECK_ALIASES_H

#include "record.h"
#include "regions.h"

/* Sets `is_aliased` on the regions that the running launch could break a promise in. */
void gw_check_begin_aliases(void);
/* For such a region, with each record that the access finds in a cell. */
void gw_check_note_pair(const region *memory, size_t offset, record earlier, record access);
void gw_check_end_aliases(void);

#endif
