/* Types and constants that the kernels share with the tests that launch them. */
#ifndef GW_CONFORMANCE_KERNEL_TYPES_H
#define GW_CONFORMANCE_KERNEL_TYPES_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h> /* NOLINT(readability-duplicate-include): clang-tidy loses its place in kernel.h */

/* ---- Launches ---- */

/* What an item records about itself. Those before ID_SUBGROUP_SIZE take three places, one for each axis. */
enum {
    ID_GLOBAL_ID = 0,
    ID_GLOBAL_SIZE = 3,
    ID_LOCAL_ID = 6,
    ID_GROUP_ID = 9,
    ID_NUM_GROUPS = 12,
    ID_GROUP_SIZE = 15,
    ID_FULL_GROUP_SIZE = 18,
    ID_SUBGROUP_SIZE = 21,
    ID_SUBGROUP_ID,
    ID_NUM_SUBGROUPS,
    ID_GROUP_RANK,
    ID_GROUP_ITEMS,
    ID_FIELDS
};

typedef struct id_log {
    uint32_t *visits; /* one for each item, then one for all items that claim to lie outside the launch */
    uint32_t *fields; /* [field][item] */
    size_t items;
    unsigned field_count;
} id_log;

typedef struct tail_padded {
    int32_t number;
    int8_t letter;
} tail_padded;

typedef struct over_aligned {
    alignas(16) int16_t first;
    double second;
    uint8_t third[3];
} over_aligned;

enum { LARGE_ARGUMENT_WORDS = 900 };
typedef struct large_argument {
    uint32_t words[LARGE_ARGUMENT_WORDS];
} large_argument;

enum { HEAVY_VALUES = 96 };

/* ---- Groups ---- */

enum { MAX_ITEMS = 1024, TILE = 16, HISTOGRAM_BINS = 37 };

/* ---- Atomics and collectives: a value of any type travels as its bits, in the low end of a uint64_t ---- */

typedef enum value_type { INT32, UINT32, INT64, UINT64, FLOAT, DOUBLE, VALUE_TYPES } value_type;

/* Those up to XOR are the collectives' operators. */
typedef enum operation { ADD, MUL, MIN, MAX, AND, OR, XOR, SUB, EXCHANGE, ADD_BY_CAS, OPERATIONS } operation;

typedef union value_bits {
    uint64_t bits;
    int32_t as_int32_t;
    uint32_t as_uint32_t;
    int64_t as_int64_t;
    uint64_t as_uint64_t;
    float as_float;
    double as_double;
} value_bits;

enum { ATOMIC_SLOTS = 5 };

typedef struct atomic_call {
    const uint64_t *values;
    uint64_t *olds;
    uint64_t
        *slots; /* ATOMIC_SLOTS for the launch; or for each group, which works on a copy in shared memory */
    value_type type;
    operation op;
} atomic_call;

/* Those up to BROADCAST work on any set; those from there to SHUFFLE_XOR take an operand for each item. */
typedef enum collective {
    REDUCE,
    SCAN_INCLUSIVE,
    SCAN_EXCLUSIVE,
    RANK,
    SIZE,
    INDEX_IN_PARENT,
    COUNT_IN_PARENT,
    ANY,
    ALL,
    BROADCAST,
    SHUFFLE,
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_XOR,
    BALLOT,
    COLLECTIVES
} collective;

/* Arrays are by linear global id. */
typedef struct collective_call {
    const uint64_t *values;
    const int32_t *operands;
    const bool *sides; /* the predicate of a ballot group */
    uint64_t *results;
    collective which;
    value_type type;
    operation op;
} collective_call;

enum { EVERY_SUBGROUP = -1 };

/* ---- Maths ---- */

/* X(name, arguments), over x and y. */
#define CORRECTLY_ROUNDED_MATHS(X) \
    X(sqrt, (x))                   \
    X(fabs, (y))                   \
    X(floor, (y))                  \
    X(ceil, (y))                   \
    X(trunc, (y))                  \
    X(round, (y))                  \
    X(rint, (y))                   \
    X(fmin, (x, y))                \
    X(fmax, (x, y))                \
    X(copysign, (x, y))            \
    X(fmod, (y, x))                \
    X(fma, (x, y, y))              \
    X(ldexp, (y, 3))
#define REAL_RELATIONS(x, y)                                                                      \
    (isgreater(x, y) + 2 * isgreaterequal(x, y) + 4 * isless(x, y) + 8 * islessequal(x, y) +      \
     16 * islessgreater(x, y) + 32 * isunordered(x, y) + 64 * isnormal(x) + 128 * fpclassify(x) + \
     1024 * fpclassify((double)(y)))
#define COMMON_MATHS(X) X(exp, (y)) X(log, (x)) X(sin, (y)) X(pow, (x, y))
#define OTHER_MATHS(X) \
    X(exp2, (y))       \
    X(expm1, (y))      \
    X(log2, (x))       \
    X(log10, (x))      \
    X(log1p, (x))      \
    X(cos, (y))        \
    X(tan, (y))        \
    X(asin, (y / 8))   \
    X(acos, (y / 8))   \
    X(atan, (y))       \
    X(atan2, (y, x))   \
    X(sinh, (y))       \
    X(cosh, (y))       \
    X(tanh, (y))       \
    X(erf, (y))        \
    X(cbrt, (y))       \
    X(hypot, (x, y))

#define MATHS_ENUMERATOR(name, arguments) MATHS_##name,
typedef enum maths_function {
    CORRECTLY_ROUNDED_MATHS(MATHS_ENUMERATOR) MATHS_rsqrt,
    COMMON_MATHS(MATHS_ENUMERATOR) OTHER_MATHS(MATHS_ENUMERATOR) MATHS_FUNCTIONS
} maths_function;

enum { INTEGER_RESULTS = 14 };

#endif
