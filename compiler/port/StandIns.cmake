# Writes and installs the stand-ins for the vendors' headers that declare nothing themselves. The others are files in
# include/gridwork/port/include. gwcc looks in this folder too, since a build's include/gridwork is the source's.
function(_gridwork_stand_ins text)
    foreach(header IN LISTS ARGN)
        set(path gridwork/port/include/${header})
        cmake_path(GET path PARENT_PATH folder)
        set(written $<TARGET_FILE_DIR:gwcc>/../stand-ins/${path})
        file(GENERATE OUTPUT ${written} CONTENT "${text}\n")
        install(FILES ${written} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    endforeach()
endfunction()

_gridwork_stand_ins("#include <gridwork/port.h>" builtin_types.h cuda.h cuda_runtime.h cuda_runtime_api.h
    device_atomic_functions.h device_functions.h device_launch_parameters.h driver_types.h hip/hip_runtime.h
    hip/hip_runtime_api.h hip/hip_vector_types.h math_functions.h vector_functions.h vector_types.h)
_gridwork_stand_ins("#include <gridwork/port/groups.h>" cooperative_groups.h cooperative_groups/reduce.h
    cooperative_groups/scan.h)
_gridwork_stand_ins("#include <cooperative_groups.h>" hip/hip_cooperative_groups.h)
_gridwork_stand_ins("#include <cublas_v2.h>" cublas.h cublasLt.h cusolverDn.h cusolverSp.h)
_gridwork_stand_ins("#include <cuda_fp16.h>" hip/hip_fp16.h)
_gridwork_stand_ins("#include <cufft.h>" cufftXt.h)
_gridwork_stand_ins("#include <cusparse.h>" cusparse_v2.h)
_gridwork_stand_ins("#include <hip/hip_bf16.h>" hip/hip_bfloat16.h)

set(types "/* Only the types that kernels may get from it, as gwcc leaves host code out. */\n")
_gridwork_stand_ins("${types}#include <cuComplex.h>\n#include <cuda_bf16.h>" cublas_v2.h)
_gridwork_stand_ins("${types}#include <cuComplex.h>" cusparse.h)
_gridwork_stand_ins("${types}#include <cuda_bf16.h>" nccl.h)

_gridwork_stand_ins("/* Empty: only host code needs this library, and gwcc leaves that out. */" cudaEGL.h cudaGL.h
    cuda_egl_interop.h cuda_gl_interop.h cuda_profiler_api.h cudnn.h curand.h hip/hip_gl_interop.h hip/hiprtc.h
    hipblas/hipblas.h hiprand/hiprand.h npp.h nvToolsExt.h nvml.h nvrtc.h nvtx3/nvToolsExt.h
    nvtx3/nvToolsExtCudaRt.h rocblas/rocblas.h rocfft/rocfft.h)
