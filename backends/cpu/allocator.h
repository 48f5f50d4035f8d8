/* The backend's memory. All kinds are ordinary host memory. */
#ifndef GW_CPU_ALLOCATOR_H
#define GW_CPU_ALLOCATOR_H

#include <gridwork/backend.h>

gw_status gw_cpu_allocate(gw_backend_device *device, gw_memory_kind kind, size_t bytes, void **pointer);
gw_status gw_cpu_release(gw_backend_device *device, gw_memory_kind kind, void *pointer, size_t bytes);

#endif
