/* What the host and the kernel must agree on. */
#ifndef SCAN_H
#define SCAN_H

enum { SCAN_GROUP = 256, VALUES_PER_ITEM = 4, SCAN_TILE = SCAN_GROUP * VALUES_PER_ITEM };

#endif
