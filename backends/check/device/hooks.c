/* What both kinds of checked code call, and what their other hooks share. */
#include "device.h"

#include <inttypes.h>

checker gw_check_checker;

/* ---- Sites ---- */

/* Whether `frame` returns into the kernel's own code. `base` is as gw_check_hooks.begin got it. */
static inline bool is_within(const gw_check_frame *frame, const gw_check_frame *base)
{
    return (uintptr_t)frame < (uintptr_t)frame->caller && (uintptr_t)frame->caller < (uintptr_t)base;
}

void gw_check_cache_site(checker *self, site *entry, uint64_t key, const gw_check_frame *frame)
{
    call_stack stack = {0};
    for (size_t i = 0; i < STACK_DEPTH && is_within(frame, self->base); i++, frame = frame->caller)
        stack.addresses[i] = frame->return_address - 1;
    *entry = (site){key, .region = &self->space.nowhere,
                    .number = gw_check_number_stack(&self->reports.sites, &stack)};
}

site *gw_check_site_at(checker *self, const gw_check_frame *frame)
{
    uint64_t key = 1;
    for (const gw_check_frame *at = frame; is_within(at, self->base); at = at->caller)
        key = mix(key, at->return_address);
    site *const entry = &self->site_cache[key >> (64 - SITE_CACHE_BITS)];
    if (entry->key != key) gw_check_cache_site(self, entry, key, frame);
    return entry;
}

/* ---- Accesses ---- */

void gw_check_settle_write(checker *self)
{
    held_write *const held = &self->held;
    region *const memory = held->memory;
    held->memory = NULL;
    self->least_steps = 1;
    const bool is_same = memcmp(held->before, memory->start + held->offset, held->bytes) == 0;
    gw_check_touch(&self->space, memory, held->offset, held->bytes, held->access,
                   is_same ? CHANGED_NOTHING : NO_EXCUSE);
}

/* An access that strays is reported for that, whatever it would have found. */
static bool would_swap(checker *self, const void *address, size_t bytes, uint64_t expected)
{
    if (bytes > sizeof expected) return true;
    region *const memory = gw_check_region_near(&self->space, address);
    if (memory ? !holds(memory, address, bytes) || !gw_check_open_region(&self->space, memory)
               : !gw_check_is_own_data(&self->space, address, ATOMIC_WRITE))
        return true;
    uint64_t value = 0;
    memcpy(&value, address, bytes);
    return value == expected;
}

gw_check_atomic gw_check_begin_atomic(checker *self, const gw_check_frame *frame, const void *address,
                                      size_t bytes, gw_check_atomic kind, uint64_t expected)
{
    if ((uintptr_t)address % bytes != 0) {
        gw_check_report_misaligned(&self->space, address, bytes, record_at(self, frame, PLAIN_READ));
        gw_check_abandon_task(&self->order); /* some processors trap */
    }
    return kind == GW_CHECK_CAS && !would_swap(self, address, bytes, expected) ? GW_CHECK_LOAD : kind;
}

void gw_check_end_atomic(checker *self, const region *memory, const void *address, gw_check_atomic kind)
{
    const bool in_shared = memory && is_shared(memory);
    if (kind != GW_CHECK_STORE && kind != GW_CHECK_STORE_RELEASE)
        gw_check_observe(&self->order, address, in_shared, kind == GW_CHECK_LOAD_ACQUIRE);
    if (atomic_writes(kind)) gw_check_publish(&self->order, address, in_shared, kind);
}

void gw_check_on_fence(bool is_device_wide)
{
    settle_any_write(&gw_check_checker);
    gw_check_fence(&gw_check_checker.order, is_device_wide);
}

void gw_check_on_bad_index(const gw_check_frame *frame, const gw_check_operation *operation, uintptr_t index)
{
    checker *const self = &gw_check_checker;
    finding *const found = gw_check_add_finding(&self->order, BAD_INDEX, 0,
                                                record_at(self, frame ? frame : OWN_FRAME, PLAIN_READ));
    if (!found) return;
    const unsigned type = operation->index_type->integer,
                   unused_bits = type >> 1 < 6 ? 64 - (1U << (type >> 1)) : 0;
    const uint64_t bits = (uint64_t)index << unused_bits;
    found->parties->action = "index";
    gw_check_add_detail(found, ", of %" PRId64 " into an array of type %s",
                        type & 1 ? (int64_t)bits >> unused_bits : (int64_t)(bits >> unused_bits),
                        operation->type->name);
}

/* ---- Items ---- */

void gw_check_report_exit(const gw_scalar_item *ids)
{
    checker *const self = &gw_check_checker;
    gw_cpu_fault *const fault = ids->group->fault;
    finding *const found = fault->failed ? gw_check_add_finding(&self->order, FAILED_ASSERT, 0,
                                                                record_at(self, OWN_FRAME, PLAIN_READ))
                                         : NULL;
    if (found) found->parties->action = "call";
    if (found)
        gw_check_add_detail(found, fault->line ? ", where assert(%s) failed" : ", which broke a rule: %s",
                            fault->expression);
    fault->failed = 0;
}

void gw_check_exit_item(const gw_scalar_item *ids)
{
    gw_check_report_exit(ids);
    gw_cpu_scalar_exit_item(ids);
}
