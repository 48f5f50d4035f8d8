// Where a launch's global_size cuts blocks short, a GPU takes the general entry.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void group_ranks(unsigned (*out)[8], unsigned width)
{
    const cg::thread_block block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<4>(block);
    const unsigned item =
        (blockIdx.y * blockDim.y + threadIdx.y) * width + blockIdx.x * blockDim.x + threadIdx.x;
    unsigned *row = out[item];
    *row++ = block.thread_rank();
    *row++ = block.size();
    *row++ = block.dim_threads().x;
    *row++ = cg::this_grid().thread_rank();
    *row++ = tile.thread_rank();
    *row++ = tile.meta_group_size();
    *row++ = tile.shfl(block.thread_rank(), 1);
    *row++ = cg::tiled_partition(block, 16).size();
}

__attribute__((noinline)) __device__ unsigned own_item()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void ids_in_calls(unsigned *out)
{
    out[own_item()] = [](unsigned times) __attribute__((noinline)) { return times * threadIdx.x; }(3);
}
