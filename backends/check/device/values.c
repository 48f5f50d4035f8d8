/* Instrumented code's private variables, and its values that are not defined. */
#include "device.h"

#include <stdio.h>

/* ---- States. For all but a variable, the source is a site and then a detail ---- */

enum { DETAIL_BITS = GW_CHECK_CAUSE_SHIFT - SITE_BITS, SOURCE_MASK = (1 << GW_CHECK_CAUSE_SHIFT) - 1 };
/* A shift's detail has the log2 of its width above this many bits of its count, all ones for any other. */
enum { COUNT_BITS = 9, FAR_COUNT = (1 << COUNT_BITS) - 1 };

static gw_check_cause cause_of(gw_check_state state)
{
    return (gw_check_cause)(state >> GW_CHECK_CAUSE_SHIFT & 7);
}

static bool is_shift(gw_check_cause cause)
{
    return cause == GW_CHECK_WIDE_SHIFT || cause == GW_CHECK_CLAMPED_SHIFT;
}

gw_check_state gw_check_doubt(gw_check_cause cause, unsigned site_number, uint64_t detail)
{
    return (uint64_t)UINT32_MAX << GW_CHECK_BYTES_SHIFT | (uint64_t)cause << GW_CHECK_CAUSE_SHIFT |
           site_number << DETAIL_BITS | detail % (1U << DETAIL_BITS);
}

static gw_check_state on_doubt(gw_check_cause cause, uint64_t detail)
{
    /* (1 << n) - 1 with an n of 32 is an idiom there, and a larger count is not. */
    if (cause == GW_CHECK_CLAMPED_SHIFT && detail >> 8 != (detail & UINT8_MAX)) cause = GW_CHECK_WIDE_SHIFT;
    if (is_shift(cause))
        detail = (uint64_t)__builtin_ctzll(detail) << COUNT_BITS |
                 (detail >> 8 < FAR_COUNT ? detail >> 8 : FAR_COUNT);
    return gw_check_doubt(cause, site_returning_to(&gw_check_checker, RETURN_ADDRESS, OWN_FRAME)->number,
                          detail);
}

static void describe_source(party *source, gw_check_cause cause, unsigned detail)
{
    char *const text = source->remark;
    const size_t room = sizeof source->remark;
    source->kernel = NULL; /* the value may have come from another item */
    source->action = cause == GW_CHECK_NEVER_WRITTEN    ? "copy"
                     : is_shift(cause)                  ? "shift"
                     : cause == GW_CHECK_BAD_CONVERSION ? "conversion"
                     : cause == GW_CHECK_BAD_DIVISION   ? "division"
                                                        : "shuffle";
    if (cause == GW_CHECK_NEVER_WRITTEN) snprintf(text, room, " of a member that nothing wrote");
    if (cause == GW_CHECK_ABSENT_LANE) snprintf(text, room, " from lane %u, which is absent", detail);
    if (cause == GW_CHECK_ABSENT_PARTNER) snprintf(text, room, " with no member at its rank xor %u", detail);
    if (cause == GW_CHECK_BAD_CONVERSION) snprintf(text, room, " of a NaN or a value out of range");
    if (cause == GW_CHECK_BAD_DIVISION)
        snprintf(text, room,
                 detail ? " (integer division of the least value by -1)" : " (integer division by zero)");
    if (is_shift(cause) && (detail & FAR_COUNT) == FAR_COUNT)
        snprintf(text, room, " of %u bits by a negative or very large count", 1U << (detail >> COUNT_BITS));
    else if (is_shift(cause))
        snprintf(text, room, " of %u bits by %u", 1U << (detail >> COUNT_BITS), detail & FAR_COUNT);
}

void gw_check_report_use(checker *self, gw_check_state state, gw_check_use use, record access)
{
    static const finding_kind kinds[] = {
        [GW_CHECK_NEVER_SET] = UNSET_VALUE,     [GW_CHECK_NEVER_WRITTEN] = UNWRITTEN,
        [GW_CHECK_ABSENT_LANE] = ABSENT_LANE,   [GW_CHECK_ABSENT_PARTNER] = ABSENT_SOURCE,
        [GW_CHECK_WIDE_SHIFT] = WIDE_SHIFT,     [GW_CHECK_BAD_CONVERSION] = BAD_CONVERSION,
        [GW_CHECK_BAD_DIVISION] = BAD_DIVISION, [GW_CHECK_CLAMPED_SHIFT] = CLAMPED_SHIFT};
    static const char *const actions[] = {[GW_CHECK_STORED] = "store",
                                          [GW_CHECK_COPIED] = "store",
                                          [GW_CHECK_FILLED] = "store",
                                          [GW_CHECK_BRANCHED_ON] = "branch",
                                          [GW_CHECK_AS_ADDRESS] = "use as an address",
                                          [GW_CHECK_PRINTED] = "printf",
                                          [GW_CHECK_VOTED_ON] = "vote"};
    const gw_check_cause cause = cause_of(state);
    const unsigned source = state & SOURCE_MASK;
    const record origin =
        cause == GW_CHECK_NEVER_SET ? 0 : record_now(&self->order, source >> DETAIL_BITS, PLAIN_READ);
    finding *const found = gw_check_add_finding(&self->order, kinds[cause], origin, access);
    if (!found) return;
    found->is_of_source = true;
    found->parties[found->party_count - 1].action = actions[use];
    if (origin) {
        describe_source(found->parties, cause, source % (1U << DETAIL_BITS));
        gw_check_add_detail(found, ", of what that gave");
        return;
    }
    const char *const name = self->code->names + source;
    gw_check_name_object(found, name);
    found->is_of_source = *name != '\0';
    gw_check_add_detail(
        found, *name ? ", of a value from '%s', which was never set" : ", of a value that%s was never set",
        name);
}

static void on_use(gw_check_state state, size_t use)
{
    checker *const self = &gw_check_checker;
    const unsigned site_number = site_returning_to(self, RETURN_ADDRESS, OWN_FRAME)->number;
    gw_check_report_use(self, state, (gw_check_use)use, record_now(&self->order, site_number, PLAIN_READ));
}

/* ---- Shadows ---- */

/* Once the codes run out, the last stands for the latest source. */
static unsigned char code_of(value_tracker *values, gw_check_state state)
{
    for (unsigned code = values->last_code; code > 0; code--)
        if (values->sources[code] == (uint32_t)state) return (unsigned char)code;
    if (values->last_code + 1 < SOURCE_CODES) values->last_code++;
    values->sources[values->last_code] = (uint32_t)state;
    return (unsigned char)values->last_code;
}

static gw_check_state on_recall(const unsigned char *shadow, size_t bytes)
{
    uint64_t marks = 0;
    uint32_t source = 0;
    for (size_t i = 0; i < bytes; i++) {
        if (!shadow[i]) continue;
        marks |= UINT64_C(1) << i;
        if (gw_check_checker.values.sources[shadow[i]] > source)
            source = gw_check_checker.values.sources[shadow[i]];
    }
    return marks << GW_CHECK_BYTES_SHIFT | source;
}

/* Shared memory may hold anything that is never read, and a struct may be copied before all of it is set. */
static void store_undefined(checker *self, const gw_check_frame *frame, const char *address, size_t bytes,
                            gw_check_state state)
{
    if (is_private(self, frame, address) ||
        (uintptr_t)address - (uintptr_t)self->values.sink < sizeof self->values.sink)
        return;
    region *const memory = gw_check_region_near(&self->space, address);
    if (memory && (memory->is_freed || !holds(memory, address, bytes))) return;
    const record store = record_at(self, frame, PLAIN_WRITE);
    const size_t offset = memory ? (size_t)offset_in(memory, address) : 0;
    const gw_check_cause cause = cause_of(state);
    if (memory && is_shared(memory) && cause != GW_CHECK_CLAMPED_SHIFT) {
        if (!memory->spoiled.end || offset < memory->spoiled.first) memory->spoiled.first = offset;
        if (offset + bytes > memory->spoiled.end) memory->spoiled.end = offset + bytes;
        memory->spoiled.store = store, memory->spoiled.state = state;
    } else {
        self->values.unset_block_bytes -= bytes;
        if ((cause != GW_CHECK_NEVER_SET && cause != GW_CHECK_NEVER_WRITTEN) ||
            state >> GW_CHECK_COMPUTED_SHIFT & 1 || self->values.unset_block_bytes == 0) {
            gw_check_report_use(self, state, GW_CHECK_STORED, store);
            return;
        }
    }
    if (memory) gw_check_mark_unwritten(&self->space, memory, offset, bytes);
}

static void on_remember(void *address, unsigned char *shadow, size_t bytes, gw_check_state state, size_t use)
{
    checker *const self = &gw_check_checker;
    const uint64_t marks = state >> GW_CHECK_BYTES_SHIFT;
    const bool is_whole = use == GW_CHECK_FILLED || marks + 1 == UINT64_C(1) << bytes;
    if (use != GW_CHECK_COPIED) self->values.unset_block_bytes = bytes;
    if (is_whole && shadow) memset(shadow, code_of(&self->values, state), bytes);
    if (is_whole && !shadow) store_undefined(self, OWN_FRAME, address, bytes, state);
    for (size_t i = 0; !is_whole && i < bytes; i++) {
        if (shadow) shadow[i] = marks >> i & 1 ? code_of(&self->values, state) : 0;
        if (!shadow && marks >> i & 1) store_undefined(self, OWN_FRAME, (char *)address + i, 1, state);
    }
}

static void on_copy(void *to, unsigned char *to_shadow, const unsigned char *from_shadow, size_t bytes)
{
    checker *const self = &gw_check_checker;
    if (to_shadow) memmove(to_shadow, from_shadow, bytes);
    for (size_t first = 0, end; !to_shadow && first < bytes; first = end) {
        for (end = first + 1; end < bytes && from_shadow[end] == from_shadow[first];) end++;
        if (from_shadow[first])
            store_undefined(self, OWN_FRAME, (char *)to + first, end - first,
                            on_recall(from_shadow + first, 1));
    }
}

void gw_check_expect_defined(checker *self, const region *memory, size_t offset, size_t bytes, bool is_block,
                             record access)
{
    const size_t end = offset + bytes;
    if (memory->is_all_written || gw_check_end_of_run(memory, offset, end, true) == end) return;
    if (is_block && gw_check_end_of_run(memory, offset, end, false) < end) {
        if (bytes > LOAN_BYTES) return;
        value_tracker *const values = &self->values;
        unsigned char *const shadow = self->code->link->shadow = values->loans[values->next_loan++ % LOANS];
        const unsigned char code =
            code_of(values, gw_check_doubt(GW_CHECK_NEVER_WRITTEN, site_of(access), 0));
        for (size_t i = 0; i < bytes; i++)
            shadow[i] = memory->written[(offset + i) / 8] >> (offset + i) % 8 & 1 ? 0 : code;
        return;
    }
    const size_t unwritten = gw_check_find_unwritten(&self->space, memory, offset, bytes, is_block);
    if (unwritten == end) return;
    if (is_shared(memory) && unwritten >= memory->spoiled.first && unwritten < memory->spoiled.end)
        gw_check_report_use(self, memory->spoiled.state, GW_CHECK_STORED, memory->spoiled.store);
    else
        gw_check_report_unwritten(&self->space, memory, unwritten, access);
}

/* ---- Private variables ---- */

typedef struct private_variable private_variable;

void *gw_check_divert(checker *self, size_t bytes, size_t distance)
{
    if (bytes > GW_CHECK_MAX_DISTANCE || ++self->space.strays > MAX_STRAYS)
        gw_check_abandon_task(&self->order);
    memset(self->values.sink + distance, 0, bytes);
    return memset(self->values.sink, 0, bytes);
}

static void report_overrun(checker *self, const private_variable *meant, ptrdiff_t offset, size_t bytes,
                           const char *space_name, record access)
{
    finding *const found = gw_check_add_finding(&self->order, OUT_OF_BOUNDS, 0, access);
    if (!found) return;
    found->hint = "Check the index against the size.";
    gw_check_add_detail(found, ", of %zu byte%s", bytes, bytes == 1 ? "" : "s");
    if (!meant) {
        gw_check_add_detail(found, ", in none of the item's private variables");
        return;
    }
    const char *const name = self->code->names + meant->name;
    gw_check_name_object(found, name);
    gw_check_add_detail(found, *name ? ", at offset %td of '%s'" : ", at offset %td of a temporary%s", offset,
                        name);
    gw_check_add_detail(found, " in %s memory (%zu bytes)", space_name, meant->size);
}

static void *on_stray(ptrdiff_t offset, size_t bytes, size_t manner, size_t size, size_t distance,
                      size_t name)
{
    checker *const self = &gw_check_checker;
    const unsigned site_number = site_returning_to(self, RETURN_ADDRESS, OWN_FRAME)->number;
    if (bytes > 0)
        report_overrun(
            self, &(private_variable){.size = size, .name = name}, offset, bytes,
            manner & GW_CHECK_IN_CONSTANT ? "constant" : "private",
            record_now(&self->order, site_number, manner & GW_CHECK_WRITES ? PLAIN_WRITE : PLAIN_READ));
    return gw_check_divert(self, bytes, distance);
}

/* Variables whose place it takes, and those of calls that have returned, are gone. */
static void on_declare(void *start, size_t size, size_t distance, size_t name)
{
    checker *const self = &gw_check_checker;
    private_list *const own = &self->values.privates[self->order.rank];
    uint32_t *const count = &self->items[self->order.rank].private_count;
    const private_variable added = {start, size, distance, name};
    for (size_t i = *count; i-- > 0;) {
        const private_variable *const old = &own->variables[i];
        if (!is_private(self, OWN_FRAME, old->start) ||
            ((uintptr_t)old->start < (uintptr_t)start + distance + size &&
             (uintptr_t)start < (uintptr_t)old->start + old->distance + old->size))
            own->variables[i] = own->variables[--*count];
    }
    if (*count == own->room) {
        own->variables = gw_check_grow(&self->order, own->variables, *count, sizeof added);
        own->room = *count ? 2 * *count : 1;
    }
    own->variables[(*count)++] = added;
}

static size_t gap_to(const private_variable *variable, const void *address)
{
    const uintptr_t start = (uintptr_t)variable->start, at = (uintptr_t)address;
    return at < start ? start - at : at - start < variable->size ? 0 : at - start - variable->size;
}

void *gw_check_reach_private(checker *self, void *address, const void *base, size_t bytes, record access)
{
    const private_list *const own = &self->values.privates[self->order.rank];
    const private_variable *nearest = NULL;
    for (size_t i = self->items[self->order.rank].private_count; i-- > 0;) {
        const private_variable *const each = &own->variables[i];
        const size_t offset = (uintptr_t)address - (uintptr_t)each->start;
        if (offset < each->size && bytes <= each->size - offset) {
            if (each->distance) self->code->link->shadow = (unsigned char *)address + each->distance;
            return address;
        }
        if (!nearest || gap_to(each, base) < gap_to(nearest, base)) nearest = each;
    }
    report_overrun(self, nearest, nearest ? (ptrdiff_t)((uintptr_t)address - (uintptr_t)nearest->start) : 0,
                   bytes, "private", access);
    return gw_check_divert(self, bytes, 0);
}

void gw_check_link_values(gw_check_link *link)
{
    link->stray = on_stray;
    link->declare = on_declare;
    link->recall = on_recall;
    link->remember = on_remember;
    link->copy = on_copy;
    link->use = on_use;
    link->doubt = on_doubt;
}
