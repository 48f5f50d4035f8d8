#include "c/dead_branches.h"

#include "c/lexer.h"

#include <string.h>

/* The next directive of the conditional that `from` belongs to, or the end of the text. */
static const token *next_branch(const token *from)
{
    size_t depth = 0;
    const token *t = from + 1;
    for (; t->kind != TOKEN_END; t++) {
        if (depth == 0 && is_directive(t, "elif elifdef elifndef else endif")) break;
        depth += is_directive(t, "if ifdef ifndef");
        depth -= is_directive(t, "endif");
    }
    return t;
}

static void blank(char *copy, const char *text, const token *first, const token *last)
{
    for (ptrdiff_t at = first->start - text; at < last->end - text; at++)
        if (copy[at] != '\n') copy[at] = ' ';
}

const char *without_dead_branches(const char *text, const char *path)
{
    char *const copy = copy_text(text, strlen(text));
    for (const token *t = split_tokens(text, path); t->kind != TOKEN_END; t++) {
        const token *const condition = is_directive(t, "if") ? directive_tokens(t) + 1 : NULL;
        if (!condition || !token_in(condition, "0 1") || condition[1].kind != TOKEN_END) continue;
        const token *const middle = next_branch(t);
        const token *const end = is_directive(middle, "else") ? next_branch(middle) : middle;
        if (!is_directive(end, "endif")) continue;
        const bool keeps_first = token_is(condition, "1");
        blank(copy, text, t, keeps_first ? t : middle);
        blank(copy, text, keeps_first ? middle : end, end);
    }
    return copy;
}
