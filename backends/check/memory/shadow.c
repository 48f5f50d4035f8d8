/* For each byte, the accesses that a new one may race with, and whether it has been written. */
#include "memory.h"

#include <string.h>

enum { WORD_BYTES = 4 };

/* Stands for an aligned word, or for a byte of a word that has seen a narrower access. */
typedef struct cell {
    record write; /* the latest plain one; its kind's bits hold flags */
    record others[2];
} cell;

/* In a cell's `write`. */
enum { IS_SPLIT = 1, IS_CROWDED = 2, FLAGS = IS_SPLIT | IS_CROWDED };

/* ---- Cells ---- */

static cell *add_chunk(const address_space *space, const region *memory, cell ***chunks, size_t offset,
                       size_t cell_bytes)
{
    if (!*chunks) *chunks = gw_check_take_sparse(space->order, chunk_count(memory) * sizeof(cell *));
    const size_t most = is_allocation(memory) ? memory->bytes : memory->capacity;
    const size_t left = most - offset / CHUNK_BYTES * CHUNK_BYTES,
                 bytes = left < CHUNK_BYTES ? left : CHUNK_BYTES;
    gw_check_spend(space->order, bytes);
    return (*chunks)[offset / CHUNK_BYTES] = gw_check_take(
               space->order, (bytes + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES / cell_bytes * sizeof(cell));
}

static inline cell *cell_at(const address_space *space, const region *memory, cell ***chunks, size_t offset,
                            size_t cell_bytes)
{
    cell *chunk = *chunks ? (*chunks)[offset / CHUNK_BYTES] : NULL;
    if (!chunk) chunk = add_chunk(space, memory, chunks, offset, cell_bytes);
    return &chunk[offset % CHUNK_BYTES / cell_bytes];
}

/* ---- Crowds ----
 *
 * A cell's own two others suffice for barriers and for syncs of consecutive items. Ballot groups, fences and
 * events can order those two and not a third, so the rest are kept here, for as long as a fixed pool lasts.
 */

typedef struct crowd crowd;

/* Most of the pool waits for a kernel that can have a use for it. */
enum { EAGER_CROWD_MEMBERS = 1 << 13 };
/* One access may have to look through a whole crowd. */
enum { MAX_CROWD_SIZE = MAX_ITEMS };

static uint32_t *bucket_of(crowd_pool *pool, const cell *home)
{
    return &pool->buckets[(uintptr_t)home / sizeof *home % CROWD_BUCKETS];
}

static crowd *crowd_of(crowd_pool *pool, const cell *home)
{
    uint32_t link = *bucket_of(pool, home);
    while (link && pool->crowds[link - 1].home != home) link = pool->crowds[link - 1].next_in_bucket;
    return link ? &pool->crowds[link - 1] : NULL;
}

static inline bool has_crowd_room(const address_space *space)
{
    return space->crowds.member_count <
           (space->order->has_fine_order ? MAX_CROWD_MEMBERS : EAGER_CROWD_MEMBERS);
}

/* Returns whether the access was kept. */
static bool join_crowd(crowd_pool *pool, const cell *home, record access)
{
    crowd *own = crowd_of(pool, home);
    if (!own) {
        own = &pool->crowds[pool->crowd_count++];
        *own = (crowd){.home = home, .next_in_bucket = *bucket_of(pool, home)};
        *bucket_of(pool, home) = pool->crowd_count;
    }
    if (own->size == MAX_CROWD_SIZE) return false;
    if (own->size > 0 && pool->members[own->first_member - 1] == access) return true;
    pool->members[pool->member_count] = access;
    pool->next_member[pool->member_count] = own->first_member;
    own->first_member = ++pool->member_count;
    own->size++;
    own->kinds |= 1U << kind_of(access);
    return true;
}

/* Reports the access's races with the cell's crowd. Returns whether it still has one. */
static bool meet_crowd(address_space *space, const cell *home, const region *memory, size_t offset,
                       record access, stamp floor)
{
    crowd_pool *const pool = &space->crowds;
    crowd *const own = crowd_of(pool, home);
    if (!own) return false;
    const unsigned rivals = rivals_of(kind_of(access));
    if (!(own->kinds & rivals)) return own->size > 0;

    own->kinds = 0;
    for (uint32_t *link = &own->first_member; *link;) {
        const record member = pool->members[*link - 1];
        const bool races = rivals >> kind_of(member) & 1 && !precedes(space->order, member, floor);
        if (races) gw_check_report_race(space, memory, offset, member, access);
        if (races || member < floor || kind_of(access) == PLAIN_WRITE) {
            *link = pool->next_member[*link - 1];
            own->size--;
        } else {
            own->kinds |= 1U << kind_of(member);
            link = &pool->next_member[*link - 1];
        }
    }
    return own->size > 0;
}

void gw_check_forget_crowds(crowd_pool *pool)
{
    while (pool->crowd_count > 0) *bucket_of(pool, pool->crowds[--pool->crowd_count].home) = 0;
    pool->member_count = 0;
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
static inline int least_telling(const address_space *space, const record others[2], record access)
{
    const int later = others[1] > others[0];
    if (kind_of(others[0]) != kind_of(others[1])) {
        const int weak = kind_of(others[1]) == ATOMIC_READ;
        return kind_of(others[weak]) == ATOMIC_READ && kind_of(access) != kind_of(others[!weak]) ? weak : -1;
    }
    if (kind_of(access) != kind_of(others[0])) return kind_of(access) == ATOMIC_READ ? -1 : later;
    if (others[!later] < space->order->group_start) return later;
    const int high = rank_of(others[1]) > rank_of(others[0]);
    return rank_of(access) > rank_of(others[high])    ? high
           : rank_of(access) < rank_of(others[!high]) ? !high
                                                      : -1;
}

__attribute__((always_inline)) static inline void
touch_cell(address_space *space, cell *own, const region *memory, size_t offset, record access, stamp floor)
{
    const access_kind kind = kind_of(access);
    const record write = own->write & ~(record)FLAGS;
    if (memory->is_aliased) {
        gw_check_note_pair(space, memory, offset, write, access);
        for (int i = 0; i < 2; i++) gw_check_note_pair(space, memory, offset, own->others[i], access);
    }
    if (!precedes(space->order, write, floor)) gw_check_report_race(space, memory, offset, write, access);
    if (own->write & IS_CROWDED && !meet_crowd(space, own, memory, offset, access, floor)) own->write = write;

    int slot = -1;
    for (int i = 1; i >= 0; i--) {
        const record other = own->others[i];
        if (!precedes(space->order, other, floor)) {
            if (rivals_of(kind) >> kind_of(other) & 1)
                gw_check_report_race(space, memory, offset, other, access);
        } else if (stands_for(access, other, floor) && (slot < 0 || other >= floor)) {
            slot = i;
        }
    }
    if (kind == PLAIN_WRITE) {
        *own = (cell){.write = access};
        return;
    }
    if (slot < 0) {
        slot = least_telling(space, own->others, access);
        if (has_crowd_room(space) && join_crowd(&space->crowds, own, slot < 0 ? access : own->others[slot]))
            own->write |= IS_CROWDED;
    }
    if (slot >= 0) own->others[slot] = access;
}

/* Of one word, or of a part of one. */
__attribute__((always_inline)) static inline void
touch_word(address_space *space, region *memory, size_t offset, size_t bytes, record access, stamp floor)
{
    cell *const word = cell_at(space, memory, &memory->word_chunks, offset, WORD_BYTES);
    if (bytes == WORD_BYTES && !(word->write & IS_SPLIT)) {
        touch_cell(space, word, memory, offset, access, floor);
        return;
    }
    cell *const parts = cell_at(space, memory, &memory->byte_chunks, offset / WORD_BYTES * WORD_BYTES, 1);
    for (size_t i = 0; !(word->write & IS_SPLIT) && i < WORD_BYTES; i++)
        parts[i] = (cell){word->write & ~(record)FLAGS, {word->others[0], word->others[1]}};
    word->write = IS_SPLIT;
    for (size_t at = offset; at < offset + bytes; at++)
        touch_cell(space, &parts[at % WORD_BYTES], memory, at, access, floor);
}

void gw_check_touch(address_space *space, region *memory, size_t offset, size_t bytes, record access)
{
    const stamp floor = is_shared(memory) ? space->order->barrier : space->order->horizon;
    /* Most accesses lie within one word, and are quicker outside the loop. */
    if (bytes > 0 && bytes <= WORD_BYTES - offset % WORD_BYTES) {
        touch_word(space, memory, offset, bytes, access, floor);
        return;
    }
    for (const size_t end = offset + bytes; offset < end;) {
        const size_t word_end = offset / WORD_BYTES * WORD_BYTES + WORD_BYTES,
                     next = word_end < end ? word_end : end;
        touch_word(space, memory, offset, next - offset, access, floor);
        offset = next;
    }
}

/* ---- Which bytes have been written ---- */

static uint64_t load_marks(const region *memory, size_t offset)
{
    uint64_t marks;
    memcpy(&marks, memory->written + offset / 32 * 4, sizeof marks);
    return marks;
}

static uint32_t low_bits(size_t count)
{
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

/* Of at most 32 bytes: bit k is byte k. */
static uint32_t written_bytes(const region *memory, size_t offset, size_t bytes)
{
    if (memory->is_all_written) return low_bits(bytes);
    return memory->written ? (uint32_t)(load_marks(memory, offset) >> offset % 32) & low_bits(bytes) : 0;
}

static void store_marks(const address_space *space, region *memory, size_t offset, size_t bytes,
                        uint32_t written)
{
    if (!memory->written) memory->written = gw_check_take_sparse(space->order, marks_bytes(memory->capacity));
    const uint64_t marks = (load_marks(memory, offset) & ~((uint64_t)low_bits(bytes) << offset % 32)) |
                           (uint64_t)written << offset % 32;
    memcpy(memory->written + offset / 32 * 4, &marks, sizeof marks);
}

static size_t piece_of(size_t bytes)
{
    return bytes < 32 ? bytes : 32;
}

void gw_check_mark_written(const address_space *space, region *memory, size_t offset, size_t bytes)
{
    memory->is_all_written |= bytes == memory->bytes;
    for (size_t piece; !memory->is_all_written && (piece = piece_of(bytes)) > 0;
         offset += piece, bytes -= piece)
        store_marks(space, memory, offset, piece, low_bits(piece));
}

void gw_check_copy_marks(const address_space *space, region *to, size_t to_offset, const region *from,
                         size_t from_offset, size_t bytes)
{
    /* The host may write any other memory unseen. */
    if (!from || from->is_all_written || to->kind != DEVICE_MEMORY) {
        gw_check_mark_written(space, to, to_offset, bytes);
        return;
    }
    if (to->is_all_written) {
        to->is_all_written = false;
        store_marks(space, to, 0, 0, 0);
        memset(to->written, UINT8_MAX, marks_bytes(to->bytes));
    }
    for (size_t done = 0, piece; (piece = piece_of(bytes - done)) > 0; done += piece)
        store_marks(space, to, to_offset + done, piece, written_bytes(from, from_offset + done, piece));
}

/* ---- Reads of those that have not ---- */

/* The first offset from `offset` on whose byte is not as `is_written` says, or else `end`. */
static size_t end_of_run(const region *memory, size_t offset, size_t end, bool is_written)
{
    for (size_t piece; (piece = piece_of(end - offset)) > 0; offset += piece) {
        const uint32_t others = written_bytes(memory, offset, piece) ^ (is_written ? low_bits(piece) : 0);
        if (others) return offset + (size_t)__builtin_ctz(others);
    }
    return end;
}

/* Padding never starts a struct. It ends where the next member or the struct's end is aligned, and is shorter
 * than that alignment. */
static bool fits_padding(const char *start, size_t bytes, size_t first, size_t end)
{
    enum { LARGEST_NUMBER = 8 };
    const uintptr_t multiples = (uintptr_t)start | bytes | end | (bytes <= LARGEST_NUMBER ? bytes / 2 : 0);
    return first > 0 && end - first < (multiples & (0 - multiples));
}

/* A compiler loads a small struct that it knows to be aligned just as it does a number. */
static bool may_hold_structs(const address_space *space, const region *memory, size_t offset)
{
    const gw_argument *const argument = gw_check_argument_into(space, memory, (ptrdiff_t)offset);
    const gw_value *const pointer = argument ? argument->values : NULL;
    return !pointer || pointer->kind != GW_VALUE_POINTER || pointer->parts == 0 ||
           pointer[1].kind == GW_VALUE_STRUCT;
}

void gw_check_expect_written(const address_space *space, const region *memory, size_t start, size_t bytes,
                             bool is_block, record access)
{
    if (bytes <= 32 && written_bytes(memory, start, bytes) == low_bits(bytes)) return;
    const size_t end = start + bytes;
    for (size_t offset = start; (offset = end_of_run(memory, offset, end, true)) < end;) {
        const size_t gap_end = end_of_run(memory, offset, end, false);
        if (!fits_padding(memory->start + start, bytes, offset - start, gap_end - start) ||
            !(is_block || may_hold_structs(space, memory, start))) {
            gw_check_report_unwritten(space, memory, offset, access);
            return;
        }
        offset = gap_end;
    }
}
