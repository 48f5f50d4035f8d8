/* Stands in for gwcc where an editor reads a .cu or .hip kernel file by itself, as C++ with this header
 * included first. No build sees it. */
#ifndef GRIDWORK_PORT_EDITOR_H
#define GRIDWORK_PORT_EDITOR_H
#pragma GCC system_header

#include <gridwork/port.h>

#undef __host__
#undef __device__
#undef __forceinline__
#include <gridwork/port/scan.h>

/* The scan leaves these words for gwcc to rewrite. */
#undef __global__
#undef __device__
#undef __host__
#undef __shared__
#undef __constant__
#undef __forceinline__
#define __global__ __attribute__((unused))
#define __device__ __attribute__((unused))
#define __host__
#define __shared__
#define __constant__ __attribute__((unused))
#define __forceinline__
#define __noinline__
#define __launch_bounds__(...)
#define GW_UNROLL(n)
#define GW_INSTANCE(...) static_assert(true)

extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
constexpr int warpSize = GW_IMPL_WIDEST_WARP;

#endif
