/* What hipBLAS has beyond other names for blas.h's, which the toolkit's hipblas.h defines. */
#ifndef GRIDWORK_RUNTIME_BLAS_HIP_H
#define GRIDWORK_RUNTIME_BLAS_HIP_H

#include <gridwork/runtime/blas.h>
#include <gridwork/runtime/hip.h>

#define hipblasVersionMajor 2
#define hipblasVersionMinor 2
#define hipblasVersionPatch 0

typedef cudaDataType hipDataType, hipblasDatatype_t;
typedef int64_t hipblasStride;
#if defined(__cplusplus) && defined(HIPBLAS_USE_HIP_HALF)
#define hipblasHalf __half
#else
typedef uint16_t hipblasHalf;
#endif
typedef struct hipblasBfloat16 {
    uint16_t data;
} hipblasBfloat16;
GW_IMPL_REFUSE("hipBLAS's complex numbers", hipblasComplex, hipblasDoubleComplex)

/* No call returns these, but programs have cases for them. */
#define HIPBLAS_STATUS_HANDLE_IS_NULLPTR ((cublasStatus_t)2)
#define HIPBLAS_STATUS_INVALID_ENUM ((cublasStatus_t)4)
#define HIPBLAS_STATUS_UNKNOWN CUBLAS_STATUS_LICENSE_ERROR
#define hipblasStatusToString gw_runtime_hipblas_status_name

#endif
