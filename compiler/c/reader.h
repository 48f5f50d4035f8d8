/* Reads a .gw.c file into the model. The reader of ported files uses some of the same steps. */
#ifndef GWCC_C_READER_H
#define GWCC_C_READER_H

#include "c/scan.h"
#include "object.h"

/* One of those in GW_TYPES. */
typedef struct listed_type {
    location where;
    const char *name;              /* "real" */
    const char *spelling, *suffix; /* "unsigned long" and "unsigned_long" */
    const char *plain_spelling;    /* the same for all spellings of one type */
    bool is_first;
} listed_type;

/* Gives none for a file without GW_TYPES. */
listed_type *read_type_list(const scan *file, size_t *count);
/* The options with which to scan, read and build the file for that type. */
options options_for_type(const options *o, const listed_type *type);
/* May take the GPUs out of the options, and add folders to them. `type` is NULL without GW_TYPES. */
module read_gridwork_file(options *o, scan *scanned, const listed_type *type);
/* Once the module is built, gives its arguments types that the host can name, and declares those. */
void spell_for_host(const options *o, const scan *file, const listed_type *type, module *built);
/* C and C++ for the end of the generated header. */
const char *layout_checks(const options *o, const module *source);

/* ---- The files as they were written ---- */

typedef struct source_file {
    const char *path; /* as the compiler would spell it */
    const char *real_path;
    const char *text; /* without a byte-order mark */
    const token *tokens;
    bool is_gridwork;
} source_file;

/* The kernel file first, then the user's and Gridwork's headers that any target might read. */
typedef struct source_set {
    source_file *files;
    size_t count;
    const options *search;
} source_set;

/* A copy of `text` with blanks for #if 0 and #if 1, and for what they leave out. Lines keep their numbers. */
const char *without_dead_branches(const char *text, const char *path);
/* Fails where the file is missing or is not text. */
const char *read_source_text(const char *path);
source_set load_sources(const options *o, const scan *scanned);
/* NULL where it is not in the set. */
const source_file *find_source(const source_set *sources, const char *path);
/* The file that a directive includes; NULL for other directives, system headers and #include MACRO. */
const char *included_path(const source_set *sources, const source_file *from, const token *directive);
/* Whether the file has an #include MACRO or a __has_include, which only a compiler can resolve. */
bool has_computed_include(const source_file *file);
/* First adds the rest of Gridwork's headers to the set. */
string_list list_dependencies(source_set *sources, const scan *scanned);

/* ---- Checks ---- */

void check_device_rules(const scan *file);
/* Checks the kernels, and all that they name. */
void check_number_types(options *o, const scan *file);
/* Checks a ported file's device code. */
void check_number_types_in(options *o, const token_range *ranges, size_t count);

/* ---- The arguments' types ---- */

/* What a gw_value does not say. */
typedef struct value_shape {
    size_t dimensions;     /* of an array */
    bool is_system_struct; /* or union; Gridwork's do not count */
} value_shape;

/* Fills in the shape of the argument's values, and writes C that defines `table` with their figures.
 * `expression` has the argument's type. */
void write_value_probe(FILE *out, const scan *file, argument *described, const char *expression,
                       const char *table);
/* Fills in only the names and parts of the argument's values, and the kinds that are no numbers. Gives a
 * shape for each. */
const value_shape *describe_shapes(const scan *file, argument *described);
void read_values(const object *probe, argument *described, const char *table);
/* Gives module.type_headers. Fails where the kernel file itself declares one of the types. */
string_list find_type_headers(const scan *file);

/* ---- GW_TYPES ---- */

/* The words that a typedef stands for; empty unless it is as plain as `typedef unsigned long name;`. */
token_range aliased_type(const symbol *type);
/* What a word of a declaration of types names, or NULL, as for a member. */
const symbol *type_or_enumerator_at(const scan *file, const token *word);
/* Sets type_declaration.is_dependent. */
void find_dependent_types(scan *file, const listed_type *type);
/* NULL unless the symbol depends on the name that GW_TYPES gives. */
type_declaration *dependent_declaration(const scan *file, const symbol *named);
void refuse_type_in_conditionals(const source_set *sources, const listed_type *type);
void check_vector_names(const scan *file, const listed_type *type);
/* Adds the type's suffix to the kernels after GW_TYPES. Only the first type's module keeps those before. */
void name_kernels_by_type(const scan *file, const listed_type *type, module *result);

/* ---- Variants ---- */

typedef struct constant {
    int64_t is_integer_constant, value;
} constant;

/* Also checks all that can be checked of the attributes without their values. */
size_t count_combinations(const kernel *k);
/* The value of each GW_PARAM in this combination, then the values of the other attributes in order. */
token_range *combination_expressions(const kernel *k, size_t combination, size_t *count);
/* Adds a variant, given the values of combination_expressions, unless GW_REQUIRE drops it. */
void add_variant(kernel *k, const token_range *expressions, const constant *values);
void check_variant_count(const kernel *k);

/* ---- The module ---- */

/* Fills in each kernel's variants and argument layout. */
void evaluate_constants(const options *o, scan *file);
/* The GPU compilers' names that the user's code declares at file scope, other than as kernels. */
string_list find_vendor_names(const scan *file);
/* Gives module.text. Where a header holds a kernel to copy, also writes the headers to the workspace. */
const char *rewrite_sources(const source_set *sources, const module *scanned);
/* Fills in the path, the id, the counts of variants and the dependencies. */
void finish_module(options *o, const scan *scanned, source_set *sources, module *result);

#endif
