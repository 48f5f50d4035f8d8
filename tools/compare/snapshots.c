#include "snapshots.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FINDINGS = 4, MOST_REMARKS = 8 };

typedef struct finding {
    gw_snapshot_view view;
    mismatch first;
} finding;

typedef struct findings {
    finding items[MOST_FINDINGS];
    size_t count;
} findings;

/* One side's present view. Its buffers are kept from one to the next. */
typedef struct view_reader {
    FILE *file;
    gw_snapshot_view view;
    gw_snapshot_value *type;
    unsigned char *block;
    size_t type_room, block_room;
} view_reader;

typedef struct launch_pair {
    const gw_snapshot *heads[2];
    verify_rules *rules;
    verdict *so_far;
    bool has_output;
    findings written, inputs;
} launch_pair;

static view_reader readers[2];

const char *launch_text(uint64_t number, const gw_snapshot *head)
{
    return head->rank ? format_text("launch %" PRIu64 " (on rank %u)", number, head->rank)
                      : format_text("launch %" PRIu64, number);
}

/* As the program calls it. */
static const char *kernel_text(const gw_snapshot *head)
{
    return *gw_snapshot_prefix(head) ? format_text("%s%s", gw_snapshot_prefix(head), head->kernel)
                                     : head->kernel;
}

static bool conclude(const launch_pair *pair, agreement outcome, const char *what)
{
    pair->so_far->outcome = outcome;
    pair->so_far->summary = format_text("%s%s", launch_text(pair->so_far->launches, pair->heads[0]), what);
    return false;
}

static bool broke_off(const launch_pair *pair, int side)
{
    return conclude(pair, NOT_VERIFIED,
                    format_text(", %s: the report from %s broke off", kernel_text(pair->heads[0]),
                                pair->so_far->labels[side]));
}

/* ---- Reading ---- */

static void *grown(void *buffer, size_t *room, size_t bytes)
{
    if (bytes <= *room) return buffer;
    void *const larger = realloc(buffer, bytes);
    if (!larger) fail("out of memory");
    *room = bytes;
    return larger;
}

static size_t element_bytes(const view_reader *r)
{
    return r->type->bytes * r->type->count;
}

static bool open_view(view_reader *r)
{
    if (fread(&r->view, sizeof r->view, 1, r->file) != 1) return false;
    r->view.name[sizeof r->view.name - 1] = '\0';
    const size_t count = r->view.value_count;
    if (count == 0 || count > MAX_TYPE_VALUES) return false;
    r->type = grown(r->type, &r->type_room, count * sizeof *r->type);
    return fread(r->type, sizeof *r->type, count, r->file) == count && is_sound_type(r->type, count) &&
           element_bytes(r) > 0;
}

/* Gives the block's count of elements in `count`; the bits follow them. */
static bool read_block(view_reader *r, uint64_t first, uint64_t *count)
{
    const uint64_t most = gw_snapshot_block_count(element_bytes(r));
    gw_snapshot_view part = r->view;
    *count = part.count = r->view.count - first < most ? r->view.count - first : most;
    const size_t bytes = gw_snapshot_data_bytes(&part, element_bytes(r));
    r->block = grown(r->block, &r->block_room, bytes);
    return fread(r->block, 1, bytes, r->file) == bytes;
}

static bool skip_views(const launch_pair *pair)
{
    for (int side = 0; side < 2; side++)
        for (uint64_t first = 0, count; first < readers[side].view.count; first += count)
            if (!read_block(&readers[side], first, &count)) return broke_off(pair, side);
    return true;
}

/* ---- Comparing ---- */

static void remark(const launch_pair *pair, const char *argument, const char *what)
{
    string_list *const remarks = &pair->so_far->details;
    char text[512];
    snprintf(text, sizeof text, "%.128s%.128s: %s%.96s %s", gw_snapshot_prefix(pair->heads[0]),
             pair->heads[0]->kernel, argument ? "argument " : "it", argument ? argument : "", what);
    if (remarks->count < MOST_REMARKS && !list_contains(remarks, text))
        list_add(remarks, format_text("%s", text));
}

static void keep(findings *all, const mismatch *found)
{
    if (found->count && all->count < MOST_FINDINGS)
        all->items[all->count++] = (finding){readers[0].view, *found};
}

static bool compare_data(launch_pair *pair)
{
    const gw_snapshot_view *const view = &readers[0].view;
    mismatch written = {0}, untouched = {0};
    block_pair block = {.type = readers[0].type};
    const tolerance allowed = tolerance_for(pair->rules, pair->heads[0], view->name);
    pair->so_far->has_compared_output |=
        view->kind == GW_VIEW_WRITTEN && view->count > 0 && block.type->kind != GW_VALUE_POINTER;
    for (uint64_t first = 0; first < view->count; first += block.count) {
        for (int side = 0; side < 2; side++) {
            view_reader *const r = &readers[side];
            if (!read_block(r, first, &block.count)) return broke_off(pair, side);
            block.data[side] = r->block;
            block.changed[side] =
                view->kind == GW_VIEW_WRITTEN ? r->block + block.count * element_bytes(r) : NULL;
        }
        block.first_index = view->first_index + (int64_t)first;
        compare_block(&block, allowed, &written, &untouched);
    }
    keep(&pair->written, &written);
    keep(&pair->inputs, &untouched);
    return true;
}

static bool compare_views(launch_pair *pair)
{
    const gw_snapshot *const head = pair->heads[0];
    const char *const *const labels = pair->so_far->labels;
    for (int side = 0; side < 2; side++)
        if (!open_view(&readers[side])) return broke_off(pair, side);
    const gw_snapshot_view *const a = &readers[0].view, *const b = &readers[1].view;
    if (strcmp(a->name, b->name) != 0 || a->value_count != b->value_count ||
        memcmp(readers[0].type, readers[1].type, a->value_count * sizeof(gw_snapshot_value)) != 0) {
        if (a->kind != GW_VIEW_FOREIGN && b->kind != GW_VIEW_FOREIGN && !is_ignored(pair->rules, head, NULL))
            return conclude(
                pair, LAUNCHES_DIFFER,
                format_text(", %s, gets other arguments or types, from %s on", kernel_text(head), a->name));
    }
    pair->has_output |= a->kind == GW_VIEW_WRITTEN || a->kind == GW_VIEW_FOREIGN;
    if (is_ignored(pair->rules, head, a->name)) return skip_views(pair);
    if (a->kind == GW_VIEW_FOREIGN || b->kind == GW_VIEW_FOREIGN) {
        remark(pair, a->name, "is not compared, as Gridwork did not allocate its memory");
        return skip_views(pair);
    }
    if (a->kind == b->kind && a->count == b->count && a->first_index == b->first_index)
        return compare_data(pair);
    if (a->kind != GW_VIEW_WRITTEN && b->kind != GW_VIEW_WRITTEN) return skip_views(pair);
    list_add(&pair->so_far->details,
             format_text("Where that is meant, add --ignore %s:%s", kernel_text(head), a->name));
    return conclude(pair, LAUNCHES_DIFFER,
                    format_text(", %s: argument %s has %" PRIu64 " elements on %s and %" PRIu64 " on %s",
                                kernel_text(head), a->name, a->count, labels[0], b->count, labels[1]));
}

/* ---- Words ---- */

static const char *place_of(const finding *found)
{
    return found->view.kind == GW_VIEW_VALUE
               ? format_text("%s%s", found->view.name, found->first.member)
               : format_text("%s[%" PRId64 "]%s", found->view.name, found->first.index, found->first.member);
}

static const char *values_text(const launch_pair *pair, const finding *found)
{
    return format_text("%s is %s on %s and %s on %s", place_of(found), found->first.values[0],
                       pair->so_far->labels[0], found->first.values[1], pair->so_far->labels[1]);
}

static const char *shape_text(const gw_snapshot *head)
{
    const uint64_t *const items = head->global_size;
    const uint32_t *const group = head->group_size;
    return format_text("(%" PRIu64 ", %" PRIu64 ", %" PRIu64
                       ") items in groups of (%u, %u, %u), sub-groups of %u%s%s",
                       items[0], items[1], items[2], group[0], group[1], group[2], head->subgroup_size,
                       *head->variant ? ", " : "", head->variant);
}

static bool report_difference(const launch_pair *pair)
{
    verdict *const result = pair->so_far;
    const gw_snapshot *const head = pair->heads[0];
    const finding *const first = &pair->written.items[0];
    result->first =
        (difference){format_text("%s", head->kernel),
                     format_text("%s", first->view.name),
                     format_text("%s", first->first.member),
                     first->first.index,
                     {format_text("%s", first->first.values[0]), format_text("%s", first->first.values[1])},
                     first->first.count,
                     first->view.count};
    string_list lines = {0};
    for (const finding *found = first; found != END_OF(first, pair->written.count); found++) {
        const double share = relative_tolerance(tolerance_for(pair->rules, head, found->view.name),
                                                found->first.kind, found->first.bytes);
        list_add(&lines,
                 format_text("Argument %s: %" PRIu64 " of %" PRIu64 " elements differ (%s, %s). The first:",
                             found->view.name, found->first.count, found->view.count,
                             type_text(&found->first),
                             share > 0 ? format_text("tolerance %g", share) : "exact"));
        list_add(&lines, format_text("  %s", values_text(pair, found)));
    }
    for (size_t i = 0; i < pair->inputs.count; i++)
        list_add(&lines,
                 format_text("Already before the launch, %s", values_text(pair, &pair->inputs.items[i])));
    for (int side = 0; side < 2 && *head->file; side++)
        list_add(&lines, format_text("On %s it ran %s", result->labels[side], shape_text(pair->heads[side])));
    result->details = lines;
    conclude(pair, RESULTS_DIFFER,
             *head->file ? format_text(", kernel %s (%s)", kernel_text(head), head->file)
                         : format_text(", %s", head->kernel));
    result->summary = format_text("first after %s", result->summary);
    return false;
}

static bool compare_heads(const launch_pair *pair)
{
    const gw_snapshot *const *const heads = pair->heads;
    const char *const *const labels = pair->so_far->labels;
    if (strcmp(heads[0]->kernel, heads[1]->kernel) != 0)
        return conclude(pair, LAUNCHES_DIFFER,
                        format_text(" is %s on %s and %s on %s", kernel_text(heads[0]), labels[0],
                                    kernel_text(heads[1]), labels[1]));
    for (int side = 0; side < 2; side++)
        if (*heads[side]->failure)
            return conclude(pair, NOT_VERIFIED,
                            format_text(" failed on %s: %s", labels[side], heads[side]->failure));
    return heads[0]->view_count == heads[1]->view_count ||
           conclude(pair, LAUNCHES_DIFFER,
                    format_text(", %s, gets %" PRIu64 " values and buffers on %s and %" PRIu64 " on %s",
                                kernel_text(heads[0]), heads[0]->view_count, labels[0], heads[1]->view_count,
                                labels[1]));
}

bool compare_snapshots(const snapshot_source sources[2], verify_rules *rules, verdict *so_far)
{
    launch_pair pair = {{sources[0].head, sources[1].head}, rules, .so_far = so_far};
    so_far->launches++;
    if (!compare_heads(&pair)) return false;
    for (int side = 0; side < 2; side++) readers[side].file = sources[side].views;
    for (uint64_t i = 0; i < pair.heads[0]->view_count; i++)
        if (!compare_views(&pair)) return false;
    if (pair.written.count) return report_difference(&pair);
    if (!is_ignored(rules, pair.heads[0], NULL) && !pair.has_output)
        remark(&pair, NULL, "is not compared, as it gets no memory to write to");
    for (const finding *found = pair.inputs.items; found != END_OF(pair.inputs.items, pair.inputs.count);
         found++)
        remark(&pair, found->view.name, "differs before the launch, which did not change the results");
    return true;
}
