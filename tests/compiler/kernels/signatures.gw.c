/* Kernels written in all the ways that the scanner must read. */
#include <gridwork/kernel.h>

#include "record.h"

#ifndef FROM_TARGET
#define FROM_TARGET 0
#endif

GW_KERNEL void echo(char small, record *GW_RESTRICT out, tail padded, gw_float4 wide, bool flag,
                    const double matrix[][2], samples unused);

#if 0
GW_KERNEL void disabled(this is not even C
#endif

/* GW_KERNEL void commented(void) {} */
GW_CONSTANT char not_a_kernel[] = "GW_KERNEL void quoted(void) { \" }";

GW_KERNEL void echo(char small,              // a comment, with a comma)
                    record *GW_RESTRICT out, /* { */
                    tail padded, gw_float4 wide, bool flag, const double matrix[][2], samples unused)
{
    (void)unused;
    out->small = (char)(small + not_a_kernel[0] - 'G');
    out->padded = padded;
    out->wide = wide;
    out->flag = flag;
    out->corner = matrix[1][1];
}

#define DEFINE_STORE(name, value)       \
    GW_KERNEL void name(int *const out) \
    {                                   \
        *out = value;                   \
    }
DEFINE_STORE(store_definition, FROM_TARGET)
DEFINE_STORE(store_line, __LINE__)
