/* Builds a module for the CPU's two engines and the check device. */
#ifndef GWCC_CPU_H
#define GWCC_CPU_H

#include "model.h"
#include "object.h"
#include "options.h"

typedef struct cpu_variant {
    const char *scalar_symbol, *vector_symbol, *check_symbol; /* NULL where there is no such code */
    uint32_t static_shared_bytes;
    /* Of a cooperative kernel; see gw_grid_code. */
    string_list shared_symbols;
    const thread_local_variable *shared;
    uint64_t private_bytes;
} cpu_variant;

typedef struct cpu_code {
    string_list objects;
    string_list statics;             /* the symbols of a ported file's variables */
    const vectorizer_part *underway; /* vector code that is still being built */
    cpu_variant *variants;           /* for each variant of the module; see kernel.first_variant */
} cpu_code;

/* Call this first, even where the CPU is no target: it is what reports mistakes in the user's code. */
cpu_code start_cpu_code(const options *o, const module *source);
void finish_cpu_code(const options *o, const module *source, cpu_code *code);

#endif
