/* Chooses the declarations to compile: the kernels that are built, and what they name. So a header may also
 * hold host code, and helpers that use what Gridwork lacks. */
#ifndef GWCC_PORT_SELECTION_H
#define GWCC_PORT_SELECTION_H

#include "port/outline.h"

/* Sets is_kept, on members too. */
void select_device_code(outline *file, const string_list *kernel_names);
/* The tokens of the kept declarations, in runs. */
token_range *kept_ranges(const outline *file, size_t *count);

#endif
