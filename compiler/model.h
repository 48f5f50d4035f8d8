/* What gwcc knows about a kernel file once a reader has read it. The builds and the output see only this. */
#ifndef GWCC_MODEL_H
#define GWCC_MODEL_H

#include "support/support.h"

#include <gridwork/descriptor.h>

/* What a gw_value leaves out of a type, for other languages. */
typedef struct value_type {
    const char *name;  /* "bool", or that of a struct or a union; else NULL */
    bool is_dependent; /* on GW_TYPES */
} value_type;

/* A parameter of a kernel's signature. Its type is valid C and C++, with arrays decayed and no restrict. */
typedef struct argument {
    const char *name;
    const char *type_before, *type_after; /* declare one as: type_before, a name, type_after */
    const char *shown_type;               /* where that is only a stand-in of the same layout; else NULL */
    uint32_t offset, bytes, alignment;    /* in the struct of all arguments, by the host compiler */
    uint32_t flags;                       /* GW_ARGUMENT_POINTER and kin */
    gw_value *values;
    value_type *value_types; /* one for each value */
    size_t value_count;
} argument;

typedef struct variant {
    const char *function; /* the static function in module.text that runs one item */
    const char *entry; /* gw_variant.entry: an identifier that is unique in the module and not yet declared */
    const char *params; /* "TILE=16,UNROLL=4", or "" */
    const int32_t *param_values;
    gw_declared_limits limits; /* checked, and padded with ones where declared */
    gw_declared_work work;     /* likewise */
} variant;

typedef struct kernel {
    const char *name;
    const char *shown_name; /* where that is no identifier, such as "ns::sum<float>"; else NULL */
    const char *family;     /* "sum" where GW_TYPES made this one, sum_float, of that; else NULL */
    location where;
    argument *arguments; /* never NULL */
    size_t argument_count;
    uint32_t argument_bytes, argument_alignment; /* of the struct; 0 and 1 where there are no arguments */
    string_list param_names;
    variant *variants;
    size_t variant_count;
    bool is_cooperative;  /* it may meet at grid barriers */
    size_t first_variant; /* how many variants the kernels before this one have */
    const struct kernel_syntax *syntax;
} kernel;

typedef struct module {
    const char *path; /* as the user gave it */
    const char *id;   /* hex digits that stand for its contents and options, for use in symbols */
    /* The user's source with a copy of each kernel per variant, under #line. A target's unit is this text and
     * then its entries, in a file of the workspace. */
    const char *text;
    /* A whole program's kernels, as LLVM bitcode for no target in particular, or NULL. The text then only
     * calls them, and defines what they call; see kernel/neutral.h. */
    const char *device_code;
    uint32_t fixed_warp_size; /* where its warps have one size on every device; else 0 */
    string_list vendor_names; /* the user's, which GPU code has to rename */
    kernel *kernels;          /* never NULL */
    size_t kernel_count;
    size_t variant_count;   /* of all kernels */
    gw_variable *variables; /* without their `on_host` */
    size_t variable_count;
    /* The lines that declare the types in the signatures. Each header has its absolute path, in angle
     * brackets if it is the system's. */
    string_list type_headers;
    /* For a dependency file, if one is wanted: the kernel file, and each header that any target may read. */
    string_list dependencies;
} module;

const char *name_for_users(const kernel *k);
const char *entry_name(const kernel *k, size_t variant_index);
bool has_cooperative_kernel(const module *source);
/* Fails past GW_MAX_PRIVATE_BYTES. */
void check_private_bytes(const kernel *owner, const variant *built, uint64_t bytes);
bool is_variable(const module *source, const char *symbol);
/* What the CPU's code calls the variable that a ported file calls `symbol`. */
const char *variable_on_host(const module *source, const char *symbol);
/* What the source calls a function's static variable. */
const char *name_in_source(const char *symbol);
/* Writes `struct TAG { T0 gw_impl_0; T1 gw_impl_1; ... };` for a kernel that has arguments. */
void write_argument_struct(FILE *out, const kernel *owner, const char *tag);

#endif
