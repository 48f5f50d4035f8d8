/* A twin is a kernel with a faulty variant and a corrected one. The comment before it gives the phrases,
 * between bars, of the one report that the faulty variant draws, and each line that the report must name ends
 * in "here". The phrases "on AMD" and "on NVIDIA" mean that only that run of `gridwork check` can tell. */
#ifndef GW_TEST_TWINS_H
#define GW_TEST_TWINS_H

/* Each is launched as GROUPS groups of GROUP items, unless it declares a size, with GROUP ints of dynamic
 * shared memory. Its arrays hold ITEMS ints: `data` counts from zero, and nothing has written `fresh`. */
enum { GROUPS = 4, GROUP = 128, ITEMS = GROUPS * GROUP };

#define TWIN GW_KERNEL GW_PARAM(FAULTY, 1, 0)
/* NOLINTNEXTLINE(misc-unused-parameters, readability-non-const-parameter): all twins have one signature */
#define ARRAYS int *data, int *zeros, int *fresh

/* clang-tidy reads the corrected variants. */
#ifdef __clang_analyzer__
enum { FAULTY = 0 };
#endif

#define ID ((int)gw_global_id(0))
#define LOCAL ((int)gw_local_id(0))
#define GROUP_ID ((int)gw_group_id(0))
#define LANE ((int)gw_rank(gw_this_subgroup()))

#endif
