#include "group_sums.h"

const bench_case reduce_case = {
    .name = "reduce",
    .sets = SET_BASELINE | SET_QUICK,
    .timed = {.n = 1 << 23},
    .small = {.n = 1000},
    .prepare = prepare_group_sums,
    .reference = reference_group_sums,
    .tolerance = GROUP_SUMS_TOLERANCE,
};
