/* Filling, selecting and counting for a GPU. */
#include "../jobs.h"

#include <gridwork/kernel.h>

GW_TYPES(word, uint32_t, uint64_t);
#include "../words.h"

enum { STEPS = GPU_SELECT_PART / RUN_ITEMS, SHARED_BINS = 4096 };

GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void gpu_fill(fill_job job)
{
    const uint64_t end = part_end(job.part_size, job.count);
    for (uint64_t i = part_start(job.part_size) + gw_local_id(0); i < end; i += GROUP_ITEMS)
        ((word *)job.out)[i] = (word)job.value;
}

GW_FUNC uint64_t own_part(void)
{
    return gw_global_id(0) / RUN_ITEMS;
}

GW_FUNC uint64_t own_index(unsigned step)
{
    return own_part() * GPU_SELECT_PART + (step * RUN_ITEMS + gw_local_id(0) % RUN_ITEMS);
}

/* Has a bit for each step. */
GW_FUNC uint32_t own_flags(select_job job)
{
    uint32_t flags = 0;
    GW_UNROLL(4)
    for (unsigned step = 0; step < STEPS; step++)
        if (own_index(step) < job.count && unsigned_at(job.flags, own_index(step), job.flag_bytes) != 0)
            flags |= 1U << step;
    return flags;
}

/* `ends` has a word for each run of the launch, even for one that has no elements. */
GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void gpu_count_flags(select_job job)
{
    const uint32_t count = gw_reduce(gw_fixed_size_group(RUN_ITEMS), gw_popcount(own_flags(job)), GW_ADD);
    if (gw_local_id(0) % RUN_ITEMS == 0) job.ends[own_part()] = count;
}

GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void gpu_select(select_job job)
{
    const gw_group run = gw_fixed_size_group(RUN_ITEMS);
    const uint32_t flags = own_flags(job);
    word own[STEPS];
    GW_UNROLL(16)
    for (unsigned step = 0; step < STEPS; step++)
        own[step] = flags >> step & 1 ? ((const word *)job.in)[own_index(step)] : 0;

    uint64_t next = own_part() > 0 ? job.ends[own_part() - 1] : 0;
    GW_UNROLL(16)
    for (unsigned step = 0; step < STEPS; step++) {
        const bool is_wanted = (flags >> step & 1) != 0;
        const uint32_t wanted = (uint32_t)gw_ballot(run, is_wanted);
        if (is_wanted) ((word *)job.out)[next + gw_popcount(wanted & ((1U << gw_rank(run)) - 1))] = own[step];
        next += gw_popcount(wanted);
    }
    if (gw_global_id(0) + 1 == gw_global_size(0)) store_count(job, next);
}

/* The first bins are counted in shared memory. */
GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void gpu_histogram(histogram_job job)
{
    enum { AT_ONCE = 8 };
    GW_SHARED uint32_t counts[SHARED_BINS];
    const unsigned item = gw_local_id(0), shared_bins = (unsigned)gw_min(job.limit, (uint64_t)SHARED_BINS);
    for (unsigned bin = item; bin < shared_bins; bin += GROUP_ITEMS) counts[bin] = 0;
    gw_barrier();

    const uint64_t end = part_end(job.part_size, job.count);
    for (uint64_t first = part_start(job.part_size) + item; first < end;
         first += (uint64_t)AT_ONCE * GROUP_ITEMS) {
        uint64_t own[AT_ONCE];
        GW_UNROLL(8)
        for (uint64_t i = 0; i < AT_ONCE; i++)
            own[i] = first + i * GROUP_ITEMS < end
                         ? unsigned_at(job.indices, first + i * GROUP_ITEMS, job.index_bytes)
                         : job.limit;
        GW_UNROLL(8)
        for (unsigned i = 0; i < AT_ONCE; i++) {
            if (own[i] < shared_bins)
                gw_atomic_add(&counts[own[i]], 1);
            else if (own[i] < job.limit)
                gw_atomic_add((word *)job.counts + own[i], 1);
        }
    }
    gw_barrier();
    for (unsigned bin = item; bin < shared_bins; bin += GROUP_ITEMS)
        if (counts[bin] > 0) gw_atomic_add((word *)job.counts + bin, counts[bin]);
}
