/* What the generated kernels and the program that runs them agree on. */
#ifndef GW_TEST_GENERATED_H
#define GW_TEST_GENERATED_H

#include <stdint.h>

enum {
    INPUT_WORDS = 4096,
    OUTPUT_WORDS_PER_ITEM = 12,
    COUNTER_WORDS = 64,
    SHARED_WORDS = 1024 /* of dynamic shared memory */
};

/* Each kernel's one argument. */
typedef struct generated_job {
    const uint32_t *in;
    uint32_t *out;
    uint32_t *counters;
    uint32_t knob;
    uint32_t zero; /* hides from the compiler that a value is the same in all items */
} generated_job;

#endif
