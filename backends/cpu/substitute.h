/* Runs a library's code in a kernel's place, on the threads that the kernel would have. */
#ifndef GW_CPU_SUBSTITUTE_H
#define GW_CPU_SUBSTITUTE_H

#include <gridwork/backend.h>

void gw_cpu_run_substitute(const gw_substitute *substitute, const gw_geometry *geometry,
                           const void *arguments, uint32_t threads, bool fixed);

#endif
