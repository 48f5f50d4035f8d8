/* Memory, strings and files. The commands are short-lived: memory lasts until exit, and a failure ends them.
 */
#ifndef GW_SUPPORT_H
#define GW_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* A place in the user's source. */
typedef struct location {
    const char *file;
    unsigned line;
} location;

/* Each prints one message and exits with status 1. */
PRINTF_LIKE(1) _Noreturn void fail(const char *format, ...);
PRINTF_LIKE(2) _Noreturn void fail_at(location where, const char *format, ...);

/* Zeroed, never NULL and never freed. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
/* For a test that reads many files in one process. */
void free_all_allocations(void);
/* Returns `array`, or a copy of it, with room for one more zeroed element after its `count`. */
__attribute__((returns_nonnull)) void *with_room(void *array, size_t count, size_t size);
/* Adds a zeroed element to an array that began as NULL, and points to it. */
#define APPEND(array, count) ((array) = with_room(array, count, sizeof *(array)), &(array)[(count)++])
/* Points past the last element. An empty array may be NULL, and C11 leaves NULL + 0 undefined. */
#define END_OF(array, count) ((count) ? (array) + (count) : (array))

PRINTF_LIKE(1) __attribute__((returns_nonnull)) char *format_text(const char *format, ...);
char *copy_text(const char *text, size_t length);
/* `text` as a C string literal, quotes included. */
char *quoted(const char *text);
bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);
/* `text` with `replacement` for the first `part` in it, if any. */
const char *replace_first(const char *text, const char *part, const char *replacement);
/* Whether `word` is one of the space-separated `words`. */
bool is_one_of(const char *word, const char *words);

typedef struct string_list {
    const char **items; /* followed by a NULL, once there are any */
    size_t count;
} string_list;

void list_add(string_list *list, const char *item);
/* Adds it unless it is there, and returns whether it was new. */
bool list_add_once(string_list *list, const char *item);
void list_add_all(string_list *list, const char *const *items, size_t count);
#define LIST_ADD(list, ...) \
    list_add_all(list, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))
void list_extend(string_list *list, const string_list *more);
bool list_contains(const string_list *list, const char *item);
/* The non-empty parts of `text` between any of the characters in `separators`. */
string_list split_text(const char *text, const char *separators);
char *join_list(const string_list *list, const char *separator);

/* The file's bytes and then a zero, aligned for any type. `size` may be NULL. */
char *read_file(const char *path, size_t *size);
FILE *create_file(const char *path);
/* Fails where any write to the file did. */
void close_file(FILE *file, const char *path);
void write_file(const char *path, const void *data, size_t size);

/* The part after the last slash. */
const char *base_name(const char *path);
char *directory_of(const char *path);
/* With links resolved, or NULL where there is no such file. */
char *real_path(const char *path);

#endif
