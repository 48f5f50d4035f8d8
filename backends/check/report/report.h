/* What has gone wrong since the last wait, and how it is told: through gw_last_error, and in the log that
 * `gridwork check` reads. This folder calls no other part of the checker.
 *
 * A new kind of finding needs a finding_kind, and a row of the rules in messages.c, whose id is among
 * GW_CHECK_RULES. */
#ifndef GW_CHECK_REPORT_H
#define GW_CHECK_REPORT_H

#include <gridwork/backend.h>
#include <gridwork/internal/check_log.h>

enum { STACK_DEPTH = 28, PLACE_DEPTH = 3, SITE_BITS = 16, MAX_SITES = 1 << SITE_BITS };
enum { MAX_FINDINGS = 4096, REPORT_BYTES = 2048, MAX_REPORT_LINES = 2 * PLACE_DEPTH + 2 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    return (hash + value) * UINT64_C(0x9e3779b97f4a7c15);
}

/* ---- sites.c ---- */

/* Each address is within a call, the innermost first. A zero ends a short stack. */
typedef struct call_stack {
    uintptr_t addresses[STACK_DEPTH];
} call_stack;

/* A line and then those that called it. Lines of Gridwork and of the system's libraries are left out. */
typedef struct place {
    struct source_line {
        const char *file; /* lasts for good */
        unsigned number;
    } lines[PLACE_DEPTH];
    size_t count; /* zero where the code has no debug information */
} place;

/* Numbers the places where things happen. A site is a whole chain of calls, so a helper has one for each of
 * its callers. Site 0 has no stack, and stands for all that come after the table is full. */
typedef struct site_table {
    unsigned last;
    struct backtrace_state *debug_information;
    unsigned long long loads_known; /* how many libraries had been loaded when that was made */
    uint16_t slots[2 * MAX_SITES];
    call_stack stacks[MAX_SITES];
} site_table;

/* The calling thread's. It passes through a signal handler's frame. */
void gw_check_capture_stack(call_stack *stack);
unsigned gw_check_number_stack(site_table *sites, const call_stack *stack);
/* How many libraries the process has ever loaded. */
unsigned long long gw_check_load_count(void);
/* Whether a source file is one of Gridwork's own libraries'. */
bool gw_check_is_in_library(const char *file);
/* Slow on its first use. */
place gw_check_place_of(site_table *sites, unsigned site_number);

/* ---- Findings and reports ---- */

typedef enum finding_kind {
    RACE,
    OUT_OF_BOUNDS,
    BAD_INDEX,
    MISALIGNED,
    USE_AFTER_FREE,
    HOST_POINTER,
    NULL_POINTER,
    BROKEN_RESTRICT,
    CONSTANT_WRITE,
    UNWRITTEN,
    UNSET_VALUE,
    WIDE_SHIFT,
    BAD_CONVERSION,
    BAD_DIVISION,
    DIFFERENT_MEETINGS,
    MISSED_MEETING,
    MISSED_GRID,
    ABSENT_SOURCE,
    ABSENT_LANE,
    BAD_MASK,
    BAD_WIDTH,
    ENDLESS_WAIT,
    STACK_OVERFLOW,
    FAILED_ASSERT,
    CRASH,
    HOST_ACCESS,
    EARLY_ACCESS,
    REFUSED,
    NEVER_RAN,
    /* The rest are warnings. */
    LEAK,
    SAME_VALUE_STORES,
    SEEDING_READ,
    UNFENCED_HANDOVER,
    CLAMPED_SHIFT,
    MATCHED_MEETINGS
} finding_kind;

static inline bool is_warning(finding_kind kind)
{
    return kind >= LEAK;
}

/* An item, a task or the host, doing something. */
typedef struct party {
    const char *action; /* "atomic write" */
    unsigned site_number;
    unsigned queue_number;   /* zero for the host */
    const gw_kernel *kernel; /* NULL where it is no item */
    const gw_variant *variant;
    uint32_t group_id[3], local_id[3];
    char remark[64]; /* follows its line */
} party;

typedef struct finding {
    party parties[2]; /* the last is of the task that was running */
    size_t party_count;
    char detail[1024];                   /* follows the parties */
    const char *hint;                    /* NULL for the kind's usual one */
    unsigned allocation_site, free_site; /* or zero */
    const void *memory;                  /* tells it from other memory, or is NULL */
    char object[64];                     /* the name of the memory or variable, or "" */
    finding_kind kind;
    bool awaits_other_queues;
    bool is_of_source; /* all uses of one bad value are one fault */
    bool is_of_launch; /* its party is no item in particular */
    bool is_fatal;     /* work was lost with it, so it cannot be accepted */
} finding;

/* A finding in words. */
typedef struct report {
    const finding *found;
    const struct rule *rule;
    const char *files[2]; /* of the parties' own lines, or NULL */
    char title[64], hint[256];
    uint64_t key; /* equal for findings of one kind, in one kernel, at the same lines */
    char message[REPORT_BYTES];
    struct labelled_line {
        struct source_line line;
        const char *label;
    } lines[MAX_REPORT_LINES];
    size_t line_count;
} report;

/* What `gridwork check` asks for. Each list has the entries' texts after the first. */
typedef struct wishes {
    const char **picks, **accepts;
    size_t pick_count, accept_count;
    const char *terminal;
} wishes;

typedef struct launch_totals {
    uint64_t launches, checked_launches, groups, checked_groups;
} launch_totals;

/* Starts as zeros. */
typedef struct reporter {
    wishes asked;
    launch_totals totals;
    unsigned long long loads_listed; /* how many libraries had been loaded when kernels were last listed */
    struct {
        int terminal;
        bool is_shown;
        int64_t next_milliseconds;
    } progress;

    size_t count, latest;
    /* Apart from the findings, because a faulty kernel looks one up at every access. */
    uint64_t keys[MAX_FINDINGS];
    uint16_t guesses[1021]; /* indices of keys, by their hashes */
    finding findings[MAX_FINDINGS];
    /* How far gw_check_next_report has got. It may run on a signal's small stack. */
    size_t turn, told_count;
    uint64_t told[MAX_FINDINGS];
    report text;
    uint64_t logged[1024]; /* keys */
    site_table sites;
} reporter;

/* ---- messages.c ---- */

typedef struct rule {
    const char *id, *title, *hint;
} rule;

void gw_check_write_report(site_table *sites, const finding *found, report *text);
/* A whole CUDA or HIP program knows Gridwork's calls by other names. */
void gw_check_reword(char *text, size_t room);

/* ---- wishes.c ---- */

/* False after gw_fail. */
bool gw_check_read_wishes(wishes *asked);
/* The pattern may leave out namespaces and a template's arguments. */
bool gw_check_kernel_matches(const char *pattern, const char *name);
bool gw_check_is_picked(const wishes *asked, const char *kernel_name);
/* The number of the first entry that accepts the report, or else the count of them. */
size_t gw_check_find_acceptance(const wishes *asked, const report *text);

/* ---- log.c ---- */

/* Whether `gridwork check` is listening. */
bool gw_check_has_log(void);
/* Returns whether it is accepted. */
bool gw_check_log_report(reporter *reports, const report *text);
/* Of the call that gw_last_error() is about. */
void gw_check_log_refusal(reporter *reports, const call_stack *caller);
/* That the device is open, and which kernels the process has. */
void gw_check_log_kernels(reporter *reports);
/* Takes GW_CHECK_LOG_CHECKED or GW_CHECK_LOG_SKIPPED. */
void gw_check_log_variant(const reporter *reports, const char *event, const gw_kernel *kernel,
                          const gw_variant *variant);
void gw_check_log_totals(const reporter *reports);

/* ---- progress.c ---- */

/* Both do nothing unless there is a terminal. */
void gw_check_show_progress(reporter *reports, const char *kernel_name, uint64_t group, uint64_t groups);
void gw_check_hide_progress(reporter *reports);

/* ---- findings.c ---- */

/* These give NULL where the same has been found already. The first leaves the parties to its caller, whose
 * key is a hash of their queue, kernels and sites. */
finding *gw_check_new_finding(reporter *reports, finding_kind kind, uint64_t place_key);
finding *gw_check_add_host_finding(reporter *reports, finding_kind kind, const char *action,
                                   const call_stack *stack);
__attribute__((format(printf, 2, 3))) void gw_check_add_detail(finding *found, const char *format, ...);
void gw_check_name_object(finding *found, const char *name);
/* Of the finding that was last made or found again. */
void gw_check_make_latest_fatal(reporter *reports);

/* Whether the work of this queue has findings that are sure to fail it. */
bool gw_check_has_findings(const reporter *reports, unsigned queue_number);
/* Whether work that is still in other queues might show a finding to be a race. */
bool gw_check_findings_await_queues(const reporter *reports);
/* Logs findings up to the next that tells something new and is not accepted, and gives that and its queue.
 * After the last it forgets them all, and gives NULL. */
const report *gw_check_next_report(reporter *reports, unsigned *queue_number);

#endif
