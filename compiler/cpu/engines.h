/* The steps of start_cpu_code(). */
#ifndef GWCC_CPU_ENGINES_H
#define GWCC_CPU_ENGINES_H

#include "cpu/cpu.h"
#include "cuda/retarget.h"
#include "host_compilers.h"
#include "object.h"

typedef struct cpu_compiler {
    const char *program;
    spelling spelling;
    string_list flags;       /* the machine's, and those for conversions */
    string_list cross_flags; /* for gwcc's clang; empty unless the C compiler builds for another processor */
    bool is_clang;           /* conversions then saturate */
    bool amends_ir;          /* that of each engine then has to pass through amend_ir() */
    const module *source;
} cpu_compiler;

cpu_compiler choose_cpu_compiler(const options *o, const module *source);
/* Rewrites a file of clang's IR, where the compiler asks for that: a ported file's to convert as GPUs do, and
 * a whole program's to hold its device code. */
void amend_ir(const cpu_compiler *compiler, cpu_engine engine, const char *path);

/* ---- Units ---- */

/* How one engine's unit makes each variant's code from its item function. */
typedef struct unit_style {
    const char *engine, *storage;
    const char *code_macro; /* or NULL */
    bool takes_name;        /* the macro does, for profilers */
} unit_style;

/* Gives its path in the workspace. */
const char *write_unit(const module *source, const unit_style *style);
const char *item_function(const variant *v);
const char *code_symbol(const module *source, const variant *v, const char *engine);
/* What a profiler shows, before the engine: "matmul" or "matmul.TILE_16.UNROLL_4". */
const char *profiler_name(const kernel *k, const variant *v);

/* ---- Each kind of code is started, and later added to the result ---- */

extern const unit_style scalar_unit;
process *start_scalar_compile(const options *o, const cpu_compiler *compiler, const string_list *flags,
                              const char *unit, const char *output);
void add_scalar_code(const options *o, const cpu_compiler *compiler, const module *source, const char *unit,
                     const char *object_path, cpu_code *code);

process *start_bitcode_compile(const options *o, const cpu_compiler *compiler, const module *source,
                               const char *output);
void add_vector_code(const options *o, const cpu_compiler *compiler, const module *source,
                     const char *bitcode, cpu_code *code);

typedef struct check_compile {
    const cpu_compiler *chosen;
    bool is_instrumented; /* by gwcc's own pass; otherwise by the C compiler's sanitizers */
    bool keeps_asserts;   /* in spite of NDEBUG */
    process *step;        /* the one underway */
} check_compile;

check_compile start_check_compile(const options *o, const cpu_compiler *compiler);
/* Starts the second of two steps. */
void continue_check_compile(const options *o, check_compile *started);
/* Only warns where the file cannot be checked. */
void add_check_code(const options *o, check_compile *started, cpu_code *code);

/* Each makes check.o, the first of them only where the compiler is not clang. */
process *start_sanitized_compile(const options *o, const cpu_compiler *compiler, const string_list *flags);
process *continue_sanitized_compile(const cpu_compiler *compiler, const string_list *flags);
/* Puts a margin round each shared variable, and fills in the list of them. */
void list_variables_of_sanitized(object *file, const module *source, const string_list *statics);

#endif
