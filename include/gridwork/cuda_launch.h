/* A launch in CUDA's and HIP's words, where the grid counts blocks. It works on every device.
 *
 *     gw_cuda_launch cuda = {.block_size = GW_DIM(256), .overall_size = GW_DIM(n)};
 *     scale_launch(queue, gw_from_cuda_launch(cuda), n, x);
 *
 * Any two of grid_size, block_size and overall_size give the third. Messages use gw_launch's names. */
#ifndef GRIDWORK_CUDA_LAUNCH_H
#define GRIDWORK_CUDA_LAUNCH_H

#include <gridwork/gridwork.h>

typedef struct gw_cuda_launch {
    /* One field with two names: gw_launch.num_groups. */
    union {
        gw_dim grid_size;
        gw_dim num_blocks;
    };
    gw_dim block_size;   /* group_size */
    gw_dim overall_size; /* min_global_size: threads, rounded up to whole blocks */
    size_t shared_bytes;
    const char *params;
    size_t shared_bytes_per_thread;
    uint64_t flags;
} gw_cuda_launch;

static inline gw_launch gw_from_cuda_launch(gw_cuda_launch cuda)
{
    gw_launch launch = GW_IMPL_ZEROED;
    launch.num_groups = cuda.grid_size;
    launch.min_global_size = cuda.overall_size;
    launch.group_size = cuda.block_size;
    launch.shared_bytes = cuda.shared_bytes;
    launch.params = cuda.params;
    launch.shared_bytes_per_item = cuda.shared_bytes_per_thread;
    launch.flags = cuda.flags;
    return launch;
}

#endif
