#include "values.h"

#include "suite.h"

#include <math.h>

const char *const type_names[VALUE_TYPES] = {"int32_t", "uint32_t", "int64_t", "uint64_t", "float", "double"};
const char *const operation_names[OPERATIONS] = {"add", "mul", "min", "max",      "and",
                                                 "or",  "xor", "sub", "exchange", "add by cas"};

static uint64_t all_ones(value_type type)
{
    return type == INT32 || type == UINT32 ? UINT32_MAX : UINT64_MAX;
}

/* Flipping it maps a signed type's order onto the unsigned one's. */
static uint64_t sign_bit(value_type type)
{
    return type == INT32 || type == INT64 ? all_ones(type) / 2 + 1 : 0;
}

uint64_t from_real(value_type type, double value)
{
    value_bits result = {0};
    if (type == FLOAT)
        result.as_float = (float)value;
    else
        result.as_double = value;
    return result.bits;
}

static double to_real(value_type type, uint64_t bits)
{
    return type == FLOAT ? (value_bits){bits}.as_float : (value_bits){bits}.as_double;
}

/* Double has over twice float's digits, so rounding to it first changes no float result. */
static double combine_reals(operation op, double a, double b)
{
    switch (op) {
    case MUL: return a * b;
    case MIN: return fmin(a, b);
    case MAX: return fmax(a, b);
    case SUB: return a - b;
    default: return a + b;
    }
}

uint64_t combine(value_type type, operation op, uint64_t a, uint64_t b)
{
    if (op == EXCHANGE) return b;
    if (is_real(type)) return from_real(type, combine_reals(op, to_real(type, a), to_real(type, b)));
    const bool is_less = (a ^ sign_bit(type)) < (b ^ sign_bit(type));
    switch (op) {
    case MUL: return a * b & all_ones(type);
    case MIN: return is_less ? a : b;
    case MAX: return is_less ? b : a;
    case AND: return a & b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case SUB: return (a - b) & all_ones(type);
    default: return (a + b) & all_ones(type);
    }
}

uint64_t identity(value_type type, operation op)
{
    if (is_real(type))
        return from_real(type, op == MIN ? INFINITY : op == MAX ? -INFINITY : op == MUL ? 1.0f : 0.0f);
    if (op == MIN || op == AND) return op == MIN ? all_ones(type) ^ sign_bit(type) : all_ones(type);
    return op == MAX ? sign_bit(type) : op == MUL;
}

uint64_t random_value(uint64_t *state, value_type type, operation op)
{
    const uint64_t bits = test_random(state), rare_bit = bits % 4 == 0 ? UINT64_C(1) << (bits >> 58) : 0;
    if (is_real(type) && op == MUL)
        return from_real(type, (bits & 1 ? -1 : 1) * (bits % 16 < 2 ? (bits & 16 ? 2 : 0.5) : 1));
    /* Never zero, whose sign would depend on the order; a double's also fill its low word. */
    if (is_real(type))
        return from_real(type, (double)(bits % 2001) - 1000.5 + (type == DOUBLE ? 0x1p-28 : 0));
    switch (op) {
    case MUL: return (bits | 1) & all_ones(type);
    case AND: return ~rare_bit & all_ones(type);
    case OR: return rare_bit & all_ones(type);
    case ADD_BY_CAS: return bits & all_ones(type) >> 14; /* the kernel's own signed sum must not overflow */
    default: return bits & all_ones(type);
    }
}
