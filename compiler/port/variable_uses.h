/* The built-in variables, and dynamic shared arrays at namespace scope, become calls. A file may have
 * variables of the same names, so each use has to be told from a use of one of those. */
#ifndef GWCC_PORT_USES_H
#define GWCC_PORT_USES_H

#include "port/edits.h"

void turn_variables_into_calls(const editor *e, const declaration *d);

#endif
