#ifndef GW_COMPILE_PROGRAM_H
#define GW_COMPILE_PROGRAM_H

#include "files.h"

#include <gridwork/compile.h>

/* Loads the library at the absolute `path`, of which `file` is a copy, and takes that over either way.
 * Returns NULL with a reason, and leaves gw_last_error() alone. */
gw_program *gw_compile_load(const char *path, const file_copy *file, bool was_cached, const char **reason);
/* The reason that is no fault of the file's. */
extern const char gw_compile_no_kernel[];

#endif
