/* The scalar engine's messages. */
#include "scalar_state.h"

#include <stdio.h>

enum { MAX_LISTED_RANGES = 6 };

typedef enum absence { NOT_ABSENT, RETURNED, ELSEWHERE } absence;

static bool has_returned(const group_state *group, unsigned rank)
{
    return group->subgroups[subgroup_of(group, rank)].returned & lane_bit(group, rank);
}

static absence absence_from(const group_state *group, const item_state *waiter, unsigned rank)
{
    const bool is_member = waiter->meeting == GW_MEET_FULL_BARRIER ||
                           (subgroup_of(group, rank) == subgroup_of(group, waiter->ids.rank) &&
                            (waiter->members & lane_bit(group, rank)));
    if (!is_member) return NOT_ABSENT;
    if (has_returned(group, rank)) return gw_scalar_skips_returned(waiter->meeting) ? NOT_ABSENT : RETURNED;
    return same_meeting(&group->items[rank], waiter) ? NOT_ABSENT : ELSEWHERE;
}

/* Writes, say, "; ranks 3, 8-31 returned", or nothing if no item is absent in that way. */
static void list_absent(const group_state *group, const item_state *waiter, absence kind, char *text,
                        size_t size)
{
    char ranges[MAX_LISTED_RANGES * sizeof ", 1022-1023" + sizeof " and more"] = "";
    size_t length = 0;
    unsigned range_count = 0, item_count = 0;
    for (unsigned rank = 0; rank < group->item_count && range_count <= MAX_LISTED_RANGES; rank++) {
        if (absence_from(group, waiter, rank) != kind) continue;
        const unsigned first = rank;
        while (rank + 1 < group->item_count && absence_from(group, waiter, rank + 1) == kind) rank++;
        item_count += rank - first + 1;

        char *end = ranges + length;
        const size_t room = sizeof ranges - length;
        const char *comma = range_count++ > 0 ? ", " : "";
        length += (size_t)(range_count > MAX_LISTED_RANGES ? snprintf(end, room, " and more")
                           : first == rank                 ? snprintf(end, room, "%s%u", comma, first)
                                           : snprintf(end, room, "%s%u-%u", comma, first, rank));
    }
    text[0] = '\0';
    if (item_count > 0)
        snprintf(text, size, "; rank%s %s %s", item_count > 1 ? "s" : "", ranges,
                 kind == RETURNED ? "returned" : "waited elsewhere");
}

const item_state *gw_cpu_explain_deadlock(const group_state *group, char absent[GW_CPU_ABSENT_BYTES])
{
    /* A plain barrier is only ever held up by an item that waits for something else. */
    const item_state *waiter = group->items;
    while (has_returned(group, waiter->ids.rank) || waiter->meeting == GW_MEET_BARRIER) waiter++;
    list_absent(group, waiter, RETURNED, absent, GW_CPU_ABSENT_BYTES);
    /* Beside items that returned, others may only be stuck at an earlier stage of the same collective. */
    if (!*absent) list_absent(group, waiter, ELSEWHERE, absent, GW_CPU_ABSENT_BYTES);
    return waiter;
}

gw_status gw_cpu_report_deadlock(const group_state *group)
{
    char absent[GW_CPU_ABSENT_BYTES];
    const item_state *waiter = gw_cpu_explain_deadlock(group, absent);
    const uint32_t *id = group->ids.id;
    return gw_fail(
        GW_ERROR_KERNEL,
        "in group (%u, %u, %u), the item of rank %u waits at a collective that some members never reach%s",
        id[0], id[1], id[2], waiter->ids.rank, absent);
}

static gw_status report_item(const group_state *group, const item_state *item, const char *event,
                             const char *detail)
{
    const uint32_t *local = item->ids.local_id, *id = group->ids.id;
    return gw_fail(GW_ERROR_KERNEL, "%s in item (%u, %u, %u) of group (%u, %u, %u): %s", event, local[0],
                   local[1], local[2], id[0], id[1], id[2], detail);
}

gw_status gw_cpu_report_overflow(const group_state *group, const item_state *item)
{
    char detail[80];
    snprintf(detail, sizeof detail, "the scalar engine has %d KiB for an item's private data",
             GW_CPU_STACK_BYTES / 1024);
    return report_item(group, item, "stack overflow", detail);
}

gw_status gw_cpu_report_division(const group_state *group, const item_state *item)
{
    return report_item(group, item, "integer division by zero",
                       "the divisor is 0, or is -1 under the type's least value");
}

gw_status gw_cpu_report_trap(const group_state *group, const item_state *item)
{
    return report_item(group, item, "illegal instruction",
                       "compilers put one where they foresee an integer division by zero or a null pointer");
}
