#include <gridwork/kernel.h>

/* The loop is unrolled and only what follows reads `seen`, so each way out brings a compare-exchange's pair.
 */
GW_KERNEL void count_up_to_four(uint32_t *counts, uint32_t *last_seen, const uint32_t *tries)
{
    const size_t i = gw_global_id(0);
    uint32_t seen = 0, done = 0;
    do {
        seen = gw_atomic_cas(&counts[i], done, done + 1u);
        done++;
    } while (done < 4u && done < tries[i]);
    last_seen[i] = seen;
}

/* own[0] is known only late, and then the load in the loop is dead, which leaves a block that nothing
 * reaches. */
GW_KERNEL void sum_past_dead_branch(uint32_t *out, const uint32_t *in)
{
    const uint32_t i = (uint32_t)gw_global_id(0);
    uint32_t own[6] = {1, 2, 3, 4, 5, 6}, sum = 0;
    for (uint32_t k = 0; k < in[0]; k++) {
        const uint32_t bits = own[0] | (i < 50u ? in[i] : 9u);
        if (i != 7u && (bits & 3u) == 0u) return;
        sum += k;
    }
    own[i % 6u] += sum;
    out[i] = own[0] + own[3];
}

/* Four rows of bytes are woven into one store, with blends of 16-bit words that LLVM 18 joins wrongly. */
GW_KERNEL GW_GROUP_SIZE(256) void weave_bytes(uint8_t *out, const uint32_t *tries)
{
    const uint32_t i = gw_group_id(0) * gw_full_group_size(0) + gw_local_id(0);
    uint8_t *const pixel = out + 4 * (size_t)i;
    for (uint32_t k = 0; k < tries[i]; k++)
        for (int n = 0; n < 4; n++) pixel[n] = (uint8_t)(i >> n);
}

/* The lock leaves its vectors one lane. */
GW_KERNEL void square_high_half(uint32_t *values, uint32_t *lock)
{
    const size_t i = gw_global_id(0);
    while (gw_atomic_exchange(lock, 1U)) continue;
    values[i] = (uint32_t)((uint64_t)values[i] * values[i] >> 32);
    gw_atomic_store_release(lock, 0U);
}
