/* Runs gwcc, in a private folder that holds what it reads and writes. */
#ifndef GW_COMPILE_CHILD_H
#define GW_COMPILE_CHILD_H

#include "files.h"

#include <gridwork/gridwork.h>

/* `name` itself where it has a slash; else where PATH has it, or "". */
path_text gw_compile_find_program(const char *name);
/* GW_GWCC, else the one that was installed with this library, else "gwcc". */
path_text gw_compile_gwcc(void);

gw_status gw_compile_make_folder(path_text *folder);
void gw_compile_remove_folder(const char *folder);

/* `words` start with the program, and each ends in a zero. What it prints goes to the file `output` there.
 * Gives waitpid's status, which is 0 where the process has the system reap its children. */
gw_status gw_compile_run(const char *folder, span words, const char *output, int *ending);

#endif
