#include "shadow.h"

#include "aliases.h"
#include "budget.h"
#include "crowds.h"
#include "faults.h"
#include "order.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 4, CHUNK_BYTES = 4096 };
/* In a cell's `write`. */
enum { IS_SPLIT = 1, IS_CROWDED = 2, FLAGS = IS_SPLIT | IS_CROWDED };

/* ---- Cells ---- */

static size_t chunk_count(const region *memory)
{
    return memory->capacity / CHUNK_BYTES + 1;
}

static cell *add_chunk(const region *memory, cell ***chunks, size_t offset, size_t cell_bytes)
{
    if (!*chunks) *chunks = gw_check_take_sparse(chunk_count(memory) * sizeof(cell *));
    const size_t most = is_allocation(memory) ? memory->bytes : memory->capacity;
    const size_t left = most - offset / CHUNK_BYTES * CHUNK_BYTES,
                 bytes = left < CHUNK_BYTES ? left : CHUNK_BYTES;
    gw_check_spend(bytes);
    return (*chunks)[offset / CHUNK_BYTES] =
               gw_check_take((bytes + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES / cell_bytes * sizeof(cell));
}

static inline cell *cell_at(const region *memory, cell ***chunks, size_t offset, size_t cell_bytes)
{
    cell *chunk = *chunks ? (*chunks)[offset / CHUNK_BYTES] : NULL;
    if (!chunk) chunk = add_chunk(memory, chunks, offset, cell_bytes);
    return &chunk[offset % CHUNK_BYTES / cell_bytes];
}

static void drop_chunks(const region *memory, cell ***chunks)
{
    for (size_t i = 0; *chunks && i < chunk_count(memory); i++) free((*chunks)[i]);
    free(*chunks);
    *chunks = NULL;
}

void gw_check_drop_shadow(region *memory)
{
    drop_chunks(memory, &memory->word_chunks);
    drop_chunks(memory, &memory->byte_chunks);
    free(memory->written);
    memory->written = NULL;
}

/* ---- Races ---- */

/* Whether whatever would race with `earlier` also races with `later`, which is ordered after it. */
static inline bool stands_for(record later, record earlier, stamp floor)
{
    return earlier < floor || kind_of(earlier) == kind_of(later) || kind_of(earlier) == ATOMIC_READ;
}

/* Which of a cell's two others a third should replace, or -1. One of each kind is kept. Of one kind, the
 * earliest group's is kept, or else those of the lowest and highest ranks. A barrier or a sync of consecutive
 * items that orders those two orders all between. */
static inline int least_telling(const record others[2], record access)
{
    const int later = others[1] > others[0];
    if (kind_of(others[0]) != kind_of(others[1])) {
        const int weak = kind_of(others[1]) == ATOMIC_READ;
        return kind_of(others[weak]) == ATOMIC_READ && kind_of(access) != kind_of(others[!weak]) ? weak : -1;
    }
    if (kind_of(access) != kind_of(others[0])) return kind_of(access) == ATOMIC_READ ? -1 : later;
    if (others[!later] < gw_check_moment.group_start) return later;
    const int high = rank_of(others[1]) > rank_of(others[0]);
    return rank_of(access) > rank_of(others[high])    ? high
           : rank_of(access) < rank_of(others[!high]) ? !high
                                                      : -1;
}

static inline void touch_cell(cell *own, const region *memory, size_t offset, record access, stamp floor)
{
    const access_kind kind = kind_of(access);
    const record write = own->write & ~(record)FLAGS;
    if (memory->is_aliased) {
        gw_check_note_pair(memory, offset, write, access);
        for (int i = 0; i < 2; i++) gw_check_note_pair(memory, offset, own->others[i], access);
    }
    if (!precedes(write, floor)) gw_check_report_race(memory, offset, write, access);
    if (own->write & IS_CROWDED && !gw_check_meet_crowd(own, memory, offset, access, floor))
        own->write = write;

    int slot = -1;
    for (int i = 1; i >= 0; i--) {
        const record other = own->others[i];
        if (!precedes(other, floor)) {
            if (rivals_of(kind) >> kind_of(other) & 1) gw_check_report_race(memory, offset, other, access);
        } else if (stands_for(access, other, floor) && (slot < 0 || other >= floor)) {
            slot = i;
        }
    }
    if (kind == PLAIN_WRITE) {
        *own = (cell){.write = access};
        return;
    }
    if (slot < 0) {
        slot = least_telling(own->others, access);
        if (has_crowd_room() && gw_check_join_crowd(own, slot < 0 ? access : own->others[slot]))
            own->write |= IS_CROWDED;
    }
    if (slot >= 0) own->others[slot] = access;
}

static void touch_bytes(region *memory, size_t offset, size_t bytes, record access, stamp floor)
{
    const size_t word_offset = offset / WORD_BYTES * WORD_BYTES;
    cell *const word = cell_at(memory, &memory->word_chunks, word_offset, WORD_BYTES);
    cell *const parts = cell_at(memory, &memory->byte_chunks, word_offset, 1);
    for (size_t i = 0; !(word->write & IS_SPLIT) && i < WORD_BYTES; i++)
        parts[i] = (cell){word->write & ~(record)FLAGS, {word->others[0], word->others[1]}};
    word->write = IS_SPLIT;
    for (size_t at = offset; at < offset + bytes; at++)
        touch_cell(&parts[at - word_offset], memory, at, access, floor);
}

void gw_check_touch(region *memory, size_t offset, size_t bytes, record access)
{
    const stamp floor = is_shared(memory) ? gw_check_moment.barrier : gw_check_moment.horizon;
    for (const size_t end = offset + bytes; offset < end;) {
        const size_t word_end = offset / WORD_BYTES * WORD_BYTES + WORD_BYTES,
                     next = word_end < end ? word_end : end;
        cell *const word = cell_at(memory, &memory->word_chunks, offset, WORD_BYTES);
        if (next - offset == WORD_BYTES && !(word->write & IS_SPLIT))
            touch_cell(word, memory, offset, access, floor);
        else
            touch_bytes(memory, offset, next - offset, access, floor);
        offset = next;
    }
}
