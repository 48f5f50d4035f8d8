/* The memory that kernels may touch (allocations, variables and shared memory), what is known of each byte,
 * and what is wrong with an access to it. This folder calls order/ and report/. */
#ifndef GW_CHECK_MEMORY_H
#define GW_CHECK_MEMORY_H

#include "../order/order.h"

#include <sys/queue.h>

typedef enum region_kind {
    DEVICE_MEMORY = GW_MEMORY_DEVICE,
    PINNED_MEMORY = GW_MEMORY_HOST,
    MANAGED_MEMORY = GW_MEMORY_MANAGED,
    DEVICE_VARIABLE,
    STATIC_SHARED,
    DYNAMIC_SHARED
} region_kind;

/* The bytes of a region that one chunk of cells stands for. */
enum { CHUNK_BYTES = 4096 };

/* A region is closed until a task first touches it. Closed device memory has no access rights, which is what
 * stops the host, and closed shared memory is no group's. */
typedef struct region {
    char *start;
    size_t reach; /* `bytes` where it is open and live, else 0 */
    size_t bytes;
    size_t capacity; /* the most that `bytes` can be */
    size_t margin;   /* on each side of the capacity; stray accesses do no harm there */
    region_kind kind;
    bool is_open, is_freed;
    bool is_all_written;
    bool is_aliased; /* by arguments of the running launch, of which one is GW_RESTRICT */
    /* What shadow.c knows of its contents. */
    unsigned char *written; /* a bit for each byte */
    struct cell **word_chunks, **byte_chunks;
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
    uint32_t crowd_count, member_count;
    uint32_t buckets[CROWD_BUCKETS];
    struct crowd {
        const struct cell *home;
        uint32_t next_in_bucket, first_member;
        uint32_t size;
        unsigned kinds; /* as bits */
    } crowds[MAX_CROWD_MEMBERS];
    record members[MAX_CROWD_MEMBERS];
    uint32_t next_member[MAX_CROWD_MEMBERS];
} crowd_pool;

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

/* Starts as zeros, but for `order` and `by_age`. */
typedef struct address_space {
    timeline *order;

    /* regions.c's */
    void *table; /* a tsearch tree, by address */
    TAILQ_HEAD(, region) by_age;
    region *open_lists[2]; /* of global and of shared memory */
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

    crowd_pool crowds;
    alias_log aliases;
} address_space;

/* ---- regions.c ---- */

/* Maps a region, for an allocation or for dynamic shared memory. NULL after gw_fail. */
region *gw_check_map_region(address_space *space, region_kind kind, size_t bytes);
/* Makes a region of memory that exists already, unless it is one. False after gw_fail. */
bool gw_check_adopt_region(address_space *space, region_kind kind, const char *name, void *start,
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
    uint32_t offset;
    const char *value;
} pointer_walk;

/* False after the last, and for a task that is no launch. */
bool gw_check_next_pointer(const task *work, pointer_walk *walk);
/* Of the running task's arguments that point into the region, the nearest to the offset; or NULL. */
const gw_argument *gw_check_argument_into(const address_space *space, const region *memory, ptrdiff_t offset);

/* ---- faults.c ---- */

/* Adds, say, ", at offset 8 of allocation 2 (argument 'out', 400 bytes)". */
void gw_check_add_location(const address_space *space, finding *found, const region *memory,
                           ptrdiff_t offset);
void gw_check_report_race(const address_space *space, const region *memory, size_t offset, record earlier,
                          record access);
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

/* ---- shadow.c ---- */

/* Reports the access's races, and remembers it. */
void gw_check_touch(address_space *space, region *memory, size_t offset, size_t bytes, record access);
/* Once nothing that has run can race any more. */
void gw_check_forget_crowds(crowd_pool *pool);

void gw_check_mark_written(const address_space *space, region *memory, size_t offset, size_t bytes);
/* As a copy does, the destination is written just where the source was. */
void gw_check_copy_marks(const address_space *space, region *to, size_t to_offset, const region *from,
                         size_t from_offset, size_t bytes);
/* Reports a read of bytes that were not, unless they may be a struct's padding. `is_block` means that the
 * read is not of one number. */
void gw_check_expect_written(const address_space *space, const region *memory, size_t start, size_t bytes,
                             bool is_block, record access);

#endif
