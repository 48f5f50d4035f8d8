/* Turns functions that run one item into functions that run whole groups, in SIMD lanes or in a loop. */
#ifndef GW_VECTORIZER_H
#define GW_VECTORIZER_H

#include <gridwork/descriptor.h>
#include <stdbool.h>

/* The clang flags that make bitcode fit for vectorize(); add the source, -o, and the user's -I and -D. */
#define VECTORIZER_CLANG_FLAGS                                                                       \
    "-c", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes", "-gline-tables-only", "-fPIC",     \
        "-fconvergent-functions", "-fno-strict-aliasing", "-fno-math-errno", "-fno-stack-protector", \
        "-fno-strict-float-cast-overflow", "-DGW_IMPL_TARGET_CPU_VECTOR"

typedef struct vectorizer_kernel {
    const char *item_function; /* external, of type void (const void *arguments) */
    const char *code_symbol;   /* the hidden gw_vector_code table to define */
    const char *name;          /* starts the names of its functions, which profilers show */
    gw_declared_limits limits;
    bool is_cooperative;
    const char *place; /* "file:line" */

    /* Set by vectorize(). Where it is NULL the table is defined. Otherwise the kernel is left to the scalar
     * engine, and this says why as "file:line: reason"; the caller frees it. */
    char *refusal;
    uint64_t private_bytes; /* set too: of the arrays that one item keeps in memory */
} vectorizer_kernel;

/* Lanes across items, a loop over items, or both. */
typedef enum lowering { LOWER_BY_COST, LOWER_TO_LANES, LOWER_TO_ITEMS, LOWER_TO_BOTH } lowering;

typedef struct vectorizer_job {
    const char *bitcode_path;
    const char *stem;  /* of the files that it writes */
    bool saves_stages; /* keeps the IR of each stage as STEM.STAGE.ll */
    uint32_t isa_mask; /* bit n asks for gw_isa n; 0 means the default set for this machine's kind */
    /* A float that is too large for an integer gives the nearest, and NaN gives 0. Otherwise it gives what
     * gcc's code for the processor does. */
    bool saturates;
    /* Where not 0, sub-groups have this size on every device, as the kernels cannot tell the device's. */
    uint32_t fixed_subgroup_size;
    lowering lowering; /* for the kernels that can have either */
    bool remarks;      /* prints, by line, the lowering chosen and what is done lane by lane */
    vectorizer_kernel *kernels;
    size_t kernel_count;
} vectorizer_job;

/* The code for one instruction set in one lowering: a position-independent object whose global symbols are
 * hidden, and begin with a kernel's code_symbol. */
typedef struct vectorizer_part {
    const struct vectorizer_part *next;
    struct process *builder;
    const char *object_path;
} vectorizer_part;

/* Starts a process for each part, and lists them in `parts`. On failure prints the cause and returns false.
 */
bool vectorize(const vectorizer_job *job, const vectorizer_part **parts);

/* Rewrites a file of clang's IR, as text, to convert floats as GPUs do: to a char or a short by way of 32
 * bits, and in CUDA a NaN to the top bit of 64. It also keeps powers accurate. Fails as vectorize() does. */
bool amend_conversions(const char *path, bool is_cuda);

#endif
