/* Chooses the compiler of the scalar engine's and the check device's code. C leaves a conversion from a float
 * that does not fit its integer undefined, and only clang can be told what to give, so the choice settles
 * what the vector engine has to give too. */
#ifndef GWCC_CPU_COMPILER_H
#define GWCC_CPU_COMPILER_H

#include "options.h"

typedef struct cpu_compiler {
    const char *program;
    spelling spelling;
    string_list flags;       /* the machine's, and those for conversions */
    string_list cross_flags; /* for gwcc's clang; empty unless the C compiler builds for another processor */
    bool is_clang;           /* conversions then saturate */
    bool converts_like_gpus; /* the IR of each engine then has to pass through convert_like_gpus() */
} cpu_compiler;

cpu_compiler choose_cpu_compiler(const options *o);

/* Rewrites a file of clang's IR, as text, where the compiler asks for that. */
void convert_like_gpus(const cpu_compiler *compiler, const char *path);

#endif
