/* Numbers the places where accesses and meetings happen. A site is a whole chain of calls, so a helper has
 * one for each of its callers. */
#ifndef GW_CHECK_SITES_H
#define GW_CHECK_SITES_H

#include "lines.h"
#include "record.h"

#include <gridwork/kernel/check_abi.h>

typedef struct site {
    uint64_t key;
    struct region *region; /* of its latest access; never NULL */
    record number;         /* already shifted to its place in a record */
} site;

enum { SITE_CACHE_BITS = 12 };
extern site gw_check_site_cache[1 << SITE_CACHE_BITS];

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    return (hash + value) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Whether `frame` returns into the kernel's own code. `base` is as gw_check_hooks.begin got it. */
static inline bool is_within(const gw_check_frame *frame, const gw_check_frame *base)
{
    return (uintptr_t)frame < (uintptr_t)frame->caller && (uintptr_t)frame->caller < (uintptr_t)base;
}

void gw_check_cache_site(site *entry, uint64_t key, const gw_check_frame *frame, const gw_check_frame *base);

/* Valid until the next call. */
static inline site *site_at(const gw_check_frame *frame, const gw_check_frame *base)
{
    uint64_t key = 1;
    for (const gw_check_frame *at = frame; is_within(at, base); at = at->caller)
        key = mix(key, at->return_address);
    site *const entry = &gw_check_site_cache[key >> (64 - SITE_CACHE_BITS)];
    if (entry->key != key) gw_check_cache_site(entry, key, frame, base);
    return entry;
}

/* Gives a site's `number`. */
record gw_check_number_stack(const call_stack *stack);
/* Takes what site_of gives. */
const call_stack *gw_check_stack_of(unsigned site_number);

#endif
