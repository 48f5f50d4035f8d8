#include "terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool is_terminal(FILE *out)
{
    const char *const kind = getenv("TERM");
    return isatty(fileno(out)) && !(kind && strcmp(kind, "dumb") == 0);
}

const char *painted(FILE *out, colour paint, const char *text)
{
    const char *const refusal = getenv("NO_COLOR");
    if (paint == PLAIN || !is_terminal(out) || (refusal && *refusal)) return text;
    return format_text("\033[%dm%s\033[0m", paint, text);
}

const char *printable(const char *text)
{
    char *const copy = copy_text(text, strlen(text));
    for (char *c = copy; *c; c++)
        if (iscntrl((unsigned char)*c) && *c != '\n' && *c != '\t') *c = '?';
    return copy;
}

void print_warning(const char *text)
{
    fflush(stdout);
    fprintf(stderr, "gridwork: %s: %s\n", painted(stderr, YELLOW, "warning"), printable(text));
}
