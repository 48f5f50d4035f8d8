#include "findings.h"

#include "arguments.h"
#include "order.h"
#include "report.h"
#include "sites.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FINDINGS = 512 };

static finding findings[MAX_FINDINGS];
static size_t count;
/* Apart from the findings, because a faulty kernel looks through them at every access. */
static uint64_t keys[MAX_FINDINGS];
static stamp task_with_finding, task_with_assert;

/* ---- Collecting ---- */

static finding *add(finding_kind kind, unsigned queue_number, unsigned first_site, unsigned second_site)
{
    const uint64_t key =
        ((((uint64_t)queue_number << 8 | kind) << SITE_BITS | first_site) << SITE_BITS) | second_site;
    for (size_t i = count; i-- > 0;)
        if (keys[i] == key) return NULL;
    if (count == MAX_FINDINGS) return NULL;
    keys[count] = key;
    findings[count] = (finding){.kind = kind};
    return &findings[count++];
}

static const char *action_of(const task *work, access_kind kind)
{
    static const char *const of_items[] = {"write", "read", "atomic read", "atomic write"};
    switch (work->kind) {
    case COPY: return kind == PLAIN_READ ? "read by gw_copy" : "write by gw_copy";
    case FILL: return "write by gw_fill";
    case RETIRE: return "gw_free_after";
    default: return of_items[kind];
    }
}

static void add_party(finding *found, record access)
{
    const author who = gw_check_author_of(access);
    party *const added = &found->parties[found->party_count++];
    *added = (party){.action = action_of(who.work, kind_of(access)),
                     .site_number = site_of(access),
                     .queue_number = who.work->queue_number};
    if (who.work->kind == LAUNCH) added->code = who.work->launch.code;
    memcpy(added->group_id, who.group_id, sizeof who.group_id);
    memcpy(added->local_id, who.local_id, sizeof who.local_id);
}

finding *gw_check_add_finding(finding_kind kind, record earlier, record access)
{
    const stamp this_task = gw_check_moment.task_start;
    const bool may_miss_an_item =
        kind == UNWRITTEN || kind == DIFFERENT_MEETINGS || kind == MISSED_MEETING || kind == ENDLESS_WAIT;
    if ((may_miss_an_item && task_with_assert == this_task) ||
        (kind == CRASH && task_with_finding == this_task))
        return NULL;
    task_with_finding = this_task;
    if (kind == FAILED_ASSERT) task_with_assert = this_task;

    finding *const found = add(kind, gw_check_task->queue_number, site_of(earlier), site_of(access));
    if (found && earlier) add_party(found, earlier);
    if (found) add_party(found, access);
    return found;
}

finding *gw_check_add_host_finding(finding_kind kind, const char *action, const call_stack *stack)
{
    const unsigned site_number = site_of(gw_check_number_stack(stack));
    finding *const found = add(kind, 0, 0, site_number);
    if (found) found->parties[found->party_count++] = (party){.action = action, .site_number = site_number};
    return found;
}

void gw_check_add_detail(finding *found, const char *format, ...)
{
    const size_t length = strlen(found->detail);
    va_list values;
    va_start(values, format);
    vsnprintf(found->detail + length, sizeof found->detail - length, format, values);
    va_end(values);
}

void gw_check_add_location(finding *found, const region *memory, ptrdiff_t offset)
{
    gw_check_add_detail(found, ", at offset %td of ", offset);
    switch (memory->kind) {
    case DYNAMIC_SHARED: gw_check_add_detail(found, "dynamic shared memory ("); break;
    case STATIC_SHARED: gw_check_add_detail(found, "'%s' in shared memory (", memory->name); break;
    case DEVICE_VARIABLE: gw_check_add_detail(found, "'%s' in global memory (", memory->name); break;
    default:
        gw_check_add_detail(found, "allocation %u in %s memory (", memory->number,
                            memory->kind == DEVICE_MEMORY   ? "global"
                            : memory->kind == PINNED_MEMORY ? "pinned"
                                                            : "managed");
        const gw_argument *const argument = gw_check_argument_into(memory, offset);
        if (argument) gw_check_add_detail(found, "argument '%s', ", argument->name);
        found->allocation_site = site_of(gw_check_number_stack(&memory->allocated_by));
        if (memory->is_freed) found->free_site = site_of(gw_check_number_stack(&memory->freed_by));
    }
    gw_check_add_detail(found, "%zu bytes)", memory->bytes);
}

/* ---- Settling ---- */

static unsigned queue_of(const finding *found)
{
    return found->parties[found->party_count - 1].queue_number;
}

bool gw_check_has_findings(unsigned queue_number)
{
    for (size_t i = 0; i < count; i++)
        if (queue_of(&findings[i]) == queue_number) return true;
    return false;
}

bool gw_check_findings_await_queues(void)
{
    for (size_t i = 0; i < count; i++)
        if (findings[i].awaits_other_queues) return true;
    return false;
}

static bool same_line(const party *a, const party *b)
{
    if (a->site_number == b->site_number) return true;
    const place here = gw_check_place_of(gw_check_stack_of(a->site_number));
    const place there = gw_check_place_of(gw_check_stack_of(b->site_number));
    return here.count && there.count && here.lines[0].number == there.lines[0].number &&
           strcmp(here.lines[0].file, there.lines[0].file) == 0;
}

/* A read that comes before the write it races with finds nothing written, and a bad index is better told as
 * the access that it leads to. */
static const finding *best_account(const finding *found)
{
    if (found->kind != UNWRITTEN && found->kind != BAD_INDEX) return found;
    for (const finding *other = findings; other < findings + count; other++) {
        if (other->kind != (found->kind == UNWRITTEN ? RACE : OUT_OF_BOUNDS)) continue;
        for (size_t i = 0; i < other->party_count; i++)
            if (same_line(&found->parties[0], &other->parties[i])) return other;
    }
    return found;
}

void gw_check_settle_findings(void (*deliver)(unsigned queue_number, const char *message))
{
    static report text;
    static uint64_t told[MAX_FINDINGS];
    size_t told_count = 0;
    /* Memory that a broken promise lets two pointers reach has races too, and the promise comes first. */
    for (int is_later = 0; is_later < 2; is_later++)
        for (const finding *found = findings; found < findings + count; found++) {
            if ((found->kind != BROKEN_RESTRICT) != is_later) continue;
            gw_check_write_report(best_account(found), &text);
            told[told_count] = mix(text.key, queue_of(found));
            size_t first = 0;
            while (told[first] != told[told_count]) first++;
            if (first < told_count) continue;
            told_count++;
            gw_check_log_report(&text);
            if (deliver) deliver(queue_of(found), text.message);
        }
    count = 0;
}
