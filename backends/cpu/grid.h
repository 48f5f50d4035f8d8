/* Runs a cooperative launch in phases: each group goes on to its next grid barrier, and parks there. */
#ifndef GW_CPU_GRID_H
#define GW_CPU_GRID_H

#include "dispatch.h"

/* Gives a kernel that has vector code its `phases`. False where memory ran out. */
bool gw_cpu_load_grid(gw_backend_kernel *kernel);
/* Refuses a grid that memory would not hold. */
gw_status gw_cpu_admit_grid(const gw_backend_kernel *kernel, const gw_geometry *geometry);
/* Whether it starts a team of its own, and so must not run within gw_cpu_keep_team. */
bool gw_cpu_grid_owns_team(const gw_backend_kernel *kernel, const gw_geometry *geometry);
/* As gw_cpu_run_kernel. */
gw_status gw_cpu_run_grid(gw_backend_kernel *kernel, const gw_geometry *geometry, const void *arguments,
                          uint32_t threads, bool fixed);

#endif
