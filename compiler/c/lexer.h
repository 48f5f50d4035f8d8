/* Splits C text, preprocessed or as the user wrote it, into tokens, and steps over pieces of its syntax. */
#ifndef GWCC_C_LEXER_H
#define GWCC_C_LEXER_H

#include "support/support.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_PUNCTUATION, /* one character, or -> */
    TOKEN_DIRECTIVE    /* from its # to the end of its line */
} token_kind;

typedef struct token {
    const char *text;
    const char *start, *end; /* in the text that was split */
    location where;
    const struct inclusion *origin; /* in preprocessed text, the file that it came from */
    token_kind kind;
} token;

typedef struct token_range {
    const token *first, *end;
} token_range;

/* The result lies between two of TOKEN_END, so every token has a neighbour on each side. */
token *split_tokens(const char *text, const char *file);
/* The tokens after a directive's #. */
const token *directive_tokens(const token *directive);

bool token_is(const token *t, const char *text);
bool token_in(const token *t, const char *words);
/* Whether `t` is a directive with one of those names. */
bool is_directive(const token *t, const char *names);
/* The token after the bracket that closes `open`. Fails where none does. */
const token *skip_brackets(const token *open);
/* The token after `t`, or after its brackets where it opens some. */
const token *skip_item(const token *t);
/* Splits what the brackets at `open` hold at its outer commas. Empty brackets give no parts. */
token_range *split_at_commas(const token *open, size_t *count);
/* The tokens on one line, with a space wherever the source had a gap. */
char *range_text(token_range range);

/* ---- Pieces of declarations, with what kernel.h adds to them ---- */

#define KERNEL_MARKER "gw_impl_kernel_marker"
#define FUNCTION_MARKER "gw_impl_function_marker"
#define CONSTANT_MARKER "gw_impl_constant_marker"
#define TYPES_MARKER "gw_impl_types_marker"
#define VECTOR_PREFIX "gw_impl_vector_of_" /* of what GW_VECTOR becomes */
#define ATTRIBUTE_NAMES                                                                                    \
    "GW_GROUP_SIZE GW_MAX_GROUP_SIZE GW_MAX_GROUP_ITEMS GW_SUBGROUP_SIZE GW_MIN_RESIDENT_GROUPS GW_PARAM " \
    "GW_REQUIRE GW_COOPERATIVE GW_WORK_PER_ITEM GW_WORK_PER_GROUP"

bool is_basic_type(const token *t);
bool is_qualifier(const token *t);
/* The token after any __attribute__((...)), _Alignas(...) or asm label at `t`. */
const token *skip_extensions(const token *t);
/* The token after a declaration's type and storage class, where its first declarator starts. */
const token *skip_specifiers(const token *t);
/* Where a declarator's name is, or would be if it had one. */
const token *declarator_name(const token *t);

#endif
