#include "gpu/ptx_shared.h"

#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define DECLARATION ".shared .align "

enum { MAX_STATIC_BYTES = 48 * 1024 };

/* ".shared .align 4 .b8 name[64];" or ".shared .align 4 .u32 name;" */
typedef struct variable {
    size_t line;
    unsigned long alignment, bytes;
    bool leaves_gap;
    const char *rest;
} variable;

static variable read_variable(size_t line, const char *declaration)
{
    enum { WIDEST_ACCESS = 16 };
    char *rest = NULL;
    unsigned long alignment = strtoul(declaration + strlen(DECLARATION), &rest, 10);
    const char *const bound = strchr(rest, '[');
    const unsigned long bytes = bound ? strtoul(bound + 1, NULL, 10) : alignment;
    while (alignment < WIDEST_ACCESS && 2 * alignment <= bytes) alignment *= 2;
    return (variable){line, alignment, bytes, bytes % alignment != 0, rest};
}

static int compare_places(const void *left, const void *right)
{
    const variable *const a = left, *const b = right;
    if (a->alignment != b->alignment) return a->alignment > b->alignment ? -1 : 1;
    if (a->leaves_gap != b->leaves_gap) return a->leaves_gap ? 1 : -1;
    return (a->line > b->line) - (a->line < b->line);
}

/* ptxas places them as they come, so one scope's variables trade lines to need the least padding. */
static void reorder(const variable *scope, size_t count, string_list *lines)
{
    variable *const sorted = memcpy(allocate(count, sizeof *sorted), scope, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_places);
    unsigned long bytes = 0, padded = 0;
    for (const variable *v = sorted; v < sorted + count; v++) {
        bytes += v->bytes;
        padded = (padded + v->alignment - 1) / v->alignment * v->alignment + v->bytes;
    }
    /* A kernel that fits only as nvcc aligned it stays that way. */
    if (bytes <= MAX_STATIC_BYTES && padded > MAX_STATIC_BYTES) return;
    for (size_t i = 0; i < count; i++)
        lines->items[scope[i].line] = format_text(DECLARATION "%lu%s", sorted[i].alignment, sorted[i].rest);
}

void align_shared_arrays(const char *ptx_path)
{
    string_list lines = split_text(read_file(ptx_path, NULL), "\n");
    variable *scope = NULL;
    size_t count = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *const line = lines.items[i] + strspn(lines.items[i], " \t");
        if (starts_with(line, DECLARATION)) *APPEND(scope, count) = read_variable(i, line);
        if (count == 0 || (*line != '{' && *line != '}')) continue;
        reorder(scope, count, &lines);
        scope = NULL;
        count = 0;
    }
    const char *const text = format_text("%s\n", join_list(&lines, "\n"));
    write_file(ptx_path, text, strlen(text));
}
