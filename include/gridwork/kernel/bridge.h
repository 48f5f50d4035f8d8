/* Defines the calls of neutral.h for the real target that kernel.h has chosen. gwcc links a whole program's
 * device code to these. */
#ifndef GRIDWORK_KERNEL_BRIDGE_H
#define GRIDWORK_KERNEL_BRIDGE_H

#include <gridwork/kernel.h>
#include <gridwork/kernel/neutral.h>

#if defined(GW_IMPL_TARGET_CUDA) || defined(GW_IMPL_TARGET_HIP)
#include <gridwork/port/places.h>

#define GW_IMPL_LINKED extern "C" __device__
#define GW_IMPL_BRIDGE GW_IMPL_LINKED __attribute__((always_inline))
#ifdef GW_IMPL_TARGET_CUDA
#define gw_impl_clock() __nvvm_read_ptx_sreg_clock64()
#elif __has_builtin(__builtin_amdgcn_s_memtime)
#define gw_impl_clock() __builtin_amdgcn_s_memtime() /* where both exist, the other has only 20 bits */
#else
#define gw_impl_clock() __builtin_readcyclecounter()
#endif

/* No GPU has strlen. */
GW_FUNC unsigned gw_impl_length(const char *text)
{
    unsigned length = 0;
    GW_UNROLL(1)
    while (text[length]) length++;
    return length;
}

GW_IMPL_BRIDGE void gw_impl_neutral_assert_failed(const char *expression, const char *file, unsigned line)
{
    if (gw_impl_is_general())
        gw_impl_record_failure(expression, gw_impl_length(expression), file, gw_impl_length(file), line);
    gw_impl_end_item();
}
#else
#include <gridwork/runtime/unit.h>

#define GW_IMPL_LINKED extern
#define GW_IMPL_BRIDGE __attribute__((always_inline))
#define gw_impl_clock() gw_runtime_clock()

GW_IMPL_BRIDGE void gw_impl_neutral_assert_failed(const char *expression, const char *file, unsigned line)
{
    gw_impl_assert_failed(expression, file, line);
}
#endif

#ifdef GRIDWORK_KERNEL_CPU_SCALAR_H
/* A caller that its mask leaves out meets nobody, and so waits for nobody. */
#define GW_IMPL_MEETING(members) ((members) >> gw_impl_lane() & 1 ? (members) : UINT64_C(1) << gw_impl_lane())

/* Each item's innermost place. gwcc gives one to each call of a function that asks for the active lanes. */
static GW_IMPL_THREAD_LOCAL gw_scalar_place *gw_impl_engine_places[GW_IMPL_MAX_GROUP_ITEMS];
#define GW_IMPL_INNERMOST gw_impl_engine_places[gw_impl_engine_item->rank]
#define gw_impl_active_lanes() gw_impl_meet(GW_MEET_ACTIVE, (uintptr_t)GW_IMPL_INNERMOST, 0, 0)

GW_IMPL_BRIDGE void gw_impl_neutral_enter_place(gw_scalar_place *place, uint64_t is_outermost)
{
    place->outer = is_outermost ? NULL : GW_IMPL_INNERMOST;
    place->depth = is_outermost ? 0 : place->outer->depth + 1;
    GW_IMPL_INNERMOST = place;
}

GW_IMPL_BRIDGE void gw_impl_neutral_step_to(gw_scalar_place *place, uint64_t step)
{
    place->step = step;
    GW_IMPL_INNERMOST = place;
}

GW_IMPL_BRIDGE void gw_impl_neutral_leave_place(const gw_scalar_place *place)
{
    GW_IMPL_INNERMOST = place->outer;
}
#elif defined(GW_IMPL_TARGET_CUDA)
/* A mask may name lanes that were never launched, and ptxas makes far shorter code for a constant one. */
#define GW_IMPL_MEETING(lanes) ((lanes) == gw_this_subgroup().members ? UINT32_MAX : (lanes))
#else
#define GW_IMPL_MEETING(members) (members)
#endif

#ifdef GW_IMPL_TARGET_CPU_VECTOR
#define gw_impl_active_lanes() gw_impl_ballot(~UINT64_C(0), true)
#endif

#ifdef GW_IMPL_TARGET_CPU_INSTRUMENTED
GW_IMPL_BRIDGE void gw_impl_neutral_bad_index(const gw_check_operation *operation, uintptr_t index)
{
    gw_impl_bad_index(operation, index);
}
#else
GW_IMPL_BRIDGE void gw_impl_neutral_bad_index(const void *operation, uintptr_t index)
{
    (void)operation, (void)index;
}
#endif

#define GW_IMPL_BRIDGE_FUNCTION(result, name, parameters, ...) \
    GW_IMPL_BRIDGE result gw_impl_neutral_##name parameters    \
    {                                                          \
        return __VA_ARGS__;                                    \
    }
#define GW_IMPL_BRIDGE_COMMAND(result, name, parameters, ...) \
    GW_IMPL_BRIDGE result gw_impl_neutral_##name parameters   \
    {                                                         \
        __VA_ARGS__;                                          \
    }
GW_IMPL_EACH_QUERY(GW_IMPL_BRIDGE_FUNCTION)
GW_IMPL_EACH_FUNCTION(GW_IMPL_BRIDGE_FUNCTION)
GW_IMPL_EACH_COMMAND(GW_IMPL_BRIDGE_COMMAND)

#endif
