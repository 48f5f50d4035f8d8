/* Says what a .cu or .hip file holds that Gridwork does not run, by name and at the line. */
#ifndef GWCC_PORT_REFUSALS_H
#define GWCC_PORT_REFUSALS_H

#include "port/outline.h"

/* Whether the file launches kernels or calls the vendor's runtime. Prints an error for each place, with the
 * calls to write. */
bool report_host_code(const outline *file, const char *prefix);
/* Fails where the kept code uses a feature that only one kind of GPU has. */
void refuse_vendor_features(const outline *file);
/* Names the device functions and variables that the kept code uses but lacks. It is no error, as on the CPU
 * the program may define them. */
void warn_of_undefined(const outline *file);
/* Fails where the preprocessor's complaint is that it misses the header of a vendor's device library. */
void refuse_missing_library(const char *complaint);
/* Explains a compiler's complaint about a name that was left out as host code. NULL where it has none. */
const char *host_code_note(const outline *file, const char *complaint);

#endif
