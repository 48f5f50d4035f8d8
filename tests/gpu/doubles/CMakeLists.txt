add_library(gw_double_model OBJECT graphs.c memory.c runtime.c streams.c)
target_include_directories(gw_double_model PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gw_double_model PUBLIC gwcc_code_object Threads::Threads)

add_library(gw_double_lanes OBJECT running/lanes.c running/printf.c ${PROJECT_SOURCE_DIR}/backends/scalar/fiber.c)
target_include_directories(gw_double_lanes PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/backends/scalar)
target_link_libraries(gw_double_lanes PUBLIC gw_double_model m)

# A double has the real library's name, so it lives in a folder where no loader looks.
function(gw_add_double target name version)
    add_library(${target} SHARED ${ARGN})
    target_link_libraries(${target} PRIVATE gw_double_model)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${target})
endfunction()

if(TARGET gw_backend_cuda)
    gw_add_double(gw_double_cuda cuda 1 cuda.c cuda_images.c)
    gw_add_double(gw_double_cuda_running cuda 1 cuda.c cuda_images.c
                  running/ptx_compute.c running/ptx_parse.c running/ptx_run.c)
    target_link_libraries(gw_double_cuda_running PRIVATE gw_double_lanes)
    target_compile_options(gw_double_cuda_running PRIVATE -frounding-math)
    foreach(double gw_double_cuda gw_double_cuda_running)
        target_include_directories(${double} SYSTEM PRIVATE ${GW_CUDA_INCLUDE_DIR})
    endforeach()
endif()

function(gw_add_hip_double target major)
    gw_add_double(${target} amdhip64 ${major} hip.c ${ARGN})
    target_include_directories(${target} SYSTEM PRIVATE ${GW_HIP_INCLUDE_DIR})
    target_compile_definitions(${target} PRIVATE __HIP_PLATFORM_AMD__ ROCM_MAJOR=${major})
endfunction()

if(TARGET gw_backend_hip)
    foreach(major 5 6 7)
        gw_add_hip_double(gw_double_hip${major} ${major})
    endforeach()
endif()
if(for_doubles)
    gw_add_hip_double(gw_double_hip_running 7 running/amd_limits.c running/amd_order.c running/amd_primitives.c
                      running/amd_retarget.c running/amd_run.c)
    target_include_directories(gw_double_hip_running SYSTEM PRIVATE ${GW_LLVM_INCLUDE_DIR})
    target_link_libraries(gw_double_hip_running PRIVATE gw_double_lanes ${GW_LLVM_LIBRARY})
endif()

# Beside a running double, with the real library's name for itself and its symbols.
function(gw_add_blas_double name version driver)
    add_library(gw_double_${name} SHARED ${name}.c blas_model.c)
    target_include_directories(gw_double_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(gw_double_${name} PRIVATE ${driver})
    target_link_options(gw_double_${name} PRIVATE LINKER:--default-symver)
    set_target_properties(gw_double_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${driver})
endfunction()

if(TARGET gw_double_cuda_running AND EXISTS ${GW_CUDA_INCLUDE_DIR}/cublas_v2.h)
    file(STRINGS ${GW_CUDA_INCLUDE_DIR}/cublas_api.h major REGEX "^#define CUBLAS_VER_MAJOR ")
    string(REGEX MATCH "[0-9]+" major "${major}")
    gw_add_blas_double(cublas ${major} gw_double_cuda_running)
    target_include_directories(gw_double_cublas SYSTEM PRIVATE ${GW_CUDA_INCLUDE_DIR})
endif()
if(TARGET gw_double_hip_running)
    gw_add_blas_double(rocblas 5 gw_double_hip_running)
endif()
