/* Makes a kernel that runs any collective on one kind of set. The collective and the operator are chosen at
 * run time, and so may the type be, to keep the code small. */
#ifndef GW_CONFORMANCE_ANY_COLLECTIVE_H
#define GW_CONFORMANCE_ANY_COLLECTIVE_H

#include "kernel_types.h"

#include <gridwork/kernel.h>

GW_FUNC size_t linear_id(void)
{
    return (gw_global_id(2) * gw_global_size(1) + gw_global_id(1)) * gw_global_size(0) + gw_global_id(0);
}

#define DEFINE_COLLECTIVES(T)                                                                            \
    GW_FUNC uint64_t collective_on_##T(gw_group set, collective which, value_bits given, int operand,    \
                                       gw_operator op)                                                   \
    {                                                                                                    \
        value_bits result = {0};                                                                         \
        switch (which) {                                                                                 \
        case REDUCE: result.as_##T = gw_reduce(set, given.as_##T, op); break;                            \
        case SCAN_INCLUSIVE: result.as_##T = gw_scan_inclusive(set, given.as_##T, op); break;            \
        case SCAN_EXCLUSIVE: result.as_##T = gw_scan_exclusive(set, given.as_##T, op); break;            \
        case BROADCAST: result.as_##T = gw_broadcast(set, given.as_##T, operand); break;                 \
        case SHUFFLE: result.as_##T = gw_shuffle(set, given.as_##T, operand); break;                     \
        case SHUFFLE_UP: result.as_##T = gw_shuffle_up(set, given.as_##T, (unsigned)operand); break;     \
        case SHUFFLE_DOWN: result.as_##T = gw_shuffle_down(set, given.as_##T, (unsigned)operand); break; \
        default: result.as_##T = gw_shuffle_xor(set, given.as_##T, (unsigned)operand);                   \
        }                                                                                                \
        return result.bits;                                                                              \
    }

DEFINE_COLLECTIVES(int32_t)
DEFINE_COLLECTIVES(uint32_t)
DEFINE_COLLECTIVES(int64_t)
DEFINE_COLLECTIVES(uint64_t)
DEFINE_COLLECTIVES(float)
DEFINE_COLLECTIVES(double)

GW_CONSTANT gw_operator operators[] = {GW_ADD, GW_MUL, GW_MIN, GW_MAX, GW_AND, GW_OR, GW_XOR};

GW_FUNC uint64_t any_collective(gw_group set, collective_call call, value_type type)
{
    const value_bits given = {call.values[linear_id()]};
    const int operand = call.operands[linear_id()];
    const gw_operator op = operators[call.op];
    switch (call.which) {
    case RANK: return gw_rank(set);
    case SIZE: return gw_size(set);
    case INDEX_IN_PARENT: return gw_index_in_parent(set);
    case COUNT_IN_PARENT: return gw_count_in_parent(set);
    case ANY: return gw_any(set, given.bits != 0);
    case ALL: return gw_all(set, given.bits != 0);
    case BALLOT: return gw_ballot(set, given.bits != 0);
    default: break;
    }
    switch (type) {
    case INT32: return collective_on_int32_t(set, call.which, given, operand, op);
    case UINT32: return collective_on_uint32_t(set, call.which, given, operand, op);
    case INT64: return collective_on_int64_t(set, call.which, given, operand, op);
    case UINT64: return collective_on_uint64_t(set, call.which, given, operand, op);
    case FLOAT: return collective_on_float(set, call.which, given, operand, op);
    default: return collective_on_double(set, call.which, given, operand, op);
    }
}

#define COLLECTIVES_KERNEL(name, set, type)                          \
    GW_KERNEL void name(collective_call call)                        \
    {                                                                \
        call.results[linear_id()] = any_collective(set, call, type); \
    }

#endif
