#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

path_text gw_compile_path(const char *format, ...)
{
    path_text path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text)
        path.text[0] = '\0';
    va_end(arguments);
    return path;
}

bool gw_compile_read(const char *path, file_copy *file)
{
    *file = (file_copy){0};
    const int in = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (in < 0) return false;
    int error = fstat(in, &file->status) != 0   ? errno
                : S_ISREG(file->status.st_mode) ? 0
                : S_ISDIR(file->status.st_mode) ? EISDIR
                                                : EINVAL;
    /* Not mapped, since an editor may cut the file short meanwhile. */
    const size_t size = error ? 0 : (size_t)file->status.st_size;
    char *const data = error ? NULL : malloc(size + 1);
    size_t bytes = 0;
    ssize_t got = 1;
    while (data && bytes < size && (got = read(in, data + bytes, size - bytes)) > 0) bytes += (size_t)got;
    if (!error && (!data || got < 0)) error = errno;
    if (error)
        free(data);
    else
        file->content = (span){data, bytes};
    close(in);
    errno = error;
    return !error;
}

void gw_compile_forget(const file_copy *file)
{
    free((void *)file->content.data);
}

static bool write_and_close(FILE *out, span content)
{
    if (!out) return false;
    const bool is_written = fwrite(content.data, 1, content.bytes, out) == content.bytes;
    return fclose(out) == 0 && is_written;
}

bool gw_compile_write(const char *path, span content)
{
    return write_and_close(fopen(path, "we"), content);
}

bool gw_compile_replace(const char *path, span content, mode_t mode)
{
    path_text temporary = gw_compile_path("%s.XXXXXX", path);
    const int reserved = mkostemp(temporary.text, O_CLOEXEC);
    if (reserved < 0) return false;
    /* Made anew, since mkostemp's mode ignores the umask. */
    close(reserved);
    unlink(temporary.text);
    const int out = open(temporary.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (out < 0) return false;
    if (write_and_close(fdopen(out, "w"), content) && rename(temporary.text, path) == 0) return true;
    const int error = errno;
    unlink(temporary.text);
    errno = error;
    return false;
}

uint64_t gw_compile_hash(span content)
{
    uint64_t hash = content.bytes;
    for (size_t at = 0; at < content.bytes; at += sizeof hash) {
        uint64_t word = 0;
        if (content.bytes - at >= sizeof word)
            memcpy(&word, content.data + at, sizeof word);
        else
            memcpy(&word, content.data + at, content.bytes - at);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}
