/* Pieces of C's declaration syntax, with what kernel.h adds to it. */
#ifndef GWCC_DECLARATORS_H
#define GWCC_DECLARATORS_H

#include "c/lexer.h"

#define KERNEL_MARKER "gw_impl_kernel_marker"
#define FUNCTION_MARKER "gw_impl_function_marker"
#define CONSTANT_MARKER "gw_impl_constant_marker"
#define ATTRIBUTE_NAMES                                                                                    \
    "GW_GROUP_SIZE GW_MAX_GROUP_SIZE GW_MAX_GROUP_ITEMS GW_SUBGROUP_SIZE GW_MIN_RESIDENT_GROUPS GW_PARAM " \
    "GW_REQUIRE"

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
    bool name_is_taken; /* by a function of the C library, as "gamma" is */
} kernel_syntax;

bool is_basic_type(const token *t);
bool is_qualifier(const token *t);
/* The token after any __attribute__((...)), _Alignas(...) or asm label at `t`. */
const token *skip_extensions(const token *t);
/* The token after a declaration's type and storage class, where its first declarator starts. */
const token *skip_specifiers(const token *t);
/* Where a declarator's name is, or would be if it had one. */
const token *declarator_name(const token *t);

#endif
