add_library(gw_double_model OBJECT memory.c runtime.c streams.c)
target_include_directories(gw_double_model PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gw_double_model PUBLIC gwcc_code_object Threads::Threads)

# A double has the real library's name, so it lives in a folder where no loader looks.
function(gw_add_double target name version)
    add_library(${target} SHARED ${ARGN})
    target_link_libraries(${target} PRIVATE gw_double_model)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${target})
endfunction()

if(TARGET gw_backend_cuda)
    gw_add_double(gw_double_cuda cuda 1 cuda.c cuda_images.c)
    target_include_directories(gw_double_cuda SYSTEM PRIVATE ${GW_CUDA_INCLUDE_DIR})
endif()
if(TARGET gw_backend_hip)
    foreach(major 5 6 7)
        gw_add_double(gw_double_hip${major} amdhip64 ${major} hip.c)
        target_include_directories(gw_double_hip${major} SYSTEM PRIVATE ${GW_HIP_INCLUDE_DIR})
        target_compile_definitions(gw_double_hip${major} PRIVATE __HIP_PLATFORM_AMD__ ROCM_MAJOR=${major})
    endforeach()
endif()
