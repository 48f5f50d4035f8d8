/* Where the cells of the shadow are kept.
 *
 * A cell is six times as large as a word, and 24 times as large as a byte. So chunks with narrow cells are
 * packed once they have gone cold, which loses nothing: neighbours' records mostly differ by the same few
 * amounts. */
#include "memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A slab is a huge page. */
enum { SLAB_BYTES = 2 * 1024 * 1024, BLOCK_BYTES = BLOCK_CELLS * sizeof(cell) };
/* Narrow cells that are not packed may take a slab, and so many times the data that all of them stand for. */
enum { HOT_RATIO = 2 };
/* Scattered accesses would unpack a chunk each, so one that comes back this often stays. */
enum { MOST_THAWS = 8 };

/* ---- Blocks ---- */

static cell *take_block(address_space *space, bool needs_zeros)
{
    cell_store *const store = &space->cells;
    void *block = store->free_blocks;
    if (block) {
        store->free_blocks = *(void **)block;
        return needs_zeros ? memset(block, 0, BLOCK_BYTES) : block;
    }
    const size_t slab = store->blocks_dealt / (SLAB_BYTES / BLOCK_BYTES);
    if (slab == store->slab_count) {
        store->slabs = gw_check_grow(space->order, (void *)store->slabs, slab, sizeof *store->slabs);
        store->slabs[slab] = gw_check_take_pages(space->order, SLAB_BYTES);
        store->slab_count++;
    }
    block = (char *)store->slabs[slab] + store->blocks_dealt++ % (SLAB_BYTES / BLOCK_BYTES) * BLOCK_BYTES;
    return needs_zeros ? memset(block, 0, BLOCK_BYTES) : block;
}

static size_t blocks_for(size_t cell_bytes)
{
    return CHUNK_BYTES / BLOCK_CELLS / cell_bytes;
}

static void give_back(cell_store *store, cell **blocks)
{
    for (size_t i = 0; i < blocks_for(1) && blocks[i]; i++) {
        *(void **)blocks[i] = store->free_blocks;
        store->free_blocks = blocks[i];
        blocks[i] = NULL;
    }
}

/* ---- Packing ----
 *
 * Each of a cell's three records in turn goes through all the cells. Records of different ages interleave, as
 * in pixels of which one colour is written, so each continues one of a few strands. A byte holds a
 * difference's number among the latest few, the strand, and a count of repeats. A new difference follows it.
 */

enum { RECORDS = sizeof(cell) / sizeof(record), NEW_STEP = 15, STRANDS = 4 };

static const uint8_t run_lengths[] = {1, 2, 8, 32};

typedef struct pack_state {
    record steps[NEW_STEP], ends[STRANDS];
    size_t added, started;
} pack_state;

static record *record_in(cell *const *blocks, size_t index, size_t which)
{
    cell *const own = &blocks[index / BLOCK_CELLS][index % BLOCK_CELLS];
    return which == 0 ? &own->write : &own->others[which - 1];
}

static size_t strand_for(pack_state *known, record next)
{
    size_t best = STRANDS;
    record least = 64 * TICK;
    for (size_t i = 0; i < STRANDS; i++) {
        const record gap = next > known->ends[i] ? next - known->ends[i] : known->ends[i] - next;
        if (gap < least) best = i, least = gap;
    }
    /* The first stays with the cells that have no record. */
    return next == 0 ? 0 : best % STRANDS ? best : 1 + known->started++ % (STRANDS - 1);
}

static unsigned char *put_run(unsigned char *end, pack_state *known, record step, size_t strand, size_t run)
{
    size_t number = 0;
    while (number < NEW_STEP && known->steps[number] != step) number++;
    *end++ = (unsigned char)(number << 4 | strand << 2 | run);
    known->ends[strand] += step * run_lengths[run];
    if (number < NEW_STEP) return end;
    known->steps[known->added++ % NEW_STEP] = step;
    return mempcpy(end, &step, sizeof step);
}

static void pack(address_space *space, chunk *own)
{
    unsigned char packed[(size_t)CHUNK_BYTES * RECORDS * (1 + sizeof(record))], *end = packed;
    const size_t count = CHUNK_BYTES / own->cell_bytes;
    pack_state known = {.added = 1};
    for (size_t which = 0; which < RECORDS; which++)
        for (size_t i = 0, run; i < count; i += run_lengths[run]) {
            const record first = *record_in(own->blocks, i, which);
            const size_t strand = strand_for(&known, first);
            const record step = first - known.ends[strand];
            size_t length = 1;
            for (run = COUNT_OF(run_lengths) - 1; length < run_lengths[run] && i + length < count; length++)
                if (*record_in(own->blocks, i + length, which) != first + length * step) break;
            while (run_lengths[run] > length) run--;
            end = put_run(end, &known, step, strand, run);
        }
    own->packed = memcpy(gw_check_take(space->order, (size_t)(end - packed)), packed, (size_t)(end - packed));
    own->packed_cell_bytes = own->cell_bytes;
    own->cell_bytes = 0;
    give_back(&space->cells, own->blocks);
}

static void unpack(address_space *space, chunk *own)
{
    const size_t count = CHUNK_BYTES / own->packed_cell_bytes;
    for (size_t i = 0; i < count / BLOCK_CELLS; i++) own->blocks[i] = take_block(space, false);
    const unsigned char *next = own->packed;
    pack_state known = {.added = 1};
    for (size_t which = 0; which < RECORDS; which++)
        for (size_t i = 0; i < count;) {
            const size_t number = *next >> 4, strand = *next >> 2 & 3U, end = i + run_lengths[*next & 3U];
            record *const step = &known.steps[number == NEW_STEP ? known.added++ % NEW_STEP : number];
            if (number == NEW_STEP) memcpy(step, next + 1, sizeof *step);
            next += number == NEW_STEP ? 1 + sizeof *step : 1;
            for (; i < end; i++) *record_in(own->blocks, i, which) = known.ends[strand] += *step;
        }
    free(own->packed);
    own->packed = NULL;
    own->cell_bytes = own->packed_cell_bytes;
    own->thaws++;
}

/* ---- Chunks ---- */

static size_t held_bytes(const chunk *own)
{
    return own->cell_bytes ? blocks_for(own->cell_bytes) * BLOCK_BYTES : 0;
}

static void unlist(cell_store *store, chunk *own)
{
    TAILQ_REMOVE(own->is_hot ? &store->hot : &store->settled, own, link);
    if (own->is_hot) store->hot_bytes -= held_bytes(own);
}

static void list(cell_store *store, chunk *own, bool is_hot)
{
    own->is_hot = is_hot;
    TAILQ_INSERT_TAIL(is_hot ? &store->hot : &store->settled, own, link);
    if (is_hot) store->hot_bytes += held_bytes(own);
}

static void settle(cell_store *store, chunk *own)
{
    unlist(store, own);
    list(store, own, false);
}

/* A crowd is known by its first byte, and stays with the cell that starts there. */
static void narrow(address_space *space, chunk *own, size_t cell_bytes)
{
    cell *blocks[COUNT_OF(own->blocks)] = {0};
    const size_t parts = own->cell_bytes / cell_bytes;
    for (size_t block = 0; block < blocks_for(cell_bytes); block++) {
        cell *part = blocks[block] = take_block(space, !parts);
        for (size_t i = block * BLOCK_CELLS; parts && i < (block + 1) * BLOCK_CELLS; i++, part++) {
            *part = own->blocks[i / parts / BLOCK_CELLS][i / parts % BLOCK_CELLS];
            if (i % parts) part->write &= ~(record)IS_CROWDED;
        }
    }
    give_back(&space->cells, own->blocks);
    memcpy((void *)own->blocks, (void *)blocks, sizeof blocks);
    if (cell_bytes < WORD_BYTES && (!parts || own->cell_bytes == WORD_BYTES))
        space->cells.narrow_bytes += CHUNK_BYTES;
    own->cell_bytes = (uint8_t)cell_bytes;
}

chunk *gw_check_ready_chunk(address_space *space, region *memory, size_t offset, size_t cell_bytes)
{
    cell_store *const store = &space->cells;
    if (!memory->chunks)
        memory->chunks = gw_check_take_sparse(space->order, chunk_count(memory) * sizeof *memory->chunks);
    chunk *const own = &memory->chunks[offset / CHUNK_BYTES];
    if (own->cell_bytes && own->cell_bytes <= cell_bytes) return own;

    /* Each chunk stays on a list throughout, as the task ends wherever memory runs out. */
    if (own->link.tqe_prev) unlist(store, own);
    list(store, own, false);
    while (store->hot_bytes > SLAB_BYTES + HOT_RATIO * store->narrow_bytes) {
        chunk *const coldest = TAILQ_FIRST(&store->hot);
        settle(store, coldest);
        pack(space, coldest);
    }
    if (own->packed) unpack(space, own);
    if (!own->cell_bytes || own->cell_bytes > cell_bytes) narrow(space, own, cell_bytes);
    if (own->cell_bytes < WORD_BYTES && own->thaws < MOST_THAWS) {
        unlist(store, own);
        list(store, own, true);
    }
    return own;
}

/* Of one region, or of all. */
static void drop_chunks(cell_store *store, const region *memory)
{
    struct chunk_list *const lists[] = {&store->hot, &store->settled};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (chunk *own = TAILQ_FIRST(lists[i]), *next; own; own = next) {
            next = TAILQ_NEXT(own, link);
            if (memory && (uintptr_t)own - (uintptr_t)memory->chunks >= chunk_count(memory) * sizeof *own)
                continue;
            unlist(store, own);
            if (memory) give_back(store, own->blocks);
            free(own->packed);
            *own = (chunk){0};
        }
}

void gw_check_forget_cells(cell_store *store)
{
    drop_chunks(store, NULL);
    store->free_blocks = NULL;
    store->blocks_dealt = store->narrow_bytes = 0;
}

void gw_check_drop_cells(cell_store *store, region *memory)
{
    if (!memory->chunks) return;
    drop_chunks(store, memory);
    free(memory->chunks);
    memory->chunks = NULL;
    if (!TAILQ_EMPTY(&store->hot) || !TAILQ_EMPTY(&store->settled)) return;
    gw_check_forget_cells(store);
    while (store->slab_count > 1) munmap(store->slabs[--store->slab_count], SLAB_BYTES);
}
