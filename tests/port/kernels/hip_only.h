/* Expressions for hip_only.hip, in the form of exact.h. */
#ifndef GW_TEST_HIP_ONLY_H
#define GW_TEST_HIP_ONLY_H

#include "exact.h"

#define LANE_RESULTS 6

/* clang-format off */
#define HIP_CASES(X) \
    UNFUSED_CASES(X) \
    X(__bitextract_u32(0x12345678 + i, 8, 12), 0x456) \
    X(__bitextract_u32(0x12345678 + i, 36, 32), 0) \
    X(__bitextract_u64(0xfedcba9876543210 + i, 28, 36), 0xfedcba987) \
    X(__bitinsert_u32(0x12345678 + i, 0xfab, 40, 8), 0x1234ab78) \
    X(__bitinsert_u64(~0ULL - i, 0, 30, 33), 0x800000003fffffff) \
    X(__lastbit_u32_u64(i), 0xffffffff) \
    X(__lastbit_u32_u64((3ULL << 40) + i), 40) \
    X(__fns64(0xa000000000000005 + i, 1, 2), 61) \
    X(__fns32(0xf0 + i, 31, -2), 6) \
    X(__fns32(0xf0 + i, 3, 0), 0xffffffff) \
    X(~(make_int2(7 + i, 9) % 4 << 4 >> 1), 0xfffffff7ffffffe7)
/* clang-format on */

#endif
