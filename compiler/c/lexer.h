/* Splits C text, preprocessed or as the user wrote it, into tokens. */
#ifndef GWCC_LEXER_H
#define GWCC_LEXER_H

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

#endif
