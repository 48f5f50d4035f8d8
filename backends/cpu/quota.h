#ifndef GW_CPU_QUOTA_H
#define GW_CPU_QUOTA_H

/* The processors' worth of time that the process's control groups allow, rounded up; 0 for no limit.
 * `membership` is /proc/self/cgroup, and `root` is where the groups are mounted. */
int gw_cpu_quota(const char *membership, const char *root);

#endif
