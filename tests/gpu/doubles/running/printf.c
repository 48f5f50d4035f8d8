#include "lanes.h"

#include <stdio.h>
#include <string.h>

/* The formats are the kernel's own. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static uint64_t take(const char **arguments, size_t bytes)
{
    uint64_t value = 0;
    *arguments += -(uintptr_t)*arguments % bytes;
    memcpy(&value, *arguments, bytes);
    *arguments += bytes;
    return value;
}

static const char *take_text(const char **arguments, bool is_amd)
{
    if (!is_amd) return device_access(take(arguments, sizeof(uint64_t)), 1);
    const char *const text = *arguments;
    *arguments += strlen(text) + 1;
    *arguments += -(uintptr_t)*arguments % sizeof(uint64_t);
    return text;
}

static void print_one(const char *format, char conversion, const char **arguments, bool is_amd)
{
    if (conversion == 's') {
        printf(format, take_text(arguments, is_amd));
    } else if (strchr("aAeEfFgG", conversion)) {
        const uint64_t bits = take(arguments, sizeof bits);
        double real;
        memcpy(&real, &bits, sizeof real);
        printf(format, real);
    } else if (strpbrk(format, "lzjtp")) {
        printf(format, take(arguments, sizeof(uint64_t)));
    } else {
        printf(format, (unsigned)take(arguments, is_amd ? sizeof(uint64_t) : sizeof(unsigned)));
    }
}

void print_for_device(const char *format, const char *arguments, bool is_amd)
{
    enum { NVIDIA_MAX_ARGUMENTS = 32 };
    for (unsigned taken = 0; *format;) {
        const bool is_marked = *format == '%';
        format += is_marked;
        if (!is_marked || *format == '%') {
            putchar(*format++);
            continue;
        }
        const int length = (int)strspn(format, is_amd ? "-+ #.0123456789hlzjt" : "-+ #.0123456789hl") + 1;
        if (!format[length - 1] || !strchr("diouxXcpsaAeEfFgG", format[length - 1]) ||
            (!is_amd && (format[length - 1] == 'F' || memmem(format, (size_t)length, "hh", 2) ||
                         ++taken > NVIDIA_MAX_ARGUMENTS)))
            raise_fault(DOUBLE_LAUNCH_FAILED, "the double cannot print %%%.*s", length, format);
        char one[32];
        snprintf(one, sizeof one, "%%%.*s", length, format);
        print_one(one, format[length - 1], &arguments, is_amd);
        format += length;
    }
}
