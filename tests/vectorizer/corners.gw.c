#include <gridwork/kernel.h>

/* ---- What an idle lane holds must not matter ---- */

#define ID ((int)gw_global_id(0))

GW_KERNEL GW_GROUP_SIZE(256) void divide_by_global_id(uint32_t *p)
{
    const size_t i = gw_global_id(0);
    if (i) p[i] /= (uint32_t)i;
    if (i) p[256 + i] = (uint32_t)(p[256 + i] / i);
}

GW_KERNEL GW_GROUP_SIZE(32) void divide_by_signed_local_id(uint32_t *p)
{
    const int64_t divisor = (int64_t)gw_local_id(0) - 3;
    if (divisor == 0) return;
    p[ID] = (uint32_t)(p[ID] / divisor);
    p[32 + ID] = (uint32_t)((int)p[32 + ID] % (int)divisor);
}

GW_KERNEL GW_GROUP_SIZE(24) void divide_by_zero_in_padding(uint32_t *p)
{
    p[ID] /= 24 - gw_local_id(0);
}

GW_KERNEL GW_GROUP_SIZE(24) void shift_too_far_in_padding(uint32_t *p)
{
    if (0xabcdefU >> (23 - gw_local_id(0)) & 1)
        p[ID] = 1;
    else
        p[24 + ID] = 2;
}

GW_KERNEL GW_GROUP_SIZE(24) void count_zeros_of_zero_in_padding(uint32_t *p)
{
    if (__builtin_clz(24 - gw_local_id(0)) > 28) p[ID] = 1;
}

GW_KERNEL GW_GROUP_SIZE(24) void convert_too_much_in_padding(uint32_t *p)
{
    if ((int)((float)gw_local_id(0) * 9e7f) > 1000000000) p[ID] = 1;
}

GW_KERNEL void add_behind_guard(uint32_t *p, int base, int64_t wide_base)
{
    const int i = ID;
    const int64_t wide = (int64_t)gw_global_id(0);
    if (i <= INT_MAX - base && base + i > INT_MAX - 8) p[i] = 1;
    if (wide <= INT64_MAX - wide_base && wide_base + wide > INT64_MAX - 8) p[64 + i] = 1;
    if (i > INT_MAX - base || base + i <= INT_MAX - 8) p[128 + i] = 1;
}

/* ---- Nor may an item's own bad divisor end the process ---- */

GW_KERNEL void divide_by_anything(uint32_t *p, const int *divisors, int least, int64_t wide_least)
{
    const int i = ID;
    p[i] = (uint32_t)(least / divisors[i]);
    p[64 + i] = (uint32_t)(wide_least / divisors[i] + wide_least % divisors[i]);
    p[128 + i] = (uint32_t)(least / divisors[0] + least % divisors[1]) + (uint32_t)i / (uint32_t)divisors[0];
}

/* ---- Groups that wait for each other ---- */

GW_KERNEL void add_under_lock(uint32_t *lock, uint32_t *sum)
{
    while (gw_atomic_cas(lock, 0U, 1U) != 0U) {
    }
    gw_fence(GW_SCOPE_DEVICE);
    *sum += 1;
    gw_atomic_store_release(lock, 0U);
}

/* Each bin is a lock and a sum. */
GW_KERNEL void add_under_bin_locks(uint32_t *bins, uint32_t count)
{
    uint32_t *const bin = bins + 2 * (gw_global_id(0) % count);
    while (gw_atomic_exchange(bin, 1U)) {
    }
    gw_fence(GW_SCOPE_DEVICE);
    bin[1] += 1;
    gw_atomic_store_release(bin, 0U);
}

GW_KERNEL GW_GROUP_SIZE(10, 3) void add_by_ticket(uint32_t *sums)
{
    GW_SHARED uint32_t next, now, sum;
    const uint32_t rank = gw_local_id(1) * 10 + gw_local_id(0);
    if (rank == 0) next = now = sum = 0;
    gw_barrier();
    const uint32_t ticket = gw_atomic_add(&next, 1U);
    while (gw_atomic_load_acquire(&now) != ticket) {
    }
    sum += rank;
    gw_atomic_store_release(&now, ticket + 1);
    gw_barrier();
    sums[gw_group_id(0) * 30 + rank] = sum + rank;
}

GW_KERNEL void add_in_turn(uint32_t *counters, const uint32_t *in, size_t count)
{
    const bool leads = gw_global_id(0) % 256 == 0;
    const uint32_t ticket = leads ? gw_atomic_add(&counters[0], 1U) : 0;
    uint32_t sum = 0;
    for (size_t i = gw_global_id(0); i < count; i += gw_global_size(0)) sum += in[i];
    if (!leads) return;
    while (gw_atomic_load_acquire(&counters[1]) != ticket) {
    }
    counters[2] += sum;
    gw_atomic_store_release(&counters[1], ticket + 1);
}

/* ---- Arrays ---- */

GW_KERNEL void find_misalignments(uint32_t *p)
{
    GW_SHARED char before[3];
    GW_SHARED GW_ALIGN(512) char shared[8];
    GW_SHARED GW_ALIGN(4096) char page[8];
    GW_ALIGN(1024) char own[8];
    /* Through memory, or the compiler would take the alignments on trust. */
    volatile uintptr_t addresses[] = {(uintptr_t)before, (uintptr_t)shared, (uintptr_t)page, (uintptr_t)own};
    gw_barrier();
    p[ID] = (uint32_t)(addresses[1] % 512 + addresses[2] % 4096 + addresses[3] % 1024);
}

GW_FUNC uint32_t through_table(uint32_t x, uint32_t count)
{
    uint32_t table[4096];
    table[0] = x;
    for (uint32_t i = 1; i < count; i++) table[i] = x + i;
    return table[x % count];
}

GW_KERNEL void use_tables_in_turn(uint32_t *p, uint32_t count)
{
    uint32_t kept[4096], x = (uint32_t)ID;
    kept[0] = 0;
    for (uint32_t i = 1; i < count; i++) kept[i] = x * i;
    x = through_table(through_table(through_table(through_table(x, count), count), count), count);
    if (ID % 3) x = through_table(through_table(x, count), count);
    x = through_table(through_table(x, count), count);
    p[ID] = x + kept[x % count];
}

/* ---- Floats ---- */

#define CONVERT(x, out)                                                                           \
    (out)[0] = (uint64_t)(int8_t)(x), (out)[1] = (uint8_t)(x), (out)[2] = (uint64_t)(int16_t)(x), \
    (out)[3] = (uint16_t)(x), (out)[4] = (uint64_t)(int32_t)(x), (out)[5] = (uint32_t)(x),        \
    (out)[6] = (uint64_t)(int64_t)(x), (out)[7] = (uint64_t)(x)

/* The second half converts one value in all items. */
GW_KERNEL void convert_to_integers(uint64_t *out, const double *in, int same)
{
    uint64_t *const row = out + gw_global_id(0) * 32;
    CONVERT(in[ID], row), CONVERT((float)in[ID], row + 8);
    CONVERT(in[same], row + 16), CONVERT((float)in[same], row + 24);
}

GW_KERNEL void take_apart(double *fractions, int *exponents, const double *in)
{
    const size_t i = gw_global_id(0);
    fractions[2 * i] = __builtin_frexp(in[i], &exponents[2 * i]);
    fractions[2 * i + 1] = __builtin_frexpf((float)in[i], &exponents[2 * i + 1]);
}

GW_KERNEL void reciprocal_root_of_one_value(float *out, float x)
{
    out[ID] = gw_rsqrt(x);
}

GW_KERNEL void powers_of_eight(double *out, const double *exponents)
{
    out[2 * gw_global_id(0)] = pow(8.0, exponents[ID]);
    out[2 * gw_global_id(0) + 1] = pow(8.0, exponents[0]);
}

GW_KERNEL void cube(float *p)
{
    p[ID] = powf(p[ID], 3);
}

GW_KERNEL void multiply_and_subtract(double *p, double factor)
{
    p[ID] = p[ID] * factor - 1;
}
