/* The order that atomics make; see twins.h. Groups take tickets, so that any order of starting will do. */
#include "twins.h"

#include <gridwork/kernel.h>

enum { TICKETS, FLAGS };

GW_FUNC int take_ticket(int *zeros)
{
    return gw_broadcast(gw_this_group(), LOCAL == 0 ? gw_atomic_add(&zeros[TICKETS], 1) : 0, 0);
}

GW_FUNC void await_flag(int *flag)
{
    while (!gw_atomic_load(flag)) continue;
}

/* data race | in different groups */
TWIN void writer_does_not_fence(ARRAYS)
{
    if (LOCAL != 0) return;
    fresh[GROUP_ID] = 1; // here
    if (!FAULTY) gw_fence(GW_SCOPE_DEVICE);
    if (gw_atomic_add(zeros, 1) != GROUPS - 1) return;
    gw_fence(GW_SCOPE_DEVICE);
    for (int group = 0; group < GROUPS; group++) *data += fresh[group]; // here
}

/* data race | in different groups */
TWIN void reader_does_not_fence(ARRAYS)
{
    if (LOCAL != 0) return;
    fresh[GROUP_ID] = 1; // here
    gw_fence(GW_SCOPE_DEVICE);
    if (gw_atomic_add(zeros, 1) != GROUPS - 1) return;
    if (!FAULTY) gw_fence(GW_SCOPE_SYSTEM);
    for (int group = 0; group < GROUPS; group++) *data += fresh[group]; // here
}

/* data race | in different groups */
TWIN void fence_of_too_small_a_scope(ARRAYS)
{
    if (LOCAL != 0) return;
    fresh[GROUP_ID] = 1; // here
    gw_fence(FAULTY ? GW_SCOPE_GROUP : GW_SCOPE_DEVICE);
    if (gw_atomic_add(zeros, 1) != GROUPS - 1) return;
    gw_fence(GW_SCOPE_DEVICE);
    for (int group = 0; group < GROUPS; group++) *data += fresh[group]; // here
}

/* data race | in different groups */
TWIN void write_after_the_fence(ARRAYS)
{
    if (LOCAL != 0) return;
    gw_fence(GW_SCOPE_DEVICE);
    fresh[GROUP_ID] = 1; // here
    if (!FAULTY) gw_fence(GW_SCOPE_DEVICE);
    if (gw_atomic_add(zeros, 1) != GROUPS - 1) return;
    gw_fence(GW_SCOPE_DEVICE);
    for (int group = 0; group < GROUPS; group++) *data += fresh[group]; // here
}

/* data race | in different groups */
TWIN void leader_signals_before_its_group_has_written(ARRAYS)
{
    GW_SHARED bool is_last;
    fresh[ID] = 1; // here
    gw_fence(GW_SCOPE_DEVICE);
    if (!FAULTY) gw_barrier();
    if (LOCAL == 0) is_last = gw_atomic_add(zeros, 1) == GROUPS - 1;
    gw_barrier();
    if (!is_last) return;
    gw_fence(GW_SCOPE_DEVICE);
    for (int i = LOCAL; i < ITEMS; i += GROUP) data[ID] += fresh[i]; // here
}

/* data race | in different groups */
TWIN void one_group_of_many_does_not_fence(ARRAYS)
{
    if (LOCAL != 0) return;
    fresh[GROUP_ID] = *data; // here
    if (!FAULTY || GROUP_ID != 1) gw_fence(GW_SCOPE_DEVICE);
    if (gw_atomic_add(zeros, 1) != GROUPS - 1) return;
    gw_fence(GW_SCOPE_DEVICE);
    *data = 1; // here
}

/* data race | in different groups */
TWIN void relaxed_store_as_a_release(ARRAYS)
{
    const int ticket = take_ticket(zeros);
    if (LOCAL != 0) return;
    while (ticket > 0 && !gw_atomic_load_acquire(&zeros[FLAGS + ticket - 1])) continue;
    fresh[ticket] = ticket > 0 ? fresh[ticket - 1] + 1 : 0; // here
    if (FAULTY) gw_atomic_store(&zeros[FLAGS + ticket], 1);
    if (!FAULTY) gw_atomic_store_release(&zeros[FLAGS + ticket], 1);
}

/* data race | in different groups */
TWIN void relaxed_load_as_an_acquire(ARRAYS)
{
    const int ticket = take_ticket(zeros);
    if (LOCAL != 0) return;
    if (ticket > 0) await_flag(&zeros[FLAGS + ticket - 1]);
    if (!FAULTY) gw_fence(GW_SCOPE_DEVICE);
    fresh[ticket] = ticket > 0 ? fresh[0] + 1 : 0; // here
    gw_atomic_store_release(&zeros[FLAGS + ticket], 1);
}

/* data race | in different groups */
TWIN void only_the_leader_acquires(ARRAYS)
{
    const int ticket = take_ticket(zeros);
    while (LOCAL == 0 && ticket > 0 && !gw_atomic_load_acquire(&zeros[FLAGS + ticket - 1])) continue;
    if (!FAULTY) gw_barrier();
    fresh[ticket * GROUP + LOCAL] = ticket > 0 ? fresh[(ticket - 1) * GROUP + LOCAL] : 0; // here
    gw_barrier();
    if (LOCAL == 0) gw_atomic_store_release(&zeros[FLAGS + ticket], 1);
}

/* data race | in different groups */
TWIN void release_after_a_sync_of_too_few(ARRAYS)
{
    const int ticket = take_ticket(zeros);
    if (ticket == 0 && LOCAL < 16) fresh[LOCAL] = 1; // here
    gw_sync(gw_fixed_size_group(FAULTY ? 8 : 16));
    if (LOCAL != 0) return;
    if (ticket == 0) gw_atomic_store_release(&zeros[FLAGS], 1);
    while (!gw_atomic_load_acquire(&zeros[FLAGS])) continue;
    for (int i = 0; ticket == 1 && i < 16; i++) *data += fresh[i]; // here
}

/* data race | in different groups */
TWIN void flag_of_another_writer(ARRAYS)
{
    const int ticket = take_ticket(zeros);
    if (LOCAL != 0) return;
    fresh[ticket] = 1; // here
    gw_atomic_store_release(&zeros[FLAGS + ticket], 1);
    if (ticket != 2) return;
    while (!gw_atomic_load_acquire(&zeros[FLAGS + FAULTY])) continue;
    *data = fresh[0]; // here
}

/* data race | in different groups */
TWIN void volatile_flag(ARRAYS)
{
    const int ticket = take_ticket(zeros);
    volatile int *const flag = &zeros[FLAGS];
    if (LOCAL != 0) return;
    if (FAULTY && ticket == 0) *flag = 1;     // here
    if (FAULTY && ticket == 1) *data = *flag; // here
    if (!FAULTY && ticket == 0) gw_atomic_store(flag, 1);
    if (!FAULTY && ticket == 1) *data = gw_atomic_load(flag);
}

/* data race */
TWIN void lock_without_fences(ARRAYS)
{
    if (LOCAL != 0) return;
    while (gw_atomic_cas(zeros, 0, 1) != 0) continue;
    if (!FAULTY) gw_fence(GW_SCOPE_DEVICE);
    *data += 1; // here
    if (!FAULTY) gw_fence(GW_SCOPE_DEVICE);
    gw_atomic_exchange(zeros, 0);
}

/* data race */
TWIN void two_locks_for_one_value(ARRAYS)
{
    int *const lock = &zeros[FAULTY ? GROUP_ID % 2 : 0];
    if (LOCAL != 0) return;
    while (gw_atomic_exchange(lock, 1) != 0) continue;
    gw_fence(GW_SCOPE_DEVICE);
    *data += 1; // here
    gw_atomic_store_release(lock, 0);
}

/* data race | 'parts' */
TWIN void last_item_of_a_group_without_fences(ARRAYS)
{
    GW_SHARED int parts[GROUP], finished;
    if (LOCAL == 0) finished = 0;
    gw_barrier();
    parts[LOCAL] = data[ID]; // here
    if (!FAULTY) gw_fence(GW_SCOPE_GROUP);
    if (gw_atomic_add(&finished, 1) != GROUP - 1) return;
    gw_fence(GW_SCOPE_GROUP);
    for (int i = 0; i < GROUP; i++) data[ID] += parts[i]; // here
}
