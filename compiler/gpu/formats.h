/* NVIDIA's printf knows fewer formats than C's. */
#ifndef GWCC_GPU_FORMATS_H
#define GWCC_GPU_FORMATS_H

#include "support/support.h"

/* Respells the sizes z, j and t as l, in place, in the strings that reach printf as formats. Adds a sentence
 * to `warnings` for each format that has no such remedy, unless it is there. */
void respell_formats(char *ptx, string_list *warnings);

#endif
