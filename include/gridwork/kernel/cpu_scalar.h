/* The scalar engine's primitives, which read the running item's record and call back into its backend. */
#ifndef GRIDWORK_KERNEL_CPU_SCALAR_H
#define GRIDWORK_KERNEL_CPU_SCALAR_H

#include <gridwork/scalar_abi.h>

/* gwcc counts thread-local data as shared memory, unless it is named gw_impl_engine_... */
static GW_IMPL_THREAD_LOCAL const gw_scalar_item *gw_impl_engine_item __attribute__((unused));

#ifdef GW_IMPL_TARGET_CPU_INSTRUMENTED
#include <gridwork/kernel/cpu_instrumented.h>
#define GW_IMPL_MEET gw_impl_meet_checked
#define gw_impl_dynamic_shared() (gw_impl_link.dynamic_shared)
#else
#define GW_IMPL_MEET gw_impl_engine_item->group->meet
#define gw_impl_dynamic_shared() (gw_impl_engine_item->group->dynamic_shared)
#endif

/* Defines `symbol`, a hidden gw_scalar_code that runs `void function(const void *arguments)`. Profilers
 * show `label`. */
#define GW_IMPL_SCALAR_CODE(symbol, function, label)                                                    \
    static void gw_impl_run_##symbol(const void *, const gw_scalar_item *) __asm__(label);              \
    static void gw_impl_run_##symbol(const void *gw_impl_arguments, const gw_scalar_item *gw_impl_item) \
    {                                                                                                   \
        gw_impl_engine_item = gw_impl_item;                                                             \
        function(gw_impl_arguments);                                                                    \
    }                                                                                                   \
    GW_IMPL_EXTERN_C __attribute__((visibility("hidden"))) const gw_scalar_code symbol;                 \
    const gw_scalar_code symbol = {gw_impl_run_##symbol};

#if !defined(GW_IMPL_TARGET_SCAN) && !defined(GW_IMPL_LONG_FUNC)
#define GW_IMPL_LONG_FUNC static inline __attribute__((unused))
#endif
#define GW_IMPL_HAS_FULL_BARRIER

#define gw_impl_local_id(axis) (gw_impl_engine_item->local_id[axis])
#define gw_impl_group_id(axis) (gw_impl_engine_item->group->id[axis])
#define gw_impl_num_groups(axis) (gw_impl_engine_item->group->geometry->num_groups[axis])
#define gw_impl_group_size(axis) (gw_impl_engine_item->group->size[axis])
#define gw_impl_full_group_size(axis) (gw_impl_engine_item->group->geometry->group_size[axis])
#define gw_impl_global_id(axis) \
    ((size_t)gw_impl_group_id(axis) * gw_impl_full_group_size(axis) + gw_impl_local_id(axis))
#define gw_impl_global_size(axis) ((size_t)gw_impl_engine_item->group->geometry->global_size[axis])
#define gw_impl_fault() (gw_impl_engine_item->group->fault)

#define gw_impl_subgroup_size() (gw_impl_engine_item->group->geometry->subgroup_size)
#define gw_impl_subgroup_id() (gw_impl_engine_item->rank >> __builtin_ctz(gw_impl_subgroup_size()))
#define gw_impl_lane() (gw_impl_engine_item->rank & (gw_impl_subgroup_size() - 1))

GW_FUNC uint64_t gw_impl_meet(gw_scalar_meeting meeting, uint64_t members, uint32_t value, unsigned lane)
{
    const gw_scalar_item *const self = gw_impl_engine_item;
    const uint64_t result = GW_IMPL_MEET(self, meeting, members, value, lane);
    gw_impl_engine_item = self; /* other items have run meanwhile */
    return result;
}

#define gw_impl_barrier() ((void)gw_impl_meet(GW_MEET_BARRIER, 0, 0, 0))
#define gw_impl_full_barrier() ((void)gw_impl_meet(GW_MEET_FULL_BARRIER, 0, 0, 0))
#define gw_impl_grid_barrier() ((void)gw_impl_meet(GW_MEET_GRID, 0, 0, 0))
#define gw_impl_sync_lanes(members) ((void)gw_impl_meet(GW_MEET_SYNC, members, 0, 0))
#ifdef GW_IMPL_PORTED
#define GW_IMPL_MEET_FOR(collective) GW_MEET_LIVE_##collective
#else
#define GW_IMPL_MEET_FOR(collective) GW_MEET_##collective
#endif
#define gw_impl_ballot(members, predicate) gw_impl_meet(GW_IMPL_MEET_FOR(BALLOT), members, predicate, 0)
#define gw_impl_shuffle(members, value, lane) \
    ((uint32_t)gw_impl_meet(GW_IMPL_MEET_FOR(SHUFFLE), members, value, lane))

GW_FUNC __attribute__((noreturn)) void gw_impl_exit_item(void)
{
    gw_impl_engine_item->group->exit_item(gw_impl_engine_item);
    __builtin_unreachable();
}

#endif
