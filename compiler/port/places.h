/* Marks the code that asks which lanes are active, for the scalar engine; see gridwork/port/places.h. */
#ifndef GWCC_PORT_PLACES_H
#define GWCC_PORT_PLACES_H

#include "port/edits.h"

/* Whether any kept code asks. */
bool asks_for_active_lanes(const outline *file);
void mark_places(editor *e);

#endif
