#include "group_sums.h"

const bench_case subgroup_case = {
    .name = "subgroup",
    .sets = SET_BASELINE,
    .timed = {.n = 1 << 22},
    .small = {.n = 1000},
    .prepare = prepare_group_sums,
    .reference = reference_group_sums,
    .tolerance = GROUP_SUMS_TOLERANCE,
};
