/* Puts a refusal into words: the kernel, the field, its value, the limit, and what would fit. */
#include "arithmetic.h"
#include "plan/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct extent_text {
    char text[sizeof "(18446744073709551615, 18446744073709551615, 18446744073709551615)"];
} extent_text;

static extent_text show(const uint64_t extent[3])
{
    extent_text shown;
    snprintf(shown.text, sizeof shown.text, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", extent[0], extent[1],
             extent[2]);
    return shown;
}

static extent_text show_declared(const uint32_t extent[3])
{
    return show((const uint64_t[]){extent[0], extent[1], extent[2]});
}

/* A product that saturated is not shown as a number. */
static extent_text show_count(uint64_t count)
{
    extent_text shown = {"over 2^63"};
    if (count < UINT64_MAX) snprintf(shown.text, sizeof shown.text, "%" PRIu64, count);
    return shown;
}

/* Names the group size by where it came from. */
static void say_group(message *words, const request *asked, const attempt *refused)
{
    if (!asked->has_size && gw_core_has_required_shape(refused->variant)) {
        gw_core_append(words, "GW_GROUP_SIZE%s", show(refused->size).text);
        return;
    }
    gw_core_append(words, "group_size %s", show(refused->size).text);
    if (!asked->has_size && asked->has_groups && asked->has_total)
        gw_core_append(words, ", from %s %s over num_groups %s,", gw_core_total_field(asked),
                       show(asked->total).text, show(asked->groups).text);
}

static void say_shapes(message *words, const request *asked)
{
    message shapes = {""};
    for (uint64_t rest = asked->variants; rest;) {
        const extent_text shape =
            show_declared(gw_core_take_variant(asked->kernel, &rest)->limits.group_size);
        if (!strstr(shapes.text, shape.text))
            gw_core_append(&shapes, "%s%s", shapes.text[0] ? " or " : "", shape.text);
    }
    gw_core_append(words, "group_size %s is not the shape that GW_GROUP_SIZE requires, %s",
                   show(asked->size).text, shapes.text);
}

static void say_disagreement(message *words, const request *asked, const attempt *refused)
{
    const int axis = refused->axis;
    const uint64_t total = asked->total[axis], size = refused->size[axis];
    gw_core_append(words, "%s %s ", gw_core_total_field(asked), show(asked->total).text);
    if (size == 0) {
        gw_core_append(words, "disagrees with group_size %s, whose groups hold no items",
                       show(refused->size).text);
    } else if (asked->has_size || gw_core_has_required_shape(refused->variant)) {
        gw_core_append(words, "disagrees with num_groups %s and ", show(asked->groups).text);
        say_group(words, asked, refused);
        gw_core_append(words, ": on %c it makes %" PRIu64 " groups, not %" PRIu64, "xyz"[axis],
                       divide_up(total, size), asked -> groups[axis]);
    } else {
        gw_core_append(words,
                       "disagrees with num_groups %s: on %c no group size cuts %" PRIu64
                       " items into %" PRIu64 " groups",
                       show(asked->groups).text, "xyz"[axis], total, asked -> groups[axis]);
    }
}

static void say_item_limit(message *words, const request *asked, const loaded_variant *loaded)
{
    if (loaded->bound == BOUND_REGISTERS)
        gw_core_append(words, "the kernel uses %u registers an item on %s, which allows",
                       loaded->bound_registers, loaded->bound_target);
    else if (loaded->bound == BOUND_CODE && loaded->bound_registers > 0)
        gw_core_append(words, "the kernel's code for %s, with %u registers an item, allows",
                       loaded->bound_target, loaded->bound_registers);
    else if (loaded->bound == BOUND_CODE)
        gw_core_append(words, "the kernel's code for %s allows", loaded->bound_target);
    else
        gw_core_append(words, "%s allows", asked->device->name);
    gw_core_append(words, " at most %u", loaded->max_group_items);
}

static void say_shared(message *words, const request *asked, const attempt *refused)
{
    gw_core_append(words, "shared_bytes %" PRIu64, asked->shared_bytes);
    if (asked->shared_bytes_per_item > 0)
        gw_core_append(words, " plus shared_bytes_per_item %" PRIu64 " for a group of %" PRIu64,
                       asked->shared_bytes_per_item, volume(refused->size));
    const uint32_t static_bytes = refused->loaded->resources.static_shared_bytes;
    if (static_bytes > 0) gw_core_append(words, " plus %u static bytes", static_bytes);
    gw_core_append(words, " is more than the %u bytes of shared memory that %s allows a group",
                   asked->device->info.max_shared_bytes, asked->device->name);
}

static void say_residency(message *words, const request *asked, const attempt *refused)
{
    const gw_device *const device = asked->device;
    const uint64_t items = volume(refused->size);
    gw_core_append(words,
                   "the %s groups of a cooperative launch must all be resident, but %s holds at most %" PRIu64
                   " groups of %" PRIu64 " items, or %" PRIu64 " items in all",
                   show_count(volume(refused->groups)).text, device->name, refused->most_groups, items,
                   refused->most_groups * items);
    if (!gw_core_acts_as_gpu(device)) return;
    const occupancy resident = gw_core_residency(asked, refused);
    gw_core_append(words, " (%u on each of %u processors, limited by %s); GW_FILL_DEVICE gives that grid",
                   resident.groups, device->info.processors, resident.limited_by);
}

static void say_cause(message *words, const request *asked, const attempt *refused)
{
    const gw_declared_limits *declared = &refused->variant->limits;
    const gw_device *device = asked->device;
    switch (refused->verdict) {
    case REFUSED_SHAPE: say_shapes(words, asked); break;
    case REFUSED_DISAGREEMENT: say_disagreement(words, asked, refused); break;
    case REFUSED_SHORT_GROUP:
        gw_core_append(
            words,
            "global_size %s would cut a group short on %c, but the kernel requires GW_GROUP_SIZE%s; use "
            "min_global_size and guard the surplus items",
            show(asked->total).text, "xyz"[refused->axis], show(refused->size).text);
        break;
    case REFUSED_DECLARED_AXIS:
        say_group(words, asked, refused);
        gw_core_append(words, " has %" PRIu64 " items on %c, but GW_MAX_GROUP_SIZE%s allows at most %u",
                       refused->size[refused->axis], "xyz"[refused->axis],
                       show_declared(declared->max_group_size).text, declared->max_group_size[refused->axis]);
        break;
    case REFUSED_DECLARED_ITEMS:
        say_group(words, asked, refused);
        gw_core_append(words, " has %s items, but GW_MAX_GROUP_ITEMS allows at most %u",
                       show_count(volume(refused->size)).text, declared->max_group_items);
        break;
    case REFUSED_SUBGROUP:
        gw_core_append(words, "the kernel requires GW_SUBGROUP_SIZE(%u), but %s has sub-groups of %u",
                       declared->subgroup_size, device->name, device->info.subgroup_size);
        break;
    case REFUSED_STATIC_SHARED:
        gw_core_append(words, "the kernel has %u bytes of static shared memory, but %s allows at most %u",
                       refused->loaded->resources.static_shared_bytes, device->name,
                       device->max_static_shared_bytes);
        if (refused->loaded->resources.static_shared_bytes <= device->info.max_shared_bytes)
            gw_core_append(words, "; as dynamic shared memory it would fit");
        break;
    case REFUSED_AXIS:
        say_group(words, asked, refused);
        gw_core_append(words, " has %" PRIu64 " items on %c, but %s allows at most %u",
                       refused->size[refused->axis], "xyz"[refused->axis], device -> name,
                       device -> info.max_group_size[refused->axis]);
        break;
    case REFUSED_ITEMS:
        say_group(words, asked, refused);
        gw_core_append(words, " has %s items, but ", show_count(volume(refused->size)).text);
        say_item_limit(words, asked, refused->loaded);
        break;
    case REFUSED_SHARED: say_shared(words, asked, refused); break;
    case REFUSED_GROUP_COUNT:
        gw_core_append(
            words, "%s %s makes %" PRIu64 " groups of %" PRIu64 " on %c, but an axis holds at most %u",
            asked->has_groups ? "num_groups" : gw_core_total_field(asked),
            show(asked->has_groups ? asked->groups : asked->total).text, refused->groups[refused->axis],
            refused->size[refused->axis], "xyz"[refused->axis], UINT32_MAX);
        break;
    case REFUSED_TOTAL:
        gw_core_append(words, "%s %s makes %s items, but a launch holds at most %" PRId64 " in all",
                       asked->has_groups ? "num_groups" : gw_core_total_field(asked),
                       show(asked->has_groups ? asked->groups : asked->total).text, show(refused->total).text,
                       INT64_MAX);
        break;
    case REFUSED_GRIDS:
        gw_core_append(words, "the kernel is cooperative, which the %s backend does not support",
                       device->backend->name);
        break;
    case REFUSED_RESIDENCY: say_residency(words, asked, refused); break;
    case REFUSED_SPLIT:
        gw_core_append(
            words,
            "a cooperative launch cannot be split, but it has %s groups, and %s takes at most %s at once",
            show(refused->groups).text, device->name,
            show_declared(device->info.max_groups_per_dispatch).text);
        break;
    case REFUSED_LOAD:
    case ACCEPTED: break;
    }
}

/* Names the fields that would have to change. */
static void say_remedy(message *words, const request *asked, const attempt *refused)
{
    request nearest;
    attempt fitting;
    if (refused->verdict == REFUSED_DISAGREEMENT || refused->verdict == REFUSED_SHORT_GROUP ||
        !gw_core_nearest(asked, &nearest, &fitting))
        return;
    message changes = {""};
    if (nearest.has_total && (!asked->has_total || nearest.rounds_up != asked->rounds_up))
        gw_core_append(&changes, " and %s %s", gw_core_total_field(&nearest), show(nearest.total).text);
    if (memcmp(fitting.size, refused->size, sizeof fitting.size) != 0)
        gw_core_append(&changes, " and group_size %s", show(fitting.size).text);
    if (nearest.shared_bytes != asked->shared_bytes)
        gw_core_append(&changes, " and shared_bytes %" PRIu64, nearest.shared_bytes);
    if (!(asked->variants >> gw_core_variant_index(asked->kernel, fitting.variant) & 1))
        gw_core_append(&changes, " and params \"%s\"", fitting.variant->params);
    if (changes.text[0] == '\0') return;
    gw_core_append(words, "; %s would fit", changes.text + strlen(" and "));
    if (asked->has_groups && !nearest.has_groups) gw_core_append(words, ", without num_groups");
}

gw_status gw_core_refuse(const request *asked, const attempt *refused)
{
    message words = {""};
    gw_core_append(&words, "%s", asked->kernel->name);
    const bool several = asked->variants & (asked->variants - 1);
    if (refused->variant->params[0] && !(several && refused->verdict == REFUSED_SHAPE))
        gw_core_append(&words, " (%s)", refused->variant->params);
    gw_core_append(&words, ": ");
    const request own = gw_core_for_variant(asked, refused->variant);
    say_cause(&words, &own, refused);
    say_remedy(&words, asked, refused);
    return gw_fail(refused->verdict == REFUSED_DISAGREEMENT ? GW_ERROR_INVALID : GW_ERROR_LIMIT, "%s",
                   words.text);
}
