/* Which kernels `gridwork check` wants checked, and which findings it accepts; see internal/check_log.h. */
#include "report.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { ACCEPT_RULE, ACCEPT_KERNEL, ACCEPT_FILE, ACCEPT_TEXTS };

/* The texts last as long as the process. */
static bool read_entries(wishes *asked, FILE *file, size_t bytes)
{
    const char **const lists = (const char **)calloc(1, 2 * bytes * sizeof *lists + bytes + 1);
    if (!lists) return false;
    asked->picks = lists, asked->accepts = lists + bytes;
    char *const texts = (char *)(lists + 2 * bytes);
    if (fread(texts, 1, bytes, file) != bytes) return false;
    const char *kind = NULL;
    size_t accept_texts = 0;
    for (const char *text = texts; text < texts + bytes; text += strlen(text) + 1) {
        if (!kind || !*text)
            kind = *text ? text : NULL;
        else if (strcmp(kind, GW_CHECK_WISH_PICK) == 0)
            asked->picks[asked->pick_count++] = text;
        else if (strcmp(kind, GW_CHECK_WISH_ACCEPT) == 0)
            asked->accepts[accept_texts++] = text;
        else if (strcmp(kind, GW_CHECK_WISH_PROGRESS) == 0)
            asked->terminal = text;
    }
    asked->accept_count = accept_texts / ACCEPT_TEXTS;
    return true;
}

bool gw_check_read_wishes(wishes *asked)
{
    const char *const path = secure_getenv(GW_CHECK_WISHES_VARIABLE);
    if (asked->picks || !path || !*path) return true;
    FILE *const file = fopen(path, "re");
    struct stat status;
    const bool is_read =
        file && fstat(fileno(file), &status) == 0 && read_entries(asked, file, (size_t)status.st_size);
    if (!is_read)
        gw_fail(GW_ERROR_INVALID, "cannot read %s, which gridwork check wrote: %s", path, strerror(errno));
    if (file) fclose(file);
    return is_read;
}

/* Whether the pattern matches the path, or what follows any slash in it. */
static bool matches_an_end(const char *pattern, const char *path)
{
    while (fnmatch(pattern, path, 0) != 0) {
        path = strchr(path, '/');
        if (!path) return false;
        path++;
    }
    return true;
}

bool gw_check_kernel_matches(const char *pattern, const char *name)
{
    char stem[256];
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, "<"), name);
    for (size_t start = 0;; start = (size_t)(strstr(stem + start, "::") - stem) + strlen("::")) {
        if (strcmp(pattern, name + start) == 0 || fnmatch(pattern, name + start, 0) == 0 ||
            fnmatch(pattern, stem + start, 0) == 0)
            return true;
        if (!strstr(stem + start, "::")) return false;
    }
}

bool gw_check_is_picked(const wishes *asked, const char *kernel_name)
{
    for (size_t i = 0; i < asked->pick_count; i++)
        if (gw_check_kernel_matches(asked->picks[i], kernel_name)) return true;
    return asked->pick_count == 0;
}

static bool file_matches(const char *pattern, const char *file)
{
    if (!file) return false;
    /* The command writes paths with their links resolved. */
    char *const real = realpath(file, NULL);
    const bool matches = matches_an_end(pattern, file) || (real && matches_an_end(pattern, real));
    free(real);
    return matches;
}

size_t gw_check_find_acceptance(const wishes *asked, const report *text)
{
    const finding *const found = text->found;
    size_t number = 0;
    for (; number < asked->accept_count; number++) {
        const char *const *const entry = asked->accepts + number * ACCEPT_TEXTS;
        bool has_kernel = strcmp(entry[ACCEPT_KERNEL], "*") == 0;
        for (const party *who = found->parties; who < found->parties + found->party_count; who++)
            has_kernel |= who->kernel && gw_check_kernel_matches(entry[ACCEPT_KERNEL], who->kernel->name);
        if (has_kernel && fnmatch(entry[ACCEPT_RULE], text->rule->id, 0) == 0 &&
            (strcmp(entry[ACCEPT_FILE], "*") == 0 || file_matches(entry[ACCEPT_FILE], text->files[0]) ||
             file_matches(entry[ACCEPT_FILE], text->files[1])))
            break;
    }
    return number;
}
