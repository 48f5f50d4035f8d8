#include "exact.h"

__global__ void exact_results(unsigned long long *out, const int *zeros){WRITE_ROW(EXACT_CASES)}

// Each atomic has a neighbour that is written plainly, or none at all.
__global__ void short_atomics(half *three, unsigned short *one)
{
    if (threadIdx.x == 0) three[1] = 7;
    atomicAdd(&three[threadIdx.x % 2 * 2], __float2half(1));
    atomicCAS(one, 0, 5);
}
