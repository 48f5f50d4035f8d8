/* What hipBLAS spells in its own way. blas.cu tests most of the arithmetic. */
#include "expect.h"

#include <hipblas/hipblas.h>

/* Its results pass through scratch memory in two rounds, which only a CPU does quickly. */
static void large_batch(hipblasHandle_t handle)
{
    enum { SIDE = 2048, COUNT = 5, AREA = SIDE * SIDE };
    float *x, *c, **lists;
    hipMallocManaged(&x, (SIDE + COUNT) * sizeof *x), hipMallocManaged(&c, COUNT * AREA * sizeof *c);
    hipMallocManaged(&lists, 2 * COUNT * sizeof *lists);
    for (int i = 0; i < SIDE + COUNT; i++) x[i] = i;
    for (int i = 0; i < COUNT; i++) lists[i] = x + i, lists[COUNT + i] = c + i * AREA;
    const float one = 1, zero = 0;
    hipblasSgemmBatched(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, SIDE, SIDE, 1, &one, lists, SIDE, lists, 1, &zero,
                        lists + COUNT, SIDE, COUNT);
    hipDeviceSynchronize();
    for (int i = 0; i < COUNT; i++) EXPECT(c[(i + 1) * AREA - 1] == (SIDE - 1 + i) * (SIDE - 1 + i));
    hipFree(x), hipFree(c), hipFree(lists);
}

int main()
{
    hipblasHandle_t handle;
    EXPECT(hipblasCreate(&handle) == HIPBLAS_STATUS_SUCCESS);
    const hipblasOperation_t op = HIPBLAS_OP_N;
    const hipblasHalf one = 0x3c00, two = 0x4000, five = 0x4500;
    hipblasHalf *halves;
    hipMallocManaged(&halves, 2 * sizeof *halves);
    halves[0] = two, halves[1] = one;
    EXPECT(hipblasHgemm(handle, op, op, 1, 1, 1, &one, halves, 1, halves, 1, &one, halves + 1, 1) ==
           HIPBLAS_STATUS_SUCCESS);
    EXPECT(hipDeviceSynchronize() == hipSuccess && halves[1] == five);

    /* With the types of hipBLAS 1, and then of 2. */
    const float scale = 1;
    float *sum;
    hipMallocManaged(&sum, sizeof *sum);
    *sum = 0;
    const hipblasDatatype_t older = HIPBLAS_R_32F;
    hipblasGemmEx(handle, op, op, 1, 1, 2, &scale, halves, HIPBLAS_R_16F, 1, halves, HIPBLAS_R_16F, 2, &scale,
                  sum, older, 1, older, HIPBLAS_GEMM_DEFAULT);
    hipblasGemmEx(handle, op, op, 1, 1, 1, &scale, halves, HIP_R_16F, 1, halves, HIP_R_16F, 1, &scale, sum,
                  HIP_R_32F, 1, HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT);
    EXPECT(hipDeviceSynchronize() == hipSuccess && *sum == 33);

    const hipblasStatus_t status = hipblasSscal(handle, 2, &scale, sum, 1);
    EXPECT(strcmp(hipblasStatusToString(status), "HIPBLAS_STATUS_INVALID_VALUE") == 0);
    large_batch(handle);
    hipFree(halves), hipFree(sum), hipblasDestroy(handle);
    return verdict();
}
