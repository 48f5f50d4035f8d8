/* What the generated kernels and the program that runs them agree on. */
#ifndef GW_TEST_GENERATED_H
#define GW_TEST_GENERATED_H

#include <stdint.h>

/* These end the name of a kernel that needs, without declaring so, a launch along x alone, or such a launch
 * in groups of one item. */
#define FLAT_SUFFIX "_flat"
#define SINGLE_SUFFIX FLAT_SUFFIX "_single"

enum {
    INPUT_WORDS = 4096,
    ROW_WORDS = 24, /* the last of the output is a row for each item */
    OUTPUT_WORDS_PER_ITEM = 12 + ROW_WORDS,
    COUNTER_WORDS = 64,
    SHARED_WORDS = 1024, /* of dynamic shared memory */
    MAX_GAP = 40
};

/* The counters through which groups wait for each other. */
enum { LOCK = 48, LOCKED_SUM, NEXT_TICKET, NOW_SERVING, TICKET_CHAIN };

typedef struct generated_job {
    const uint32_t *in;
    uint32_t *out;
    uint32_t *counters;
    uint32_t knob;
    uint32_t zero; /* hides from the compiler that a value is the same in all items */
} generated_job;

typedef struct two {
    uint32_t first, second;
    float third;
} two;

/* Has padding, and is too large for registers. */
typedef struct record {
    int8_t tiny;
    uint16_t halves[3];
    two inner;
    int64_t big;
} record;

/* Each kernel's parameters, in order. */
typedef struct generated_arguments {
    generated_job job;
    uint8_t gap; /* up to MAX_GAP: how far from the end of a type a value starts */
    record given;
} generated_arguments;

#endif
