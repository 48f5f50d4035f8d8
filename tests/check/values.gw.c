/* What only code that gwcc has instrumented itself can show; see twins.h. It is built with NDEBUG. */
#include "twins.h"

#include <gridwork/kernel.h>

/* NOLINTBEGIN(clang-analyzer-core.*): these faults are the point */

/* ---- Private and constant data ---- */

GW_FUNC void fill(int *values, int count)
{
    for (int i = 0; i < count; i++) values[i] = i; // here
}

/* out-of-bounds access: write | at offset 16 of 'own' in private memory (16 bytes) */
TWIN void helper_overruns_a_private_array(ARRAYS)
{
    int own[4];
    fill(own, FAULTY ? 1000 : 4);
    gw_barrier();
    data[ID] = own[LOCAL % 4];
}

/* out-of-bounds access: read | at offset -4 of 'high' */
TWIN void pointer_from_memory_underruns(ARRAYS)
{
    const int low[2] = {ID, 1}, high[2] = {2, ID}, *const both[] = {low, high};
    gw_barrier();
    data[ID] = both[1 + zeros[ID]][-FAULTY]; // here
}

GW_CONSTANT int primes[4] = {2, 3, 5, 7};

/* write to constant data | 'primes' */
TWIN void casts_const_away(ARRAYS)
{
    if (FAULTY) ((int *)primes)[LOCAL % 4] = 1; // here
    data[ID] = primes[LOCAL % 4];
}

/* ---- Values that were never set ---- */

/* use of an uninitialised value: branch | 'found' */
TWIN void flag_set_on_one_path(ARRAYS)
{
    bool found;
    if (!FAULTY || ID != 70) found = ID % 2;
    gw_barrier();
    if (found) data[ID] = 1; // here
}

/* use of an uninitialised value: use as an address | 'at' */
TWIN void index_left_by_a_search(ARRAYS)
{
    int at;
    for (int i = 0; i < GROUP - FAULTY; i++)
        if (i == LOCAL) at = i;
    fresh[ID] = data[at]; // here
}

/* use of an uninitialised value | 'last' */
TWIN void variable_of_an_earlier_trip(ARRAYS)
{
    for (int trip = 0; trip < 2; trip++) {
        int last;
        if (trip == 0 || !FAULTY) last = ID;
        data[ID] += last; // here
    }
}

/* use of an uninitialised value | by item (0, 0, 0) | 'own' */
TWIN void surplus_lanes_join_a_sum(ARRAYS)
{
    float own;
    if (LOCAL < 20 || !FAULTY) own = 1;
    const float sum = gw_reduce(gw_fixed_size_group(32), own, GW_ADD);
    if (LOCAL == 0) data[ID] = (int)sum; // here
}

/* use of an uninitialised value | 'own' */
TWIN void broadcast_from_the_wrong_item(ARRAYS)
{
    int own;
    if (LOCAL == 3) own = ID;
    data[ID] = gw_broadcast(gw_this_group(), own, FAULTY ? 4 : 3); // here
}

/* use of an uninitialised value: store | 'own' */
TWIN void passes_through_shared_memory(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    int own;
    if (LOCAL < 100) own = ID;
    slots[LOCAL] = own; // here
    gw_barrier();
    data[ID] = slots[LOCAL % (100 + FAULTY)];
}

typedef struct record {
    char tag;
    unsigned low : 3, high : 5;
    double value;
} record;

/* use of an uninitialised value: store | 'own' */
TWIN void computes_a_member_from_nothing(ARRAYS)
{
    record own;
    own.low = 1;
    if (!FAULTY) own.value = 0;
    own.value += own.low;
    if (ID == 0) *(record *)fresh = own; // here
}

/* use of an uninitialised value: store | 'own' */
TWIN void stores_a_struct_that_is_all_unset(ARRAYS)
{
    gw_int4 own;
    if (!FAULTY) own.y = 1;
    if (ID == 0) *(gw_int4 *)fresh = own; // here
}

/* uninitialised read | at offset 4 | argument 'fresh' */
TWIN void half_set_struct_stays_so_in_memory(ARRAYS)
{
    gw_int2 own;
    own.x = 1;
    if (ID == 0) *(gw_int2 *)fresh = own;
    gw_barrier();
    if (ID == 1) *data = fresh[FAULTY]; // here
}

/* uninitialised read | at offset 12 of 'pairs' */
TWIN void late_items_read_a_member_that_all_have_copied(ARRAYS)
{
    GW_SHARED gw_int2 pairs[2];
    if (LOCAL == 0) pairs[0].y = pairs[1].x = 1;
    gw_barrier();
    const gw_int2 copy = pairs[1];
    data[ID] = copy.x + pairs[FAULTY && LOCAL > 10 && LOCAL < 100].y; // here
}

/* ---- Arithmetic ---- */

/* shift past the width | on AMD | of 32 bits by */
TWIN void mask_of_32_lanes(ARRAYS)
{
    const uint64_t bit = FAULTY ? 1U << LANE : UINT64_C(1) << LANE; // here
    data[ID] = (int)gw_popcount(bit);                               // here
}

/* float that does not fit its integer */
TWIN void negative_float_to_unsigned(ARRAYS)
{
    const float level = (float)LOCAL - (FAULTY ? 1.0F : 0.5F);
    const unsigned clamped = (unsigned)(level * 1e9F), bin = (unsigned)level; // here
    data[ID] = (int)(LOCAL == 1 ? clamped : bin);                             // here
}

/* xor shuffle from an absent item | xor 16 */
TWIN GW_GROUP_SIZE(48) void keeps_what_an_absent_partner_gave(ARRAYS)
{
    const int other = gw_shuffle_xor(gw_this_subgroup(), ID, 16); // here
    data[ID] = FAULTY || LOCAL < 32 ? other : 0;                  // here
}

/* failed assertion | assert(ID != 9 * FAULTY + ITEMS * !FAULTY) */
TWIN void assert_in_a_release_build(ARRAYS)
{
    gw_barrier();
    assert(ID != 9 * FAULTY + ITEMS * !FAULTY); // here
    gw_barrier();
}

/* ---- Warnings, and the errors that look like them ---- */

/* unordered stores of the same value | 'any' */
TWIN void all_raise_one_flag(ARRAYS)
{
    GW_SHARED int any;
    if (FAULTY || LOCAL == 0) any = 1; // here
    if (FAULTY) data[ID] = any;
}

/* data race | write | read */
TWIN void tile_overwritten_with_the_same_data(ARRAYS)
{
    GW_SHARED int tile[GROUP];
    for (int trip = 0; trip < 2; trip++) {
        tile[LOCAL] = 1; // here
        gw_barrier();
        data[ID] += tile[LOCAL ^ 1]; // here
        if (!FAULTY) gw_barrier();
    }
}

/* plain read that seeds a compare-and-swap */
TWIN void pushes_onto_a_list(ARRAYS)
{
    for (int head;;) {
        head = FAULTY ? *zeros : gw_atomic_load(zeros); // here
        fresh[ID] = head;
        if (gw_atomic_cas(zeros, head, ID + 1) == head) break; // here
    }
}

/* data race | write */
TWIN void seed_against_a_plain_write(ARRAYS)
{
    if (ID == 0 && FAULTY) *zeros = 5; // here
    if (ID != 1) return;
    for (int x = *zeros, old = ~x; x != old;) old = x, x = gw_atomic_cas(zeros, old, 1); // here
}

/* NOLINTEND(clang-analyzer-core.*) */
