/* One pass of a stable radix sort of 32-bit keys with values, on the digit at bit `shift`. Each group takes a
 * tile of keys. `table` has a row for each digit and a column for each tile. */
#include <gridwork/kernel.h>

#include "radix_sort.h"

GW_FUNC uint32_t digit_of(uint32_t key, uint32_t shift)
{
    return (key >> shift) % DIGITS;
}

GW_KERNEL GW_GROUP_SIZE(DIGITS) void count_digits(uint32_t count, const uint32_t *keys, uint32_t shift,
                                                  uint32_t *table)
{
    GW_SHARED uint32_t counts[DIGITS];
    const uint32_t local = gw_local_id(0), tile = gw_group_id(0);
    counts[local] = 0;
    gw_barrier();
    for (uint32_t step = 0; step < SORT_TILE; step += DIGITS) {
        const uint32_t i = tile * SORT_TILE + step + local;
        if (i < count) gw_atomic_add(&counts[digit_of(keys[i], shift)], 1u);
    }
    gw_barrier();
    table[local * gw_num_groups(0) + tile] = counts[local];
}

/* One group for each digit turns its row's counts into offsets, and reports the row's sum. */
GW_KERNEL GW_GROUP_SIZE(DIGITS) void scan_rows(uint32_t tiles, uint32_t *table, uint32_t *digit_counts)
{
    const gw_group group = gw_this_group();
    uint32_t *row = table + (size_t)gw_group_id(0) * tiles;
    uint32_t carry = 0;
    for (uint32_t first = 0; first < tiles; first += DIGITS) {
        const uint32_t tile = first + gw_rank(group);
        const uint32_t own = tile < tiles ? row[tile] : 0;
        const uint32_t through = carry + gw_scan_inclusive(group, own, GW_ADD);
        if (tile < tiles) row[tile] = through - own;
        carry = gw_broadcast(group, through, DIGITS - 1);
    }
    if (gw_rank(group) == 0) digit_counts[gw_group_id(0)] = carry;
}

/* The ranks that hold a key with the same digit as the caller's: one ballot for each bit. */
GW_FUNC uint64_t match_digit(gw_group subgroup, bool has_key, uint32_t digit)
{
    uint64_t same = gw_ballot(subgroup, has_key);
    for (uint32_t bit = 0; bit < DIGIT_BITS; bit++) {
        const bool is_set = ((digit >> bit) & 1) != 0;
        const uint64_t with_bit = gw_ballot(subgroup, is_set);
        same &= is_set ? with_bit : ~with_bit;
    }
    return same;
}

GW_KERNEL GW_GROUP_SIZE(DIGITS) void scatter(uint32_t count, const uint32_t *GW_RESTRICT keys,
                                             const uint32_t *GW_RESTRICT values, uint32_t shift,
                                             const uint32_t *GW_RESTRICT table,
                                             const uint32_t *GW_RESTRICT digit_counts,
                                             uint32_t *GW_RESTRICT sorted_keys,
                                             uint32_t *GW_RESTRICT sorted_values)
{
    /* For each sub-group and digit: first how many keys there are, then where they go. */
    GW_SHARED uint32_t slots[DIGITS / GW_MIN_SUBGROUP_SIZE][DIGITS];
    const gw_group subgroup = gw_this_subgroup();
    const uint32_t local = gw_local_id(0), tile = gw_group_id(0);
    const uint64_t lower_ranks = ((uint64_t)1 << gw_rank(subgroup)) - 1;

    /* Item d keeps the position of this tile's next key with digit d. */
    uint32_t next = gw_scan_exclusive(gw_this_group(), digit_counts[local], GW_ADD);
    next += table[local * gw_num_groups(0) + tile];

    for (uint32_t step = 0; step < SORT_TILE; step += DIGITS) {
        for (unsigned s = 0; s < gw_num_subgroups(); s++) slots[s][local] = 0;
        gw_barrier();

        const uint32_t i = tile * SORT_TILE + step + local;
        const bool has_key = i < count;
        const uint32_t key = has_key ? keys[i] : 0, digit = digit_of(key, shift);
        const uint64_t same = match_digit(subgroup, has_key, digit);
        const uint32_t rank = (uint32_t)gw_popcount(same & lower_ranks);
        if (has_key && rank == 0) slots[gw_subgroup_id()][digit] = (uint32_t)gw_popcount(same);
        gw_barrier();

        for (unsigned s = 0; s < gw_num_subgroups(); s++) {
            const uint32_t keys_here = slots[s][local];
            slots[s][local] = next;
            next += keys_here;
        }
        gw_barrier();

        if (has_key) {
            const uint32_t position = slots[gw_subgroup_id()][digit] + rank;
            sorted_keys[position] = key;
            sorted_values[position] = values[i];
        }
        gw_barrier();
    }
}
