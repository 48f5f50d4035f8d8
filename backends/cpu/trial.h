/* Chooses between a kernel's two lowerings by timing some of its groups in each. Both give the same bits. */
#ifndef GW_CPU_TRIAL_H
#define GW_CPU_TRIAL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts as zeros. A trial goes on from launch to launch until it is decided. */
typedef struct gw_cpu_trial {
    atomic_uint favourite; /* 0 or 1 */
    atomic_bool is_taken;  /* the rest belongs to the launch that has taken it */
    uint64_t groups;       /* of the launch that was last judged */
    uint32_t launches_to_wait, patience;
    uint64_t sample_groups;
    uint32_t samples;
    double first_of_pair; /* seconds a group */
    int lead;             /* of the favourite */
} gw_cpu_trial;

/* Whether this launch should take samples. If so, it calls gw_cpu_trial_leave when it has no more. */
bool gw_cpu_trial_enter(gw_cpu_trial *trial, uint64_t groups);
void gw_cpu_trial_leave(gw_cpu_trial *trial);
/* The lowering to time next, on about `sample_groups` groups. */
unsigned gw_cpu_trial_next(const gw_cpu_trial *trial);
/* Returns whether the trial goes on. */
bool gw_cpu_trial_record(gw_cpu_trial *trial, uint64_t groups, double seconds);

#endif
