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
