/* A .cu or .hip file after preprocessing, as a list of its declarations. This is no C++ parser: it finds
 * where each declaration ends and what it names, and leaves types to the compiler. */
#ifndef GWCC_PORT_OUTLINE_H
#define GWCC_PORT_OUTLINE_H

#include "c/scan.h"

/* Variables in an unnamed namespace need a symbol too, so it gets a name. */
#define UNNAMED_NAMESPACE "gw_impl_unnamed"
#define LIMIT_NAMES                                                                          \
    "__launch_bounds__ GW_GROUP_SIZE GW_MAX_GROUP_SIZE GW_MAX_GROUP_ITEMS GW_SUBGROUP_SIZE " \
    "GW_MIN_RESIDENT_GROUPS GW_WORK_PER_ITEM GW_WORK_PER_GROUP"

typedef struct token_list {
    const token **items;
    size_t count;
} token_list;

typedef struct declaration {
    token_range whole;
    const token *head;              /* after any template <...> */
    const char *scope;              /* its namespaces: "" or "outer::inner::" */
    token_list names;               /* its function, or its variables, members or typedefs */
    token_list types;               /* the tag and the enumerators that it declares */
    const token *parameters, *body; /* a function's ( and {, or NULL */
    struct declaration *members;    /* of the class that it defines */
    size_t member_count;
    bool defines_class, has_c_linkage;
    bool is_instantiation; /* template, with no <...> after it */
    bool is_host;          /* a function or variable that device code cannot use */
    bool is_kept;
} declaration;

typedef struct outline {
    const token *tokens; /* the user's, without system headers */
    size_t token_count;
    string_list *pragmas; /* for each token, those just before it */
    string_list includes; /* the names of system headers */
    declaration *declarations;
    size_t declaration_count;
} outline;

// NOLINTBEGIN(bugprone-macro-parentheses): `d` is declared
#define FOR_EACH_DECLARATION(d, file)                 \
    for (const declaration *d = (file)->declarations; \
         d != END_OF((file)->declarations, (file)->declaration_count); d++)
// NOLINTEND(bugprone-macro-parentheses)

/* `preprocessed` has kept its #include, #define and #pragma lines. */
outline read_outline(const scan *preprocessed);

/* The token after `t`, or after the brackets or template arguments that it opens. */
const token *skip_cxx_item(const token *t);
/* Splits the inside of the parentheses at `open` at its outer commas. */
token_range *split_cxx_list(const token *open, size_t *count);
/* The names that the declarators in `range` declare. */
token_list declared_names(token_range range);
bool has_name(const token_list *names, const char *name);
/* Whether `t` is the first colon of a ::. */
bool is_scope_operator(const token *t);
bool is_lone_colon(const token *t);
/* Whether a name that follows `t` would be declared there. */
bool ends_type(const token *t);
/* From the last semicolon or brace before `t`, up to the next semicolon. */
token_range statement_around(const token *t);
/* The first of `words` outside all brackets and before any body, or NULL. */
const token *find_specifier(const declaration *d, const char *words);
/* The namespaces round it that the user has named. */
string_list named_scopes(const declaration *d);
bool is_template(const declaration *d);
bool is_specialization(const declaration *d);
bool is_kernel(const declaration *d);
/* A variable in device or constant memory, at namespace scope. */
bool is_device_variable(const declaration *d);
/* The definition of one that is not const. */
bool is_writable_variable(const declaration *d);
/* One of those that the host can reach by name. */
bool is_named_variable(const declaration *d);
size_t count_parameters(const token *open);
/* Whether it declares a device function or variable that the file does not define. Overloads are told apart
 * only by their number of parameters. */
bool is_undefined(const outline *file, const declaration *d);

/* ---- What is kept ---- */

/* Sets is_kept, on members too. */
void select_device_code(outline *file, const string_list *kernel_names);
/* The tokens of the kept declarations, in runs. */
token_range *kept_ranges(const outline *file, size_t *count);

#endif
