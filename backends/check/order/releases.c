#include "releases.h"

#include "budget.h"
#include "order.h"
#include "spans.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct release {
    record end; /* its time, and its item's rank */
    stamp group_start, barrier;
    struct lane_order {
        unsigned width;
        stamp clock[];
    } *lanes; /* NULL where its item had synced no set since the barrier */
} release;

/* The scopes of a fence, as indices. */
enum { IN_GROUP, IN_DEVICE, SCOPES };

/* The releases that are ordered before an item, those that its fences hand to its next atomic write, and
 * those that its atomic reads hand to its next fence. */
enum { KNOWN, FENCED, OBSERVED = FENCED + SCOPES, PARTS = OBSERVED + SCOPES };

typedef struct view {
    span_set *parts[PARTS];
} view;

/* What an atomic carries. */
typedef struct message {
    const void *address;
    stamp group_start; /* of its latest writer */
    span_set *releases[SCOPES];
} message;

static release *releases;
static uint32_t release_count;
static void *messages; /* a tsearch tree */

/* An item's view is its own and the group's together. */
static view group_view, item_views[MAX_ITEMS];
static uint64_t has_view[MAX_ITEMS / 64];

/* ---- Views ---- */

static view *view_to_change(unsigned rank)
{
    gw_check_moment.has_fine_order = true;
    has_view[rank / 64] |= UINT64_C(1) << rank % 64;
    return &item_views[rank];
}

static void add_part(span_set **set, int part)
{
    gw_check_unite(set, item_views[gw_check_moment.rank].parts[part]);
    gw_check_unite(set, group_view.parts[part]);
}

static void add_view(view *to, const view *from)
{
    for (int part = 0; part < PARTS; part++) gw_check_unite(&to->parts[part], from->parts[part]);
}

static void clear_view(view *old)
{
    for (int part = 0; part < PARTS; part++) gw_check_clear(&old->parts[part]);
}

/* `heir` may be NULL. */
static void clear_item_views(view *heir)
{
    for (size_t word = 0; word < MAX_ITEMS / 64; word++)
        for (; has_view[word] != 0; has_view[word] &= has_view[word] - 1) {
            view *const own = &item_views[word * 64 + (size_t)__builtin_ctzll(has_view[word])];
            if (heir) add_view(heir, own);
            clear_view(own);
        }
}

/* A fence counts for the items that sync with its own. So all may fence and one signal, as GPUs allow. */
void gw_check_pool_group_views(void)
{
    clear_item_views(&group_view);
}

void gw_check_pool_lane_views(unsigned first_rank, uint64_t lanes)
{
    if (!(has_view[first_rank / 64] >> first_rank % 64 & lanes)) return;
    view *const first = view_to_change(first_rank + (unsigned)__builtin_ctzll(lanes));
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1)
        add_view(first, &item_views[first_rank + (unsigned)__builtin_ctzll(rest)]);
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1)
        add_view(view_to_change(first_rank + (unsigned)__builtin_ctzll(rest)), first);
}

void gw_check_forget_views(void)
{
    clear_item_views(NULL);
    clear_view(&group_view);
}

/* ---- Releases ---- */

/* Adds a new release to `set`, and all that it is ordered after. */
static void add_release(span_set **set)
{
    const moment *const at = &gw_check_moment;
    releases = gw_check_grow(releases, release_count, sizeof *releases);
    release made = {gw_check_advance() | (record)at->rank << RANK_SHIFT, at->group_start, at->barrier, NULL};
    const stamp *const clock = gw_check_lane_clock();
    if (clock[at->rank & (at->width - 1)] > at->barrier) {
        made.lanes = gw_check_take(sizeof *made.lanes + at->width * sizeof *clock);
        made.lanes->width = at->width;
        memcpy(made.lanes->clock, clock, at->width * sizeof *clock);
    }
    releases[release_count] = made;
    gw_check_include(set, release_count++);
    add_part(set, KNOWN);
}

void gw_check_fence(bool is_device_wide)
{
    view *const own = view_to_change(gw_check_moment.rank);
    add_part(&own->parts[KNOWN], OBSERVED + IN_GROUP);
    if (is_device_wide) add_part(&own->parts[KNOWN], OBSERVED + IN_DEVICE);
    add_release(&own->parts[FENCED + IN_GROUP]);
    if (is_device_wide) gw_check_unite(&own->parts[FENCED + IN_DEVICE], own->parts[FENCED + IN_GROUP]);
}

static bool covers(const release *later, record earlier)
{
    const unsigned rank = rank_of(earlier), apart = rank ^ rank_of(later->end);
    if (earlier < later->barrier || apart == 0) return true;
    const struct lane_order *const lanes = later->lanes;
    return lanes && apart < lanes->width && earlier < lanes->clock[rank & (lanes->width - 1)];
}

/* `next` is the first release after the access. Only those of its own group can cover it. */
static bool is_covered(const span_set *known, uint32_t next, record earlier)
{
    for (uint32_t i = 0; known && i < known->count; i++)
        for (uint32_t n = known->spans[i].first > next ? known->spans[i].first : next;
             n < known->spans[i].end; n++) {
            if (releases[n].group_start > earlier) return false;
            if (covers(&releases[n], earlier)) return true;
        }
    return false;
}

bool gw_check_is_acquired(record earlier)
{
    const span_set *const own = item_views[gw_check_moment.rank].parts[KNOWN], *const common =
                                                                                   group_view.parts[KNOWN];
    if (!own && !common) return false;
    uint32_t next = 0;
    for (uint32_t end = release_count; next < end;) {
        const uint32_t middle = next + (end - next) / 2;
        if (releases[middle].end >> TIME_SHIFT <= earlier >> TIME_SHIFT)
            next = middle + 1;
        else
            end = middle;
    }
    return is_covered(own, next, earlier) || is_covered(common, next, earlier);
}

/* ---- Atomics ---- */

static int compare_messages(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const message *)left)->address,
                    b = (uintptr_t)((const message *)right)->address;
    return (a > b) - (a < b);
}

/* What another group left in it for itself is gone, and in shared memory that is everything. */
static message *find_message(const void *address, bool in_shared)
{
    message *const *const node = tfind(&(message){.address = address}, &messages, compare_messages);
    if (!node) return NULL;
    message *const found = *node;
    if (found->group_start != gw_check_moment.group_start) {
        gw_check_clear(&found->releases[IN_GROUP]);
        if (in_shared) gw_check_clear(&found->releases[IN_DEVICE]);
        found->group_start = gw_check_moment.group_start;
    }
    return found;
}

static message *add_message(const void *address)
{
    message *const made = gw_check_take(sizeof *made);
    *made = (message){.address = address, .group_start = gw_check_moment.group_start};
    if (tsearch(made, &messages, compare_messages)) return made;
    free(made);
    gw_check_refuse_task(gw_fail(GW_ERROR_MEMORY, "too large to check: the system refused more memory"));
}

void gw_check_observe(const void *address, bool in_shared, bool acquires)
{
    const message *const found = messages ? find_message(address, in_shared) : NULL;
    if (!found) return;
    view *const own = view_to_change(gw_check_moment.rank);
    for (int scope = 0; scope < SCOPES; scope++)
        gw_check_unite(&own->parts[acquires ? KNOWN : OBSERVED + scope], found->releases[scope]);
}

void gw_check_publish(const void *address, bool in_shared, gw_check_atomic kind)
{
    if (release_count == 0 && kind != GW_CHECK_STORE_RELEASE) return;
    const bool has_fenced =
        item_views[gw_check_moment.rank].parts[FENCED + IN_GROUP] || group_view.parts[FENCED + IN_GROUP];
    message *found = find_message(address, in_shared);
    if (!found && !has_fenced && kind != GW_CHECK_STORE_RELEASE) return;
    if (!found) found = add_message(address);
    for (int scope = 0; scope < SCOPES; scope++) {
        /* An update passes on what the value carried, and a store does not. */
        if (kind == GW_CHECK_STORE || kind == GW_CHECK_STORE_RELEASE) gw_check_clear(&found->releases[scope]);
        add_part(&found->releases[scope], FENCED + scope);
    }
    if (kind == GW_CHECK_STORE_RELEASE) add_release(&found->releases[IN_DEVICE]);
}

static void free_message(void *node)
{
    for (int scope = 0; scope < SCOPES; scope++) gw_check_clear(&((message *)node)->releases[scope]);
    free(node);
}

void gw_check_forget_releases(void)
{
    gw_check_forget_views();
    tdestroy(messages, free_message);
    messages = NULL;
    while (release_count > 0) free(releases[--release_count].lanes);
    free(releases);
    releases = NULL;
}
