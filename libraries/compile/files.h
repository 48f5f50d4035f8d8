/* Whole files, in memory. */
#ifndef GW_COMPILE_FILES_H
#define GW_COMPILE_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct span {
    const char *data;
    size_t bytes;
} span;

typedef struct file_copy {
    span content;
    struct stat status;
} file_copy;

typedef struct path_text {
    char text[PATH_MAX];
} path_text;

/* One that is too long becomes "", which no call accepts. */
__attribute__((format(printf, 1, 2))) path_text gw_compile_path(const char *format, ...);

/* These three set errno where they fail. */
bool gw_compile_read(const char *path, file_copy *file);
bool gw_compile_write(const char *path, span content);
/* Readers see the old file or the new one, whole. */
bool gw_compile_replace(const char *path, span content, mode_t mode);
void gw_compile_forget(const file_copy *file);

/* Tells contents apart, at a word a step; it is no defence against an adversary. */
uint64_t gw_compile_hash(span content);

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
