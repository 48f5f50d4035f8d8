/* What the host and the kernels must agree on. A group has one item for each value of a digit. */
#ifndef RADIX_SORT_H
#define RADIX_SORT_H

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, SORT_TILE = 8 * DIGITS };

#endif
