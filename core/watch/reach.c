#include "watch/reach.h"

#include "allocations.h"
#include "arithmetic.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The way to a value, from the value back to its argument. */
typedef struct path {
    const struct path *outer;
    const char *member;
    int64_t index;
    bool has_index;
} path;

static gw_status out_of_memory(void)
{
    return gw_fail(GW_ERROR_MEMORY, "out of host memory while copying a kernel's memory");
}

static void spell(const path *way, char name[REACHED_NAME_BYTES])
{
    if (way->outer) spell(way->outer, name);
    size_t length = strlen(name);
    snprintf(name + length, REACHED_NAME_BYTES - length, "%s%s", length && *way->member ? "." : "",
             way->member);
    length = strlen(name);
    if (way->has_index) snprintf(name + length, REACHED_NAME_BYTES - length, "[%lld]", (long long)way->index);
}

static int compare_regions(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const region *)left)->start,
                    b = (uintptr_t)((const region *)right)->start;
    return (a > b) - (a < b);
}

static gw_status find_region(reach *found, reached_pointer *pointer)
{
    region wanted = {0};
    if (!gw_core_find_allocation(pointer->address, &wanted.start, &wanted.bytes)) return GW_OK;
    region **node = tfind(&wanted, &found->regions, compare_regions);
    pointer->is_first = !node;
    if (!node) {
        region *const fresh = malloc(sizeof *fresh);
        if (fresh) *fresh = wanted;
        node = fresh ? tsearch(fresh, &found->regions, compare_regions) : NULL;
        if (!node) {
            free(fresh);
            return out_of_memory();
        }
    }
    pointer->region = *node;
    pointer->region->is_writable |= pointer->is_writable;
    return GW_OK;
}

static gw_status add(reach *found, reached_pointer pointer, const path *way, bool is_argument)
{
    const gw_status status = pointer.address ? find_region(found, &pointer) : GW_OK;
    if (status != GW_OK || !pointer.address || (!is_argument && !pointer.is_first)) return status;
    reached_pointer *const larger = with_room(found->pointers, found->count, sizeof *larger);
    if (!larger) return out_of_memory();
    found->pointers = larger;
    spell(way, pointer.name);
    found->pointers[found->count++] = pointer;
    return GW_OK;
}

static bool holds_pointers(const gw_value *value)
{
    for (const gw_value *part = value; part <= value + value->parts; part++)
        if (part->kind == GW_VALUE_POINTER) return true;
    return false;
}

static gw_status visit(reach *found, const gw_value *value, const unsigned char *data, const path *outer,
                       bool is_argument)
{
    gw_status status = GW_OK;
    const gw_value *const last = value + value->parts;
    for (uint64_t i = 0; i < value->count && status == GW_OK && holds_pointers(value);
         i++, data += value->bytes) {
        const path way = {outer, value->name, (int64_t)i, value->count > 1};
        if (value->kind == GW_VALUE_POINTER) {
            reached_pointer pointer = {.target = value->parts ? value + 1 : NULL,
                                       .is_writable = !value->points_to_const};
            memcpy(&pointer.address, data, sizeof pointer.address);
            status = add(found, pointer, &way, is_argument);
            continue;
        }
        for (const gw_value *member = value + 1; member <= last && status == GW_OK;
             member += 1 + member->parts)
            status = visit(found, member, data + member->offset, &way, is_argument);
    }
    return status;
}

static gw_status visit_target(reach *found, reached_pointer pointer)
{
    const gw_value *const target = pointer.target;
    if (!pointer.region || !target || target->bytes * target->count == 0 || !holds_pointers(target))
        return GW_OK;
    const size_t stride = target->bytes * target->count;
    const size_t bytes = (size_t)(pointer.region->start + pointer.region->bytes - pointer.address);
    unsigned char *copy = NULL;
    gw_status status = gw_core_reach_fetch(found, pointer.address, bytes, &copy);
    for (size_t i = 0; i < bytes / stride && status == GW_OK; i++)
        status =
            visit(found, target, copy + i * stride, &(path){NULL, pointer.name, (int64_t)i, true}, false);
    free(copy);
    return status;
}

gw_status gw_core_reach_arguments(const gw_kernel *kernel, const void *arguments, reach *found)
{
    gw_status status = GW_OK;
    for (uint32_t i = 0; i < kernel->argument_count && status == GW_OK; i++) {
        const gw_argument *const argument = &kernel->arguments[i];
        const gw_value undescribed = gw_core_undescribed_value(argument);
        status = visit(found, argument->values ? argument->values : &undescribed,
                       (const unsigned char *)arguments + argument->offset, NULL, true);
    }
    return status;
}

gw_status gw_core_reach(gw_device *device, const gw_kernel *kernel, const void *arguments, reach *found)
{
    *found = (reach){.device = device};
    gw_backend_queue *queue;
    gw_status status = device->table->create_queue(device->handle, &(gw_queue_options){0}, &queue);
    if (status == GW_OK) found->queue = queue;
    if (status == GW_OK) status = gw_core_reach_arguments(kernel, arguments, found);
    for (size_t i = 0; i < found->count && status == GW_OK; i++)
        status = visit_target(found, found->pointers[i]);
    return status;
}

void gw_core_reach_end(reach *found)
{
    if (found->queue) found->device->table->destroy_queue(found->queue);
    tdestroy(found->regions, free);
    free(found->pointers);
}

gw_status gw_core_reach_fetch(const reach *found, const void *from, size_t bytes, unsigned char **copy)
{
    *copy = malloc(bytes + 1);
    if (!*copy) return out_of_memory();
    if (bytes == 0) return GW_OK;
    const gw_status status = found->device->table->copy(found->queue, *copy, from, bytes);
    return status != GW_OK ? status : found->device->table->wait(found->queue);
}
