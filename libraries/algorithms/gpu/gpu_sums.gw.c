/* Reductions and scans for a GPU. The tree is climbed within each item's words, across a run of 32 items,
 * across a group's runs, and in a scan across the tiles too. Runs make it the same at either sub-group width.
 */
#include "../jobs.h"

#include <gridwork/kernel.h>

GW_TYPES(word, uint32_t, uint64_t);
#include "../words.h"

enum { OWN = ITEM_BYTES / sizeof(word), TILE = GROUP_ITEMS * OWN, RUN_LEVELS = 5 };

/* Gaps keep the items out of one another's banks when each reads its own words. */
#define STAGED(index) ((index) + (index) / (128 / (unsigned)sizeof(word)))

typedef struct run_tree {
    word total;
    word siblings[RUN_LEVELS]; /* of the caller's node at each level */
} run_tree;

GW_FUNC run_tree climb_run(word value, operation op)
{
    run_tree tree;
    GW_UNROLL(5)
    for (unsigned level = 0; level < RUN_LEVELS; level++) {
        tree.siblings[level] = gw_shuffle_xor(gw_fixed_size_group(RUN_ITEMS), value, 1U << level);
        value = combine(value, tree.siblings[level], op);
    }
    tree.total = value;
    return tree;
}

/* Gives what comes before the caller, from what comes before the run. */
GW_FUNC word descend_run(run_tree tree, word before, operation op)
{
    GW_UNROLL(5)
    for (unsigned level = RUN_LEVELS; level-- > 0;)
        before = gw_local_id(0) >> level & 1 ? combine(before, tree.siblings[level], op) : before;
    return before;
}

typedef struct tile_tree {
    word own[OWN]; /* each is the total of the largest node that ends there */
    run_tree items, runs;
} tile_tree;

GW_FUNC void climb_tile(tile_tree *tree, word *staged, sum_job job, uint64_t tile, operation op)
{
    GW_SHARED word run_totals[GROUP_RUNS];
    const unsigned item = gw_local_id(0), rank = item % RUN_ITEMS;
    const word *const in = (const word *)job.in + tile * TILE;
    const unsigned count = (unsigned)gw_min(job.count - tile * TILE, (uint64_t)TILE);
    GW_UNROLL(16)
    for (unsigned i = 0; i < OWN; i++) {
        const unsigned index = i * GROUP_ITEMS + item;
        tree->own[i] = index < count ? operand_of(in[index], op) : padding(op);
    }
    GW_UNROLL(16)
    for (unsigned i = 0; i < OWN; i++) staged[STAGED(i * GROUP_ITEMS + item)] = tree->own[i];
    gw_barrier();
    GW_UNROLL(16)
    for (unsigned i = 0; i < OWN; i++) tree->own[i] = staged[STAGED(item * OWN + i)];

    GW_UNROLL(4)
    for (unsigned span = 1; span < OWN; span *= 2) {
        GW_UNROLL(8)
        for (unsigned i = 2 * span - 1; i < OWN; i += 2 * span)
            tree->own[i] = combine(tree->own[i - span], tree->own[i], op);
    }
    tree->items = climb_run(tree->own[OWN - 1], op);
    if (rank == 0) run_totals[item / RUN_ITEMS] = tree->items.total;
    gw_barrier();
    tree->runs = climb_run(rank < GROUP_RUNS ? run_totals[rank] : padding(op), op);
}

GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) GW_PARAM(OP, 0, 1, 2, 3, 4) void gpu_reduce(sum_job job)
{
    const operation op = operation_of(job, OP);
    GW_SHARED word staged[STAGED(TILE)];
    tile_tree tree;
    climb_tile(&tree, staged, job, gw_group_id(0), op);
    if (gw_local_id(0) == 0) ((word *)job.out)[gw_group_id(0)] = result_of(tree.runs.total, op);
}

/* ---- Across the tiles. Each posts its total, and the last of 32 nodes posts their parent's ---- */

GW_FUNC uint64_t node_at(unsigned level, uint64_t index)
{
    GW_UNROLL(1)
    for (unsigned below = 0; below < level; below++) index += gw_num_groups(0) >> RUN_LEVELS * below;
    return index;
}

/* One run calls these two. */
GW_FUNC void post_totals(sum_job job, uint64_t index, word total, operation op)
{
    const unsigned rank = gw_local_id(0) % RUN_ITEMS, last = RUN_ITEMS - 1;
    for (unsigned level = 0;; level++, index /= RUN_ITEMS) {
        if (rank == 0) post(job, node_at(level, index), total);
        if (index % RUN_ITEMS != last) return;
        total = climb_run(rank < last ? await(job, node_at(level, index - last + rank)) : total, op).total;
    }
}

GW_FUNC word before_tile(sum_job job, uint64_t tile, operation op)
{
    const unsigned rank = gw_local_id(0) % RUN_ITEMS;
    word before = padding(op);
    GW_UNROLL(1)
    for (unsigned level = (64 - gw_leading_zeros(tile) + RUN_LEVELS - 1) / RUN_LEVELS; level-- > 0;) {
        const uint64_t index = tile >> RUN_LEVELS * level;
        const unsigned earlier = (unsigned)(index % RUN_ITEMS);
        const word total = rank < earlier ? await(job, node_at(level, index - earlier + rank)) : padding(op);
        before = gw_shuffle(gw_fixed_size_group(RUN_ITEMS), descend_run(climb_run(total, op), before, op),
                            earlier);
    }
    return before;
}

GW_KERNEL GW_GROUP_SIZE(GROUP_ITEMS) GW_PARAM(OP, 0, 1, 2, 3, 4) void gpu_scan(sum_job job)
{
    const operation op = operation_of(job, OP);
    GW_SHARED word staged[STAGED(TILE) + 1], edges[2];
    GW_SHARED uint64_t ticket;
    const unsigned item = gw_local_id(0), run = item / RUN_ITEMS;
    if (item == 0) ticket = take_ticket(job);
    gw_barrier();
    const uint64_t tile = ticket;
    tile_tree tree;
    climb_tile(&tree, staged, job, tile, op);

    if (run == 0) post_totals(job, tile, tree.runs.total, op);
    gw_barrier();
    /* An inclusive scan's last result is what comes before the next tile. */
    if (run <= job.is_inclusive) {
        const word edge = before_tile(job, tile + run, op);
        if (item % RUN_ITEMS == 0) edges[run] = edge;
    }
    gw_barrier();

    const word before_run =
        gw_shuffle(gw_fixed_size_group(RUN_ITEMS), descend_run(tree.runs, edges[0], op), run);
    tree.own[OWN - 1] = descend_run(tree.items, before_run, op);
    GW_UNROLL(4)
    for (unsigned span = OWN / 2; span > 0; span /= 2) {
        GW_UNROLL(8)
        for (unsigned i = 2 * span - 1; i < OWN; i += 2 * span) {
            const word left = tree.own[i - span];
            tree.own[i - span] = tree.own[i];
            tree.own[i] = combine(tree.own[i], left, op);
        }
    }
    GW_UNROLL(16)
    for (unsigned i = 0; i < OWN; i++) staged[STAGED(item * OWN + i)] = tree.own[i];
    if (item == 0 && job.is_inclusive) staged[STAGED(TILE)] = edges[1];
    gw_barrier();

    word *const out = (word *)job.out + tile * TILE;
    const unsigned count = (unsigned)gw_min(job.count - tile * TILE, (uint64_t)TILE);
    GW_UNROLL(16)
    for (unsigned i = 0; i < OWN; i++) {
        const unsigned index = i * GROUP_ITEMS + item;
        if (index < count) out[index] = result_of(staged[STAGED(index + job.is_inclusive)], op);
    }
    if (tile == 0 && item == 0 && !job.is_inclusive) out[0] = (word)job.identity;
}
