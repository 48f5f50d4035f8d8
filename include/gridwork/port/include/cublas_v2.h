/* Only the types that kernels may get from it, as gwcc leaves host code out. */
#include <cuComplex.h>
#include <cuda_bf16.h>
