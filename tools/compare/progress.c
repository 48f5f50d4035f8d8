#include "progress.h"

#include "terminal.h"

#include <stdarg.h>
#include <sys/ioctl.h>

progress_style progress_shown;

static bool is_in_place(void)
{
    return progress_shown == PROGRESS_IN_PLACE && is_terminal(stderr);
}

__attribute__((format(printf, 1, 0))) static void print(const char *format, va_list values)
{
    char text[256];
    vsnprintf(text, sizeof text, format, values);
    struct winsize window = {0};
    ioctl(fileno(stderr), TIOCGWINSZ, &window);
    if (is_in_place()) /* A line that wraps cannot be erased. */
        fprintf(stderr, "\r\033[K%.*s\r", window.ws_col ? window.ws_col - 1 : (int)sizeof text, text);
    else if (progress_shown != PROGRESS_NONE)
        fprintf(stderr, "%s\n", text);
}

void show_progress(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print(format, values);
    va_end(values);
}

void update_progress(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (is_in_place()) print(format, values);
    va_end(values);
}

void clear_progress(void)
{
    if (is_in_place()) fputs("\033[K", stderr);
}
