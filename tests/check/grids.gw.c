/* Cooperative kernels that go wrong; see twins.h. */
#include "twins.h"

#include <gridwork/kernel.h>

/* data race | in different groups */
TWIN GW_COOPERATIVE void read_before_the_grid_barrier(ARRAYS)
{
    data[ID] = 1; // here
    gw_sync(FAULTY ? gw_this_group() : gw_this_grid());
    if (ID == ITEMS - 1) fresh[0] = data[0]; // here
}

/* data race | in different groups | of group (1, 0, 0) | of group (2, 0, 0) */
TWIN GW_COOPERATIVE void race_in_a_later_phase(ARRAYS)
{
    for (int round = 0; round < 3; round++) {
        zeros[(ID + round * GROUP) % ITEMS] += 1;
        gw_sync(gw_this_grid());
    }
    if (ID == GROUP) data[0] = 7; // here
    if (!FAULTY) (void)gw_any(gw_this_grid(), true);
    if (ID == 2 * GROUP) fresh[0] = data[0]; // here
}

/* grid barrier that a group never reaches | group (2, 0, 0) and 1 more returned */
TWIN GW_COOPERATIVE void idle_groups_return(ARRAYS)
{
    if (FAULTY && GROUP_ID >= 2) return;
    gw_sync(gw_this_grid()); // here
}

/* grid barrier that a group never reaches | the first item of that group has returned */
TWIN GW_COOPERATIVE void the_first_item_returns(ARRAYS)
{
    if (ID == GROUP + !FAULTY) return;
    gw_sync(gw_this_grid()); // here
}

/* items at different barriers | grid barrier at */
TWIN GW_COOPERATIVE void grid_barrier_in_each_arm(ARRAYS)
{
    if (FAULTY && GROUP_ID == 1) {
        data[ID] = 1;
        gw_sync(gw_this_grid()); // here
    } else {
        gw_sync(gw_this_grid()); // here
    }
}

/* collective that a member never reaches | grid barrier at | ranks 64-127 waited elsewhere */
TWIN GW_COOPERATIVE void half_a_group_waits_for_the_group(ARRAYS)
{
    if (FAULTY && LOCAL >= 64)
        gw_barrier(); // here
    else
        gw_sync(gw_this_grid()); // here
}

/* uninitialised read | of group (2, 0, 0) */
TWIN GW_COOPERATIVE void shared_data_that_only_other_groups_wrote(ARRAYS)
{
    GW_SHARED int tile[GROUP];
    int *const dynamic = (int *)gw_dynamic_shared();
    dynamic[LOCAL] = ID;
    if (!FAULTY || ID != 2 * GROUP + 5) tile[LOCAL] = ID;
    gw_sync(gw_this_grid());
    const int other = (LOCAL + 1) % GROUP;
    fresh[ID] = tile[other] + dynamic[other]; // here
}
