/* A launch in Metal's words, where the grid counts threads. It works on every device.
 *
 *     gw_metal_launch metal = {.threads = GW_DIM(16, 16), .grid = GW_DIM(width, height)};
 *     blur_launch(queue, gw_from_metal_launch(metal), in, out);
 *
 * Any two of groups, threads and grid give the third. Messages use gw_launch's names. */
#ifndef GRIDWORK_METAL_LAUNCH_H
#define GRIDWORK_METAL_LAUNCH_H

#include <gridwork/gridwork.h>

typedef struct gw_metal_launch {
    gw_dim groups;  /* num_groups, as in dispatchThreadgroups */
    gw_dim threads; /* group_size: threads per threadgroup */
    gw_dim grid;    /* global_size, as in dispatchThreads: exactly this many, with short edge threadgroups */
    size_t shared_bytes; /* dynamic threadgroup memory */
    const char *params;
    size_t shared_bytes_per_thread;
    uint64_t flags;
} gw_metal_launch;

static inline gw_launch gw_from_metal_launch(gw_metal_launch metal)
{
    gw_launch launch = GW_IMPL_ZEROED;
    launch.num_groups = metal.groups;
    launch.global_size = metal.grid;
    launch.group_size = metal.threads;
    launch.shared_bytes = metal.shared_bytes;
    launch.params = metal.params;
    launch.shared_bytes_per_item = metal.shared_bytes_per_thread;
    launch.flags = metal.flags;
    return launch;
}

#endif
