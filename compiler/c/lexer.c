#include "c/lexer.h"

#include <ctype.h>
#include <string.h>

/* The length of the backslash and line end at `at`, or 0. */
static size_t splice_length(const char *at)
{
    if (*at != '\\') return 0;
    const size_t gap = 1 + strspn(at + 1, " \t\r");
    return at[gap] == '\n' ? gap + 1 : 0;
}

static const char *skip_comment(const char *at)
{
    if (at[0] != '/') return at;
    if (at[1] == '*') {
        const char *const close = strstr(at + 2, "*/");
        return close ? close + 2 : at + strlen(at);
    }
    if (at[1] == '/')
        while (*at && *at != '\n') at += splice_length(at) ? splice_length(at) : 1;
    return at;
}

/* Stops at the end of the line where the quote is not closed, as in prose under #if 0. */
static const char *skip_quoted(const char *at)
{
    const char quote = *at++;
    while (*at && *at != quote && *at != '\n') {
        if (splice_length(at))
            at += splice_length(at);
        else
            at += at[0] == '\\' && at[1] ? 2 : 1;
    }
    return *at == quote ? at + 1 : at;
}

static bool is_word_character(const char *at)
{
    const unsigned char c = (unsigned char)*at;
    return isalnum(c) || c == '_' || c == '$' || c >= 0x80 || (c == '\\' && (at[1] == 'u' || at[1] == 'U'));
}

/* Skips a word, or all of a raw string such as R"x(...)x" that starts like one. */
static const char *skip_word(const char *word)
{
    enum { LONGEST_DELIMITER = 16 };
    const char *at = word;
    while (is_word_character(at)) at++;
    if (*at != '"' || !is_one_of(copy_text(word, (size_t)(at - word)), "R LR uR UR u8R")) return at;
    const size_t length = strcspn(at + 1, "()\\\" \t\n");
    if (length > LONGEST_DELIMITER || at[1 + length] != '(') return at;
    const char *const close = strstr(at + 1 + length, format_text(")%.*s\"", (int)length, at + 1));
    return close ? close + length + 2 : at;
}

static const char *skip_directive(const char *at)
{
    while (*at && *at != '\n') {
        const char *const after = *at == '"' || *at == '\'' ? skip_quoted(at)
                                  : is_word_character(at)   ? skip_word(at)
                                                            : skip_comment(at);
        at = after != at ? after : at + (splice_length(at) ? splice_length(at) : 1);
    }
    return at;
}

static const char *skip_token(const char *at, bool starts_line, token_kind *kind)
{
    *kind = TOKEN_LITERAL;
    if (*at == '"' || *at == '\'') return skip_quoted(at);
    if (isdigit((unsigned char)at[*at == '.'])) {
        while (is_word_character(at) || *at == '.' || (*at == '\'' && isxdigit((unsigned char)at[1]))) at++;
        return at;
    }
    *kind = TOKEN_DIRECTIVE;
    if (*at == '#' && starts_line) return skip_directive(at);
    *kind = TOKEN_PUNCTUATION;
    if (!is_word_character(at)) return at + (at[0] == '-' && at[1] == '>' ? 2 : 1);
    at = skip_word(at);
    *kind = at[-1] == '"' ? TOKEN_LITERAL : TOKEN_WORD;
    return at;
}

token *split_tokens(const char *text, const char *file)
{
    token *tokens = NULL;
    size_t count = 0;
    token *const first = APPEND(tokens, count);
    *first = (token){.text = "", .start = text, .end = text, .where = {file, 1}};
    unsigned line = 1;
    bool starts_line = true;
    for (const char *at = text, *next; *at; at = next) {
        next = splice_length(at) ? at + splice_length(at) : skip_comment(at);
        if (next == at && isspace((unsigned char)*at)) {
            starts_line |= *next++ == '\n';
        } else if (next == at) {
            token *const t = APPEND(tokens, count);
            t->start = at;
            t->end = next = skip_token(at, starts_line, &t->kind);
            t->text = copy_text(at, (size_t)(next - at));
            t->where = (location){file, line};
            starts_line = false;
        }
        for (; at < next; at++) line += *at == '\n';
    }
    const char *const end = text + strlen(text);
    token *const last = APPEND(tokens, count);
    *last = (token){.text = "", .start = end, .end = end, .where = {file, line}};
    return tokens + 1;
}

const token *directive_tokens(const token *directive)
{
    return split_tokens(directive->text + 1, directive->where.file);
}

bool token_is(const token *t, const char *text)
{
    return strcmp(t->text, text) == 0;
}

bool token_in(const token *t, const char *words)
{
    return is_one_of(t->text, words);
}

bool is_directive(const token *t, const char *names)
{
    return t->kind == TOKEN_DIRECTIVE && token_in(directive_tokens(t), names);
}

const token *skip_brackets(const token *open)
{
    const char opener = open->text[0];
    const int closer = opener == '(' ? ')' : opener == '[' ? ']' : '}';
    size_t depth = 0;
    for (const token *t = open; t->kind != TOKEN_END; t++) {
        if (t->text[0] == opener) depth++;
        if (t->text[0] == closer && --depth == 0) return t + 1;
    }
    fail_at(open->where, "this '%c' is never closed", opener);
}

const token *skip_item(const token *t)
{
    if (t->kind == TOKEN_END) return t;
    return token_in(t, "( [ {") ? skip_brackets(t) : t + 1;
}

token_range *split_at_commas(const token *open, size_t *count)
{
    const token *const close = skip_brackets(open) - 1;
    token_range *parts = NULL;
    *count = 0;
    for (const token *t = open + 1; t <= close && close > open + 1; t++) {
        token_range *const part = APPEND(parts, *count);
        part->first = t;
        while (t < close && !token_is(t, ",")) t = skip_item(t);
        if (t > close) fail_at(open->where, "the brackets inside this '%s' do not pair up", open->text);
        part->end = t;
    }
    return parts;
}

char *range_text(token_range range)
{
    string_list parts = {0};
    for (const token *t = range.first; t < range.end; t++) {
        if (t > range.first && t->start != t[-1].end) list_add(&parts, " ");
        list_add(&parts, t->text);
    }
    return join_list(&parts, "");
}

/* ---- Pieces of declarations ---- */

bool is_basic_type(const token *t)
{
    return token_in(t, "void char short int long float double signed unsigned _Bool _Complex __signed__ "
                       "__signed __int128");
}

bool is_qualifier(const token *t)
{
    return token_in(t, "const volatile restrict __const __const__ __volatile__ __restrict __restrict__");
}

const token *skip_extensions(const token *t)
{
    while (token_in(t, "__attribute__ __attribute _Alignas __asm__ __asm") && token_is(t + 1, "("))
        t = skip_brackets(t + 1);
    return t;
}

const token *skip_specifiers(const token *t)
{
    for (bool has_type = false; (t = skip_extensions(t))->kind == TOKEN_WORD;) {
        if (is_qualifier(t) ||
            token_in(t, "typedef extern static register inline __inline __inline__ _Noreturn _Thread_local "
                        "__thread __extension__ " KERNEL_MARKER " " FUNCTION_MARKER " " CONSTANT_MARKER)) {
            t++;
        } else if (token_in(t, ATTRIBUTE_NAMES)) {
            t = token_is(t + 1, "(") ? skip_brackets(t + 1) : t + 1;
        } else if (token_in(t, "__typeof__ __typeof _Atomic")) {
            has_type |= token_is(++t, "(");
            if (token_is(t, "(")) t = skip_brackets(t);
        } else if (token_in(t, "struct union enum")) {
            t = skip_extensions(t + 1);
            t += t->kind == TOKEN_WORD;
            if (token_is(t, "{")) t = skip_brackets(t);
            has_type = true;
        } else if (is_basic_type(t) || !has_type) {
            t++;
            has_type = true;
        } else {
            break;
        }
    }
    return t;
}

const token *declarator_name(const token *t)
{
    while (token_in(t = skip_extensions(t), "* (") || is_qualifier(t)) t++;
    return t;
}
