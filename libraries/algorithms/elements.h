/* What the calls make of a gw_element. */
#ifndef GW_ALGORITHMS_ELEMENTS_H
#define GW_ALGORITHMS_ELEMENTS_H

#include "jobs.h"

#include <gridwork/algorithms.h>
#include <gridwork/library.h>

_Static_assert(GW_INT8 >> 8 == GW_VALUE_SIGNED && GW_UINT8 >> 8 == GW_VALUE_UNSIGNED &&
                   GW_FLOAT32 >> 8 == GW_VALUE_FLOAT,
               "an element's first digit is its kind");

static inline uint32_t bytes_of(gw_element type)
{
    return (uint32_t)type & 0xff;
}

static inline gw_value_kind kind_of(gw_element type)
{
    return (gw_value_kind)((uint32_t)type >> 8);
}

static inline bool is_counter(gw_element type)
{
    return type == GW_INT32 || type == GW_UINT32 || type == GW_INT64 || type == GW_UINT64;
}

static inline bool is_integer(gw_element type)
{
    return is_counter(type) || type == GW_INT8 || type == GW_UINT8 || type == GW_INT16 || type == GW_UINT16;
}

static inline bool is_number(gw_element type)
{
    return is_counter(type) || type == GW_FLOAT32 || type == GW_FLOAT64;
}

static inline uint64_t all_ones(gw_element type)
{
    return UINT64_MAX >> (64 - 8 * bytes_of(type));
}

/* The bits of the type's greatest value, or of infinity. */
static inline uint64_t greatest_of(gw_element type)
{
    if (type == GW_FLOAT32) return gw_float_to_bits(__builtin_inff());
    if (type == GW_FLOAT64) return gw_double_to_bits(__builtin_inf());
    return all_ones(type) >> (kind_of(type) == GW_VALUE_SIGNED);
}

/* Its keys rise with the elements. */
static inline coding coding_of(gw_element type)
{
    const uint64_t magnitude = all_ones(type) >> 1;
    const bool is_float = kind_of(type) == GW_VALUE_FLOAT;
    return (coding){.flip = kind_of(type) == GW_VALUE_UNSIGNED ? 0 : magnitude + 1,
                    .fold = is_float ? magnitude : 0,
                    .nan_above = is_float ? greatest_of(type) : magnitude};
}

static inline gw_operand operand(const char *name, const void *start, size_t count, gw_element type,
                                 uint16_t flags)
{
    return (gw_operand){name, start, count, bytes_of(type), (uint16_t)kind_of(type), flags};
}

static inline gw_status refuse_type(gw_queue *queue, const char *call, const char *array, gw_element type,
                                    const char *wanted)
{
    return gw_queue_refuse(queue, gw_fail(GW_ERROR_INVALID, "%s: %s must be %s, not the gw_element 0x%x",
                                          call, array, wanted, (unsigned)type));
}

#define NUMBERS "32- or 64-bit integers, float or double"

#endif
