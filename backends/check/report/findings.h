/* What has gone wrong since the last wait, and how it becomes reports. */
#ifndef GW_CHECK_FINDINGS_H
#define GW_CHECK_FINDINGS_H

#include "regions.h"
#include "task.h"

typedef enum finding_kind {
    RACE,
    OUT_OF_BOUNDS,
    BAD_INDEX,
    MISALIGNED,
    USE_AFTER_FREE,
    HOST_POINTER,
    NULL_POINTER,
    BROKEN_RESTRICT,
    UNWRITTEN,
    DIFFERENT_MEETINGS,
    MISSED_MEETING,
    ABSENT_SOURCE,
    ENDLESS_WAIT,
    STACK_OVERFLOW,
    FAILED_ASSERT,
    CRASH,
    HOST_ACCESS,
    REFUSED,
    NEVER_RAN,
    LEAK
} finding_kind;

/* An item, a task or the host, doing something. */
typedef struct party {
    const char *action; /* "atomic write" */
    unsigned site_number;
    gw_backend_kernel code; /* zeros where it is no item */
    unsigned queue_number;  /* zero for the host */
    uint32_t group_id[3], local_id[3];
} party;

typedef struct finding {
    party parties[2]; /* the last is of the task that was running */
    size_t party_count;
    char detail[1024];                   /* follows the parties */
    const char *hint;                    /* NULL for the kind's usual one */
    unsigned allocation_site, free_site; /* or zero */
    finding_kind kind;
    bool awaits_other_queues;
} finding;

/* These give NULL where the same has been found already, or is only the result of an earlier finding. */

/* Of the running task. `earlier` is zero where only one access is involved. */
finding *gw_check_add_finding(finding_kind kind, record earlier, record access);
finding *gw_check_add_host_finding(finding_kind kind, const char *action, const call_stack *stack);

__attribute__((format(printf, 2, 3))) void gw_check_add_detail(finding *found, const char *format, ...);
/* Adds, say, ", at offset 8 of allocation 2 (argument 'out', 400 bytes)". */
void gw_check_add_location(finding *found, const region *memory, ptrdiff_t offset);

/* Whether the work of this queue has findings. */
bool gw_check_has_findings(unsigned queue_number);
/* Whether work that is still in other queues might show a finding to be a race. */
bool gw_check_findings_await_queues(void);
/* Logs each finding that tells something new, passes on its report, and forgets them all. `deliver` may be
 * NULL. */
void gw_check_settle_findings(void (*deliver)(unsigned queue_number, const char *message));

#endif
