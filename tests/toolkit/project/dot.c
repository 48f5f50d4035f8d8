#include <stdio.h>

#ifdef __HIP_PLATFORM_AMD__
#include <hipblas/hipblas.h>
#define BLAS(name) hipblas##name
#else
#include <cublas_v2.h>
#define BLAS(name) cublas##name
#endif

int main(void)
{
    float *x, dot = 0;
    BLAS(Handle_t) handle;
    if (cudaMallocManaged((void **)&x, 2 * sizeof *x, cudaMemAttachGlobal) || BLAS(Create)(&handle)) return 1;
    x[0] = 3, x[1] = 4;
    BLAS(Sdot)(handle, 2, x, 1, x, 1, &dot);
    printf("dot %g\n", dot);
    return BLAS(Destroy)(handle) || cudaFree(x);
}
