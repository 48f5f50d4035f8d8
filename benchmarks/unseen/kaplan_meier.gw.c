/* Kaplan-Meier survival curves of n cohorts of m patients, over 256 weeks. A group counts the deaths and
 * exits of one cohort, and then each item works out one week. */
#include "both_languages.h"

#define WEEKS 256

GW_KERNEL void kaplan_meier(GLOBAL const int *days, GLOBAL const uint8_t *died, GLOBAL float *survival, int n,
                            int m)
{
    GW_SHARED int deaths[WEEKS];
    GW_SHARED int exits[WEEKS];
    const int cohort = (int)gw_group_id(0), t = (int)gw_local_id(0);
    deaths[t] = 0;
    exits[t] = 0;
    gw_barrier();

    for (int p = t; p < m; p += WEEKS) {
        int week = days[cohort * m + p] / 7;
        if (week >= WEEKS) continue;
        gw_atomic_add(&exits[week], 1);
        if (died[cohort * m + p]) gw_atomic_add(&deaths[week], 1);
    }
    gw_barrier();

    int at_risk = m;
    float alive = 1.0f;
    for (int week = 0; week <= t && at_risk > 0; week++) {
        alive *= 1.0f - (float)deaths[week] / (float)at_risk;
        at_risk -= exits[week];
    }
    survival[cohort * WEEKS + t] = alive;
}
