#ifndef EDGES_REFERENCE_H
#define EDGES_REFERENCE_H

#include <stdint.h>

/* What the edges example should make of an upright RGBA picture, in plain C. Free the result. */
uint8_t *reference_edges(const uint8_t *rgba, int width, int height);

#endif
