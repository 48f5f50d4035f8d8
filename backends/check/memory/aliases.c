#include "aliases.h"

#include "arguments.h"
#include "findings.h"
#include "order.h"

enum { MAX_PAIRS = 256 };

/* Two sites that touched the same bytes, at the highest offset where they did. */
typedef struct pair {
    record earlier, access;
    const region *memory;
    size_t offset;
} pair;

static pair pairs[MAX_PAIRS];
static size_t pair_count;
static struct {
    stamp task_start;
    size_t offset;
} lowest[1 << SITE_BITS];

static bool is_pointer_into(const pointer_walk *walk, const region *memory)
{
    return walk->argument->flags & GW_ARGUMENT_POINTER && holds(memory, walk->value, 1);
}

static bool could_break_promise(const pointer_walk *a, const pointer_walk *b)
{
    return a->argument != b->argument && a->argument->flags & GW_ARGUMENT_RESTRICT &&
           !(a->argument->flags & b->argument->flags & GW_ARGUMENT_CONST);
}

void gw_check_begin_aliases(void)
{
    pair_count = 0;
    for (pointer_walk a = {0}; gw_check_next_pointer(gw_check_task, &a);) {
        region *const memory = gw_check_region_near(a.value);
        for (pointer_walk b = {0}; memory && gw_check_next_pointer(gw_check_task, &b);)
            memory->is_aliased |= could_break_promise(&a, &b) && is_pointer_into(&b, memory);
    }
}

void gw_check_note_pair(const region *memory, size_t offset, record earlier, record access)
{
    const stamp task_start = gw_check_moment.task_start;
    const unsigned own = site_of(access);
    if (lowest[own].task_start != task_start || offset < lowest[own].offset)
        lowest[own].task_start = task_start, lowest[own].offset = offset;
    if (earlier < task_start || site_of(earlier) == own ||
        !(is_write(kind_of(earlier)) || is_write(kind_of(access))))
        return;

    pair *known = pairs;
    while (known < pairs + pair_count && (site_of(known->earlier) != site_of(earlier) ||
                                          site_of(known->access) != own || known->memory != memory))
        known++;
    if (known == pairs + MAX_PAIRS) return;
    if (known == pairs + pair_count)
        pair_count++;
    else if (offset <= known->offset)
        return;
    *known = (pair){earlier, access, memory, offset};
}

static bool can_make(const pointer_walk *walk, const region *memory, record access)
{
    return is_pointer_into(walk, memory) &&
           (size_t)offset_in(memory, walk->value) <= lowest[site_of(access)].offset &&
           !(is_write(kind_of(access)) && walk->argument->flags & GW_ARGUMENT_CONST);
}

/* Arguments that are equal are equally likely. */
static bool is_likely_source(const pointer_walk *walk, const region *memory, record access)
{
    for (pointer_walk other = {0}; gw_check_next_pointer(gw_check_task, &other);)
        if (can_make(&other, memory, access) && (uintptr_t)other.value > (uintptr_t)walk->value) return false;
    return can_make(walk, memory, access);
}

static void judge(const pair *both)
{
    for (pointer_walk a = {0}; gw_check_next_pointer(gw_check_task, &a);) {
        if (!is_likely_source(&a, both->memory, both->earlier)) continue;
        for (pointer_walk b = {0}; gw_check_next_pointer(gw_check_task, &b);) {
            if (!is_likely_source(&b, both->memory, both->access)) continue;
            if (!could_break_promise(&a, &b) && !could_break_promise(&b, &a)) continue;
            finding *const found = gw_check_add_finding(BROKEN_RESTRICT, both->earlier, both->access);
            if (!found) return;
            gw_check_add_detail(found, ", where arguments '%s' and '%s' overlap", a.argument->name,
                                b.argument->name);
            gw_check_add_location(found, both->memory, (ptrdiff_t)both->offset);
        }
    }
}

void gw_check_end_aliases(void)
{
    for (size_t i = 0; i < pair_count; i++) judge(&pairs[i]);
    for (pointer_walk walk = {0}; gw_check_next_pointer(gw_check_task, &walk);) {
        region *const memory = gw_check_region_near(walk.value);
        if (memory) memory->is_aliased = false;
    }
}
