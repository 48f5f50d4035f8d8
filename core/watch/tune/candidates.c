/* Lists the variants and group sizes that a launch leaves open and the planner accepts. */
#include "arithmetic.h"
#include "watch/tune/tuner.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_STEPS = 64 };

static gw_status add(tuner *t, const attempt *plan)
{
    candidate *const larger = with_room(t->candidates, t->count, sizeof *larger);
    if (!larger) return gw_core_tuner_lacks_memory(t);
    t->candidates = larger;
    t->candidates[t->count++] = (candidate){.plan = *plan, .seconds = INFINITY};
    return GW_OK;
}

void gw_core_tuner_note(tuner *t, const attempt *about, const char *format, ...)
{
    message line = {""};
    gw_core_append(&line, "%s", t->asked.kernel->name);
    if (about)
        gw_core_append(&line, " (%s%sgroup_size %" PRIu64 " x %" PRIu64 " x %" PRIu64 ")",
                       about->variant->params, *about->variant->params ? ", " : "", about->size[0],
                       about->size[1], about->size[2]);
    gw_core_append(&line, ": ");
    const size_t length = strlen(line.text);
    va_list values;
    va_start(values, format);
    vsnprintf(line.text + length, sizeof line.text - length, format, values);
    va_end(values);
    char **const larger = with_room(t->notes, t->note_count, sizeof *larger);
    if (!larger) return;
    t->notes = larger;
    t->notes[t->note_count] = strdup(line.text);
    t->note_count += t->notes[t->note_count] != NULL;
}

/* Powers of two, multiples of `step` unless that is 0, and the axis's whole extent or limit. */
static size_t sizes_on_axis(uint64_t most, uint64_t step, uint64_t sizes[MAX_STEPS])
{
    size_t count = 0;
    for (uint64_t size = most; size > 0 && count < MAX_STEPS; size--)
        if (size == most || (size & (size - 1)) == 0 || (step && size % step == 0)) sizes[count++] = size;
    return count;
}

static gw_status add_if_accepted(tuner *t, const request *sized, const attempt *planned)
{
    attempt plan;
    const bool is_new = memcmp(sized->size, planned->size, sizeof sized->size) != 0;
    return is_new && gw_core_try_variant(sized, planned->variant, &plan) == ACCEPTED ? add(t, &plan) : GW_OK;
}

static gw_status add_shapes(tuner *t, request sized, const attempt *planned)
{
    const gw_device_info *const info = &t->asked.device->info;
    uint64_t most[3], sizes[3][MAX_STEPS];
    size_t counts[3];
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t extent = sized.has_total ? sized.total[axis] : axis == 0 ? UINT64_MAX : 1;
        most[axis] = min64(extent, planned->loaded->max_group_size[axis]);
    }
    for (int axis = 0; axis < 3; axis++)
        counts[axis] =
            sizes_on_axis(most[axis], volume(most) == most[axis] ? info->subgroup_size : 0, sizes[axis]);
    /* Part of a sub-group wastes lanes, which pays only where processors would otherwise stand idle. */
    const uint64_t fewest =
        min64(min64(info->subgroup_size, volume(planned->size)), volume(planned->total) / info->processors);

    gw_status status = GW_OK;
    for (size_t i = 0; i < counts[0] * counts[1] * counts[2] && status == GW_OK; i++) {
        sized.size[0] = sizes[0][i % counts[0]];
        sized.size[1] = sizes[1][i / counts[0] % counts[1]];
        sized.size[2] = sizes[2][i / counts[0] / counts[1]];
        if (volume(sized.size) >= fewest) status = add_if_accepted(t, &sized, planned);
    }
    return status;
}

/* A kernel with a group for each row mostly counts on whole sub-groups, and often halves its group to reduce
 * the row. So a size that is no power of two is tried only where a wrong result would be seen. */
static gw_status add_row_sizes(tuner *t, request sized, const attempt *planned)
{
    const uint64_t step = t->asked.device->info.subgroup_size;
    gw_status status = GW_OK;
    sized.size[1] = sized.size[2] = 1;
    const uint64_t most = planned->loaded->max_group_size[0];
    uint64_t *const size = &sized.size[0];
    for (*size = step; *size <= most && status == GW_OK; *size *= 2)
        status = add_if_accepted(t, &sized, planned);
    for (*size = step; t->options.verify && *size <= most && status == GW_OK; *size += step)
        if (*size & (*size - 1)) status = add_if_accepted(t, &sized, planned);
    return status;
}

static gw_status add_sizes(tuner *t, attempt planned)
{
    request sized = gw_core_for_variant(&t->asked, planned.variant);
    if (sized.has_size || (sized.has_groups && sized.has_total) ||
        gw_core_has_required_shape(planned.variant) || volume(planned.total) == 0)
        return GW_OK;
    sized.has_size = true;
    return sized.has_groups ? add_row_sizes(t, sized, &planned) : add_shapes(t, sized, &planned);
}

/* On one grid, the variant that covers the least would win. */
static gw_status check_equal_work(const request *asked)
{
    if (asked->is_work || asked->fills_device) return GW_OK;
    uint64_t rest = asked->variants;
    const gw_variant *const first = gw_core_take_variant(asked->kernel, &rest);
    const gw_declared_work work = gw_variant_work(asked->kernel, first);
    while (rest) {
        const gw_variant *const other = gw_core_take_variant(asked->kernel, &rest);
        const gw_declared_work others = gw_variant_work(asked->kernel, other);
        if (memcmp(&work, &others, sizeof work) != 0)
            return gw_fail(
                GW_ERROR_INVALID,
                "%s: variants %s and %s differ in their GW_WORK_PER_%s, so no one %s suits both; tune "
                "with work_size",
                asked->kernel->name, first->params, other->params, work.per_item[0] ? "ITEM" : "GROUP",
                asked->has_total ? gw_core_total_field(asked) : "num_groups");
    }
    return GW_OK;
}

gw_status gw_core_list_candidates(tuner *t)
{
    attempt plan;
    gw_status status = check_equal_work(&t->asked);
    if (status == GW_OK) status = gw_core_plan(&t->asked, &plan);
    for (uint64_t rest = t->asked.variants; rest && status == GW_OK;)
        if (gw_core_try_variant(&t->asked, gw_core_take_variant(t->asked.kernel, &rest), &plan) == ACCEPTED)
            status = add(t, &plan);
    for (size_t i = 0, variants = t->count; i < variants && status == GW_OK; i++)
        status = add_sizes(t, t->candidates[i].plan);
    return status;
}
