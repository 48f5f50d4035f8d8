/* Algorithms on arrays in device memory. Link Gridwork::algorithms. gemm.h, which this includes, has matrix
 * products.
 *
 * Each call works in its queue's order, can be recorded in a graph, and returns a gw_status as a launch does.
 * It picks by its pointers' types, in C and in C++. Elements are 32- or 64-bit integers, float or double.
 *
 * Results have the same bits on every device, whatever its engine, threads or sub-group width. Arrays that
 * overlap, or run past their allocations, are refused before anything is written. An empty one may be a null
 * pointer of its type. The queue lends the calls their scratch memory; see gw_queue_scratch_bytes. */
#ifndef GRIDWORK_ALGORITHMS_H
#define GRIDWORK_ALGORITHMS_H

#include <gridwork/gemm.h>
#include <gridwork/gridwork.h>
#include <gridwork/types.h>

/* Sets each element to `value`, converted as by assignment. */
#define gw_array_fill(queue, out, value, count) \
    gw_array_fill_typed(queue, GW_IMPL_ARRAY_NUMBER(out), out, GW_IMPL_ARRAY_AS_ELEMENT(out, value), count)

/* ---- Reductions and scans ----
 *
 * A reduction is a balanced tree over the indices, ((0 1) (2 3)) ((4 5) (6 7)), in which absent ones are
 * skipped. A scan cuts each prefix into runs whose lengths are falling powers of two, such as 8 + 4 + 1. It
 * reduces each run so, and combines those results from left to right.
 *
 * So a float sum of n elements is within d u / (1 - d u) of the exact one, as a share of the sum of their
 * magnitudes. u is 2^-24, or 2^-53 for double. d is log2(n) rounded up, or twice that in a scan.
 *
 * In GW_MIN and GW_MAX, -0 is less than +0. A result that is a NaN is the positive quiet one with no payload.
 * The identities are 0, 1, the greatest and least values (infinities for floats), and all ones for GW_AND. */

/* `out` is one element. It gets the identity where `count` is 0. */
#define gw_array_reduce(queue, out, in, count, op) \
    gw_array_reduce_typed(queue, GW_IMPL_ARRAY_NUMBERS(out, in), out, in, count, op)
/* out[i] combines in[0] to in[i]. `out` may be `in`. */
#define gw_array_scan_inclusive(queue, out, in, count, op) \
    gw_array_scan_inclusive_typed(queue, GW_IMPL_ARRAY_NUMBERS(out, in), out, in, count, op)
/* out[0] is the identity, and out[i] is the inclusive scan's out[i - 1]. `out` may be `in`. */
#define gw_array_scan_exclusive(queue, out, in, count, op) \
    gw_array_scan_exclusive_typed(queue, GW_IMPL_ARRAY_NUMBERS(out, in), out, in, count, op)

/* ---- Sorting ----
 *
 * Keys rise, and equal ones keep their order. Floats go from -infinity to -0, and on from +0 to +infinity.
 * All NaNs are equal and come last, whatever their signs. No key's bits change. */

#define gw_array_sort(queue, keys, count) gw_array_sort_typed(queue, GW_IMPL_ARRAY_NUMBER(keys), keys, count)
/* Each value moves with its key. Values have any type of 4 or 8 bytes, and are aligned to their size. */
#define gw_array_sort_pairs(queue, keys, values, count)                                                  \
    gw_array_sort_pairs_typed(queue, GW_IMPL_ARRAY_NUMBER(keys), keys, GW_IMPL_ARRAY_WORD_BYTES(values), \
                              values, count)

/* ---- Selecting and counting. `flags` and `indices` are integers of any size, or bool ---- */

/* Copies the elements whose flag is not zero to the start of `out`, in order, and leaves the rest of `out`
 * alone. That has room for `count`. `out_count` is one 32- or 64-bit integer in device memory, which can hold
 * `count`, and gets how many there are. */
#define gw_array_select(queue, out, out_count, in, flags, count)                                        \
    gw_array_select_typed(queue, GW_IMPL_ARRAY_NUMBERS(out, in), out, GW_IMPL_ARRAY_COUNTER(out_count), \
                          out_count, in, GW_IMPL_ARRAY_INTEGER(flags), flags, count)
/* Sets counts[b], for each b below `bins`, to how many indices equal b. Any other index is counted nowhere.
 * Counts are 32- or 64-bit integers, and wrap. */
#define gw_array_histogram(queue, counts, bins, indices, count)                  \
    gw_array_histogram_typed(queue, GW_IMPL_ARRAY_COUNTER(counts), counts, bins, \
                             GW_IMPL_ARRAY_INTEGER(indices), indices, count)

/* ---- What those call, for types that are known only at run time ---- */

#ifdef __cplusplus
extern "C" {
#endif

/* The last two digits are the size. The first four serve only as flags and indices. */
typedef enum gw_element {
    GW_INT8 = 0x101,
    GW_UINT8 = 0x201,
    GW_INT16 = 0x102,
    GW_UINT16 = 0x202,
    GW_INT32 = 0x104,
    GW_UINT32 = 0x204,
    GW_INT64 = 0x108,
    GW_UINT64 = 0x208,
    GW_FLOAT32 = 0x304,
    GW_FLOAT64 = 0x308
} gw_element;

/* `value` is one element in host memory, which is read before the call returns. */
GW_API gw_status gw_array_fill_typed(gw_queue *queue, gw_element type, void *out, const void *value,
                                     size_t count);
GW_API gw_status gw_array_reduce_typed(gw_queue *queue, gw_element type, void *out, const void *in,
                                       size_t count, gw_operator op);
GW_API gw_status gw_array_scan_inclusive_typed(gw_queue *queue, gw_element type, void *out, const void *in,
                                               size_t count, gw_operator op);
GW_API gw_status gw_array_scan_exclusive_typed(gw_queue *queue, gw_element type, void *out, const void *in,
                                               size_t count, gw_operator op);
GW_API gw_status gw_array_sort_typed(gw_queue *queue, gw_element type, void *keys, size_t count);
GW_API gw_status gw_array_sort_pairs_typed(gw_queue *queue, gw_element type, void *keys, size_t value_bytes,
                                           void *values, size_t count);
GW_API gw_status gw_array_select_typed(gw_queue *queue, gw_element type, void *out, gw_element count_type,
                                       void *out_count, const void *in, gw_element flag_type,
                                       const void *flags, size_t count);
GW_API gw_status gw_array_histogram_typed(gw_queue *queue, gw_element count_type, void *counts, size_t bins,
                                          gw_element index_type, const void *indices, size_t count);

#ifdef __cplusplus
}
#endif

#include <gridwork/algorithms_types.h>

#endif
