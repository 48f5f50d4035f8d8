/* Writes the kept declarations as C++ for any target, in the words of gridwork/port.h. Macros could not do
 * this: extern __shared__ is no storage class, and a file may have its own blockDim. */
#ifndef GWCC_PORT_TEXT_H
#define GWCC_PORT_TEXT_H

#include "port/outline.h"

/* The system headers and then the code, with each token at its own line. */
void write_device_code(FILE *out, const outline *file);

#endif
