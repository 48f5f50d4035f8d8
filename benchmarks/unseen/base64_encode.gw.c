/* Encodes n bytes as Base64. An item turns three bytes into four characters. */
#include "both_languages.h"

GW_KERNEL void base64_encode(GLOBAL const uint8_t *in, GLOBAL const uint8_t *alphabet, GLOBAL uint8_t *out,
                             int n, int m)
{
    const int i = (int)gw_global_id(0);
    const int left = n - 3 * i;
    if (left <= 0) return;
    uint32_t bits = (uint32_t)in[3 * i] << 16;
    if (left > 1) bits |= (uint32_t)in[3 * i + 1] << 8;
    if (left > 2) bits |= in[3 * i + 2];
    out[4 * i] = alphabet[(bits >> 18) & 63];
    out[4 * i + 1] = alphabet[(bits >> 12) & 63];
    out[4 * i + 2] = left > 1 ? alphabet[(bits >> 6) & 63] : (uint8_t)'=';
    out[4 * i + 3] = left > 2 ? alphabet[bits & 63] : (uint8_t)'=';
}
