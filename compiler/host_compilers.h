/* Runs the host's C and C++ compilers, and shows what they say. */
#ifndef GWCC_HOST_H
#define GWCC_HOST_H

#include "model.h"
#include "options.h"
#include "support/process.h"

/* The -D, -U and -I flags for every target. `system_flag` is -isystem, or -I for compilers without that. */
string_list preprocessor_flags(const options *o, const char *system_flag);
/* `compiler`, with the flags that every compile of the user's text as C needs. */
string_list c_command(const options *o, const char *compiler);

/* The same in the language of module.text, which for a ported file is C++. */
string_list unit_command(const options *o, const char *compiler);

/* The kernel file as the scanner needs it. */
const char *preprocess_for_scan(const options *o);
/* Starts checking that the module is also C++ that GPU compilers take. NULL where there is no C++ compiler.
 */
process *start_cxx_check(const options *o, const module *source);

/* Waits. On failure prints each of the compiler's messages once, then `note` unless NULL, and exits. */
const char *finish_compiler(process *compiler, const char *note);
/* Prints a compiler's output without the repeats that come from a kernel's variants. */
void print_diagnostics(const char *output);

#endif
