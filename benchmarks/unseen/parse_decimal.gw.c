/* Converts a column of n strings such as " -1,234.5" to whole cents. A bad string gives the null value. */
#include "both_languages.h"

#define NULL_CENTS (-2147483647 - 1)

GW_KERNEL void parse_decimal(GLOBAL const uint8_t *text, GLOBAL const int *offsets, GLOBAL int *cents, int n,
                             int m)
{
    const int row = (int)gw_global_id(0);
    if (row >= n) return;
    int at = offsets[row];
    const int end = offsets[row + 1];
    while (at < end && text[at] == ' ') at++;
    const bool negative = at < end && text[at] == '-';
    if (negative) at++;

    int value = 0, digits = 0, decimals = -1;
    for (; at < end; at++) {
        const int c = text[at];
        if (c >= '0' && c <= '9') {
            if (decimals == 2) continue;
            value = value * 10 + (c - '0');
            digits++;
            if (decimals >= 0) decimals++;
        } else if (c == '.' && decimals < 0) {
            decimals = 0;
        } else if (c != ',') {
            digits = 0;
            break;
        }
    }
    for (int k = gw_max(decimals, 0); k < 2; k++) value *= 10;
    cents[row] = digits == 0 ? NULL_CENTS : negative ? -value : value;
}
