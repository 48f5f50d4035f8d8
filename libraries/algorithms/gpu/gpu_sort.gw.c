/* A radix sort's kernels for a GPU. A group goes through its part tile by tile, and its item d looks after
 * the digit d. */
#include "../jobs.h"

#include <gridwork/kernel.h>

GW_TYPES(word, uint32_t, uint64_t);
#include "../words.h"

enum { OWN = ITEM_BYTES / sizeof(word), TILE = GROUP_ITEMS * OWN };

/* How many elements the tile at `first` has. */
GW_FUNC unsigned tile_size(uint64_t first, uint64_t end)
{
    return (unsigned)gw_min(end - first, (uint64_t)TILE);
}

/* A run holds consecutive keys, so that it can rank them by itself. */
GW_FUNC unsigned own_index(unsigned i)
{
    return (gw_local_id(0) / RUN_ITEMS * OWN + i) * RUN_ITEMS + gw_local_id(0) % RUN_ITEMS;
}

/* All the loads start before any is used. An absent key is a copy of the first. */
GW_FUNC void read_tile(word *own, const word *tile, unsigned count)
{
    GW_UNROLL(16)
    for (unsigned i = 0; i < OWN; i++) own[i] = tile[own_index(i) < count ? own_index(i) : 0];
}

GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) void gpu_find_range(sort_job job)
{
    const uint64_t end = part_end(job.part_size, job.count);
    word least = ALL_ONES, greatest = 0;
    for (uint64_t first = part_start(job.part_size); first < end; first += TILE) {
        word own[OWN];
        read_tile(own, (const word *)job.keys + first, tile_size(first, end));
        GW_UNROLL(16)
        for (unsigned i = 0; i < OWN; i++) {
            const word key = key_of(own[i], job.code);
            least = gw_min(least, key), greatest = gw_max(greatest, key);
        }
    }
    least = gw_reduce(gw_this_group(), least, GW_MIN);
    greatest = gw_reduce(gw_this_group(), greatest, GW_MAX);
    if (gw_local_id(0) == 0) note_range(job, least, greatest);
}

GW_KERNEL GW_GROUP_SIZE(DIGITS) void gpu_count_digits(sort_job job)
{
    GW_SHARED uint32_t counts[DIGITS];
    const sort_pass pass = pass_of(job);
    const size_t item = gw_local_id(0);
    counts[item] = 0;
    gw_barrier();
    const uint64_t end = pass.sorts ? part_end(job.part_size, job.count) : 0;
    for (uint64_t first = part_start(job.part_size); first < end; first += TILE) {
        word own[OWN];
        read_tile(own, (const word *)job.keys + first, tile_size(first, end));
        GW_UNROLL(16)
        for (unsigned i = 0; i < OWN; i++)
            if (own_index(i) < tile_size(first, end)) gw_atomic_add(&counts[digit_of(own[i], pass)], 1);
    }
    gw_barrier();
    job.table[item * gw_num_groups(0) + gw_group_id(0)] = counts[item];
}

/* Gives how many of the run's earlier keys have this digit, and adds the present ones to its `counts`. */
GW_FUNC uint32_t rank_in_run(uint32_t *counts, unsigned digit)
{
    const gw_group run = gw_fixed_size_group(RUN_ITEMS);
    uint32_t same = UINT32_MAX;
    GW_UNROLL(8)
    for (unsigned bit = 0; bit < DIGIT_BITS; bit++) {
        const bool is_set = (digit >> bit & 1) != 0;
        same &= (uint32_t)gw_ballot(run, is_set) ^ (is_set ? 0 : UINT32_MAX);
    }
    const uint32_t earlier = counts[digit], lower = gw_popcount(same & ((1U << gw_rank(run)) - 1));
    gw_sync(run);
    if (lower == 0) counts[digit] = earlier + gw_popcount(same);
    gw_sync(run);
    return earlier + lower;
}

/* A tile is sorted in shared memory first, so that neighbouring items write to neighbouring places. */
GW_KERNEL GW_GROUP_SIZE(DIGITS) GW_PARAM(VALUE_BYTES, 0, 4, 8) void gpu_scatter(sort_job job)
{
    GW_SHARED word sorted[TILE];
    GW_SHARED uint16_t sources[VALUE_BYTES ? TILE : 1];
    /* First how many keys of each digit a run has, then where in `sorted` they go. */
    GW_SHARED uint32_t slots[GROUP_RUNS][DIGITS];
    GW_SHARED uint64_t offsets[DIGITS]; /* from a place in `sorted` to one in the output */

    const sort_pass pass = pass_of(job);
    const unsigned item = gw_local_id(0), run = item / RUN_ITEMS;
    const uint64_t start = part_start(job.part_size), end = part_end(job.part_size, job.count);
    for (uint64_t i = start + item; pass.copies && i < end; i += GROUP_ITEMS) {
        ((word *)job.to_keys)[i] = ((const word *)job.keys)[i];
        move_value(job.to_values, i, job.values, i, VALUE_BYTES);
    }
    if (!pass.sorts) return;

    uint64_t next = job.table[(size_t)item * gw_num_groups(0) + gw_group_id(0)];
    for (uint64_t first = start; first < end; first += TILE) {
        const unsigned count = tile_size(first, end);
        word own[OWN];
        read_tile(own, (const word *)job.keys + first, count);
        for (unsigned each = 0; each < GROUP_RUNS; each++) slots[each][item] = 0;
        gw_barrier();

        /* Absent keys sort last. */
        uint32_t ranked[OWN];
        GW_UNROLL(16)
        for (unsigned i = 0; i < OWN; i++) {
            const unsigned digit = own_index(i) < count ? digit_of(own[i], pass) : DIGITS - 1;
            ranked[i] = rank_in_run(slots[run], digit) * DIGITS + digit;
        }
        gw_barrier();

        uint32_t total = 0;
        for (unsigned each = 0; each < GROUP_RUNS; each++) total += slots[each][item];
        uint32_t place = gw_scan_exclusive(gw_this_group(), total, GW_ADD);
        offsets[item] = next - place;
        next += total;
        for (unsigned each = 0; each < GROUP_RUNS; each++) {
            const uint32_t in_run = slots[each][item];
            slots[each][item] = place;
            place += in_run;
        }
        gw_barrier();

        GW_UNROLL(16)
        for (unsigned i = 0; i < OWN; i++) {
            place = slots[run][ranked[i] % DIGITS] + ranked[i] / DIGITS;
            sorted[place] = own[i];
            if (VALUE_BYTES) sources[place] = (uint16_t)own_index(i);
        }
        gw_barrier();

        GW_UNROLL(4)
        for (place = item; place < count; place += GROUP_ITEMS) {
            const uint64_t to = offsets[digit_of(sorted[place], pass)] + place;
            ((word *)job.to_keys)[to] = sorted[place];
            if (VALUE_BYTES) move_value(job.to_values, to, job.values, first + sources[place], VALUE_BYTES);
        }
    }
}
