/* Finds memory that is written, and that both a GW_RESTRICT argument and another reach.
 *
 * An access does not say which pointer it came from. A site is taken to use the nearest argument at or below
 * the lowest address that it touches, and no site writes through a pointer to const. */
#include "memory.h"

static bool is_pointer_into(const pointer_walk *walk, const region *memory)
{
    return walk->argument->flags & GW_ARGUMENT_POINTER && holds(memory, walk->value, 1);
}

static bool could_break_promise(const pointer_walk *a, const pointer_walk *b)
{
    return a->argument != b->argument && a->argument->flags & GW_ARGUMENT_RESTRICT &&
           !(a->argument->flags & b->argument->flags & GW_ARGUMENT_CONST);
}

void gw_check_begin_aliases(address_space *space)
{
    space->aliases.pair_count = 0;
    for (pointer_walk a = {0}; gw_check_next_pointer(space->order->running, &a);) {
        region *const memory = gw_check_region_near(space, a.value);
        for (pointer_walk b = {0}; memory && gw_check_next_pointer(space->order->running, &b);)
            memory->is_aliased |= could_break_promise(&a, &b) && is_pointer_into(&b, memory);
    }
}

void gw_check_note_pair(address_space *space, const region *memory, size_t offset, record earlier,
                        record access)
{
    alias_log *const log = &space->aliases;
    const stamp task_start = space->order->task_start;
    const unsigned own = site_of(access);
    if (log->lowest[own].task_start != task_start || offset < log->lowest[own].offset)
        log->lowest[own].task_start = task_start, log->lowest[own].offset = offset;
    if (earlier < task_start || site_of(earlier) == own ||
        !(is_write(kind_of(earlier)) || is_write(kind_of(access))))
        return;

    struct pair *known = log->pairs;
    while (known < log->pairs + log->pair_count && (site_of(known->earlier) != site_of(earlier) ||
                                                    site_of(known->access) != own || known->memory != memory))
        known++;
    if (known == log->pairs + MAX_PAIRS) return;
    if (known == log->pairs + log->pair_count)
        log->pair_count++;
    else if (offset <= known->offset)
        return;
    *known = (struct pair){earlier, access, memory, offset};
}

static bool can_make(const address_space *space, const pointer_walk *walk, const region *memory,
                     record access)
{
    return is_pointer_into(walk, memory) &&
           (size_t)offset_in(memory, walk->value) <= space->aliases.lowest[site_of(access)].offset &&
           !(is_write(kind_of(access)) && walk->argument->flags & GW_ARGUMENT_CONST);
}

/* Arguments that are equal are equally likely. */
static bool is_likely_source(const address_space *space, const pointer_walk *walk, const region *memory,
                             record access)
{
    for (pointer_walk other = {0}; gw_check_next_pointer(space->order->running, &other);)
        if (can_make(space, &other, memory, access) && (uintptr_t)other.value > (uintptr_t)walk->value)
            return false;
    return can_make(space, walk, memory, access);
}

static void judge(const address_space *space, const struct pair *both)
{
    for (pointer_walk a = {0}; gw_check_next_pointer(space->order->running, &a);) {
        if (!is_likely_source(space, &a, both->memory, both->earlier)) continue;
        for (pointer_walk b = {0}; gw_check_next_pointer(space->order->running, &b);) {
            if (!is_likely_source(space, &b, both->memory, both->access)) continue;
            if (!could_break_promise(&a, &b) && !could_break_promise(&b, &a)) continue;
            finding *const found =
                gw_check_add_finding(space->order, BROKEN_RESTRICT, both->earlier, both->access);
            if (!found) return;
            gw_check_add_detail(found, ", where arguments '%s' and '%s' overlap", a.argument->name,
                                b.argument->name);
            gw_check_add_location(space, found, both->memory, (ptrdiff_t)both->offset);
        }
    }
}

void gw_check_end_aliases(const address_space *space)
{
    for (size_t i = 0; i < space->aliases.pair_count; i++) judge(space, &space->aliases.pairs[i]);
    for (pointer_walk walk = {0}; gw_check_next_pointer(space->order->running, &walk);) {
        region *const memory = gw_check_region_near(space, walk.value);
        if (memory) memory->is_aliased = false;
    }
}
