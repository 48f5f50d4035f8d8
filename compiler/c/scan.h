/* Reads the preprocessor's output for a kernel file: its declarations at file scope, and its kernels. */
#ifndef GWCC_C_SCAN_H
#define GWCC_C_SCAN_H

#include "c/lexer.h"
#include "model.h"
#include "options.h"

/* GW_GROUP_SIZE(...) and its kin. */
typedef struct attribute {
    const token *name;
    token_range *values;
    size_t value_count;
} attribute;

typedef struct kernel_syntax {
    const token *marker; /* what GW_KERNEL became */
    const token *name;
    token_range whole, body;
    attribute *attributes;
    size_t attribute_count;
    bool is_cooperative;
    bool name_is_taken; /* by a function of the C library, as "gamma" is */
} kernel_syntax;

/* One reading of a file by the preprocessor. */
typedef struct inclusion {
    const char *path;
    const struct inclusion *parent; /* NULL for the kernel file */
    bool is_system;                 /* true for Gridwork's headers too */
    bool is_gridwork;
} inclusion;

typedef enum symbol_kind { SYMBOL_TYPE, SYMBOL_ENUMERATOR, SYMBOL_FUNCTION, SYMBOL_VARIABLE } symbol_kind;

/* A name at file scope. */
typedef struct symbol {
    const char *name; /* "struct point" for a tag */
    const token *declared_at;
    const token *parameters; /* of a function's definition: its opening parenthesis */
    token_range body;        /* of a function's definition, braces included */
    token_range declaration; /* the latest, or the definition; empty for an enumerator */
    symbol_kind kind;
    bool is_kernel;
    bool is_on_device;     /* GW_FUNC, GW_CONSTANT, GW_SHARED, or a const number */
    bool is_function_type; /* a typedef of a function, or of a pointer to one */
} symbol;

/* One that follows GW_TYPES, and declares only types and enumerators. */
typedef struct type_declaration {
    token_range tokens;
    bool is_dependent; /* on the name that GW_TYPES gives */
    bool is_needed_by_host;
} type_declaration;

typedef struct scan {
    const token *tokens; /* without directives */
    const inclusion **inclusions;
    size_t inclusion_count;
    symbol **functions; /* those with a body */
    size_t function_count;
    kernel *kernels; /* with names, syntax, param_names, and arguments without their layout */
    size_t kernel_count;
    const token *types_marker; /* what GW_TYPES became, before its parentheses; or NULL */
    type_declaration *type_declarations;
    size_t type_declaration_count;
    /* The preprocessed text without kernels and function bodies. It compiles as C, in no time. */
    char *declarations;
    void *symbols;
} scan;

scan *scan_file(const options *o, const char *path);
/* Scans C text that gwcc has written, as the workspace's file `name`. */
scan *scan_text(const options *o, const char *name, const char *text);
/* `include_folder` is the one that holds gridwork/. */
scan scan_preprocessed(const char *text, const char *path, const char *include_folder);
/* Gives only the inclusions and the tokens, with the directives that are no line markers among them. */
scan split_preprocessed(const char *text, const char *path, const char *include_folder);
const symbol *find_symbol(const scan *file, const char *name);
/* What the word stands for at file scope, as a tag where it follows struct, union or enum. */
const symbol *symbol_at(const scan *file, const token *word);
/* A kernel with its arguments and the names of its GW_PARAMs. */
kernel read_signature(const kernel_syntax *syntax);

#endif
