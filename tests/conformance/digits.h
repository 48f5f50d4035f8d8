/* Work whose order shows in the digits of NUMBERS numbers. The file that includes this defines that first. */
#ifndef GW_TESTS_DIGITS_H
#define GW_TESTS_DIGITS_H

#include "launches.gw.h"
#include "suite.h"

enum { BYTES = NUMBERS * sizeof(uint32_t) };

static inline gw_status append(gw_queue *to, uint32_t digit, uint32_t *numbers)
{
    return append_digit_launch(to, LAUNCH(.global_size = GW_DIM(NUMBERS)), digit, numbers);
}

static inline void check_all_are(const uint32_t *numbers, uint32_t number)
{
    uint32_t *const want = host_zeros(BYTES);
    for (size_t i = 0; i < NUMBERS; i++) want[i] = number;
    CHECK_ARRAY(numbers, want);
}

#endif
