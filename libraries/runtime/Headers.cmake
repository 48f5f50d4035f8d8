# The vendors' header names, and what each stands for.
gw_toolkit_headers("#include <gridwork/runtime/api.h>" builtin_types.h channel_descriptor.h common_functions.h
    cuda_device_runtime_api.h cuda_profiler_api.h cuda_runtime.h cuda_runtime_api.h cuda_surface_types.h
    cuda_texture_types.h device_atomic_functions.h device_functions.h device_launch_parameters.h device_types.h
    driver_functions.h driver_types.h host_config.h host_defines.h library_types.h math_functions.h
    sm_11_atomic_functions.h sm_12_atomic_functions.h sm_13_double_functions.h sm_20_atomic_functions.h
    sm_20_intrinsics.h sm_30_intrinsics.h sm_32_intrinsics.h sm_35_intrinsics.h sm_60_atomic_functions.h
    sm_61_intrinsics.h surface_functions.h surface_indirect_functions.h surface_types.h texture_fetch_functions.h
    texture_indirect_functions.h texture_types.h vector_functions.h vector_types.h)
gw_toolkit_headers("#include <gridwork/runtime/hip.h>" hip/channel_descriptor.h hip/device_functions.h
    hip/driver_types.h hip/hip_common.h hip/hip_ext.h hip/hip_profile.h hip/hip_runtime.h hip/hip_runtime_api.h
    hip/hip_texture_types.h hip/hip_vector_types.h hip/hip_version.h hip/library_types.h hip/math_functions.h
    hip/surface_types.h hip/texture_types.h)
gw_toolkit_headers("#include <gridwork/runtime/driver.h>" cuda.h)
include(blas/Headers.cmake)
gw_toolkit_headers("#include <gridwork/runtime/markers.h>" nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h
    nvtx3/nvToolsExt.h nvtx3/nvToolsExtCuda.h nvtx3/nvToolsExtCudaRt.h roctracer/roctx.h roctx.h
    rocprofiler-sdk-roctx/roctx.h)

# What kernels use.
foreach(header cuComplex.h math_constants.h)
    gw_toolkit_headers("#include <gridwork/runtime/api.h>\n#include <gridwork/port/include/${header}>" ${header})
endforeach()
foreach(header cuda_bf16.h cuda_fp16.h hip/hip_bf16.h)
    gw_toolkit_headers("#ifdef __CUDA__\n#include <gridwork/port/include/${header}>
#else\n#include <gridwork/runtime/host_halves.h>\n#endif" ${header})
endforeach()
gw_toolkit_headers("#ifdef __CUDA__\n#include <gridwork/port/groups.h>\n#endif" cooperative_groups.h
    cooperative_groups/reduce.h cooperative_groups/scan.h)
gw_toolkit_headers("#include <hip/hip_runtime.h>\n#include <cooperative_groups.h>" hip/hip_cooperative_groups.h)
gw_toolkit_headers("#include <hip/hip_runtime.h>\n#include <cuda_fp16.h>" hip/hip_fp16.h)
gw_toolkit_headers("#include <hip/hip_runtime.h>\n#include <hip/hip_bf16.h>" hip/hip_bfloat16.h)
set(text "#include <hip/hip_runtime.h>\n#include <cuComplex.h>")
foreach(name Complex FloatComplex DoubleComplex)
    string(APPEND text "\n#define hip${name} cu${name}\n#define make_hip${name} make_cu${name}")
endforeach()
foreach(name Cabs Cadd Cdiv Cfma Cimag Cmul Conj Creal Csub)
    string(APPEND text "\n#define hip${name} cu${name}\n#define hip${name}f cu${name}f")
endforeach()
gw_toolkit_headers("${text}" hip/hip_complex.h)
gw_toolkit_headers("#include <gridwork/runtime/api.h>" cudaProfiler.h cuda_gl_interop.h cuda_occupancy.h
    crt/host_defines.h device_double_functions.h sm_35_atomic_functions.h)
gw_toolkit_headers("#include <cuda_fp16.h>" cuda_fp16.hpp)
gw_toolkit_headers("#include <gridwork/runtime/hip.h>" hip/hip_gl_interop.h)

# These may be included, as programs often do for nothing. The names with which any use begins are refused.
function(_gw_refuse_uses what names)
    string(REGEX REPLACE "[ \n]+" ", " names "${names}")
    gw_toolkit_headers("#include <gridwork/runtime/api.h>\nGW_IMPL_REFUSE(\"${what}\", ${names})" ${ARGN})
endfunction()
_gw_refuse_uses(cuRAND "curandGenerator_t curandStatus_t curandCreateGenerator curandState curandState_t
    curandStateXORWOW curandStateXORWOW_t curandStatePhilox4_32_10_t curandStateMRG32k3a curandStateSobol32 curand_init"
    curand.h curand_kernel.h)
_gw_refuse_uses(cuFFT "cufftHandle cufftResult cufftComplex cufftDoubleComplex cufftReal cufftPlan1d cufftPlan2d
    cudaLibXtDesc"
    cufft.h cufftXt.h)
_gw_refuse_uses(cuSPARSE "cusparseHandle_t cusparseStatus_t cusparseMatDescr_t cusparseCreate" cusparse.h cusparse_v2.h)
_gw_refuse_uses(cuSOLVER "cusolverDnHandle_t cusolverSpHandle_t cusolverStatus_t" cusolverDn.h cusolverSp.h)
_gw_refuse_uses(cuDNN "cudnnHandle_t cudnnStatus_t cudnnTensorDescriptor_t cudnnCreate" cudnn.h)
_gw_refuse_uses(NCCL "ncclComm_t ncclResult_t ncclUniqueId ncclDataType_t" nccl.h rccl.h rccl/rccl.h)
_gw_refuse_uses(NVRTC "nvrtcProgram nvrtcResult nvrtcVersion" nvrtc.h)
_gw_refuse_uses(NVML "nvmlDevice_t nvmlReturn_t nvmlInit" nvml.h)
_gw_refuse_uses(hipRTC "hiprtcProgram hiprtcResult" hip/hiprtc.h)
_gw_refuse_uses(hipBLASLt "hipblasLtHandle_t hipblasLtCreate" hipblaslt/hipblaslt.h)
_gw_refuse_uses(rocBLAS "rocblas_handle rocblas_status rocblas_int" rocblas.h rocblas/rocblas.h)
_gw_refuse_uses(hipRAND "hiprandGenerator_t hiprandStatus_t hiprandState hiprandState_t hiprand_init" hiprand.h
    hiprand_kernel.h hiprand/hiprand.h hiprand/hiprand_kernel.h)
gw_toolkit_headers("#include <cuda_bf16.h>
namespace nvcuda { namespace wmma {
GW_IMPL_REFUSE(\"tensor cores\", fragment, matrix_a, matrix_b, accumulator, row_major, col_major, fill_fragment,
               load_matrix_sync, store_matrix_sync, mma_sync)
} }" mma.h)

# These cannot. Each header is FOLDER + NAME + ENDING.
function(_gw_refuse_headers what folder ending)
    list(TRANSFORM ARGN REPLACE "^(.+)$" "${folder}\\1${ending}")
    gw_toolkit_headers("#error Gridwork does not support ${what}" ${ARGN})
endfunction()
_gw_refuse_headers(Thrust thrust/ .h adjacent_difference binary_search complex copy count device_free device_malloc
    device_ptr device_vector equal execution_policy extrema fill find for_each functional gather generate host_vector
    inner_product iterator/constant_iterator iterator/counting_iterator iterator/discard_iterator
    iterator/permutation_iterator iterator/transform_iterator iterator/zip_iterator logical memory merge pair partition
    random reduce remove replace reverse scan scatter sequence set_operations sort swap system/cuda/execution_policy
    system_error transform transform_reduce transform_scan tuple unique universal_vector version)
_gw_refuse_headers(CUB cub/ .cuh cub block/block_load block/block_radix_sort block/block_reduce block/block_scan
    block/block_store device/device_histogram device/device_radix_sort device/device_reduce device/device_scan
    device/device_select util_allocator util_type warp/warp_reduce warp/warp_scan)
_gw_refuse_headers(libcu++ cuda/ "" annotated_ptr atomic barrier cmath functional latch memory_resource pipeline ptx
    semaphore std/array std/atomic std/barrier std/cassert std/chrono std/cmath std/complex std/cstddef std/cstdint
    std/functional std/limits std/mdspan std/span std/tuple std/type_traits std/utility stream_ref)
_gw_refuse_headers("asynchronous copies in kernels" "" .h cooperative_groups/memcpy_async cuda_awbarrier cuda_pipeline
    cuda_pipeline_primitives)
_gw_refuse_headers("8-bit and 4-bit floats" "" .h cuda_fp4 cuda_fp8 hip/hip_fp8)
_gw_refuse_headers("graphics interoperation" "" .h cudaEGL cudaGL cuda_egl_interop cuda_vdpau_interop)
_gw_refuse_headers(NPP "" .h npp nppcore nppdefs nppi npps)
_gw_refuse_headers(nvJPEG "" .h nvjpeg)
_gw_refuse_headers(nvJitLink "" .h nvJitLink)
_gw_refuse_headers(libNVVM "" .h nvvm)
_gw_refuse_headers(cuSOLVER cusolver .h Mg Rf Sp_LOWLEVEL_PREVIEW)
_gw_refuse_headers(cuBLASXt "" .h cublasXt)
_gw_refuse_headers(libcu++ "" "" nvfunctional)
_gw_refuse_headers(CUPTI "" .h cupti)
_gw_refuse_headers(cuTENSOR "" .h cutensor)
_gw_refuse_headers(cuDNN "" .h cudnn_frontend)
_gw_refuse_headers("NVTX's C++ classes" nvtx3/ .hpp nvtx3)
_gw_refuse_headers(hipCUB hipcub/ .hpp hipcub device/device_radix_sort device/device_reduce device/device_scan)
_gw_refuse_headers(rocPRIM rocprim/ .hpp rocprim block/block_reduce block/block_scan device/device_reduce
    device/device_scan)
_gw_refuse_headers("tensor cores" rocwmma/ .hpp rocwmma)
foreach(library hipFFT hipSOLVER hipSPARSE MIOpen rocFFT rocRAND rocSOLVER rocSPARSE)
    string(TOLOWER ${library} name)
    _gw_refuse_headers(${library} "" .h ${name} ${name}/${name})
endforeach()
