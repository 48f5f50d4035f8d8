/* Reductions and scans for a CPU. One item climbs a tile's tree two levels at a time, in loops that a
 * compiler can vectorise without changing their order. */
#include "../jobs.h"

#include <gridwork/kernel.h>
#include <string.h>

GW_TYPES(word, uint32_t, uint64_t);
#include "../words.h"

enum {
    QUADS = CPU_SUM_TILE / 4,
    STEP = 16,
    LINE_BYTES = 64,
    STEP_LINES = sizeof(word) * 4 * STEP / LINE_BYTES
};

/* For each node of a level, what it has of its four children. */
typedef struct level {
    word *total, *first, *first_two, *third;
} level;

/* LLVM leaves a loop alone that goes through one array at two strides, and takes all private data for one
 * array. So a tile's elements and every second level above them are private, and the rest are shared. */
typedef struct room {
    GW_ALIGN(LINE_BYTES) word levels[4 * (QUADS / 4 + QUADS / 64)], elements[CPU_SUM_TILE + 1];
} room;

GW_FUNC level level_of(room *own, size_t nodes)
{
    word *const shared = (word *)gw_dynamic_shared();
    word *const start = nodes == QUADS        ? shared
                        : nodes == QUADS / 4  ? own->levels
                        : nodes == QUADS / 16 ? shared + CPU_SUM_TILE
                        : nodes == QUADS / 64 ? own->levels + QUADS
                                              : shared + CPU_SUM_TILE + QUADS / 4;
    const level made = {start, start + nodes, start + 2 * nodes, start + 3 * nodes};
    return made;
}

GW_FUNC void join(level parents, size_t i, word a, word b, word c, word d, operation op, bool keeps_children)
{
    const word first_two = combine(a, b, op);
    parents.total[i] = combine(first_two, combine(c, d, op), op);
    if (keeps_children) parents.first[i] = a, parents.first_two[i] = first_two, parents.third[i] = c;
}

/* Asks for a step's worth of lines from the next stretch of the input. A core gets more out of memory from
 * several pages at once than from one after another. */
GW_FUNC void read_ahead(sum_job job, uint64_t index)
{
    enum { PAGE_BYTES = 4096, PAGES = 8, STRETCH_BYTES = PAGES * PAGE_BYTES };
    const uint64_t at = index * sizeof(word), next = (at / STRETCH_BYTES + 1) * STRETCH_BYTES;
    if (next + STRETCH_BYTES > job.count * sizeof(word)) return;
    for (size_t i = 0; i < STEP_LINES; i++) {
        const size_t line = at % STRETCH_BYTES / LINE_BYTES + i;
        __builtin_prefetch(
            (const char *)job.in + next + line % PAGES * PAGE_BYTES + line / PAGES * LINE_BYTES, 0, 2);
    }
}

GW_FUNC word climb(room *own, sum_job job, uint64_t tile, operation op, bool keeps_children)
{
    const uint64_t start = tile * CPU_SUM_TILE;
    const word *in = (const word *)job.in + start;
    if (job.count - start < CPU_SUM_TILE) {
        const word absent = result_of(padding(op), op);
        for (size_t i = 0; i < CPU_SUM_TILE; i++) own->elements[i] = absent;
        memcpy(own->elements, in, (job.count - start) * sizeof *in);
        in = own->elements;
    }
#define LEAF(k) operand_of(in[4 * i + (k)], op)
    for (size_t first = 0; first < QUADS; first += STEP) {
        if (!keeps_children) read_ahead(job, start + 4 * first);
        GW_UNROLL(1)
        for (size_t i = first; i < first + STEP; i++)
            join(level_of(own, QUADS), i, LEAF(0), LEAF(1), LEAF(2), LEAF(3), op, keeps_children);
    }
    GW_UNROLL(4)
    for (size_t nodes = QUADS / 4; nodes > 0; nodes /= 4) {
        const word *const below = level_of(own, 4 * nodes).total;
        GW_UNROLL(1)
        for (size_t i = 0; i < nodes; i++)
            join(level_of(own, nodes), i, below[4 * i], below[4 * i + 1], below[4 * i + 2], below[4 * i + 3],
                 op, keeps_children);
    }
    return *level_of(own, 1).total;
}

GW_KERNEL GW_GROUP_SIZE(1) GW_PARAM(OP, 0, 1, 2, 3, 4) void cpu_reduce(sum_job job)
{
    const operation op = operation_of(job, OP);
    room own;
    ((word *)job.out)[gw_group_id(0)] = result_of(climb(&own, job, gw_group_id(0), op, false), op);
}

/* Gives what comes before each child, from what comes before its parent. */
GW_FUNC void split(word *children, level parents, size_t first, size_t end, operation op)
{
    GW_UNROLL(1)
    for (size_t i = first; i < end; i++) {
        const word before = parents.total[i], half = combine(before, parents.first_two[i], op);
        children[4 * i] = before, children[4 * i + 1] = combine(before, parents.first[i], op);
        children[4 * i + 2] = half, children[4 * i + 3] = combine(half, parents.third[i], op);
    }
}

/* Each node's total gives way to what comes before it. An inclusive scan's last result is what comes `after`
 * the tile. */
GW_FUNC void descend(room *own, sum_job job, uint64_t tile, word before, word after, operation op)
{
    word *const out = (word *)job.out + tile * CPU_SUM_TILE;
    const size_t count = gw_min(job.count - tile * CPU_SUM_TILE, (uint64_t)CPU_SUM_TILE);
    *level_of(own, 1).total = before;
    GW_UNROLL(4)
    for (size_t nodes = 1; nodes < QUADS; nodes *= 4)
        split(level_of(own, 4 * nodes).total, level_of(own, nodes), 0, nodes, op);
    for (size_t first = 0; first < QUADS; first += STEP) {
        for (size_t line = 0; count == CPU_SUM_TILE && line < STEP_LINES; line++)
            __builtin_prefetch((const char *)(out + 4 * first) + line * LINE_BYTES, 0, 3);
        split(own->elements, level_of(own, QUADS), first, first + STEP, op);
    }
    own->elements[CPU_SUM_TILE] = after;
    for (size_t i = 0; i < count; i++) out[i] = result_of(own->elements[i + job.is_inclusive], op);
    if (tile == 0 && !job.is_inclusive) out[0] = (word)job.identity;
}

GW_FUNC word before_tile(sum_job job, uint64_t tile, operation op)
{
    word before = padding(op);
    for (uint64_t covered = 0; covered < tile;) {
        covered += (uint64_t)1 << 63 >> gw_leading_zeros(tile - covered) % 64;
        before = combine(before, await(job, covered - 1), op);
    }
    return before;
}

/* Each tile posts the largest node that ends with it. */
GW_KERNEL GW_GROUP_SIZE(1) GW_PARAM(OP, 0, 1, 2, 3, 4) void cpu_scan(sum_job job)
{
    const operation op = operation_of(job, OP);
    room own;
    const uint64_t first = take_ticket(job) * CPU_SCAN_TILES;
    const uint64_t end = gw_min(first + CPU_SCAN_TILES, (job.count - 1) / CPU_SUM_TILE + 1);
    for (uint64_t tile = first; tile < end; tile++) {
        word total = climb(&own, job, tile, op, false);
        for (uint64_t span = 1; tile & span; span *= 2) total = combine(await(job, tile - span), total, op);
        post(job, tile, total);
    }
    for (uint64_t tile = first; tile < end; tile++) {
        climb(&own, job, tile, op, true);
        descend(&own, job, tile, before_tile(job, tile, op), before_tile(job, tile + 1, op), op);
    }
}
