/* Whether each of n 32-bit numbers is prime, by the Miller-Rabin test with the first m of three bases. */
#include "both_languages.h"

GW_CONSTANT uint32_t witnesses[3] = {2, 7, 61};

GW_FUNC uint32_t power_mod(uint32_t base, uint32_t exponent, uint32_t modulus)
{
    uint64_t result = 1, b = base % modulus;
    while (exponent > 0) {
        if (exponent & 1) result = result * b % modulus;
        b = b * b % modulus;
        exponent >>= 1;
    }
    return (uint32_t)result;
}

GW_KERNEL void miller_rabin(GLOBAL const uint32_t *numbers, GLOBAL int *out, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const uint32_t v = numbers[i];
    if (v < 3 || v % 2 == 0) {
        out[i] = v == 2;
        return;
    }
    uint32_t d = v - 1;
    int twos = 0;
    while (d % 2 == 0) {
        d /= 2;
        twos++;
    }
    int prime = 1;
    for (int k = 0; k < m && prime; k++) {
        if (witnesses[k] % v == 0) continue;
        uint64_t x = power_mod(witnesses[k], d, v);
        if (x == 1) continue;
        for (int r = 1; r < twos && x != v - 1; r++) x = x * x % v;
        if (x != v - 1) prime = 0;
    }
    out[i] = prime;
}
