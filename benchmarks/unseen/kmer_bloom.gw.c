/* Inserts the canonical 21-mers of n sequencing reads of m bases into a Bloom filter. */
#include "both_languages.h"

#define K 21
#define HASHES 3
#define FILTER_BITS (1u << 24)

GW_KERNEL void kmer_bloom(GLOBAL const uint8_t *reads, GLOBAL uint32_t *filter, int n, int m)
{
    int r = (int)gw_global_id(0);
    if (r >= n) return;

    const uint64_t mask = ((uint64_t)1 << (2 * K)) - 1;
    uint64_t forward = 0, reverse = 0;
    int valid = 0;
    for (int i = 0; i < m; i++) {
        uint8_t c = reads[r * m + i];
        int code = c == 'A' ? 0 : c == 'C' ? 1 : c == 'G' ? 2 : c == 'T' ? 3 : -1;
        if (code < 0) {
            valid = 0;
            continue;
        }
        forward = ((forward << 2) | (uint64_t)code) & mask;
        reverse = (reverse >> 2) | ((uint64_t)(3 - code) << (2 * (K - 1)));
        if (++valid < K) continue;

        uint64_t h = (forward < reverse ? forward : reverse) * 0x9e3779b97f4a7c15UL;
        h ^= h >> 29;
        uint32_t h1 = (uint32_t)h, h2 = (uint32_t)(h >> 32) | 1;
        for (uint32_t j = 0; j < HASHES; j++) {
            uint32_t bit = (h1 + j * h2) % FILTER_BITS;
            gw_atomic_or(&filter[bit / 32], 1u << (bit % 32));
        }
    }
}
