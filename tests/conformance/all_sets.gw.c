/* Every collective on every set and type. These take minutes to vectorize and to build for GPUs, so without
 * GW_CONFORMANCE_ALL_SETS only the scalar engine gets them. */
#include "any_collective.h"

COLLECTIVES_KERNEL(on_group, gw_this_group(), call.type)
COLLECTIVES_KERNEL(on_subgroup, gw_this_subgroup(), call.type)
COLLECTIVES_KERNEL(on_ballot_group, gw_ballot_group(call.sides[linear_id()]), call.type)
COLLECTIVES_KERNEL(on_8, gw_fixed_size_group(8), call.type)
/* The other sizes differ only in a constant, and take one type each. */
COLLECTIVES_KERNEL(double_on_1, gw_fixed_size_group(1), DOUBLE)
COLLECTIVES_KERNEL(uint32_on_4, gw_fixed_size_group(4), UINT32)
COLLECTIVES_KERNEL(float_on_16, gw_fixed_size_group(16), FLOAT)
COLLECTIVES_KERNEL(int64_on_32, gw_fixed_size_group(32), INT64)
