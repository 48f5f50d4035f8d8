/* Amends the PTX that nvcc wrote, before it is assembled. */
#include "gpu/unit.h"

#include <stdlib.h>
#include <string.h>

/* ---- Shared variables ---- */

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

/* ---- printf ----
 *
 * NVIDIA's knows fewer formats than C's. This works on PTX because there macros are expanded, literals joined
 * and helpers inlined. */

enum { MAX_ARGUMENTS = 32 };

/* Gives what NVIDIA's printf still lacks, or NULL. */
static const char *respell(char *format)
{
    const char *lacked = NULL;
    unsigned arguments = 0;
    for (char *c = strchr(format, '%'); c && c[1]; c = strchr(c + 1, '%')) {
        const char *const start = c++;
        c += strspn(c, "-+ #0");
        arguments += *c == '*';
        c += strspn(c, "*0123456789");
        if (*c == '.') c += 1 + strspn(c + 1, "0123456789");
        if (*c && strchr("zjt", *c)) *c = 'l';
        c += starts_with(c, "ll") ? 2 : *c == 'l' || *c == 'h';
        if (!*c) break;
        arguments += *c != '%';
        if (!strchr("%cdiouxXpeEfgGaAs", *c)) lacked = format_text("'%.*s'", (int)(c + 1 - start), start);
    }
    return arguments > MAX_ARGUMENTS ? format_text("more than %d arguments", MAX_ARGUMENTS) : lacked;
}

/* ".b8 NAME[4] = {37, 122, 117};" may hold several strings. All four letters have three digits. */
static void respell_variable(char *ptx, const char *name, string_list *warnings)
{
    char *const declared = strstr(ptx, format_text(".b8 %s[", name));
    char *const first = declared ? strpbrk(declared, "{;") : NULL;
    if (!first || *first != '{') return;
    char *const bytes = allocate(strcspn(first, "}") + 1, 1);
    size_t count = 0;
    for (char *at = first; *at == '{' || *at == ',';) bytes[count++] = (char)strtol(at + 1, &at, 10);
    for (char *format = bytes; format < bytes + count; format += strlen(format) + 1) {
        const char *const written = quoted(format), *const lacked = respell(format);
        if (!lacked) continue;
        const char *const warning =
            format_text("printf on NVIDIA GPUs does not take %s, as in %s", lacked, written);
        list_add_once(warnings, warning);
    }
    char *at = first;
    for (size_t i = 0; i < count; i++)
        if (strtol(at + 1, &at, 10) != 'l' && bytes[i] == 'l') memcpy(at - 3, (char[]){'1', '0', '8'}, 3);
}

static string_list operands_at(const char *text)
{
    return split_text(copy_text(text, strcspn(text, ";")), " \t,+");
}

/* Adds the registers and variables that those in `names` are made from. A loaded pointer is not followed. */
static void add_sources(const char *function, string_list *names)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *const result = format_text("\t%s,", names->items[i]);
        for (const char *at = strstr(function, result); at; at = strstr(at + 1, result)) {
            const char *line = at;
            while (line[-1] != '\n') line--;
            const string_list words = operands_at(line);
            if (!is_one_of(split_text(words.items[0], ".").items[0], "mov cvta selp add")) continue;
            for (size_t w = 2; w < words.count; w++) list_add_once(names, words.items[w]);
        }
    }
}

/* The registers that a function's calls of vprintf store in their first parameter. */
static string_list format_registers(const char *function)
{
    string_list names = {0};
    for (const char *store = strstr(function, "[param0"); store; store = strstr(store + 1, "[param0")) {
        const char *const call = strstr(store, "\tcall");
        if (call && memmem(call, strcspn(call, ";"), "vprintf,", strlen("vprintf,")))
            list_add(&names, operands_at(strchr(store, ',')).items[0]);
    }
    return names;
}

void respell_formats(char *ptx, string_list *warnings)
{
    if (!strstr(ptx, "vprintf")) return;
    for (const char *start = ptx, *end = NULL;
         (start = strstr(start, "\n{\n")) && (end = strstr(start, "\n}\n")); start = end) {
        const char *const function = copy_text(start, (size_t)(end - start));
        string_list names = format_registers(function);
        add_sources(function, &names);
        for (size_t i = 0; i < names.count; i++)
            if (names.items[i][0] != '%') respell_variable(ptx, names.items[i], warnings);
    }
}
