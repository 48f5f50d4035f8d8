/* Every collective on every set and type. These take minutes to vectorize and to build for GPUs, so without
 * GW_CONFORMANCE_ALL_SETS only the scalar engine gets them. */
#include "any_collective.h"

COLLECTIVES_KERNEL(on_group, gw_this_group(), call.type)
COLLECTIVES_KERNEL(on_subgroup, gw_this_subgroup(), call.type)
COLLECTIVES_KERNEL(on_ballot_group, gw_ballot_group(call.sides[linear_id()]), call.type)
COLLECTIVES_KERNEL(on_1, gw_fixed_size_group(1), call.type)
COLLECTIVES_KERNEL(on_4, gw_fixed_size_group(4), call.type)
COLLECTIVES_KERNEL(on_8, gw_fixed_size_group(8), call.type)
COLLECTIVES_KERNEL(on_16, gw_fixed_size_group(16), call.type)
COLLECTIVES_KERNEL(on_32, gw_fixed_size_group(32), call.type)
