/* Runs the host's C and C++ compilers, and shows what they say. */
#ifndef GWCC_HOST_COMPILERS_H
#define GWCC_HOST_COMPILERS_H

#include "options.h"
#include "support/process.h"

/* The -D, -U and -I flags for every target. `system_flag` is -isystem, or -I for compilers without that. */
string_list preprocessor_flags(const options *o, const char *system_flag);
/* `compiler`, with the flags that every compile of the user's text as C needs. */
string_list c_command(const options *o, const char *compiler);
/* The same in the language of module.text, which for a ported file is C++. */
string_list unit_command(const options *o, const char *compiler);

/* Waits. On failure prints each of the compiler's messages once, then `note` unless NULL, and exits. */
const char *finish_compiler(process *compiler, const char *note);
/* Prints a compiler's output without the repeats that come from a kernel's variants. */
void print_diagnostics(const char *output);
/* Prints a whole line, unless it has been printed before. */
void warn_once(const char *message);

#endif
