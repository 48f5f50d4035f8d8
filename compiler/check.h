/* Builds the instrumented code that the check device runs; see kernel/cpu_check.h. */
#ifndef GWCC_CHECK_H
#define GWCC_CHECK_H

#include "model.h"
#include "options.h"
#include "process.h"

typedef struct check_compile {
    process *compiler;
    string_list ir_command; /* under clang, what makes an object of the compiler's output */
} check_compile;

/* `command` names the compiler and the language, and has the preprocessor's flags. */
check_compile start_check_compile(const options *o, string_list command, const char *unit);
/* Gives the object, or NULL after a warning where the file cannot be checked. */
const char *finish_check_compile(const options *o, const module *source, const string_list *statics,
                                 check_compile *started);

#endif
