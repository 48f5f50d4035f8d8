/* What the host tells the kernels. Each takes one of these as its only argument, so that the host can launch
 * either shape at either size of word in one way. A word is the bits of an element. */
#ifndef GW_ALGORITHMS_JOBS_H
#define GW_ALGORITHMS_JOBS_H

#include <gridwork/types.h>
#include <stdbool.h>

/* A GPU's group works on a tile, of which each item holds some bytes. On a CPU a group is one item. */
enum { GROUP_ITEMS = 256, RUN_ITEMS = 32, GROUP_RUNS = GROUP_ITEMS / RUN_ITEMS, ITEM_BYTES = 64 };

/* Makes keys of words, which compare as unsigned integers. */
typedef struct coding {
    uint64_t flip;      /* in every word */
    uint64_t fold;      /* flipped too where the top bit is set */
    uint64_t nan_above; /* a greater magnitude is a NaN, and has the greatest key */
} coding;

/* ---- Reductions and scans ---- */

/* The values of OP. GW_MAX is OP_MIN on keys whose bits are all flipped. Each takes long to build, so the
 * rarer operators on integers share one. */
enum { OP_ADD, OP_MIN, OP_RARE, OP_FLOAT_ADD, OP_FLOAT_MUL };
enum { CPU_SUM_TILE = 1024, CPU_SUM_SHARED_BYTES = 2 * CPU_SUM_TILE * sizeof(uint64_t) };
enum { CPU_SCAN_TILES = 32 }; /* for each group, which reads them again from its core's cache */

typedef struct sum_job {
    void *out; /* of a reduction, a word for each tile */
    const void *in;
    uint64_t count;
    coding code;
    uint64_t identity;
    gw_operator op;
    /* The rest is for scans. */
    uint64_t *links; /* zeros: a ticket counter, and then twice the bytes of a word for each node */
    bool is_inclusive;
} sum_job;

/* ---- The rest divide an array into parts of `part_size` elements, a group's work each ---- */

typedef struct fill_job {
    void *out;
    uint64_t count, part_size;
    uint64_t value;
} fill_job;

typedef struct select_job {
    void *out, *out_count;
    const void *in, *flags;
    uint64_t *ends; /* of each part's elements in `out`; before their scan, how many each has */
    uint64_t count, part_size;
    uint32_t flag_bytes, out_count_bytes;
} select_job;

/* On a GPU, a part is a run's work. */
enum { GPU_SELECT_PART = RUN_ITEMS * 16 };

typedef struct histogram_job {
    void *counts;      /* zeros, on a GPU */
    void *more_counts; /* on a CPU, a table for each part after the first */
    const void *indices;
    uint64_t count, part_size;
    uint64_t bins, table_stride, parts;
    uint64_t limit; /* of the bins that an index can reach, when it is read as unsigned */
    uint32_t index_bytes;
} histogram_job;

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* Long keys mostly differ in their top digits, so a CPU tries sorting by those alone, and then settles the
 * ties. The full sort follows only where that left keys out of order. */
typedef enum sort_phase { SORT_FULL, SORT_BY_TOP, SORT_UNSETTLED } sort_phase;
enum { TOP_PASSES = 5 };

/* They start as zeros. */
typedef struct sort_findings {
    /* Only the digits of these keys' difference need passes. */
    uint64_t greatest, least_flipped;
    uint64_t is_unsettled;
} sort_findings;

/* One pass of a radix sort, from the lowest digit up. */
typedef struct sort_job {
    void *keys, *values, *to_keys, *to_values;
    sort_findings *found;
    /* For each digit, a word for each part: first how many of its keys have that digit, then where they go.
     */
    uint64_t *table;
    uint64_t count, part_size;
    coding code;
    sort_phase phase;
    uint32_t pass, value_bytes;
} sort_job;

#endif
