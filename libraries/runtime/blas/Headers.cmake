# The headers of cuBLAS and hipBLAS. All their further names are macros for those of blas.h.
function(_gw_blas_headers)
    set(old_calls Create Destroy GetVersion SetStream GetStream SetPointerMode GetPointerMode SetWorkspace
        Isamax Idamax Isamin Idamin)
    foreach(name axpy scal copy swap dot nrm2 asum gemv ger gemm)
        list(APPEND old_calls S${name} D${name})
    endforeach()
    set(text "#include <gridwork/runtime/blas.h>\n#include <cuComplex.h>\n#include <cuda_bf16.h>")
    foreach(name IN LISTS old_calls)
        string(APPEND text "\n#define cublas${name}_v2 cublas${name}")
    endforeach()
    gw_toolkit_headers("${text}" cublas.h cublas_api.h cublas_v2.h cublasLt.h)

    set(text "#include <gridwork/runtime/blas_hip.h>\n#include <hip/hip_complex.h>\n#include <hip/hip_fp16.h>")
    foreach(name IN LISTS old_calls ITEMS Sgeam Dgeam Hgemm SgemmBatched DgemmBatched HgemmBatched SgemmStridedBatched
            DgemmStridedBatched HgemmStridedBatched GemmEx GemmBatchedEx GemmStridedBatchedEx SetVector GetVector
            SetVectorAsync GetVectorAsync SetMatrix GetMatrix SetMatrixAsync GetMatrixAsync SetMathMode GetMathMode
            SetAtomicsMode GetAtomicsMode Handle_t Status_t Operation_t FillMode_t DiagType_t SideMode_t PointerMode_t
            AtomicsMode_t GemmAlgo_t Math_t ComputeType_t)
        string(APPEND text "\n#define hipblas${name} cublas${name}")
    endforeach()
    foreach(name GemmEx GemmBatchedEx GemmStridedBatchedEx)
        string(APPEND text "\n#define hipblas${name}_v2 cublas${name}")
    endforeach()
    foreach(name STATUS_SUCCESS STATUS_NOT_INITIALIZED STATUS_ALLOC_FAILED STATUS_INVALID_VALUE STATUS_ARCH_MISMATCH
            STATUS_MAPPING_ERROR STATUS_EXECUTION_FAILED STATUS_INTERNAL_ERROR STATUS_NOT_SUPPORTED OP_N OP_T OP_C
            FILL_MODE_LOWER FILL_MODE_UPPER FILL_MODE_FULL DIAG_NON_UNIT DIAG_UNIT SIDE_LEFT SIDE_RIGHT
            POINTER_MODE_HOST POINTER_MODE_DEVICE ATOMICS_NOT_ALLOWED ATOMICS_ALLOWED GEMM_DEFAULT DEFAULT_MATH
            PEDANTIC_MATH TF32_TENSOR_OP_MATH TENSOR_OP_MATH COMPUTE_16F COMPUTE_16F_PEDANTIC COMPUTE_32F
            COMPUTE_32F_PEDANTIC COMPUTE_32F_FAST_16F COMPUTE_32F_FAST_16BF COMPUTE_32F_FAST_TF32 COMPUTE_64F
            COMPUTE_64F_PEDANTIC COMPUTE_32I COMPUTE_32I_PEDANTIC)
        string(APPEND text "\n#define HIPBLAS_${name} CUBLAS_${name}")
    endforeach()
    foreach(type R_16F R_32F R_64F R_8I R_8U R_32I R_32U C_16F C_32F C_64F R_16BF C_16BF)
        string(REPLACE BF B short ${type})
        string(APPEND text "\n#define HIP_${type} CUDA_${type}\n#define HIPBLAS_${short} CUDA_${type}")
    endforeach()
    gw_toolkit_headers("${text}" hipblas.h hipblas/hipblas.h)
endfunction()
_gw_blas_headers()
