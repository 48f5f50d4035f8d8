/* Collectives over predicates. */
#ifndef GRIDWORK_KERNEL_VOTES_H
#define GRIDWORK_KERNEL_VOTES_H

#include <gridwork/kernel/generic.h>

GW_FUNC bool gw_any(gw_group set, bool predicate)
{
    if (!GW_IMPL_SPANS_SUBGROUPS(set)) return gw_impl_ballot(set.members, predicate) != 0;

    const gw_group run = gw_impl_run_of(GW_IMPL_SLOT_RUN);
    const unsigned in_run = gw_impl_ballot(run.members, predicate) != 0 ? 1 : 0;
    const unsigned in_group = GW_IMPL_FOR_INTEGER(reduce_runs, in_run)(&run, in_run, GW_OR);
    return (GW_IMPL_IS_GRID(set) ? GW_IMPL_FOR_INTEGER(reduce_groups, in_group)(in_group, GW_OR)
                                 : in_group) != 0;
}

GW_FUNC bool gw_all(gw_group set, bool predicate)
{
    return !gw_any(set, !predicate);
}

GW_FUNC uint64_t gw_ballot(gw_group set, bool predicate)
{
    GW_IMPL_ENFORCE(!GW_IMPL_SPANS_SUBGROUPS(set), "gw_ballot takes a set within one sub-group");
    if (set.kind == GW_IMPL_RUN)
        return gw_impl_ballot(set.members, predicate) >> gw_impl_first_lane_of_run(set.width);

    const uint64_t own_bit = predicate ? UINT64_C(1) << set.rank : 0;
    return GW_IMPL_FOR_INTEGER(reduce_lanes, own_bit)(&set, own_bit, GW_OR);
}

#endif
