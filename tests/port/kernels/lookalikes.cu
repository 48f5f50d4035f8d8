// Names of the file's own that hide CUDA's, and results that depend on how CUDA declares a function.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

struct Late {
    __device__ int get() const
    {
        return warpSize;
    }
    int warpSize;
};

struct Mesh {
    dim3 gridDim;
    __device__ int rows() const;
};

__device__ int Mesh::rows() const
{
    return gridDim.y;
}

struct Cells : Mesh {
    __device__ int count() const
    {
        return gridDim.x * gridDim.y + blockDim.y;
    }
};

namespace narrow
{
constexpr int warpSize = 8;
}

namespace narrow
{
__device__ int width()
{
    return warpSize;
}
} // namespace narrow

__global__ void hidden_names(int *out)
{
    Cells cells;
    cells.gridDim = dim3(6, 7);
    out[0] = Late{5}.get(), out[1] = cells.rows(), out[2] = cells.count(), out[3] = narrow::width();
    {
        const dim3 blockDim(4);
        out[4] = blockDim.x;
    }
    {
        using narrow::warpSize;
        out[5] = warpSize;
    }
    out[6] = [warpSize = 3] { return warpSize; }();
    {
        const auto [blockIdx, rest] = make_int2(9, 0);
        out[7] = blockIdx + rest;
    }
    out[8] = warpSize + blockDim.x + blockIdx.x;
}

__global__ void partition_ranks(int *out)
{
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const auto halves = cg::binary_partition(warp, threadIdx.x % 2 == 0);
    const auto whole = cg::binary_partition(warp, true);
    const auto thirds = cg::labeled_partition(warp, 7 - threadIdx.x % 3);
    int *const row = out + 3 * threadIdx.x;
    row[0] = 10 * halves.meta_group_rank() + halves.meta_group_size();
    row[1] = 10 * whole.meta_group_rank() + whole.meta_group_size();
    row[2] = 10 * thirds.meta_group_rank() + thirds.meta_group_size();
}

__global__ void power_of_eight(float *out, float exponent)
{
    *out = powf(8, exponent);
}
