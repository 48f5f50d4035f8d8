/* The numbers in a kernel's results, as `gridwork compare --verify` and the tuner read and show them. Each
 * has a gw_value_kind and a size. */
#ifndef GRIDWORK_INTERNAL_NUMBERS_H
#define GRIDWORK_INTERNAL_NUMBERS_H

#include <gridwork/descriptor.h>
#include <gridwork/types.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The share of the larger by which two may differ; 0 for all but floats. */
static inline double gw_impl_usual_tolerance(uint32_t kind, uint64_t bytes)
{
    return kind == GW_VALUE_FLOAT      ? (bytes == sizeof(float) ? 1e-4 : 1e-9)
           : kind == GW_VALUE_HALF     ? 4e-3
           : kind == GW_VALUE_BFLOAT16 ? 3e-2
                                       : 0;
}

/* Every target is little-endian. */
static inline uint64_t gw_impl_bits_at(uint64_t bytes, const unsigned char *data)
{
    uint64_t bits = 0;
    if (bytes == sizeof(float))
        memcpy(&bits, data, sizeof(float));
    else
        memcpy(&bits, data, bytes < sizeof bits ? bytes : sizeof bits);
    return bits;
}

static inline double gw_impl_real_at(uint32_t kind, uint64_t bytes, const unsigned char *data)
{
    const uint64_t bits = gw_impl_bits_at(bytes, data);
    if (kind == GW_VALUE_HALF) return gw_to_float((gw_half){(uint16_t)bits});
    if (kind == GW_VALUE_BFLOAT16) return gw_to_float((gw_bfloat16){(uint16_t)bits});
    return bytes == sizeof(float) ? gw_bits_to_float((uint32_t)bits) : gw_bits_to_double(bits);
}

static inline void gw_impl_spell_number(uint32_t kind, uint64_t bytes, const unsigned char *data, char *text,
                                        size_t size)
{
    const uint64_t bits = gw_impl_bits_at(bytes, data);
    const unsigned spare = bytes < sizeof bits ? 64 - 8 * (unsigned)bytes : 0;
    if (gw_impl_usual_tolerance(kind, bytes) > 0)
        snprintf(text, size, "%.*g", bytes == sizeof(double) ? 17 : 9, gw_impl_real_at(kind, bytes, data));
    else if (kind == GW_VALUE_SIGNED)
        snprintf(text, size, "%" PRId64, (int64_t)(bits << spare) >> spare);
    else if (kind == GW_VALUE_UNSIGNED)
        snprintf(text, size, "%" PRIu64, bits);
    else
        for (size_t i = 0, at = 0; i < bytes && at + 4 < size; i++)
            at += (size_t)snprintf(text + at, size - at, "%s%02x", i ? " " : "", data[i]);
}

#endif
