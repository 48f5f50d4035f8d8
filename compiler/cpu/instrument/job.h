/* Makes the check device's code of a unit's bitcode; see kernel/instrumented_abi.h. */
#ifndef GWCC_INSTRUMENT_JOB_H
#define GWCC_INSTRUMENT_JOB_H

#include <stdbool.h>

/* The bitcode must not have been optimised. On failure prints the cause and returns false. */
bool instrument_unit(const char *bitcode_path, const char *object_path);

#endif
