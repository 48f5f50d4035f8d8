/* The processes of a parallel job that run on one machine share its cores. */
#ifndef GW_CPU_RANKS_H
#define GW_CPU_RANKS_H

/* How many threads this process should run, or 0 where it is no rank of a job or the user has said. */
int gw_cpu_threads_for_rank(void);

#endif
