/* In a file of their own, so that a test can run the scanner in its own process by supplying these two. */
#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

void fail(const char *format, ...)
{
    va_list arguments;
    fflush(stdout);
    fprintf(stderr, "%s: error: ", program_invocation_short_name);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void fail_at(location where, const char *format, ...)
{
    va_list arguments;
    fprintf(stderr, "%s:%u: error: ", where.file, where.line);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}
