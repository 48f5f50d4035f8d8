/* What the host and the kernels must agree on. */
#ifndef COMPACT_H
#define COMPACT_H

enum { COMPACT_GROUP = 256 };

#endif
