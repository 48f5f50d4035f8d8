/* Finds the floating-point types that a GPU's compiler lacks or computes differently in. Each use is an error
 * where such a GPU is a target, and otherwise a warning. But long double beside a CPU target only takes the
 * GPUs out of the options. */
#ifndef GWCC_NUMBER_TYPES_H
#define GWCC_NUMBER_TYPES_H

#include "c/scan.h"
#include "options.h"

/* Checks the kernels, and all that they name. */
void check_number_types(options *o, const scan *file);
/* Checks a ported file's device code. */
void check_number_types_in(options *o, const token_range *ranges, size_t count);

#endif
