/* One access, in 64 bits: from the top, its time, its item's rank, its site and its kind.
 *
 * Work runs one task, one group and one item at a time. The time advances whenever order is created, so each
 * task, each group and each stretch between barriers is one span of it. A stamp is a record that holds only
 * a time; records and stamps compare as numbers. */
#ifndef GW_CHECK_RECORD_H
#define GW_CHECK_RECORD_H

#include <gridwork/descriptor.h>
#include <stdbool.h>

typedef uint64_t record;
typedef uint64_t stamp;

typedef enum access_kind { PLAIN_WRITE, PLAIN_READ, ATOMIC_READ, ATOMIC_WRITE } access_kind;

enum { KIND_BITS = 2, SITE_BITS = 16, RANK_BITS = 10 };
enum { SITE_SHIFT = KIND_BITS, RANK_SHIFT = SITE_SHIFT + SITE_BITS, TIME_SHIFT = RANK_SHIFT + RANK_BITS };
enum { MAX_ITEMS = GW_IMPL_MAX_GROUP_ITEMS, MAX_LANES = 64 };
_Static_assert(MAX_ITEMS == 1 << RANK_BITS, "a record holds any item's rank");

static inline access_kind kind_of(record access)
{
    return (access_kind)(access & ((1U << KIND_BITS) - 1));
}

static inline unsigned site_of(record access)
{
    return (unsigned)(access >> SITE_SHIFT) & ((1U << SITE_BITS) - 1);
}

static inline unsigned rank_of(record access)
{
    return (unsigned)(access >> RANK_SHIFT) & (MAX_ITEMS - 1);
}

static inline bool is_write(access_kind kind)
{
    return kind == PLAIN_WRITE || kind == ATOMIC_WRITE;
}

/* The kinds, as bits, that race with this one unless something orders them. */
static inline unsigned rivals_of(access_kind kind)
{
    return 1U << PLAIN_WRITE | (kind == PLAIN_WRITE    ? ~0U
                                : kind == PLAIN_READ   ? 1U << ATOMIC_WRITE
                                : kind == ATOMIC_WRITE ? 1U << PLAIN_READ
                                                       : 0);
}

#endif
