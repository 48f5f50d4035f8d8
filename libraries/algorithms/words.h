/* What the kernels of both shapes do to single words. Include it after GW_TYPES(word, ...). */
#ifndef GW_ALGORITHMS_WORDS_H
#define GW_ALGORITHMS_WORDS_H

#define TOP_BIT ((word)1 << (8 * sizeof(word) - 1))
#define ALL_ONES (~(word)0)

GW_FUNC bool is_nan(word bits, coding code)
{
    return (bits & ~TOP_BIT) > (word)code.nan_above;
}

GW_FUNC word folded(word bits, coding code)
{
    return bits & TOP_BIT ? bits ^ (word)code.fold : bits;
}

GW_FUNC word key_of(word bits, coding code)
{
    return is_nan(bits, code) ? ALL_ONES : folded(bits, code) ^ (word)code.flip;
}

/* Reads a flag or an index. */
GW_FUNC uint64_t unsigned_at(const void *array, uint64_t index, uint32_t bytes)
{
    return bytes == 1   ? ((const uint8_t *)array)[index]
           : bytes == 2 ? ((const uint16_t *)array)[index]
           : bytes == 4 ? ((const uint32_t *)array)[index]
                        : ((const uint64_t *)array)[index];
}

GW_FUNC void store_count(select_job job, uint64_t count)
{
    if (job.out_count_bytes == sizeof(uint32_t))
        *(uint32_t *)job.out_count = (uint32_t)count;
    else
        *(uint64_t *)job.out_count = count;
}

/* ---- Operators ---- */

typedef struct operation {
    int variant; /* a constant */
    gw_operator op;
    coding code;
    word identity;
} operation;

GW_FUNC operation operation_of(sum_job job, int variant)
{
    const operation made = {variant, job.op, job.code, (word)job.identity};
    return made;
}

GW_FUNC word combine_floats(word a, word b, bool adds)
{
    if (sizeof(word) == sizeof(float)) {
        const float x = gw_bits_to_float((uint32_t)a), y = gw_bits_to_float((uint32_t)b);
        return gw_float_to_bits(adds ? x + y : x * y);
    }
    const double x = gw_bits_to_double(a), y = gw_bits_to_double(b);
    return (word)gw_double_to_bits(adds ? x + y : x * y);
}

GW_FUNC word combine(word a, word b, operation how)
{
    if (how.variant == OP_ADD) return a + b;
    if (how.variant == OP_MIN) return b < a ? b : a;
    if (how.variant != OP_RARE) return combine_floats(a, b, how.variant == OP_FLOAT_ADD);
    /* With no branch, as this is inlined hundreds of times. */
    const word of_both = how.op == GW_AND || how.op == GW_OR ? ALL_ONES : 0;
    const word of_one = how.op == GW_XOR || how.op == GW_OR ? ALL_ONES : 0;
    return (a * b & ~(of_both | of_one)) | (a & b & of_both) | ((a ^ b) & of_one);
}

/* Stands for an absent element. Unlike the identity, it leaves even -0 and NaN as they are. */
GW_FUNC word padding(operation how)
{
    return how.variant == OP_MIN ? ALL_ONES : how.variant == OP_FLOAT_ADD ? TOP_BIT : how.identity;
}

GW_FUNC word operand_of(word bits, operation how)
{
    return how.variant == OP_MIN ? key_of(bits, how.code) : bits;
}

/* Each processor makes NaNs with bits of its own. */
GW_FUNC word result_of(word operand, operation how)
{
    if (how.variant == OP_ADD || how.variant == OP_RARE) return operand;
    const word bits = how.variant == OP_MIN ? folded(operand ^ (word)how.code.flip, how.code) : operand;
    const word quiet_nan = (word)(sizeof(word) == sizeof(float) ? 0x7fc00000 : 0x7ff8000000000000);
    return is_nan(bits, how.code) ? quiet_nan : bits;
}

/* ---- Links ----
 *
 * A scan reads memory once. Groups take tiles in the order of their tickets, post totals as nodes of the
 * tree, and wait for the few nodes that cover all earlier tiles. None takes another's prefix, as the usual
 * look-back does, since which one it found would decide the order. */

enum { HALVES = sizeof(word) / sizeof(uint32_t) };

GW_FUNC uint64_t take_ticket(sum_job job)
{
    return gw_atomic_add(job.links, 1);
}

/* Each half travels with a bit that says that it is there, so nothing else has to be ordered. */
GW_FUNC void post(sum_job job, uint64_t node, word total)
{
    for (unsigned half = 0; half < HALVES; half++)
        gw_atomic_store(&job.links[1 + HALVES * node + half], (uint64_t)total >> 32 * half << 32 | 1);
}

GW_FUNC word await(sum_job job, uint64_t node)
{
    uint64_t low, high;
    do {
        low = gw_atomic_load(&job.links[1 + HALVES * node]);
        high = HALVES > 1 ? gw_atomic_load(&job.links[2 + HALVES * node]) : 1;
    } while (!(low & high & 1));
    return (word)(high >> 32 << 32 | low >> 32);
}

/* ---- Digits ---- */

typedef struct sort_pass {
    coding code;
    word least;
    unsigned shift;
    bool sorts;
    bool copies; /* the passes that sort are over, and have left the keys in scratch memory */
} sort_pass;

GW_FUNC sort_pass pass_of(sort_job job)
{
    const word least = (word)~job.found->least_flipped, spread = (word)job.found->greatest - least;
    const unsigned bits = 8 * (unsigned)sizeof(word) - gw_leading_zeros(spread);
    const unsigned passes = (bits + DIGIT_BITS - 1) / DIGIT_BITS;
    const bool tries_top = job.phase != SORT_FULL && passes > TOP_PASSES + 1;
    sort_pass pass = {job.code, least, job.pass * DIGIT_BITS, false, false};
    if (job.phase == SORT_BY_TOP) {
        pass.shift += bits - TOP_PASSES * DIGIT_BITS;
        pass.sorts = tries_top;
    } else if (!tries_top || job.found->is_unsettled) {
        pass.sorts = job.pass < passes;
        pass.copies = job.pass == passes && passes % 2 == 1;
    }
    return pass;
}

GW_FUNC void note_range(sort_job job, word least, word greatest)
{
    gw_atomic_max(&job.found->greatest, greatest);
    gw_atomic_max(&job.found->least_flipped, (word)~least);
}

GW_FUNC void move_value(void *to, uint64_t to_index, const void *from, uint64_t index, unsigned bytes)
{
    if (bytes == sizeof(uint32_t)) ((uint32_t *)to)[to_index] = ((const uint32_t *)from)[index];
    if (bytes == sizeof(uint64_t)) ((uint64_t *)to)[to_index] = ((const uint64_t *)from)[index];
}

GW_FUNC unsigned digit_of(word bits, sort_pass pass)
{
    return (unsigned)((key_of(bits, pass.code) - pass.least) >> pass.shift) % DIGITS;
}

/* ---- Parts ---- */

GW_FUNC uint64_t part_start(uint64_t part_size)
{
    return gw_group_id(0) * part_size;
}

GW_FUNC uint64_t part_end(uint64_t part_size, uint64_t count)
{
    return gw_min(part_start(part_size) + part_size, count);
}

#endif
