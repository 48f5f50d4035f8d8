/* Races, and the order that barriers and syncs make; see twins.h. */
#include "twins.h"

#include <gridwork/kernel.h>
#include <string.h>

/* data race | in the same sub-group | read | write | 'slots' in shared memory (512 bytes) */
TWIN void neighbour_without_a_barrier(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    slots[LOCAL] = data[ID]; // here
    if (!FAULTY) gw_barrier();
    data[ID] = slots[LOCAL ^ 1]; // here
}

/* data race | in different sub-groups */
TWIN void subgroup_sync_for_a_whole_group(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    slots[LOCAL] = data[ID]; // here
    gw_sync(FAULTY ? gw_this_subgroup() : gw_this_group());
    data[ID] = slots[LOCAL ^ 64]; // here
}

/* data race | on NVIDIA | in different sub-groups */
TWIN void assumes_subgroups_of_64(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    slots[LOCAL] = data[ID]; // here
    gw_sync(gw_this_subgroup());
    data[ID] = slots[LOCAL ^ (FAULTY ? 32 : 16)]; // here
}

/* data race | on AMD | in the same sub-group */
TWIN void assumes_subgroups_of_32(ARRAYS)
{
    GW_SHARED int slots[GROUP / GW_MIN_SUBGROUP_SIZE][32];
    const int row = FAULTY ? (int)gw_subgroup_id() : LOCAL / 32;
    slots[row][LOCAL % 32] = data[ID]; // here
    gw_barrier();
    data[ID] = slots[row][0];
}

/* data race | write | read | 'tile' */
TWIN void tile_overwritten_while_read(ARRAYS)
{
    GW_SHARED int tile[GROUP];
    int sum = 0;
    for (int t = 0; t < ITEMS; t += GROUP) {
        tile[LOCAL] = data[t + LOCAL]; // here
        gw_barrier();
        for (int k = 0; k < GROUP; k++) sum += tile[k]; // here
        if (!FAULTY) gw_barrier();
    }
    fresh[ID] = sum;
}

/* data race | in the same sub-group */
TWIN void reduction_that_assumes_lockstep(ARRAYS)
{
    GW_SHARED volatile int part[GROUP];
    part[LOCAL] = data[ID];
    gw_barrier();
    for (int half = GROUP / 2; half > 0; half /= 2) {
        if (LOCAL < half) part[LOCAL] += part[LOCAL + half]; // here
        if (half >= 32)
            gw_barrier();
        else if (!FAULTY)
            gw_sync(gw_this_subgroup());
    }
}

/* data race */
TWIN void scan_in_place(ARRAYS)
{
    GW_SHARED int sums[GROUP];
    sums[LOCAL] = data[ID];
    for (int step = 1; step < GROUP; step *= 2) {
        gw_barrier();
        const int before = LOCAL >= step ? sums[LOCAL - step] : 0; // here
        if (!FAULTY) gw_barrier();
        sums[LOCAL] += before; // here
    }
}

/* data race | dynamic shared memory (512 bytes) */
TWIN void dynamic_reverse(ARRAYS)
{
    int *const slots = (int *)gw_dynamic_shared();
    slots[LOCAL] = data[ID]; // here
    if (!FAULTY) gw_barrier();
    data[ID] = slots[GROUP - 1 - LOCAL]; // here
}

/* data race | dynamic shared memory */
TWIN void dynamic_arrays_overlap(ARRAYS)
{
    int *const first = (int *)gw_dynamic_shared(), *const second = first + GROUP / 2 - FAULTY;
    if (LOCAL < GROUP / 2) first[LOCAL] = 1;  // here
    if (LOCAL < GROUP / 2) second[LOCAL] = 2; // here
}

/* data race | write | 'last' in shared memory (4 bytes) */
TWIN void all_write_one_word(ARRAYS)
{
    GW_SHARED int last;
    if (FAULTY || LOCAL == 0) last = LOCAL; // here
    gw_barrier();
    data[ID] = last;
}

/* data race | 'bins' */
TWIN void histogram_without_atomics(ARRAYS)
{
    GW_SHARED int bins[8];
    if (LOCAL < 8) bins[LOCAL] = 0;
    gw_barrier();
    if (FAULTY) bins[data[ID] % 8]++; // here
    if (!FAULTY) gw_atomic_add(&bins[data[ID] % 8], 1);
}

/* data race | atomic write | write */
TWIN void atomics_before_the_zeroing_ends(ARRAYS)
{
    GW_SHARED int count;
    if (LOCAL == 0) count = 0; // here
    if (!FAULTY) gw_barrier();
    gw_atomic_add(&count, 1); // here
}

/* data race | atomic write | read */
TWIN void plain_read_of_a_counter(ARRAYS)
{
    GW_SHARED int count;
    if (LOCAL == 0) count = 0;
    gw_barrier();
    gw_atomic_add(&count, 1); // here
    if (!FAULTY) gw_barrier();
    if (LOCAL == GROUP - 1) data[ID] = count; // here
}

/* data race | atomic read | write */
TWIN void plain_write_under_atomic_loads(ARRAYS)
{
    if (ID != 77) fresh[ID] = gw_atomic_load(zeros); // here
    if (FAULTY && ID == 77) *zeros = 1;              // here
    if (!FAULTY && ID == 77) gw_atomic_store(zeros, 1);
}

/* data race | in the same sub-group */
TWIN void shuffle_is_no_sync(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    slots[LOCAL] = data[ID]; // here
    const int other = gw_shuffle_xor(gw_this_subgroup(), LOCAL, 1);
    if (!FAULTY) gw_sync(gw_this_subgroup());
    data[ID] = slots[other]; // here
}

/* data race */
TWIN void sync_of_too_small_a_set(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    slots[LOCAL] = data[ID]; // here
    gw_sync(gw_fixed_size_group(FAULTY ? 8 : 16));
    data[ID] = slots[LOCAL ^ 8]; // here
}

/* data race */
TWIN void chain_of_syncs_with_a_gap(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    const gw_group odd_or_even = gw_ballot_group(LANE % 2);
    slots[LOCAL] = data[ID]; // here
    gw_sync(gw_fixed_size_group(2));
    if (!FAULTY) gw_sync(odd_or_even);
    data[ID] = slots[LOCAL ^ 3]; // here
}

/* data race | item (7, 0, 0) | item (20, 0, 0) */
TWIN void ballot_group_leaves_a_reader_out(ARRAYS)
{
    const gw_group most = gw_ballot_group(!FAULTY || LOCAL != 7);
    if (ID >= 32) return;
    fresh[ID] = *data; // here
    gw_sync(most);
    if (ID == 20) *data = 1; // here
}

GW_FUNC int from_next(int value, bool ends_with_barrier)
{
    GW_SHARED int ring[GROUP];
    ring[LOCAL] = value; // here
    gw_barrier();
    value = ring[(LOCAL + 1) % GROUP]; // here
    if (ends_with_barrier) gw_barrier();
    return value;
}

/* data race | called from | 'ring' */
TWIN void helper_called_twice(ARRAYS)
{
    data[ID] = from_next(from_next(data[ID], !FAULTY), false);
}

/* data race | (0, 1, 0) */
TWIN GW_GROUP_SIZE(8, 8) void transpose_tile(ARRAYS)
{
    GW_SHARED int tile[8][9];
    const unsigned x = gw_local_id(0), y = gw_local_id(1), base = gw_group_id(0) * 64;
    if (x < 2 && y < 2) tile[y][x] = data[base + y * 8 + x]; // here
    if (!FAULTY) gw_barrier();
    if (x < 2 && y < 2) fresh[base + y * 8 + x] = tile[x][y]; // here
}

/* ---- Global memory ---- */

/* data race | argument 'zeros', 2048 bytes | at offset 0 of allocation | in global memory */
TWIN void global_counter(ARRAYS)
{
    if (FAULTY) *zeros += data[ID]; // here
    if (!FAULTY) gw_atomic_add(zeros, data[ID]);
}

/* data race | in different groups | at offset 512 */
TWIN void barrier_between_groups(ARRAYS)
{
    data[ID] = 1; // here
    gw_barrier();
    if (ID == GROUP - 1) *fresh = data[ID + (FAULTY ? 1 : -1)]; // here
}

/* data race | in different groups */
TWIN void groups_write_the_same_output(ARRAYS)
{
    fresh[FAULTY ? LOCAL : ID] = data[ID]; // here
}

/* data race */
TWIN void stencil_in_place(ARRAYS)
{
    const int sum = data[gw_max(ID - 1, 0)] + data[gw_min(ID + 1, ITEMS - 1)]; // here
    (FAULTY ? data : fresh)[ID] = sum;                                         // here
}

/* data race | item (5, 0, 0) of group (1, 0, 0) | item (9, 0, 0) of group (3, 0, 0) | at offset 40 */
TWIN void one_pair_among_many(ARRAYS)
{
    if (ID == GROUP + 5) zeros[10] = 1;                        // here
    if (ID == 3 * GROUP + 9) *fresh = zeros[FAULTY ? 10 : 11]; // here
}

/* data race | in different groups */
TWIN void write_after_reads_of_other_groups(ARRAYS)
{
    fresh[ID] = FAULTY || GROUP_ID == 2 ? *data : 0; // here
    gw_barrier();
    if (ID == 2 * GROUP) *data = 1; // here
}

/* data race | item (1, 0, 0) */
TWIN void reader_between_two_reads_of_the_writer(ARRAYS)
{
    if (ID < 2) fresh[ID] = *data;
    gw_barrier();
    for (int i = 0; i < 2 && ID < 1 + FAULTY; i++) fresh[ID] += *data; // here
    if (GROUP_ID == 0) gw_ballot(gw_this_subgroup(), true);
    if (ID == 0) *data = 1; // here
}

/* ---- Byte by byte ---- */

/* data race | at offset 3 */
TWIN void neighbouring_bytes(ARRAYS)
{
    ((char *)fresh)[FAULTY && ID == 4 ? 3 : ID] = (char)ID; // here
}

/* data race | at offset 6 */
TWIN void word_over_a_short(ARRAYS)
{
    if (ID == 0) ((short *)data)[3] = 1;        // here
    if (ID == 1) *fresh = data[FAULTY ? 1 : 2]; // here
}

/* data race | at offset 4 */
TWIN void double_word_over_a_word(ARRAYS)
{
    if (ID == 0) ((int64_t *)data)[0] = 1; // here
    if (ID == 1) data[FAULTY ? 1 : 2] = 2; // here
}

typedef struct particle {
    float x, y, z;
} particle;

GW_FUNC particle make_particle(float x)
{
    const particle made = {x, x, x};
    return made;
}

GW_FUNC float sum_of(particle p)
{
    return p.x + p.y + p.z;
}

/* data race | 'all' */
TWIN void structs_through_helpers(ARRAYS)
{
    GW_SHARED particle all[GROUP];
    all[LOCAL] = make_particle((float)ID); // here
    if (!FAULTY) gw_barrier();
    data[ID] = (int)sum_of(all[LOCAL ^ 1]); // here
}

/* data race */
TWIN void overlapping_memsets(ARRAYS)
{
    if (ID < 2) memset(fresh + (ptrdiff_t)ID * 10, ID + 1, (10 + FAULTY) * sizeof(int)); // here
}
