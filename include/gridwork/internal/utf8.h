/* Paths and names are any bytes, but JSON and HTML have to be UTF-8. */
#ifndef GRIDWORK_UTF8_H
#define GRIDWORK_UTF8_H

#include <stddef.h>
#include <string.h>

/* Of the character at `text`; 0 where it is malformed, overlong, a surrogate or past U+10FFFF. */
static inline size_t gw_impl_utf8_length(const unsigned char *text)
{
    const unsigned lead = text[0];
    if (lead < 0x80) return 1;
    const unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const unsigned most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (lead < 0xc2 || lead > 0xf4 || text[1] < least || text[1] > most) return 0;
    const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((text[i] & 0xc0) != 0x80) return 0;
    return length;
}

/* Copies the character at `*from`, moves past it, and gives the new end. A byte that starts none is read as
 * Latin-1, so names that differ in such bytes stay apart. */
static inline char *gw_impl_put_utf8(char *to, const char **from)
{
    const unsigned char *const text = (const unsigned char *)*from;
    const size_t length = gw_impl_utf8_length(text);
    *from += length ? length : 1;
    if (length) return (char *)memcpy(to, text, length) + length;
    *to++ = (char)(0xc0 | *text >> 6);
    *to++ = (char)(0x80 | (*text & 0x3f));
    return to;
}

#endif
