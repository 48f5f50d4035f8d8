/* The vector engine's primitives. None has a body: the vectorizer recognises each by name and replaces it. */
#ifndef GRIDWORK_KERNEL_CPU_VECTOR_H
#define GRIDWORK_KERNEL_CPU_VECTOR_H

#include <gridwork/descriptor.h>
#include <stdbool.h>

#define GW_IMPL_QUERY __attribute__((const, nothrow))
#define GW_IMPL_COLLECTIVE __attribute__((convergent, nothrow))

/* `axis` is 0, 1 or 2, and constant once helpers are inlined. */
GW_IMPL_QUERY unsigned gw_impl_local_id(int axis);
GW_IMPL_QUERY unsigned gw_impl_group_id(int axis);
GW_IMPL_QUERY unsigned gw_impl_num_groups(int axis);
GW_IMPL_QUERY unsigned gw_impl_group_size(int axis);
GW_IMPL_QUERY unsigned gw_impl_full_group_size(int axis);
GW_IMPL_QUERY size_t gw_impl_global_id(int axis);
GW_IMPL_QUERY size_t gw_impl_global_size(int axis);
GW_IMPL_QUERY void *gw_impl_dynamic_shared(void);
GW_IMPL_QUERY gw_cpu_fault *gw_impl_fault(void);

GW_IMPL_QUERY unsigned gw_impl_subgroup_size(void);
GW_IMPL_QUERY unsigned gw_impl_subgroup_id(void);
GW_IMPL_QUERY unsigned gw_impl_lane(void);

GW_IMPL_COLLECTIVE void gw_impl_barrier(void);
GW_IMPL_COLLECTIVE void gw_impl_grid_barrier(void);

/* Bit k of `members` is lane k of the sub-group. The members, and only they, call together. */
GW_IMPL_COLLECTIVE void gw_impl_sync_lanes(uint64_t members);
/* The members whose predicate holds. */
GW_IMPL_COLLECTIVE uint64_t gw_impl_ballot(uint64_t members, bool predicate);
/* The value of `lane`, which is below the sub-group size; unspecified where that lane is no member. */
GW_IMPL_COLLECTIVE uint32_t gw_impl_shuffle(uint64_t members, uint32_t value, unsigned lane);

__attribute__((noreturn, nothrow)) void gw_impl_exit_item(void);

#endif
