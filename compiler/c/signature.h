/* Reads a kernel's arguments and the names of its GW_PARAMs. */
#ifndef GWCC_SIGNATURE_H
#define GWCC_SIGNATURE_H

#include "c/declarators.h"
#include "model.h"

kernel read_signature(const kernel_syntax *syntax);

#endif
