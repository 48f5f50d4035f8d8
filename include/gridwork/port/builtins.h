/* Qualifiers, ids and barriers, in the form that gwcc rewrites CUDA's words to. */
#ifndef GRIDWORK_PORT_BUILTINS_H
#define GRIDWORK_PORT_BUILTINS_H

#include <gridwork/port/vectors.h>

/* ---- Ids. blockDim is that of a full group, so that the usual index is the global id. ---- */

#define GW_IMPL_TRIPLE(type, name, query)          \
    GW_FUNC type gw_impl_##name()                  \
    {                                              \
        return type{query(0), query(1), query(2)}; \
    }
GW_IMPL_TRIPLE(uint3, threadIdx, gw_local_id)
GW_IMPL_TRIPLE(uint3, blockIdx, gw_group_id)
GW_IMPL_TRIPLE(dim3, blockDim, gw_full_group_size)
GW_IMPL_TRIPLE(dim3, gridDim, gw_num_groups)

#ifdef GW_IMPL_HIP_SPELLING
#define GW_IMPL_WIDEST_WARP GW_MAX_SUBGROUP_SIZE
GW_FUNC int gw_impl_warpSize()
{
    return (int)gw_subgroup_size();
}
#else
#define GW_IMPL_WIDEST_WARP 32
GW_IMPL_ANYWHERE constexpr int gw_impl_warpSize()
{
    return 32;
}
#endif

/* ---- Barriers and fences ---- */

#ifndef GW_IMPL_TARGET_CUDA
GW_FUNC void __syncthreads()
{
    gw_barrier();
}

/* Not gw_reduce, which needs the items that have returned. */
GW_FUNC int __syncthreads_count(int predicate)
{
    GW_SHARED int gw_impl_votes;
    gw_atomic_store(&gw_impl_votes, 0);
    gw_barrier();
    if (predicate) gw_atomic_add(&gw_impl_votes, 1);
    gw_barrier();
    const int count = gw_impl_votes;
    gw_barrier();
    return count;
}

GW_FUNC int __syncthreads_or(int predicate)
{
    return __syncthreads_count(predicate) != 0;
}

GW_FUNC int __syncthreads_and(int predicate)
{
    return __syncthreads_count(!predicate) == 0;
}

GW_FUNC void __threadfence_block()
{
    gw_fence(GW_SCOPE_GROUP);
}

GW_FUNC void __threadfence()
{
    gw_fence(GW_SCOPE_DEVICE);
}

GW_FUNC void __threadfence_system()
{
    gw_fence(GW_SCOPE_SYSTEM);
}

GW_FUNC void __nanosleep(unsigned) {}

/* So that a struct which holds one can be shared with the host. */
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
#endif

#if !defined(__clang__) && !defined(GW_IMPL_TARGET_CUDA)
#define __builtin_assume(condition) ((void)0)
#endif

/* For a file's own min and max templates, which would clash with those that clang has for HIP. */
#ifdef GW_IMPL_TARGET_HIP
#define GW_IMPL_PREFERRED __attribute__((enable_if(true, "")))
#else
#define GW_IMPL_PREFERRED
#endif

/* ---- Calling a kernel with arguments whose types are spelled in C ---- */

template <int index, class Signature> struct gw_impl_nth;
template <class First, class... Rest> struct gw_impl_nth<0, void(First, Rest...)> {
    typedef First type;
};
template <int index, class First, class... Rest>
struct gw_impl_nth<index, void(First, Rest...)> : gw_impl_nth<index - 1, void(Rest...)> {
};
template <int index, class Signature> using gw_impl_parameter = typename gw_impl_nth<index, Signature>::type;

template <class To, class From> GW_FUNC To gw_impl_as(From &value)
{
    static_assert(sizeof(To) == sizeof(From), "an argument has another size on this target than on the host");
    if constexpr (std::is_scalar_v<To>)
        return (To)value;
    else
        return *reinterpret_cast<To *>(&value);
}

#endif
