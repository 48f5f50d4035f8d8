/* Picks the kernels that suit a device, and launches them. */
#ifndef GW_ALGORITHMS_SHAPES_H
#define GW_ALGORITHMS_SHAPES_H

#include "jobs.h"

#include <gridwork/gridwork.h>

typedef struct shape {
    bool is_serial; /* a group is one item */
    size_t word_bytes;
    size_t sum_tile;   /* elements */
    size_t least_part; /* each part but the last is a multiple of this many */
    const gw_kernel *reduce, *scan, *fill, *count_flags, *select, *histogram, *merge_counts;
    const gw_kernel *find_range, *count_digits, *scatter, *settle_ties;
} shape;

/* `queue` may be NULL, which a routine will refuse. */
const shape *gw_algorithms_shape(gw_queue *queue, size_t word_bytes);
/* Gives a size of part that keeps the device busy with few groups of `kernel`, and is at most 2^31. */
size_t gw_algorithms_part_size(gw_queue *queue, const shape *kernels, const gw_kernel *kernel,
                               const char *params, size_t count);

#define LAUNCH(queue, kernel, job, ...) \
    gw_launch_kernel_sized(queue, kernel, &(gw_launch){__VA_ARGS__}, sizeof(gw_launch), &(job), sizeof(job))

static inline size_t divide_up(size_t count, size_t step)
{
    return count / step + (count % step != 0);
}

/* Pieces of scratch memory start on lines of their own. */
static inline size_t padded(size_t bytes)
{
    return divide_up(bytes, 256) * 256;
}

#endif
