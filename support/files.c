#include "support.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
