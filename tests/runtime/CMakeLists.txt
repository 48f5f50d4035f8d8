if(NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

gw_tested_code(options cuda)
add_library(gw_runtime_fixture STATIC fixture.c)
# By name: the library has no SONAME, so a program would record whatever path it was linked by.
target_link_libraries(gw_runtime_fixture PUBLIC -lgridwork_runtime Gridwork::gridwork)
target_link_directories(gw_runtime_fixture PUBLIC ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(gw_runtime_fixture gw_runtime)
gridwork_add_kernels(gw_runtime_fixture kernels.gw.c OPTIONS ${options} --no-vector -- -UNDEBUG)

gw_add_test(runtime SOURCES api.c graphs.c LIBRARIES gw_runtime_fixture Threads::Threads)
set_tests_properties(runtime PROPERTIES ENVIRONMENT GW_DEVICE=cpu)
gw_add_double_test(runtime_cuda cuda runtime_test)

if(TARGET gw_backend_check)
    add_test(NAME runtime_check COMMAND runtime_test)
    set_tests_properties(runtime_check PROPERTIES ENVIRONMENT GW_DEVICE=check)
endif()

if(CMAKE_CROSSCOMPILING)
    return()
endif()
if(TARGET gw_backend_check AND TARGET gw_tool)
    add_executable(runtime_faults faults.c)
    target_compile_options(runtime_faults PRIVATE -g)
    target_link_libraries(runtime_faults PRIVATE gw_runtime_fixture)
    add_test(NAME runtime_faults COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/checked $<TARGET_FILE:gw_tool>
                                         $<TARGET_FILE:runtime_faults> ${CMAKE_CURRENT_SOURCE_DIR}/faults.c)
endif()

find_path(GW_VENDOR_CUDA_HEADERS crt/host_defines.h PATHS /usr/local/cuda/include)
find_path(GW_VENDOR_HIP_HEADERS hip/amd_detail/host_defines.h PATHS /opt/rocm/include)
if(CMAKE_CXX_COMPILER)
    add_test(NAME runtime_headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER}
                                          ${PROJECT_SOURCE_DIR}/include ${GW_VENDOR_CUDA_HEADERS} ${GW_VENDOR_HIP_HEADERS})
endif()
