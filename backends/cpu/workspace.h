/* The memory that a thread needs to run groups. It grows on demand, and lives until its thread ends. */
#ifndef GW_CPU_WORKSPACE_H
#define GW_CPU_WORKSPACE_H

#include <gridwork/backend.h>

/* Each gives the calling thread's own, or NULL after gw_fail. Memory is 256-byte aligned, and is valid until
 * the next call of the same function. */
void *gw_cpu_thread_scratch(size_t bytes);
/* Vector code may touch this many bytes on either side. */
enum { GW_CPU_SHARED_PADDING = 256 };
void *gw_cpu_thread_dynamic_shared(size_t bytes);
/* For all groups of a cooperative launch. Afterwards, the second gives it back if it is large. */
void *gw_cpu_thread_grid(size_t bytes);
void gw_cpu_trim_grid(void);

#endif
