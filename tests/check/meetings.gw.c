/* Barriers and collectives that go wrong, and waits that never end; see twins.h. */
#include "twins.h"

#include <gridwork/kernel.h>

/* items at different barriers | barrier at */
TWIN void barrier_in_each_arm(ARRAYS)
{
    if ((FAULTY ? LOCAL : GROUP_ID) % 2) {
        data[ID] = 1;
        gw_barrier(); // here
    } else {
        gw_barrier(); // here
    }
}

/* items at different barriers */
TWIN void some_items_skip_a_barrier(ARRAYS)
{
    if (LOCAL < 64 || !FAULTY) gw_barrier(); // here
    gw_barrier();                            // here
}

/* items at different barriers */
TWIN void barrier_in_a_loop_of_uneven_trips(ARRAYS)
{
    for (int i = FAULTY ? LOCAL : 0; i < GROUP + 10; i += GROUP) gw_barrier(); // here
    gw_barrier();                                                              // here
}

GW_FUNC void settle(void)
{
    gw_barrier(); // here
}

/* items at different barriers | called from */
TWIN void helper_with_a_barrier_in_each_arm(ARRAYS)
{
    if (FAULTY && LOCAL < 64) {
        settle();
        data[ID] = 1;
    } else {
        settle();
    }
}

/* items at different barriers or collectives | collective at */
TWIN void shuffle_in_each_arm(ARRAYS)
{
    const gw_group own = FAULTY ? gw_this_subgroup() : gw_ballot_group(LANE % 2);
    if (LANE % 2)
        data[ID] = gw_shuffle(own, ID, 0); // here
    else
        data[ID] = gw_shuffle(own, ID, 1); // here
}

/* collective that a member never reaches | ranks 100-127 returned */
TWIN void return_before_a_group_reduction(ARRAYS)
{
    if (FAULTY && LOCAL >= 100) return;
    data[ID] = gw_reduce(gw_this_group(), LOCAL < 100 ? ID : 0, GW_ADD); // here
}

/* collective that a member never reaches | rank 5 returned */
TWIN void return_before_a_ballot(ARRAYS)
{
    if (FAULTY && LOCAL == 5) return;
    data[ID] = (int)gw_ballot(gw_this_subgroup(), LOCAL != 5); // here
}

/* collective that a member never reaches | barrier at | waited elsewhere */
TWIN void shuffle_under_a_guard(ARRAYS)
{
    if (LOCAL < 16)
        data[ID] = gw_shuffle_down(FAULTY ? gw_this_subgroup() : gw_fixed_size_group(16), ID, 1); // here
    gw_barrier();                                                                                 // here
}

/* collective that a member never reaches | on AMD | ranks 32-63 returned */
TWIN void first_32_items_as_a_subgroup(ARRAYS)
{
    if (LOCAL < 32)
        data[ID] = gw_reduce(FAULTY ? gw_this_subgroup() : gw_fixed_size_group(32), ID, GW_ADD); // here
}

/* collective that a member never reaches | collective at | barrier at */
TWIN void reduction_against_a_barrier(ARRAYS)
{
    if (LOCAL < 64 || !FAULTY)
        data[ID] = gw_reduce(gw_this_group(), ID, GW_MAX); // here
    else
        gw_barrier(); // here
}

/* xor shuffle from an absent item | xor 16 */
TWIN GW_GROUP_SIZE(48) void butterfly_in_a_partial_subgroup(ARRAYS)
{
    for (int mask = FAULTY ? 16 : 8; mask > 0; mask /= 2)
        data[ID] += gw_shuffle_xor(gw_this_subgroup(), ID, mask); // here
}

/* xor shuffle from an absent item | on NVIDIA | xor 32 */
TWIN void butterfly_of_64_lanes(ARRAYS)
{
    data[ID] = gw_shuffle_xor(gw_this_subgroup(), ID, FAULTY ? 32 : gw_subgroup_size() / 2); // here
}

/* failed assertion | assert(data[ID] != 300 * FAULTY || ID == 0) */
TWIN void assert_before_a_reduction(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    assert(data[ID] != 300 * FAULTY || ID == 0); // here
    slots[LOCAL] = 1;
    gw_barrier();
    data[ID] = gw_reduce(gw_this_group(), slots[LOCAL ^ 1], GW_ADD);
}

#ifdef __x86_64__
/* integer division by zero */
TWIN void divides_by_zero(ARRAYS)
{
    data[ID] /= zeros[ID] + !FAULTY; // here
}

/* integer division | least value by -1 */
TWIN void remainder_overflows(ARRAYS)
{
    const int64_t least = INT64_MIN + zeros[ID] + !FAULTY;
    gw_barrier();
    data[ID] = (int)(least % (zeros[ID] - 1)); // here
}
#endif

/* ---- Waits ---- */

/* wait that can never end: atomic read | repeats exactly | at offset 4 of allocation */
TWIN void flag_that_nobody_sets(ARRAYS)
{
    gw_atomic_store(zeros, 1);
    while (!gw_atomic_load(zeros + FAULTY)) continue; // here
}

/* wait that can never end: read */
TWIN void plain_spin(ARRAYS)
{
    while (*(volatile int *)zeros == FAULTY - 1) continue; // here
}

/* wait that can never end */
TWIN void barrier_across_the_grid(ARRAYS)
{
    if (LOCAL == 0) gw_atomic_add(zeros, 1);
    while (LOCAL == 0 && gw_atomic_load_acquire(zeros) < (FAULTY ? GROUPS : 1)) continue; // here
    gw_barrier();
}

/* wait that can never end | on AMD */
TWIN void waits_for_the_group_before_it_by_id(ARRAYS)
{
    if (LOCAL != 0) return;
    const int turn = FAULTY ? GROUP_ID : gw_atomic_add(&zeros[GROUPS], 1);
    while (turn > 0 && !gw_atomic_load(&zeros[turn - 1])) continue; // here
    gw_atomic_store(&zeros[turn], 1);
}

/* wait that can never end | on NVIDIA | 'ready' */
TWIN void spins_on_its_own_group(ARRAYS)
{
    GW_SHARED int ready;
    if (LOCAL == 0) ready = 0;
    gw_barrier();
    if (LOCAL == GROUP - 2) gw_atomic_store(&ready, 1);
    if (!FAULTY) gw_barrier();
    while (LOCAL == 1 && !gw_atomic_load(&ready)) continue; // here
}

/* wait that can never end: atomic write */
TWIN void lock_that_is_never_released(ARRAYS)
{
    while (gw_atomic_exchange(zeros, 1) != 0) continue; // here
    if (!FAULTY) gw_atomic_store(zeros, 0);
}

/* wait that can never end | atomic read */
TWIN void whole_group_polls_between_barriers(ARRAYS)
{
    GW_SHARED int seen;
    for (bool is_done = false; !is_done;) {
        if (LOCAL == 0) seen = gw_atomic_load(FAULTY ? zeros : data + 1); // here
        gw_barrier();
        is_done = seen;
        gw_barrier();
    }
}

/* wait that can never end | million steps have not changed */
TWIN void spin_that_counts_its_tries(ARRAYS)
{
    for (unsigned tries = 0; ID == 0 && !gw_atomic_load(zeros) && (FAULTY || tries < 400000); tries++) // here
        gw_atomic_add(data, 1);
}
