/* The backends that the build and GW_BACKEND_PATH provide. */
#ifndef GW_CORE_BACKENDS_H
#define GW_CORE_BACKENDS_H

#include <gridwork/backend.h>
#include <stdatomic.h>

typedef struct backend {
    const char *name;
    const char *file;                /* of a module on the search path */
    const gw_backend *_Atomic table; /* NULL until the module is loaded */
    bool built;
    atomic_bool started; /* its runtime was asked for devices */
    bool inherited;      /* a GPU runtime started before a fork, which a child cannot use */
} backend;

/* In order of preference; NULL past the last. */
backend *gw_core_backend_at(size_t index);
/* Neither of these starts a driver. */
gw_status gw_core_backend_named(const char *name, backend **found);
gw_status gw_core_backend_load(backend *entry);
/* Loads the backend and starts its runtime. Having no device is GW_ERROR_NO_DEVICE. */
gw_status gw_core_backend_count_devices(backend *entry, uint32_t *count);
/* The failure of any use of an inherited backend. */
gw_status gw_core_backend_refuse_inherited(const backend *entry);

#endif
