/* Has the C compiler evaluate the kernels' attributes and lay out their arguments. */
#ifndef GWCC_CONSTANTS_H
#define GWCC_CONSTANTS_H

#include "c/scan.h"
#include "options.h"

/* Fills in each kernel's variants and argument layout. */
void evaluate_constants(const options *o, scan *file);

#endif
