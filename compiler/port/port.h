/* Reads a .cu or .hip file into the same model as a .gw.c file. */
#ifndef GWCC_PORT_PORT_H
#define GWCC_PORT_PORT_H

#include "c/sources.h"

/* The file as the preprocessor gives it, with no kernels yet. May change o->unit_compiler. */
scan preprocess_ported(options *o);
/* Fills in the kernels, the variables and the text, which is C++, and gives the lines that the generated
 * header needs for its types. */
string_list read_ported(options *o, const scan *preprocessed, const source_set *sources, module *result);

#endif
