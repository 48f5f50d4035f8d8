/* Refuses what a CPU compiler accepts and a GPU compiler would not, as far as tokens show it. A C++ compiler
 * finds the rest; see host.h. */
#ifndef GWCC_LANGUAGE_H
#define GWCC_LANGUAGE_H

#include "c/scan.h"

void check_language(const scan *file);

#endif
