#include "processor.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#if defined(__x86_64__)
#define BASELINE_NAME "x86-64"
#elif defined(__aarch64__)
#define BASELINE_NAME "aarch64"
#else
#define BASELINE_NAME "baseline"
#endif

const char *gw_cpu_isa_name(gw_isa isa)
{
    return isa == GW_ISA_X86_64_V4 ? "x86-64-v4" : isa == GW_ISA_X86_64_V3 ? "x86-64-v3" : BASELINE_NAME;
}

#ifdef __x86_64__

#include <cpuid.h>

static bool has_ecx_bits(unsigned leaf, unsigned bits)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) && (ecx & bits) == bits;
}

/* The builtin also checks that the system saves the wide registers. Older compilers lack some of its names.
 */
gw_isa gw_cpu_best_isa(void)
{
    __builtin_cpu_init();
    const bool v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    has_ecx_bits(1, bit_F16C | bit_MOVBE | bit_POPCNT) && has_ecx_bits(0x80000001, bit_LZCNT);
    const bool v4 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl");
    return !v3 ? GW_ISA_BASELINE : v4 ? GW_ISA_X86_64_V4 : GW_ISA_X86_64_V3;
}

void gw_cpu_product_name(char name[GW_CPU_PRODUCT_BYTES])
{
    unsigned words[4][4] = {{0}}; /* the last row ends the string */
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    size_t length = strlen(brand);
    while (length > 0 && brand[length - 1] == ' ') length--;
    snprintf(name, GW_CPU_PRODUCT_BYTES, "%.*s", (int)length, brand);
}

#else

gw_isa gw_cpu_best_isa(void)
{
    return GW_ISA_BASELINE;
}

void gw_cpu_product_name(char name[GW_CPU_PRODUCT_BYTES])
{
    snprintf(name, GW_CPU_PRODUCT_BYTES, "%s processor", BASELINE_NAME);
}

#endif
