/* Two backends that run nothing and record what reaches them: "mock", a host, and "mockgpu", a GPU with
 * awkward limits. */
#ifndef GW_MOCK_BACKEND_H
#define GW_MOCK_BACKEND_H

#include <gridwork/backend.h>
#include <stdatomic.h>

typedef struct mock_state {
    /* A test sets these. */
    uint32_t gpu_count;
    gw_status gpu_start_status;
    gw_status load_status;
    gw_status dispatch_status;
    _Atomic gw_status late_status; /* reported once, by the next wait or poll */
    bool busy;
    void (*on_dispatch)(const gw_geometry *geometry, const void *arguments);

    atomic_uint gpu_starts, module_loads, kernel_loads, waits, event_waits, queue_event_waits, transfers,
        dispatches, releases;
    atomic_uint waits_before_release; /* `waits`, at the latest release */
} mock_state;

GW_API extern mock_state mock;

#endif
