/* Colour, which only a terminal gets, and not where NO_COLOR is set or TERM is "dumb". */
#ifndef GW_TOOL_TERMINAL_H
#define GW_TOOL_TERMINAL_H

#include "support.h"

/* The values are ECMA-48's. */
typedef enum colour { PLAIN = 0, BOLD = 1, FAINT = 2, RED = 31, GREEN = 32, YELLOW = 33 } colour;

/* Whether `out` can move its cursor. */
bool is_terminal(FILE *out);
/* `text` as it should be printed on `out`. */
const char *painted(FILE *out, colour paint, const char *text);
/* With '?' for each control character but tab and newline, so that others' text cannot steer a terminal. */
const char *printable(const char *text);
/* To the standard error. */
void print_warning(const char *text);

#endif
