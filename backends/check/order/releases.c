/* The order that atomics create, with fences or with acquire and release.
 *
 * A fence or a releasing store makes a release, which stands for all that its item's group has ordered before
 * it. Releases are numbered in turn, so what an item knows is a set of numbers, with few runs in it. */
#include "order.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct span {
    uint32_t first, end;
} span;

/* Numbers, kept as runs. A set never changes, and counts its references; NULL is the empty one. */
typedef struct span_set {
    uint32_t references, count;
    span spans[]; /* in order, and apart */
} span_set;

typedef struct release {
    record end; /* its time, and its item's rank */
    stamp group_start, barrier;
    struct lane_order {
        unsigned width;
        stamp clock[];
    } *lanes; /* NULL where its item had synced no set since the barrier */
} release;

/* What an atomic carries. */
typedef struct message {
    const void *address;
    stamp group_start; /* of its latest writer */
    span_set *releases[SCOPES];
} message;

/* ---- Sets ---- */

/* The bound keeps checking linear in time. */
enum { MAX_SPANS = 128 };

static void clear(span_set **set)
{
    if (*set && --(*set)->references == 0) free(*set);
    *set = NULL;
}

static bool equals(const span_set *set, const span *spans, uint32_t count)
{
    return set && set->count == count && memcmp(set->spans, spans, count * sizeof *spans) == 0;
}

/* `b` is the spans of `other`, where that is not NULL. */
static void merge(timeline *order, span_set **set, const span *b, uint32_t b_count, span_set *other)
{
    span merged[2 * MAX_SPANS];
    const uint32_t a_count = *set ? (*set)->count : 0;
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < a_count || j < b_count;) {
        const bool takes_a = j == b_count || (i < a_count && (*set)->spans[i].first < b[j].first);
        const span next = takes_a ? (*set)->spans[i++] : b[j++];
        if (count == 0 || next.first > merged[count - 1].end)
            merged[count++] = next;
        else if (next.end > merged[count - 1].end)
            merged[count - 1].end = next.end;
    }
    const uint32_t excess = count > MAX_SPANS ? count - MAX_SPANS : 0;
    if (excess) merged[excess].first = merged[0].first;
    count -= excess;
    if (equals(*set, merged + excess, count)) return;

    span_set *result = other;
    if (!equals(other, merged + excess, count)) {
        result = gw_check_take(order, sizeof *result + count * sizeof *merged);
        result->count = count;
        memcpy(result->spans, merged + excess, count * sizeof *merged);
    }
    result->references++;
    clear(set);
    *set = result;
}

/* These two change what `*set` refers to. Where a union has too many runs, its lowest gaps are filled in. */
static void unite(timeline *order, span_set **set, span_set *other)
{
    if (!other || other == *set) return;
    if (*set) {
        merge(order, set, other->spans, other->count, other);
        return;
    }
    other->references++;
    *set = other;
}

static void include(timeline *order, span_set **set, uint32_t number)
{
    merge(order, set, &(span){number, number + 1}, 1, NULL);
}

/* ---- Views ---- */

static view *view_to_change(timeline *order, unsigned rank)
{
    order->has_fine_order = true;
    order->has_view[rank / 64] |= UINT64_C(1) << rank % 64;
    return &order->item_views[rank];
}

static void add_part(timeline *order, span_set **set, int part)
{
    unite(order, set, order->item_views[order->rank].parts[part]);
    unite(order, set, order->group_view.parts[part]);
}

static void add_view(timeline *order, view *to, const view *from)
{
    for (int part = 0; part < PARTS; part++) unite(order, &to->parts[part], from->parts[part]);
}

static void clear_view(view *old)
{
    for (int part = 0; part < PARTS; part++) clear(&old->parts[part]);
}

/* `heir` may be NULL. */
static void clear_item_views(timeline *order, view *heir)
{
    for (size_t word = 0; word < MAX_ITEMS / 64; word++)
        for (; order->has_view[word] != 0; order->has_view[word] &= order->has_view[word] - 1) {
            view *const own = &order->item_views[word * 64 + (size_t)__builtin_ctzll(order->has_view[word])];
            if (heir) add_view(order, heir, own);
            clear_view(own);
        }
}

/* A fence counts for the items that sync with its own. So all may fence and one signal, as GPUs allow. */
void gw_check_pool_group_views(timeline *order)
{
    clear_item_views(order, &order->group_view);
}

void gw_check_pool_lane_views(timeline *order, unsigned first_rank, uint64_t lanes)
{
    if (!(order->has_view[first_rank / 64] >> first_rank % 64 & lanes)) return;
    view *const first = view_to_change(order, first_rank + (unsigned)__builtin_ctzll(lanes));
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1)
        add_view(order, first, &order->item_views[first_rank + (unsigned)__builtin_ctzll(rest)]);
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1)
        add_view(order, view_to_change(order, first_rank + (unsigned)__builtin_ctzll(rest)), first);
}

void gw_check_forget_views(timeline *order)
{
    clear_item_views(order, NULL);
    clear_view(&order->group_view);
}

/* ---- Releases ---- */

/* Adds a new release to `set`, and all that it is ordered after. */
static void add_release(timeline *order, span_set **set)
{
    order->releases = gw_check_grow(order, order->releases, order->release_count, sizeof *order->releases);
    release made = {gw_check_advance(order) | (record)order->rank << RANK_SHIFT, order->group_start,
                    order->barrier, NULL};
    const stamp *const clock = order->lane_clocks[order->rank];
    if (clock[order->rank & (order->width - 1)] > order->barrier) {
        made.lanes = gw_check_take(order, sizeof *made.lanes + order->width * sizeof *clock);
        made.lanes->width = order->width;
        memcpy(made.lanes->clock, clock, order->width * sizeof *clock);
    }
    order->releases[order->release_count] = made;
    include(order, set, order->release_count++);
    add_part(order, set, KNOWN);
}

void gw_check_fence(timeline *order, bool is_device_wide)
{
    view *const own = view_to_change(order, order->rank);
    add_part(order, &own->parts[KNOWN], OBSERVED + IN_GROUP);
    if (is_device_wide) add_part(order, &own->parts[KNOWN], OBSERVED + IN_DEVICE);
    add_release(order, &own->parts[FENCED + IN_GROUP]);
    if (is_device_wide) unite(order, &own->parts[FENCED + IN_DEVICE], own->parts[FENCED + IN_GROUP]);
}

static bool covers(const release *later, record earlier)
{
    const unsigned rank = rank_of(earlier), apart = rank ^ rank_of(later->end);
    if (earlier < later->barrier || apart == 0) return true;
    const struct lane_order *const lanes = later->lanes;
    return lanes && apart < lanes->width && earlier < lanes->clock[rank & (lanes->width - 1)];
}

/* `next` is the first release after the access. Only those of its own group can cover it. */
static bool is_covered(const timeline *order, const span_set *known, uint32_t next, record earlier)
{
    for (uint32_t i = 0; known && i < known->count; i++)
        for (uint32_t n = known->spans[i].first > next ? known->spans[i].first : next;
             n < known->spans[i].end; n++) {
            if (order->releases[n].group_start > earlier) return false;
            if (covers(&order->releases[n], earlier)) return true;
        }
    return false;
}

static uint32_t first_release_after(const timeline *order, record access)
{
    uint32_t next = 0;
    for (uint32_t end = order->release_count; next < end;) {
        const uint32_t middle = next + (end - next) / 2;
        if (order->releases[middle].end >> TIME_SHIFT <= access >> TIME_SHIFT)
            next = middle + 1;
        else
            end = middle;
    }
    return next;
}

static bool is_covered_in(const timeline *order, int part, record earlier)
{
    const span_set *const own = order->item_views[order->rank].parts[part];
    const span_set *const common = order->group_view.parts[part];
    if (!own && !common) return false;
    const uint32_t next = first_release_after(order, earlier);
    return is_covered(order, own, next, earlier) || is_covered(order, common, next, earlier);
}

bool gw_check_is_acquired(const timeline *order, record earlier)
{
    return is_covered_in(order, KNOWN, earlier);
}

/* ---- Atomics ---- */

static int compare_messages(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const message *)left)->address,
                    b = (uintptr_t)((const message *)right)->address;
    return (a > b) - (a < b);
}

/* What another group left in it for itself is gone, and in shared memory that is everything. */
static message *find_message(const timeline *order, const void *address, bool in_shared)
{
    message *const *const node = tfind(&(message){.address = address}, &order->messages, compare_messages);
    if (!node) return NULL;
    message *const found = *node;
    if (found->group_start != order->group_start) {
        clear(&found->releases[IN_GROUP]);
        if (in_shared) clear(&found->releases[IN_DEVICE]);
        found->group_start = order->group_start;
    }
    return found;
}

bool gw_check_is_handed_over(const timeline *order, record earlier, const void *address)
{
    /* A counter's own updates come after the fences that they carry. Its latest fence stands for such a one.
     */
    const uint32_t next = first_release_after(order, earlier);
    if (kind_of(earlier) != PLAIN_WRITE && kind_of(earlier) != PLAIN_READ && next > 0 &&
        tfind(&(message){.address = address}, &order->messages, compare_messages))
        earlier = order->releases[next - 1].end - TICK;
    for (int part = 0; part < PARTS; part++)
        if ((part == KNOWN || part >= OBSERVED) && is_covered_in(order, part, earlier)) return true;
    return false;
}

static message *add_message(timeline *order, const void *address)
{
    message *const made = gw_check_take(order, sizeof *made);
    *made = (message){.address = address, .group_start = order->group_start};
    if (tsearch(made, &order->messages, compare_messages)) return made;
    free(made);
    gw_check_refuse_task(order,
                         gw_fail(GW_ERROR_MEMORY, "too large to check: the system refused more memory"));
}

void gw_check_observe(timeline *order, const void *address, bool in_shared, bool acquires)
{
    const message *const found = order->messages ? find_message(order, address, in_shared) : NULL;
    if (!found) return;
    view *const own = view_to_change(order, order->rank);
    for (int scope = 0; scope < SCOPES; scope++)
        unite(order, &own->parts[acquires ? KNOWN : OBSERVED + scope], found->releases[scope]);
}

void gw_check_publish(timeline *order, const void *address, bool in_shared, gw_check_atomic kind)
{
    if (order->release_count == 0 && kind != GW_CHECK_STORE_RELEASE) return;
    const bool has_fenced =
        order->item_views[order->rank].parts[FENCED + IN_GROUP] || order->group_view.parts[FENCED + IN_GROUP];
    message *found = find_message(order, address, in_shared);
    if (!found && !has_fenced && kind != GW_CHECK_STORE_RELEASE) return;
    if (!found) found = add_message(order, address);
    for (int scope = 0; scope < SCOPES; scope++) {
        /* An update passes on what the value carried, and a store does not. */
        if (kind == GW_CHECK_STORE || kind == GW_CHECK_STORE_RELEASE) clear(&found->releases[scope]);
        add_part(order, &found->releases[scope], FENCED + scope);
    }
    if (kind == GW_CHECK_STORE_RELEASE) add_release(order, &found->releases[IN_DEVICE]);
}

static void free_message(void *node)
{
    for (int scope = 0; scope < SCOPES; scope++) clear(&((message *)node)->releases[scope]);
    free(node);
}

void gw_check_forget_releases(timeline *order)
{
    gw_check_forget_views(order);
    tdestroy(order->messages, free_message);
    order->messages = NULL;
    while (order->release_count > 0) free(order->releases[--order->release_count].lanes);
    free(order->releases);
    order->releases = NULL;
}
