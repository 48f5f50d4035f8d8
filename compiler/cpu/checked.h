/* Builds the instrumented code that the check device runs; see kernel/cpu_check.h. */
#ifndef GWCC_CHECK_H
#define GWCC_CHECK_H

#include "cpu/compiler_choice.h"
#include "model.h"
#include "options.h"
#include "support/process.h"

typedef struct check_compile {
    const cpu_compiler *chosen;
    process *compiler;
    string_list ir_command; /* under clang, what makes an object of the compiler's output */
} check_compile;

check_compile start_check_compile(const options *o, const cpu_compiler *compiler, const char *unit);
/* Gives the object, or NULL after a warning where the file cannot be checked. */
const char *finish_check_compile(const options *o, const module *source, const string_list *statics,
                                 check_compile *started);

#endif
