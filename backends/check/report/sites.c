#include "sites.h"

#include "regions.h"

#include <string.h>

enum { MAX_SITES = 1 << SITE_BITS, SLOT_BITS = SITE_BITS + 1 };

site gw_check_site_cache[1 << SITE_CACHE_BITS];

/* Site 0 has no stack. It stands for all that come after the table is full. */
static call_stack stacks[MAX_SITES];
static unsigned stack_count = 1;
static uint16_t slots[1 << SLOT_BITS];

record gw_check_number_stack(const call_stack *stack)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < STACK_DEPTH; i++) hash = mix(hash, stack->addresses[i]);
    size_t slot = hash >> (64 - SLOT_BITS);
    while (slots[slot] && memcmp(&stacks[slots[slot]], stack, sizeof *stack) != 0)
        slot = (slot + 1) % (1 << SLOT_BITS);
    if (!slots[slot] && stack_count < MAX_SITES) {
        stacks[stack_count] = *stack;
        slots[slot] = (uint16_t)stack_count++;
    }
    return (record)slots[slot] << SITE_SHIFT;
}

void gw_check_cache_site(site *entry, uint64_t key, const gw_check_frame *frame, const gw_check_frame *base)
{
    call_stack stack = {0};
    for (size_t i = 0; i < STACK_DEPTH && is_within(frame, base); i++, frame = frame->caller)
        stack.addresses[i] = frame->return_address - 1;
    *entry = (site){key, &gw_check_nowhere, gw_check_number_stack(&stack)};
}

const call_stack *gw_check_stack_of(unsigned site_number)
{
    return &stacks[site_number];
}
