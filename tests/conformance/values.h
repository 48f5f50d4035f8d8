/* Plain C arithmetic on values that travel as bits. */
#ifndef GW_CONFORMANCE_VALUES_H
#define GW_CONFORMANCE_VALUES_H

#include "kernel_types.h"

extern const char *const type_names[VALUE_TYPES];
extern const char *const operation_names[OPERATIONS];

static inline bool is_real(value_type type)
{
    return type == FLOAT || type == DOUBLE;
}

static inline bool is_bitwise(operation op)
{
    return op == AND || op == OR || op == XOR;
}

uint64_t from_real(value_type type, double value);
uint64_t combine(value_type type, operation op, uint64_t a, uint64_t b);
uint64_t identity(value_type type, operation op);
/* A few thousand of these combine to the same bits in any order, and each is likely to matter. */
uint64_t random_value(uint64_t *state, value_type type, operation op);

#endif
