/* One Metropolis update of the black squares of a periodic n x n Ising lattice. m numbers the sweep. */
#include "both_languages.h"

/* exp(-dE / T) for dE = 0, 4 and 8, at the critical temperature. */
GW_CONSTANT float acceptance[3] = {1.0f, 0.171573f, 0.029437f};

GW_FUNC float uniform_random(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    x ^= x >> 16;
    return (float)(x >> 8) / 16777216.0f;
}

GW_KERNEL void ising(GLOBAL const int8_t *spins, GLOBAL int8_t *next, int n, int m)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x >= n || y >= n) return;
    int spin = spins[y * n + x];
    if ((x + y) % 2 == 0) {
        int around = spins[y * n + (x + 1) % n] + spins[y * n + (x + n - 1) % n] +
                     spins[(y + 1) % n * n + x] + spins[(y + n - 1) % n * n + x];
        int change = 2 * spin * around;
        uint32_t seed = (uint32_t)(y * n + x) + (uint32_t)m * 0x9e3779b9u;
        if (change <= 0 || uniform_random(seed) < acceptance[change / 4]) spin = -spin;
    }
    next[y * n + x] = (int8_t)spin;
}
