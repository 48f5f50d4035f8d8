/* Filling, selecting and counting for a CPU, with one item for each part. */
#include "../jobs.h"

#include <gridwork/kernel.h>

GW_TYPES(word, uint32_t, uint64_t);
#include "../words.h"

/* Calls a helper whose last argument is a size, as a constant, so that its loop has no choice to make. */
#define FOR_SIZE(bytes, helper, ...)         \
    ((bytes) == 1   ? helper(__VA_ARGS__, 1) \
     : (bytes) == 2 ? helper(__VA_ARGS__, 2) \
     : (bytes) == 4 ? helper(__VA_ARGS__, 4) \
                    : helper(__VA_ARGS__, 8))

GW_KERNEL GW_GROUP_SIZE(1) void cpu_fill(fill_job job)
{
    for (uint64_t i = part_start(job.part_size); i < part_end(job.part_size, job.count); i++)
        ((word *)job.out)[i] = (word)job.value;
}

GW_FUNC uint64_t count_flags(select_job job, uint32_t flag_bytes)
{
    uint32_t count = 0;
    for (uint64_t i = part_start(job.part_size); i < part_end(job.part_size, job.count); i++)
        count += unsigned_at(job.flags, i, flag_bytes) != 0;
    return count;
}

GW_KERNEL GW_GROUP_SIZE(1) void cpu_count_flags(select_job job)
{
    job.ends[gw_group_id(0)] = FOR_SIZE(job.flag_bytes, count_flags, job);
}

/* An element that is not wanted is written over by the next, which saves a branch that no one could predict.
 */
GW_FUNC void move_flagged(select_job job, uint64_t next, uint64_t end, uint32_t flag_bytes)
{
    for (uint64_t i = part_start(job.part_size); next < end; i++) {
        ((word *)job.out)[next] = ((const word *)job.in)[i];
        next += unsigned_at(job.flags, i, flag_bytes) != 0;
    }
}

GW_KERNEL GW_GROUP_SIZE(1) void cpu_select(select_job job)
{
    const uint64_t part = gw_group_id(0), end = job.ends[part];
    FOR_SIZE(job.flag_bytes, move_flagged, job, part > 0 ? job.ends[part - 1] : 0, end);
    if (part + 1 == gw_num_groups(0)) store_count(job, end);
}

GW_FUNC word *table_of(histogram_job job, uint64_t part)
{
    return part == 0 ? (word *)job.counts : (word *)job.more_counts + (part - 1) * job.table_stride;
}

GW_FUNC void count_indices(histogram_job job, word *counts, uint32_t index_bytes)
{
    GW_UNROLL(4)
    for (uint64_t i = part_start(job.part_size); i < part_end(job.part_size, job.count); i++) {
        const uint64_t index = unsigned_at(job.indices, i, index_bytes);
        if (index < job.limit) counts[index]++;
    }
}

GW_KERNEL GW_GROUP_SIZE(1) void cpu_histogram(histogram_job job)
{
    word *const counts = table_of(job, gw_group_id(0));
    for (uint64_t bin = 0; bin < job.bins; bin++) counts[bin] = 0;
    FOR_SIZE(job.index_bytes, count_indices, job, counts);
}

/* Here the parts are of the bins. */
GW_KERNEL GW_GROUP_SIZE(1) void cpu_merge_counts(histogram_job job)
{
    for (uint64_t table = 1; table < job.parts; table++)
        for (uint64_t bin = part_start(job.part_size); bin < part_end(job.part_size, job.bins); bin++)
            table_of(job, 0)[bin] += table_of(job, table)[bin];
}
