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
if(TARGET dense_layer)
    # Beside the running double, with the real library's name for itself and its symbols.
    add_library(gw_double_cublas SHARED cublas.c)
    target_include_directories(gw_double_cublas SYSTEM PRIVATE ${GW_CUDA_INCLUDE_DIR})
    target_link_libraries(gw_double_cublas PRIVATE gw_double_cuda_running)
    target_link_options(gw_double_cublas PRIVATE LINKER:--default-symver)
    set_target_properties(gw_double_cublas PROPERTIES OUTPUT_NAME cublas SOVERSION ${CUDAToolkit_VERSION_MAJOR}
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/gw_double_cuda_running)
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
