#include "support.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef union block {
    union block *previous;
    max_align_t alignment;
} block;

/* Keeps every allocation reachable, so that leak checkers can tell these from real leaks. */
static block *volatile newest_block;

void *allocate(size_t count, size_t size)
{
    const bool fits = size == 0 || count <= (SIZE_MAX - sizeof(block)) / size;
    block *const fresh = fits ? calloc(1, sizeof(block) + count * size) : NULL;
    if (!fresh) fail("out of memory");
    fresh->previous = newest_block;
    newest_block = fresh;
    return fresh + 1;
}

void free_all_allocations(void)
{
    while (newest_block) {
        block *const freed = newest_block;
        newest_block = freed->previous;
        free(freed);
    }
}

/* An array's capacity is implied: the next power of two above its count, and a zeroed element after that. */
void *with_room(void *array, size_t count, size_t size)
{
    if (array && (count & (count - 1)) != 0) return array;
    void *const larger = allocate(2 * count + 2, size);
    if (array) memcpy(larger, array, count * size);
    return larger;
}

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

char *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *const file = fopen(path, "rbe");
    if (!file || fstat(fileno(file), &status) != 0) fail("cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode)) fail("cannot read %s: it is not a regular file", path);
    const size_t bytes = (size_t)status.st_size;
    char *const data = allocate(bytes + 1, 1);
    if (fread(data, 1, bytes, file) != bytes) fail("cannot read all of %s", path);
    fclose(file);
    if (size) *size = bytes;
    return data;
}

FILE *create_file(const char *path)
{
    FILE *const file = fopen(path, "wbe");
    if (!file) fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

void close_file(FILE *file, const char *path)
{
    const bool failed = ferror(file) != 0;
    if (fclose(file) != 0 || failed) fail("cannot write %s: %s", path, strerror(errno));
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *const file = create_file(path);
    fwrite(data, 1, size, file);
    close_file(file, path);
}

const char *base_name(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *directory_of(const char *path)
{
    return format_text("%s", dirname(format_text("%s", path)));
}

char *real_path(const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? format_text("%s", resolved) : NULL;
}
