/* What the tuner's parts share. tune.c races the launches that candidates.c lists, in memory that memory.c
 * restores; verify.c judges their results, and cache.c keeps the winner. */
#ifndef GW_CORE_TUNER_H
#define GW_CORE_TUNER_H

#include "plan/plan.h"
#include "watch/reach.h"

typedef struct candidate {
    attempt plan;
    double seconds; /* its least: whatever else the machine does only adds time */
    bool is_out, is_wrong;
} candidate;

/* Memory that a trial may write. */
typedef struct backup {
    char *start;
    size_t bytes;
    unsigned char *copy;
    void *on_device;  /* or NULL; a second copy, which keeps what the check device knows of unwritten bytes */
    const char *name; /* where no pointer to it is known */
} backup;

/* The part of a backup from one pointer to the next, which has that pointer's type. */
typedef struct output {
    const backup *owner;
    size_t offset, bytes;
    const char *name;
    const gw_value *element;
    int64_t first_index;
    bool is_writable;
    unsigned char *disturbed; /* what a trial that is verified starts with, or NULL for the caller's data */
    unsigned char *expected;  /* what the untuned launch left */
} output;

typedef struct tuner {
    request asked;
    gw_launch launch;
    gw_tune_options options;
    const void *arguments;
    candidate *candidates;
    size_t count;
    reach memory;
    backup *backups;
    size_t backup_count;
    output *outputs; /* only under `verify` */
    size_t output_count;
    bool has_gross_difference; /* one that rounding could not explain at any likely scale */
    bool is_in_doubt;          /* so the winner is not kept */
    gw_backend_event *start, *end;
    gw_status first_failure; /* of a trial */
    message failure_text;
    char **notes;
    size_t note_count;
} tuner;

static inline gw_status gw_core_tuner_lacks_memory(const tuner *t)
{
    gw_fail(GW_ERROR_MEMORY, "%s: out of host memory while tuning", t->asked.kernel->name);
    return GW_ERROR_MEMORY;
}

/* ---- candidates.c ---- */

/* The untuned launch comes first, then the planner's own choice for each other variant. */
gw_status gw_core_list_candidates(tuner *t);
/* For gw_tune_options.note. `about` may be NULL. */
__attribute__((format(printf, 3, 4))) void gw_core_tuner_note(tuner *t, const attempt *about,
                                                              const char *format, ...);

/* ---- memory.c ---- */

/* Call gw_core_end_trials even after a failure. */
gw_status gw_core_begin_trials(tuner *t);
void gw_core_end_trials(tuner *t);
/* Gives GW_OK and a time, or the failure of the kernel or the device. Follow it with gw_core_restore. */
gw_status gw_core_run_trial(const tuner *t, const attempt *plan, double *seconds);
gw_status gw_core_restore(const tuner *t);

/* ---- verify.c ---- */

/* After the untuned launch's trial: takes its results as the right ones. */
gw_status gw_core_expect_results(tuner *t, const attempt *untuned);
/* Around another's first trial. The second says in `difference` what is wrong, or leaves that empty. */
gw_status gw_core_prepare_results(const tuner *t);
gw_status gw_core_compare_results(tuner *t, message *difference);

/* ---- cache.c ---- */

/* Whether the cache had a winner that the planner still accepts. */
bool gw_core_recall_winner(tuner *t, attempt *winner);
void gw_core_keep_winner(tuner *t, const attempt *winner);

#endif
