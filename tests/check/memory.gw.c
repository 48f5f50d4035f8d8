/* Stray, misaligned and uninitialised accesses; see twins.h. */
#include "twins.h"

#include <gridwork/kernel.h>
#include <string.h>

/* ---- Bounds ---- */

/* out-of-bounds access: write | item (127, 0, 0) of group (3, 0, 0) | at offset 2048 | argument 'fresh' */
TWIN void one_past_the_end(ARRAYS)
{
    if (ID + 1 < ITEMS + FAULTY) fresh[ID + 1] = 1; // here
}

/* out-of-bounds access: read | item (0, 0, 0) of group (0, 0, 0) | at offset -4 | argument 'data' */
TWIN void one_before_the_start(ARRAYS)
{
    fresh[ID] = FAULTY || ID > 0 ? data[ID - 1] : 0; // here
}

/* out-of-bounds access | of 1 byte, at offset 2048 */
TWIN void one_byte_past_the_end(ARRAYS)
{
    if (ID == 0) ((char *)data)[ITEMS * sizeof(int) - 1 + FAULTY] = 1; // here
}

/* out-of-bounds access | at offset 17179869180 | argument 'data' */
TWIN void unsigned_index_wraps(ARRAYS)
{
    const unsigned before = (unsigned)ID - 1;
    fresh[ID] = FAULTY || ID > 0 ? data[before] : 0; // here
}

/* out-of-bounds access | at offset 2000000 | argument 'zeros' */
TWIN void far_past_the_end(ARRAYS)
{
    if (ID == 0) zeros[FAULTY ? 500000 : 500] = 1; // here
}

typedef struct triple {
    int x, y, z;
} triple;

/* out-of-bounds access | of 12 bytes, at offset 2040 */
TWIN void struct_straddles_the_end(ARRAYS)
{
    if (ID >= ITEMS / 3 + FAULTY) return;
    const triple own = ((const triple *)data)[ID]; // here
    fresh[ID] = own.x;
}

/* out-of-bounds access: atomic write */
TWIN void atomic_past_the_last_bin(ARRAYS)
{
    gw_atomic_add(&zeros[data[ID] + FAULTY], 1); // here
}

/* out-of-bounds access | of 44 bytes */
TWIN void memcpy_too_long(ARRAYS)
{
    if (ID == 0) memcpy(fresh + ITEMS - 10, data, (10 + FAULTY) * sizeof(int)); // here
}

/* out-of-bounds access: write | at offset 512 of 'slots' in shared memory (512 bytes) */
TWIN void shared_one_past_the_end(ARRAYS)
{
    GW_SHARED int slots[GROUP], next[GROUP];
    next[LOCAL] = 0;
    slots[LOCAL + FAULTY] = next[LOCAL]; // here
    gw_barrier();
    data[ID] = slots[1];
}

/* out-of-bounds access: read | at offset -4 of 'slots' */
TWIN void shared_halo_through_a_pointer(ARRAYS)
{
    GW_SHARED int before[GROUP], slots[GROUP];
    const int *const own = slots + LOCAL;
    before[LOCAL] = slots[LOCAL] = data[ID];
    gw_barrier();
    data[ID] = FAULTY || LOCAL > 0 ? own[-1] : before[0]; // here
}

/* out-of-bounds access | on NVIDIA | 'counts' */
TWIN void array_sized_for_wide_subgroups(ARRAYS)
{
    GW_SHARED int counts[GROUP / (FAULTY ? GW_MAX_SUBGROUP_SIZE : GW_MIN_SUBGROUP_SIZE)];
    if (LANE == 0) counts[gw_subgroup_id()] = 1; // here
    gw_barrier();
    data[ID] = counts[0];
}

/* out-of-bounds access | on AMD | 'lanes' */
TWIN void array_sized_for_narrow_subgroups(ARRAYS)
{
    GW_SHARED int lanes[FAULTY ? GW_MIN_SUBGROUP_SIZE : GW_MAX_SUBGROUP_SIZE];
    if (gw_subgroup_id() == 0) lanes[LANE] = 1; // here
    gw_barrier();
    data[ID] = lanes[0];
}

/* out-of-bounds access: index | of 8 into an array of type */
TWIN void shared_row_runs_into_the_next(ARRAYS)
{
    GW_SHARED int tile[GROUP / 8][8];
    tile[LOCAL / 8][LOCAL % 8] = data[ID];
    gw_barrier();
    if (LOCAL < 8) data[ID] = tile[0][LOCAL + FAULTY]; // here
}

/* out-of-bounds access | at offset 512 of dynamic shared memory (512 bytes) */
TWIN void dynamic_one_past_the_end(ARRAYS)
{
    ((int *)gw_dynamic_shared())[LOCAL + FAULTY] = 1; // here
}

/* out-of-bounds access | at offset -4 of dynamic shared memory */
TWIN void dynamic_one_before_the_start(ARRAYS)
{
    ((int *)gw_dynamic_shared())[LOCAL - FAULTY] = 1; // here
}

/* out-of-bounds access */
TWIN void private_array_too_short(ARRAYS)
{
    const int own[4] = {ID, 2, 3, 4};
    data[ID] = own[LOCAL % (4 + FAULTY)]; // here
}

GW_CONSTANT int weights[3] = {1, 2, 1};

/* out-of-bounds access */
TWIN void constant_table_from_minus_one(ARRAYS)
{
    const int *const table = weights;
    for (int k = -1; k <= 1; k++) data[ID] += table[k + 1] + weights[k + !FAULTY]; // here
}

/* out-of-bounds access: atomic read */
TWIN void waits_on_a_flag_out_of_bounds(ARRAYS)
{
    while (!gw_atomic_load(data + ITEMS - 1 + FAULTY)) continue; // here
}

/* null pointer */
TWIN void null_from_a_table(ARRAYS)
{
    const int *const pointer = *(const int **)zeros;
    if (FAULTY || pointer) data[ID] = pointer[LOCAL]; // here
}

/* ---- Alignment ---- */

/* misaligned access | alignment of 4 bytes | at offset 2 */
TWIN void int_at_an_odd_offset(ARRAYS)
{
    if (ID == 0) *fresh = *(int *)((char *)data + (FAULTY ? 2 : 4)); // here
}

/* misaligned access | alignment of 16 bytes | at offset 8 */
TWIN void vector_load_off_its_boundary(ARRAYS)
{
    if (ID != 0) return;
    const gw_int4 four = *(const gw_int4 *)(data + (FAULTY ? 2 : 4)); // here
    *fresh = four.w;
}

/* misaligned access | alignment of 16 bytes | at offset 8 */
TWIN void vector_load_at_a_byte_offset(ARRAYS)
{
    if (ID == 0) *(gw_int4 *)fresh = *(const gw_int4 *)((char *)data + (FAULTY ? 8 : 16)); // here
}

/* misaligned access | alignment of 8 bytes | at offset 4 */
TWIN void vector_store_off_its_boundary(ARRAYS)
{
    const gw_int2 two = {1, 2};
    if (ID == 0) *(gw_int2 *)(fresh + (FAULTY ? 1 : 2)) = two; // here
}

/* misaligned access | alignment of 8 bytes | dynamic shared memory */
TWIN void doubles_carved_after_ints(ARRAYS)
{
    double *const reals = (double *)((int *)gw_dynamic_shared() + (FAULTY ? 3 : 4));
    if (LOCAL < 8) reals[LOCAL] = 1; // here
}

/* misaligned access | alignment of 8 bytes */
TWIN void wide_atomic_off_its_boundary(ARRAYS)
{
    gw_atomic_add((uint64_t *)(zeros + (FAULTY ? 1 : 2)), 1); // here
}

/* ---- What nothing wrote ---- */

/* uninitialised read | nothing wrote | argument 'fresh' */
TWIN void adds_to_fresh_memory(ARRAYS)
{
    if (!FAULTY) fresh[ID] = 0;
    fresh[ID] += data[ID]; // here
}

/* uninitialised read: atomic update */
TWIN void counts_from_fresh_memory(ARRAYS)
{
    gw_atomic_add(FAULTY ? fresh : zeros, 1); // here
}

/* uninitialised read | at offset 400 of 'slots' */
TWIN void surplus_items_leave_a_hole(ARRAYS)
{
    GW_SHARED int slots[GROUP];
    if (LOCAL != 100 || !FAULTY) slots[LOCAL] = data[ID];
    gw_barrier();
    data[ID] = slots[GROUP - 1 - LOCAL]; // here
}

/* uninitialised read | of group (1, 0, 0) */
TWIN void shared_left_by_another_group(ARRAYS)
{
    GW_SHARED int scale;
    if (LOCAL == 0 && (GROUP_ID != 1 || !FAULTY)) scale = 2;
    gw_barrier();
    data[ID] *= scale; // here
}

/* uninitialised read: atomic update | 'bins' */
TWIN void shared_bins_not_zeroed(ARRAYS)
{
    GW_SHARED int bins[8];
    if (LOCAL < 8 && !FAULTY) gw_atomic_exchange(&bins[LOCAL], 0);
    gw_barrier();
    gw_atomic_add(&bins[data[ID] % 8], 1); // here
}

/* uninitialised read | dynamic shared memory */
TWIN void dynamic_half_written(ARRAYS)
{
    int *const slots = (int *)gw_dynamic_shared();
    if (LOCAL < GROUP / 2 || !FAULTY) slots[LOCAL] = 1;
    gw_barrier();
    data[ID] = slots[LOCAL]; // here
}

/* uninitialised read | at offset 3 */
TWIN void three_bytes_of_a_word(ARRAYS)
{
    for (int i = 0; ID == 0 && i < 4 - FAULTY; i++) ((char *)fresh)[i] = 1;
    if (ID == 0) *data = *fresh; // here
}

typedef struct padded {
    char tag;
    double value;
    short count;
} padded;

/* uninitialised read | nothing wrote */
TWIN void uses_the_member_that_a_copy_lacks(ARRAYS)
{
    padded *const own = (padded *)fresh;
    if (ID != 0) return;
    own->tag = 1, own->count = 2;
    if (!FAULTY) own->value = 3;
    padded copy;
    copy = *own, *data = (int)copy.value; // here
}

typedef struct tagged {
    int value;
    char tag;
} tagged;

GW_FUNC int value_of(tagged item)
{
    return item.value;
}

/* uninitialised read | 'items' */
TWIN void passes_a_struct_that_nothing_wrote(ARRAYS)
{
    GW_SHARED tagged items[GROUP];
    if (!FAULTY) items[LOCAL].value = 1, items[LOCAL].tag = 2;
    data[ID] = value_of(items[LOCAL]); // here
}

/* uninitialised read | nothing wrote */
TWIN void uses_the_other_half_of_a_pair(ARRAYS)
{
    gw_int2 *const pair = (gw_int2 *)fresh;
    if (ID != 0) return;
    pair->x = 1;
    if (!FAULTY) pair->y = 2;
    gw_int2 copy;
    copy = *pair, *data = copy.y; // here
}

/* uninitialised read */
TWIN void exponent_that_frexp_did_not_write(ARRAYS)
{
    if (!FAULTY) data[ID] = (int)frexp((float)ID, &fresh[ID]);
    data[ID] += fresh[ID]; // here
}

/* uninitialised read | 'count' */
TWIN void divides_by_what_nothing_wrote(ARRAYS)
{
    GW_SHARED int count;
    if (!FAULTY && LOCAL == 0) count = 1;
    gw_barrier();
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): another item has set it */
    data[ID] /= FAULTY ? zeros[count & 1] : count; // here
}

// clang-format off
/* stack overflow | 256 KiB */
TWIN void private_array_too_large(ARRAYS) { // here
    // clang-format on
    volatile int own[FAULTY ? 100000 : 8192];
    own[LOCAL] = data[ID];
    data[ID] = own[LOCAL];
}
