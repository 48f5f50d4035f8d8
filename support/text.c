#include "support.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

char *format_text(const char *format, ...)
{
    va_list arguments;
    char *text = NULL;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) fail("out of memory");
    char *const kept = copy_text(text, (size_t)length);
    free(text);
    return kept;
}

char *copy_text(const char *text, size_t length)
{
    return memcpy(allocate(length + 1, 1), text, length);
}

char *quoted(const char *text)
{
    char *const result = allocate(strlen(text) + 1, 4);
    char *end = result;
    *end++ = '"';
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '?') *end++ = '\\'; /* two question marks may start a trigraph */
        if (*c < ' ')
            end += snprintf(end, 5, "\\%03o", *c);
        else
            *end++ = (char)*c;
    }
    *end = '"';
    return result;
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char *text, const char *end)
{
    const size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

const char *replace_first(const char *text, const char *part, const char *replacement)
{
    const char *const at = strstr(text, part);
    return at ? format_text("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(part)) : text;
}

bool is_one_of(const char *word, const char *words)
{
    const size_t length = strlen(word);
    if (length == 0) return false;
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) return true;
    return false;
}

void list_add(string_list *list, const char *item)
{
    *APPEND(list->items, list->count) = item;
}

bool list_add_once(string_list *list, const char *item)
{
    const bool is_new = !list_contains(list, item);
    if (is_new) list_add(list, item);
    return is_new;
}

void list_add_all(string_list *list, const char *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++) list_add(list, items[i]);
}

void list_extend(string_list *list, const string_list *more)
{
    list_add_all(list, more->items, more->count);
}

bool list_contains(const string_list *list, const char *item)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], item) == 0) return true;
    return false;
}

string_list split_text(const char *text, const char *separators)
{
    string_list parts = {0};
    char *rest = copy_text(text, strlen(text));
    for (const char *part; (part = strsep(&rest, separators));)
        if (*part) list_add(&parts, part);
    return parts;
}

char *join_list(const string_list *list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list->count; i++) size += strlen(list->items[i]) + strlen(separator);
    char *const result = allocate(size, 1);
    char *end = result;
    for (size_t i = 0; i < list->count; i++) end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return result;
}
