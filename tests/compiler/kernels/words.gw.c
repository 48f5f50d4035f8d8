#include <gridwork/kernel.h>

#ifndef WORDS
#define WORDS uint32_t, unsigned long long, gw_half
#endif

GW_TYPES(word, WORDS);

GW_KERNEL void fill(word *out, word value)
{
    out[gw_global_id(0)] = value;
}
