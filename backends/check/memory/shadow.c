/* For each byte, the accesses that a new one may race with. */
#include "memory.h"

/* ---- Crowds ----
 *
 * A cell's own two others suffice for barriers and for syncs of consecutive items. Ballot groups, fences and
 * events can order those two and not a third, so the rest are kept here, for as long as a fixed pool lasts.
 */

typedef struct crowd crowd;

/* One access may have to look through a whole crowd. */
enum { MAX_CROWD_SIZE = MAX_ITEMS };

static uint32_t *bucket_of(crowd_pool *pool, const void *home)
{
    return &pool->buckets[mix(0, (uintptr_t)home) / (UINT64_MAX / CROWD_BUCKETS + 1)];
}

static crowd *crowd_of(crowd_pool *pool, const void *home)
{
    uint32_t link = *bucket_of(pool, home);
    while (link && pool->crowds[link - 1].home != home) link = pool->crowds[link - 1].next_in_bucket;
    return link ? &pool->crowds[link - 1] : NULL;
}

/* Returns whether the access was kept. */
static bool join_crowd(crowd_pool *pool, const void *home, record access)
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
static bool meet_crowd(address_space *space, const void *home, const region *memory, size_t offset,
                       record access, stamp floor, bool agrees)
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
        if (races && !(agrees && kind_of(member) != ATOMIC_WRITE))
            gw_check_report_race(space, RACE, memory, offset, member, access);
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

/* Which of two others of its own kind an access should replace, or -1. The earliest group's is kept, or else
 * those of the lowest and highest ranks. A barrier or a sync of consecutive items that orders those two
 * orders all between; and where only barriers make order, any two items serve. */
static inline int least_telling_of_kind(const address_space *space, const record others[2], record access)
{
    const timeline *const order = space->order;
    if (others[0] >= order->now && others[1] >= order->now && rank_of(others[0]) == rank_of(others[1]))
        return 1;
    if (others[0] >= order->now && others[1] >= order->now && !space->crowds.is_needed) return -1;
    const int later = others[1] > others[0];
    if (others[!later] < order->group_start) return later;
    const int high = rank_of(others[1]) > rank_of(others[0]);
    return rank_of(access) > rank_of(others[high])    ? high
           : rank_of(access) < rank_of(others[!high]) ? !high
                                                      : -1;
}

/* Which of a cell's two others a third should replace, or -1. One of each kind is kept. */
static inline int least_telling(const address_space *space, const record others[2], record access)
{
    if (kind_of(others[0]) != kind_of(others[1])) {
        const int weak = kind_of(others[1]) == ATOMIC_READ;
        return kind_of(others[weak]) == ATOMIC_READ && kind_of(access) != kind_of(others[!weak]) ? weak : -1;
    }
    if (kind_of(access) == kind_of(others[0])) return least_telling_of_kind(space, others, access);
    return kind_of(access) == ATOMIC_READ ? -1 : others[1] > others[0];
}

bool gw_check_touch_plainly(const address_space *space, cell *own, record access, stamp floor)
{
    const timeline *const order = space->order;
    const access_kind kind = kind_of(access);
    const record write = own->write, first = own->others[0], second = own->others[1];
    if (!precedes_plainly(order, write, floor)) return false;
    if (kind == PLAIN_WRITE) {
        if (write & IS_CROWDED || !precedes_plainly(order, first, floor) ||
            !precedes_plainly(order, second, floor))
            return false;
        *own = (cell){.write = access};
        return true;
    }
    /* A crowd has no kind that the cell's own two lack, unless one of those has lapsed. */
    if (first < floor ? write & IS_CROWDED : kind_of(first) != kind) return false;
    if (second < floor ? write & IS_CROWDED : kind_of(second) != kind) return false;
    int slot = second >= floor && precedes_plainly(order, second, floor) ? 1
               : precedes_plainly(order, first, floor)                   ? 0
               : second < floor                                          ? 1
                                                                         : -1;
    if (slot < 0) {
        if (has_crowd_room(space) || may_precede_finely(order, first) || may_precede_finely(order, second))
            return false;
        slot = least_telling_of_kind(space, own->others, access);
    }
    if (slot >= 0) own->others[slot] = access;
    return true;
}

/* An access, as each of its cells sees it. */
typedef struct touch {
    const region *memory;
    size_t offset; /* of its first byte in the cell */
    const void *home;
    record access;
    stamp floor;
    excuse known;
} touch;

static record write_of(const cell *own)
{
    return own->write & ~(record)IS_CROWDED;
}

/* The earlier write that stored the same as the latest, if that is kept. */
static record twin_write_of(const cell *own, stamp floor)
{
    return kind_of(own->others[0]) == PLAIN_WRITE && own->others[0] >= floor ? own->others[0] : 0;
}

/* The earliest plain write that is not ordered before the running item, or zero. */
static record unordered_write(const timeline *order, const cell *own, stamp floor)
{
    const record twin = twin_write_of(own, floor);
    return !precedes(order, twin, floor) ? twin : !precedes(order, write_of(own), floor) ? write_of(own) : 0;
}

static void report_with(const address_space *space, finding_kind kind, const touch *made, record earlier)
{
    gw_check_report_race(space, kind, made->memory, made->offset, earlier, made->access);
}

/* Where writers agree, so do all who have read after any of them, whichever goes first. */
static void touch_to_write(address_space *space, cell *own, const touch *made)
{
    const record rival = unordered_write(space->order, own, made->floor);
    const bool agrees = rival && made->known == CHANGED_NOTHING;
    if (rival) report_with(space, agrees ? SAME_VALUE_STORES : RACE, made, rival);
    if (own->write & IS_CROWDED)
        meet_crowd(space, made->home, made->memory, made->offset, made->access, made->floor, agrees);
    for (int i = 1; i >= 0; i--) {
        const access_kind kind = kind_of(own->others[i]);
        if (kind != PLAIN_WRITE && (!agrees || kind == ATOMIC_WRITE) &&
            !precedes(space->order, own->others[i], made->floor))
            report_with(space, RACE, made, own->others[i]);
    }
    *own = (cell){made->access, {agrees ? rival : 0}};
}

static void touch_otherwise(address_space *space, cell *own, const touch *made)
{
    const timeline *const order = space->order;
    const access_kind kind = kind_of(made->access);
    const record twin = twin_write_of(own, made->floor), rival = unordered_write(order, own, made->floor);
    const bool is_vouched_for =
        twin && kind != ATOMIC_WRITE &&
        (precedes(order, twin, made->floor) || precedes(order, write_of(own), made->floor));
    if (rival && !is_vouched_for) report_with(space, RACE, made, rival);
    if (own->write & IS_CROWDED &&
        !meet_crowd(space, made->home, made->memory, made->offset, made->access, made->floor, false))
        own->write = write_of(own);

    int slot = -1;
    for (int i = 1; i >= (twin ? 1 : 0); i--) {
        const record other = own->others[i];
        if (!precedes(order, other, made->floor)) {
            if (rivals_of(kind) >> kind_of(other) & 1) report_with(space, RACE, made, other);
            if (made->known == ONLY_SEEDS && kind_of(other) == ATOMIC_WRITE)
                report_with(space, SEEDING_READ, made, other);
        } else if (stands_for(made->access, other, made->floor) &&
                   (slot < 0 || other >= made->floor || own->others[slot] < made->floor)) {
            slot = i;
        }
    }
    if (slot < 0) {
        slot = least_telling(space, own->others, made->access);
        if (has_crowd_room(space) &&
            join_crowd(&space->crowds, made->home, slot < 0 ? made->access : own->others[slot]))
            own->write |= IS_CROWDED;
    }
    if (slot >= 0) own->others[slot] = made->access;
}

void gw_check_touch(address_space *space, region *memory, size_t offset, size_t bytes, record access,
                    excuse known)
{
    touch made = {memory, .access = access, .floor = floor_of(space->order, memory), .known = known};
    for (const size_t end = offset + bytes; offset < end;) {
        const size_t chunk_end = offset / CHUNK_BYTES * CHUNK_BYTES + CHUNK_BYTES,
                     stop = chunk_end < end ? chunk_end : end;
        const size_t edges = offset | (stop == memory->bytes ? 0 : stop) | WORD_BYTES;
        const chunk *const own = gw_check_ready_chunk(space, memory, offset, edges & (0 - edges));
        const unsigned shift = own->cell_bytes / 2U;
        for (; offset < stop; offset += own->cell_bytes) {
            cell *const next = cell_in(own, offset % CHUNK_BYTES >> shift, 1);
            made.offset = offset, made.home = memory->start + offset;
            if (memory->is_aliased) {
                gw_check_note_pair(space, memory, offset, write_of(next), access);
                for (int i = 0; i < 2; i++)
                    gw_check_note_pair(space, memory, offset, next->others[i], access);
            }
            if (kind_of(access) == PLAIN_WRITE)
                touch_to_write(space, next, &made);
            else
                touch_otherwise(space, next, &made);
        }
    }
}

bool gw_check_meets_write(address_space *space, region *memory, size_t offset)
{
    if (!memory->chunks) return false;
    const chunk *const own = &memory->chunks[offset / CHUNK_BYTES];
    if (own->packed) gw_check_ready_chunk(space, memory, offset, WORD_BYTES);
    return own->cell_bytes && unordered_write(space->order, cell_in(own, offset, own->cell_bytes),
                                              floor_of(space->order, memory));
}
