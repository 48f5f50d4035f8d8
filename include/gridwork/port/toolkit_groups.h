/* gwcc includes this ahead of NVIDIA's own cooperative groups. They take a block to be full, but the items of
 * a short one are packed into warps, so its ranks and its size must be the real ones. The grid's ranks still
 * count full blocks, as in groups.h. */
#ifndef GRIDWORK_PORT_TOOLKIT_GROUPS_H
#define GRIDWORK_PORT_TOOLKIT_GROUPS_H

#include <gridwork/port.h>

struct gw_impl_thread_index : uint3 {
};

/* A better match than the toolkit's function of this name. */
template <class Rank> GW_FUNC Rank vec3_to_linear(gw_impl_thread_index, dim3)
{
    return gw_impl_thread_rank();
}

#define threadIdx (gw_impl_thread_index{gw_impl_threadIdx()})
#define blockIdx gw_impl_blockIdx()
#define blockDim gw_impl_blockDim()
#define gridDim gw_impl_gridDim()
#include <cooperative_groups/details/driver_abi.h>
#include <cooperative_groups/details/sync.h>
#define cta gw_impl_full_block
#include <cooperative_groups/details/helpers.h>
#undef cta
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim

_CG_BEGIN_NAMESPACE
namespace details::cta
{
using namespace gw_impl_full_block;

GW_FUNC unsigned num_threads()
{
    return gw_size(gw_this_group());
}

GW_FUNC unsigned size()
{
    return num_threads();
}
} // namespace details::cta
_CG_END_NAMESPACE

#endif
