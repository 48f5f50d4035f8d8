/* Kernels whose items meet: barriers, shared memory, atomics and fences. */
#include "kernel_types.h"

#include <gridwork/kernel.h>

/* ---- Barriers ---- */

/* Every item of the group calls. Gives the value of the next item round the group. */
GW_FUNC uint32_t pass_round(uint32_t value)
{
    GW_SHARED uint32_t ring[MAX_ITEMS];
    ring[gw_local_id(0)] = value;
    gw_barrier();
    value = ring[(gw_local_id(0) + 1) % gw_group_size(0)];
    gw_barrier();
    return value;
}

GW_KERNEL void return_before_barrier(size_t n, uint32_t *data)
{
    GW_SHARED uint32_t slots[MAX_ITEMS];
    const size_t i = gw_global_id(0), left = n - (i - gw_local_id(0));
    if (i >= n) return;
    slots[gw_local_id(0)] = data[i];
    gw_barrier();
    data[i] = slots[gw_min(left, (size_t)gw_group_size(0)) - 1 - gw_local_id(0)];
}

/* Items drop out in the order that the data dictates, the first ones too. */
GW_KERNEL void return_inside_barrier_loop(uint32_t *data)
{
    GW_SHARED uint32_t slots[MAX_ITEMS];
    const unsigned me = gw_local_id(0), trips = data[gw_global_id(0)] % 5;
    slots[me] = data[gw_global_id(0)];
    for (unsigned trip = 0;; trip++) {
        gw_barrier();
        const uint32_t next = slots[(me + 1) % gw_group_size(0)];
        data[gw_global_id(0)] = next;
        if (trip == trips) return;
        gw_barrier();
        slots[me] += next + trip;
    }
}

GW_KERNEL void barriers_in_nested_loops(unsigned rounds, uint32_t *data)
{
    GW_SHARED uint32_t total;
    uint32_t value = data[gw_global_id(0)], counter = 0;
    if (gw_local_id(0) == 0) total = gw_group_id(0);
    for (unsigned outer = 0; outer < rounds + gw_group_id(0) % 2; outer++) {
        gw_barrier();
        if (gw_local_id(0) == outer % gw_group_size(0)) total = total * 3 + value;
        for (unsigned inner = 0; inner <= outer; inner++) {
            const uint32_t next = pass_round(value);
            if (gw_local_id(0) % 3 != inner % 3) value += next + total + counter;
            counter += 2;
        }
    }
    data[gw_global_id(0)] = value;
}

/* All items of a group have the same `ways`, which no compiler can know. */
GW_KERNEL void barriers_in_branches(const uint32_t *ways, uint32_t *data)
{
    const uint32_t way = ways[gw_global_id(0)];
    uint32_t value = data[gw_global_id(0)];
    switch (way % 4) {
    case 0: value = pass_round(value) + 1; break;
    case 1: value = pass_round(value * 3); __attribute__((fallthrough));
    case 2:
        for (uint32_t trip = 0; trip < way; trip++) {
            if (trip == 1) continue;
            value = pass_round(value) ^ trip;
            if (trip == 4) break;
        }
        break;
    default: return;
    }
    data[gw_global_id(0)] = value;
}

/* The items leave the first loop at different trips, and carry values of every size over the barrier. */
GW_KERNEL void values_across_barrier(uint32_t *data)
{
    uint32_t *const mine = &data[gw_global_id(0)];
    const uint32_t x = *mine;
    unsigned trips = 0;
    while (trips < 20 && x >> trips & 3) trips++;
    const bool odd = x & 1;
    const uint8_t byte = (uint8_t)(x >> 8);
    const double real = x / 4.0;
    const uint64_t wide = (uint64_t)x * x;
    uint32_t table[6];
    for (unsigned k = 0; k < 6; k++) table[k] = x + k * k;
    const uint32_t *const chosen = &table[x % 6];
    *mine = 0; /* so that x cannot be loaded again */
    const uint32_t next = pass_round(x);
    table[next % 6] += next;
    *mine = (odd ? trips : byte) + (uint32_t)real + (uint32_t)(wide >> 32) + *chosen;
}

/* GW_RESTRICT says nothing of other items that use the same pointer. */
GW_KERNEL void barrier_orders_global_memory(uint32_t *GW_RESTRICT data)
{
    uint32_t *const group = data + (gw_global_id(0) - gw_local_id(0));
    const uint32_t before = group[0];
    gw_barrier();
    if (gw_local_id(0) == gw_group_size(0) - 1) group[0] = before * 5 + 1;
    gw_sync(gw_this_group());
    if (gw_local_id(0) != 0) group[gw_local_id(0)] += group[0] - before;
}

GW_KERNEL void flag_in_partly_active_group(unsigned live, uint32_t *seen)
{
    GW_SHARED uint32_t flag;
    const unsigned me = gw_local_id(0);
    if (me == 0) flag = 0;
    gw_barrier();
    if (me < live) {
        assert(gw_global_id(0) < gw_global_size(0) + live);
        if (me == gw_group_id(0)) flag = 1;
    }
    gw_barrier();
    if (me < live) {
        assert(flag <= 1);
        seen[gw_group_id(0) * live + me] = flag;
    }
}

GW_FUNC uint32_t keep_private(uint32_t *words, unsigned count, unsigned stride)
{
    for (unsigned k = count - 1; k < count; k -= stride) words[k] = (uint32_t)gw_global_id(0) * k;
    gw_barrier();
    uint32_t sum = 0;
    for (unsigned k = count - 1; k < count; k -= stride) sum = sum * 3 + words[k];
    return sum;
}

GW_KERNEL GW_PARAM(KIB, 32, 64) void large_private_array(unsigned stride, uint32_t *out)
{
    uint32_t words[KIB * 256];
    out[gw_global_id(0)] = keep_private(words, KIB * 256, stride);
}

/* ---- Shared memory ---- */

GW_KERNEL void read_sibling(uint32_t *out)
{
    out[gw_global_id(0)] = pass_round(gw_group_id(0));
}

/* Edge groups are short on both axes. */
GW_KERNEL GW_MAX_GROUP_SIZE(TILE, TILE) void transpose(const float *in, float *out)
{
    GW_SHARED float tile[TILE][TILE + 1];
    const unsigned x = gw_local_id(0), y = gw_local_id(1), rank = y * gw_group_size(0) + x;
    tile[y][x] = in[gw_global_id(1) * gw_global_size(0) + gw_global_id(0)];
    gw_barrier();
    const unsigned row = rank % gw_group_size(1), column = rank / gw_group_size(1);
    out[(gw_global_id(0) - x + column) * gw_global_size(1) + gw_global_id(1) - y + row] = tile[row][column];
}

GW_KERNEL GW_PARAM(BLOCK, 8, 256)
    GW_GROUP_SIZE(BLOCK) void tree_sum(size_t n, const uint32_t *in, uint32_t *sums)
{
    GW_SHARED uint32_t part[BLOCK];
    const unsigned me = gw_local_id(0);
    part[me] = gw_global_id(0) < n ? in[gw_global_id(0)] : 0;
    for (unsigned half = BLOCK / 2; half > 0; half /= 2) {
        gw_barrier();
        if (me < half) part[me] += part[me + half];
    }
    if (me == 0) sums[gw_group_id(0)] = part[0];
}

/* Narrow data comes before wide, in both kinds of shared memory. Needs four items. */
GW_KERNEL void carve_shared(uint64_t *out)
{
    GW_SHARED uint8_t static_bytes[3];
    GW_SHARED GW_ALIGN(32) double static_reals[4];
    uint8_t *const bytes = (uint8_t *)gw_dynamic_shared();
    double *const reals = (double *)(bytes + 3 + (0 - (uintptr_t)(bytes + 3)) % 32);
    const unsigned me = gw_local_id(0);
    if (me < 3) static_bytes[me] = (uint8_t)(1 + me), bytes[me] = (uint8_t)(10 + 10 * me);
    static_reals[me] = 100.0 * me;
    reals[me] = 1000.0 * me;
    gw_barrier();
    out[me] =
        (uint64_t)(static_bytes[(me + 1) % 3] + bytes[(me + 1) % 3] + static_reals[3 - me] + reals[3 - me]);
    /* Through memory, or the compiler would answer from the declaration. */
    const volatile uintptr_t addresses[2] = {(uintptr_t)bytes, (uintptr_t)static_reals};
    if (me < 2) out[4 + me] = addresses[me] % (16u << me);
}

/* Uses four static bytes and every dynamic word. */
GW_KERNEL void sum_dynamic_shared(unsigned words, uint32_t *sums)
{
    GW_SHARED uint32_t sum;
    uint32_t *const dynamic = (uint32_t *)gw_dynamic_shared();
    if (gw_local_id(0) == 0) sum = 0;
    for (unsigned k = gw_local_id(0); k < words; k += gw_group_size(0)) dynamic[k] = k + gw_group_id(0);
    gw_barrier();
    uint32_t mine = 0;
    for (unsigned k = gw_local_id(0); k < words; k += gw_group_size(0)) mine += dynamic[words - 1 - k] * k;
    gw_atomic_add(&sum, mine);
    gw_barrier();
    if (gw_local_id(0) == 0) sums[gw_group_id(0)] = sum;
}

/* ---- Atomics ---- */

#define INTEGER_CASES(p, T)                                       \
    case AND: old.as_##T = gw_atomic_and(p, given.as_##T); break; \
    case OR: old.as_##T = gw_atomic_or(p, given.as_##T); break;   \
    case XOR: old.as_##T = gw_atomic_xor(p, given.as_##T); break;
#define NO_CASES(p, T)

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define DEFINE_ATOMIC(T, MORE_CASES)                                               \
    GW_FUNC uint64_t atomic_on_##T(uint64_t *slot, value_bits given, operation op) \
    {                                                                              \
        T *const p = (T *)slot;                                                    \
        value_bits old = {0};                                                      \
        switch (op) {                                                              \
        case ADD: old.as_##T = gw_atomic_add(p, given.as_##T); break;              \
        case SUB: old.as_##T = gw_atomic_sub(p, given.as_##T); break;              \
        case MIN: old.as_##T = gw_atomic_min(p, given.as_##T); break;              \
        case MAX: old.as_##T = gw_atomic_max(p, given.as_##T); break;              \
        case EXCHANGE:                                                             \
            old.as_##T = gw_atomic_exchange(p, given.as_##T);                      \
            break;                                                                 \
            MORE_CASES(p, T)                                                       \
        default:                                                                   \
            for (T seen = gw_atomic_load(p);;) {                                   \
                old.as_##T = seen;                                                 \
                seen = gw_atomic_cas(p, old.as_##T, old.as_##T + given.as_##T);    \
                if (seen == old.as_##T) break;                                     \
            }                                                                      \
        }                                                                          \
        return old.bits;                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_ATOMIC(int32_t, INTEGER_CASES)
DEFINE_ATOMIC(uint32_t, INTEGER_CASES)
DEFINE_ATOMIC(int64_t, INTEGER_CASES)
DEFINE_ATOMIC(uint64_t, INTEGER_CASES)
DEFINE_ATOMIC(float, NO_CASES)
DEFINE_ATOMIC(double, NO_CASES)

/* One item in seven sits out. */
GW_FUNC void run_atomic(atomic_call call, uint64_t *slot)
{
    const size_t i = gw_global_id(0);
    if (i % 7 == 6) return;
    const value_bits given = {call.values[i]};
    uint64_t old = 0;
    switch (call.type) {
    case INT32: old = atomic_on_int32_t(slot, given, call.op); break;
    case UINT32: old = atomic_on_uint32_t(slot, given, call.op); break;
    case INT64: old = atomic_on_int64_t(slot, given, call.op); break;
    case UINT64: old = atomic_on_uint64_t(slot, given, call.op); break;
    case FLOAT: old = atomic_on_float(slot, given, call.op); break;
    default: old = atomic_on_double(slot, given, call.op);
    }
    call.olds[i] = old;
}

/* With ONE_SLOT a compiler can see that all items have the same address. */
GW_KERNEL GW_PARAM(ONE_SLOT, 0, 1) void global_atomics(atomic_call call)
{
    run_atomic(call, &call.slots[ONE_SLOT ? 0 : gw_local_id(0) % ATOMIC_SLOTS]);
}

GW_KERNEL GW_PARAM(ONE_SLOT, 0, 1) void shared_atomics(atomic_call call)
{
    GW_SHARED uint64_t slots[ATOMIC_SLOTS];
    const unsigned me = gw_local_id(0);
    uint64_t *const home = &call.slots[(size_t)gw_group_id(0) * ATOMIC_SLOTS];
    if (me < ATOMIC_SLOTS) slots[me] = home[me];
    gw_barrier();
    run_atomic(call, &slots[ONE_SLOT ? 0 : me % ATOMIC_SLOTS]);
    gw_barrier();
    if (me < ATOMIC_SLOTS) home[me] = slots[me];
}

/* Nothing here uses an atomic's result. */
GW_KERNEL void histogram(const uint32_t *in, uint32_t *bins, float *total)
{
    GW_SHARED uint32_t counts[HISTOGRAM_BINS];
    const unsigned me = gw_local_id(0);
    for (unsigned bin = me; bin < HISTOGRAM_BINS; bin += gw_group_size(0)) gw_atomic_store(&counts[bin], 0u);
    gw_barrier();
    const uint32_t own_bin = in[gw_global_id(0)] % HISTOGRAM_BINS;
    gw_atomic_add(&counts[own_bin], 1u);
    gw_fence(GW_SCOPE_GROUP);
    if (own_bin % 2) gw_atomic_add(total, (float)own_bin);
    gw_barrier();
    for (unsigned bin = me; bin < HISTOGRAM_BINS; bin += gw_group_size(0))
        gw_atomic_add(&bins[bin], counts[bin]);
}

/* ---- Fences ---- */

/* Groups start in any order, so each takes a ticket: then it only waits for one that has started. */
GW_KERNEL void single_pass_scan(size_t n, uint32_t *data, uint32_t *tickets, uint32_t *ready,
                                uint32_t *totals)
{
    GW_SHARED uint32_t ticket, before;
    const bool is_last = gw_local_id(0) == gw_group_size(0) - 1;
    if (is_last) ticket = gw_atomic_add(tickets, 1u);
    gw_barrier();
    const size_t i = (size_t)ticket * gw_group_size(0) + gw_local_id(0);
    const uint32_t scanned = gw_scan_inclusive(gw_this_group(), i < n ? data[i] : 0, GW_ADD);
    if (is_last) {
        while (ticket > 0 && !gw_atomic_load_acquire(&ready[ticket - 1])) continue;
        before = ticket > 0 ? totals[ticket - 1] : 0;
        totals[ticket] = before + scanned;
        gw_atomic_store_release(&ready[ticket], 1u);
    }
    gw_barrier();
    if (i < n) data[i] = before + scanned;
}

/* Each group's first sub-group polls the status words of the groups before it, one for each member, until it
 * meets a whole prefix. A word has its kind above its sum, so no fence is needed. */
GW_KERNEL GW_GROUP_SIZE(64) void look_back(uint32_t *data, uint32_t *tickets, uint64_t *statuses)
{
    const uint64_t own_sum = (uint64_t)1 << 32, whole_prefix = (uint64_t)2 << 32;
    const gw_group team = gw_this_subgroup();
    if (gw_subgroup_id() != 0) return;
    const uint32_t rank = gw_rank(team);
    const uint32_t ticket = gw_broadcast(team, rank == 0 ? gw_atomic_add(tickets, 1u) : 0u, 0);
    if (rank == 0) gw_atomic_store(&statuses[ticket], own_sum | data[ticket]);
    uint32_t before = 0;
    uint64_t wholes = 0;
    for (uint32_t end = ticket; !wholes; end -= gw_size(team)) {
        uint64_t status = whole_prefix;
        do {
            if (rank < end) status = gw_atomic_load(&statuses[end - 1 - rank]);
        } while (gw_any(team, status == 0));
        wholes = gw_ballot(team, status >= whole_prefix);
        before += gw_reduce(team, rank <= gw_trailing_zeros(wholes) ? (uint32_t)status : 0, GW_ADD);
    }
    if (rank == 0) gw_atomic_store(&statuses[ticket], whole_prefix | (data[ticket] += before));
}

GW_KERNEL void last_group_sums(const uint32_t *in, uint32_t *partial, uint32_t *finished, uint32_t *total)
{
    GW_SHARED bool is_last;
    const uint32_t of_group = gw_reduce(gw_this_group(), in[gw_global_id(0)], GW_ADD);
    if (gw_local_id(0) == 0) {
        partial[gw_group_id(0)] = of_group;
        gw_fence(GW_SCOPE_DEVICE);
        is_last = gw_atomic_add(finished, 1u) == gw_num_groups(0) - 1;
        gw_fence(GW_SCOPE_SYSTEM);
    }
    gw_barrier();
    if (!is_last) return;
    for (unsigned k = gw_local_id(0); k < gw_num_groups(0); k += gw_group_size(0))
        gw_atomic_add(total, partial[k]);
}
