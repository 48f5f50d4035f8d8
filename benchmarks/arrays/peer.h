/* Another library's array algorithms, as a module that the benchmark loads. */
#ifndef BENCH_ARRAYS_PEER_H
#define BENCH_ARRAYS_PEER_H

#include <gridwork/algorithms.h>

typedef enum algorithm { REDUCE, SCAN, SORT, SORT_PAIRS, SELECT, HISTOGRAM } algorithm;
enum { BINS = 256 };

/* In device memory. Elements are GW_UINT32, GW_UINT64, GW_FLOAT32 or GW_FLOAT64. */
typedef struct array_task {
    algorithm kind;
    gw_element type;
    size_t count;
    const void *in;
    void *out;                 /* a sort starts with a copy of `in` here */
    const uint32_t *in_values; /* likewise */
    uint32_t *values;
    const uint8_t *flags;
    uint64_t *out_count;
} array_task;

#ifdef __cplusplus
extern "C" {
#endif
GW_API const char *peer_name(void);
/* False where it lacks the algorithm. `stream` is gw_queue_native's. */
GW_API bool peer_run(const array_task *task, void *stream);
#ifdef __cplusplus
}
#endif

#endif
