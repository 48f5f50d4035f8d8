/* The memory that kernels may touch (allocations, variables and shared memory), what is known of each byte,
 * and what is wrong with an access to it. This folder calls order/ and report/. */
#ifndef GW_CHECK_MEMORY_H
#define GW_CHECK_MEMORY_H

#include "../order/order.h"

#include <string.h>
#include <sys/queue.h>

typedef enum region_kind {
    DEVICE_MEMORY = GW_MEMORY_DEVICE,
    PINNED_MEMORY = GW_MEMORY_HOST,
    MANAGED_MEMORY = GW_MEMORY_MANAGED,
    DEVICE_VARIABLE,
    CONSTANT_DATA, /* which nothing writes, and so has no shadow */
    STATIC_SHARED,
    DYNAMIC_SHARED
} region_kind;

/* Stands for an aligned word, or where accesses have been narrower, for two bytes or one. */
typedef struct cell {
    record write; /* the latest plain one; its kind's bits hold IS_CROWDED */
    /* Reads and atomics since then; or a write that raced with it, and stored the same. */
    record others[2];
} cell;

enum { IS_CROWDED = 1, WORD_BYTES = 4, CHUNK_BYTES = 256, BLOCK_CELLS = 64 };

/* The cells for CHUNK_BYTES of a region. */
typedef struct chunk {
    cell *blocks[CHUNK_BYTES / BLOCK_CELLS];
    uint8_t cell_bytes; /* zero until it is first touched, and while it is packed */
    uint8_t packed_cell_bytes, thaws;
    bool is_hot;
    unsigned char *packed;
    TAILQ_ENTRY(chunk) link;
} chunk;

/* A region is closed until a task first touches it. Closed device memory has no access rights, which is what
 * stops the host, and closed shared memory is no group's. */
typedef struct region {
    char *start;
    size_t reach; /* `bytes` where it is open and live, else 0 */
    /* As that, for reads and for writes, once there is nothing to do for them but to touch cells. */
    size_t quick_reach[2];
    size_t bytes;
    size_t capacity; /* the most that `bytes` can be */
    size_t margin;   /* on each side of the capacity; stray accesses do no harm there */
    region_kind kind;
    bool is_open, is_freed;
    bool is_read_only; /* to kernels */
    bool is_all_written;
    /* The running launch does not write it, and no other work can race with that, so reads need no records.
     */
    bool is_only_read;
    bool is_aliased;        /* by arguments of the running launch, of which one is GW_RESTRICT */
    unsigned char *written; /* a bit for each byte */
    size_t written_start;   /* so many of the first are known to be set */
    stamp last_unwritten;   /* when a kernel last cleared any */
    chunk *chunks;
    struct backup *backup; /* during a rehearsal */
    /* Where the running group has stored values that are not defined, in shared memory. */
    struct {
        size_t first, end;
        record store;
        gw_check_state state;
    } spoiled;
    unsigned number; /* of an allocation */
    const char *name;
    call_stack allocated_by, freed_by;
    struct region *next_open, *next_freed;
    TAILQ_ENTRY(region) link;
} region;

static inline bool is_shared(const region *memory)
{
    return memory->kind >= STATIC_SHARED;
}

static inline bool is_allocation(const region *memory)
{
    return memory->kind < DEVICE_VARIABLE;
}

static inline bool keeps_host_out(const region *memory)
{
    return memory->kind == DEVICE_MEMORY || memory->is_freed;
}

/* Negative before the start. */
static inline ptrdiff_t offset_in(const region *memory, const void *address)
{
    return (ptrdiff_t)((uintptr_t)address - (uintptr_t)memory->start);
}

static inline bool holds(const region *memory, const void *address, size_t bytes)
{
    const size_t offset = (size_t)offset_in(memory, address);
    return offset < memory->bytes && bytes <= memory->bytes - offset;
}

static inline size_t chunk_count(const region *memory)
{
    return memory->capacity / CHUNK_BYTES + 1;
}

/* Of `written`, with room for a wide load at the end. */
static inline size_t marks_bytes(size_t bytes)
{
    return bytes / 8 + sizeof(uint64_t);
}

/* ---- The state ---- */

typedef struct extent {
    uintptr_t start, bytes;
} extent;

enum { CROWD_BUCKETS = 1 << 15, MAX_CROWD_MEMBERS = 1 << 18, MAX_PAIRS = 256 };

/* The reads and atomics that a cell of the shadow has no room for. Links are indices plus one, so that zero
 * ends a list. */
typedef struct crowd_pool {
    bool is_needed; /* false in a task in which only barriers make order, and which no other can race with */
    uint32_t crowd_count, member_count;
    uint32_t buckets[CROWD_BUCKETS];
    struct crowd {
        const void *home; /* the first byte that the cell stands for */
        uint32_t next_in_bucket, first_member;
        uint32_t size;
        unsigned kinds; /* as bits */
    } crowds[MAX_CROWD_MEMBERS];
    record members[MAX_CROWD_MEMBERS];
    uint32_t next_member[MAX_CROWD_MEMBERS];
} crowd_pool;

typedef struct cell_store {
    TAILQ_HEAD(chunk_list, chunk) hot, settled; /* the first may be packed, the oldest first */
    size_t hot_bytes, narrow_bytes;
    void **slabs;
    size_t slab_count, blocks_dealt;
    void *free_blocks;
} cell_store;

/* What the running launch has done in regions that are aliased. */
typedef struct alias_log {
    size_t pair_count;
    /* Two sites that touched the same bytes, at the highest offset where they did. */
    struct pair {
        record earlier, access;
        const region *memory;
        size_t offset;
    } pairs[MAX_PAIRS];
    struct {
        stamp task_start;
        size_t offset;
    } lowest[MAX_SITES];
} alias_log;

/* Starts as zeros, but for `order` and the heads of lists. */
typedef struct address_space {
    timeline *order;

    /* regions.c's */
    void *table;                 /* a tsearch tree, by address */
    TAILQ_HEAD(, region) by_age; /* all but those in quarantine */
    region *open_lists[2];       /* of global and of shared memory */
    region *spare;
    struct {
        region *oldest, *newest;
        size_t count;
    } quarantine;
    uint64_t live_bytes;
    unsigned allocation_count;
    /* Holds nothing. A pointer to any other region stays valid too, though it may come to mean a new one. */
    region nowhere;

    /* These two start afresh with each task. */
    extent constants; /* the latest segment that was found to hold the kernel's */
    uint32_t strays;
    extent grid_words; /* of the running launch, if it is cooperative */

    struct backup *backups;
    cell_store cells;
    crowd_pool crowds;
    alias_log aliases;
} address_space;

/* ---- cells.c ---- */

/* The chunk for that offset, with cells of at most `cell_bytes`. Any other chunk may get packed. */
chunk *gw_check_ready_chunk(address_space *space, region *memory, size_t offset, size_t cell_bytes);
/* Once nothing that has run can race any more. */
void gw_check_forget_cells(cell_store *store);
void gw_check_drop_cells(cell_store *store, region *memory);

static inline cell *cell_in(const chunk *own, size_t offset, size_t cell_bytes)
{
    const size_t index = offset % CHUNK_BYTES / cell_bytes;
    return &own->blocks[index / BLOCK_CELLS][index % BLOCK_CELLS];
}

/* ---- regions.c ---- */

/* Maps a region, for an allocation or for dynamic shared memory. NULL after gw_fail. */
region *gw_check_map_region(address_space *space, region_kind kind, size_t bytes);
/* Makes a region of memory that exists already, unless it is one. NULL after gw_fail. */
region *gw_check_adopt_region(address_space *space, region_kind kind, const char *name, void *start,
                              size_t bytes, size_t margin);
/* From now on any access is a use after free. */
void gw_check_retire_region(address_space *space, region *memory, const call_stack *caller);
/* Gives back a retired region's memory. Its addresses stay out of use for a long while. */
void gw_check_release_region(address_space *space, region *memory);
/* False where the system refuses. */
bool gw_check_open_region(address_space *space, region *memory);
void gw_check_close_regions(address_space *space, bool shared_ones);

/* The region whose bytes or margins hold the address, or NULL. */
region *gw_check_region_near(const address_space *space, const void *address);
/* Whether the access stays within the region's bytes and margins. */
bool gw_check_is_harmless(const region *memory, const void *address, size_t bytes);
/* Whether the address is in the running kernel's constants, or in what its ids and arguments are read from.
 */
bool gw_check_is_own_data(address_space *space, const void *address, access_kind kind);

/* Visits the pointers among a launch's arguments. Starts as zeros. A struct may hold pointers, so each of its
 * words is taken as one. */
typedef struct pointer_walk {
    const gw_argument *argument;
    uint32_t offset; /* within that argument */
    const char *value;
} pointer_walk;

/* False after the last, and for a task that is no launch. */
bool gw_check_next_pointer(const task *work, pointer_walk *walk);
typedef struct region_set {
    bool is_all;
    size_t count;
    const region *members[GW_CHECK_TRACED_WORDS];
} region_set;

static inline bool is_among(const region_set *set, const region *memory)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->members[i] == memory) return true;
    return set->is_all;
}

/* The allocations that the running launch may write. */
region_set gw_check_find_outputs(const address_space *space);
/* Sets or clears `is_only_read` on the allocations that the running launch is given. The next access to any
 * global region is then checked in full. */
void gw_check_mark_inputs(const address_space *space, bool is_starting);
/* Of the running task's arguments that point into the region, the nearest to the offset; or NULL. */
const gw_argument *gw_check_argument_into(const address_space *space, const region *memory, ptrdiff_t offset);

/* ---- faults.c ---- */

/* Of one task. A loop that waits for a value out of bounds would never end. */
enum { MAX_STRAYS = 1 << 20 };

/* Adds, say, ", at offset 8 of allocation 2 (argument 'out', 400 bytes)". */
void gw_check_add_location(const address_space *space, finding *found, const region *memory,
                           ptrdiff_t offset);
/* `kind` is RACE, or a warning of one. */
void gw_check_report_race(const address_space *space, finding_kind kind, const region *memory, size_t offset,
                          record earlier, record access);
/* Of an access that was meant for `memory`, which may be NULL. */
void gw_check_report_stray(const address_space *space, finding_kind kind, const region *memory,
                           const void *address, size_t bytes, record access);
void gw_check_report_unwritten(const address_space *space, const region *memory, size_t offset,
                               record access);
void gw_check_report_misaligned(const address_space *space, const void *address, size_t alignment,
                                record access);
void gw_check_report_leaks(const address_space *space);
/* The live region that holds all of the bytes, opened. NULL, after a report, where they stray into a margin
 * or into freed memory. Anywhere else the access could do harm, so the task is abandoned. */
region *gw_check_reach(address_space *space, const void *address, size_t bytes, record access);

/* ---- aliases.c ---- */

/* Sets `is_aliased` on the regions that the running launch could break a promise in. */
void gw_check_begin_aliases(address_space *space);
/* For such a region, with each record that the access finds in a cell. */
void gw_check_note_pair(address_space *space, const region *memory, size_t offset, record earlier,
                        record access);
void gw_check_end_aliases(const address_space *space);

/* ---- written.c ---- */

void gw_check_add_marks(const address_space *space, region *memory);
void gw_check_mark_written(const address_space *space, region *memory, size_t offset, size_t bytes);
/* Does nothing where the host may write unseen. */
void gw_check_mark_unwritten(const address_space *space, region *memory, size_t offset, size_t bytes);
/* As a copy does, the destination is written just where the source was. */
void gw_check_copy_marks(const address_space *space, region *to, size_t to_offset, const region *from,
                         size_t from_offset, size_t bytes);
/* How many bytes from the start have all been written, or fewer. */
size_t gw_check_written_start(region *memory);
/* The first offset from `offset` on whose byte is not as `is_written` says, or else `end`. */
size_t gw_check_end_of_run(const region *memory, size_t offset, size_t end, bool is_written);
/* The first offset in a read whose byte was not written and cannot be a struct's padding, or else its end.
 * `is_block` means that the read is not of one number. */
size_t gw_check_find_unwritten(const address_space *space, const region *memory, size_t start, size_t bytes,
                               bool is_block);

/* ---- backups.c ---- */

/* Keeps the bytes and the marks of a region that a rehearsal is about to write. */
void gw_check_back_up(address_space *space, region *memory);
void gw_check_restore_backups(address_space *space);

/* ---- shadow.c ---- */

/* What is known of an access beyond its record, and makes a mere warning of some races. */
typedef enum excuse { NO_EXCUSE, CHANGED_NOTHING, ONLY_SEEDS } excuse;

/* Reports the access's races, and remembers it. */
void gw_check_touch(address_space *space, region *memory, size_t offset, size_t bytes, record access,
                    excuse known);
/* Whether a write there would race with a plain one. */
bool gw_check_meets_write(address_space *space, region *memory, size_t offset);
/* Once nothing that has run can race any more. */
void gw_check_forget_crowds(crowd_pool *pool);

/* Most of the pool waits for a kernel that can have a use for it. */
enum { EAGER_CROWD_MEMBERS = 1 << 13 };

static inline bool has_crowd_room(const address_space *space)
{
    return space->crowds.is_needed &&
           space->crowds.member_count <
               (space->order->has_fine_order ? MAX_CROWD_MEMBERS : EAGER_CROWD_MEMBERS);
}

/* A stamp below which all that has touched the region is ordered. */
static inline stamp floor_of(const timeline *order, const region *memory)
{
    return is_shared(memory) ? order->barrier : order->horizon;
}

/* Does gw_check_touch()'s work for one cell, where the access races with nothing and that is plain to see.
 * Otherwise it changes nothing, and says so. */
bool gw_check_touch_plainly(const address_space *space, cell *own, record access, stamp floor);

#endif
