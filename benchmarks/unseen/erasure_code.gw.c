/* Reed-Solomon: four parity shards from m data shards of n bytes, with GF(256) tables in shared memory. */
#include "both_languages.h"

#define PARITY 4

GW_FUNC uint8_t gf_multiply(LOCAL const uint8_t *logs, LOCAL const uint8_t *powers, uint8_t a, uint8_t b)
{
    if (a == 0 || b == 0) return 0;
    return powers[(logs[a] + logs[b]) % 255];
}

GW_KERNEL void erasure_code(GLOBAL const uint8_t *data, GLOBAL const uint8_t *matrix,
                            GLOBAL const uint8_t *log_table, GLOBAL const uint8_t *power_table,
                            GLOBAL uint8_t *parity, int n, int m)
{
    GW_SHARED uint8_t logs[256];
    GW_SHARED uint8_t powers[256];
    for (int k = (int)gw_local_id(0); k < 256; k += (int)gw_group_size(0)) {
        logs[k] = log_table[k];
        powers[k] = power_table[k];
    }
    gw_barrier();

    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    for (int p = 0; p < PARITY; p++) {
        uint8_t sum = 0;
        for (int shard = 0; shard < m; shard++)
            sum ^= gf_multiply(logs, powers, matrix[p * m + shard], data[shard * n + i]);
        parity[p * n + i] = sum;
    }
}
