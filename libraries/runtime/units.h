/* The kernels and variables of the files that are loaded. */
#ifndef GW_RUNTIME_UNITS_H
#define GW_RUNTIME_UNITS_H

#include "runtime.h"

/* A kernel or a variable on one device. */
typedef struct symbol_state {
    char *variable;
    const gw_kernel *_Atomic kernel; /* set last */
    uint32_t max_items, static_shared_bytes, shared_room;
    _Atomic uint32_t allowed_shared_bytes; /* dynamic; the program may raise it as far as the room */
    _Atomic int carveout;
} symbol_state;

typedef struct known_unit known_unit;

/* Loads the kernel that host code names so. `unit` may be NULL. */
cudaError_t gw_rt_find_kernel(context *owner, const void *on_host, symbol_state **found, known_unit **unit);
/* Makes a unit's module ready for a launch on this stream. */
cudaError_t gw_rt_prepare(stream *on, known_unit *unit);
/* Where a device keeps the variable that host code names so. */
cudaError_t gw_rt_find_variable(context *owner, const void *on_host, char **address, size_t *bytes);

/* ---- functions.c ---- */

/* On the whole device at once. */
uint64_t gw_rt_resident_blocks(const context *owner, const symbol_state *state, int items,
                               size_t shared_bytes);

#endif
